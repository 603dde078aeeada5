// RUN: split() { weftc %s --verify --assume all --local-size 64 --stop-after split-barriers "$@"; }
// RUN: split --kernel recomputes | FileCheck %s --check-prefix RECOMPUTED
// RUN: split --kernel accumulates | FileCheck %s --check-prefix KEPT
// RUN: split --kernel leaves_early | FileCheck %s --check-prefix TRACKED

// RECOMPUTED-LABEL: define {{.*}} @weft.kernel(
// RECOMPUTED-COUNT-2: call void @weft.region
// RECOMPUTED-NOT: call void @__weft_barrier
// RECOMPUTED-NOT: weft-scratch-per-item
kernel void recomputes(global int *data)
{
    int id = get_global_id(0);
    data[id] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[id + 64] = data[id ^ 1];
}

// The sum has one home however often it changes, and the index is its id plus one uniform counter.
// KEPT: "weft-scratch-per-item"="4"
kernel void accumulates(global float *data, int n)
{
    float sum = 0;
    for (int step = 0, i = get_global_id(0); step < n; step++, i += 64) {
        sum += data[i];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    data[get_global_id(0)] = sum;
}

// TRACKED: choice:
// TRACKED: !weft.coherent
kernel void leaves_early(global int *data, int n)
{
    int id = get_global_id(0);
    if (id >= n)
        return;
    data[id] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[id + n] = data[0];
}
