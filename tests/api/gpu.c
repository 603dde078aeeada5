/* What is particular to a GPU. Skipped without one. The other API tests run there too, with WEFT_DEVICES=gpu,cpu. */
#include "support/capture.h"
#include "support/fixture.h"
#include "support/scenario.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SKIPPED = 77 };

static void launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local, cl_event *event)
{
    OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, global, local, 0, nullptr, event));
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    return status;
}

static cl_ulong device_size(cl_device_info name)
{
    cl_ulong size;
    OK(clGetDeviceInfo(device, name, sizeof size, &size, nullptr));
    return size;
}

TEST(a_range_may_be_taller_than_a_grid_and_have_partial_groups)
{
    enum { WIDTH = 5, HEIGHT = 2 * 70000 + 1, OFFSET = 9 };
    cl_kernel kernel = build_kernel("kernel void k(global int *out) {\n"
                                    "    out[get_global_linear_id()] = get_global_id(1) * 64 + get_group_id(0) * 32 +\n"
                                    "                                  get_local_size(0) * 4 + get_local_size(1); }",
                                    "-cl-std=CL3.0", "k");
    static int out[HEIGHT][WIDTH];
    cl_mem buffer = make_buffer(0, sizeof out, nullptr);
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){0, OFFSET}, (size_t[]){WIDTH, HEIGHT}, (size_t[]){3, 2},
                              NO_EVENTS));
    read_buffer(buffer, sizeof out, out);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(out[y][x], (y + OFFSET) * 64 + (x < 3 ? 12 : 40) + (y < HEIGHT - 1 ? 2 : 1));
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
}

TEST(all_of_local_memory_can_be_used)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out, local int *given, int n) {\n"
                                    "    local int own[10000];\n"
                                    "    int sum = 0;\n"
                                    "    for (int i = get_local_id(0); i < n + 10000; i += 1024)\n"
                                    "        *(i < n ? given + i : own + i - n) = i % 7;\n"
                                    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                    "    for (int i = 1023 - get_local_id(0); i < n + 10000; i += 1024)\n"
                                    "        sum += i < n ? given[i] : own[i - n];\n"
                                    "    *out = work_group_reduce_add(sum); }",
                                    "-cl-std=CL3.0", "k");
    int total = (int)(device_size(CL_DEVICE_LOCAL_MEM_SIZE) / sizeof(int)), given = total - 10000, sum, expected = 0;
    cl_mem buffer = make_buffer(0, sizeof sum, nullptr);
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clSetKernelArg(kernel, 1, given * sizeof(int), nullptr));
    SET_ARGUMENT(kernel, 2, given);
    launch(kernel, 1, &(size_t){1024}, &(size_t){1024}, nullptr);
    read_buffer(buffer, sizeof sum, &sum);
    for (int i = 0; i < total; i++)
        expected += i % 7;
    assert_int_equal(sum, expected);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
}

TEST(large_pageable_transfers_and_long_patterns_keep_every_byte)
{
    enum { SIZE = (70 << 20) + 13, FILL_START = 128 * 3, FILL_SIZE = 128 * 100003 };
    unsigned char *written = malloc(SIZE), *read = malloc(SIZE);
    assert_true(written && read);
    for (size_t i = 0; i < SIZE; i++)
        written[i] = (unsigned char)(i * 2654435761U >> 13);
    cl_mem buffer = make_buffer(0, SIZE, nullptr);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, written, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, buffer, written, 128, FILL_START, FILL_SIZE, NO_EVENTS));
    read_buffer(buffer, SIZE, read);
    for (size_t at = FILL_START; at < FILL_START + FILL_SIZE; at += 128)
        memcpy(written + at, written, 128);
    assert_true(memcmp(read, written, SIZE) == 0);
    RELEASE_MEMORY(buffer);
    free(written);
    free(read);
}

