// A 17-tap blur in two passes, each through a local tile that the group loads together.
#define RADIUS 8

kernel __attribute__((reqd_work_group_size(64, 4, 1))) void blur_rows(global const float *in, global float *out,
                                                                      constant float *taps, int width)
{
    local float tile[4][64 + 2 * RADIUS];
    int lx = get_local_id(0), ly = get_local_id(1), left = get_group_id(0) * 64 - RADIUS, y = get_global_id(1);
    for (int i = lx; i < 64 + 2 * RADIUS; i += 64)
        tile[ly][i] = in[y * width + clamp(left + i, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
#pragma unroll
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += taps[k] * tile[ly][lx + k];
    out[y * width + get_global_id(0)] = sum;
}

kernel __attribute__((reqd_work_group_size(16, 16, 1))) void blur_columns(global const float *in, global float *out,
                                                                          constant float *taps, int width, int height)
{
    local float tile[16][16 + 2 * RADIUS + 1];
    int lx = get_local_id(0), ly = get_local_id(1), top = get_group_id(1) * 16 - RADIUS, x = get_global_id(0);
    for (int i = ly; i < 16 + 2 * RADIUS; i += 16)
        tile[lx][i] = in[clamp(top + i, 0, height - 1) * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += taps[k] * tile[lx][ly + k];
    out[get_global_id(1) * width + x] = sum;
}
