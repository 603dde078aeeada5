/* The order of commands, events, callbacks and failures. Native kernels stand for commands that are not run at once. */
#include "support/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

static const cl_command_queue_properties orders[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
static atomic_int ticks;

static void take_ticket(void *arguments)
{
    **(int **)arguments = ++ticks;
}

/* The command stores its place in the order of execution. */
static cl_event enqueue_ticket(cl_command_queue on, int *ticket, cl_event after)
{
    cl_event event;
    *ticket = 0;
    OK(clEnqueueNativeKernel(on, take_ticket, &ticket, sizeof ticket, 0, nullptr, nullptr, !!after,
                             after ? &after : nullptr, &event));
    return event;
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    return status;
}

static void release_events(const cl_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        OK(clReleaseEvent(events[i]));
}

static void await(const atomic_int *value, int wanted)
{
    while (*value != wanted)
        sched_yield();
}

TEST(an_in_order_queue_holds_back_even_short_commands)
{
    cl_event gate = make_user_event();
    int first, value = 1;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    cl_event events[3] = {gate, enqueue_ticket(queue, &first, gate)};
    value = 0;
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, nullptr, &events[2]));
    RELEASE_MEMORY(buffer);
    assert_int_equal(status_of(events[2]), CL_SUBMITTED);
    assert_int_equal(value, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clWaitForEvents(1, &events[2]));
    assert_true(first && value);
    release_events(events, 3);
}

TEST(markers_wait_and_barriers_also_hold_back)
{
    cl_command_queue unordered = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    int gated, passing, last;
    cl_event events[5] = {make_user_event()};
    events[1] = enqueue_ticket(unordered, &gated, events[0]);
    OK(clEnqueueMarkerWithWaitList(unordered, 0, nullptr, &events[2]));
    events[3] = enqueue_ticket(unordered, &passing, nullptr);
    OK(clEnqueueBarrierWithWaitList(unordered, NO_EVENTS));
    events[4] = enqueue_ticket(unordered, &last, nullptr);
    OK(clWaitForEvents(1, &events[3]));
    assert_int_equal(status_of(events[2]), CL_SUBMITTED);
    assert_int_equal(status_of(events[4]), CL_SUBMITTED);
    OK(clSetUserEventStatus(events[0], CL_COMPLETE));
    OK(clFinish(unordered));
    assert_true(passing < gated && gated < last);
    release_events(events, 5);
    OK(clReleaseCommandQueue(unordered));
}

static void store_status(cl_event event, cl_int status, void *data)
{
    (void)event;
    *(atomic_int *)data = status;
}

TEST(a_failure_reaches_dependents_and_spares_the_queue)
{
    int ticket, value;
    cl_event gate = make_user_event(), doomed = enqueue_ticket(queue, &ticket, gate);
    atomic_int gate_saw = 1, doomed_saw = 1;
    OK(clSetEventCallback(gate, CL_COMPLETE, store_status, &gate_saw));
    OK(clSetEventCallback(doomed, CL_RUNNING, store_status, &doomed_saw));
    OK(clSetUserEventStatus(gate, -77));
    assert_int_equal(clWaitForEvents(1, &doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    await(&gate_saw, -77);
    await(&doomed_saw, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(ticket, 0);

    cl_mem buffer = make_buffer(0, sizeof value, nullptr);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 1, &gate, nullptr),
                     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cl_event later = enqueue_ticket(queue, &ticket, nullptr);
    OK(clFinish(queue));
    assert_true(ticket);
    RELEASE_MEMORY(buffer);
    release_events((cl_event[]){gate, doomed, later}, 3);
}

static void *open_gate(void *gate)
{
    return (void *)(intptr_t)clSetUserEventStatus(gate, CL_COMPLETE);
}

static void *fail_gate(void *gate)
{
    return (void *)(intptr_t)clSetUserEventStatus(gate, -1);
}

TEST(deep_chains_end_without_recursion)
{
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 256 << 10);
    for (int fails = 0; fails < 2; fails++) {
        cl_command_queue on = make_queue(device, orders[fails]);
        cl_event gate = make_user_event(), last = gate, next;
        OK(clRetainEvent(gate));
        for (int i = 0; i < (UNDER_THREAD_SANITIZER ? 10000 : 200000); i++, last = next) {
            OK(clEnqueueMarkerWithWaitList(on, 1, &last, &next));
            OK(clReleaseEvent(last));
        }
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, &small_stack, fails ? fail_gate : open_gate, gate), 0);
        pthread_join(thread, nullptr);
        assert_int_equal(status_of(last), fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
        release_events((cl_event[]){gate, last}, 2);
        OK(clReleaseCommandQueue(on));
    }
    pthread_attr_destroy(&small_stack);
}

TEST(more_commands_can_be_ready_than_run_at_once)
{
    enum { COMMANDS = 1000 };
    static int tickets[COMMANDS];
    cl_command_queue unordered = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = make_user_event();
    for (int i = 0; i < COMMANDS; i++)
        OK(clReleaseEvent(enqueue_ticket(unordered, &tickets[i], gate)));
    OK(clReleaseCommandQueue(unordered));
    int before = ticks;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await(&ticks, before + COMMANDS);
    OK(clReleaseEvent(gate));
}

