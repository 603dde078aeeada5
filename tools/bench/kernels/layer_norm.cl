// Layer normalisation: one group for each row, and two reductions in a helper.
float group_sum(float value, local float *room)
{
    int tid = get_local_id(0);
    room[tid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (tid < half_size)
            room[tid] += room[tid + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float total = room[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

kernel void normalise_rows(global const float *in, global const float *gain, global float *out, int width,
                           local float *room)
{
    in += get_group_id(0) * width;
    out += get_group_id(0) * width;
    float sum = 0, squares = 0;
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        sum += in[i];
    float mean = group_sum(sum, room) / width;
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        squares += (in[i] - mean) * (in[i] - mean);
    float scale = rsqrt(group_sum(squares, room) / width + 1e-5f);
    for (int i = get_local_id(0); i < width; i += get_local_size(0))
        out[i] = (in[i] - mean) * scale * gain[i];
}
