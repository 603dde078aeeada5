/* Dense linear algebra and statistics. */
#include "workload.h"

static void elimination(int n)
{
    float *matrix = random_floats(n * n, -1, 1), *factors = floats(n);
    FOR_INDEX (i, n)
        matrix[i * n + i] += (float)n / 4;
    FOR_INDEX (pivot, n - 1) {
        launch("find_factors", RANGE(n), RANGE(64), "bbii", matrix, factors, n, pivot);
        launch("subtract_rows", RANGE(n, n), RANGE(16, 16), "bbii", matrix, factors, n, pivot);
    }
    FOR_INDEX (pivot, n - 1)
        for (int y = pivot + 1; y < n; y++)
            for (int x = n - 1; x >= pivot; x--)
                matrix[y * n + x] -= matrix[y * n + pivot] / matrix[pivot * n + pivot] * matrix[pivot * n + x];
    expect(matrix, 1e-4);
}

static void normal_equations(int n)
{
    float *a = random_floats(n * n, -1, 1), *x = random_floats(n, -1, 1), *between = floats(n), *y = floats(n);
    launch("times_matrix", RANGE(n), RANGE(32), "bbbi", a, x, between, n);
    launch("times_transpose", RANGE(n), RANGE(32), "bbbi", a, between, y, n);
    FOR_INDEX (i, n)
        FOR_INDEX (j, n)
            between[i] += a[i * n + j] * x[j];
    FOR_INDEX (i, n)
        FOR_INDEX (j, n)
            y[j] += a[i * n + j] * between[i];
    restore(between);
    expect(y, 1e-4);
}

static void rank_update(int n)
{
    double *a = doubles(n * n), *c = doubles(n * n);
    FOR_INDEX (i, n * n) {
        a[i] = random_below(1000) / 999.0;
        c[i] = i % 13;
    }
    launch("update", RANGE(n, n), RANGE(32, 8), "bbddi", a, c, 1.5, 1.2, n);
    FOR_INDEX (i, n)
        FOR_INDEX (j, n) {
            double sum = 0;
            FOR_INDEX (k, n)
                sum += a[i * n + k] * a[j * n + k];
            c[i * n + j] = 1.2 * c[i * n + j] + 1.5 * sum;
        }
    expect(c, 1e-12);
}

static void covariance(int n)
{
    float *data = random_floats(n * n, 0, 4), *mean = floats(n), *result = floats(n * n);
    launch("column_means", RANGE(n), RANGE(64), "bbi", data, mean, n);
    launch("centre", RANGE(n, n), RANGE(32, 8), "bbi", data, mean, n);
    launch("products", RANGE(n), RANGE(64), "bbi", data, result, n);
    FOR_INDEX (i, n * n)
        mean[i % n] += data[i] / n;
    FOR_INDEX (i, n * n)
        data[i] -= mean[i % n];
    FOR_INDEX (row, n)
        FOR_INDEX (i, n)
            FOR_INDEX (j, n)
                result[i * n + j] += data[row * n + i] * data[row * n + j];
    restore(data);
    expect(result, 1e-4);
}

static void tensor_contraction(int n)
{
    float *tensor = random_floats(n * n * n, -1, 1), *matrix = random_floats(n * n, -1, 1), *result = floats(n * n * n);
    launch("contract", RANGE(n, n, n), ANY_LOCAL, "bbbi", tensor, matrix, result, n);
    FOR_INDEX (row, n * n)
        FOR_INDEX (s, n)
            FOR_INDEX (p, n)
                result[row * n + p] += tensor[row * n + s] * matrix[s * n + p];
    expect(result, 1e-4);
}

/* The answer is chosen first, and the right-hand side made from it. */
static void tridiagonal(int n)
{
    enum { ORDER = 64 };
    float *lower = random_floats(ORDER * n, -1, 1), *upper = random_floats(ORDER * n, -1, 1),
          *diagonal = random_floats(ORDER * n, 3, 4);
    float *answer = random_floats(ORDER * n, -1, 1), *x = floats(ORDER * n);
    FOR_INDEX (i, ORDER * n)
        x[i] = diagonal[i] * answer[i] + (i >= n ? lower[i] * answer[i - n] : 0) +
               (i < (ORDER - 1) * n ? upper[i] * answer[i + n] : 0);
    launch("solve", RANGE(n), RANGE(64), "bbbbi", lower, diagonal, upper, x, n);
    memcpy(x, answer, sizeof *x * ORDER * n);
    expect(x, 1e-4);
}

static void small_cholesky(int n)
{
    enum { ORDER = 6, SIZE = ORDER * ORDER };
    float *roots = random_floats(SIZE * n, -0.5f, 0.5f), *matrices = floats(SIZE * n);
    FOR_INDEX (m, n) {
        float *root = roots + m * SIZE;
        FOR_INDEX (i, ORDER)
            FOR_INDEX (j, ORDER)
                root[i * ORDER + j] = j > i ? 0 : root[i * ORDER + j] + (i == j ? 2.0f : 0);
        FOR_INDEX (i, ORDER)
            FOR_INDEX (j, ORDER)
                FOR_INDEX (k, ORDER)
                    matrices[m * SIZE + i * ORDER + j] += root[i * ORDER + k] * root[j * ORDER + k];
    }
    launch("factorise", RANGE(n), RANGE(64), "bi", matrices, n);
    memcpy(matrices, roots, sizeof *roots * SIZE * n);
    expect(matrices, 1e-4);
}

const struct workload algebra_workloads[] = {
    {"elimination", elimination, {48, 320}},
    {"normal_equations", normal_equations, {200, 2000}},
    {"rank_update", rank_update, {64, 320}},
    {"covariance", covariance, {64, 384}},
    {"tensor_contraction", tensor_contraction, {24, 80}},
    {"tridiagonal", tridiagonal, {256, 16384}},
    {"small_cholesky", small_cholesky, {1000, 60000}},
    {0},
};
