// A D2Q9 lattice Boltzmann step with periodic edges and bounce-back at obstacles.
constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

kernel void stream_and_collide(global const float *src, global float *dst, global const uchar *solid, int nx, int ny,
                               float omega)
{
    int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x;
    float f[9];
    for (int k = 0; k < 9; k++)
        f[k] = src[k * nx * ny + (y - cy[k] + ny) % ny * nx + (x - cx[k] + nx) % nx];
    if (solid[cell]) {
        for (int k = 0; k < 9; k++)
            dst[k * nx * ny + cell] = f[opposite[k]];
        return;
    }
    float density = 0;
    float2 u = 0;
    for (int k = 0; k < 9; k++) {
        density += f[k];
        u += f[k] * (float2)(cx[k], cy[k]);
    }
    u /= density;
    for (int k = 0; k < 9; k++) {
        float along = 3.0f * (cx[k] * u.x + cy[k] * u.y);
        float settled = weight[k] * density * (1.0f + along + 0.5f * along * along - 1.5f * dot(u, u));
        dst[k * nx * ny + cell] = f[k] + omega * (settled - f[k]);
    }
}
