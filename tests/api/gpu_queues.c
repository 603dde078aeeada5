/* The order of a GPU's commands, however the driver hands them over. Skipped without a GPU. It also runs on
 * gpu/stand_in_cuda.c, which knows only the kernels here. */
#include "support/fixture.h"
#include "support/scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { SKIPPED = 77 };

static const char source[] = "kernel void fold(global uint *p, uint n) { *p = *p * 3 + n; }\n"
                             "kernel void stop(void) { __builtin_trap(); }";

/* A word whose value depends on every launch and on their order. */
struct tally {
    cl_kernel kernel;
    cl_mem buffer;
    cl_uint expected;
};

static struct tally open_tally(void)
{
    return (struct tally){build_kernel(source, "", "fold"),
                          make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), &(cl_uint){}), 0};
}

static void set_fold(struct tally *tally, cl_uint n)
{
    SET_ARGUMENT(tally->kernel, 0, tally->buffer);
    SET_ARGUMENT(tally->kernel, 1, n);
}

static void launch(cl_command_queue on, cl_kernel kernel, cl_event after, cl_event *event)
{
    OK(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &(size_t){1}, nullptr, !!after, after ? &after : nullptr, event));
}

static void fold(cl_command_queue on, struct tally *tally, cl_uint n, cl_event after, cl_event *event)
{
    set_fold(tally, n);
    launch(on, tally->kernel, after, event);
    tally->expected = tally->expected * 3 + n;
}

static void check_tally(const struct tally *tally)
{
    cl_uint value;
    read_buffer(tally->buffer, sizeof value, &value);
    assert_int_equal(value, tally->expected);
}

static void close_tally(struct tally *tally)
{
    check_tally(tally);
    RELEASE_MEMORY(tally->buffer);
    OK(clReleaseKernel(tally->kernel));
}

static cl_int final_status(cl_event event)
{
    cl_int status;
    clWaitForEvents(1, &event);
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    OK(clReleaseEvent(event));
    return status;
}

TEST(bursts_of_any_length_keep_their_order_and_arguments)
{
    struct tally lasting = open_tally();
    for (cl_uint round = 0; round < 6; round++) {
        struct tally passing = open_tally();
        for (cl_uint length = 1; length < 100; length++) {
            for (cl_uint i = 0; i < length; i++)
                fold(queue, (i + round) % 3 ? &lasting : &passing, round % 2 ? i : round, nullptr, nullptr);
            check_tally(&lasting);
        }
        close_tally(&passing);
    }
    close_tally(&lasting);
}

static void note_end(cl_event event, cl_int status, void *has_ended)
{
    (void)event;
    *(atomic_bool *)has_ended = status == CL_COMPLETE;
}

TEST(a_burst_needs_no_flush)
{
    struct tally tally = open_tally();
    cl_command_queue other = make_queue(device, 0);
    cl_event last, marker;
    static atomic_bool has_ended;
    for (cl_uint i = 0; i < 20; i++)
        fold(queue, &tally, i, nullptr, i == 19 ? &last : nullptr);
    OK(clEnqueueMarkerWithWaitList(other, 1, &last, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, note_end, &has_ended));
    OK(clReleaseEvent(last) | clReleaseEvent(marker));
    while (!has_ended)
        usleep(100);
    OK(clReleaseCommandQueue(other));
    close_tally(&tally);
}

TEST(a_small_read_ends_before_a_write_of_the_same_bytes)
{
    struct tally from = open_tally(), to = open_tally();
    cl_uint carried = 0;
    for (cl_uint i = 1; i < 50; i++) {
        fold(queue, &from, i, nullptr, nullptr);
        OK(clEnqueueReadBuffer(queue, from.buffer, CL_FALSE, 0, sizeof carried, &carried, NO_EVENTS));
        OK(clEnqueueWriteBuffer(queue, to.buffer, CL_FALSE, 0, sizeof carried, &carried, NO_EVENTS));
    }
    to.expected = from.expected;
    close_tally(&to);
    close_tally(&from);
}

static void *run_chains(void *unordered)
{
    enum { CHAINS = 6 };
    struct tally tallies[CHAINS];
    cl_event last[CHAINS] = {};
    for (int c = 0; c < CHAINS; c++)
        tallies[c] = open_tally();
    for (cl_uint i = 0; i < 6000; i++) {
        cl_uint c = i / 7 % CHAINS;
        cl_event earlier = last[c];
        fold(unordered, &tallies[c], i, earlier, &last[c]);
        if (earlier)
            OK(clReleaseEvent(earlier));
    }
    cl_uint value;
    OK(clEnqueueReadBuffer(unordered, tallies[0].buffer, CL_TRUE, 0, sizeof value, &value, CHAINS, last, nullptr));
    assert_int_equal(value, tallies[0].expected);
    for (int c = 0; c < CHAINS; c++) {
        close_tally(&tallies[c]);
        OK(final_status(last[c]));
    }
    return nullptr;
}

TEST(chains_of_events_share_an_out_of_order_queue)
{
    cl_command_queue unordered = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    pthread_t other;
    OK(pthread_create(&other, nullptr, run_chains, unordered));
    run_chains(unordered);
    OK(pthread_join(other, nullptr));
    OK(clReleaseCommandQueue(unordered));
}

