/* What the API layer promises an asynchronous driver, checked by standing in for one: the CPU device gets a start hook
 * that only collects jobs, and the tests end them by hand. */
#include "CL/context.h"

#include "support/fixture.h"

static struct weft_job *jobs[8];
static size_t job_count;

static void collect(struct weft_device *driver, struct weft_job *job)
{
    (void)driver;
    jobs[job_count++] = job;
}

static int stand_in(void **state)
{
    static struct weft_device_ops ops;
    open_context(state);
    ops = *device->driver->ops;
    ops.start = collect;
    ops.run_now = nullptr;
    ops.help = nullptr;
    device->driver->ops = &ops;
    device->driver->streams_keep_order = true;
    return 0;
}

static cl_event fill(cl_command_queue on, cl_event after)
{
    cl_event event;
    cl_mem buffer = make_buffer(0, 4, nullptr);
    OK(clEnqueueFillBuffer(on, buffer, "", 1, 0, 4, !!after, after ? &after : nullptr, &event));
    RELEASE_MEMORY(buffer);
    return event;
}

static cl_int final_status(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    OK(clReleaseEvent(event));
    return status;
}

static void end_job(size_t index, cl_int status)
{
    jobs[index]->done(jobs[index], status);
}

TEST(a_stream_gets_its_jobs_early_and_others_wait_for_the_end)
{
    job_count = 0;
    cl_command_queue other = make_queue(device, 0);
    cl_event gate = make_user_event(), first = fill(queue, gate), second = fill(queue, nullptr),
             third = fill(other, second);
    assert_int_equal(job_count, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(job_count, 2);
    assert_true(jobs[0]->order < jobs[1]->order);
    end_job(0, CL_SUCCESS);
    assert_int_equal(job_count, 2);
    end_job(1, CL_SUCCESS);
    assert_int_equal(job_count, 3);
    end_job(2, CL_SUCCESS);
    OK(final_status(gate) | final_status(first) | final_status(second) | final_status(third));
    OK(clReleaseCommandQueue(other));
}

TEST(a_failure_that_no_event_shows_is_reported_by_finish)
{
    job_count = 0;
    cl_mem buffer = make_buffer(0, 4, nullptr);
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 4, NO_EVENTS));
    end_job(0, CL_OUT_OF_RESOURCES);
    assert_int_equal(clFinish(queue), CL_OUT_OF_RESOURCES);
    OK(clFinish(queue));
    RELEASE_MEMORY(buffer);
}

TEST(a_lost_device_fails_its_commands_and_lets_go_of_them)
{
    job_count = 0;
    cl_event gate = make_user_event(), waiting = fill(queue, gate);
    device->driver->lost = true;
    cl_bool is_available;
    OK(clGetDeviceInfo(device, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, nullptr));
    assert_false(is_available);
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, NO_EVENTS), CL_DEVICE_NOT_AVAILABLE);
    cl_int error;
    assert_null(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error));
    assert_int_equal(error, CL_DEVICE_NOT_AVAILABLE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(final_status(gate));
    assert_int_equal(final_status(waiting), CL_DEVICE_NOT_AVAILABLE);
    assert_int_equal(job_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_gets_its_jobs_early_and_others_wait_for_the_end),
        cmocka_unit_test(a_failure_that_no_event_shows_is_reported_by_finish),
        cmocka_unit_test(a_lost_device_fails_its_commands_and_lets_go_of_them),
    };
    return cmocka_run_group_tests(tests, stand_in, close_context);
}
