// The Sobel gradient of an 8-bit picture.
kernel void sobel(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), c = mad24(y, width, x);
    if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
        int nw = in[c - width - 1], n = in[c - width], ne = in[c - width + 1], w = in[c - 1];
        int e = in[c + 1], sw = in[c + width - 1], s = in[c + width], se = in[c + width + 1];
        float gx = ne + 2 * e + se - nw - 2 * w - sw, gy = sw + 2 * s + se - nw - 2 * n - ne;
        out[c] = convert_uchar_sat(hypot(gx, gy) * 0.5f);
    }
}
