/* Source and options as applications write them, and what a build says about bad ones. */
#include "support/programs.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BOM "\xef\xbb\xbf"

TEST(definitions_are_split_as_their_authors_meant)
{
    static const char *const ways_to_say_97[] = {
        "-DX=97",
        "  -D \t X=97\r\n",
        (BOM "-DX=97"),
        "-DY=1\u00a0-D\u00a0X=97\u00a0",
        "-D \"X=90 + 7\"",
        "-DX=\"90 + 7\"",
        "-D 'X=90 + 7'",
        "-DX=90\\ +\\ 7",
        "-DX='a'",
        "-D X=('a'+' '-32)",
        "-DX=(\\\"a\\\"[0])",
        "-D ADD(a,b)=a+b -D X=ADD(90,7)",
        "-D ADD(a, b)=(a + b) -D X=ADD(90, 7)",
        "-DOPEN=( -DX=97",
        "-DX=1 -UX -DX=97",
        "-DX=97 -O3 -Wall -cl-nv-verbose -cl-intel-greater-than-4GB-buffer-required",
    };
    for (size_t i = 0; i < COUNT(ways_to_say_97); i++)
        assert_int_equal(build_and_run(KERNEL_GIVING("X"), ways_to_say_97[i]), 97);
    assert_build_fails(KERNEL_GIVING("X"), "\u2013DX=97", CL_INVALID_BUILD_OPTIONS, "typographic");
    assert_build_fails(KERNEL_GIVING("X"), "-DX=\u201c90 + 7\u201d", CL_INVALID_BUILD_OPTIONS, "typographic");
}

TEST(include_paths_may_hold_anything)
{
    assert_int_equal(mkdir("O'Neil's d\xc3\xa9j\xc3\xa0 $(vu)", S_IRWXU), 0);
    write_text_file("O'Neil's d\xc3\xa9j\xc3\xa0 $(vu)/x.h", BOM "#define X \\\r\n 5\r\n");
    const char *source = "#include <x.h>\n" KERNEL_GIVING("X");
    assert_int_equal(build_and_run(source, "-I\"O'Neil's d\xc3\xa9j\xc3\xa0 $(vu)\""), 5);
    assert_int_equal(build_and_run(source, "-I \"./O'Neil's d\xc3\xa9j\xc3\xa0 $(vu)/\" -I missing"), 5);
    assert_build_fails(source, "-I my folder", CL_INVALID_BUILD_OPTIONS, "needs quotation marks");
}

TEST(other_options_never_reach_clang)
{
    static const char *const refused[] = {"-load x.so",
                                          "-fplugin=x.so",
                                          "-o x",
                                          "-Xclang -load",
                                          "@x",
                                          "-mllvm -debug",
                                          "-include x",
                                          "-Wp,-MD,x",
                                          "-D",
                                          "-D -load",
                                          "-cl-std=CL9.9",
                                          "-DX=\"open",
                                          "-create-library"};
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_build_fails(KERNEL_GIVING("1"), refused[i], CL_INVALID_BUILD_OPTIONS, "error: ");
    /* A value stays a value. */
    assert_int_equal(build_and_run(KERNEL_GIVING("1"), "-I -load"), 1);
}

TEST(source_may_come_as_editors_save_it)
{
    const char *parts[] = {BOM "#define A \\\r\n 3\r\n\0unread", BOM "#define B 4\r\n", KERNEL_GIVING("A * B") "\x1a"};
    size_t lengths[] = {strlen(parts[0]) + 4, 0, strlen(parts[2]) - 1};
    cl_program program = clCreateProgramWithSource(context, COUNT(parts), parts, lengths, nullptr);
    OK(clBuildProgram(program, 0, nullptr, "-Werror", nullptr, nullptr));
    assert_int_equal(result_of(program), 12);
}

TEST(old_code_still_builds)
{
    const char *source = "inline int twice(int x) { return 2 * x; }\n"
                         "kernel void k(global int *out) { global float *f = out; *f = 1; *out = twice(*out >> 23); }";
    assert_int_equal(build_and_run(source, nullptr), 254);
    assert_int_equal(build_and_run(source, "-cl-opt-disable"), 254);
    assert_build_fails(source, "-Werror", CL_BUILD_PROGRAM_FAILURE, "incompatible pointer types");
}

