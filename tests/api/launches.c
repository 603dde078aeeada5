/* Kernel arguments, the shapes of ranges, and the variants that launches get. */
#include "support/fixture.h"
#include "support/scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static const char source[] =
    "size_t place(void) { return get_global_linear_id(); }\n"
    "kernel void count(global uint *out) { out[place()] += 1 + get_global_id(0) + 100 * get_global_id(2); }\n"
    "kernel void sizes(global uint *out) {\n"
    "    out[place()] += get_local_size(0) | get_local_size(1) << 8 | get_local_size(2) << 16 |\n"
    "                    (get_group_id(0) + get_group_id(1) + get_group_id(2)) << 24;\n"
    "}\n"
    "kernel void mirror(global int *data, local int *a, char shift, local long *b) {\n"
    "    size_t i = get_local_id(0), other = get_local_size(0) - 1 - i;\n"
    "    a[i] = data[place()];\n"
    "    b[i] = shift;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    data[place()] = a[other] + b[other];\n"
    "}\n"
    "kernel void mix(global uint *to, global const uint *from, uint rounds, uint salt) {\n"
    "    uint i = get_global_id(0);\n"
    "    to[i] = salt;\n"
    "    uint x = from[i];\n"
    "    for (uint r = 0; r < rounds; r++) x = (x ^ x >> 7) * 31 + salt;\n"
    "    to[i] += x;\n"
    "}\n"
    "global int total = 5;\n"
    "kernel void accumulate(global int *out) { *out = total += 2; }\n"
    "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed(void) {}\n";

static cl_kernel make_kernel(const char *name)
{
    return build_kernel(source, "-cl-std=CL3.0", name);
}

static cl_mem zeroed_words(size_t count)
{
    cl_mem buffer = make_buffer(0, count * sizeof(cl_uint), nullptr);
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, count * sizeof(cl_uint), NO_EVENTS));
    return buffer;
}

struct shape {
    size_t global[3], local[3], offset[3];
};

static const struct shape shapes[] = {
    {{1, 1, 1}, {1, 1, 1}, {0}},    {{10007, 1, 1}, {64, 1, 1}, {0}}, {{37, 29, 11}, {8, 4, 3}, {5, 6, 7}},
    {{3, 500, 2}, {7, 16, 1}, {0}}, {{256, 64, 3}, {32, 8, 1}, {0}},  {{1, 1, 777}, {1, 1, 5}, {1u << 31, 0, 0}},
    {{64, 3, 1}, {2, 3, 1}, {0}},   {{640, 9, 1}, {128, 1, 1}, {0}},  {{90, 90, 1}, {9, 10, 1}, {0}},
};

static cl_uint expected_count(const struct shape *shape, const size_t id[3])
{
    return 1 + id[0] + shape->offset[0] + 100 * (id[2] + shape->offset[2]);
}

static cl_uint expected_sizes(const struct shape *shape, const size_t id[3])
{
    cl_uint word = 0;
    for (int d = 0; d < 3; d++) {
        size_t group = id[d] / shape->local[d], left = shape->global[d] - group * shape->local[d];
        word += (left < shape->local[d] ? left : shape->local[d]) << 8 * d;
        word += group << 24;
    }
    return word;
}

static void check_shapes(const char *name, bool gives_local, cl_uint (*expected)(const struct shape *, const size_t[3]))
{
    cl_kernel kernel = make_kernel(name);
    for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        const size_t *size = shape->global, items = size[0] * size[1] * size[2];
        cl_mem buffer = zeroed_words(items);
        cl_uint *words = malloc(items * sizeof *words);
        SET_ARGUMENT(kernel, 0, buffer);
        OK(clEnqueueNDRangeKernel(queue, kernel, 3, shape->offset, size, gives_local ? shape->local : nullptr,
                                  NO_EVENTS));
        read_buffer(buffer, items * sizeof *words, words);
        for (size_t i = 0; i < items; i++)
            assert_int_equal(words[i],
                             expected(shape, (size_t[]){i % size[0], i / size[0] % size[1], i / size[0] / size[1]}));
        free(words);
        RELEASE_MEMORY(buffer);
    }
    OK(clReleaseKernel(kernel));
}

