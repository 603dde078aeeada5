/* Atomics in kernels, under contention from lanes and from threads. */
#include "support/launch.h"

enum { ITEMS = 20000, GROUP = 100 };

TEST(each_work_item_draws_its_own_ticket)
{
    static cl_uint data[1 + ITEMS];
    run_source(SOURCE(kernel void test(global uint * data) {
                   if (get_global_id(0) % 3)
                       data[1 + atomic_inc(data)]++;
               }),
               ITEMS, GROUP, data, sizeof data);
    assert_int_equal(data[0], ITEMS - (ITEMS + 2) / 3);
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(data[1 + i], i < data[0]);
}

TEST(lanes_that_collide_in_local_memory_all_count)
{
    cl_uint bins[7] = {}, expected[7] = {};
    run_source(SOURCE(kernel void test(global uint * bins) {
                   local uint own[7];
                   uint id = get_local_id(0), i = get_global_id(0);
                   if (id < 7)
                       own[id] = 0;
                   barrier(CLK_LOCAL_MEM_FENCE);
                   atomic_add(&own[i * i % 7], i);
                   barrier(CLK_LOCAL_MEM_FENCE);
                   if (id < 7)
                       atomic_add(&bins[id], own[id]);
               }),
               ITEMS, GROUP, bins, sizeof bins);
    for (cl_uint i = 0; i < ITEMS; i++)
        expected[i * i % 7] += i;
    assert_memory_equal(bins, expected, sizeof bins);
}

TEST(every_type_keeps_its_own_arithmetic)
{
    struct {
        cl_long sum;
        cl_double largest;
        cl_int signed_least;
        cl_uint unsigned_least;
        cl_float count;
    } data = {.unsigned_least = CL_UINT_MAX};
    run_source(SOURCE(
                   struct data {
                       atomic_long sum;
                       atomic_double largest;
                       atomic_int signed_least;
                       atomic_uint unsigned_least;
                       atomic_float count;
                   };
                   kernel void test(global struct data * data) {
                       int value = get_global_id(0) * 2 - 99;
                       atomic_fetch_add(&data->sum, 1L << 32);
                       atomic_fetch_max(&data->largest, value * 0.5);
                       atomic_fetch_min_explicit(&data->signed_least, value, memory_order_relaxed);
                       atomic_fetch_min_explicit(&data->unsigned_least, value, memory_order_acq_rel);
                       atomic_fetch_sub_explicit(&data->count, 1.0f, memory_order_relaxed, memory_scope_device);
                   }),
               ITEMS, GROUP, &data, sizeof data);
    assert_int_equal(data.sum, (cl_long)ITEMS << 32);
    assert_true(data.largest == ITEMS - 50.5);
    assert_int_equal(data.signed_least, -99);
    assert_int_equal(data.unsigned_least, 1);
    assert_true(data.count == -ITEMS);
}

/* Each adds one to data[1] for every work-item. */
static void count_with(const char *source)
{
    cl_int data[2] = {};
    run_source(source, ITEMS, GROUP, data, sizeof data);
    assert_int_equal(data[0], 0);
    assert_int_equal(data[1], ITEMS);
}

TEST(a_retry_loop_loses_no_update)
{
    count_with(SOURCE(kernel void test(global atomic_int * data) {
        int seen = atomic_load(&data[1]);
        while (!atomic_compare_exchange_weak(&data[1], &seen, seen + 1))
            continue;
    }));
}

TEST(a_spin_lock_does_not_hang_lanes_that_run_together)
{
    count_with(SOURCE(kernel void test(global int *data) {
        while (atomic_cmpxchg(data, 0, 1))
            continue;
        data[1]++;
        atomic_xchg(data, 0);
    }));
    count_with(SOURCE(kernel void test(global int *data) {
        for (bool done = false; !done;) {
            if (!atomic_flag_test_and_set((global atomic_flag *)data)) {
                data[1]++;
                atomic_flag_clear((global atomic_flag *)data);
                done = true;
            }
        }
    }));
}

TEST(a_local_spin_lock_works_between_barriers)
{
    count_with(SOURCE(kernel void test(global int *data) {
        local atomic_int lock;
        local int count;
        if (get_local_id(0) == 0) {
            atomic_init(&lock, 0);
            count = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        while (atomic_exchange_explicit(&lock, 1, memory_order_acquire, memory_scope_work_group))
            continue;
        count++;
        atomic_store_explicit(&lock, 0, memory_order_release, memory_scope_work_group);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            atomic_add(&data[1], count);
    }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_work_item_draws_its_own_ticket),
        cmocka_unit_test(lanes_that_collide_in_local_memory_all_count),
        cmocka_unit_test(every_type_keeps_its_own_arithmetic),
        cmocka_unit_test(a_retry_loop_loses_no_update),
        cmocka_unit_test(a_spin_lock_does_not_hang_lanes_that_run_together),
        cmocka_unit_test(a_local_spin_lock_works_between_barriers),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
