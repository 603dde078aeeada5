/* Pipes between kernels. */
#include "support/launch.h"

static const char source[] = SOURCE(kernel void put(global int *refused, write_only pipe int3 to) {
    int3 packet = (int3)(0, 1, 2) + (int)get_global_id(0);
    refused[packet.x] = write_pipe(to, &packet) != 0;
}) SOURCE(kernel void take(global int *taken, read_only pipe int3 from) {
    int3 packet;
    if (read_pipe(from, &packet) == 0 && packet.z == packet.x + 2)
        atomic_inc(&taken[packet.x]);
}) SOURCE(kernel void put_rows(global int *refused, write_only pipe int to) {
    reserve_id_t row = work_group_reserve_write_pipe(to, get_local_size(0));
    int id = get_global_id(0);
    refused[id] = !is_valid_reserve_id(row) || write_pipe(to, row, get_local_id(0), &id) != 0;
    if (is_valid_reserve_id(row))
        work_group_commit_write_pipe(to, row);
}) SOURCE(kernel void take_all(global int *out, read_only pipe int from) {
    reserve_id_t none = CLK_NULL_RESERVE_ID;
    uint count = out[0] = get_pipe_num_packets(from);
    out[1] = is_valid_reserve_id(none) || is_valid_reserve_id(reserve_read_pipe(from, count + 1));
    reserve_id_t all = reserve_read_pipe(from, count);
    for (uint i = 0; i < count; i++)
        read_pipe(from, all, i, &out[2 + i]);
    commit_read_pipe(from, all);
});

static cl_kernel kernel_on(const char *name, cl_mem pipe)
{
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", name);
    SET_ARGUMENT(kernel, 1, pipe);
    return kernel;
}

TEST(a_pipe_holds_exactly_its_capacity_as_it_wraps_around)
{
    enum { CAPACITY = 700, ITEMS = 1000 };
    cl_mem pipe = clCreatePipe(context, 0, sizeof(cl_int3), CAPACITY, nullptr, nullptr);
    cl_kernel put = kernel_on("put", pipe), take = kernel_on("take", pipe);
    for (int round = 0; round < 3; round++) {
        cl_int refused[ITEMS] = {}, taken[ITEMS] = {}, count = 0;
        launch_on(put, ITEMS, 0, refused, sizeof refused);
        launch_on(take, ITEMS, 0, taken, sizeof taken);
        for (int i = 0; i < ITEMS; i++) {
            assert_int_equal(taken[i], !refused[i]);
            count += taken[i];
        }
        assert_int_equal(count, CAPACITY);
    }
    OK(clReleaseKernel(put));
    OK(clReleaseKernel(take));
    RELEASE_MEMORY(pipe);
}

TEST(a_reservation_keeps_its_packets_together)
{
    enum { ROW = 10, ITEMS = 5 * ROW, FITTING = 3 * ROW };
    cl_mem pipe = clCreatePipe(context, 0, sizeof(cl_int), FITTING + ROW - 1, nullptr, nullptr);
    cl_kernel put = kernel_on("put_rows", pipe), take = kernel_on("take_all", pipe);
    cl_int refused[ITEMS] = {}, out[2 + ITEMS] = {};
    launch_on(put, ITEMS, ROW, refused, sizeof refused);
    launch_on(take, 1, 1, out, sizeof out);
    assert_int_equal(out[0], FITTING);
    assert_false(out[1]);
    for (int i = 0; i < FITTING; i++) {
        assert_int_equal(out[2 + i], out[2 + i - i % ROW] / ROW * ROW + i % ROW);
        assert_false(refused[out[2 + i]]);
    }
    OK(clReleaseKernel(put));
    OK(clReleaseKernel(take));
    RELEASE_MEMORY(pipe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_holds_exactly_its_capacity_as_it_wraps_around),
        cmocka_unit_test(a_reservation_keeps_its_packets_together),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