static void all_shapes(void)
{
    open_context(nullptr);
    check_shapes("count", false, expected_count);
    check_shapes("count", true, expected_count);
    check_shapes("sizes", true, expected_sizes);
    close_context(nullptr);
}

TEST(every_work_item_runs_once_on_any_number_of_threads)
{
    free(RUN_SCENARIO(all_shapes, "WEFT_THREADS=1"));
    char *log = RUN_SCENARIO(all_shapes, "WEFT_THREADS=7", "WEFT_LOG=builds");
    assert_in_range(count_occurrences(log, "sizes: quick variant"), 2, 5);
    free(log);
}

TEST(local_arguments_do_not_overlap_and_clones_keep_them)
{
    enum { ITEMS = 3000, GROUP = 30 };
    static int data[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        data[i] = i;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof data, data);
    cl_kernel kernel = make_kernel("mirror");
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clSetKernelArg(kernel, 1, GROUP * sizeof(cl_int), nullptr));
    SET_ARGUMENT(kernel, 2, (cl_char)3);
    OK(clSetKernelArg(kernel, 3, GROUP * sizeof(cl_long), nullptr));
    cl_kernel clone = clCloneKernel(kernel, nullptr);
    OK(clSetKernelArg(kernel, 3, SIZE_MAX, nullptr));
    assert_int_equal(clEnqueueTask(queue, kernel, NO_EVENTS), CL_OUT_OF_RESOURCES);
    OK(clEnqueueNDRangeKernel(queue, clone, 1, nullptr, &(size_t){ITEMS}, &(size_t){GROUP}, NO_EVENTS));
    OK(clReleaseKernel(clone));
    OK(clReleaseKernel(kernel));
    read_buffer(buffer, sizeof data, data);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(data[i], i / GROUP * GROUP + GROUP - 1 - i % GROUP + 3);
    RELEASE_MEMORY(buffer);
}

TEST(bad_arguments_are_refused)
{
    cl_kernel kernel = make_kernel("mirror");
    int value = 0;
    assert_int_equal(clSetKernelArg(kernel, 4, sizeof value, &value), CL_INVALID_ARG_INDEX);
    assert_int_equal(clSetKernelArg(kernel, 2, sizeof value, &value), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 2, 1, nullptr), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(kernel, 1, sizeof value, &value), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(kernel, 0, sizeof queue, &queue), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueTask(queue, kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS);
    OK(clReleaseKernel(kernel));
}

TEST(bad_ranges_are_refused)
{
    cl_kernel fixed = make_kernel("fixed"), old = build_kernel("kernel void old(void) {}", "", "old");
    const size_t eight[] = {8, 8, 8}, huge[] = {SIZE_MAX, SIZE_MAX}, wide[] = {4096, 2};
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 4, nullptr, eight, nullptr, NO_EVENTS),
                     CL_INVALID_WORK_DIMENSION);
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 1, huge, eight, nullptr, NO_EVENTS), CL_INVALID_GLOBAL_OFFSET);
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 2, nullptr, huge, nullptr, NO_EVENTS),
                     CL_INVALID_GLOBAL_WORK_SIZE);
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 2, nullptr, wide, wide, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(clEnqueueNDRangeKernel(queue, old, 1, nullptr, eight, &(size_t){3}, NO_EVENTS),
                     CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(clEnqueueNDRangeKernel(queue, fixed, 2, nullptr, eight, eight, NO_EVENTS),
                     CL_INVALID_WORK_GROUP_SIZE);
    OK(clEnqueueNDRangeKernel(queue, old, 1, nullptr, &(size_t){}, nullptr, NO_EVENTS));

    size_t local[2];
    OK(EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue, fixed, 2, nullptr, eight, local));
    assert_true(local[0] == 4 && local[1] == 2);
    OK(EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue, old, 2, nullptr, (size_t[]){1920, 1080}, local));
    assert_true(local[0] % 32 == 0 && 1920 % local[0] == 0 && local[1] > 1 && 1080 % local[1] == 0);
    OK(clReleaseKernel(fixed));
    OK(clReleaseKernel(old));
}

TEST(program_variables_last_as_long_as_their_program)
{
    cl_mem buffer = zeroed_words(1);
    for (int program = 0; program < 2; program++) {
        cl_kernel kernel = make_kernel("accumulate");
        SET_ARGUMENT(kernel, 0, buffer);
        OK(clEnqueueTask(queue, kernel, NO_EVENTS));
        OK(clEnqueueTask(queue, kernel, NO_EVENTS));
        OK(clReleaseKernel(kernel));
        int total;
        read_buffer(buffer, sizeof total, &total);
        assert_int_equal(total, 9);
    }
    RELEASE_MEMORY(buffer);
}

