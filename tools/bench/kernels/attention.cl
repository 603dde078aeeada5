// Causal attention with an online softmax: each query keeps its row and its sums in private arrays.
#define DEPTH 32

kernel void causal_attention(global const float *q, global const float *k, global const float *v, global float *out,
                             int length, float scale)
{
    int position = get_global_id(0), head = get_global_id(1) * length * DEPTH;
    float query[DEPTH], sum[DEPTH], peak = -INFINITY, total = 0;
    for (int d = 0; d < DEPTH; d++) {
        query[d] = q[head + position * DEPTH + d] * scale;
        sum[d] = 0;
    }
    for (int key = 0; key <= position; key++) {
        float score = 0;
        for (int d = 0; d < DEPTH; d++)
            score += query[d] * k[head + key * DEPTH + d];
        float new_peak = fmax(peak, score), fade = exp(peak - new_peak), weight = exp(score - new_peak);
        for (int d = 0; d < DEPTH; d++)
            sum[d] = sum[d] * fade + weight * v[head + key * DEPTH + d];
        total = total * fade + weight;
        peak = new_peak;
    }
    for (int d = 0; d < DEPTH; d++)
        out[head + position * DEPTH + d] = sum[d] / total;
}