TEST(atomic_sums_keep_subnormal_numbers)
{
    cl_kernel kernel = build_kernel("kernel void k(global atomic_float *sums) {\n"
                                    "    atomic_fetch_add(&sums[0], 0x1p-149f);\n"
                                    "    atomic_fetch_sub(&sums[1], (float)(get_global_id(0) % 2)); }",
                                    "-cl-std=CL3.0", "k");
    cl_uint sums[2] = {};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof sums, sums);
    SET_ARGUMENT(kernel, 0, buffer);
    launch(kernel, 1, &(size_t){1024}, nullptr, nullptr);
    read_buffer(buffer, sizeof sums, sums);
    assert_int_equal(sums[0], 1024);
    assert_memory_equal(&sums[1], &(float){-512}, sizeof(float));
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
}

static const char waiting_source[] =
    "kernel void k(global ulong *out, ulong cycles) {\n"
    "    for (ulong start = clock_read_device(); clock_read_device() - start < cycles;)\n"
    "        ++*out; }";

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

TEST(an_event_ends_before_later_work_and_a_long_wait_sleeps)
{
    cl_kernel kernel = build_kernel(waiting_source, "-cl-std=CL3.0", "k");
    cl_mem buffer = make_buffer(0, sizeof(cl_ulong), nullptr);
    cl_event first, second;
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (cl_ulong)1000000);
    launch(kernel, 1, &(size_t){1}, nullptr, &first);
    SET_ARGUMENT(kernel, 1, (cl_ulong)2000000000);
    launch(kernel, 1, &(size_t){1}, nullptr, &second);
    OK(clWaitForEvents(1, &first));
    assert_true(status_of(second) > CL_COMPLETE);
    double wall = seconds_on(CLOCK_MONOTONIC), busy = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    OK(clFinish(queue));
    assert_true(seconds_on(CLOCK_THREAD_CPUTIME_ID) - busy < (seconds_on(CLOCK_MONOTONIC) - wall) / 2);
    OK(clReleaseEvent(first));
    OK(clReleaseEvent(second));
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
}

TEST(a_trap_fails_its_command_keeps_what_was_printed_and_spares_the_device)
{
    cl_kernel kernel = build_kernel("kernel void k(int bad) {\n"
                                    "    if (get_global_id(0) == bad) {\n"
                                    "        printf(\"%s %d\\n\", \"stopped at\", bad);\n"
                                    "        __builtin_trap();\n"
                                    "    }\n"
                                    "    barrier(CLK_LOCAL_MEM_FENCE); }",
                                    "", "k");
    cl_event event;
    start_capture(STDOUT_FILENO);
    SET_ARGUMENT(kernel, 0, 70);
    launch(kernel, 1, &(size_t){256}, nullptr, &event);
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
    SET_ARGUMENT(kernel, 0, 256);
    launch(kernel, 1, &(size_t){256}, nullptr, nullptr);
    OK(clFinish(queue));
    char *printed = read_capture();
    assert_string_equal(printed, "stopped at 70\n");
    free(printed);
    OK(clReleaseEvent(event));
    OK(clReleaseKernel(kernel));
}

TEST(running_out_of_memory_is_recoverable)
{
    size_t size = device_size(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    cl_mem first = make_buffer(0, size, nullptr), second = make_buffer(0, size, nullptr);
    int value = 7;
    OK(clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    assert_int_equal(clEnqueueWriteBuffer(queue, second, CL_TRUE, 0, sizeof value, &value, NO_EVENTS),
                     CL_MEM_OBJECT_ALLOCATION_FAILURE);
    RELEASE_MEMORY(first);
    OK(clEnqueueFillBuffer(queue, second, &(int){8}, sizeof value, size / 8 * 4, sizeof value, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, second, CL_TRUE, size / 8 * 4, sizeof value, &value, NO_EVENTS));
    assert_int_equal(value, 8);
    RELEASE_MEMORY(second);
}

static void replay(void)
{
    enum { STEPS = 10, RUNS = 20 };
    open_context(nullptr);
    cl_kernel kernel = build_kernel("kernel void k(global uint *p, uint n) { *p = *p * 3 + n; }", "", "k");
    cl_uint value = 0, expected = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
    SET_ARGUMENT(kernel, 0, buffer);
    for (cl_uint step = 0; step < STEPS; step++) {
        SET_ARGUMENT(kernel, 1, step);
        OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &(size_t){1}, nullptr,
                                                0, nullptr, nullptr, nullptr));
    }
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    for (int run = 0; run < RUNS; run++) {
        OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, NO_EVENTS));
        for (cl_uint step = 0; step < STEPS; step++)
            expected = expected * 3 + step;
    }
    read_buffer(buffer, sizeof value, &value);
    assert_int_equal(value, expected);
}

