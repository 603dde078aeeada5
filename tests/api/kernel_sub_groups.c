/* Sub-group functions, in groups whose last sub-group is short and in divergent code. */
#include "support/launch.h"

#include <stdio.h>

enum { GROUP = 75, ITEMS = 2 * GROUP };

static cl_int input(size_t i)
{
    return (cl_int)(i * 7919 % 201) - 100;
}

/* One work-item's sub-group: the items from `first` up to `end`. */
struct sub_group {
    size_t first, end;
};

static struct sub_group sub_group_of(size_t item, size_t size)
{
    size_t first = item - item % GROUP % size, group_end = item - item % GROUP + GROUP;
    return (struct sub_group){first, first + size < group_end ? first + size : group_end};
}

/* Runs `body` with `value` as input and `out` as output, and returns the sub-group size. */
static size_t run(const char *attribute, const char *body, cl_int (*data)[8])
{
    char source[2000];
    snprintf(source, sizeof source,
             "%s kernel void test(global int8 *data) {"
             "    int8 out = 0; int value = data[get_global_id(0)].s0; %s data[get_global_id(0)] = out; }",
             attribute, body);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", "test");
    for (size_t i = 0; i < ITEMS; i++)
        data[i][0] = input(i);
    launch_on(kernel, ITEMS, GROUP, data, ITEMS * sizeof *data);
    size_t group = GROUP, size;
    OK(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group, &group,
                               sizeof size, &size, nullptr));
    OK(clReleaseKernel(kernel));
    return size;
}

static size_t check_whole_sub_groups(const char *attribute)
{
    cl_int data[ITEMS][8];
    size_t size = run(attribute,
                      "out = (int8)(get_sub_group_size(), get_sub_group_id(), get_num_sub_groups(),"
                      "    sub_group_reduce_add((float)value), sub_group_scan_exclusive_min((char)value),"
                      "    sub_group_broadcast((long2)(0, value), 0u).y, !!sub_group_any(value > 90),"
                      "    sub_group_shuffle(value, get_sub_group_size() - 1 - get_sub_group_local_id()));",
                      data);
    for (size_t i = 0; i < ITEMS; i++) {
        struct sub_group own = sub_group_of(i, size);
        cl_int expected[8] = {own.end - own.first,
                              i % GROUP / size,
                              (GROUP + size - 1) / size,
                              0,
                              CL_CHAR_MAX,
                              input(own.first),
                              0,
                              input(own.end - 1 - (i - own.first))};
        for (size_t j = own.first; j < own.end; j++) {
            expected[3] += input(j);
            expected[4] = j < i && input(j) < expected[4] ? input(j) : expected[4];
            expected[6] |= input(j) > 90;
        }
        assert_memory_equal(data[i], expected, sizeof expected);
    }
    return size;
}

TEST(sub_groups_match_the_size_that_the_api_reports)
{
    assert_true(check_whole_sub_groups("") > 1);
}

TEST(a_kernel_may_require_a_size)
{
    assert_int_equal(check_whole_sub_groups("__attribute__((intel_reqd_sub_group_size(32)))"), 32);
}

TEST(only_active_work_items_take_part)
{
    cl_int data[ITEMS][8];
    size_t size = run("",
                      "if (value > 0) out = (int8)(sub_group_ballot(value & 1).x, sub_group_elect(),"
                      "    sub_group_broadcast_first(value), sub_group_non_uniform_reduce_max(-value),"
                      "    sub_group_non_uniform_scan_inclusive_xor(value), sub_group_clustered_reduce_add(value, 4u),"
                      "    sub_group_non_uniform_scan_exclusive_logical_and(value > 20), 0);",
                      data);
    for (size_t i = 0; i < ITEMS; i++) {
        struct sub_group own = sub_group_of(i, size);
        cl_int expected[8] = {0, 1, 0, CL_INT_MIN, 0, 0, 1}, idle[8] = {};
        for (size_t j = own.first; j < own.end; j++) {
            cl_int value = input(j);
            if (value <= 0)
                continue;
            expected[0] |= (cl_uint)(value & 1) << (j - own.first);
            expected[1] &= j >= i;
            expected[2] = expected[2] ? expected[2] : value;
            expected[3] = -value > expected[3] ? -value : expected[3];
            expected[4] ^= j <= i ? value : 0;
            expected[5] += (j - own.first) / 4 == (i - own.first) / 4 ? value : 0;
            expected[6] &= j >= i || value > 20;
        }
        assert_memory_equal(data[i], input(i) > 0 ? expected : idle, sizeof expected);
    }
}

/* Each sub-group waits for the next, which is the opposite of the order in which they start. */
TEST(a_sub_group_may_wait_for_another)
{
    cl_int data[ITEMS][8];
    size_t size = run("",
                      "local atomic_int turn; int own[9];"
                      "for (int i = 0; i < 9; i++) own[i] = value + i;"
                      "if (get_local_id(0) == 0) atomic_init(&turn, get_num_sub_groups() - 1);"
                      "barrier(CLK_LOCAL_MEM_FENCE);"
                      "if (sub_group_elect()) while (atomic_load(&turn) != get_sub_group_id());"
                      "out.s0 = sub_group_reduce_add(1); out.s1 = own[value & 7];"
                      "if (sub_group_elect()) atomic_fetch_sub(&turn, 1);"
                      "barrier(CLK_LOCAL_MEM_FENCE); out.s2 = atomic_load(&turn);",
                      data);
    for (size_t i = 0; i < ITEMS; i++) {
        struct sub_group own = sub_group_of(i, size);
        cl_int expected[8] = {own.end - own.first, input(i) + (input(i) & 7), -1};
        assert_memory_equal(data[i], expected, sizeof expected);
    }
}

