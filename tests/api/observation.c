/* WEFT_TRACE, WEFT_LOG=profile and WEFT_LOG=objects. */
#include "support/programs.h"
#include "support/scenario.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_mem leaked;

static void work(void)
{
    open_context(nullptr);
    cl_kernel kernel =
        build_kernel("kernel void größe(global int *p) { while (p[get_global_id(0)]--) {} }", "", "größe");
    leaked = make_buffer(0, 4096, nullptr);
    SET_ARGUMENT(kernel, 0, leaked);
    cl_command_queue other = make_queue(devices[device_count - 1], 0);
    for (int i = 0; i < 3; i++) {
        cl_event filled, gate = make_user_event();
        OK(clEnqueueFillBuffer(queue, leaked, "", 1, 0, 4096, 1, &gate, &filled));
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clReleaseEvent(gate));
        OK(clEnqueueNDRangeKernel(other, kernel, 1, nullptr, &(size_t){1024}, &(size_t){64}, 1, &filled, nullptr));
        OK(clReleaseEvent(filled));
        OK(clFinish(other));
    }
    OK(clReleaseCommandQueue(other));
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

/* These return where the JSON text ends, or null. */
static const char *skip_string(const char *at)
{
    if (*at++ != '"')
        return nullptr;
    for (; *at != '"'; at += *at == '\\' ? 2 : 1)
        if ((unsigned char)*at < ' ')
            return nullptr;
    return at + 1;
}

static const char *skip_value(const char *at)
{
    at += strspn(at, "\n");
    if (*at == '"')
        return skip_string(at);
    if (*at != '[' && *at != '{') {
        size_t length = strspn(at, *at == 't' || *at == 'f' ? "truefals" : "-.0123456789");
        return length ? at + length : nullptr;
    }
    char closer = *at == '[' ? ']' : '}';
    do {
        at++;
        if (closer == '}' && (!(at = skip_string(at)) || *at != ':'))
            return nullptr;
        if (!(at = skip_value(at + (closer == '}'))))
            return nullptr;
        at += strspn(at, "\n");
    } while (*at == ',');
    return *at == closer ? at + 1 : nullptr;
}

struct record {
    char phase;
    unsigned long row, start, end;
};

static unsigned long number_after(const char *record, const char *key, double scale)
{
    const char *at = memmem(record, strcspn(record, "\n"), key, strlen(key));
    return at ? (unsigned long)(strtod(at + strlen(key), nullptr) * scale + 0.5) : 0;
}

/* Perfetto wants the slices of a row to nest, and drops an arrow unless each of its ends is within a slice. */
static void check_rows(const char *text)
{
    static struct record records[4096];
    size_t count = 0;
    for (const char *opening = "{\"ph\":\""; count < COUNT(records) && (text = strstr(text + 1, opening));) {
        unsigned long start = number_after(text, "\"ts\":", 1000);
        records[count++] = (struct record){text[strlen(opening)], number_after(text, "\"tid\":", 1), start,
                                           start + number_after(text, "\"dur\":", 1000)};
    }
    for (const struct record *inner = records; inner < records + count; inner++) {
        bool is_within = false;
        for (const struct record *slice = records; slice < records + count; slice++) {
            if (slice->phase != 'X' || slice->row != inner->row || inner->start < slice->start)
                continue;
            is_within |= inner->start < slice->end || inner->start == slice->start;
            assert_true(inner->start == slice->start || inner->start >= slice->end || inner->end <= slice->end);
        }
        assert_true(is_within || !strchr("sf", inner->phase));
    }
}

static void check_trace(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    const char *end = skip_value(text);
    assert_non_null(end);
    assert_string_equal(end, "\n");
    check_rows(text);
    assert_int_equal(count_occurrences(text, "\"cat\":\"api\",\"name\":\"clEnqueueNDRangeKernel\""), 3);
    assert_int_equal(count_occurrences(text, "\"cat\":\"command\",\"name\":\"größe\""), 3);
    assert_int_equal(count_occurrences(text, "\"ph\":\"f\""), 6);
    assert_int_equal(count_occurrences(text, "\"bytes\":4096,\"from\":\"host\",\"to\":\"cpu1\""), 3);
    assert_contains(text, "\"cat\":\"work\",\"name\":\"größe\"");
    assert_contains(text, "\"cat\":\"build\",\"name\":\"program\"");
    assert_contains(text, "\"cat\":\"build\",\"name\":\"größe\"");
    assert_contains(text, "\"cached\":");
    assert_contains(text, " on CPU ");
    assert_contains(text, "\"cat\":\"object\",\"name\":\"kernel\"");
    assert_contains(text, "\"global\":[1024,1,1],\"local\":[64,1,1]");
}

TEST(each_process_writes_a_valid_trace_of_its_own)
{
    char folder[] = "/tmp/weft trace ä XXXXXX", setting[128], pattern[128];
    assert_non_null(mkdtemp(folder));
    snprintf(setting, sizeof setting, "WEFT_TRACE=%s/run.json", folder);
    snprintf(pattern, sizeof pattern, "%s/run*.json", folder);
    write_text_file(strchr(setting, '=') + 1, "");
    for (size_t i = 0; i < 2; i++) {
        char *log = RUN_SCENARIO(work, setting, "WEFT_DEVICES=cpu,cpu:own-memory");
        assert_int_equal(count_occurrences(log, "run.json is taken, so this process writes /tmp/"), i);
        free(log);
    }
    glob_t found;
    assert_int_equal(glob(pattern, 0, nullptr, &found), 0);
    assert_int_equal(found.gl_pathc, 2);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        check_trace(found.gl_pathv[i]);
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    rmdir(folder);

    char *errors = RUN_SCENARIO(work, setting);
    assert_contains(errors, "WEFT_TRACE: cannot write");
    free(errors);
}

TEST(the_profile_counts_each_kernel)
{
    char *table = RUN_SCENARIO(work, "WEFT_LOG=profile");
    assert_contains(table, "total ms");
    assert_contains(table, "  größe\n");
    assert_contains(table, "  (fill)\n");
    assert_int_equal(count_occurrences(table, "weft:         3 "), 2);
    free(table);
}

TEST(remarks_reach_an_application)
{
    char *log = RUN_SCENARIO(work, "WEFT_LOG=remarks", "WEFT_EFFORT=quick");
    assert_contains(log, "<source>:1:");
    assert_contains(log, ": remark: größe: vectorised: ");
    free(log);
}

TEST(the_object_log_names_what_was_not_released)
{
    char *log = RUN_SCENARIO(work, "WEFT_LOG=objects", "WEFT_DEVICES=cpu");
    assert_contains(log, "context 2 released, count 0\n");
    assert_contains(log, "memory object 6 is alive at exit, count 1\n");
    assert_int_equal(count_occurrences(log, "alive at exit"), 1);
    free(log);
}

int main(int argc, char **argv)
{
    enter_scenario(argc, argv, &(struct scenario)SCENARIO(work), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_process_writes_a_valid_trace_of_its_own),
        cmocka_unit_test(the_profile_counts_each_kernel),
        cmocka_unit_test(remarks_reach_an_application),
        cmocka_unit_test(the_object_log_names_what_was_not_released),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
