// RUN: weftc %s --verify --stop-after unpack-arguments | FileCheck %s --check-prefix UNPACK
// RUN: weftc %s --verify --known 16=42 --stop-after inline-all | FileCheck %s --check-prefix INLINE

// UNPACK-LABEL: define {{.*}} @weft.kernel(
// UNPACK: load ptr addrspace(1), ptr %0, {{.*}}!invariant.load
// UNPACK: load i64, {{.*}}!invariant.load
// UNPACK: getelementptr i8, ptr addrspace(3)
// UNPACK: call void @fill(

// A known argument is folded, and only a function that asks to stay a call does.
// INLINE-NOT: @twice
// INLINE-LABEL: define {{.*}} @weft.kernel(
// INLINE: call {{.*}}@kept(i32 84)
// INLINE-NOT: @twice

int twice(int n)
{
    return 2 * n;
}

__attribute__((noinline)) int kept(int n)
{
    return n + 1;
}

kernel void fill(global int *out, local int *shared, int n)
{
    *shared = n;
    out[get_global_id(0)] = kept(twice(n));
}
