/* Fails each of Weft's allocations, mappings, thread creations and file operations in turn. */
#include "support/faults.h"
#include "support/programs.h"
#include "support/scenario.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *source = "global int base = 40;\n"
                            "kernel void add(global int *p, local int *t, int n) {\n"
                            "    for (int i = 0; i < n; i++) p[get_global_id(0)] += t[get_local_id(0)] = base;\n"
                            "}\n"
                            "kernel void bump(global int *p) { p[get_global_id(0)]++; }\n";

enum { ITEMS = 256 };

struct session {
    cl_device_id part;
    cl_context context;
    cl_command_queue queues[2];
    cl_program program;
    cl_kernel kernels[2];
    cl_mem buffer;
    cl_mem view, image, pipe;
    cl_sampler sampler;
    void *shared;
    cl_command_buffer_khr recordings[2];
    cl_event gate, done;
    int words[ITEMS];
};

static atomic_int contexts_alive;

static void note_context_gone(cl_context gone, void *unused)
{
    (void)gone, (void)unused;
    contexts_alive--;
}

static void ignore_event(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

#define TRY(call)         \
    if ((error = (call))) \
    return error
#define MAKE(assignment) TRY(((assignment), error))

static cl_int set_up(struct session *s)
{
    cl_int error;
    TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 2, devices, nullptr));
    TRY(clCreateSubDevices(devices[0], (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, 1, &s->part,
                           nullptr));
    MAKE(s->context = clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (intptr_t)platform, 0}, 2, devices,
                                      nullptr, nullptr, &error));
    TRY(clSetContextDestructorCallback(s->context, note_context_gone, nullptr));
    contexts_alive++;
    for (int i = 0; i < 2; i++)
        MAKE(s->queues[i] = clCreateCommandQueueWithProperties(
                 s->context, devices[i], (cl_queue_properties[]){CL_QUEUE_PROPERTIES, i, 0}, &error));
    MAKE(s->program = clCreateProgramWithSource(s->context, 1, &source, nullptr, &error));
    TRY(clBuildProgram(s->program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr));
    MAKE(s->kernels[0] = clCreateKernel(s->program, "add", &error));
    MAKE(s->buffer = clCreateBuffer(s->context, CL_MEM_COPY_HOST_PTR, sizeof s->words, s->words, &error));
    TRY(clSetKernelArg(s->kernels[0], 0, sizeof s->buffer, &s->buffer));
    TRY(clSetKernelArg(s->kernels[0], 1, 32 * sizeof(int), nullptr));
    TRY(clSetKernelArg(s->kernels[0], 2, sizeof(int), &(int){2}));
    MAKE(s->kernels[1] = clCloneKernel(s->kernels[0], &error));
    MAKE(s->gate = clCreateUserEvent(s->context, &error));
    return CL_SUCCESS;
}

static cl_int compute(struct session *s)
{
    cl_int error;
    const size_t global = ITEMS, local = 32;
    TRY(clEnqueueNDRangeKernel(s->queues[0], s->kernels[0], 1, nullptr, &global, &local, 4,
                               (cl_event[]){s->gate, s->gate, s->gate, s->gate}, &s->done));
    TRY(clSetEventCallback(s->done, CL_COMPLETE, ignore_event, nullptr));
    TRY(clEnqueueNDRangeKernel(s->queues[1], s->kernels[1], 1, nullptr, &global, &local, 1, &s->done, nullptr));
    TRY(clEnqueueBarrierWithWaitList(s->queues[1], NO_EVENTS));
    TRY(clEnqueueReadBuffer(s->queues[1], s->buffer, CL_FALSE, 0, sizeof s->words, s->words, NO_EVENTS));
    TRY(clSetUserEventStatus(s->gate, CL_COMPLETE));
    TRY(clFinish(s->queues[1]));
    TRY(clWaitForEvents(1, &s->done));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(s->words[i], 160);
    return CL_SUCCESS;
}

static cl_int use_other_memory(struct session *s)
{
    cl_int error;
    MAKE(s->view =
             clCreateSubBuffer(s->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 128}, &error));
    MAKE(s->image =
             clCreateImage2D(s->context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, 256, 256, 0, nullptr, &error));
    MAKE(s->pipe = clCreatePipe(s->context, 0, 4, 4, nullptr, &error));
    MAKE(s->sampler = clCreateSamplerWithProperties(s->context, (cl_sampler_properties[]){0}, &error));
    MAKE(s->shared = EXTENSION(clSharedMemAllocINTEL)(s->context, nullptr, nullptr, sizeof(int), 0, &error));
    TRY(clEnqueueCopyBufferToImage(s->queues[0], s->view, s->image, 0, (size_t[]){0, 0, 0}, (size_t[]){2, 2, 1},
                                   NO_EVENTS));
    int *mapped;
    MAKE(mapped = clEnqueueMapBuffer(s->queues[0], s->view, CL_TRUE, CL_MAP_WRITE, 4, 4, NO_EVENTS, &error));
    assert_int_equal(*mapped, 160);
    return clEnqueueUnmapMemObject(s->queues[0], s->view, mapped, NO_EVENTS);
}

