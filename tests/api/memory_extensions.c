/* SVM, USM, device addresses, content sizes, tensors and immutable objects. The last device has memory of its own. */
#include "support/capture.h"
#include "support/fixture.h"

#include <CL/cl_exp_tensor.h>
#include <CL/cl_ext_pocl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char follow_source[] = "kernel void follow(global ulong *table, global int *sum) {\n"
                                    "    global int *p = (global int *)table[0];\n"
                                    "    *sum += *p;\n"
                                    "    *p = -1;\n"
                                    "}";

static void run_one(cl_command_queue on, cl_kernel kernel)
{
    OK(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &(size_t){1}, nullptr, NO_EVENTS));
    OK(clFinish(on));
}

TEST(usm_is_found_from_any_pointer_into_it)
{
    enum { ALLOCATIONS = 300 };
    static const cl_uint types[] = {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL};
    char *pointers[ALLOCATIONS];
    for (size_t i = 0; i < ALLOCATIONS; i++) {
        cl_uint alignment = 1U << i % 23;
        size_t size = 1 + i * 997;
        if (i % 3 == 0)
            pointers[i] = EXTENSION(clHostMemAllocINTEL)(context, nullptr, size, alignment, nullptr);
        else if (i % 3 == 1)
            pointers[i] = EXTENSION(clDeviceMemAllocINTEL)(context, device, nullptr, size, alignment, nullptr);
        else
            pointers[i] = EXTENSION(clSharedMemAllocINTEL)(context, nullptr, nullptr, size, alignment, nullptr);
        assert_true(pointers[i] && (uintptr_t)pointers[i] % alignment == 0);
    }
    typeof(&clGetMemAllocInfoINTEL) ask = EXTENSION(clGetMemAllocInfoINTEL);
    for (size_t i = 0; i < ALLOCATIONS; i++) {
        char *last = pointers[i] + i * 997, *base;
        cl_uint type;
        OK(ask(context, last, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, nullptr));
        OK(ask(context, last, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, nullptr));
        assert_true(base == pointers[i] && type == types[i % 3]);
        OK(ask(context, last + 1, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, nullptr));
        assert_int_equal(type, CL_MEM_TYPE_UNKNOWN_INTEL);
        assert_int_equal(EXTENSION(clEnqueueMemFillINTEL)(queue, last, "", 1, 2, NO_EVENTS), CL_INVALID_VALUE);
        OK(EXTENSION(clEnqueueMemFillINTEL)(queue, base, "", 1, last + 1 - base, NO_EVENTS));
        assert_int_equal(EXTENSION(clMemFreeINTEL)(context, base + 1), CL_INVALID_VALUE);
        OK(EXTENSION(clMemBlockingFreeINTEL)(context, base));
        assert_int_equal(EXTENSION(clMemFreeINTEL)(context, base), CL_INVALID_VALUE);
    }
    cl_int error;
    assert_null(EXTENSION(clHostMemAllocINTEL)(context, nullptr, 8, 24, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

TEST(kernels_follow_pointers_through_svm_and_a_buffer_over_it)
{
    cl_command_queue other = make_queue(devices[device_count - 1], 0);
    cl_kernel follow = build_kernel(follow_source, "", "follow");
    void **table = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *table, 0);
    int *numbers = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof *numbers, 0);
    cl_mem sum = make_buffer(CL_MEM_USE_HOST_PTR, sizeof *numbers, numbers);
    *table = &numbers[1];
    numbers[0] = 3;
    numbers[1] = 4;
    OK(clSetKernelArgSVMPointer(follow, 0, table));
    SET_ARGUMENT(follow, 1, sum);
    run_one(other, follow);
    assert_true(numbers[0] == 7 && numbers[1] == -1);
    OK(clReleaseMemObject(sum));
    OK(clEnqueueSVMFree(other, 2, (void *[]){table, numbers}, nullptr, nullptr, NO_EVENTS));
    OK(clFinish(other));
    OK(clReleaseKernel(follow));
    OK(clReleaseCommandQueue(other));
}

TEST(svm_rectangles_are_filled_and_copied)
{
    char *grid = clSVMAlloc(context, 0, 12, 0), found[] = "........";
    typeof(&clEnqueueSVMMemFillRectPOCL) fill = EXTENSION(clEnqueueSVMMemFillRectPOCL);
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, grid, "0123456789ab", 12, NO_EVENTS));
    OK(fill(queue, grid, (size_t[]){1, 1, 0}, (size_t[]){2, 2, 1}, 4, 0, "xy", 2, 0, NO_EVENTS));
    assert_int_equal(fill(queue, grid, nullptr, (size_t[]){2, 4, 1}, 4, 0, "xy", 2, 0, NO_EVENTS), CL_INVALID_VALUE);
    assert_int_equal(fill(queue, grid, nullptr, (size_t[]){3, 1, 1}, 4, 0, "xy", 2, 0, NO_EVENTS), CL_INVALID_VALUE);
    OK(EXTENSION(clEnqueueSVMMemcpyRectPOCL)(queue, CL_TRUE, found, grid, nullptr, (size_t[]){0, 0, 0},
                                             (size_t[]){2, 3, 1}, 3, 0, 4, 0, NO_EVENTS));
    assert_string_equal(found, "01.4x.8x");
    clSVMFree(context, grid);
}