TEST(waiting_needs_no_barrier_and_no_collective)
{
    cl_int data[1 + 64] = {};
    run_source(SOURCE(kernel void test(global int *data) {
                   int own[9], id = get_local_id(0);
                   for (int i = 0; i < 9; i++)
                       own[(i + id) % 9] = id;
                   if (get_sub_group_id() == get_num_sub_groups() - 1)
                       atomic_xchg(data, 3);
                   while (atomic_or(data, 0) != 3)
                       continue;
                   data[1 + id] = own[atomic_or(data, 0)];
               }),
               64, 64, data, sizeof data);
    for (int i = 0; i < 64; i++)
        assert_int_equal(data[1 + i], i);
}

/* The counters are guarded by locks alone, and each collective must still see its whole sub-group. */
TEST(lanes_take_a_lock_in_turn_between_collectives)
{
    static const char *const bodies[] = {
        "int n = sub_group_reduce_add(3); LOCK(0); *count += 3; UNLOCK(0); own = sub_group_reduce_max(n);",
        "for (int i = 0; i < *rounds; i++) { LOCK(0); ++*count; UNLOCK(0); own += sub_group_reduce_add(1); }",
        "own = sub_group_reduce_add(3); for (int i = 0; i < *rounds; i++) { LOCK(0); ++*count; UNLOCK(0); }",
        "if (id & 1) { LOCK(0); LOCK(1); *count += 2; UNLOCK(1); UNLOCK(0); } else { LOCK(1); *count += 4; UNLOCK(1); }"
        "barrier(CLK_GLOBAL_MEM_FENCE); own = sub_group_reduce_add(3);",
        "LOCK(0); if (*rounds == 3) { *count += 3; UNLOCK(0); } else { UNLOCK(0); own = sub_group_reduce_add(id); }"
        "own += sub_group_reduce_add(2); LOCK(1); UNLOCK(1); own += sub_group_reduce_add(1);",
    };
    for (size_t i = 0; i < COUNT(bodies); i++) {
        char source[1000];
        snprintf(source, sizeof source,
                 "#define LOCK(n) while (atomic_cmpxchg(data + n, 0, 1))\n"
                 "#define UNLOCK(n) atomic_xchg(data + n, 0)\n"
                 "kernel void test(global int *data) {"
                 "    global int *count = data + 2, *rounds = data + 3; int id = get_global_id(0), own = 0;"
                 "    %s data[4 + id] = own - 3 * get_sub_group_size() + id; }",
                 bodies[i]);
        cl_int data[4 + ITEMS] = {[3] = 3};
        run_source(source, ITEMS, GROUP, data, sizeof data);
        assert_int_equal(data[2], 3 * ITEMS);
        for (int id = 0; id < ITEMS; id++)
            assert_int_equal(data[4 + id], id);
    }
}

TEST(intel_blocks_and_shuffles_work_in_opencl_c_1_2)
{
    cl_kernel kernel =
        build_kernel(SOURCE(__attribute__((intel_reqd_sub_group_size(8))) kernel void test(global uint * data) {
                         data += get_sub_group_id() * 16;
                         uint2 rows = intel_sub_group_block_read2(data);
                         intel_sub_group_block_write2(data, (uint2)(intel_sub_group_shuffle_down(rows.x, rows.y, 3),
                                                                    intel_sub_group_shuffle_up(rows.x, rows.y, 2)));
                     }),
                     "", "test");
    cl_uint data[64];
    for (cl_uint i = 0; i < COUNT(data); i++)
        data[i] = i;
    launch_on(kernel, 32, 32, data, sizeof data);
    for (cl_uint i = 0; i < COUNT(data); i++)
        assert_int_equal(data[i], i % 16 < 8 ? i + 3 : i - 2);
    OK(clReleaseKernel(kernel));
}

TEST(intel_image_blocks_are_raw_rows_that_clamp)
{
    cl_uint pixels[2][6] = {{10, 11, 12, 13, 14, 15}, {20, 21, 22, 23, 24, 25}};
    cl_int error;
    cl_mem image = clCreateImage(
        context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 6, .image_height = 2}, pixels, &error);
    OK(error);
    cl_kernel kernel = build_kernel(
        SOURCE(__attribute__((intel_reqd_sub_group_size(8))) kernel void test(global uint2 * data, image2d_t image) {
            data[get_global_id(0)] = intel_sub_group_block_read2(image, (int2)(-4, 0));
        }),
        "", "test");
    SET_ARGUMENT(kernel, 1, image);
    cl_uint data[8][2] = {{0}};
    launch_on(kernel, 8, 8, data, sizeof data);
    const cl_uint expected[8][2] = {{10, 20}, {10, 20}, {11, 21}, {12, 22}, {13, 23}, {14, 24}, {15, 25}, {15, 25}};
    assert_memory_equal(data, expected, sizeof data);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sub_groups_match_the_size_that_the_api_reports),
        cmocka_unit_test(a_kernel_may_require_a_size),
        cmocka_unit_test(only_active_work_items_take_part),
        cmocka_unit_test(a_sub_group_may_wait_for_another),
        cmocka_unit_test(waiting_needs_no_barrier_and_no_collective),
        cmocka_unit_test(lanes_take_a_lock_in_turn_between_collectives),
        cmocka_unit_test(intel_blocks_and_shuffles_work_in_opencl_c_1_2),
        cmocka_unit_test(intel_image_blocks_are_raw_rows_that_clamp),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