static cl_int replay(struct session *s)
{
    cl_int error;
    cl_sync_point_khr first;
    cl_mutable_command_khr launch;
    const size_t global = ITEMS, local = 32;
    cl_command_buffer_properties_khr flags[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    MAKE(s->recordings[0] = EXTENSION(clCreateCommandBufferKHR)(2, s->queues, flags, &error));
    TRY(EXTENSION(clCommandNDRangeKernelKHR)(s->recordings[0], s->queues[0], nullptr, s->kernels[0], 1, nullptr,
                                             &global, &local, 0, nullptr, &first, &launch));
    TRY(EXTENSION(clCommandCopyBufferKHR)(s->recordings[0], s->queues[1], nullptr, s->view, s->buffer, 0, 0, 4, 1,
                                          &first, nullptr, nullptr));
    TRY(EXTENSION(clFinalizeCommandBufferKHR)(s->recordings[0]));
    cl_mutable_dispatch_config_khr config = {
        .command = launch, .num_args = 1, .arg_list = &(cl_mutable_dispatch_arg_khr){2, sizeof(int), &(int){1}}};
    TRY(EXTENSION(clUpdateMutableCommandsKHR)(
        s->recordings[0], 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR}, (const void *[]){&config}));
    MAKE(s->recordings[1] =
             EXTENSION(clRemapCommandBufferKHR)(s->recordings[0], CL_TRUE, 1, s->queues, 0, nullptr, nullptr, &error));
    for (int i = 0; i < 2; i++) {
        TRY(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, s->recordings[i], NO_EVENTS));
        TRY(clFinish(s->queues[1]));
        TRY(clFinish(s->queues[0]));
    }
    TRY(clEnqueueReadBuffer(s->queues[0], s->buffer, CL_TRUE, 0, sizeof s->words, s->words, NO_EVENTS));
    assert_int_equal(s->words[0], 240);
    return CL_SUCCESS;
}

/* The loader refuses null handles. */
static void tear_down(struct session *s)
{
    clSetUserEventStatus(s->gate, -1);
    for (int i = 0; i < 2; i++) {
        clFinish(s->queues[i]);
        clReleaseCommandQueue(s->queues[i]);
        clReleaseKernel(s->kernels[i]);
        EXTENSION(clReleaseCommandBufferKHR)(s->recordings[i]);
    }
    clReleaseEvent(s->gate);
    clReleaseEvent(s->done);
    EXTENSION(clMemFreeINTEL)(s->context, s->shared);
    clReleaseSampler(s->sampler);
    clReleaseMemObject(s->pipe);
    clReleaseMemObject(s->image);
    clReleaseMemObject(s->view);
    clReleaseMemObject(s->buffer);
    clReleaseProgram(s->program);
    clReleaseContext(s->context);
    clReleaseDevice(s->part);
    while (contexts_alive)
        sched_yield();
}

static cl_int run_session(long failing)
{
    requests = 0;
    failing_request = failing;
    struct session session = {};
    cl_int error = set_up(&session);
    if (!error)
        error = compute(&session);
    if (!error)
        error = use_other_memory(&session);
    if (!error)
        error = replay(&session);
    tear_down(&session);
    failing_request = -1;
    return error;
}

