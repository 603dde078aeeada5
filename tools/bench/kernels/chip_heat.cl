// Heat in a chip: a five-point stencil through a local tile with a halo.
#define TILE 16

kernel void diffuse(global const float *src, global const float *power, global float *dst, int n, float rate,
                    float leak, float ambient)
{
    local float tile[TILE + 2][TILE + 2];
    int x = get_global_id(0), y = get_global_id(1);
    int tx = get_local_id(0) + 1, ty = get_local_id(1) + 1;
    int index = y * n + x;
    tile[ty][tx] = src[index];
    if (tx == 1)
        tile[ty][0] = src[x > 0 ? index - 1 : index];
    if (tx == TILE)
        tile[ty][TILE + 1] = src[x < n - 1 ? index + 1 : index];
    if (ty == 1)
        tile[0][tx] = src[y > 0 ? index - n : index];
    if (ty == TILE)
        tile[TILE + 1][tx] = src[y < n - 1 ? index + n : index];
    barrier(CLK_LOCAL_MEM_FENCE);
    float here = tile[ty][tx];
    float around = tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx];
    dst[index] = here + rate * (around - 4.0f * here + power[index]) + leak * (ambient - here);
}
