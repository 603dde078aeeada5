/* What work-items know of their group and do together, and what a generic pointer points to. */
#include "support/launch.h"

#include <string.h>

enum { MAX_ITEMS = 600 };

TEST(work_item_functions_take_any_dimension)
{
    cl_ulong data[4][4] = {{0}, {1}, {2}, {3}};
    run_source(SOURCE(kernel void test(global ulong4 * data) {
                   for (int i = 0; i < 4 && get_global_id(0) == 9; i++) {
                       uint d = data[i].x;
                       data[i] =
                           (ulong4)(get_global_id(d), get_local_size(d), get_enqueued_local_size(d), get_num_groups(d));
                   }
               }),
               10, 4, data, sizeof data);
    const cl_ulong expected[4][4] = {{9, 2, 4, 3}, {0, 1, 1, 1}, {0, 1, 1, 1}, {0, 1, 1, 1}};
    assert_memory_equal(data, expected, sizeof data);
}

static cl_long input(size_t i)
{
    return (cl_long)(i * 7919 % 201) - 100;
}

/* Collectives of different widths follow each other, since they share their scratch memory. */
TEST(collectives_agree_with_a_loop_for_any_group_size)
{
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global long8 * data) {
                                        long8 out;
                                        int value = data[get_global_id(0)].s0;
                                        out.s0 = work_group_scan_inclusive_add(value);
                                        out.s1 = work_group_reduce_add((double)value);
                                        out.s2 = work_group_scan_exclusive_max((long)value);
                                        out.s3 = work_group_reduce_min((float)value);
                                        out.s4 = work_group_broadcast(value, get_local_size(0) - 1);
                                        out.s5 = work_group_reduce_xor(value);
                                        out.s6 = !!work_group_any(value > 95);
                                        out.s7 = work_group_scan_exclusive_logical_and(value > -90);
                                        data[get_global_id(0)] = out;
                                    }),
                                    "-cl-std=CL3.0", "test");
    static const size_t sizes[] = {1, 13, 64, 275};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        static cl_long data[MAX_ITEMS][8];
        for (size_t i = 0; i < MAX_ITEMS; i++)
            data[i][0] = input(i);
        launch_on(kernel, MAX_ITEMS, sizes[s], data, sizeof data);
        for (size_t i = 0; i < MAX_ITEMS; i++) {
            cl_long expected[8] = {0, 0, CL_LONG_MIN, CL_LONG_MAX, 0, 0, 0, 1};
            for (size_t first = i - i % sizes[s], j = first; j < first + sizes[s] && j < MAX_ITEMS; j++) {
                cl_long value = input(j);
                expected[0] += j <= i ? value : 0;
                expected[1] += value;
                expected[2] = j < i && value > expected[2] ? value : expected[2];
                expected[3] = value < expected[3] ? value : expected[3];
                expected[4] = value;
                expected[5] ^= value;
                expected[6] |= value > 95;
                expected[7] &= j >= i || value > -90;
            }
            assert_memory_equal(data[i], expected, sizeof expected);
        }
    }
    OK(clReleaseKernel(kernel));
}

TEST(asynchronous_copies_gather_and_scatter)
{
    cl_short data[200][4], expected[200][4];
    for (size_t i = 0; i < 800; i++)
        data[i / 4][i % 4] = (cl_short)i;
    memcpy(expected, data, sizeof data);
    for (size_t i = 0; i < 33; i++)
        memcpy(expected[100 + i], data[3 * i], sizeof data[i]);
    run_source(SOURCE(kernel void test(global short3 * data) {
                   local short3 tile[33];
                   event_t event = async_work_group_strided_copy(tile, data, 33, 3, 0);
                   wait_group_events(1, &event);
                   event = async_work_group_copy(data + 100, tile, 33, 0);
                   wait_group_events(1, &event);
               }),
               10, 10, data, sizeof data);
    assert_memory_equal(data, expected, sizeof data);
}

TEST(a_block_copy_follows_both_strides)
{
    cl_int data[60];
    for (size_t i = 0; i < COUNT(data); i++)
        data[i] = (cl_int)i;
    run_source(SOURCE(kernel void test(global int *data) {
                   local int tile[12];
                   event_t event = async_work_group_copy_3D3D(tile, 0, data, 11, sizeof(int), 2, 3, 2, 5, 20, 2, 6, 0);
                   async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
                   event = async_work_group_copy_2D2D(data, 0, tile, 1, sizeof(int), 1, 6, 2, 1, event);
                   wait_group_events(1, &event);
               }),
               4, 4, data, sizeof data);
    assert_memory_equal(data, ((cl_int[]){12, 17, 22, 32, 37, 42, 6}), 7 * sizeof *data);
}

TEST(a_generic_pointer_knows_its_address_space)
{
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global int *data, local int *argument) {
                                        local int variable[4];
                                        int own[2] = {0}, kept[2] = {0}, id = get_global_id(0);
                                        int *choices[] = {data + id, argument + 1, variable + 3, own + 1, kept};
                                        int *pointer = choices[data[id]];
                                        barrier(CLK_LOCAL_MEM_FENCE);
                                        data[id] = (to_global(pointer) == pointer) +
                                                   2 * (to_local(pointer) == pointer) +
                                                   4 * (to_private(pointer) == pointer) +
                                                   8 * (get_fence(pointer) == CLK_LOCAL_MEM_FENCE);
                                    }),
                                    "-cl-std=CL3.0", "test");
    OK(clSetKernelArg(kernel, 1, 8, nullptr));
    cl_int data[40];
    for (size_t i = 0; i < COUNT(data); i++)
        data[i] = i % 5;
    launch_on(kernel, COUNT(data), 20, data, sizeof data);
    static const cl_int expected[] = {1, 10, 10, 4, 4};
    for (size_t i = 0; i < COUNT(data); i++)
        assert_int_equal(data[i], expected[i % 5]);
    OK(clReleaseKernel(kernel));
}

TEST(the_clock_advances_over_work)
{
    cl_ulong data[3] = {};
    run_source(SOURCE(kernel void test(volatile global ulong * data) {
                   data[0] = clock_read_device();
                   for (int i = 0; i < 10000; i++)
                       data[2]++;
                   data[1] = as_ulong(clock_read_hilo_device());
               }),
               1, 1, data, sizeof data);
    assert_true(data[0] != 0 && data[1] > data[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_item_functions_take_any_dimension),
        cmocka_unit_test(collectives_agree_with_a_loop_for_any_group_size),
        cmocka_unit_test(asynchronous_copies_gather_and_scatter),
        cmocka_unit_test(a_block_copy_follows_both_strides),
        cmocka_unit_test(a_generic_pointer_knows_its_address_space),
        cmocka_unit_test(the_clock_advances_over_work),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
