// Factorises a batch of small matrices, each held whole by one work-item.
#define N 6

typedef struct {
    float at[N][N];
} matrix;

kernel void factorise(global matrix *batch, int count)
{
    int id = get_global_id(0);
    if (id >= count)
        return;
    matrix m = batch[id];
    for (int j = 0; j < N; j++) {
        for (int k = 0; k < j; k++) {
            for (int i = j; i < N; i++)
                m.at[i][j] -= m.at[i][k] * m.at[j][k];
            m.at[k][j] = 0;
        }
        float scale = rsqrt(m.at[j][j]);
        for (int i = j; i < N; i++)
            m.at[i][j] *= scale;
    }
    batch[id] = m;
}
