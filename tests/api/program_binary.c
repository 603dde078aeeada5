/* Separate compilation, linking and program binaries. */
#include "support/programs.h"

#include <stdio.h>
#include <string.h>

enum { BINARY_CAPACITY = 1 << 16 };

struct binary {
    unsigned char bytes[BINARY_CAPACITY];
    size_t size;
};

static cl_program compile(const char *source)
{
    cl_program program = make_program(source);
    OK(clCompileProgram(program, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return program;
}

/* Releases its inputs. `second` may be null. */
static cl_program link_programs(cl_program first, cl_program second, const char *options, cl_int expected)
{
    cl_int status;
    cl_program linked = clLinkProgram(context, 0, nullptr, options, second ? 2 : 1, (cl_program[]){first, second},
                                      nullptr, nullptr, &status);
    assert_int_equal(status, expected);
    OK(clReleaseProgram(first));
    if (second)
        OK(clReleaseProgram(second));
    return linked;
}

static void save(cl_program program, struct binary *binary)
{
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary->size, &binary->size, nullptr));
    assert_in_range(binary->size, 1, BINARY_CAPACITY - 1);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char *), (unsigned char *[]){binary->bytes}, nullptr));
    OK(clReleaseProgram(program));
}

static cl_program load(const struct binary *binary, size_t size, cl_int expected)
{
    cl_int status, own_status;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char *[]){binary->bytes},
                                                   &own_status, &status);
    assert_int_equal(status, expected);
    assert_int_equal(own_status, expected);
    return program;
}

static cl_program through_binary(cl_program program, cl_program_binary_type expected)
{
    static struct binary binary;
    save(program, &binary);
    program = load(&binary, binary.size, CL_SUCCESS);
    cl_program_binary_type type;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, nullptr));
    assert_int_equal(type, expected);
    return program;
}

TEST(objects_libraries_and_executables_survive_as_binaries)
{
    cl_program helper = through_binary(compile("static int own(void) { return 40; } int f(void) { return own(); }"),
                                       CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_program library = link_programs(helper, compile("constant int two = 2;"), "-create-library", CL_SUCCESS);
    cl_program user = compile(
        "static int own(void) { return 0; } int f(void); extern constant int two;" KERNEL_GIVING("f() + two + own()"));
    cl_program program =
        link_programs(user, through_binary(library, CL_PROGRAM_BINARY_TYPE_LIBRARY), nullptr, CL_SUCCESS);
    program = through_binary(program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_int_equal(clBuildProgram(program, 0, nullptr, "-nonsense", nullptr, nullptr), CL_INVALID_BUILD_OPTIONS);
    OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    assert_int_equal(result_of(program), 42);
}

TEST(a_failed_link_keeps_its_log)
{
    cl_program program =
        link_programs(compile("int f(void);" KERNEL_GIVING("f()")), nullptr, nullptr, CL_LINK_PROGRAM_FAILURE);
    assert_log_holds(program, "'f', which 'k' uses, is not defined");
    OK(clReleaseProgram(program));
    program = link_programs(compile(KERNEL_GIVING("1")), compile(KERNEL_GIVING("2")), nullptr, CL_LINK_PROGRAM_FAILURE);
    assert_log_holds(program, "multiply defined");
    OK(clReleaseProgram(program));
    assert_null(link_programs(compile(""), nullptr, "-enable-link-options", CL_INVALID_LINKER_OPTIONS));
    assert_null(link_programs(compile(""), make_program(""), nullptr, CL_INVALID_OPERATION));
}

TEST(embedded_headers_come_before_files)
{
    write_text_file("a.h", "#error a file was read\n");
    cl_program headers[] = {
        make_program("#pragma once\nconstant int a = 1;\n"),
        make_program("#include \"sibling.h\"\n#include \"../a.h\"\n"),
        make_program("#include <a.h>\n#define B 20\n"),
        make_program("#error a later header of the same name was read\n"),
    };
    const char *names[] = {"a.h", "deep/b.h", "deep/sibling.h", "a.h"};
    cl_program program = make_program("#include \"a.h\"\n#include \"deep/b.h\"\n" KERNEL_GIVING("a + B"));
    OK(clCompileProgram(program, 0, nullptr, "-I .", COUNT(headers), headers, names, nullptr, nullptr));
    assert_int_equal(result_of(link_programs(program, nullptr, nullptr, CL_SUCCESS)), 21);
    for (size_t i = 0; i < COUNT(headers); i++)
        OK(clReleaseProgram(headers[i]));
}

TEST(any_damage_to_a_binary_is_found)
{
    static struct binary binary;
    save(build_program(KERNEL_GIVING("1"), nullptr), &binary);
    for (size_t at = 0; at < binary.size; at++) {
        binary.bytes[at] ^= 1 << at % 8;
        assert_null(load(&binary, binary.size, CL_INVALID_BINARY));
        binary.bytes[at] ^= 1 << at % 8;
        assert_null(load(&binary, at, at ? CL_INVALID_BINARY : CL_INVALID_VALUE));
    }
    assert_null(load(&binary, binary.size + 1, CL_INVALID_BINARY));
}

TEST(binaries_of_other_runtimes_are_refused)
{
    static const char *const beginnings[] = {
        "\177ELF\2\1\1",         "BC\xc0\xde", "\3\2\x23\7", "poclbin", ".version 8.0\n.target sm_90\n",
        "kernel void k(void) {}"};
    for (size_t i = 0; i < COUNT(beginnings); i++) {
        static struct binary binary;
        strncpy((char *)binary.bytes, beginnings[i], BINARY_CAPACITY - 1);
        assert_null(load(&binary, 4096, CL_INVALID_BINARY));
    }
}

TEST(a_binary_of_format_1_still_runs)
{
    static struct binary binary;
    FILE *file = fopen(WEFT_TEST_DATA "/stored-format-1.bin", "rb");
    assert_non_null(file);
    binary.size = fread(binary.bytes, 1, BINARY_CAPACITY, file);
    assert_int_equal(fclose(file), 0);
    cl_program program = load(&binary, binary.size, CL_SUCCESS);
    OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    assert_int_equal(result_of(program), 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_libraries_and_executables_survive_as_binaries),
        cmocka_unit_test(a_failed_link_keeps_its_log),
        cmocka_unit_test_setup_teardown(embedded_headers_come_before_files, enter_scratch_folder, leave_scratch_folder),
        cmocka_unit_test(any_damage_to_a_binary_is_found),
        cmocka_unit_test(binaries_of_other_runtimes_are_refused),
        cmocka_unit_test(a_binary_of_format_1_still_runs),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
