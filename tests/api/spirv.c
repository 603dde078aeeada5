/* Programs made from SPIR-V. The modules are those of tests/spirv. */
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>

static struct {
    char bytes[1 << 14];
    size_t size;
} module;

static cl_program load(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, SPIRV_FOLDER "/%s.spv", name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    module.size = fread(module.bytes, 1, sizeof module.bytes, file);
    fclose(file);
    cl_int error;
    cl_program program = clCreateProgramWithIL(context, module.bytes, module.size, &error);
    OK(error);
    return program;
}

static cl_program built(cl_program program)
{
    OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    return program;
}

/* Runs the kernel "test" as one work-item on `data`, and releases the program. */
static void run(cl_program program, cl_int *data, size_t count)
{
    cl_kernel kernel = clCreateKernel(program, "test", nullptr);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, count * sizeof *data, data);
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    read_buffer(buffer, count * sizeof *data, data);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
}

static void assert_log_has(cl_program program, const char *text)
{
    char log[1024];
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr));
    if (!strstr(log, text))
        fail_msg("the log is: %s", log);
}

TEST(arithmetic_follows_the_specification)
{
    cl_int data[16] = {-13, 5};
    const cl_int expected[16] = {2, 2, -2, 0, 1, 0, -1, -64, 1, 0x35, 30, 1, 7, 5, 5, -13};
    run(built(load("arithmetic")), data, COUNT(data));
    assert_memory_equal(data, expected, sizeof data);
}

TEST(loops_and_switches_run)
{
    cl_int data = 10;
    run(built(load("flow")), &data, 1);
    assert_int_equal(data, 1 + 2 + 5 + 6 + 9);
}

TEST(constants_are_specialised)
{
    cl_int data[4] = {};
    run(built(load("constants")), data, COUNT(data));
    assert_memory_equal(data, ((cl_int[]){15, 5, 2, 1}), sizeof data);

    cl_program program = load("constants");
    assert_int_equal(clSetProgramSpecializationConstant(program, 4, 4, data), CL_INVALID_SPEC_ID);
    assert_int_equal(clSetProgramSpecializationConstant(program, 3, 4, data), CL_INVALID_VALUE);
    OK(clSetProgramSpecializationConstant(program, 1, 4, &(cl_int){100}));
    OK(clSetProgramSpecializationConstant(program, 1, 4, &(cl_int){7}));
    OK(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){2}));
    OK(clSetProgramSpecializationConstant(program, 3, 8, &(cl_ulong){0x900000008}));
    run(built(program), data, COUNT(data));
    assert_memory_equal(data, ((cl_int[]){-21, 7, 8, 9}), sizeof data);
}

TEST(an_object_links_with_opencl_c)
{
    const char *source = "int twice(int x) { return 2 * x; }";
    cl_program objects[] = {load("importer"), clCreateProgramWithSource(context, 1, &source, nullptr, nullptr)};
    assert_int_equal(clBuildProgram(objects[0], 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(objects[0], "twice");
    for (size_t i = 0; i < COUNT(objects); i++)
        OK(clCompileProgram(objects[i], 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    cl_int data = 21;
    run(clLinkProgram(context, 0, nullptr, "", COUNT(objects), objects, nullptr, nullptr, nullptr), &data, 1);
    assert_int_equal(data, 42);
    for (size_t i = 0; i < COUNT(objects); i++)
        OK(clReleaseProgram(objects[i]));
}

TEST(the_built_ins_that_the_reader_calls_exist)
{
    const char *names[] = {"built_ins", "groups", "handles"};
    for (size_t i = 0; i < COUNT(names); i++)
        OK(clReleaseProgram(built(load(names[i]))));
}

TEST(a_kernel_takes_a_struct_and_has_a_required_size)
{
    cl_program program = built(load("kernel"));
    cl_kernel kernel = clCreateKernel(program, "scale", nullptr);
    size_t size[3];
    OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof size, size, nullptr));
    assert_memory_equal(size, ((size_t[]){4, 2, 1}), sizeof size);
    struct {
        cl_char unused;
        cl_int factor;
    } pair = {0, 1};
    assert_int_equal(clSetKernelArg(kernel, 1, sizeof pair.factor, &pair), CL_INVALID_ARG_SIZE);
    OK(clSetKernelArg(kernel, 1, sizeof pair, &pair));
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
}

TEST(bad_modules_are_refused_with_a_reason)
{
    cl_program program = load("capability");
    assert_int_equal(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(program, "Capability Geometry is not supported");
    OK(clReleaseProgram(program));

    OK(clReleaseProgram(load("flow")));
    program = clCreateProgramWithIL(context, module.bytes, module.size - 12, nullptr);
    assert_int_equal(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    assert_log_has(program, "OpStore at word");
    OK(clReleaseProgram(program));

    cl_int error;
    assert_null(clCreateProgramWithIL(context, module.bytes + 4, module.size - 4, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

TEST(variables_are_read_and_written_by_name)
{
    cl_program program = build_program("global int table[3] = {1, 2, 3};"
                                       "kernel void test(global int *out) { *out = table[0] + table[1] + table[2]; }",
                                       "-cl-std=CL3.0");
    auto read_variable = EXTENSION(clEnqueueReadGlobalVariableINTEL);
    cl_int value;
    OK(read_variable(queue, program, "table", CL_TRUE, sizeof value, 8, &value, NO_EVENTS));
    assert_int_equal(value, 3);
    assert_int_equal(read_variable(queue, program, "table", CL_TRUE, 4, 9, &value, NO_EVENTS), CL_INVALID_VALUE);
    assert_int_equal(read_variable(queue, program, "chair", CL_TRUE, 4, 0, &value, NO_EVENTS), CL_INVALID_ARG_VALUE);
    OK(EXTENSION(clEnqueueWriteGlobalVariableINTEL)(queue, program, "table", CL_TRUE, 4, 4, &(cl_int){20}, NO_EVENTS));
    run(program, &value, 1);
    assert_int_equal(value, 24);
}

TEST(a_trap_fails_only_its_command)
{
    cl_kernel kernel =
        build_kernel("kernel void test(uint bad) { if (get_global_id(0) == bad) __builtin_trap(); }", "", "test");
    cl_command_queue own = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const cl_uint size = 1 << 20, bad_items[] = {size - 3, size, 0};
    for (size_t i = 0; i < COUNT(bad_items); i++) {
        cl_event event;
        SET_ARGUMENT(kernel, 0, bad_items[i]);
        OK(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &(size_t){size}, nullptr, 0, nullptr, &event));
        assert_int_equal(clWaitForEvents(1, &event),
                         bad_items[i] < size ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
        OK(clReleaseEvent(event));
    }
    OK(clReleaseCommandQueue(own));
    OK(clReleaseKernel(kernel));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_follows_the_specification),
        cmocka_unit_test(loops_and_switches_run),
        cmocka_unit_test(constants_are_specialised),
        cmocka_unit_test(an_object_links_with_opencl_c),
        cmocka_unit_test(the_built_ins_that_the_reader_calls_exist),
        cmocka_unit_test(a_kernel_takes_a_struct_and_has_a_required_size),
        cmocka_unit_test(bad_modules_are_refused_with_a_reason),
        cmocka_unit_test(variables_are_read_and_written_by_name),
        cmocka_unit_test(a_trap_fails_only_its_command),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
