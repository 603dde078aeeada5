// PageRank over a padded column-major sparse matrix whose rows differ in length.
kernel void spread(global const int *restrict links, global const float *restrict weights,
                   global const int *restrict counts, global const float *restrict rank, global float *restrict next,
                   int n)
{
    int row = get_global_id(0);
    if (row < n) {
        float sum = 0;
        int count = counts[row];
        for (int k = 0; k < count; k++)
            sum += weights[row + k * n] * rank[links[row + k * n]];
        next[row] = 0.15f + 0.85f * sum;
    }
}
