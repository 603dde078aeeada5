// C = alpha A A^T + beta C in double precision, accumulating in global memory.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void update(global double *a, global double *c, double alpha, double beta, int n)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * a[j * n + k];
    }
}