TEST(language_versions)
{
    const char *source = KERNEL_GIVING("__OPENCL_C_VERSION__");
    assert_int_equal(build_and_run(source, nullptr), 120);
    assert_int_equal(build_and_run(source, "-cl-std=CL1.1"), 110);
    assert_int_equal(build_and_run(source, "-cl-std=CL2.0"), 200);
    assert_int_equal(build_and_run(source, "-cl-std=CL3.0"), 300);
    assert_int_equal(build_and_run(source, "-cl-std=CL3.1"), 310);
}

TEST(cxx_constructors_run_before_the_first_kernel)
{
    const char *source = "template <class T> struct Square { T value; Square(T x) : value(x * x) {} };\n"
                         "global int seed = 7;\n"
                         "Square<int> square(seed);\n" KERNEL_GIVING("[](int x) { return x + 1; }(square.value)");
    assert_int_equal(build_and_run(source, "-cl-std=CLC++"), 50);
    assert_int_equal(build_and_run(source, "-cl-std=CLC++2021"), 50);
}

TEST(program_variables_are_shared_by_kernels_and_not_by_programs)
{
    const char *source = "constant int steps[] = {10, 20};\n"
                         "global struct { char tag; global int *count; constant int *step; } state;\n"
                         "global int counts[2] = {1, 100};\n"
                         "global int *global second = &counts[1];\n"
                         "constant int *global stride = &steps[1];\n"
                         "kernel void add(void) { static global int calls; *second += *stride + ++calls; state.step = "
                         "stride; }\n" KERNEL_GIVING("counts[1] + (state.step == &steps[1] ? 1000 : 0)");
    cl_program program = build_program(source, "-cl-std=CL2.0");
    cl_kernel add = clCreateKernel(program, "add", nullptr);
    for (int i = 0; i < 2; i++)
        OK(clEnqueueNDRangeKernel(queue, add, 1, nullptr, (size_t[]){1}, nullptr, NO_EVENTS));
    OK(clReleaseKernel(add));
    char names[64];
    OK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, nullptr));
    assert_string_equal(names, "add;k");
    assert_int_equal(result_of(program), 1143);
    assert_int_equal(build_and_run(source, "-cl-std=CL2.0"), 100);
}

TEST(errors_are_found_at_build_time)
{
    static const char *const cases[][2] = {
        {"\nkernel void k(void) { int x = y; }", "<source>:2:31: error: use of undeclared identifier 'y'"},
        {"int missing(void);" KERNEL_GIVING("missing()"), "'missing', which 'k' uses, is not defined"},
        {"extern constant int table[];" KERNEL_GIVING("table[1]"), "'table', which 'k' uses, is not defined"},
        {"int b(int); int a(int x) { return b(x); } int b(int x) { return a(x); }" KERNEL_GIVING("a(1)"), "recursive"},
        {"kernel void k(global int *out) { k(out); }", "'k', which 'k' uses, is recursive"},
        {"#include \"/dev/zero\"\n", "file not found"},
        {"kernel void k(global int *out) { __asm__(\"mov.u32 %0, %%laneid;\" : \"=r\"(*out)); }", "inline assembly"},
        {"__attribute__((intel_reqd_sub_group_size(3))) " KERNEL_GIVING("1"), "sub-groups of 3"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_build_fails(cases[i][0], nullptr, CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
    /* What no kernel reaches does no harm. */
    assert_int_equal(
        build_and_run("int missing(void); int f(void) { return f() + missing(); }" KERNEL_GIVING("1"), nullptr), 1);
}

TEST(a_program_is_rebuilt_only_without_kernels)
{
    cl_program program = build_program(KERNEL_GIVING("X"), "-DX=1");
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    assert_int_equal(clBuildProgram(program, 0, nullptr, "-DX=2", nullptr, nullptr), CL_INVALID_OPERATION);
    OK(clReleaseKernel(kernel));
    OK(clRetainProgram(program));
    assert_int_equal(result_of(program), 1);
    OK(clBuildProgram(program, 0, nullptr, "-DX=2", nullptr, nullptr));
    assert_int_equal(result_of(program), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_are_split_as_their_authors_meant),
        cmocka_unit_test_setup_teardown(include_paths_may_hold_anything, enter_scratch_folder, leave_scratch_folder),
        cmocka_unit_test(other_options_never_reach_clang),
        cmocka_unit_test(source_may_come_as_editors_save_it),
        cmocka_unit_test(old_code_still_builds),
        cmocka_unit_test(language_versions),
        cmocka_unit_test(cxx_constructors_run_before_the_first_kernel),
        cmocka_unit_test(program_variables_are_shared_by_kernels_and_not_by_programs),
        cmocka_unit_test(errors_are_found_at_build_time),
        cmocka_unit_test(a_program_is_rebuilt_only_without_kernels),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
