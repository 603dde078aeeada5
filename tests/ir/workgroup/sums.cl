// RUN: weftc %s --target avx2 --verify --assume all --local-size 64 --stop-after widen | FileCheck %s

// The components are parted only after the loop.
// CHECK: @llvm.fma.v{{16|32}}f32
kernel void sum_of_squares(global const float4 *in, global float *out, int rows, int width)
{
    int id = get_global_id(0);
    float4 sum = 0;
    for (int i = 0; i < rows; i++)
        sum += in[i * width + id] * in[i * width + id];
    out[id] = sum.x + sum.y + sum.z + sum.w;
}
