/* Checks the maths built-ins against long double, on special and random values.
 * Given a number of samples as its argument, it also prints each function's largest error. */
#include "maths_reference.h"
#include "support/fixture.h"
#include "support/launch.h"
#include "support/scenario.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static size_t sample_count = 6001;
static bool reports_errors;

struct format {
    const char *name;
    int digits, lowest_exponent, highest_exponent; /* Of normal numbers, as ilogb() gives them. */
};

static const struct format half_format = {"half", 11, -14, 15};
static const struct format float_format = {"float", FLT_MANT_DIG, FLT_MIN_EXP - 1, FLT_MAX_EXP - 1};
static const struct format double_format = {"double", DBL_MANT_DIG, DBL_MIN_EXP - 1, DBL_MAX_EXP - 1};

static long double spacing(const struct format *format, long double value)
{
    int exponent = value == 0 ? INT_MIN : ilogbl(value);
    return ldexpl(1, (exponent < format->lowest_exponent ? format->lowest_exponent : exponent) - format->digits + 1);
}

static long double overflow(const struct format *format)
{
    return ldexpl(1, format->highest_exponent + 1);
}

static long double nearest(const struct format *format, long double value)
{
    if (!isfinite(value))
        return value;
    value = rintl(value / spacing(format, value)) * spacing(format, value);
    return fabsl(value) < overflow(format) ? value : value * INFINITY;
}

static double uniform(double low, double high)
{
    return low + (high - low) * (drand48() + drand48() * 0x1p-48);
}

static double either_sign(double value)
{
    return lrand48() % 2 ? value : -value;
}

static long double random_value(const struct format *format)
{
    int lowest = format->lowest_exponent - format->digits, highest = format->highest_exponent;
    switch (lrand48() % 8) {
    case 0: return either_sign(ldexp(uniform(1, 2), (int)floor(uniform(lowest, highest + 1))));
    case 1: return either_sign(ldexp(uniform(1, 2), (int)uniform(-format->digits, format->digits)));
    case 2: return either_sign(1 + ldexp(uniform(-1, 1), -(int)uniform(0, format->digits)));
    case 3: return rint(ldexp(uniform(-1, 1), (int)uniform(0, 36))) * M_PI_2l;
    case 4: return uniform(lowest, -lowest) * M_LN2;
    case 5: return rint(uniform(-100, 100)) / 4;
    default: return ldexp(uniform(-1, 1), (int)uniform(0, 6));
    }
}

/* Every pair of special values, and then random ones. */
static void make_arguments(const struct format *format, struct arguments *arguments, size_t count)
{
    long double normal = ldexpl(1, format->lowest_exponent), tiny = spacing(format, 0), step = spacing(format, 1);
    const long double magnitudes[] = {
        0,        tiny,         3 * tiny, normal - tiny,  normal,       step,     0.25,
        0.5,      1 - step / 2, 1,        1 + step,       1.5,          2,        2.5,
        3,        M_PIl,        128,      1 / step - 0.5, 1 / step + 1, 2 / step, overflow(format) * (1 - step / 2),
        INFINITY, NAN};
    static const int integers[] = {0, 1, -1, 2, -2, 3, -3, 127, -150, 1025, -2100, (1 << 28) + 15, INT_MAX, INT_MIN};
    size_t specials = 2 * sizeof magnitudes / sizeof *magnitudes;
    for (size_t i = 0; i < count; i++) {
        size_t row = i / specials, column = i % specials;
        struct arguments a;
        if (row < specials) {
            a.x = row % 2 ? -magnitudes[row / 2] : magnitudes[row / 2];
            a.y = column % 2 ? -magnitudes[column / 2] : magnitudes[column / 2];
            a.n = integers[column % (sizeof integers / sizeof *integers)];
        } else {
            a.x = nearest(format, random_value(format));
            /* Powers are hardest where they nearly overflow or underflow. */
            a.y = i % 2 ? random_value(format) : uniform(-1.1, 1.1) * format->highest_exponent / log2l(fabsl(a.x));
            a.n = fabsl(a.y) < INT_MAX ? (int)a.y : (int)mrand48();
        }
        arguments[i] = (struct arguments){nearest(format, a.x), nearest(format, a.y), a.n};
    }
}

