/* Weft leaves the application's process as it found it, and survives what that process does. */
#include "support/capture.h"
#include "support/programs.h"
#include "support/scenario.h"

#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void third(global float *p) { p[get_global_id(0)] /= 3; }\n"
                             "kernel void add(global int *p, int n) {\n"
                             "    for (int i = 0; i < n; i++) atomic_inc(p);\n"
                             "}\n"
                             "kernel void endless(global volatile int *p) { while (!*p) {} }\n"
                             "kernel void deep(global int *p, int n) {\n"
                             "    int own[65536];\n"
                             "    for (int i = 0; i < 65536; i++) own[i] = i * n;\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    atomic_add(p, own[(get_global_id(0) * n + 1) % 65536] != 0);\n"
                             "}\n";

/* Launches a kernel on a zeroed counter, and returns the counter. Workers take part, since no bound is known. */
static int count_with(cl_command_queue on, const char *name, size_t items, int n)
{
    cl_kernel kernel = build_kernel(source, "", name);
    int count = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof count, &count);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, n);
    OK(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, &(size_t){8}, NO_EVENTS));
    OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof count, &count, NO_EVENTS));
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    return count;
}

static void compute(cl_command_queue on)
{
    assert_int_equal(count_with(on, "add", 512, 3), 1536);
}

static void start_endless_kernel(cl_command_queue on, cl_event *event)
{
    static cl_kernel kernel;
    static cl_mem flag;
    kernel = build_kernel(source, "", "endless");
    flag = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){});
    SET_ARGUMENT(kernel, 0, flag);
    OK(clEnqueueTask(on, kernel, 0, nullptr, event));
}

TEST(kernels_neither_see_nor_change_the_floating_point_mode)
{
    cl_kernel kernel = build_kernel(source, "-cl-fp32-correctly-rounded-divide-sqrt", "third");
    float values[] = {1, 0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof values, values);
    SET_ARGUMENT(kernel, 0, buffer);
    fesetround(FE_TOWARDZERO);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INEXACT);
    cl_int error =
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){2}, nullptr, NO_EVENTS) | clFinish(queue);
    int traps = fegetexcept(), flags = fetestexcept(FE_ALL_EXCEPT), rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    OK(error);
    assert_true(traps == FE_INEXACT && flags == 0 && rounding == FE_TOWARDZERO);
    read_buffer(buffer, sizeof values, values);
    assert_true(values[0] == 0x1.555556p-2f);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
}

static char *list_environment(void)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (char **variable = environ; *variable; variable++)
        fprintf(stream, "%s\n", *variable);
    fclose(stream);
    return text;
}

static void signals(void)
{
    static struct sigaction before[NSIG], after[NSIG];
    static sigset_t mask_before, mask_after, user;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, nullptr, &before[number]);
    pthread_sigmask(SIG_SETMASK, nullptr, &mask_before);
    stack_t stack_before, stack_after;
    sigaltstack(nullptr, &stack_before);
    char *variables_before = list_environment();
    open_context(nullptr);
    compute(queue);
    char *variables_after = list_environment();
    assert_string_equal(variables_before, variables_after);
    free(variables_before);
    free(variables_after);
    sigaltstack(nullptr, &stack_after);
    assert_true(stack_before.ss_sp == stack_after.ss_sp && stack_before.ss_flags == stack_after.ss_flags);
    pthread_sigmask(SIG_SETMASK, nullptr, &mask_after);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, nullptr, &after[number]);
        assert_true(before[number].sa_handler == after[number].sa_handler);
        assert_int_equal(sigismember(&mask_before, number), sigismember(&mask_after, number));
    }
    /* If one of Weft's threads took this signal, the process would die of it. */
    sigaddset(&user, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &user, nullptr);
    kill(getpid(), SIGUSR1);
    compute(queue);
    assert_int_equal(sigwaitinfo(&user, nullptr), SIGUSR1);
    close_context(nullptr);
}

TEST(signals_and_the_environment_stay_the_applications)
{
    free(RUN_SCENARIO(signals, "WEFT_THREADS=3", "WEFT_CACHE_DIR=/dev/null/none"));
}

