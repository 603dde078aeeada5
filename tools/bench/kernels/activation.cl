// A bias and the tanh form of GELU.
kernel void bias_gelu(global const float *in, global const float *bias, global float *out, int width, int count)
{
    int i = get_global_id(0);
    if (i < count) {
        float x = in[i] + bias[i % width];
        out[i] = 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
    }
}