static bool is_plain(long double value)
{
    return value == 0 || fabsl(value) == 1 || !isfinite(value);
}

/* In ULP; infinite for a result that the specification prescribes and that differs. */
static long double error_of(const struct format *format, const struct maths_function *function, struct arguments a,
                            long double result)
{
    long double exact = function->reference(a);
    if (isnan(exact) || isnan(result))
        return isnan(exact) && isnan(result) ? 0 : INFINITY;
    if (exact == 0 && result == 0)
        return function->either_zero || !signbit(exact) == !signbit(result) ? 0 : INFINITY;
    if (exact == result || nearest(format, exact) == result)
        return 0;
    if (exact == 0 || isinf(exact) || (is_plain(a.x) && is_plain(a.y) && is_plain(exact)))
        return INFINITY;
    return fabsl((isinf(result) ? copysignl(overflow(format), result) : result) - exact) / spacing(format, exact);
}

/* Values of every format travel as double. */
struct samples {
    struct arguments *arguments;
    double *results;
    cl_mem in, out;
};

static struct samples make_samples(const struct format *format)
{
    struct samples samples = {.arguments = calloc(sample_count, sizeof(struct arguments)),
                              .results = calloc(sample_count, 3 * sizeof(double))};
    make_arguments(format, samples.arguments, sample_count);
    for (size_t i = 0; i < sample_count; i++) {
        samples.results[i] = samples.arguments[i].x;
        samples.results[sample_count + i] = samples.arguments[i].y;
        samples.results[2 * sample_count + i] = samples.arguments[i].n;
    }
    samples.in = make_buffer(CL_MEM_COPY_HOST_PTR, sample_count * 3 * sizeof(double), samples.results);
    samples.out = make_buffer(0, sample_count * sizeof(double), nullptr);
    return samples;
}

static void free_samples(struct samples *samples)
{
    RELEASE_MEMORY(samples->in, samples->out);
    free(samples->arguments);
    free(samples->results);
}

static void evaluate(struct samples *samples, const struct format *format, const char *expression, const char *options,
                     const size_t *group_size)
{
    char *source;
    assert_true(asprintf(&source,
                         "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                         "kernel void run(global const double *in, global double *out) {\n"
                         "    size_t i = get_global_id(0), count = get_global_size(0);\n"
                         "    %1$s x = convert_%1$s(in[i]), y = convert_%1$s(in[count + i]), r;\n"
                         "    int n = in[2 * count + i], q;\n"
                         "    out[i] = (%2$s);\n"
                         "}\n",
                         format->name, expression) > 0);
    cl_kernel kernel = build_kernel(source, options, "run");
    SET_ARGUMENT(kernel, 0, samples->in);
    SET_ARGUMENT(kernel, 1, samples->out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &sample_count, group_size, NO_EVENTS));
    read_buffer(samples->out, sample_count * sizeof(double), samples->results);
    OK(clReleaseKernel(kernel));
    free(source);
}

static bool is_accurate(struct samples *samples, const struct format *format, const struct maths_function *function)
{
    evaluate(samples, format, function->expression, "", nullptr);
    long double largest = 0, bound = format == &half_format ? function->half_ulps : function->ulps;
    size_t worst = 0;
    for (size_t i = 0; i < sample_count; i++) {
        long double error = error_of(format, function, samples->arguments[i], samples->results[i]);
        if (error > largest) {
            largest = error;
            worst = i;
        }
    }
    struct arguments a = samples->arguments[worst];
    if (largest > bound || (reports_errors && largest > 0))
        print_message("%s %s: %.2Lf of %Lg ULP at x = %a, y = %a, n = %d, giving %a\n", format->name,
                      function->expression, largest, bound, (double)a.x, (double)a.y, a.n, samples->results[worst]);
    return largest <= bound;
}

