// RUN: weftc %s --verify --assume all --local-size 64 --stop-after cut-long-kernels | FileCheck %s

// CHECK-COUNT-5: call void @__weft_barrier()
#define FOUR(x) x x x x

kernel void rounds(global uint *data)
{
    uint a = data[get_global_id(0)], b = 1;
    FOUR(FOUR(FOUR(FOUR(FOUR(FOUR(a += b * b; b ^= a;))))))
    data[get_global_id(0)] = b;
}
