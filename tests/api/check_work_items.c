/* A report names the work-item as the application numbers it, however the vectoriser has rearranged the range. */
#include "support/fixture.h"
#include "support/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FLAT "int x = get_global_id(0) % 40, y = get_global_id(0) / 40 % 12, z = get_global_id(0) / 480;"
#define GRID "int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
#define SHIFTED "int x = get_global_id(0) - 100, y = get_global_id(1) - 200, z = get_global_id(2) - 300;"
#define SUM "float sum = 0; for (int j = 0; j < 64; j++) sum += in[j * 40 + x] * in[j * 12 + y];"

enum { ELEMENTS = 40 * 12 * 9 };

/* Each work-item sets out[at]. The culprits are the last one, and the one at (21, 7, 5). */
static const struct arrangement {
    const char *code, *remark;
    size_t global[3], local[3], offset[3];
    const char *last, *middle;
} arrangements[] = {
    {FLAT "float sum = in[x] + in[y] + in[z]; int at = (z * 12 + y) * 40 + x;",
     "run as 40 by 12 by 9",
     {ELEMENTS},
     .last = "(4319)",
     .middle = "(2701)"},
    {FLAT "float sum = in[z] + in[y]; int at = (x * 12 + y) * 9 + z;",
     "along dimension 2",
     {ELEMENTS},
     {32},
     .last = "(4319), local id (31) in group (134)",
     .middle = "(2701), local id (13) in group (84)"},
    {"int id = get_global_id(0) - 100, x = id % 40, y = id / 40 % 12, z = id / 480, at = id; float sum = in[y];",
     "",
     {ELEMENTS},
     .offset = {100},
     .last = "(4419)",
     .middle = "(2801)"},
    {GRID SUM "int at = (z * 12 + y) * 40 + x;", "", {40, 12, 9}, .last = "(39, 11, 8)", .middle = "(21, 7, 5)"},
    {GRID "float sum = in[y]; int at = (z * 40 + x) * 12 + y;",
     "along dimension 1",
     {40, 12, 9},
     .last = "(39, 11, 8)",
     .middle = "(21, 7, 5)"},
    {SHIFTED "float sum = in[y] + in[z]; int at = (x * 12 + y) * 9 + z;",
     "",
     {40, 12, 9},
     .offset = {100, 200, 300},
     .last = "(139, 211, 308)",
     .middle = "(121, 207, 305)"},
    /* Lanes take dimension 1 and rows dimension 2, which is no mere swap. */
    {GRID "float sum = in[y] + in[z]; int at = 4212 + z * 12 + y;",
     "along dimension 1",
     {1, 12, 9},
     .offset = {21},
     .last = "(21, 11, 8)",
     .middle = "(21, 7, 5)"},
    {GRID "local float row[12]; row[y] = in[y]; barrier(CLK_LOCAL_MEM_FENCE);"
          "float sum = row[11 - y]; int at = (z * 40 + x) * 12 + y;",
     "along dimension 1",
     {40, 12, 9},
     {4, 12, 3},
     .last = "(39, 11, 8), local id (3, 11, 2) in group (9, 0, 2)",
     .middle = "(21, 7, 5), local id (1, 7, 2) in group (5, 0, 1)"},
    {GRID "barrier(CLK_LOCAL_MEM_FENCE); float sum = in[y]; int at = (z * 12 + y) * 40 + x;",
     "",
     {40, 12, 9},
     {2, 4, 3},
     .last = "(39, 11, 8)",
     .middle = "(21, 7, 5), local id (1, 3, 2) in group (10, 1, 1)"},
    {GRID "float sum = get_local_id(0); int at = (z * 12 + y) * 40 + x;",
     "",
     {40, 12, 9},
     {16, 5, 4},
     .last = "(39, 11, 8), local id (7, 1, 0) in group (2, 2, 2)",
     .middle = "(21, 7, 5)"},
};

static const struct arrangement *chosen(void)
{
    return &arrangements[strtoul(getenv("ARRANGEMENT"), nullptr, 10)];
}

static void launch(const char *ending, size_t elements)
{
    const struct arrangement *a = chosen();
    char source[1024];
    snprintf(source, sizeof source, "kernel void k(global float *out, global const float *in) { %s\n%s }", a->code,
             ending);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", "k");
    cl_mem out = make_buffer(0, elements * sizeof(float), nullptr),
           in = make_buffer(0, ELEMENTS * sizeof(float), nullptr);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    OK(clEnqueueNDRangeKernel(queue, kernel, a->global[1] ? 3 : 1, a->offset, a->global,
                              a->local[0] ? a->local : nullptr, NO_EVENTS));
    assert_int_equal(clFinish(queue), CL_OUT_OF_RESOURCES);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(out, in);
}

static void overrun(void)
{
    open_context(nullptr);
    launch("out[at] = sum;", ELEMENTS - 1);
    launch("out[at] = sum; if (x == 21 && y == 7 && z == 5) out[at - 9000] = 0;", ELEMENTS);
}

static void expect_culprit(const char *report, const char *culprit)
{
    assert_non_null(report);
    report += strlen("  work-item ");
    if (strncmp(report, culprit, strlen(culprit)) != 0)
        fail_msg("%s is the culprit, not %s", culprit, report);
}

TEST(the_culprit_is_named)
{
    for (size_t i = 0; i < 2 * COUNT(arrangements); i++) {
        const struct arrangement *a = &arrangements[i / 2];
        char setting[32];
        snprintf(setting, sizeof setting, "ARRANGEMENT=%zu", i / 2);
        char *log = RUN_SCENARIO(overrun, setting, "WEFT_CHECK=bounds", "WEFT_LOG=remarks",
                                 i % 2 ? "WEFT_EFFORT=full" : "WEFT_EFFORT=quick");
        assert_contains(log, i % 2 ? a->remark : "");
        assert_int_equal(count_occurrences(log, "out-of-bounds write"), 2);
        const char *first = strstr(log, "  work-item (");
        expect_culprit(first, a->last);
        expect_culprit(strstr(first + 1, "  work-item ("), a->middle);
        free(log);
    }
}

int main(int argc, char **argv)
{
    enter_scenario(argc, argv, &(struct scenario)SCENARIO(overrun), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_culprit_is_named)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
