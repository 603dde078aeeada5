/* With -g, gdb stops at a kernel's source line and prints its variables, and perf names kernels. The test runs itself
 * under both. */
#include "support/capture.h"
#include "support/programs.h"
#include "support/scenario.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "global int calls = 40, last[2] = {7, 8}; constant int steps[] = {0, 5}; int twice(int x)\n"
    "{\n"
    "    return last[0] = calls++, 2 * x + steps[x < 0];\n"
    "}\n"
    "kernel void mirror(global int *out, int bias)\n"
    "{\n"
    "    local int shared[8];\n"
    "    int id = get_global_id(0), unused[2] = {id, 50};\n"
    "    float2 pair = (float2)(id, 0.5f);\n"
    "    shared[id] = 10 * id;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    int other = shared[7 - id];\n"
    "    out[id] = twice(other) + bias;\n"
    "}\n";

static void launch(const char *options)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel(source, options, "mirror");
    cl_mem out = make_buffer(0, 8 * sizeof(cl_int), nullptr);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, 100);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, (size_t[]){8}, (size_t[]){8}, NO_EVENTS));
    OK(clFinish(queue));
}

static void spin(const char *options)
{
    open_context(nullptr);
    cl_kernel kernel = build_kernel("kernel void spin(global uint *p) { uint x = p[get_global_id(0)];\n"
                                    "for (int i = 0; i < 1 << 20; i++) x = x * x + i; p[get_global_id(0)] = x; }",
                                    options, "spin");
    SET_ARGUMENT(kernel, 0, make_buffer(0, 64 * sizeof(cl_uint), nullptr));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, (size_t[]){64}, nullptr, NO_EVENTS));
    OK(clFinish(queue));
}

/* Returns what the program printed, for the caller to free, or null if it failed. */
static char *run(char *const *arguments)
{
    start_capture(STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments, environ) == 0)
        waitpid(child, &status, 0);
    char *output = status ? nullptr : read_capture();
    stop_capture(nullptr);
    return output;
}

/* `expected` lists, in order, texts that gdb must print, and ends with null. */
static void debug(char *options, const char *commands, const char *const *expected)
{
    write_text_file("commands", commands);
    char *self = realpath("/proc/self/exe", nullptr);
    char *arguments[] = {"gdb",
                         "-nx",
                         "-batch",
                         "-iex",
                         "set debuginfod enabled off",
                         "-ex",
                         "set breakpoint pending on",
                         "-x",
                         "commands",
                         "--args",
                         self,
                         options,
                         nullptr};
    char *output = run(arguments);
    assert_non_null(output);
    for (const char *rest = output; *expected; expected++)
        if (!(rest = strstr(rest, *expected)))
            fail_msg("gdb did not print \"%s\":\n%s", *expected, output);
    free(output);
    free(self);
}

TEST(variables_can_be_read_across_a_barrier_and_a_call)
{
    debug("-g -cl-std=CL3.0",
          "tbreak mirror\nrun\n"
          "break 13 if id == 2\ncontinue\nprint other\nprint unused\nprint pair\nprint bias\nprint out[1]\n"
          "break twice\ncontinue\nbacktrace\n",
          (const char *[]){"mirror (", "13\t    out[id] = twice(other) + bias;", "$1 = 50", "$2 = {2, 50}",
                           "$3 = {2, 0.5}", "$4 = 100", "$5 = 220", "#0  twice (x=50)", "mirror (", "bias=100",
                           nullptr});
}

TEST(local_and_program_scope_variables_can_be_read)
{
    debug(
        "-g -cl-std=CL3.0",
        "tbreak mirror\nrun\nbreak 13 if id == 2\ncontinue\nprint shared\nprint calls\nprint steps\nstep\nprint last\n",
        (const char *[]){"$1 = {0, 10, 20, 30, 40, 50, 60, 70}", "$2 = 42", "$3 = {0, 5}", "twice (", "$4 = {41, 8}",
                         nullptr});
}

TEST(stepping_follows_the_source)
{
    debug("-g -cl-std=CL3.0", "tbreak mirror\nrun\nnext\nnext\nframe\n",
          (const char *[]){"#0  mirror (", ".cl:10\n", nullptr});
}

#define PERF_RECORD "perf", "record", "--quiet", "--no-buildid", "--no-bpf-event", "--event", "cpu-clock:u"

TEST(perf_names_the_kernel_with_or_without_debug_information)
{
    char *output = run((char *[]){PERF_RECORD, "true", nullptr});
    if (!output)
        skip(); /* Many systems keep perf from ordinary users. */
    char *self = realpath("/proc/self/exe", nullptr), *options[] = {"", "-g", "-g -O2"};
    for (size_t i = 0; i < COUNT(options); i++) {
        free(output);
        free(run((char *[]){PERF_RECORD, self, options[i], "spin", nullptr}));
        output = run((char *[]){"perf", "report", "--stdio", "--force", "--sort", "symbol", nullptr});
        assert_non_null(output);
        assert_contains(output, "[.] spin.");
    }
    free(output);
    free(self);
}

TEST(optimised_code_keeps_its_lines)
{
    debug("-g -O2 -cl-std=CL3.0", "break mirror\nrun\nbacktrace\n", (const char *[]){"#0  mirror (", ".cl:", nullptr});
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        (argc > 2 ? spin : launch)(argv[1]);
        /* A leak check cannot run under a debugger. */
        _exit(EXIT_SUCCESS);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_can_be_read_across_a_barrier_and_a_call),
        cmocka_unit_test(local_and_program_scope_variables_can_be_read),
        cmocka_unit_test(stepping_follows_the_source),
        cmocka_unit_test(perf_names_the_kernel_with_or_without_debug_information),
        cmocka_unit_test(optimised_code_keeps_its_lines),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
