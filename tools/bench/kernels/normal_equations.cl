// A^T (A x), accumulating in global memory: first along rows, then down columns.
kernel void times_matrix(global float *a, global float *x, global float *y, int n)
{
    int i = get_global_id(0);
    if (i < n)
        for (int j = 0; j < n; j++)
            y[i] += a[i * n + j] * x[j];
}

kernel void times_transpose(global float *a, global float *x, global float *y, int n)
{
    int j = get_global_id(0);
    if (j < n)
        for (int i = 0; i < n; i++)
            y[j] += a[i * n + j] * x[i];
}
