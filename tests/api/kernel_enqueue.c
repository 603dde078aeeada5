/* Device queues, and kernels that enqueue kernels. */
#include "support/launch.h"

enum { ON_DEVICE = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

static cl_command_queue default_queue;

static int open_default_queue(void **state)
{
    (void)state;
    default_queue = make_queue(device, ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    return 0;
}

static int close_default_queue(void **state)
{
    (void)state;
    return clReleaseCommandQueue(default_queue);
}

static cl_command_queue current_default(void)
{
    cl_command_queue found;
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT, sizeof found, &found, nullptr));
    return found;
}

TEST(a_device_has_one_default_queue_which_can_be_replaced)
{
    cl_command_queue again = make_queue(device, ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    assert_ptr_equal(again, default_queue);
    OK(clReleaseCommandQueue(again));
    assert_ptr_equal(current_default(), default_queue);
    assert_int_equal(clEnqueueMarkerWithWaitList(default_queue, NO_EVENTS), CL_INVALID_COMMAND_QUEUE);
    assert_int_equal(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_COMMAND_QUEUE);

    cl_command_queue other = make_queue(device, ON_DEVICE);
    OK(clSetDefaultDeviceCommandQueue(context, device, other));
    assert_ptr_equal(current_default(), other);
    OK(clReleaseCommandQueue(other));
    assert_null(current_default());
}

TEST(without_a_queue_enqueueing_fails)
{
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global int *out) {
                                        queue_t own = get_default_queue(), none = CLK_NULL_QUEUE;
                                        out[0] = own == CLK_NULL_QUEUE && 0 == own && own == NULL && own == none;
                                        out[1] = enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{
                                          out[2] = 1;
                                        });
                                    }),
                                    "-cl-std=CL3.0", "test");
    cl_int out[3] = {};
    launch_on(kernel, 1, 1, out, sizeof out);
    assert_memory_equal(out, ((cl_int[]){1, -101, 0}), sizeof out);
    OK(clReleaseKernel(kernel));
}

TEST(each_work_item_launches_a_group_with_its_own_captures)
{
    enum { PARENTS = 40 };
    cl_int sums[PARENTS] = {};
    run_source(SOURCE(kernel void test(global int *sums) {
                   int parent = get_global_id(0), count = parent + 1;
                   enqueue_kernel(
                       get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(100, count, count),
                       ^(local void *memory) {
                         local int *ids = memory;
                         ids[get_local_id(0)] = get_global_id(0);
                         barrier(CLK_LOCAL_MEM_FENCE);
                         atomic_add(&sums[parent], ids[count - 1 - get_local_id(0)]);
                       },
                       (uint)(count * sizeof(int)));
               }),
               PARENTS, 0, sums, sizeof sums);
    for (int i = 0; i < PARENTS; i++)
        assert_int_equal(sums[i], (i + 1) * 100 + i * (i + 1) / 2);
}

TEST(a_kernel_is_complete_only_with_all_its_descendants)
{
    cl_int depth = 0;
    run_source(SOURCE(void descend(global int *depth) {
                   if (++*depth < 20000)
                       enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
                         descend(depth);
                       });
               }) SOURCE(kernel void test(global int *depth) { descend(depth); }),
               1, 1, &depth, sizeof depth);
    assert_int_equal(depth, 20000);
}

/* Neither kernel is compiled for the image's format, and the child's local memory is where the parent's arguments were.
 */
TEST(a_block_may_capture_an_image)
{
    cl_uchar pixels[2][4] = {{0, 255, 0, 51}, {255, 255, 0, 51}};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_BGRA, CL_UNORM_INT8}, &shape,
                                 pixels, nullptr);
    cl_kernel kernel = build_kernel(
        SOURCE(kernel void test(global float4 * out, image2d_t image, sampler_t sampler, local int *spare) {
            enqueue_kernel(
                get_default_queue(), 0, ndrange_1D(1),
                ^(local void *memory) {
                  for (int i = 0; i < 4096; i++)
                      ((volatile local int *)memory)[i] = 0;
                  barrier(CLK_LOCAL_MEM_FENCE);
                  *out = read_imagef(image, sampler, (float2)(0.75f, 0.5f));
                },
                16384u);
        }),
        "-cl-std=CL3.0", "test");
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, nullptr);
    SET_ARGUMENT(kernel, 1, image);
    SET_ARGUMENT(kernel, 2, sampler);
    OK(clSetKernelArg(kernel, 3, sizeof(cl_int), nullptr));
    cl_float colour[4] = {}, expected[4] = {0, 1, 0.25f, 0.2f};
    launch_on(kernel, 1, 1, colour, sizeof colour);
    for (int c = 0; c < 4; c++)
        assert_float_equal(colour[c], expected[c], 1e-6);
    OK(clReleaseSampler(sampler));
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(image);
}

