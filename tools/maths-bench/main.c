/* Times built-in functions on the first device, in nanoseconds for each work-item.
 * Arguments, in pairs of a type and an expression, replace the standard list. */
#include <weft/opencl.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Long enough for a runtime to have recompiled a hot kernel. */
#define SECONDS_EACH 0.2

enum { ITEMS = 1 << 19, LARGEST_TYPE = 16 };

/* x and y have the named type, and lie between 0.1 and 20. */
static const char *const standard[] = {
    "float",  "x + y",
    "float",  "exp(x)",
    "float",  "log(x)",
    "float",  "sin(x)",
    "float",  "sin(x) * cos(x)",
    "float",  "tan(x)",
    "float",  "pow(x, y)",
    "float",  "tanh(x)",
    "float",  "atan2(x, y)",
    "float",  "asin(x / 32)",
    "float",  "erf(x / 8)",
    "float",  "cbrt(x)",
    "float",  "tgamma(x)",
    "float",  "lgamma(x)",
    "float",  "rsqrt(x)",
    "float",  "hypot(x, y)",
    "float",  "fmod(x, y)",
    "float",  "native_exp(x)",
    "float",  "native_log(x)",
    "float",  "native_sin(x)",
    "float",  "smoothstep(1.0f, y + 2, x)",
    "float",  "convert_uchar_sat_rte(x * y)",
    "float4", "normalize(x)",
    "float4", "exp(x)",
    "float4", "shuffle(x, as_uint4(y))",
    "float4", "select(x, y, x > y)",
    "double", "exp(x)",
    "double", "log(x)",
    "double", "sin(x)",
    "double", "pow(x, y)",
    "double", "tanh(x)",
    "double", "atan2(x, y)",
    "double", "erf(x / 8)",
    "double", "lgamma(x)",
    "double", "(half)x",
    "half",   "floor(x) + round(y)",
    "half",   "exp(x / y)",
    "uint",   "x / (y + 1)",
    "uint",   "sub_group_reduce_add(x)",
    "uint",   "work_group_reduce_add(x)",
    "uint",   "work_group_scan_inclusive_add(x)",
    "uint",   "atomic_add(out, x)",
    "long",   "convert_double(x) * 1.5",
    "uint",   "mul_hi(x, y) + rotate(x, y)",
    "uint",   "popcount(x) + clz(y)",
    "uchar4", "add_sat(x, y)",
    "ulong",  "mul_hi(x, y)",
};

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[3];

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "maths-bench: %s gave error %d\n", what, status);
    exit(1);
}

#define CHECK(call) check(call, #call)

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Null if the device lacks the type or the function. */
static cl_program build(const char *type, const char *expression)
{
    const char *parts[] = {
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef ", type,
        " T;\n"
        "_Static_assert(sizeof(T) <= 16, \"the type is too large\");\n"
        "kernel void fill(global T *xs, global T *ys, global T *out) {\n"
        "    uint i = get_global_id(0), hash = i * 2654435761u;\n"
        "    xs[i] = (T)(0.1f + (hash >> 16) * 0.0003f), ys[i] = (T)(0.1f + (hash & 0xffff) * 0.0003f);\n"
        "}\n"
        "kernel void apply(global const T *xs, global const T *ys, global T *out) {\n"
        "    T x = xs[get_global_id(0)], y = ys[get_global_id(0)];\n"
        "    out[get_global_id(0)] = ",
        expression, ";\n}\n"};
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, sizeof parts / sizeof *parts, parts, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    if (clBuildProgram(program, 1, &device, "-cl-std=CL3.0 -w", nullptr, nullptr) == CL_SUCCESS)
        return program;
    CHECK(clReleaseProgram(program));
    return nullptr;
}

/* Returns the shortest time of the launches that fit in `duration`, and makes at least one. */
static double run(cl_program program, const char *name, double duration)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, name);
    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    double best = 0, end = 0;
    do {
        double start = seconds();
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){ITEMS}, nullptr, 0, nullptr, nullptr));
        CHECK(clFinish(queue));
        double taken = seconds() - start;
        if (end == 0)
            end = seconds() + duration;
        if (best == 0 || taken < best)
            best = taken;
    } while (seconds() < end);
    CHECK(clReleaseKernel(kernel));
    return best;
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status, "clCreateCommandQueueWithProperties");
    for (int i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, 0, (size_t)ITEMS * LARGEST_TYPE, nullptr, &status);
        check(status, "clCreateBuffer");
    }

    const char *const *pairs = argc > 1 ? (const char *const *)argv + 1 : standard;
    size_t count = argc > 1 ? (size_t)argc - 1 : sizeof standard / sizeof *standard;
    for (size_t i = 0; i + 1 < count; i += 2) {
        cl_program program = build(pairs[i], pairs[i + 1]);
        if (!program) {
            printf("%-7s %-32s does not build\n", pairs[i], pairs[i + 1]);
            continue;
        }
        run(program, "fill", 0);
        printf("%-7s %-32s %7.3f\n", pairs[i], pairs[i + 1], run(program, "apply", SECONDS_EACH) * 1e9 / ITEMS);
        CHECK(clReleaseProgram(program));
    }
    return 0;
}
