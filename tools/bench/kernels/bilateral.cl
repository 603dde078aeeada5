// An edge-preserving blur: an exponential for each tap, and taps outside the picture skipped.
kernel void smooth(global const float *in, global float *out, int width, int height, int radius, float space,
                   float range)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float centre = in[y * width + x], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int u = x + dx, v = y + dy;
            if (u < 0 || u >= width || v < 0 || v >= height)
                continue;
            float pixel = in[v * width + u], difference = pixel - centre;
            float weight = exp(-space * (dx * dx + dy * dy) - range * difference * difference);
            sum += weight * pixel;
            total += weight;
        }
    }
    out[y * width + x] = sum / total;
}
