/* Kernels and ranges of the kinds that users report crashes and wrong results for, at each effort. */
#include "support/launch.h"
#include "support/scenario.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ITEMS = 192, GROUP = 48 };

static int values[ITEMS];

static void run_on_ids(const char *source)
{
    for (int i = 0; i < ITEMS; i++)
        values[i] = i;
    run_source(source, ITEMS, GROUP, values, sizeof values);
}

static void barriers_beside_traps(void)
{
    run_on_ids(SOURCE(kernel void test(global int *p) {
        local int shared[48];
        int id = get_local_id(0), x = p[get_global_id(0)];
        for (int round = 0; round < 3; round++) {
            if (x < 0)
                __builtin_trap();
            shared[id] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            switch (x >> 20) {
            case 0: x = shared[47 - id] + 1; break;
            case 1: barrier(CLK_LOCAL_MEM_FENCE); __builtin_trap();
            default: __builtin_unreachable();
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        p[get_global_id(0)] = x;
    }));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(values[i], i / GROUP * GROUP + GROUP - 1 - i % GROUP + 3);
}

static void irreducible_flow(void)
{
    run_on_ids(SOURCE(kernel void test(global int *p) {
        int x = p[get_global_id(0)], turns = 0;
        if (x & 1)
            goto odd;
    even:
        x += 3;
    odd:
        x *= 2;
        if (x < 1000)
            goto even;
        /* Again with barriers, which whole groups must reach together. */
        if (get_group_id(0) & 1)
            goto second;
    first:
        barrier(CLK_LOCAL_MEM_FENCE);
        x += 10000;
    second:
        barrier(CLK_LOCAL_MEM_FENCE);
        if (++turns < 3)
            goto first;
        p[get_global_id(0)] = x;
    }));
    for (int i = 0; i < ITEMS; i++) {
        int x = (i & 1 ? i : i + 3) * 2;
        while (x < 1000)
            x = (x + 3) * 2;
        assert_int_equal(values[i], x + (i / GROUP & 1 ? 20000 : 30000));
    }
}

/* The lanes with a divisor of 0 or -1 get any value, and must not disturb the others. */
static void division_without_a_result(void)
{
    run_on_ids(SOURCE(kernel void test(global int *p) {
        int id = p[get_global_id(0)], d = id % 5 - 1, n = INT_MIN + id / 100, zero = get_global_offset(0);
        long wide = LONG_MIN + id / 100;
        uint sum = (uint)(n / d) + n % d + (uint)(wide / d) + wide % d + (uint)n / d + ((int4)n / (int4)d).z;
        p[get_global_id(0)] = d > 0 ? sum : sum + n / zero + INT_MIN % (zero - 1) + id / 0;
    }));
    for (int i = 0; i < ITEMS; i++) {
        int d = i % 5 - 1, n = INT_MIN + i / 100;
        int64_t wide = INT64_MIN + i / 100;
        if (d > 0)
            assert_int_equal((unsigned)values[i],
                             (unsigned)(2u * (n / d) + n % d + (unsigned)(wide / d) + wide % d + (unsigned)n / d));
    }
}

static void indices_that_wrap(void)
{
    run_on_ids(SOURCE(kernel void test(global int *p) {
        local int table[256];
        uint id = get_local_id(0), far = id + 0xfffffff0u + p[get_global_id(0)] / 1000;
        for (uint i = id; i < 256; i += 48)
            table[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_global_id(0)] = table[(uchar)(id + 235)] + 1000 * table[far + 16] + 100000 * (far < 100 ? table[far] : 0);
    }));
    for (int i = 0; i < ITEMS; i++) {
        int id = i % GROUP;
        assert_int_equal(values[i], (id + 235) % 256 + 1000 * id + 100000 * (id >= 16 ? id - 16 : 0));
    }
}

static void a_struct_argument_that_one_item_changes(void)
{
    cl_kernel kernel = build_kernel("typedef struct { int words[8]; } pack;\n"
                                    "kernel void test(global int *p, pack s) {\n"
                                    "    int id = get_global_id(0);\n"
                                    "    if (id == 5) s.words[6] = -1, s.words[id] = -2;\n"
                                    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                    "    p[id] = s.words[id % 8] + 100 * s.words[6];\n"
                                    "}\n",
                                    "", "test");
    const int words[] = {0, 1, 2, 3, 4, 5, 6, 7};
    OK(clSetKernelArg(kernel, 1, sizeof words, words));
    for (int launch = 0; launch < 2; launch++) {
        launch_on(kernel, ITEMS, GROUP, values, sizeof values);
        for (int i = 0; i < ITEMS; i++)
            assert_int_equal(values[i], i == 5 ? -102 : i % 8 + 600);
    }
    OK(clReleaseKernel(kernel));
}

static void run_all(void)
{
    open_context(nullptr);
    barriers_beside_traps();
    irreducible_flow();
    division_without_a_result();
    indices_that_wrap();
    a_struct_argument_that_one_item_changes();
    close_context(nullptr);
}

TEST(awkward_kernels_are_right_at_every_effort)
{
    free(RUN_SCENARIO(run_all, "WEFT_EFFORT=scalar"));
    free(RUN_SCENARIO(run_all, "WEFT_EFFORT=quick"));
    free(RUN_SCENARIO(run_all, "WEFT_EFFORT=full"));
}

static void run_prime_range(void)
{
    enum { PRIME = 10007 };
    static int words[PRIME + 1];
    open_context(nullptr);
    /* In OpenCL C 1.2 all groups are one size, which here can only be 1. */
    cl_kernel kernel =
        build_kernel("kernel void k(global int *p) { p[get_global_id(0)] += get_global_id(0); }", "", "k");
    launch_on(kernel, PRIME, 0, words, sizeof words);
    for (int i = 0; i <= PRIME; i++)
        assert_int_equal(words[i], i % PRIME);
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(a_prime_range_is_still_vectorised)
{
    char *log = RUN_SCENARIO(run_prime_range, "WEFT_LOG=remarks");
    assert_contains(log, "k: vectorised");
    free(log);
}

/* Only the pages that are touched take memory. */
static void run_past_4_gib(void)
{
    const size_t edge = (size_t)1 << 32, size = edge + (1 << 20), span = 4096;
    char *host = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(host, MAP_FAILED);
    open_context(nullptr);
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, size, host);
    cl_kernel kernel =
        build_kernel("kernel void k(global char *p, ulong from) {\n"
                     "    if (get_global_id(0) >= from) p[get_global_id(0)] += 1 + (get_global_id(0) >> 32);\n"
                     "}\n",
                     "", "k");
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, edge - span);
    OK(clEnqueueFillBuffer(queue, buffer, "\x10", 1, edge - span, 2 * span, NO_EVENTS));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){edge - span}, &(size_t){2 * span}, nullptr, NO_EVENTS));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){edge + span}, nullptr, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, edge - 1, edge + span + 1, 2, NO_EVENTS));
    char found[4];
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, edge + span - 1, sizeof found, found, NO_EVENTS));
    assert_memory_equal(found, "\x14\0\x12\x14", sizeof found);
    assert_int_equal(host[0] | host[edge - span - 1], 0);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    close_context(nullptr);
}

TEST(buffers_and_ranges_may_pass_4_gib)
{
    cl_ulong largest;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, nullptr));
    if (largest < (cl_ulong)5 << 30)
        skip();
    free(RUN_SCENARIO(run_past_4_gib, "WEFT_DEVICES=cpu"));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(run_all), SCENARIO(run_prime_range), SCENARIO(run_past_4_gib)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_kernels_are_right_at_every_effort),
        cmocka_unit_test(a_prime_range_is_still_vectorised),
        cmocka_unit_test(buffers_and_ranges_may_pass_4_gib),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
