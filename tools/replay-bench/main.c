/* Times 1,000 small kernels on the first device, enqueued one by one and replayed from a command buffer. */
#include <weft/opencl.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAUNCHES = 1000, ITEMS = 64, ROUNDS = 1001 };

static cl_platform_id platform;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_command_buffer_khr commands;
static typeof(&clEnqueueCommandBufferKHR) enqueue_command_buffer;
static const size_t items = ITEMS;

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "replay-bench: %s gave error %d\n", what, status);
    exit(1);
}

#define CHECK(call) check(call, #call)
#define EXTENSION(name) ((typeof(&name))look_up(#name))

static void *look_up(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    check(function ? CL_SUCCESS : CL_INVALID_OPERATION, name);
    return function;
}

static void enqueue(void)
{
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
}

static void replay(void)
{
    CHECK(enqueue_command_buffer(0, nullptr, commands, 0, nullptr, nullptr));
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_time(void (*submit)(void))
{
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        double start = microseconds();
        submit();
        CHECK(clFinish(queue));
        times[i] = microseconds() - start;
    }
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

static cl_mem set_up(void)
{
    const char *source = "kernel void bump(global int *p) { p[get_global_id(0)] += 1; }";
    cl_device_id device;
    cl_int error;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &error);
    check(error, "clCreateCommandQueueWithProperties");
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    kernel = clCreateKernel(program, "bump", nullptr);
    cl_mem counts = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(int), (int[ITEMS]){}, nullptr);
    CHECK(clSetKernelArg(kernel, 0, sizeof counts, &counts));
    return counts;
}

static void record(void)
{
    commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &items, nullptr, 0,
                                                   nullptr, nullptr, nullptr));
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    enqueue_command_buffer = EXTENSION(clEnqueueCommandBufferKHR);
}

int main(void)
{
    cl_mem counts = set_up();
    record();
    double enqueued = median_time(enqueue), replayed = median_time(replay);

    int found[ITEMS];
    CHECK(clEnqueueReadBuffer(queue, counts, CL_TRUE, 0, sizeof found, found, 0, nullptr, nullptr));
    for (int i = 0; i < ITEMS; i++)
        check(found[i] == 2 * ROUNDS * LAUNCHES ? CL_SUCCESS : CL_INVALID_VALUE, "counting the launches");
    printf("%d launches of %d work-items, median of %d\n", LAUNCHES, ITEMS, ROUNDS);
    printf("enqueued %8.1f us\nreplayed %8.1f us\nratio    %8.2f\n", enqueued, replayed, replayed / enqueued);
    return 0;
}
