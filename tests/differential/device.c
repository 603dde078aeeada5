#include "device.h"

#include "arithmetic.h"

#include <CL/cl_ext.h>
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GUARD_BYTES = 1 << 20, CANARY = 0xa5 };
static const size_t huge_buffer_size = (size_t)1 << 31;

/* Shared with the parent. While a run lasts, the outcome's detail says what it is doing. */
static struct shared {
    struct outcome outcome;
    struct generator_options options;
} *shared;
static bool is_child;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

[[noreturn, gnu::format(printf, 2, 3)]] static void conclude(enum verdict verdict, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vsnprintf(shared->outcome.detail, sizeof shared->outcome.detail, format, list);
    va_end(list);
    shared->outcome.verdict = verdict;
    if (!is_child)
        errx(verdict > SKIPPED, "%s", shared->outcome.detail);
    _exit(0);
}

static void check(cl_int error, const char *call)
{
    if (error != CL_SUCCESS)
        conclude(CALL_FAILED, "%s gave error %d", call, error);
}

static void open_device(const char *effort)
{
    cl_platform_id platform;
    cl_int error;
    if (strcmp(effort, "default") == 0)
        unsetenv("WEFT_EFFORT");
    else
        setenv("WEFT_EFFORT", effort, true);
    check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr), "clGetDeviceIDs");
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &error);
    check(error, "clCreateCommandQueueWithProperties");
}

static cl_kernel build_kernel(const char *source, bool exact_division)
{
    cl_int error;
    strcpy(shared->outcome.detail, "while building");
    cl_program built = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
    check(error, "clCreateProgramWithSource");
    const char *options =
        exact_division ? "-w -cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt" : "-w -cl-std=CL3.0";
    if ((error = clBuildProgram(built, 1, &device, options, nullptr, nullptr))) {
        static char log[1 << 16];
        clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, nullptr);
        conclude(BUILD_FAILED, "clBuildProgram gave error %d: %s", error, log);
    }
    cl_kernel kernel = clCreateKernel(built, "test", &error);
    check(error, "clCreateKernel");
    return kernel;
}

static size_t sub_group_size_of(cl_kernel kernel)
{
    size_t size = 0, local = 64;
    clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, &local, sizeof size,
                            &size, nullptr);
    return size;
}

/* The buffer's pages lie between two that no access survives. The rest of its own pages holds canaries. */
struct fenced {
    uint8_t *pages, *bytes;
    size_t size;
};

static cl_mem create_buffer(const struct memory *memory, struct fenced *fenced)
{
    cl_int error;
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR;
    size_t size = memory->placement == IN_HUGE_BUFFER ? huge_buffer_size : memory->size;
    *fenced = (struct fenced){.bytes = memory->before};
    if (memory->placement != RUNTIME_MEMORY) {
        fenced->size = round_up(memory->size, getpagesize());
        fenced->pages =
            (uint8_t *)mmap(nullptr, size + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
            GUARD_BYTES;
        check(mprotect(fenced->pages, fenced->size, PROT_READ | PROT_WRITE), "mprotect");
        memset(fenced->pages, CANARY, fenced->size);
        fenced->bytes = fenced->pages + (memory->placement == BEFORE_GUARD_PAGE ? fenced->size - memory->size : 0);
        memcpy(fenced->bytes, memory->before, memory->size);
        flags = CL_MEM_USE_HOST_PTR;
    }
    cl_mem buffer = clCreateBuffer(context, flags, size, fenced->bytes, &error);
    check(error, "clCreateBuffer");
    return buffer;
}

static void set_argument(cl_kernel kernel, const struct trial_launch *launch, cl_uint index, const cl_mem *buffers)
{
    const struct argument *argument = &launch->arguments[index];
    if (argument->kind != BUFFER_ARGUMENT) {
        check(clSetKernelArg(kernel, index, argument->size, argument->value), "clSetKernelArg");
        return;
    }
    cl_mem buffer = buffers[argument->memory];
    if (argument->offset) {
        cl_int error;
        cl_buffer_region region = {argument->offset, launch->memories[argument->memory].size - argument->offset};
        buffer = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
        check(error, "clCreateSubBuffer");
    }
    check(clSetKernelArg(kernel, index, sizeof buffer, &buffer), "clSetKernelArg");
}

static void compare(size_t launch, const struct memory *memory, const uint8_t *found)
{
    enum scalar unit = 2 * __builtin_ctzl(memory->unit) + 1;
    size_t count = memory->size / memory->unit, wrong = 0, first = 0;
    for (size_t i = count; i-- > 0;) {
        uint64_t bits = read_component(unit, found, i);
        if (!memory->after) {
            shared->outcome.inexact_digest = mix(shared->outcome.inexact_digest + (is_nan(FLOAT, bits) ? 1 : bits));
        } else if (bits != read_component(unit, memory->after, i)) {
            wrong++;
            first = i;
        }
    }
    if (wrong)
        conclude(WRONG_RESULT,
                 "launch %zu: %zu of the %zu numbers in %s are wrong; number %zu is %#" PRIx64 ", should be %#" PRIx64
                 " and began as %#" PRIx64,
                 launch, wrong, count, memory->name, first, read_component(unit, found, first),
                 read_component(unit, memory->after, first), read_component(unit, memory->before, first));
}

static void run_launch(cl_kernel kernel, const struct trial_launch *launch, size_t number)
{
    const struct range *range = &launch->range;
    cl_mem buffers[MAX_OBJECTS];
    struct fenced fences[MAX_OBJECTS];
    snprintf(shared->outcome.detail, sizeof shared->outcome.detail, "in launch %zu", number);
    for (size_t i = 0; i < launch->memory_count; i++)
        buffers[i] = create_buffer(&launch->memories[i], &fences[i]);
    for (cl_uint i = 0; i < launch->argument_count; i++)
        set_argument(kernel, launch, i, buffers);
    cl_event event;
    check(clEnqueueNDRangeKernel(queue, kernel, range->dimensions, range->offset, range->global,
                                 range->local[0] ? range->local : nullptr, 0, nullptr, &event),
          "clEnqueueNDRangeKernel");
    check(clWaitForEvents(1, &event), "clWaitForEvents");
    for (size_t i = 0; i < launch->memory_count; i++) {
        const struct memory *memory = &launch->memories[i];
        uint8_t *found = malloc(memory->size);
        check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, memory->size, found, 0, nullptr, nullptr),
              "clEnqueueReadBuffer");
        compare(number, memory, found);
        free(found);
        for (size_t k = 0; k < fences[i].size; k++) {
            ptrdiff_t offset = fences[i].pages + k - fences[i].bytes;
            if ((size_t)offset >= memory->size && fences[i].pages[k] != CANARY)
                conclude(WRONG_RESULT, "launch %zu wrote to byte %td of %s, outside it", number, offset, memory->name);
        }
    }
}