/* Made here, since a machine need have no such locale installed. localedef warns of the categories left out. */
static const char make_comma_locale[] =
    "cd \"$LOCPATH\" && printf 'CHARMAP\\n<U0000>..<U007F> \\\\x00\\nEND CHARMAP\\n' > map &&"
    "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \".\"\\ngrouping 3\\nEND LC_NUMERIC\\n' > source &&"
    "localedef -c -f ./map -i ./source ./comma > /dev/null 2>&1";

static void comma_locale(void)
{
    char folder[] = "/tmp/weft-locale-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("LOCPATH", folder, 1);
    setenv("LC_NUMERIC", "comma", 1);
    assert_int_not_equal(system(make_comma_locale), -1); // NOLINT(bugprone-command-processor)
    const char *locale = setlocale(LC_NUMERIC, "");
    assert_int_equal(system("rm -r \"$LOCPATH\""), 0); // NOLINT(bugprone-command-processor)
    assert_non_null(locale);

    open_context(nullptr);
    cl_kernel kernel =
        build_kernel("kernel void k(void) { printf(\"%.2f %v2hlg\", X + 1.0f, (float2)(0.5f)); }", "-DX=1.25f", "k");
    start_capture(STDOUT_FILENO);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clFinish(queue));
    char *printed = read_capture();
    stop_capture(nullptr);
    assert_string_equal(printed, "2.25 0.5,0.5");
    assert_string_equal(localeconv()->decimal_point, ",");
    free(printed);
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(a_comma_locale_changes_neither_compiling_nor_printing)
{
    free(RUN_SCENARIO(comma_locale, "LC_ALL="));
}

static void *run_deep_kernel(void *result)
{
    *(int *)result = count_with(queue, "deep", 16, 2);
    return nullptr;
}

TEST(large_private_arrays_run_from_a_small_stack)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_t thread;
    int result = 0;
    assert_int_equal(pthread_create(&thread, &attributes, run_deep_kernel, &result), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    assert_int_equal(result, 16);
}

TEST(a_function_that_is_not_inlined_may_have_arrays_larger_than_any_stack)
{
    assert_int_equal(build_and_run("__attribute__((noinline)) int f(int n) {\n"
                                   "    volatile int own[1 << 25];\n"
                                   "    own[n] = 5;\n"
                                   "    return own[n];\n"
                                   "}\n" KERNEL_GIVING("f(*out)"),
                                   ""),
                     5);
}

static void keep_message(const char *message, const void *detail, size_t size, void *copy)
{
    (void)detail, (void)size;
    *(char **)copy = strdup(message);
}

TEST(private_memory_that_cannot_fit_is_refused)
{
    char *message = nullptr;
    const char *vast = "kernel void vast(global char *p, int n) {\n"
                       "    char own[1 << 30];\n"
                       "    own[n] = *p;\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    *p = own[*p];\n"
                       "}\n";
    cl_context own = clCreateContext(nullptr, 1, &device, keep_message, &message, nullptr);
    cl_command_queue on = clCreateCommandQueue(own, device, 0, nullptr);
    cl_program program = clCreateProgramWithSource(own, 1, &vast, nullptr, nullptr);
    OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "vast", nullptr);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr));
    SET_ARGUMENT(kernel, 1, 0);
    assert_int_equal(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &(size_t){4096}, &(size_t){4096}, NO_EVENTS),
                     CL_OUT_OF_RESOURCES);
    assert_contains(message, "kernel vast cannot run");
    free(message);
    OK(clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseCommandQueue(on) | clReleaseContext(own));
}

static void compute_at_exit(void)
{
    compute(queue);
    close_context(nullptr);
}

static void exit_while_busy(void)
{
    atexit(compute_at_exit);
    open_context(nullptr);
    start_endless_kernel(make_queue(device, 0), nullptr);
}

TEST(exit_does_not_wait_and_its_handlers_can_compute)
{
    free(RUN_SCENARIO(exit_while_busy, "WEFT_THREADS=3"));
}

static void close_library(void)
{
    open_context(nullptr);
    compute(queue);
    Dl_info library;
    assert_true(dladdr(*(void **)platform, &library));
    void *handle = dlopen(library.dli_fname, RTLD_NOW);
    assert_non_null(dlsym(handle, "clIcdGetPlatformIDsKHR"));
    assert_null(dlsym(handle, "clCreateBuffer"));
    assert_null(dlsym(handle, "__cxa_throw"));
    /* The second stands for the loader's own. */
    dlclose(handle);
    dlclose(handle);
    compute(queue);
    close_context(nullptr);
}

