/* Layers of neural networks. */
#include "workload.h"

static void convolution_layer(int n)
{
    enum { CHANNELS = 32 };
    float *in = random_floats(CHANNELS * n * n, -1, 1), *weights = random_floats(CHANNELS * CHANNELS * 9, -1, 1);
    float *bias = random_floats(CHANNELS, -1, 1), *out = floats(CHANNELS * n * n);
    launch("conv3x3_relu", RANGE(n, n, CHANNELS), RANGE(8, 8, 1), "bbbbii", in, weights, bias, out, CHANNELS, n);
    FOR_INDEX (filter, CHANNELS)
        FOR_INDEX (channel, CHANNELS)
            FOR_INDEX (k, 9) {
                int dy = k / 3 - 1, dx = k % 3 - 1;
                for (int y = max(0, -dy); y < min(n, n - dy); y++)
                    for (int x = max(0, -dx); x < min(n, n - dx); x++)
                        out[(filter * n + y) * n + x] +=
                            weights[(filter * CHANNELS + channel) * 9 + k] * in[(channel * n + y + dy) * n + x + dx];
            }
    FOR_INDEX (i, CHANNELS * n * n)
        out[i] = fmaxf(out[i] + bias[i / (n * n)], 0);
    expect(out, 1e-4);
}

static void depthwise_layer(int n)
{
    enum { CHANNELS = 96 };
    int m = n / 2;
    float *in = random_floats(CHANNELS * n * n, -2, 2), *weights = random_floats(CHANNELS * 9, -1, 1),
          *out = floats(CHANNELS * m * m);
    launch("depthwise", RANGE(CHANNELS / 4, m, m), ANY_LOCAL, "bbbiii", in, weights, out, CHANNELS / 4, n, 2);
    FOR_INDEX (y, m)
        FOR_INDEX (x, m)
            FOR_INDEX (channel, CHANNELS) {
                float sum = 0;
                FOR_INDEX (k, 9) {
                    int v = 2 * y + k / 3 - 1, u = 2 * x + k % 3 - 1;
                    if (u >= 0 && v >= 0)
                        sum += weights[k * CHANNELS + channel] * in[(v * n + u) * CHANNELS + channel];
                }
                out[(y * m + x) * CHANNELS + channel] = fminf(fmaxf(sum, 0), 6);
            }
    expect(out, 1e-4);
}

static void pooling(int n)
{
    enum { CHANNELS = 64 };
    int m = n / 2, count = CHANNELS * m * m;
    float *in = random_floats(CHANNELS * n * n, 0, 1), *out = floats(count);
    launch("max_pool", RANGE(min(count, 65536)), RANGE(256), "ibbiiiii", count, in, out, n, m, 3, 2, 1);
    FOR_INDEX (channel, CHANNELS)
        FOR_INDEX (y, m)
            FOR_INDEX (x, m)
                FOR_INDEX (k, 9) {
                    float *best = &out[(channel * m + y) * m + x];
                    *best = fmaxf(*best,
                                  in[(channel * n + inside(2 * y + k / 3 - 1, n)) * n + inside(2 * x + k % 3 - 1, n)]);
                }
    expect(out, 0);
}

static void layer_norm(int rows)
{
    enum { WIDTH = 768, GROUP = 128 };
    float *in = random_floats(rows * WIDTH, -1, 3), *gain = random_floats(WIDTH, 0.5f, 1), *out = floats(rows * WIDTH);
    launch("normalise_rows", RANGE(rows * GROUP), RANGE(GROUP), "bbbil", in, gain, out, WIDTH, 4 * GROUP);
    FOR_INDEX (row, rows) {
        const float *x = in + row * WIDTH;
        double mean = 0, variance = 0;
        FOR_INDEX (i, WIDTH)
            mean += x[i] / WIDTH;
        FOR_INDEX (i, WIDTH)
            variance += (x[i] - mean) * (x[i] - mean) / WIDTH;
        FOR_INDEX (i, WIDTH)
            out[row * WIDTH + i] = (float)((x[i] - mean) / sqrt(variance + 1e-5) * gain[i]);
    }
    expect(out, 1e-4);
}

static void activation(int n)
{
    enum { WIDTH = 3072 };
    float *in = random_floats(n, -4, 4), *bias = random_floats(WIDTH, -1, 1), *out = floats(n);
    launch("bias_gelu", RANGE(n), RANGE(256), "bbbii", in, bias, out, WIDTH, n);
    FOR_INDEX (i, n) {
        float x = in[i] + bias[i % WIDTH];
        out[i] = x / (1 + expf(-2 * 0.7978846f * (x + 0.044715f * x * x * x)));
    }
    expect(out, 1e-4);
}

static void quantised_layer(int n)
{
    enum { BLOCK = 32, GROUP = 32 };
    uint8_t *weights = random_bytes(n * n / 2);
    float *scales = random_floats(n * n / BLOCK, 0, 0.1f), *x = random_floats(n, -1, 1), *y = floats(n);
    launch("multiply_4_bit", RANGE(n * GROUP), RANGE(GROUP), "bbbbi", weights, scales, x, y, n);
    FOR_INDEX (row, n)
        FOR_INDEX (column, n) {
            int block = (row * n + column) / BLOCK, pair = weights[block * BLOCK / 2 + column % (BLOCK / 2)];
            y[row] += scales[block] * (float)((column % BLOCK < BLOCK / 2 ? pair & 15 : pair >> 4) - 8) * x[column];
        }
    expect(y, 1e-4);
}

static void attention(int n)
{
    enum { HEADS = 4, DEPTH = 32 };
    int count = HEADS * n * DEPTH;
    float *q = random_floats(count, -1, 1), *k = random_floats(count, -1, 1), *v = random_floats(count, -1, 1),
          *out = floats(count);
    launch("causal_attention", RANGE(n, HEADS), RANGE(64, 1), "bbbbif", q, k, v, out, n, 0.5);
    FOR_INDEX (query, HEADS * n) {
        float total = 0;
        for (int key = query / n * n; key <= query; key++) {
            float score = 0;
            FOR_INDEX (d, DEPTH)
                score += q[query * DEPTH + d] * k[key * DEPTH + d];
            float weight = expf(score / 2);
            total += weight;
            FOR_INDEX (d, DEPTH)
                out[query * DEPTH + d] += weight * v[key * DEPTH + d];
        }
        FOR_INDEX (d, DEPTH)
            out[query * DEPTH + d] /= total;
    }
    expect(out, 1e-4);
}

const struct workload inference_workloads[] = {
    {"convolution_layer", convolution_layer, {14, 56}},
    {"depthwise_layer", depthwise_layer, {28, 168}},
    {"pooling", pooling, {28, 168}},
    {"layer_norm", layer_norm, {32, 2048}},
    {"activation", activation, {24576, 2359296}},
    {"quantised_layer", quantised_layer, {512, 3072}},
    {"attention", attention, {64, 512}},
    {0},
};
