/* Recording, replaying, updating and remapping command buffers. The second device has memory of its own. */
#include "support/capture.h"
#include "support/fixture.h"

#include <CL/cl_ext_pocl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_SYNC 0, nullptr, nullptr, nullptr

/* Each launch appends a digit, so a cell shows what ran on it, and in what order. */
static const char source[] = "kernel void append(global long *cells, int digit) {\n"
                             "    cells[get_global_id(0)] = 10 * cells[get_global_id(0)] + digit;\n"
                             "}\n"
                             "kernel void follow(global ulong *table) { ++*(global long *)table[0]; }\n"
                             "kernel void say(int n) { printf(\"%d;\", n); }";
enum { CELLS = 4 };

static cl_mem make_cells(void)
{
    return make_buffer(CL_MEM_COPY_HOST_PTR, CELLS * sizeof(cl_long), (cl_long[CELLS]){});
}

static cl_long cell(cl_mem cells, size_t index)
{
    cl_long values[CELLS];
    read_buffer(cells, sizeof values, values);
    return values[index];
}

static cl_command_buffer_khr begin(cl_uint count, const cl_command_queue *queues)
{
    cl_command_buffer_properties_khr properties[] = {
        CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0};
    cl_int error;
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(count, queues, properties, &error);
    OK(error);
    return commands;
}

static cl_mutable_command_khr record(cl_command_buffer_khr commands, cl_command_queue on, cl_kernel kernel)
{
    cl_mutable_command_khr handle;
    OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, on, nullptr, kernel, 1, nullptr, &(size_t){1}, nullptr, 0,
                                            nullptr, nullptr, &handle));
    return handle;
}

static cl_mutable_command_khr record_append(cl_command_buffer_khr commands, cl_command_queue on, cl_mem cells,
                                            int digit)
{
    cl_kernel append = build_kernel(source, "", "append");
    SET_ARGUMENT(append, 0, cells);
    SET_ARGUMENT(append, 1, digit);
    cl_mutable_command_khr handle = record(commands, on, append);
    SET_ARGUMENT(append, 1, -1);
    OK(clReleaseKernel(append));
    return handle;
}

static void finalize(cl_command_buffer_khr commands)
{
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
}

static cl_int replay(cl_command_buffer_khr commands, cl_event after, cl_event *done)
{
    return EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, after != nullptr, after ? &after : nullptr, done);
}

