// The Thomas algorithm on interleaved systems, with the forward sweep kept in private arrays.
#define ORDER 64

kernel void solve(global const float *lower, global const float *diagonal, global const float *upper, global float *x,
                  int systems)
{
    int id = get_global_id(0);
    float c[ORDER], d[ORDER];
    c[0] = upper[id] / diagonal[id];
    d[0] = x[id] / diagonal[id];
    for (int i = 1, at = id + systems; i < ORDER; i++, at += systems) {
        float scale = 1.0f / (diagonal[at] - lower[at] * c[i - 1]);
        c[i] = upper[at] * scale;
        d[i] = (x[at] - lower[at] * d[i - 1]) * scale;
    }
    float next = 0;
    for (int i = ORDER - 1; i >= 0; i--)
        x[i * systems + id] = next = d[i] - c[i] * next;
}
