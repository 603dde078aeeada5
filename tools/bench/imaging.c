/* Image and video filters. The size is the width of a picture that is three quarters as high. */
#include "workload.h"

#include <stdlib.h>

static void edges(int w)
{
    int h = w * 3 / 4;
    uint8_t *in = random_bytes(w * h), *out = bytes(w * h);
    launch("sobel", RANGE(w, h), RANGE(16, 16), "bbii", in, out, w, h);
    FOR_INDEX (y, h - 2)
        FOR_INDEX (x, w - 2) {
            const uint8_t *p = in + y * w + x;
            int across = 0, down = 0;
            FOR_INDEX (k, 3) {
                across += (1 + k % 2) * (p[k * w + 2] - p[k * w]);
                down += (1 + k % 2) * (p[2 * w + k] - p[k]);
            }
            out[(y + 1) * w + x + 1] = min((int)(hypot(across, down) / 2), 255);
        }
    expect(out, 1);
}

static void median(int w)
{
    int h = w * 3 / 4;
    uint8_t *in = random_bytes(w * h), *out = bytes(w * h);
    launch("median3x3", RANGE(w, h), RANGE(32, 4), "bbii", in, out, w, h);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w) {
            int window[9], best = 0;
            FOR_INDEX (k, 9)
                window[k] = in[inside(y + k / 3 - 1, h) * w + inside(x + k % 3 - 1, w)];
            FOR_INDEX (k, 9) {
                int below = 0;
                FOR_INDEX (other, 9)
                    below += window[other] < window[k];
                best = max(best, below <= 4 ? window[k] : 0);
            }
            out[y * w + x] = best;
        }
    expect(out, 0);
}

static void bilateral(int w)
{
    int h = w * 3 / 4;
    float *in = random_floats(w * h, 0, 1), *out = floats(w * h);
    launch("smooth", RANGE(w, h), RANGE(16, 8), "bbiiiff", in, out, w, h, 2, 0.2, 8.0);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w) {
            float sum = 0, total = 0;
            for (int v = max(y - 2, 0); v <= min(y + 2, h - 1); v++) {
                for (int u = max(x - 2, 0); u <= min(x + 2, w - 1); u++) {
                    float step = in[v * w + u] - in[y * w + x],
                          weight = expf(-0.2f * ((u - x) * (u - x) + (v - y) * (v - y)) - 8 * step * step);
                    sum += weight * in[v * w + u];
                    total += weight;
                }
            }
            out[y * w + x] = sum / total;
        }
    expect(out, 1e-4);
}

static void separable_blur(int w)
{
    enum { RADIUS = 8, TAPS = 2 * RADIUS + 1 };
    int h = w * 3 / 4;
    float *in = random_floats(w * h, 0, 1), *rows = floats(w * h), *out = floats(w * h),
          *taps = random_floats(TAPS, 0, 0.1f);
    launch("blur_rows", RANGE(w, h), RANGE(64, 4), "bbbi", in, rows, taps, w);
    launch("blur_columns", RANGE(w, h), RANGE(16, 16), "bbbii", rows, out, taps, w, h);
    FOR_INDEX (y, h)
        FOR_INDEX (k, TAPS)
            FOR_INDEX (x, w)
                rows[y * w + x] += taps[k] * in[y * w + inside(x + k - RADIUS, w)];
    FOR_INDEX (y, h)
        FOR_INDEX (k, TAPS)
            FOR_INDEX (x, w)
                out[y * w + x] += taps[k] * rows[inside(y + k - RADIUS, h) * w + x];
    expect(out, 1e-5);
}

static void resize(int w)
{
    int h = w * 3 / 4, from_w = w * 5 / 8, from_h = h * 5 / 8;
    uint8_t *in = random_bytes(4 * from_w * from_h), *out = bytes(4 * w * h);
    launch("bilinear", RANGE(w, h), ANY_LOCAL, "biibf", in, from_w, from_h, out, 0.625);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w) {
            float u = x * 0.625f, v = y * 0.625f, right = u - floorf(u), down = v - floorf(v);
            FOR_INDEX (channel, 4) {
                float sum = 0;
                FOR_INDEX (dy, 2)
                    FOR_INDEX (dx, 2)
                        sum += (dx ? right : 1 - right) * (dy ? down : 1 - down) *
                               in[4 * (inside((int)v + dy, from_h) * from_w + inside((int)u + dx, from_w)) + channel];
                out[4 * (y * w + x) + channel] = (uint8_t)lrintf(sum);
            }
        }
    expect(out, 1);
}

