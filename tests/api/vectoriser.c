/* Kernels aimed at assumptions of the vectoriser that generated ones seldom or never reach. */
#include "support/fixture.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ITEMS = 32 };

static void run_group(cl_kernel kernel, cl_int results[ITEMS])
{
    cl_mem out = make_buffer(CL_MEM_WRITE_ONLY, ITEMS * sizeof *results, nullptr);
    SET_ARGUMENT(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){ITEMS}, &(size_t){ITEMS}, NO_EVENTS));
    read_buffer(out, ITEMS * sizeof *results, results);
    RELEASE_MEMORY(out);
    OK(clReleaseKernel(kernel));
}

/* A masked store may rewrite what lies under its idle lanes, which here is past the end of `a`. */
static const char neighbours[] =
    "void work(global int *out, local int *a, local int *b)\n"
    "{\n"
    "    int id = get_local_id(0), key = out[0] & 0;\n"
    "    a[id] = b[id] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (id < 31) a[id + 1] = id;\n"
    "    b[id] = 7 + key;\n"
    "    if (id < 31 && id != 3) a[id + 1] += 100;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[id] = a[31 - id] * 1000 + b[31 - id];\n"
    "}\n"
    "kernel void variables(global int *out) { local int a[32], b[32]; work(out, a, b); }\n"
    "kernel void arguments(global int *out, local int *a, local int *b) { work(out, a, b); }\n";

static void check_neighbours(cl_kernel kernel)
{
    cl_int results[ITEMS];
    run_group(kernel, results);
    for (int place = 0; place < ITEMS; place++)
        assert_int_equal(results[ITEMS - 1 - place], (place == 0 ? 0 : place == 4 ? 3 : place + 99) * 1000 + 7);
}

TEST(idle_lanes_leave_the_next_local_variable_alone)
{
    check_neighbours(build_kernel(neighbours, "", "variables"));
}

TEST(idle_lanes_leave_the_next_local_argument_alone)
{
    cl_kernel kernel = build_kernel(neighbours, "", "arguments");
    for (cl_uint i = 1; i <= 2; i++)
        OK(clSetKernelArg(kernel, i, ITEMS * sizeof(cl_int), nullptr));
    check_neighbours(kernel);
}

TEST(a_pointer_in_a_struct_may_lead_to_a_huge_allocation)
{
    const size_t step = (size_t)1 << 29, size = step * ITEMS;
    char *huge = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(huge, MAP_FAILED);
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(mprotect(huge + i * step, 1, PROT_READ | PROT_WRITE), 0);
        huge[i * step] = (char)i;
    }
    cl_kernel kernel = build_kernel("typedef struct { global char *data; ulong step; } view;\n"
                                    "kernel void pick(global int *out, view v)\n"
                                    "{\n"
                                    "    size_t id = get_global_id(0);\n"
                                    "    out[id] = v.data[id * id % 32 * v.step];\n"
                                    "}\n",
                                    "-cl-std=CL3.0", "pick");
    const uint64_t view[] = {(uintptr_t)huge, step};
    OK(clSetKernelArg(kernel, 1, sizeof view, view));
    cl_int results[ITEMS];
    run_group(kernel, results);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(results[i], i * i % ITEMS);
    munmap(huge, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_lanes_leave_the_next_local_variable_alone),
        cmocka_unit_test(idle_lanes_leave_the_next_local_argument_alone),
        cmocka_unit_test(a_pointer_in_a_struct_may_lead_to_a_huge_allocation),
    };
    setenv("WEFT_EFFORT", "full", false);
    return cmocka_run_group_tests(tests, open_context, close_context);
}
