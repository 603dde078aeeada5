/* With -g, gdb stops at a kernel's source line and prints its variables. The test runs itself under gdb. */
#include "support/capture.h"
#include "support/programs.h"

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
    start_capture(STDOUT_FILENO);
    pid_t gdb;
    if (posix_spawnp(&gdb, "gdb", nullptr, nullptr, arguments, environ) == 0)
        waitpid(gdb, nullptr, 0);
    char *output = read_capture();
    stop_capture(nullptr);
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

/* A profiler reads symbols after the process has gone, from the file that was mapped. */
TEST(a_profiler_can_name_the_kernel)
{
    debug("-g -O2 -cl-std=CL3.0",
          "break mirror\nrun\ninfo symbol $pc\npipe info proc mappings | grep r-xp | grep -c memfd:weft-mirror\n",
          (const char *[]){"\nmirror", "box", "\n0\n", nullptr});
}

TEST(optimised_code_keeps_its_lines)
{
    debug("-g -O2 -cl-std=CL3.0", "break mirror\nrun\nbacktrace\n", (const char *[]){"#0  mirror (", ".cl:", nullptr});
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        launch(argv[1]);
        /* A leak check cannot run under a debugger. */
        _exit(EXIT_SUCCESS);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_can_be_read_across_a_barrier_and_a_call),
        cmocka_unit_test(local_and_program_scope_variables_can_be_read),
        cmocka_unit_test(stepping_follows_the_source),
        cmocka_unit_test(a_profiler_can_name_the_kernel),
        cmocka_unit_test(optimised_code_keeps_its_lines),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