enum { MIX_ITEMS = 4096 };

static void enqueue_mix(cl_kernel kernel, cl_mem to, cl_mem from, size_t items, cl_uint rounds, cl_uint salt)
{
    SET_ARGUMENT(kernel, 0, to);
    SET_ARGUMENT(kernel, 1, from);
    SET_ARGUMENT(kernel, 2, rounds);
    SET_ARGUMENT(kernel, 3, salt);
    OK(clEnqueueFillBuffer(queue, to, "", 1, 0, MIX_ITEMS * sizeof salt, NO_EVENTS));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &(size_t){64}, NO_EVENTS));
}

static void check_mix(cl_kernel kernel, cl_mem to, cl_mem from, size_t items, cl_uint rounds, cl_uint salt)
{
    enqueue_mix(kernel, to, from, items, rounds, salt);
    cl_uint words[MIX_ITEMS], x = to == from ? salt : 0;
    read_buffer(to, sizeof words, words);
    for (cl_uint r = 0; r < rounds; r++)
        x = (x ^ x >> 7) * 31 + salt;
    for (size_t i = 0; i < MIX_ITEMS; i++)
        assert_int_equal(words[i], i < items ? x + salt : 0);
}

static void heat_then_break_assumptions(void)
{
    open_context(nullptr);
    cl_kernel kernel = make_kernel("mix");
    cl_mem to = zeroed_words(MIX_ITEMS), from = zeroed_words(MIX_ITEMS);
    /* Held back, so that the salt is seen to change before any launch can make the kernel hot. */
    cl_event gate = make_user_event();
    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
    enqueue_mix(kernel, to, from, MIX_ITEMS, 500, 1);
    enqueue_mix(kernel, to, from, MIX_ITEMS, 500, 2);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    for (cl_uint launch = 0; !scenario_has_logged("mix: full variant"); launch++)
        check_mix(kernel, to, from, MIX_ITEMS, 500, launch % 3);
    for (cl_uint salt = 0; salt < 4; salt++) {
        check_mix(kernel, to, from, MIX_ITEMS, 500, salt);
        check_mix(kernel, to, to, MIX_ITEMS, 500, salt);
        check_mix(kernel, to, from, MIX_ITEMS / 2, 500, salt);
        check_mix(kernel, to, from, MIX_ITEMS, 7, salt);
    }
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(to, from);
    close_context(nullptr);
}

TEST(a_hot_kernel_is_specialised_only_where_that_holds)
{
    char *log = RUN_SCENARIO(heat_then_break_assumptions, "WEFT_LOG=builds", "WEFT_EFFORT=");
    assert_contains(log, "local size 64x1x1, global size 4096x1x1, 1 known words, disjoint buffers");
    free(log);
}

static void heat_until_rivalled(void)
{
    enum { SIDE = 256, LAUNCHES_IN_DUEL = 40 };
    open_context(nullptr);
    cl_kernel kernel = build_kernel("struct settings { uint width, factor, unused, serial; };\n"
                                    "kernel void scale(global uint *out, struct settings s) {\n"
                                    "    uint id = get_global_id(0), sum = s.serial;\n"
                                    "    for (uint i = 0; i < s.width; i++) sum += (id % s.width ^ i) * s.factor;\n"
                                    "    out[id] = sum;\n"
                                    "}\n",
                                    "", "scale");
    static cl_uint words[SIDE * SIDE];
    cl_mem buffer = zeroed_words(SIDE * SIDE);
    SET_ARGUMENT(kernel, 0, buffer);
    struct {
        cl_uint width, factor, unused, serial;
    } settings = {SIDE, 3, 0, 0};
    for (int left = LAUNCHES_IN_DUEL; left; left -= scenario_has_logged("as a rival"), settings.serial++) {
        settings.factor += left == 1;
        OK(clSetKernelArg(kernel, 1, sizeof settings, &settings));
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){SIDE * SIDE}, nullptr, NO_EVENTS));
        read_buffer(buffer, sizeof words, words);
        for (int i = 0; i < SIDE * SIDE; i += 7)
            assert_int_equal(words[i], settings.serial + SIDE * (SIDE - 1) / 2 * settings.factor);
    }
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    close_context(nullptr);
}

