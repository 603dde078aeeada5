/* The platform, devices, contexts, queues and the settings that shape them. */
#include "support/fixture.h"
#include "support/scenario.h"

#include <CL/cl_icd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cl_uint units_of(cl_device_id of)
{
    cl_uint units;
    OK(clGetDeviceInfo(of, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
    return units;
}

TEST(queries_check_their_buffers)
{
    char name[8] = "-------";
    size_t size;
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, &size));
    assert_int_equal(size, sizeof "Weft");
    assert_int_equal(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size - 1, name, nullptr), CL_INVALID_VALUE);
    assert_string_equal(name, "-------");
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr));
    assert_string_equal(name, "Weft");
    assert_int_equal(clGetDeviceInfo(device, 0x7777, 0, nullptr, &size), CL_INVALID_VALUE);
    assert_int_equal(clGetDeviceInfo((cl_device_id)context, CL_DEVICE_NAME, 0, nullptr, &size), CL_INVALID_DEVICE);
}

TEST(both_extension_lists_agree)
{
    char names[8192], joined[8192] = "", *end = joined;
    cl_name_version versions[128];
    size_t size;
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, nullptr));
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof versions, versions, &size));
    for (size_t i = 0; i < size / sizeof *versions; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), versions[i].name);
    assert_string_equal(names, joined);
    assert_contains(names, "cl_khr_fp64");
}

/* Programs refuse the experimental revisions, whose functions changed from one to the next. */
TEST(command_buffers_have_the_final_revision)
{
    cl_name_version versions[128] = {};
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof versions, versions, nullptr));
    const cl_name_version *row = versions;
    while (row->version && strcmp(row->name, "cl_khr_command_buffer") != 0)
        row++;
    assert_int_equal(row->version, CL_MAKE_VERSION(1, 0, 0));
}

TEST(serves_both_kinds_of_loader)
{
    const intptr_t *table = *(const intptr_t **)platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *table; i++)
        assert_true(table[i]);
    assert_true(table[offsetof(cl_icd_dispatch, clGetPlatformIDs) / sizeof *table] == CL_ICD2_TAG_KHR);
    assert_true(table[offsetof(cl_icd_dispatch, clUnloadCompiler) / sizeof *table] == CL_ICD2_TAG_KHR);
    OK(clUnloadCompiler());
    assert_ptr_equal(EXTENSION(clIcdGetFunctionAddressForPlatformKHR)(platform, "clFinish"),
                     table[offsetof(cl_icd_dispatch, clFinish) / sizeof *table]);
    assert_null(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionWEFT"));

    int data;
    OK(EXTENSION(clIcdSetPlatformDispatchDataKHR)(platform, &data));
    cl_event event = make_user_event();
    assert_ptr_equal(((void **)event)[1], &data);
    OK(clReleaseEvent(event));
}

static void note_order(cl_context dying, void *data)
{
    static int calls;
    (void)dying;
    *(int *)data = ++calls;
}

TEST(a_context_outlives_its_handle_while_a_queue_needs_it)
{
    cl_context own = clCreateContext(nullptr, 2, (cl_device_id[]){device, device}, nullptr, nullptr, nullptr);
    cl_command_queue child = clCreateCommandQueue(own, device, 0, nullptr);
    cl_uint count;
    OK(clGetContextInfo(own, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, nullptr));
    assert_int_equal(count, 1);
    OK(clGetContextInfo(own, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr));
    assert_int_equal(count, 1);
    int older = 0, newer = 0;
    OK(clSetContextDestructorCallback(own, note_order, &older));
    OK(clSetContextDestructorCallback(own, note_order, &newer));
    OK(clReleaseContext(own));
    assert_int_equal(clReleaseContext(own), CL_INVALID_CONTEXT);

    OK(clGetCommandQueueInfo(child, CL_QUEUE_CONTEXT, sizeof own, &own, nullptr));
    OK(clRetainContext(own));
    OK(clReleaseCommandQueue(child));
    assert_int_equal(newer, 0);
    OK(clReleaseContext(own));
    assert_int_equal(newer, 1);
    assert_int_equal(older, 2);
}

