/* Runs a plan on one runtime. The loader reads its list of runtimes once, so each measurement has its own process. */
#include "plan.h"

#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 120, MAX_PLATFORMS = 16 };

static struct {
    const struct plan *plan;
    const char *runtime;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffers[MAX_BUFFERS];
    cl_kernel kernels[MAX_LAUNCHES];
} run;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void check(cl_int error, const char *doing)
{
    if (error != CL_SUCCESS)
        errx(1, "%s on %s: OpenCL error %d while %s", run.plan->name, run.runtime, error, doing);
}

static void open_device(bool on_gpu)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count), "looking for a platform");
    cl_int error = CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && error; i++)
        error = clGetDeviceIDs(platforms[i], on_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &run.device, nullptr);
    check(error, on_gpu ? "looking for a GPU" : "looking for a CPU device");
    run.context = clCreateContext(nullptr, 1, &run.device, nullptr, nullptr, &error);
    check(error, "creating a context");
    run.queue = clCreateCommandQueueWithProperties(run.context, run.device, nullptr, &error);
    check(error, "creating a queue");
}

static cl_program build_program(void)
{
    char *path, *source = nullptr;
    size_t capacity = 0;
    FILE *file = asprintf(&path, "%s/%s.cl", KERNEL_FOLDER, run.plan->name) < 0 ? nullptr : fopen(path, "r");
    if (!file || getdelim(&source, &capacity, 0, file) < 0)
        err(1, "cannot read %s/%s.cl", KERNEL_FOLDER, run.plan->name);
    fclose(file);
    cl_int error;
    cl_program program = clCreateProgramWithSource(run.context, 1, (const char **)&source, nullptr, &error);
    check(error, "creating the program");
    if (clBuildProgram(program, 1, &run.device, "", nullptr, nullptr) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, run.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
        errx(1, "%s does not build on %s:\n%s", path, run.runtime, log);
    }
    free(source);
    free(path);
    return program;
}

static cl_mem create_buffer(const struct buffer *buffer)
{
    cl_int error;
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = buffer->image_width, .image_height = buffer->image_height};
    cl_mem memory = buffer->image_width
                        ? clCreateImage(run.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape,
                                        buffer->initial, &error)
                        : clCreateBuffer(run.context, CL_MEM_COPY_HOST_PTR, buffer->size, buffer->initial, &error);
    check(error, "creating a buffer");
    return memory;
}

/* Launches of one kernel share its object and set its arguments each time, as applications do. */
static void create_kernels(cl_program program)
{
    for (int i = 0; i < run.plan->launch_count; i++) {
        int first = 0;
        while (strcmp(run.plan->launches[first].kernel, run.plan->launches[i].kernel) != 0)
            first++;
        cl_int error = CL_SUCCESS;
        run.kernels[i] = first < i ? run.kernels[first] : clCreateKernel(program, run.plan->launches[i].kernel, &error);
        check(error, "creating a kernel");
    }
}

static void enqueue(cl_kernel kernel, const struct launch *launch)
{
    for (cl_uint i = 0; launch->types[i]; i++) {
        const union argument *argument = &launch->arguments[i];
        char type = launch->types[i];
        check(type == 'b'   ? clSetKernelArg(kernel, i, sizeof(cl_mem), &run.buffers[argument->integer])
              : type == 'l' ? clSetKernelArg(kernel, i, argument->integer, nullptr)
                            : clSetKernelArg(kernel, i, type == 'd' ? sizeof(double) : sizeof(float), argument),
              "setting an argument");
    }
    const size_t *local = launch->local.size[0] ? launch->local.size : nullptr;
    check(clEnqueueNDRangeKernel(run.queue, kernel, launch->dimensions, nullptr, launch->global.size, local, 0, nullptr,
                                 nullptr),
          "launching");
}

static double run_once(void)
{
    for (int i = 0; i < run.plan->buffer_count; i++) {
        const struct buffer *buffer = &run.plan->buffers[i];
        if (buffer->is_restored)
            check(clEnqueueWriteBuffer(run.queue, run.buffers[i], CL_FALSE, 0, buffer->size, buffer->initial, 0,
                                       nullptr, nullptr),
                  "restoring a buffer");
    }
    check(clFinish(run.queue), "restoring the buffers");
    double started = now();
    for (int i = 0; i < run.plan->launch_count; i++)
        enqueue(run.kernels[i], &run.plan->launches[i]);
    check(clFinish(run.queue), "running the kernels");
    return now() - started;
}

static void check_results(const char *which_run)
{
    for (int i = 0; i < run.plan->buffer_count; i++) {
        const struct buffer *buffer = &run.plan->buffers[i];
        if (!buffer->is_checked)
            continue;
        void *found = malloc(buffer->size);
        check(clEnqueueReadBuffer(run.queue, run.buffers[i], CL_TRUE, 0, buffer->size, found, 0, nullptr, nullptr),
              "reading a result");
        size_t wrong = find_wrong_element(buffer, found);
        if (wrong < buffer->count)
            errx(1, "%s on %s: after the %s run, element %zu of buffer %d is %.9g and should be %.9g", run.plan->name,
                 run.runtime, which_run, wrong, i, element_value(buffer, found, wrong),
                 element_value(buffer, buffer->answer, wrong));
        free(found);
    }
}

/* A runtime may recompile a kernel as it runs, so both the first and the last results are checked. */
static double best_time(bool on_gpu, double seconds)
{
    open_device(on_gpu);
    create_kernels(build_program());
    for (int i = 0; i < run.plan->buffer_count; i++)
        run.buffers[i] = create_buffer(&run.plan->buffers[i]);
    double best = run_once();
    check_results("first");
    double end = now() + seconds;
    for (int runs = 0; runs < 2 || now() < end; runs++)
        best = fmin(best, run_once());
    check_results("last");
    return best * 1e3;
}

double measure(const struct plan *plan, const char *vendors, bool on_gpu, double seconds)
{
    int ends[2], status;
    double time = NAN;
    run.plan = plan;
    run.runtime = vendors ? vendors : "the first runtime";
    fflush(nullptr);
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0)
        err(1, "cannot start a process");
    if (child == 0) {
        alarm(TIME_LIMIT_SECONDS + (unsigned)seconds);
        if (vendors) {
            unsetenv("OCL_ICD_FILENAMES");
            setenv("OCL_ICD_VENDORS", vendors, true);
        }
        time = best_time(on_gpu, seconds);
        _exit(write(ends[1], &time, sizeof time) != sizeof time);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status))
        warnx("%s on %s: %s", plan->name, run.runtime,
              WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
    if (status != 0 || read(ends[0], &time, sizeof time) != sizeof time)
        time = NAN;
    close(ends[0]);
    return time;
}