[[noreturn]] static void run_launches(const struct trial *trial, const char *effort)
{
    open_device(effort);
    cl_kernel kernel = build_kernel(trial->source, trial->exact_division);
    if (trial->sub_group_size && trial->sub_group_size != sub_group_size_of(kernel))
        conclude(SKIPPED, "the kernel's sub-group size is not %zu", trial->sub_group_size);
    for (size_t i = 0; i < trial->launch_count; i++)
        run_launch(kernel, &trial->launches[i], i);
    conclude(PASSED, "passed");
}

static void share_memory(void)
{
    if (!shared && (shared = mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                                  0)) == MAP_FAILED)
        err(2, "mmap");
    shared->outcome = (struct outcome){.verdict = CRASHED, .detail = "while opening the device"};
}

/* Returns true in the child, and false in the parent once the child has ended. */
static bool in_child(unsigned seconds)
{
    share_memory();
    fflush(nullptr);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(seconds);
        return is_child = true;
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(2, "cannot run a child process");
    if (WIFSIGNALED(status)) {
        struct outcome *outcome = &shared->outcome;
        size_t used = strlen(outcome->detail);
        outcome->verdict = WTERMSIG(status) == SIGALRM ? TIMED_OUT : CRASHED;
        snprintf(outcome->detail + used, sizeof outcome->detail - used, ": %s", strsignal(WTERMSIG(status)));
    }
    return false;
}

struct outcome run_trial(const struct trial *trial, const char *effort, unsigned seconds)
{
    if (in_child(seconds))
        run_launches(trial, effort);
    return shared->outcome;
}

void debug_trial(const struct trial *trial, const char *effort)
{
    share_memory();
    run_launches(trial, effort);
}

[[noreturn]] static void describe_device(struct generator_options *options)
{
    size_t sizes[16] = {};
    cl_device_fp_config config = 0;
    open_device("default");
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr);
    options->has_exact_division = config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    clGetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, nullptr);
    for (size_t i = 0; i < COUNT(sizes); i++)
        options->required_sub_group_sizes |= sizes[i];
    if (!(options->excluded >> SUB_GROUPS & 1))
        options->default_sub_group_size = sub_group_size_of(
            build_kernel("kernel void test(global uint *p) { *p = sub_group_reduce_add(*p); }", false));
    conclude(PASSED, "passed");
}

void probe_device(struct generator_options *options)
{
    share_memory();
    shared->options = *options;
    if (in_child(300))
        describe_device(&shared->options);
    if (shared->outcome.verdict != PASSED)
        errx(1, "cannot use the device: %s", shared->outcome.detail);
    *options = shared->options;
    if (options->default_sub_group_size < 2 && !(options->excluded >> SUB_GROUPS & 1))
        errx(1, "the device has no sub-groups; try --without sub-groups");
}