TEST(rivals_know_the_steady_fields_of_a_struct)
{
    char *log = RUN_SCENARIO(heat_until_rivalled, "WEFT_LOG=builds", "WEFT_EFFORT=");
    assert_contains(log, "3 known words, disjoint buffers, as a rival");
    free(log);
}

static void *release_when_optimised(void *flag)
{
    while (!scenario_has_logged("linger: full variant"))
        usleep(1000);
    *(atomic_int *)flag = 1;
    return nullptr;
}

static void one_long_launch(void)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel("kernel void linger(global uint *out, global volatile int *hurry) {\n"
                                    "    for (int i = 0; i < 8000000 && !*hurry; i++) {}\n"
                                    "    out[get_global_id(0)] += get_local_id(0) + 1;\n"
                                    "}\n",
                                    "", "linger");
    enum { ITEMS = 1 << 14, GROUP = 64 };
    static cl_uint words[ITEMS];
    static atomic_int hurry;
    cl_mem buffer = zeroed_words(ITEMS);
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clSetKernelArgSVMPointer(kernel, 1, &hurry));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, release_when_optimised, &hurry), 0);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){ITEMS}, &(size_t){GROUP}, NO_EVENTS));
    read_buffer(buffer, sizeof words, words);
    assert_true(hurry);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(words[i], i % GROUP + 1);
    pthread_join(thread, nullptr);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    close_context(nullptr);
}

TEST(a_long_launch_changes_variant_part_way)
{
    free(
        RUN_SCENARIO(one_long_launch, "WEFT_LOG=builds", "WEFT_EFFORT=", "WEFT_THREADS=2", "WEFT_CACHE_DIR=/dev/null"));
}

TEST(a_kernel_that_was_hot_in_an_earlier_run_starts_on_its_full_variant)
{
    free(RUN_SCENARIO(one_long_launch, "WEFT_LOG=builds", "WEFT_EFFORT="));
    char *log = RUN_SCENARIO(one_long_launch, "WEFT_LOG=builds", "WEFT_EFFORT=");
    assert_contains(log, "linger: full variant loaded");
    assert_int_equal(count_occurrences(log, "quick variant"), 0);
    free(log);
}

/* The full variant has larger tiles than the quick one, and the range divides among threads on neither. */
static void one_long_launch_without_groups(void)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel("kernel void churn(global uint *out, float zero) {\n"
                                    "    float x = get_global_id(0);\n"
                                    "    for (int i = 0; i < 100000; i++) x = x * zero + 1;\n"
                                    "    out[get_global_id(0)] += x;\n"
                                    "}\n",
                                    "", "churn");
    enum { ITEMS = 64 * 1013 };
    static cl_uint words[ITEMS];
    cl_mem buffer = zeroed_words(ITEMS);
    cl_float zero = 0;
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, zero);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){ITEMS}, nullptr, NO_EVENTS));
    read_buffer(buffer, sizeof words, words);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(words[i], 1);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    close_context(nullptr);
}

TEST(a_change_of_variant_runs_each_work_item_once)
{
    free(RUN_SCENARIO(one_long_launch_without_groups, "WEFT_EFFORT=", "WEFT_THREADS=2"));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(all_shapes), SCENARIO(one_long_launch),
                                         SCENARIO(one_long_launch_without_groups),
                                         SCENARIO(heat_then_break_assumptions), SCENARIO(heat_until_rivalled)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_work_item_runs_once_on_any_number_of_threads),
        cmocka_unit_test(local_arguments_do_not_overlap_and_clones_keep_them),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(bad_ranges_are_refused),
        cmocka_unit_test(program_variables_last_as_long_as_their_program),
        cmocka_unit_test(a_hot_kernel_is_specialised_only_where_that_holds),
        cmocka_unit_test(rivals_know_the_steady_fields_of_a_struct),
        cmocka_unit_test(a_long_launch_changes_variant_part_way),
        cmocka_unit_test(a_kernel_that_was_hot_in_an_earlier_run_starts_on_its_full_variant),
        cmocka_unit_test(a_change_of_variant_runs_each_work_item_once),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