struct reentry {
    pthread_mutex_t lock;
    cl_mem buffer;
    atomic_int result;
};

static void reenter(cl_event event, cl_int status, void *data)
{
    struct reentry *reentry = data;
    int value = 0;
    pthread_mutex_lock(&reentry->lock);
    pthread_mutex_unlock(&reentry->lock);
    status |= clWaitForEvents(1, &event) | clFinish(queue) | clReleaseEvent(event);
    status |= clEnqueueReadBuffer(queue, reentry->buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS);
    reentry->result = status ? status : value;
}

TEST(callbacks_may_block_and_call_anything)
{
    struct reentry reentry = {PTHREAD_MUTEX_INITIALIZER, make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){42}), 0};
    int ticket;
    cl_event gate = make_user_event();
    OK(clSetEventCallback(enqueue_ticket(queue, &ticket, gate), CL_COMPLETE, reenter, &reentry));
    pthread_mutex_lock(&reentry.lock);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    pthread_mutex_unlock(&reentry.lock);
    await(&reentry.result, 42);
    RELEASE_MEMORY(reentry.buffer);
    OK(clReleaseEvent(gate));
}

static void finish_from_destructor(cl_mem buffer, void *done)
{
    (void)buffer;
    *(atomic_int *)done = clFinish(queue) == CL_SUCCESS;
}

TEST(a_destructor_may_wait_for_the_command_that_freed_its_buffer)
{
    atomic_int done = 0;
    cl_event gate = make_user_event();
    cl_mem buffer = make_buffer(0, 64, nullptr);
    OK(clSetMemObjectDestructorCallback(buffer, finish_from_destructor, &done));
    OK(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 64, 1, &gate, nullptr));
    RELEASE_MEMORY(buffer);
    assert_false(done);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await(&done, 1);
    OK(clReleaseEvent(gate));
}

static void hold_until_released(void *arguments)
{
    atomic_int *stage = *(atomic_int **)arguments;
    *stage = 1;
    await(stage, 2);
}

TEST(a_waiting_thread_does_not_take_up_work_that_waits_for_it)
{
    cl_command_queue other = make_queue(device, 0);
    for (int round = 0; round < 20; round++) {
        atomic_int stage = 0, *address = &stage;
        cl_event gate = make_user_event(), marker;
        OK(clEnqueueNativeKernel(other, hold_until_released, &address, sizeof address, 0, nullptr, nullptr, NO_EVENTS));
        OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, nullptr, open_gate, gate), 0);
        OK(clWaitForEvents(1, &marker));
        await(&stage, 1);
        stage = 2;
        OK(clFinish(other));
        pthread_join(thread, nullptr);
        release_events((cl_event[]){gate, marker}, 2);
    }
    OK(clReleaseCommandQueue(other));
}

TEST(profiling_times_are_in_order_and_on_the_host_clock)
{
    cl_command_queue timed = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
    cl_ulong before, after, time;
    int ticket;
    OK(clGetHostTimer(device, &before));
    cl_event events[3];
    OK(clEnqueueMarkerWithWaitList(timed, 0, nullptr, &events[0]));
    events[1] = enqueue_ticket(timed, &ticket, nullptr);
    OK(clFinish(timed));
    OK(clGetDeviceAndHostTimer(device, &after, &time));
    for (int i = 0; i < 2; i++) {
        for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
            OK(clGetEventProfilingInfo(events[i], name, sizeof time, &time, nullptr));
            assert_in_range(time, before, after);
            before = time;
        }
    }
    OK(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &events[2]));
    assert_int_equal(clGetEventProfilingInfo(events[2], CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    release_events(events, 3);
    OK(clReleaseCommandQueue(timed));
}

TEST(bad_wait_lists_are_refused)
{
    cl_context other = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_event foreign = clCreateUserEvent(other, nullptr), wrong = (cl_event)queue;
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 0, &foreign, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &wrong, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &foreign, nullptr), CL_INVALID_CONTEXT);
    OK(clReleaseEvent(foreign));
    OK(clReleaseContext(other));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_in_order_queue_holds_back_even_short_commands),
        cmocka_unit_test(markers_wait_and_barriers_also_hold_back),
        cmocka_unit_test(a_failure_reaches_dependents_and_spares_the_queue),
        cmocka_unit_test(deep_chains_end_without_recursion),
        cmocka_unit_test(more_commands_can_be_ready_than_run_at_once),
        cmocka_unit_test(callbacks_may_block_and_call_anything),
        cmocka_unit_test(a_destructor_may_wait_for_the_command_that_freed_its_buffer),
        cmocka_unit_test(a_waiting_thread_does_not_take_up_work_that_waits_for_it),
        cmocka_unit_test(profiling_times_are_in_order_and_on_the_host_clock),
        cmocka_unit_test(bad_wait_lists_are_refused),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
