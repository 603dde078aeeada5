// Gaussian elimination: two launches for each pivot, over a shrinking part of a fixed range.
kernel void find_factors(global const float *matrix, global float *factors, int n, int pivot)
{
    int i = get_global_id(0);
    if (i < n - 1 - pivot)
        factors[i] = matrix[n * (i + pivot + 1) + pivot] / matrix[n * pivot + pivot];
}

kernel void subtract_rows(global float *matrix, global const float *factors, int n, int pivot)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (y < n - 1 - pivot && x < n - pivot)
        matrix[n * (y + 1 + pivot) + x + pivot] -= factors[y] * matrix[n * pivot + x + pivot];
}
