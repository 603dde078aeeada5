/* A device that is lost fails its commands, and everything can still be released. Only a GPU can really be lost, so the
 * test sets the flag that its driver would. */
#include "CL/context.h"
#include "support/fixture.h"

#include <stdlib.h>

static cl_bool is_available(cl_device_id asked)
{
    cl_bool available;
    OK(clGetDeviceInfo(asked, CL_DEVICE_AVAILABLE, sizeof available, &available, nullptr));
    return available;
}

TEST(fails_its_commands_and_spares_the_other_device)
{
    cl_command_queue doomed = make_queue(devices[1], 0);
    int value = 1;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    OK(clEnqueueReadBuffer(doomed, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    cl_event gate = make_user_event(), pending;
    OK(clEnqueueFillBuffer(doomed, buffer, &(int){2}, sizeof value, 0, sizeof value, 1, &gate, &pending));
    void *pointer = EXTENSION(clDeviceMemAllocINTEL)(context, devices[1], nullptr, 64, 0, nullptr);

    devices[1]->driver->lost = true;
    assert_true(is_available(devices[0]) && !is_available(devices[1]));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(clWaitForEvents(1, &pending), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(clEnqueueReadBuffer(doomed, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS),
                     CL_DEVICE_NOT_AVAILABLE);
    read_buffer(buffer, sizeof value, &value);
    assert_int_equal(value, 1);

    OK(EXTENSION(clMemBlockingFreeINTEL)(context, pointer));
    OK(clReleaseEvent(gate));
    OK(clReleaseEvent(pending));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(doomed));
}

int main(void)
{
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(fails_its_commands_and_spares_the_other_device)};
    return cmocka_run_group_tests(tests, open_context, close_context);
}