TEST(a_failure_reaches_the_commands_that_wait_for_it_and_spares_the_queue)
{
    cl_command_queue unordered = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel stop = build_kernel(source, "", "stop");
    struct tally tally = open_tally();
    cl_event gate = make_user_event(), failing, second, third, later;
    launch(unordered, stop, gate, &failing);
    set_fold(&tally, 1);
    launch(unordered, tally.kernel, failing, &second);
    launch(unordered, tally.kernel, second, &third);
    OK(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    assert_int_equal(final_status(failing), CL_OUT_OF_RESOURCES);
    assert_int_equal(final_status(second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(final_status(third), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    fold(unordered, &tally, 5, nullptr, &later);
    OK(final_status(later));
    close_tally(&tally);
    OK(clReleaseKernel(stop) | clReleaseCommandQueue(unordered));
}

TEST(a_command_that_never_starts_leaves_its_queue_in_order)
{
    enum { BACKLOG = 5000 };
    struct tally tally = open_tally();
    cl_event failed = make_user_event(), refused;
    cl_command_queue other = make_queue(device, 0);
    OK(clSetUserEventStatus(failed, -1));
    for (cl_uint i = 0; i < BACKLOG; i++)
        fold(queue, &tally, i, nullptr, nullptr);
    launch(queue, tally.kernel, failed, &refused);
    assert_int_equal(final_status(refused), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cl_event marker;
    cl_uint value;
    OK(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
    OK(clEnqueueReadBuffer(other, tally.buffer, CL_TRUE, 0, sizeof value, &value, 1, &marker, nullptr));
    assert_int_equal(value, tally.expected);
    close_tally(&tally);
    OK(clReleaseEvent(failed) | clReleaseEvent(marker) | clReleaseCommandQueue(other));
}

TEST(a_buffer_follows_its_launches_from_device_to_device)
{
    struct tally tally = open_tally();
    cl_event last = nullptr;
    for (cl_uint i = 0; i < 10 * device_count; i++) {
        cl_command_queue on = make_queue(devices[i % device_count], 0);
        cl_event earlier = last;
        fold(on, &tally, i, earlier, &last);
        if (earlier)
            OK(clReleaseEvent(earlier));
        OK(clReleaseCommandQueue(on));
    }
    OK(final_status(last));
    close_tally(&tally);
}

static void update_and_replay(void)
{
    enum { STEPS = 10, RUNS = 40, RUNS_PER_UPDATE = 7 };
    open_context(nullptr);
    struct tally tally = open_tally(), copy = open_tally();
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(
        1, &queue, (cl_command_buffer_properties_khr[]){CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0},
        nullptr);
    cl_mutable_command_khr handles[STEPS];
    cl_uint values[STEPS];
    for (cl_uint step = 0; step < STEPS; step++) {
        set_fold(&tally, values[step] = step);
        OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, tally.kernel, 1, nullptr, &(size_t){1},
                                                nullptr, 0, nullptr, nullptr, &handles[step]));
    }
    OK(EXTENSION(clCommandCopyBufferKHR)(commands, nullptr, nullptr, tally.buffer, copy.buffer, 0, 0, sizeof(cl_uint),
                                         0, nullptr, nullptr, nullptr));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    for (cl_uint run = 0; run < RUNS; run++) {
        OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, NO_EVENTS));
        for (cl_uint step = 0; step < STEPS; step++)
            copy.expected = tally.expected = tally.expected * 3 + values[step];
        if (run % RUNS_PER_UPDATE)
            continue;
        cl_uint *value = &values[run % STEPS];
        *value += run;
        cl_mutable_dispatch_config_khr config = {.command = handles[run % STEPS],
                                                 .num_args = 1,
                                                 .arg_list = &(cl_mutable_dispatch_arg_khr){1, sizeof *value, value}};
        OK(EXTENSION(clUpdateMutableCommandsKHR)(
            commands, 1, (cl_command_buffer_update_type_khr[]){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR},
            (const void *[]){&config}));
    }
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
    close_tally(&tally);
    close_tally(&copy);
}

TEST(a_command_buffer_becomes_a_graph_that_follows_its_updates)
{
    char *log = RUN_SCENARIO(update_and_replay, "WEFT_LOG=builds");
    assert_contains(log, "11 commands became a graph");
    free(log);
}

TEST(a_trace_shows_the_queue_and_the_migrations_of_a_gpu)
{
    char *trace = RUN_SCENARIO(update_and_replay, "WEFT_TRACE=/dev/stderr");
    assert_contains(trace, " on GPU ");
    assert_contains(trace, "\"to\":\"gpu0\"");
    free(trace);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(update_and_replay)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    setenv("WEFT_DEVICES", "gpu,cpu", 1);
    if (!clGetPlatformIDs(1, &platform, nullptr) &&
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_DEVICE_NOT_FOUND)
        return SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bursts_of_any_length_keep_their_order_and_arguments),
        cmocka_unit_test(a_burst_needs_no_flush),
        cmocka_unit_test(a_small_read_ends_before_a_write_of_the_same_bytes),
        cmocka_unit_test(chains_of_events_share_an_out_of_order_queue),
        cmocka_unit_test(a_failure_reaches_the_commands_that_wait_for_it_and_spares_the_queue),
        cmocka_unit_test(a_command_that_never_starts_leaves_its_queue_in_order),
        cmocka_unit_test(a_buffer_follows_its_launches_from_device_to_device),
        cmocka_unit_test(a_command_buffer_becomes_a_graph_that_follows_its_updates),
        cmocka_unit_test(a_trace_shows_the_queue_and_the_migrations_of_a_gpu),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
