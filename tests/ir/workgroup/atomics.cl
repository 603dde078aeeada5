// RUN: compile() { weftc %s --target avx2 --verify --assume all --effort full --local-size 64 "$@"; }
// RUN: compile --kernel counts --stop-after defer-atomics | FileCheck %s --check-prefix DEFERRED
// RUN: compile --kernel reads_back --stop-after defer-atomics | not grep weft.after
// RUN: compile -cl-std=CL3.0 --kernel sums --stop-after defer-atomics | not grep weft.after
// RUN: compile -cl-std=CL3.0 -cl-fast-relaxed-math --kernel sums --stop-after defer-atomics | grep weft.after
// RUN: compile --kernel tickets --stop-after widen | FileCheck %s --check-prefix FOLDED
// RUN: compile --kernel in_group --stop-after relax-atomics | not grep atomicrmw

// DEFERRED-LABEL: define {{.*}} @weft.kernel(
// DEFERRED: atomicrmw add ptr addrspace(3)
// DEFERRED-LABEL: define {{.*}} @weft.after(
// DEFERRED: atomicrmw add ptr addrspace(1)
kernel void counts(global const int *in, global int *total)
{
    if (in[get_global_id(0)])
        atomic_inc(total);
}

#if __OPENCL_C_VERSION__ >= 300
// Merging would change the rounding.
kernel void sums(global const float *in, global atomic_float *total)
{
    atomic_fetch_add_explicit(total, in[get_global_id(0)], memory_order_relaxed);
}
#endif

kernel void reads_back(global int *out, global int *total)
{
    atomic_inc(total);
    out[get_global_id(0)] = *total;
}

// FOLDED-LABEL: define {{.*}} @weft.tiles(
// FOLDED: atomicrmw add
// FOLDED-NOT: atomicrmw
// FOLDED: store <8 x i32>
kernel void tickets(global int *out, global int *next)
{
    out[get_global_id(0)] = atomic_inc(next);
}

kernel void in_group(global int *data, local int *bins)
{
    data[get_global_id(0)] = atomic_inc(&bins[data[get_global_id(0)]]);
}
