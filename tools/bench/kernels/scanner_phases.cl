// MRI reconstruction: each voxel sums a phase over all k-space samples.
typedef struct {
    float kx, ky, kz, magnitude;
} sample;

kernel void accumulate(constant sample *samples, int count, global const float *x, global const float *y,
                       global const float *z, global float *re, global float *im)
{
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    float px = x[i], py = y[i], pz = z[i], sum_re = re[i], sum_im = im[i];
    for (int k = 0; k < count; k++) {
        float angle = 2.0f * M_PI_F * (samples[k].kx * px + samples[k].ky * py + samples[k].kz * pz);
        sum_re += samples[k].magnitude * cos(angle);
        sum_im += samples[k].magnitude * sin(angle);
    }
    re[i] = sum_re;
    im[i] = sum_im;
}