/* Each process fails one request, since threads and scratch memory are asked for only once. */
static void fail_one_request(void)
{
    install_faults(false);
    long failing = strtol(getenv("FAILING_REQUEST"), nullptr, 10);
    cl_int error = run_session(failing);
    bool was_reached = requests > failing;
    fprintf(stderr, "%s\n", error ? "refused" : was_reached ? "absorbed" : "not reached");
    if (error != CL_SUCCESS && error != CL_OUT_OF_HOST_MEMORY && error != CL_OUT_OF_RESOURCES &&
        error != CL_MEM_OBJECT_ALLOCATION_FAILURE && error != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        fail_msg("failing request %ld gave error %d", failing, error);
    OK(run_session(-1));
}

static char *fail_request(long number)
{
    char setting[64];
    snprintf(setting, sizeof setting, "FAILING_REQUEST=%ld", number);
    return RUN_SCENARIO(fail_one_request, setting, "WEFT_THREADS=3", "WEFT_DEVICES=cpu,cpu:own-memory");
}

TEST(any_one_failure_gives_an_error_and_loses_nothing)
{
    free(fail_request(-1)); /* Fills the cache. */
    const long stride = UNDER_THREAD_SANITIZER ? 10 : 1;
    long refused = 0;
    for (long number = 0, is_last = false; !is_last; number += stride) {
        char *outcome = fail_request(number);
        refused += strstr(outcome, "refused") != nullptr;
        is_last = strstr(outcome, "not reached") != nullptr;
        free(outcome);
    }
    assert_true(refused * stride > 40);
}

struct build {
    cl_program header, object, linked, loaded;
    cl_kernel kernel;
    cl_mem out;
};

static cl_int build_and_launch(struct build *b)
{
    cl_int error;
    MAKE(b->header = clCreateProgramWithSource(context, 1, &(const char *){"#define B 2"}, nullptr, &error));
    const char *text = "#include \"a.h\"\n#include \"b.h\"\n" KERNEL_GIVING("A + B");
    MAKE(b->object = clCreateProgramWithSource(context, 1, &text, nullptr, &error));
    TRY(clCompileProgram(b->object, 0, nullptr, "-g -I .", 1, &b->header, &(const char *){"b.h"}, nullptr, nullptr));
    MAKE(b->linked = clLinkProgram(context, 0, nullptr, nullptr, 1, &b->object, nullptr, nullptr, &error));
    static unsigned char binary[1 << 16];
    size_t size;
    TRY(clGetProgramInfo(b->linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    assert_in_range(size, 1, sizeof binary);
    TRY(clGetProgramInfo(b->linked, CL_PROGRAM_BINARIES, sizeof(char *), &(unsigned char *){binary}, nullptr));
    MAKE(b->loaded =
             clCreateProgramWithBinary(context, 1, &device, &size, &(const unsigned char *){binary}, nullptr, &error));
    TRY(clBuildProgram(b->loaded, 0, nullptr, nullptr, nullptr, nullptr));
    TRY(clCreateKernelsInProgram(b->loaded, 1, &b->kernel, nullptr));
    int result = 0;
    MAKE(b->out = clCreateBuffer(context, 0, sizeof result, nullptr, &error));
    TRY(clSetKernelArg(b->kernel, 0, sizeof b->out, &b->out));
    TRY(clEnqueueTask(queue, b->kernel, NO_EVENTS));
    TRY(clEnqueueReadBuffer(queue, b->out, CL_TRUE, 0, sizeof result, &result, NO_EVENTS));
    assert_int_equal(result, 42);
    return CL_SUCCESS;
}

static cl_int run_build(long failing)
{
    requests = 0;
    failing_request = failing;
    struct build build = {};
    cl_int error = build_and_launch(&build);
    failing_request = -1;
    clReleaseKernel(build.kernel);
    clReleaseMemObject(build.out);
    clReleaseProgram(build.loaded);
    clReleaseProgram(build.linked);
    clReleaseProgram(build.object);
    clReleaseProgram(build.header);
    OK(clFinish(queue) | clUnloadPlatformCompiler(platform));
    return error;
}

/* Each attempt has an empty cache, and starts a compiler. */
static void fail_while_building(void)
{
    void *folder;
    assert_int_equal(enter_scratch_folder(&folder), 0);
    write_text_file("a.h", "#define A 40\n");
    install_faults(true);
    open_context(nullptr);
    size_t files = count_open_files();
    long refused = 0, stride = UNDER_THREAD_SANITIZER ? 10 : 1;
    for (long number = 0, is_last = false; !is_last; number += stride) {
        char cache[32];
        snprintf(cache, sizeof cache, "cache-%ld", number);
        setenv("WEFT_CACHE_DIR", cache, 1);
        cl_int error = run_build(number);
        is_last = requests <= number;
        refused += error != CL_SUCCESS;
        if (error && error != CL_OUT_OF_HOST_MEMORY && error != CL_OUT_OF_RESOURCES &&
            error != CL_COMPILE_PROGRAM_FAILURE && error != CL_LINK_PROGRAM_FAILURE &&
            error != CL_MEM_OBJECT_ALLOCATION_FAILURE)
            fail_msg("failing request %ld gave error %d", number, error);
        /* What a failure left in the cache must be sound. */
        if (!error)
            OK(run_build(-1));
        assert_int_equal(count_open_files(), files);
    }
    assert_true(refused * stride > 20);
    close_context(nullptr);
    assert_int_equal(leave_scratch_folder(&folder), 0);
}

TEST(any_one_failure_in_a_build_gives_an_error_and_loses_nothing)
{
    free(RUN_SCENARIO(fail_while_building, "WEFT_DEVICES=cpu"));
}

static void launch_small(void)
{
    install_faults(false);
    open_context(nullptr);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", "bump");
    int words[64] = {};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof words, words);
    for (int i = 0; i < 100; i++) {
        if (i == 1)
            requests = 0;
        cl_event event;
        SET_ARGUMENT(kernel, 0, buffer);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){64}, nullptr, 0, nullptr, &event));
        OK(clReleaseEvent(event));
        read_buffer(buffer, sizeof words, words);
    }
    assert_int_equal(requests, 0);
    assert_int_equal(words[63], 100);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(small_launches_allocate_nothing)
{
    free(RUN_SCENARIO(launch_small, "WEFT_DEVICES=cpu", "WEFT_EFFORT=quick"));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(fail_one_request), SCENARIO(fail_while_building),
                                         SCENARIO(launch_small)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_failure_gives_an_error_and_loses_nothing),
        cmocka_unit_test(any_one_failure_in_a_build_gives_an_error_and_loses_nothing),
        cmocka_unit_test(small_launches_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
