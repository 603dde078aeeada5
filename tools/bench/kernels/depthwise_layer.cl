// A strided depthwise convolution over interleaved channels, four at a time.
kernel void depthwise(global const float *in, global const float *weights, global float *out, int slices, int size,
                      int stride)
{
    int slice = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    float4 sum = 0;
    for (int ky = 0; ky < 3; ky++) {
        for (int kx = 0; kx < 3; kx++) {
            int v = y * stride + ky - 1, u = x * stride + kx - 1;
            bool is_outside = v < 0 || v >= size || u < 0 || u >= size;
            float4 value = is_outside ? (float4)0 : vload4((v * size + u) * slices + slice, in);
            sum = mad(value, vload4((ky * 3 + kx) * slices + slice, weights), sum);
        }
    }
    vstore4(clamp(sum, 0.0f, 6.0f), (y * get_global_size(1) + x) * slices + slice, out);
}
