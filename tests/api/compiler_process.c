/* Whatever befalls the compiler, the application loses at most one build and notices nothing else. */
#include "support/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t child_signals;

static void count_signal(int signal)
{
    (void)signal;
    child_signals++;
}

static void assert_costs_one_build(const char *source, const char *text)
{
    assert_build_fails(source, nullptr, CL_BUILD_PROGRAM_FAILURE, text);
    assert_int_equal(build_and_run(KERNEL_GIVING("7"), nullptr), 7);
}

TEST(a_crash_is_a_build_error_and_is_no_childs)
{
    signal(SIGCHLD, count_signal);
    assert_costs_one_build("#pragma clang __debug crash\n", "the compiler crashed");
    assert_int_equal(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
    assert_int_equal(errno, ECHILD);
    assert_int_equal(child_signals, 0);
    signal(SIGCHLD, SIG_IGN);
    assert_costs_one_build("#pragma clang __debug llvm_fatal_error\n", "the compiler failed");
    signal(SIGCHLD, SIG_DFL);
}

TEST(the_applications_children_and_pipes_stay_its_own)
{
    OK(clUnloadPlatformCompiler(platform));
    int ends[2], status;
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    pid_t child = fork();
    if (!child)
        _exit(3);
    assert_int_equal(waitid(P_PID, child, &(siginfo_t){}, WEXITED | WNOWAIT), 0);
    assert_int_equal(build_and_run(KERNEL_GIVING("7"), nullptr), 7);
    /* The pipe would have no end while the compiler held it. */
    close(ends[1]);
    assert_int_equal(read(ends[0], &status, 1), 0);
    close(ends[0]);
    assert_int_equal(wait(&status), child);
    assert_int_equal(WEXITSTATUS(status), 3);
}

/* The one process that this test has adopted. */
static pid_t adopted_compiler(void)
{
    glob_t found;
    assert_int_equal(glob("/proc/[0-9]*/stat", 0, nullptr, &found), 0);
    pid_t compiler = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        char line[256] = "";
        const char *name = file && fgets(line, sizeof line, file) ? strstr(line, "(weftc) ") : nullptr;
        if (name && strtol(name + strlen("(weftc) S"), nullptr, 10) == getpid())
            compiler = strtol(line, nullptr, 10);
        if (file)
            fclose(file);
    }
    globfree(&found);
    assert_true(compiler > 0);
    return compiler;
}

static void *build_in_thread(void *program)
{
    return (void *)(intptr_t)clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
}

TEST(a_killed_compiler_is_replaced)
{
    OK(clUnloadPlatformCompiler(platform));
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    assert_build_fails("start a compiler", nullptr, CL_BUILD_PROGRAM_FAILURE, "error");

    /* While it is idle, so that the next request goes to a closed socket. */
    signal(SIGPIPE, SIG_DFL);
    pid_t compiler = adopted_compiler();
    kill(compiler, SIGKILL);
    assert_int_equal(waitpid(compiler, nullptr, 0), compiler);
    assert_build_fails("start another", nullptr, CL_BUILD_PROGRAM_FAILURE, "unknown type name");

    /* While a build waits for it. */
    compiler = adopted_compiler();
    kill(compiler, SIGSTOP);
    cl_program program = make_program(KERNEL_GIVING("9"));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, build_in_thread, program), 0);
    for (cl_build_status status = CL_BUILD_NONE; status == CL_BUILD_NONE; usleep(1000))
        OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr));
    kill(compiler, SIGKILL);
    assert_int_equal(waitpid(compiler, nullptr, 0), compiler);
    void *result;
    pthread_join(thread, &result);
    OK((intptr_t)result);

    /* It leaves by itself once its socket closes. */
    compiler = adopted_compiler();
    OK(clUnloadPlatformCompiler(platform));
    int status;
    assert_int_equal(waitpid(compiler, &status, 0), compiler);
    assert_int_equal(status, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    assert_int_equal(result_of(program), 9);
}

TEST(threads_build_at_once)
{
    enum { THREADS = 12 };
    cl_program programs[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        char source[128];
        snprintf(source, sizeof source, KERNEL_GIVING("%d"), i);
        programs[i] = make_program(source);
        assert_int_equal(pthread_create(&threads[i], nullptr, build_in_thread, programs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        OK((intptr_t)result);
        assert_int_equal(result_of(programs[i]), i);
    }
}

int main(void)
{
    /* With no cache, every build reaches the compiler. */
    setenv("WEFT_CACHE_DIR", "/dev/null/none", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_is_a_build_error_and_is_no_childs),
        cmocka_unit_test(the_applications_children_and_pipes_stay_its_own),
        cmocka_unit_test(a_killed_compiler_is_replaced),
        cmocka_unit_test(threads_build_at_once),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