static cl_mem_device_address_ext last_address(cl_mem buffer)
{
    cl_mem_device_address_ext addresses[8];
    OK(clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, sizeof addresses, addresses, nullptr));
    return addresses[device_count - 1];
}

TEST(buffers_reached_by_address_stay_coherent)
{
    cl_command_queue other = make_queue(devices[device_count - 1], 0);
    cl_kernel follow = build_kernel(follow_source, "", "follow");
    cl_mem_properties addressed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    int numbers[64] = {[33] = 5}, sums[2] = {0, 10};
    cl_mem target =
        clCreateBufferWithProperties(context, addressed, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, nullptr);
    cl_mem sum =
        clCreateBuffer(context, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT | CL_MEM_COPY_HOST_PTR, sizeof sums, sums, nullptr);
    cl_mem part = clCreateSubBuffer(target, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){132, 8}, nullptr);
    cl_mem_device_address_ext address = last_address(part);
    assert_int_equal(address, last_address(target) + 132);
    cl_mem table = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof address, &address);
    assert_int_equal(clGetMemObjectInfo(table, CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, nullptr), CL_INVALID_OPERATION);

    SET_ARGUMENT(follow, 0, table);
    OK(EXTENSION(clSetKernelArgDevicePointerEXT)(follow, 1, last_address(sum) + sizeof(int)));
    OK(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof address, &address));
    run_one(other, follow);
    read_buffer(sum, sizeof sums, sums);
    read_buffer(target, sizeof numbers, numbers);
    assert_true(sums[1] == 15 && numbers[33] == -1);
    RELEASE_MEMORY(target, sum, part, table);
    OK(clReleaseKernel(follow));
    OK(clReleaseCommandQueue(other));
}

static size_t count_of(const unsigned char *bytes, size_t size, unsigned char value)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == value;
    return count;
}

TEST(copies_and_migrations_stop_at_the_content_size)
{
    enum { SIZE = 256 };
    cl_command_queue other = make_queue(devices[device_count - 1], 0);
    unsigned char bytes[SIZE];
    memset(bytes, 1, SIZE);
    cl_mem from = make_buffer(CL_MEM_COPY_HOST_PTR, SIZE, bytes), to = make_buffer(0, SIZE, nullptr);
    cl_mem counter = make_buffer(0, 8, nullptr), tiny = make_buffer(0, 7, nullptr);
    assert_int_equal(EXTENSION(clSetContentSizeBufferPoCL)(from, tiny), CL_INVALID_VALUE);
    OK(EXTENSION(clSetContentSizeBufferPoCL)(from, counter));

    start_capture(STDERR_FILENO);
    cl_event gate = make_user_event();
    OK(clEnqueueFillBuffer(other, to, "", 1, 0, SIZE, 1, &gate, nullptr));
    OK(clEnqueueFillBuffer(other, counter, &(cl_ulong){128}, 8, 0, 8, NO_EVENTS));
    OK(clEnqueueCopyBuffer(other, from, to, 100, 0, 100, NO_EVENTS));
    OK(clEnqueueCopyBuffer(other, from, to, 128, 200, 50, NO_EVENTS));
    OK(clEnqueueMigrateMemObjects(other, 1, &from, 0, NO_EVENTS));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(other));
    char *log = read_capture();
    assert_true(strstr(log, "migrated 28 bytes at offset 100") && strstr(log, "migrated 100 bytes at offset 0"));
    assert_null(strstr(log, "at offset 128"));
    free(log);
    read_buffer(to, SIZE, bytes);
    assert_true(count_of(bytes, 28, 1) == 28 && count_of(bytes, SIZE, 1) == 28);

    OK(clReleaseMemObject(counter));
    OK(clEnqueueCopyBuffer(other, from, to, 0, 0, SIZE, NO_EVENTS));
    OK(clEnqueueReadBuffer(other, to, CL_TRUE, 0, SIZE, bytes, NO_EVENTS));
    assert_int_equal(count_of(bytes, SIZE, 1), SIZE);
    RELEASE_MEMORY(from, to, tiny);
    OK(clReleaseEvent(gate));
    OK(clReleaseCommandQueue(other));
}

