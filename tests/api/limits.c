/* Input past a limit of doc/limits.md is refused with a log that names it, and large input below them is taken. */
#include "common/protocol.h"
#include "support/programs.h"
#include "support/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `each` may use %1$d for its number, from 1, and %2$d for the number before. */
static char *repeat(const char *before, const char *each, int count, const char *after)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(before, stream);
    for (int i = 1; i <= count; i++)
        fprintf(stream, each, i, i - 1);
    fputs(after, stream);
    fclose(stream);
    return text;
}

static void assert_refused(char *source, const char *text)
{
    assert_build_fails(source, nullptr, CL_BUILD_PROGRAM_FAILURE, text);
    free(source);
    assert_int_equal(build_and_run(KERNEL_GIVING("7"), nullptr), 7);
}

static void assert_gives(char *source, int expected)
{
    assert_int_equal(build_and_run(source, nullptr), expected);
    free(source);
}

TEST(nesting)
{
    char *closing = repeat("5", ")", 2000, "; }");
    assert_gives(repeat("kernel void k(global int *out) { *out = ", "(", 2000, closing), 5);
    free(closing);
    assert_refused(repeat("constant int x = ", "(", 100000, ""), "nesting level exceeded");
    assert_refused(repeat("constant int x = ", "~", 1000000, ""), "nested too deeply");
    assert_refused(strdup("#include __FILE__\n"), "nested too deeply");
}

#define DOUBLING "#define A%1$d A%2$d A%2$d\n"

TEST(one_use_of_a_macro)
{
    assert_gives(repeat("#define A0 1,\n", DOUBLING, 18, "constant char ones[] = {A18};" KERNEL_GIVING("sizeof ones")),
                 1 << 18);
    assert_refused(repeat("#define A0\n", DOUBLING, 40, "A40"), "one use of a macro");
    assert_refused(repeat("#define A0 +1\n", DOUBLING, 40, "#if A40\n#endif\n"), "one use of a macro");
    assert_refused(repeat("#define TWICE(x) x x\n#define A0 ;\n", "#define A%1$d TWICE(A%2$d)\n", 40, "A40"),
                   "one use of a macro");
}

TEST(all_macros_together)
{
    if (UNDER_SANITIZER)
        skip(); /* It is slow, and all in the compiler, which is not instrumented. */
    char *uses = repeat("", "A18 ", 100, "");
    assert_refused(repeat("#define A0\n", DOUBLING, 18, uses), "limit of 10000000 macros");
    char *macros = repeat("", DOUBLING, 10, "");
    char *first = repeat("#define DROP(x)\n#define A0 DROP(", ";", 1000, ")\n");
    free(uses);
    uses = repeat(macros, "A10 ", 100, "");
    assert_refused(repeat(first, "", 0, uses), "limit of 25000000 tokens");
    free(uses);
    free(macros);
    free(first);
}

TEST(tokens_that_macros_make)
{
    const char *nested = "#define A%1$d GROW(A%2$d)\n";
    assert_refused(repeat("#define JOIN(a, b) a##b\n#define GROW(x) JOIN(x, x)\n#define A0 a\n", nested, 40, "A40"),
                   "# or ##");
    assert_refused(repeat("#define QUOTE(x) #x\n#define GROW(x) QUOTE(x x)\n#define A0 a\n", nested, 40, "A40"),
                   "# or ##");
    assert_gives(repeat("#define TEXT \"", "12345678", 1 << 16, "\"\n" KERNEL_GIVING("sizeof TEXT")), (1 << 19) + 1);
}

TEST(inclusions)
{
    assert_refused(strdup("#if __INCLUDE_LEVEL__ < 40\n#include __FILE__\n#include __FILE__\n#endif\n"),
                   "includes files more than");
}

TEST(sizes_of_source)
{
    const size_t size = ((size_t)WEFT_MAX_SOURCE_MIB << 20) + 1;
    write_text_file("large.h", "");
    assert_int_equal(truncate("large.h", (off_t)size), 0);
    assert_refused(strdup("#include \"large.h\"\n"), "'large.h' is larger than the limit of 256 MiB");
    if (!UNDER_SANITIZER)
        assert_refused(memset(calloc(size + 1, 1), ' ', size), "larger than the limit of 256 MiB");
}

TEST(size_of_arguments)
{
    assert_refused(strdup("typedef struct { char bytes[(1 << 20) + 1]; } large; kernel void k(large value) {}"),
                   "limit");
}

static void keep_message(const char *message, const void *detail, size_t size, void *copy)
{
    (void)detail, (void)size;
    *(char **)copy = strdup(message);
}

TEST(size_after_inlining)
{
    char *message = nullptr,
         *source = repeat("void f0(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n",
                          "void f%1$d(void) { f%2$d(); f%2$d(); }\n", 40, "kernel void k(void) { f40(); }");
    cl_context own = clCreateContext(nullptr, 1, &device, keep_message, &message, nullptr);
    cl_command_queue on = clCreateCommandQueue(own, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(own, 1, (const char **)&source, nullptr, nullptr);
    OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    assert_int_equal(clEnqueueTask(on, kernel, NO_EVENTS), CL_OUT_OF_RESOURCES);
    assert_contains(message, "limit of 20000000 instructions");
    free(message);
    free(source);
    OK(clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseCommandQueue(on) | clReleaseContext(own));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting),
        cmocka_unit_test(one_use_of_a_macro),
        cmocka_unit_test(all_macros_together),
        cmocka_unit_test(tokens_that_macros_make),
        cmocka_unit_test(inclusions),
        cmocka_unit_test_setup_teardown(sizes_of_source, enter_scratch_folder, leave_scratch_folder),
        cmocka_unit_test(size_of_arguments),
        cmocka_unit_test(size_after_inlining),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
