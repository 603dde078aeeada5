// Bilinear Bayer interpolation: neighbouring work-items take different branches.
float fetch(global const float *raw, int x, int y, int width, int height)
{
    x = x < 0 ? -x : x >= width ? 2 * width - 2 - x : x;
    y = y < 0 ? -y : y >= height ? 2 * height - 2 - y : y;
    return raw[y * width + x];
}

#define AT(dx, dy) fetch(raw, x + (dx), y + (dy), width, height)
#define ACROSS (0.5f * (AT(-1, 0) + AT(1, 0)))
#define DOWN (0.5f * (AT(0, -1) + AT(0, 1)))
#define CORNERS (0.25f * (AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1)))

kernel void interpolate(global const float *raw, global float4 *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float3 colour;
    switch ((y & 1) << 1 | (x & 1)) {
    case 0: colour = (float3)(AT(0, 0), 0.5f * (ACROSS + DOWN), CORNERS); break;
    case 1: colour = (float3)(ACROSS, AT(0, 0), DOWN); break;
    case 2: colour = (float3)(DOWN, AT(0, 0), ACROSS); break;
    default: colour = (float3)(CORNERS, 0.5f * (ACROSS + DOWN), AT(0, 0));
    }
    out[y * width + x] = (float4)(colour, 0);
}
