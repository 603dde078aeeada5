/* printf in kernels. */
#include "support/capture.h"
#include "support/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Runs the statements with `result` as a variable. The caller frees the text. */
static char *print(const char *statements, size_t items, cl_int *result)
{
    char source[1000];
    snprintf(source, sizeof source,
             "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
             "kernel void test(global int *result) { int id = get_global_id(0); %s }",
             statements);
    fflush(stdout);
    start_capture(STDOUT_FILENO);
    run_source(source, items, 0, result, sizeof *result);
    char *text = read_capture();
    stop_capture(nullptr);
    return text;
}

static void expect(const char *statements, const char *expected_text, cl_int expected_result)
{
    cl_int result = 7;
    char *text = print(statements, 1, &result);
    assert_string_equal(text, expected_text);
    assert_int_equal(result, expected_result);
    free(text);
}

TEST(scalars_and_mixed_vectors_are_formatted)
{
    expect(SOURCE(printf("%+05d|%hhu|%#lx|%zu|%-4.2s|%c|%.1e|%%\n", -42, 257, -1L, sizeof(long), "abc", 'x', 1500.0f);
                  *result = printf("%v3hhd %5.1v2hlf %v4hx %v2hg %v2ld %d", (char3)(-1, 0, 1), (float2)(0.25f, 2),
                                   (ushort4)(65535, 1, 2, 3), (half2)(0.5h, -8), (long2)(LONG_MIN, 1), 9);),
           "-0042|1|0xffffffffffffffff|8|ab  |x|1.5e+03|%\n"
           "-1,0,1   0.2,  2.0 ffff,1,2,3 0.5,-8 -9223372036854775808,1 9",
           0);
}

TEST(a_wrong_conversion_is_shown_and_reported)
{
    expect(SOURCE(*result = printf("%s %n %v4hlf %99999999999d %d %f %", 1, result, (float2)0, 2, 3);),
           "%s %n %v4hlf %99999999999d 3 %f %", -1);
}

TEST(each_active_work_item_prints_one_whole_line)
{
    enum { ITEMS = 3000 };
    cl_int result = 0;
    char *text =
        print(SOURCE(if (id % 3) printf(id & 1 ? "%d is %s\n" : "%d is not %s\n", id, "odd");), ITEMS, &result);
    static int seen[ITEMS];
    for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));) {
        long id = strtol(line, &line, 10);
        assert_in_range(id, 0, ITEMS - 1);
        assert_string_equal(line, id & 1 ? " is odd" : " is not odd");
        seen[id]++;
    }
    for (int id = 0; id < ITEMS; id++)
        assert_int_equal(seen[id], id % 3 != 0);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(scalars_and_mixed_vectors_are_formatted, stop_capture),
        cmocka_unit_test_teardown(a_wrong_conversion_is_shown_and_reported, stop_capture),
        cmocka_unit_test_teardown(each_active_work_item_prints_one_whole_line, stop_capture),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
