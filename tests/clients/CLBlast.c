/* CLBlast's routines with their untuned parameters, against plain C on a sample of each result. */
#include "measure.h"

#include <clblast_c.h>
#include <math.h>

enum { SIDE = 2048, COUNT = SIDE * SIDE, GEMM_SIDE = 1024, SMALL_SIDE = 256, SAMPLE_STEP = 97 };

static float a[COUNT], b[COUNT], result[COUNT];
static cl_mem a_buffer, b_buffer, result_buffer;

static double dot(const float *x, size_t x_step, const float *y, size_t y_step, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)x[i * x_step] * y[i * y_step];
    return sum;
}

static size_t side;
static CLBlastTranspose transposition;

static void gemm(void)
{
    OK(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1, a_buffer, 0,
                    side, b_buffer, 0, side, 0, result_buffer, 0, side, &queue, nullptr));
}

static double gemm_element(size_t i)
{
    return dot(a + i / side * side, 1, b + i % side, side, side);
}

static void gemv(void)
{
    OK(CLBlastSgemv(CLBlastLayoutRowMajor, transposition, SIDE, SIDE, 1, a_buffer, 0, SIDE, b_buffer, 0, 1, 0,
                    result_buffer, 0, 1, &queue, nullptr));
}

static double gemv_element(size_t i)
{
    return transposition == CLBlastTransposeNo ? dot(a + i * SIDE, 1, b, 1, SIDE) : dot(a + i, SIDE, b, 1, SIDE);
}

static void whole_dot(void)
{
    OK(CLBlastSdot(COUNT, result_buffer, 0, a_buffer, 0, 1, b_buffer, 0, 1, &queue, nullptr));
}

static double dot_element(size_t i)
{
    return dot(a + i, 1, b, 1, COUNT);
}

static void transpose(void)
{
    OK(CLBlastSomatcopy(CLBlastLayoutRowMajor, CLBlastTransposeYes, SIDE, SIDE, 2, a_buffer, 0, SIDE, result_buffer, 0,
                        SIDE, &queue, nullptr));
}

static double transpose_element(size_t i)
{
    return 2 * a[i % SIDE * SIDE + i / SIDE];
}

static bool check(const char *name, void (*enqueue)(void), double (*element)(size_t), size_t count)
{
    double milliseconds = best_time(enqueue);
    read_buffer(result_buffer, count * sizeof *result, result);
    bool is_right = true;
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        double expected = element(i);
        is_right &= fabs(result[i] - expected) < 1e-3 + 1e-4 * fabs(expected);
    }
    return report(name, milliseconds, is_right);
}

int main(void)
{
    OK(open_context(nullptr));
    a_buffer = make_random_buffer(a, COUNT);
    b_buffer = make_random_buffer(b, COUNT);
    result_buffer = make_random_buffer(result, COUNT);
    side = GEMM_SIDE;
    bool is_right = check("gemm 1024", gemm, gemm_element, side * side);
    side = SMALL_SIDE;
    is_right &= check("gemm 256", gemm, gemm_element, side * side);
    transposition = CLBlastTransposeNo;
    is_right &= check("gemv", gemv, gemv_element, SIDE);
    transposition = CLBlastTransposeYes;
    is_right &= check("gemv transposed", gemv, gemv_element, SIDE);
    is_right &= check("dot", whole_dot, dot_element, 1);
    is_right &= check("omatcopy", transpose, transpose_element, COUNT);
    return !is_right;
}