TEST(a_command_buffer_that_is_replayed_becomes_a_graph)
{
    char *log = RUN_SCENARIO(replay, "WEFT_LOG=builds");
    assert_contains(log, "10 commands became a graph");
    free(log);
}

static void fault(void)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel("kernel void k(global int *p) { *p += 1; }", "", "k");
    int value = 1;
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, sizeof value, &value);
    cl_event event;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, nullptr));
    launch(kernel, 1, &(size_t){1}, nullptr, &event);
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
    cl_bool is_available;
    OK(clGetDeviceInfo(device, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, nullptr));
    assert_false(is_available);
    OK(clReleaseEvent(event));
    OK(clReleaseCommandQueue(queue));

    queue = make_queue(devices[device_count - 1], 0);
    SET_ARGUMENT(kernel, 0, buffer);
    launch(kernel, 1, &(size_t){1}, nullptr, nullptr);
    read_buffer(buffer, sizeof value, &value);
    assert_int_equal(value, 2);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(a_faulting_kernel_loses_the_gpu_and_the_cpu_goes_on)
{
    char *log = RUN_SCENARIO(fault, "WEFT_LOG=errors");
    assert_contains(log, "which is lost");
    free(log);
}

static void ask_for_cpu(void)
{
    OK(clGetPlatformIDs(1, &platform, nullptr));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr));
    assert_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
    assert_non_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
}

TEST(asking_for_the_cpu_leaves_cuda_alone)
{
    free(RUN_SCENARIO(ask_for_cpu, "WEFT_DEVICES="));
}

static void fork_and_exit_while_busy(void)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel(waiting_source, "-cl-std=CL3.0", "k");
    cl_mem buffer = make_buffer(0, sizeof(cl_ulong), nullptr);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (cl_ulong)10000000);
    launch(kernel, 1, &(size_t){1}, nullptr, nullptr);
    OK(clFinish(queue));
    int status;
    pid_t child = fork();
    if (!child)
        _exit(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 1, NO_EVENTS) >= CL_SUCCESS);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    for (int i = 0; i < 50; i++)
        launch(kernel, 1, &(size_t){1}, nullptr, nullptr);
}

TEST(a_forked_child_gets_an_error_and_exit_needs_no_finish)
{
    free(RUN_SCENARIO(fork_and_exit_while_busy, "WEFT_LOG="));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(replay), SCENARIO(fault), SCENARIO(ask_for_cpu),
                                                SCENARIO(fork_and_exit_while_busy)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    setenv("WEFT_DEVICES", "gpu,cpu", 1);
    if (!clGetPlatformIDs(1, &platform, nullptr) &&
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_DEVICE_NOT_FOUND)
        return SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_may_be_taller_than_a_grid_and_have_partial_groups),
        cmocka_unit_test(all_of_local_memory_can_be_used),
        cmocka_unit_test(large_pageable_transfers_and_long_patterns_keep_every_byte),
        cmocka_unit_test(atomic_sums_keep_subnormal_numbers),
        cmocka_unit_test(an_event_ends_before_later_work_and_a_long_wait_sleeps),
        cmocka_unit_test_teardown(a_trap_fails_its_command_keeps_what_was_printed_and_spares_the_device, stop_capture),
        cmocka_unit_test(running_out_of_memory_is_recoverable),
        cmocka_unit_test(a_command_buffer_that_is_replayed_becomes_a_graph),
        cmocka_unit_test(a_faulting_kernel_loses_the_gpu_and_the_cpu_goes_on),
        cmocka_unit_test(asking_for_the_cpu_leaves_cuda_alone),
        cmocka_unit_test(a_forked_child_gets_an_error_and_exit_needs_no_finish),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