TEST(bad_properties_are_refused)
{
    cl_int error;
    assert_null(clCreateContext((cl_context_properties[]){0x7777, 1, 0}, 1, &device, nullptr, nullptr, &error));
    assert_int_equal(error, CL_INVALID_PROPERTY);
    assert_null(clCreateContextFromType((cl_context_properties[]){CL_CONTEXT_PLATFORM, (intptr_t)platform, 0},
                                        CL_DEVICE_TYPE_ACCELERATOR, nullptr, nullptr, &error));
    assert_int_equal(error, CL_DEVICE_NOT_FOUND);
    assert_null(
        clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_SIZE, 64, 0}, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
    assert_null(clCreateCommandQueue(context, device, 1 << 20, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

static void fill_on(cl_device_id on)
{
    enum { SIZE = 4 << 20 };
    cl_command_queue own = make_queue(on, 0);
    char *host = calloc(SIZE, 1);
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, SIZE, host);
    OK(clEnqueueFillBuffer(own, buffer, "x", 1, 0, SIZE, NO_EVENTS));
    OK(clFinish(own));
    assert_null(memchr(host, 0, SIZE));
    RELEASE_MEMORY(buffer);
    OK(clReleaseCommandQueue(own));
    free(host);
}

static void partition(void)
{
    open_context(nullptr);
    assert_int_equal(units_of(device), 5);
    cl_device_id parts[5], nested[2], parent;
    cl_uint count;
    OK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, 5, parts,
                          &count));
    assert_int_equal(count, 2);
    OK(clCreateSubDevices(parts[1], (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0}, 2,
                          nested, nullptr));
    OK(clReleaseDevice(parts[1]));
    OK(clGetDeviceInfo(nested[1], CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, nullptr));
    assert_int_equal(units_of(parent), 2);
    assert_int_equal(clCreateSubDevices(device,
                                        (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 3, 3, 0, 0}, 0,
                                        nullptr, &count),
                     CL_INVALID_DEVICE_PARTITION_COUNT);
    cl_device_id left[] = {parts[0], nested[0], nested[1], device};
    for (size_t i = 0; i < COUNT(left); i++) {
        fill_on(left[i]);
        OK(clReleaseDevice(left[i]));
    }
    close_context(nullptr);
}

static void build_for_parent(void)
{
    open_context(nullptr);
    cl_device_id family[3] = {device};
    OK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 2, family + 1,
                          nullptr));
    cl_context own = clCreateContext(nullptr, 3, family, nullptr, nullptr, nullptr);
    cl_program program = clCreateProgramWithSource(own, 1, &(const char *){"kernel void k(void) {}"}, nullptr, nullptr);
    OK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
    cl_build_status status;
    OK(clGetProgramBuildInfo(program, family[2], CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr));
    assert_int_equal(status, CL_BUILD_SUCCESS);
    OK(clReleaseProgram(program) | clReleaseContext(own) | clReleaseDevice(family[1]) | clReleaseDevice(family[2]));
    close_context(nullptr);
}

TEST(a_build_for_a_device_serves_its_sub_devices)
{
    free(RUN_SCENARIO(build_for_parent, "WEFT_THREADS=2", "WEFT_DEVICES=cpu"));
}

TEST(sub_devices_run_commands)
{
    free(RUN_SCENARIO(partition, "WEFT_THREADS=5", "WEFT_DEVICES=cpu"));
}

static void three_devices(void)
{
    open_context(nullptr);
    assert_int_equal(device_count, 3);
    for (cl_uint i = 0; i < 3; i++) {
        cl_bool is_unified;
        OK(clGetDeviceInfo(devices[i], CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr));
        assert_int_equal(is_unified, i != 1);
    }
    close_context(nullptr);
}

static void one_cpu(void)
{
    cpu_set_t only = {};
    CPU_SET(sched_getcpu(), &only);
    assert_int_equal(sched_setaffinity(0, sizeof only, &only), 0);
    open_context(nullptr);
    assert_int_equal(units_of(device), 1);
    assert_int_equal(clRetainKernel((cl_kernel)queue), CL_INVALID_KERNEL);
    fill_on(device);
    close_context(nullptr);
}

TEST(settings_are_read_as_people_type_them)
{
    char *errors = RUN_SCENARIO(three_devices, "WEFT_DEVICES= CPU, cpu:own-memory cpu\r");
    assert_string_equal(errors, "");
    free(errors);
}

TEST(wrong_settings_get_a_message_and_the_default)
{
    char *errors = RUN_SCENARIO(one_cpu, "WEFT_THREADS=many", "WEFT_DEVICES=abacus", "WEFT_LOG=errors,gossip",
                                "WEFT_EFFORT=heroic");
    assert_contains(errors, "WEFT_THREADS is 'many'");
    assert_contains(errors, "WEFT_DEVICES is 'abacus'");
    assert_contains(errors, "WEFT_LOG is 'errors,gossip'");
    assert_contains(errors, "WEFT_EFFORT is 'heroic'");
    assert_contains(errors, "CL_INVALID_KERNEL: the handle is not a valid kernel");
    free(errors);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(partition), SCENARIO(build_for_parent), SCENARIO(three_devices),
                                         SCENARIO(one_cpu)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_check_their_buffers),
        cmocka_unit_test(both_extension_lists_agree),
        cmocka_unit_test(command_buffers_have_the_final_revision),
        cmocka_unit_test(serves_both_kinds_of_loader),
        cmocka_unit_test(a_context_outlives_its_handle_while_a_queue_needs_it),
        cmocka_unit_test(bad_properties_are_refused),
        cmocka_unit_test(a_build_for_a_device_serves_its_sub_devices),
        cmocka_unit_test(sub_devices_run_commands),
        cmocka_unit_test(settings_are_read_as_people_type_them),
        cmocka_unit_test(wrong_settings_get_a_message_and_the_default),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
