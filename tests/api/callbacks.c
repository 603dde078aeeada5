/* Every kind of callback may build, launch, wait and release. */
#include "support/programs.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int results;

/* On a queue of its own, since the command that calls back may be holding up the usual one. */
static void compute(void)
{
    cl_command_queue own = make_queue(device, 0);
    cl_kernel kernel = build_kernel("kernel void k(global int *p, int n) { while (n--) atomic_inc(p); }", "", "k");
    int count = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof count, &count);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, 3);
    OK(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &(size_t){512}, &(size_t){8}, NO_EVENTS));
    OK(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, sizeof count, &count, NO_EVENTS));
    assert_int_equal(count, 1536);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel) | clReleaseCommandQueue(own));
    results++;
}

static void await_results(int count)
{
    while (results < count)
        usleep(100);
    assert_int_equal(atomic_exchange(&results, 0), count);
}

static void on_event(cl_event event, cl_int, void *)
{
    OK(clReleaseEvent(event));
    compute();
}

TEST(of_events_at_each_status)
{
    cl_event gate = make_user_event(), marker;
    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker));
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        OK(clRetainEvent(marker) | clSetEventCallback(marker, status, on_event, nullptr));
    OK(clReleaseEvent(marker) | clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
    await_results(3);
}

static void on_built(cl_program program, void *)
{
    assert_int_equal(result_of(program), 5);
    compute();
}

static void on_compiled(cl_program object, void *)
{
    assert_non_null(clLinkProgram(context, 0, nullptr, nullptr, 1, &object, on_built, nullptr, nullptr));
    OK(clReleaseProgram(object));
}

static void on_failed_build(cl_program program, void *)
{
    assert_log_holds(program, "undeclared identifier 'X'");
    OK(clBuildProgram(program, 0, nullptr, "-DX=5", on_built, nullptr));
}

/* Each callback releases the last reference to its own program. */
TEST(of_builds_compilations_and_links)
{
    OK(clBuildProgram(make_program(KERNEL_GIVING("5")), 0, nullptr, nullptr, on_built, nullptr));
    await_results(1);
    OK(clCompileProgram(make_program(KERNEL_GIVING("5")), 0, nullptr, nullptr, 0, nullptr, nullptr, on_compiled,
                        nullptr));
    await_results(1);
    assert_int_equal(clBuildProgram(make_program(KERNEL_GIVING("X")), 0, nullptr, nullptr, on_failed_build, nullptr),
                     CL_BUILD_PROGRAM_FAILURE);
    await_results(1);
}

static void on_memory_gone(cl_mem, void *)
{
    compute();
}

static void on_context_gone(cl_context, void *)
{
    compute();
}

TEST(of_destructors_whether_the_application_or_a_command_lets_go_last)
{
    for (int is_in_flight = 0; is_in_flight < 2; is_in_flight++) {
        cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        cl_command_queue on = clCreateCommandQueue(own, device, 0, nullptr);
        cl_mem buffer = clCreateBuffer(own, 0, 8 << 20, nullptr, nullptr);
        cl_event gate = clCreateUserEvent(own, nullptr);
        OK(clSetMemObjectDestructorCallback(buffer, on_memory_gone, nullptr));
        OK(clSetContextDestructorCallback(own, on_context_gone, nullptr));
        if (is_in_flight)
            OK(clEnqueueFillBuffer(on, buffer, "x", 1, 0, 8 << 20, 1, &gate, nullptr));
        OK(clReleaseMemObject(buffer) | clReleaseCommandQueue(on) | clReleaseContext(own));
        OK(clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
        await_results(2);
    }
}

static void on_error(const char *, const void *, size_t, void *on)
{
    cl_context own;
    OK(clGetCommandQueueInfo(*(cl_command_queue *)on, CL_QUEUE_CONTEXT, sizeof own, &own, nullptr));
    OK(clEnqueueMarkerWithWaitList(*(cl_command_queue *)on, NO_EVENTS));
    compute();
}

TEST(of_a_contexts_errors)
{
    cl_command_queue on;
    cl_context own = clCreateContext(nullptr, 1, &device, on_error, &on, nullptr);
    on = clCreateCommandQueue(own, device, 0, nullptr);
    const char *source = "kernel void k(void) { volatile char own[1L << 40]; own[get_global_id(0)] = 1; }";
    cl_program program = clCreateProgramWithSource(own, 1, &source, nullptr, nullptr);
    OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    assert_int_equal(clEnqueueTask(on, kernel, NO_EVENTS), CL_OUT_OF_RESOURCES);
    await_results(1);
    OK(clReleaseKernel(kernel) | clReleaseProgram(program));
    OK(clReleaseCommandQueue(on) | clReleaseContext(own));
}

static void on_free(cl_command_queue, cl_uint, void **pointers, void *)
{
    clSVMFree(context, pointers[0]);
    compute();
}

static void as_native_kernel(void *)
{
    compute();
}

TEST(that_run_as_commands)
{
    enum { MORE_THAN_WORKERS = 8 };
    cl_command_queue unordered = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < MORE_THAN_WORKERS; i++) {
        OK(clEnqueueSVMFree(unordered, 1, &(void *){clSVMAlloc(context, 0, 64, 0)}, on_free, nullptr, NO_EVENTS));
        OK(clEnqueueNativeKernel(unordered, as_native_kernel, nullptr, 0, 0, nullptr, nullptr, NO_EVENTS));
    }
    OK(clFinish(unordered) | clReleaseCommandQueue(unordered));
    await_results(2 * MORE_THAN_WORKERS);
}

int main(void)
{
    setenv("WEFT_THREADS", "2", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_events_at_each_status),
        cmocka_unit_test(of_builds_compilations_and_links),
        cmocka_unit_test(of_destructors_whether_the_application_or_a_command_lets_go_last),
        cmocka_unit_test(of_a_contexts_errors),
        cmocka_unit_test(that_run_as_commands),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
