// A matrix of 4-bit weights, scaled in blocks of 32, times a vector. One group sums each row.
#define GROUP 32

kernel void multiply_4_bit(global const uchar *weights, global const float *scales, global const float *x,
                           global float *y, int columns)
{
    local float partial[GROUP];
    int row = get_group_id(0), tid = get_local_id(0);
    float sum = 0;
    for (int i = 2 * tid; i < columns; i += 2 * GROUP) {
        int block = (row * columns + i) / 32, pair = i % 32 / 2, first = i - i % 32;
        uchar packed = weights[block * 16 + pair];
        sum += scales[block] * (((packed & 15) - 8) * x[first + pair] + ((packed >> 4) - 8) * x[first + pair + 16]);
    }
    partial[tid] = sum;
    for (int step = GROUP / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < step)
            partial[tid] += partial[tid + step];
    }
    if (tid == 0)
        y[row] = partial[0];
}
