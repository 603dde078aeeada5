// A two-point correlation: a triangular loop, a binary search for the bin, and a local histogram.
#define BINS 20

kernel void count_pairs(global const float2 *points, int n, constant float *edges, global int *counts)
{
    local int bins[BINS];
    int i = get_global_id(0), tid = get_local_id(0);
    if (tid < BINS)
        bins[tid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float2 self = points[i];
    for (int j = i + 1; j < n; j++) {
        float2 d = points[j] - self;
        float r2 = d.x * d.x + d.y * d.y;
        int low = 0, high = BINS;
        while (high > low + 1) {
            int middle = (low + high) / 2;
            if (r2 >= edges[middle])
                low = middle;
            else
                high = middle;
        }
        atomic_inc(&bins[low]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < BINS)
        atomic_add(&counts[tid], bins[tid]);
}