TEST(dlclose_is_harmless)
{
    free(RUN_SCENARIO(close_library, "WEFT_THREADS=2"));
}

static void in_child(void (*run)(void))
{
    pid_t child = fork();
    if (!child) {
        alarm(60);
        run();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static cl_command_queue busy_queue;
static cl_event busy_event;

static void open_and_compute(void)
{
    open_context(nullptr);
    compute(queue);
}

static void use_inherited_objects(void)
{
    compute(queue);
    assert_int_equal(clFinish(busy_queue), CL_OUT_OF_RESOURCES);
    assert_int_equal(clWaitForEvents(1, &busy_event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &busy_event, nullptr), CL_OUT_OF_RESOURCES);
}

/* The parent's workers are not there to be stopped. */
static void exit_normally(void)
{
    exit(0);
}

static void run_another_program(void)
{
    execl("/bin/sh", "sh", "-c", "exit 0", nullptr);
    _exit(1);
}

static void forks(void)
{
    in_child(open_and_compute);
    open_and_compute();
    start_endless_kernel(busy_queue = make_queue(device, 0), &busy_event);
    in_child(use_inherited_objects);
    in_child(run_another_program);
    if (!UNDER_SANITIZER) /* The search for leaks would miss what the parent's threads held. */
        in_child(exit_normally);
    compute(queue);
}

TEST(a_child_of_fork_computes_or_gets_an_error)
{
    if (UNDER_THREAD_SANITIZER)
        skip(); /* It cannot start threads after a fork. */
    free(RUN_SCENARIO(forks, "WEFT_THREADS=3"));
}

static void launch_many(cl_kernel kernel, int count)
{
    for (int i = 0; i < count; i++) {
        cl_event event;
        SET_ARGUMENT(kernel, 1, i % 2);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){8}, &(size_t){8}, 0, nullptr, &event));
        OK(clReleaseEvent(event));
        if (i % 100 == 99)
            OK(clFinish(queue));
    }
}

static size_t count_mappings(void)
{
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    for (int c; (c = getc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

static void repeat(void)
{
    open_and_compute();
    cl_kernel kernel = build_kernel(source, "", "add");
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){});
    SET_ARGUMENT(kernel, 0, buffer);
    launch_many(kernel, 1000);
    size_t heap = mallinfo2().uordblks, files = count_open_files(), mappings = count_mappings();
    int cycles = UNDER_THREAD_SANITIZER ? 50 : 1000;
    launch_many(kernel, 200 * cycles);
    for (int i = 0; i < cycles; i++)
        compute(queue);
    assert_in_range(mallinfo2().uordblks, 0, heap + (16 << 10));
    assert_in_range(count_open_files(), 0, files);
    if (!UNDER_SANITIZER) /* A worker that starts late adds its stack, scratch memory and heap. */
        assert_in_range(count_mappings(), 0, mappings + 8 * sysconf(_SC_NPROCESSORS_ONLN));
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
    close_context(nullptr);
}

TEST(nothing_grows_with_launches_or_builds)
{
    /* Blocks in the allocator's per-thread cache would count as in use. */
    free(RUN_SCENARIO(repeat, "WEFT_EFFORT=quick", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(signals),       SCENARIO(comma_locale), SCENARIO(exit_while_busy),
                                         SCENARIO(close_library), SCENARIO(forks),        SCENARIO(repeat)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_neither_see_nor_change_the_floating_point_mode),
        cmocka_unit_test(signals_and_the_environment_stay_the_applications),
        cmocka_unit_test(a_comma_locale_changes_neither_compiling_nor_printing),
        cmocka_unit_test(large_private_arrays_run_from_a_small_stack),
        cmocka_unit_test(a_function_that_is_not_inlined_may_have_arrays_larger_than_any_stack),
        cmocka_unit_test(private_memory_that_cannot_fit_is_refused),
        cmocka_unit_test(exit_does_not_wait_and_its_handlers_can_compute),
        cmocka_unit_test(dlclose_is_harmless),
        cmocka_unit_test(a_child_of_fork_computes_or_gets_an_error),
        cmocka_unit_test(nothing_grows_with_launches_or_builds),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
