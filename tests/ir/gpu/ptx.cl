// RUN: weftc -cl-std=CL3.0 --target=sm_90 --emit=asm --verify --local-size 64,2 --assume all --known 16=8 \
// RUN:     --kernel rows %s | FileCheck --check-prefix=KNOWN %s
// RUN: weftc -cl-std=CL3.0 --target=sm_70 --emit=asm --verify %s | FileCheck %s
// RUN: weftc -cl-std=CL3.0 --target=sm_90 -S -cl-fp32-correctly-rounded-divide-sqrt --kernel rows %s |\
// RUN:     FileCheck --check-prefix=EXACT %s
// RUN: not weftc -cl-std=CL3.0 --target=sm_35 -S %s 2>&1 | FileCheck --check-prefix=OLD %s
// OLD: 'sm_35' is not a known GPU from sm_70 on

// Every kernel is in one module.
// CHECK-COUNT-1: .target sm_70
// CHECK-NOT: .target

// KNOWN: .entry weft_rows(
// KNOWN: .reqntid 64, 2, 1
// KNOWN-COUNT-2: ld.global.nc.v4
// KNOWN: div.full.f32
// EXACT: .maxntid 1024
// EXACT-NOT: ld.global.nc
// EXACT: div.rn.f32
kernel void rows(global float *out, global const float *in, int width)
{
    float sum = 0;
    for (int x = 0; x < width; x++)
        sum += in[get_global_id(0) * width + x];
    out[get_global_id(0)] = 3 / sum;
    out[get_global_id(0) + width] = in[0];
}

// CHECK-DAG: atom.shared.exch
// CHECK-DAG: fence.acq_rel.cta
// CHECK-DAG: st.volatile.shared
// CHECK-DAG: bar.warp.sync
// CHECK-DAG: shfl.sync
kernel void locked(global int *out, local atomic_int *lock)
{
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_work_group))
        continue;
    ++*out;
    atomic_store_explicit(lock, 0, memory_order_release, memory_scope_work_group);
    out[1] = sub_group_reduce_add(out[get_global_id(0)]);
}

// A copy from constant memory changes its type with the address spaces.
// CHECK-DAG: .entry weft_gr$c3$bcn(
kernel void grün(global int *out, int i)
{
    int table[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    table[i]++;
    printf("%d\n", table[*out]);
}