static void block_cosines(int w)
{
    int h = w * 3 / 4;
    float *in = random_floats(w * h, -128, 128), *half = floats(w * h), *out = floats(w * h), *basis = floats(64);
    FOR_INDEX (k, 8)
        FOR_INDEX (i, 8)
            basis[k * 8 + i] = (float)(sqrt(k ? 0.25 : 0.125) * cos((2 * i + 1) * k * M_PI / 16));
    launch("dct8x8", RANGE(w, h), RANGE(8, 8), "bbbi", in, out, basis, w);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w)
            FOR_INDEX (i, 8)
                half[y * w + x] += basis[x % 8 * 8 + i] * in[y * w + x / 8 * 8 + i];
    FOR_INDEX (y, h)
        FOR_INDEX (i, 8)
            FOR_INDEX (x, w)
                out[y * w + x] += basis[y % 8 * 8 + i] * half[(y / 8 * 8 + i) * w + x];
    expect(out, 1e-4);
}

static void motion_search(int w)
{
    enum { BLOCK = 8, REACH = 16 };
    int h = w * 3 / 4, columns = w / BLOCK, blocks = columns * (h / BLOCK), pitch = w + REACH;
    uint8_t *frame = random_bytes(w * h), *previous = random_bytes(pitch * (h + REACH));
    int32_t *best = ints(blocks);
    FOR_INDEX (i, blocks)
        best[i] = INT32_MAX;
    launch("best_match", RANGE(columns * REACH, h / BLOCK * REACH), RANGE(REACH, REACH), "bbbi", frame, previous, best,
           w);
    FOR_INDEX (i, blocks)
        FOR_INDEX (shift, REACH * REACH) {
            int left = i % columns * BLOCK, top = i / columns * BLOCK, sum = 0;
            FOR_INDEX (y, BLOCK)
                FOR_INDEX (x, BLOCK)
                    sum += abs(frame[(top + y) * w + left + x] -
                               previous[(top + y + shift / REACH) * pitch + left + x + shift % REACH]);
            best[i] = min(best[i], sum << 8 | shift);
        }
    expect(best, 0);
}

static int mirrored(int index, int count)
{
    return index < 0 ? -index : index >= count ? 2 * count - 2 - index : index;
}

static void demosaic(int w)
{
    int h = w * 3 / 4;
    float *raw = random_floats(w * h, 0, 1), *out = floats(4 * w * h);
    launch("interpolate", RANGE(w, h), RANGE(16, 16), "bbii", raw, out, w, h);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w) {
            float sums[3] = {}, counts[3] = {};
            FOR_INDEX (k, 9) {
                int u = mirrored(x + k % 3 - 1, w), v = mirrored(y + k / 3 - 1, h);
                sums[u % 2 + v % 2] += raw[v * w + u];
                counts[u % 2 + v % 2]++;
            }
            FOR_INDEX (colour, 3)
                out[4 * (y * w + x) + colour] =
                    colour == x % 2 + y % 2 ? raw[y * w + x] : sums[colour] / counts[colour];
        }
    expect(out, 1e-5);
}

static void sharpen_image(int w)
{
    int h = w * 3 / 4;
    float *in = random_floats(4 * w * h, 0, 1), *out = floats(4 * w * h);
    as_image(in, w, h);
    launch("unsharp", RANGE(w, h), RANGE(16, 16), "bbf", in, out, 0.8);
    FOR_INDEX (y, h)
        FOR_INDEX (x, w)
            FOR_INDEX (channel, 4) {
                float sum = 0, centre = in[4 * (y * w + x) + channel];
                FOR_INDEX (k, 9)
                    sum += in[4 * (inside(y + k / 3 - 1, h) * w + inside(x + k % 3 - 1, w)) + channel];
                out[4 * (y * w + x) + channel] =
                    powf(fminf(fmaxf(centre + 0.8f * (centre - sum / 9), 0.01f), 1), 1 / 2.2f);
            }
    expect(out, 1e-4);
}

const struct workload imaging_workloads[] = {
    {"edges", edges, {192, 2048}},
    {"median", median, {128, 1024}},
    {"bilateral", bilateral, {64, 640}},
    {"separable_blur", separable_blur, {128, 1280}},
    {"resize", resize, {128, 1280}},
    {"block_cosines", block_cosines, {128, 1536}},
    {"motion_search", motion_search, {64, 384}},
    {"demosaic", demosaic, {128, 1280}},
    {"sharpen_image", sharpen_image, {64, 640}},
    {0},
};
