// Max pooling over a flat index that is taken apart by division, in a grid-stride loop.
kernel void max_pool(int count, global const float *in, global float *out, int size, int pooled, int window, int stride,
                     int pad)
{
    for (int index = get_global_id(0); index < count; index += get_global_size(0)) {
        int px = index % pooled, py = index / pooled % pooled, channel = index / pooled / pooled;
        int top = py * stride - pad, left = px * stride - pad;
        int bottom = min(top + window, size), right = min(left + window, size);
        global const float *plane = in + channel * size * size;
        float best = -FLT_MAX;
        for (int y = max(top, 0); y < bottom; y++)
            for (int x = max(left, 0); x < right; x++)
                if (plane[y * size + x] > best)
                    best = plane[y * size + x];
        out[index] = best;
    }
}
