// The 8x8 discrete cosine transform of JPEG, one group for each block.
kernel void dct8x8(global const float *in, global float *out, constant float *basis, uint width)
{
    local float block[64], rows[64];
    uint i = get_local_id(0), j = get_local_id(1), index = get_global_id(1) * width + get_global_id(0);
    block[j * 8 + i] = in[index];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[i * 8 + k] * block[j * 8 + k];
    rows[j * 8 + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[j * 8 + k] * rows[k * 8 + i];
    out[index] = sum;
}
