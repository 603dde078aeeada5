// A covariance matrix, with one work-item for each row of its upper triangle.
kernel void column_means(global const float *data, global float *mean, int n)
{
    int j = get_global_id(0);
    if (j < n) {
        mean[j] = 0;
        for (int i = 0; i < n; i++)
            mean[j] += data[i * n + j];
        mean[j] /= n;
    }
}

kernel void centre(global float *data, global const float *mean, int n)
{
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n)
        data[i * n + j] -= mean[j];
}

kernel void products(global const float *data, global float *result, int n)
{
    int first = get_global_id(0);
    if (first >= n)
        return;
    for (int second = first; second < n; second++) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            sum += data[i * n + first] * data[i * n + second];
        result[first * n + second] = result[second * n + first] = sum;
    }
}
