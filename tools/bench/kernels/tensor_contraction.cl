// Contracts the last index of a cube with a matrix, in size_t arithmetic.
kernel void contract(global const float *tensor, global const float *matrix, global float *result, int n)
{
    size_t p = get_global_id(0), q = get_global_id(1), r = get_global_id(2);
    float sum = 0;
    for (size_t s = 0; s < n; s++)
        sum = mad(tensor[(r * n + q) * n + s], matrix[s * n + p], sum);
    result[(r * n + q) * n + p] = sum;
}