static void release(cl_command_buffer_khr commands)
{
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

static cl_int update(cl_command_buffer_khr commands, cl_uint count, const cl_mutable_dispatch_config_khr *configs)
{
    cl_command_buffer_update_type_khr types[] = {CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR,
                                                 CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR};
    return EXTENSION(clUpdateMutableCommandsKHR)(commands, count, types, (const void *[]){configs, configs + 1});
}

static void open_gate(cl_event gate)
{
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
}

static void signal_death(cl_mem mem, void *event)
{
    (void)mem;
    clSetUserEventStatus(event, CL_COMPLETE);
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    return status;
}

TEST(a_recording_owns_what_it_uses_until_its_last_replay_ends)
{
    cl_command_queue queues[] = {make_queue(device, 0), make_queue(device, 0)};
    cl_command_buffer_khr commands = begin(2, queues);
    cl_mem cells = make_cells();
    cl_event gate = make_user_event(), died = make_user_event();
    OK(clSetMemObjectDestructorCallback(cells, signal_death, died));
    cl_long pattern = 7, result = 0;
    OK(EXTENSION(clCommandFillBufferKHR)(commands, queues[0], nullptr, cells, &pattern, sizeof pattern, 0,
                                         sizeof pattern, NO_SYNC));
    pattern = 0;
    record_append(commands, queues[0], cells, 1);
    OK(EXTENSION(clCommandBarrierWithWaitListKHR)(commands, queues[1], nullptr, NO_SYNC));
    record_append(commands, queues[1], cells, 2);
    OK(EXTENSION(clCommandReadBufferPOCL)(commands, queues[1], cells, 0, sizeof result, &result, NO_SYNC));
    OK(clReleaseMemObject(cells));
    OK(clReleaseCommandQueue(queues[0]));
    OK(clReleaseCommandQueue(queues[1]));
    finalize(commands);
    OK(replay(commands, gate, nullptr));
    release(commands);
    assert_int_equal(status_of(died), CL_SUBMITTED);
    open_gate(gate);
    OK(clWaitForEvents(1, &died));
    assert_int_equal(result, 712);
    OK(clReleaseEvent(died));
}

TEST(updates_are_whole_and_leave_pending_replays_alone)
{
    cl_command_buffer_khr commands = begin(1, &queue);
    cl_mem cells = make_cells(), other = make_cells();
    cl_mutable_command_khr first = record_append(commands, nullptr, cells, 1),
                           second = record_append(commands, nullptr, cells, 2);
    cl_mutable_dispatch_arg_khr digit = {1, sizeof(int), &(int){3}}, target = {0, sizeof other, &other};
    cl_mutable_dispatch_config_khr configs[] = {{.command = first, .num_args = 1, .arg_list = &digit},
                                                {.command = second, .local_work_size = &(size_t){1 << 30}}};
    assert_int_equal(update(commands, 1, configs), CL_INVALID_OPERATION);
    finalize(commands);
    cl_event gate = make_user_event();
    assert_int_not_equal(update(commands, 2, configs), CL_SUCCESS);
    OK(replay(commands, gate, nullptr));
    OK(update(commands, 1, configs));
    OK(replay(commands, nullptr, nullptr));
    configs[0] = (cl_mutable_dispatch_config_khr){.command = second, .num_args = 1, .arg_list = &target};
    configs[1] = (cl_mutable_dispatch_config_khr){.command = second,
                                                  .global_work_offset = &(size_t){1},
                                                  .global_work_size = &(size_t){2},
                                                  .local_work_size = &(size_t){2}};
    OK(update(commands, 2, configs));
    OK(replay(commands, nullptr, nullptr));
    release(commands);
    open_gate(gate);
    assert_int_equal(cell(cells, 0), 12323);
    assert_true(cell(other, 0) == 0 && cell(other, 1) == 2 && cell(other, 2) == 2 && cell(other, 3) == 0);
    RELEASE_MEMORY(cells, other);
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr commands)
{
    cl_command_buffer_state_khr found;
    OK(EXTENSION(clGetCommandBufferInfoKHR)(commands, CL_COMMAND_BUFFER_STATE_KHR, sizeof found, &found, nullptr));
    return found;
}

TEST(arguments_and_execution_info_can_come_after_finalising)
{
    cl_command_queue other = make_queue(devices[1], 0);
    cl_command_buffer_khr commands = begin(1, &other);
    cl_kernel follow = build_kernel(source, "", "follow");
    cl_mutable_command_khr handle = record(commands, nullptr, follow);
    finalize(commands);
    assert_int_equal(state_of(commands), CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    assert_int_equal(replay(commands, nullptr, nullptr), CL_INVALID_OPERATION);

    cl_mem_properties addressed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    cl_mem cells = clCreateBufferWithProperties(context, addressed, CL_MEM_COPY_HOST_PTR, CELLS * sizeof(cl_long),
                                                (cl_long[CELLS]){41}, nullptr);
    cl_mem_device_address_ext addresses[2];
    OK(clGetMemObjectInfo(cells, CL_MEM_DEVICE_ADDRESS_EXT, sizeof addresses, addresses, nullptr));
    cl_mem table = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof *addresses, &addresses[1]);
    cl_mutable_dispatch_exec_info_khr info = {CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof *addresses, &addresses[1]};
    OK(update(commands, 1,
              (cl_mutable_dispatch_config_khr[2]){{.command = handle,
                                                   .num_args = 1,
                                                   .num_exec_infos = 1,
                                                   .arg_list = &(cl_mutable_dispatch_arg_khr){0, sizeof table, &table},
                                                   .exec_info_list = &info}}));
    assert_int_equal(state_of(commands), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    OK(replay(commands, nullptr, nullptr));
    OK(clFinish(other));
    assert_int_equal(cell(cells, 0), 42);
    release(commands);
    RELEASE_MEMORY(cells, table);
    OK(clReleaseKernel(follow));
    OK(clReleaseCommandQueue(other));
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
    cl_ulong time;
    OK(clGetEventProfilingInfo(event, name, sizeof time, &time, nullptr));
    return time;
}

TEST(a_substitute_queue_may_have_other_properties)
{
    cl_command_queue substitute =
        make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    cl_command_queue elsewhere = make_queue(devices[1], 0);
    cl_command_buffer_khr commands = begin(1, &queue);
    cl_kernel say = build_kernel(source, "", "say");
    for (int i = 0; i < 3; i++) {
        SET_ARGUMENT(say, 0, i);
        record(commands, nullptr, say);
    }
    finalize(commands);
    assert_int_equal(EXTENSION(clEnqueueCommandBufferKHR)(1, &elsewhere, commands, NO_EVENTS), CL_INVALID_DEVICE);
    start_capture(STDOUT_FILENO);
    cl_event done;
    OK(EXTENSION(clEnqueueCommandBufferKHR)(1, &substitute, commands, 0, nullptr, &done));
    OK(replay(commands, done, nullptr));
    OK(clFinish(queue));
    char *said = read_capture();
    assert_string_equal(said, "0;1;2;0;1;2;");
    free(said);
    assert_true(time_of(done, CL_PROFILING_COMMAND_START) < time_of(done, CL_PROFILING_COMMAND_END));
    release(commands);
    OK(clReleaseEvent(done));
    OK(clReleaseKernel(say));
    OK(clReleaseCommandQueue(substitute));
    OK(clReleaseCommandQueue(elsewhere));
}

TEST(devices_take_turns_and_can_be_remapped)
{
    cl_command_queue queues[] = {make_queue(devices[0], CL_QUEUE_PROFILING_ENABLE),
                                 make_queue(devices[1], CL_QUEUE_PROFILING_ENABLE)};
    cl_command_buffer_khr commands = begin(2, queues);
    cl_mem cells = make_cells();
    cl_mutable_command_khr handle = nullptr, new_handle;
    for (int digit = 1; digit <= 3; digit++) {
        handle = record_append(commands, queues[digit % 2], cells, digit);
        OK(EXTENSION(clCommandBarrierWithWaitListKHR)(commands, queues[digit % 2], nullptr, NO_SYNC));
    }
    assert_int_equal(EXTENSION(clCommandBarrierWithWaitListKHR)(commands, nullptr, nullptr, NO_SYNC),
                     CL_INVALID_COMMAND_QUEUE);
    finalize(commands);
    cl_event done;
    OK(replay(commands, nullptr, &done));
    OK(clWaitForEvents(1, &done));
    cl_command_queue owner;
    OK(clGetEventInfo(done, CL_EVENT_COMMAND_QUEUE, sizeof owner, &owner, nullptr));
    assert_null(owner);
    assert_true(time_of(done, CL_PROFILING_COMMAND_QUEUED) <= time_of(done, CL_PROFILING_COMMAND_START));
    assert_true(time_of(done, CL_PROFILING_COMMAND_START) < time_of(done, CL_PROFILING_COMMAND_END));

    cl_int error;
    cl_command_buffer_khr swapped = EXTENSION(clRemapCommandBufferKHR)(
        commands, CL_FALSE, 2, (cl_command_queue[]){queues[1], queues[0]}, 1, &handle, &new_handle, &error);
    OK(error);
    OK(update(
        swapped, 1,
        (cl_mutable_dispatch_config_khr[2]){{.command = new_handle,
                                             .num_args = 1,
                                             .arg_list = &(cl_mutable_dispatch_arg_khr){1, sizeof(int), &(int){9}}}}));
    cl_command_buffer_khr merged =
        EXTENSION(clRemapCommandBufferKHR)(commands, CL_TRUE, 1, queues, 0, nullptr, nullptr, &error);
    OK(error);
    release(commands);
    OK(replay(swapped, nullptr, nullptr));
    OK(replay(merged, nullptr, nullptr));
    OK(clFinish(queues[0]));
    assert_int_equal(cell(cells, 0), 123129123);
    release(swapped);
    release(merged);
    RELEASE_MEMORY(cells);
    OK(clReleaseEvent(done));
    OK(clReleaseCommandQueue(queues[0]));
    OK(clReleaseCommandQueue(queues[1]));
}

TEST(host_memory_is_accessed_at_each_replay)
{
    cl_command_queue other = make_queue(devices[1], 0);
    cl_command_buffer_khr commands = begin(1, &other);
    char in[] = "abcd", out[] = "....", *shared = clSVMAlloc(context, 0, 4, 0);
    cl_mem buffer = make_buffer(0, 4, nullptr);
    cl_mem image = clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, 2, 2, 0, nullptr, nullptr);
    const size_t zero[3] = {}, square[3] = {2, 2, 1}, column[3] = {1, 2, 1}, right[3] = {1, 0, 0};
    OK(EXTENSION(clCommandWriteImagePOCL)(commands, nullptr, image, zero, square, 0, 0, in, NO_SYNC));
    OK(EXTENSION(clCommandReadImagePOCL)(commands, nullptr, image, zero, square, 0, 0, shared, NO_SYNC));
    OK(EXTENSION(clCommandWriteBufferPOCL)(commands, nullptr, buffer, 0, 4, shared, NO_SYNC));
    OK(EXTENSION(clCommandWriteBufferRectPOCL)(commands, nullptr, buffer, zero, right, column, 2, 0, 2, 0, in,
                                               NO_SYNC));
    OK(EXTENSION(clCommandSVMMemfillPOCL)(commands, nullptr, shared, 4, "-", 1, NO_SYNC));
    OK(EXTENSION(clCommandReadBufferRectPOCL)(commands, nullptr, buffer, zero, zero, column, 2, 0, 1, 0, shared,
                                              NO_SYNC));
    OK(EXTENSION(clCommandSVMMemcpyPOCL)(commands, nullptr, out, shared, 4, NO_SYNC));
    OK(EXTENSION(clCommandSVMMemfillRectPOCL)(commands, nullptr, shared, right, column, 2, 0, "+", 1, NO_SYNC));
    OK(EXTENSION(clCommandSVMMemcpyRectPOCL)(commands, nullptr, out, shared, (size_t[]){3, 0, 0}, right,
                                             (size_t[]){1, 1, 1}, 0, 0, 0, 0, NO_SYNC));
    finalize(commands);
    OK(replay(commands, nullptr, nullptr));
    OK(clFinish(other));
    assert_string_equal(out, "bd-+");
    strcpy(in, "wxyz");
    OK(replay(commands, nullptr, nullptr));
    OK(clFinish(other));
    assert_string_equal(out, "xz-+");
    release(commands);
    clSVMFree(context, shared);
    RELEASE_MEMORY(buffer, image);
    OK(clReleaseCommandQueue(other));
}

TEST(a_content_size_is_read_between_the_steps_of_a_replay)
{
    cl_command_queue other = make_queue(devices[1], 0);
    cl_command_buffer_khr commands = begin(1, &other);
    char text[] = "......";
    cl_mem from = make_buffer(CL_MEM_COPY_HOST_PTR, 3, "abc"), to = make_buffer(CL_MEM_COPY_HOST_PTR, 6, text);
    cl_mem counter = make_cells();
    OK(EXTENSION(clSetContentSizeBufferPoCL)(from, counter));
    for (cl_ulong count = 1; count <= 2; count++) {
        OK(EXTENSION(clCommandFillBufferKHR)(commands, nullptr, nullptr, counter, &count, 8, 0, 8, NO_SYNC));
        OK(EXTENSION(clCommandCopyBufferKHR)(commands, nullptr, nullptr, from, to, 0, 3 * (count - 1), 3, NO_SYNC));
    }
    finalize(commands);
    OK(replay(commands, nullptr, nullptr));
    OK(clEnqueueReadBuffer(other, to, CL_TRUE, 0, 6, text, NO_EVENTS));
    assert_string_equal(text, "a..ab.");
    release(commands);
    RELEASE_MEMORY(from, to, counter);
    OK(clReleaseCommandQueue(other));
}

int main(void)
{
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_owns_what_it_uses_until_its_last_replay_ends),
        cmocka_unit_test(updates_are_whole_and_leave_pending_replays_alone),
        cmocka_unit_test(arguments_and_execution_info_can_come_after_finalising),
        cmocka_unit_test_teardown(a_substitute_queue_may_have_other_properties, stop_capture),
        cmocka_unit_test(devices_take_turns_and_can_be_remapped),
        cmocka_unit_test(host_memory_is_accessed_at_each_replay),
        cmocka_unit_test(a_content_size_is_read_between_the_steps_of_a_replay),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