static void check_format(const struct format *format)
{
    struct samples samples = make_samples(format);
    unsigned failures = 0;
    for (size_t i = 0; i < COUNT(maths_functions); i++)
        failures += !is_accurate(&samples, format, &maths_functions[i]);
    free_samples(&samples);
    assert_int_equal(failures, 0);
}

TEST(float_is_within_its_bounds)
{
    check_format(&float_format);
}

TEST(double_is_within_its_bounds)
{
    check_format(&double_format);
}

TEST(half_is_within_its_bounds)
{
    check_format(&half_format);
}

/* Errors are relative above 1 and absolute below, over the range where programs use these functions. */
TEST(approximations_are_as_good_as_a_gpus)
{
    static const struct {
        const char *expression;
        long double (*reference)(long double);
    } functions[] = {
        {"native_sin(x)", sinl},     {"native_cos(x)", cosl}, {"native_exp(x)", expl},
        {"native_exp10(x)", exp10l}, {"half_exp2(x)", exp2l}, {"native_powr(2.0f, x)", exp2l},
        {"sincos(x, &r), r", cosl},  {"exp(x)", expl},
    };
    struct samples samples = make_samples(&float_format);
    for (size_t f = 0; f < COUNT(functions); f++) {
        evaluate(&samples, &float_format, functions[f].expression, "-cl-fast-relaxed-math", nullptr);
        for (size_t i = 0; i < sample_count; i++) {
            long double x = samples.arguments[i].x, exact = functions[f].reference(x);
            if (fabsl(x) < 8 && !(fabsl(samples.results[i] - exact) < 2e-6 * fmaxl(exact, 1)))
                fail_msg("%s gave %g for %Lg", functions[f].expression, samples.results[i], x);
        }
    }
    free_samples(&samples);
}

static void divide_under_relaxed_maths(void)
{
    enum { ITEMS = 1 << 20 };
    static float values[ITEMS];
    open_context(nullptr);
    for (int i = 0; i < ITEMS; i++)
        values[i] = 1 + (float)i / ITEMS;
    cl_kernel kernel =
        build_kernel("kernel void run(global float *x) { x[get_global_id(0)] = 1 / x[get_global_id(0)]; }",
                     "-cl-fast-relaxed-math", "run");
    launch_on(kernel, ITEMS, 64, values, sizeof values);
    for (int i = 0; i < ITEMS; i++) {
        long double exact = 1 / (1 + (long double)i / ITEMS);
        assert_true(fabsl(values[i] - (float)exact) <= 2.5 * spacing(&float_format, exact));
    }
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(relaxed_reciprocals_keep_their_bound_without_fma)
{
    free(RUN_SCENARIO(divide_under_relaxed_maths, "WEFT_CPU=sse4"));
}

TEST(results_do_not_depend_on_neighbours)
{
    const char *expression = "sin(x) + tan(y) + lgamma(x) * rsqrt(fabs(y)) + log(fabs(x)) + fmod(x, y) + fmax(x, y)";
    struct samples samples = make_samples(&float_format);
    evaluate(&samples, &float_format, expression, "", nullptr);
    double *together = samples.results;
    samples.results = calloc(sample_count, sizeof(double));
    evaluate(&samples, &float_format, expression, "", &(size_t){1});
    for (size_t i = 0; i < sample_count; i++)
        assert_true(together[i] == samples.results[i] || (isnan(together[i]) && isnan(samples.results[i])));
    free(together);
    free_samples(&samples);
}

int main(int argc, char **argv)
{
    enter_scenario(argc, argv, &(struct scenario)SCENARIO(divide_under_relaxed_maths), 1);
    reports_errors = argc > 1;
    if (reports_errors)
        sample_count = strtoul(argv[1], nullptr, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_is_within_its_bounds),
        cmocka_unit_test(double_is_within_its_bounds),
        cmocka_unit_test(half_is_within_its_bounds),
        cmocka_unit_test(approximations_are_as_good_as_a_gpus),
        cmocka_unit_test(results_do_not_depend_on_neighbours),
        cmocka_unit_test(relaxed_reciprocals_keep_their_bound_without_fma),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
