// A direct 3x3 convolution over planar channels, with zero padding, bias and ReLU.
kernel void conv3x3_relu(global const float *in, global const float *weights, global const float *bias,
                         global float *out, int channels, int size)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    if (x >= size || y >= size)
        return;
    float sum = bias[filter];
    for (int c = 0; c < channels; c++) {
        for (int ky = 0; ky < 3; ky++) {
            for (int kx = 0; kx < 3; kx++) {
                int v = y + ky - 1, u = x + kx - 1;
                if (v >= 0 && v < size && u >= 0 && u < size)
                    sum += in[(c * size + v) * size + u] * weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
        }
    }
    out[(filter * size + y) * size + x] = fmax(sum, 0.0f);
}