/* The size of a view, or its error code. */
static long view_size(cl_mem parent, cl_tensor_desc_exp tensor)
{
    cl_int error;
    cl_mem view = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_TENSOR_VIEW_EXP,
                                    &(cl_tensor_view_exp){128, &tensor}, &error);
    if (!view)
        return error;
    size_t size;
    OK(clGetMemObjectInfo(view, CL_MEM_SIZE, sizeof size, &size, nullptr));
    OK(clReleaseMemObject(view));
    return (long)size;
}

TEST(tensors_have_the_size_of_their_type_and_layout)
{
    static const long sizes_of_15[CL_TENSOR_DTYPE_LAST + 1] = {
        CL_INVALID_PROPERTY, 8, 15, 30, 60, 120, 8, 15, 30, 60, 120, 15, 15, 30, 60, 120, 30, 120, 240,
        CL_INVALID_PROPERTY};
    cl_tensor_layout_blas_pitched_exp layout = {{2, 0}, {8, 16}};
    cl_tensor_desc_exp tensor = {3,       CL_TENSOR_DTYPE_FP64_EXP,         {0}, {1, 3, 5},
                                 &layout, CL_TENSOR_LAYOUT_BLAS_PITCHED_EXP};
    cl_int error;
    cl_mem_properties properties[] = {CL_MEM_TENSOR_EXP, (uintptr_t)&tensor, 0};
    cl_mem parent = clCreateBufferWithProperties(context, properties, 0, 0, nullptr, &error);
    OK(error);

    assert_int_equal(view_size(parent, tensor), CL_INVALID_VALUE);
    tensor.dtype = CL_TENSOR_DTYPE_FP32_EXP;
    assert_int_equal(view_size(parent, tensor), 3 * 16 * 4);
    layout.leading_strides[0] = 4;
    assert_int_equal(view_size(parent, tensor), CL_INVALID_PROPERTY);
    tensor.layout_type = CL_TENSOR_LAYOUT_BLAS_EXP;
    for (tensor.dtype = 0; tensor.dtype < COUNT(sizes_of_15); tensor.dtype++)
        assert_int_equal(view_size(parent, tensor), sizes_of_15[tensor.dtype]);
    tensor.dtype = CL_TENSOR_DTYPE_UINT8_EXP;
    tensor.shape[0] = tensor.shape[1] = UINT64_C(1) << 32;
    assert_int_equal(view_size(parent, tensor), CL_INVALID_VALUE);
    layout.leading_dims[1] = 2;
    assert_int_equal(view_size(parent, tensor), CL_INVALID_PROPERTY);
    OK(clReleaseMemObject(parent));
}

TEST(immutable_objects_refuse_every_write)
{
    char text[256] = "fixed";
    cl_mem parent = make_buffer(CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR, sizeof text, text);
    cl_mem view =
        clCreateSubBuffer(parent, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 8}, nullptr);
    cl_int error;
    assert_int_equal(clEnqueueWriteBuffer(queue, view, CL_TRUE, 0, 1, "x", NO_EVENTS), CL_INVALID_OPERATION);
    assert_int_equal(clEnqueueFillBuffer(queue, view, "x", 1, 0, 1, NO_EVENTS), CL_INVALID_OPERATION);
    assert_int_equal(clEnqueueCopyBuffer(queue, parent, view, 128, 0, 1, NO_EVENTS), CL_INVALID_OPERATION);
    assert_null(clEnqueueMapBuffer(queue, view, CL_TRUE, CL_MAP_WRITE, 0, 1, NO_EVENTS, &error));
    assert_int_equal(error, CL_INVALID_OPERATION);
    memset(text, 0, sizeof text);
    read_buffer(view, 8, text);
    assert_string_equal(text, "fixed");
    RELEASE_MEMORY(view, parent);
}

int main(void)
{
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory", 0);
    setenv("WEFT_LOG", "memory", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usm_is_found_from_any_pointer_into_it),
        cmocka_unit_test(kernels_follow_pointers_through_svm_and_a_buffer_over_it),
        cmocka_unit_test(svm_rectangles_are_filled_and_copied),
        cmocka_unit_test(buffers_reached_by_address_stay_coherent),
        cmocka_unit_test_teardown(copies_and_migrations_stop_at_the_content_size, stop_capture),
        cmocka_unit_test(tensors_have_the_size_of_their_type_and_layout),
        cmocka_unit_test(immutable_objects_refuse_every_write),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