TEST(events_order_children)
{
    cl_ulong out[3] = {};
    run_source(SOURCE(kernel void test(global ulong * out) {
                   queue_t queue = get_default_queue();
                   clk_event_t gate = create_user_event(), second, marker;
                   enqueue_kernel(queue, 0, ndrange_1D(1), 1, &gate, &second, ^{
                     enqueue_kernel(queue, 0, ndrange_1D(1), ^{
                       *out = *out * 10 + 2;
                     });
                   });
                   capture_event_profiling_info(second, CLK_PROFILING_COMMAND_EXEC_TIME, out + 1);
                   enqueue_marker(queue, 1, &second, &marker);
                   enqueue_kernel(queue, 0, ndrange_1D(1), 1, &marker, NULL, ^{
                     *out = *out * 10 + 3;
                   });
                   enqueue_kernel(queue, 0, ndrange_1D(1), ^{
                     *out = 1;
                     set_user_event_status(gate, CL_COMPLETE);
                     release_event(gate);
                   });
                   release_event(second);
                   release_event(marker);
               }),
               1, 1, out, sizeof out);
    assert_int_equal(out[0], 123);
    assert_in_range(out[1], 1, out[2] - 1);
}

TEST(a_parent_is_profiled)
{
    cl_kernel kernel =
        build_kernel("kernel void test(void) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }",
                     "-cl-std=CL3.0", "test");
    cl_command_queue profiled = make_queue(device, CL_QUEUE_PROFILING_ENABLE);
    cl_event event;
    OK(clEnqueueTask(profiled, kernel, 0, nullptr, &event));
    OK(clFinish(profiled));
    cl_ulong times[3];
    for (int i = 0; i < 3; i++)
        OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_SUBMIT + i, sizeof *times, &times[i], nullptr));
    assert_in_range(times[1], times[0], times[2]);
    OK(clReleaseEvent(event));
    OK(clReleaseCommandQueue(profiled));
    OK(clReleaseKernel(kernel));
}

TEST(a_failed_or_forgotten_user_event_fails_the_command)
{
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global int *ran, int sets) {
                                        clk_event_t gate = create_user_event();
                                        enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 1, &gate, NULL, ^{
                                          *ran = 1;
                                        });
                                        if (sets)
                                            set_user_event_status(gate, -1);
                                    }),
                                    "-cl-std=CL3.0", "test");
    cl_int ran = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof ran, &ran);
    SET_ARGUMENT(kernel, 0, buffer);
    for (cl_int sets = 0; sets < 2; sets++) {
        cl_event event;
        SET_ARGUMENT(kernel, 1, sets);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){1}, nullptr, 0, nullptr, &event));
        assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        OK(clReleaseEvent(event));
    }
    read_buffer(buffer, sizeof ran, &ran);
    assert_false(ran);
    RELEASE_MEMORY(buffer);
    OK(clReleaseKernel(kernel));
}

#define WITH_QUEUE(test) cmocka_unit_test_setup_teardown(test, open_default_queue, close_default_queue)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_QUEUE(a_device_has_one_default_queue_which_can_be_replaced),
        cmocka_unit_test(without_a_queue_enqueueing_fails),
        WITH_QUEUE(each_work_item_launches_a_group_with_its_own_captures),
        WITH_QUEUE(a_kernel_is_complete_only_with_all_its_descendants),
        WITH_QUEUE(a_block_may_capture_an_image),
        WITH_QUEUE(events_order_children),
        WITH_QUEUE(a_parent_is_profiled),
        WITH_QUEUE(a_failed_or_forgotten_user_event_fails_the_command),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
