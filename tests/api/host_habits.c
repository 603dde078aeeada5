/* Things that applications do to their own process while Weft is at work. */
#include "support/programs.h"
#include "support/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define NO_CACHE "WEFT_CACHE_DIR=/dev/null/none"

/* Uses objects of its own, a user event and a worker. */
static void compute(void)
{
    cl_command_queue own = make_queue(device, 0);
    cl_kernel kernel = build_kernel("kernel void k(global int *p, int n) { while (n--) atomic_inc(p); }", "", "k");
    int count = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof count, &count);
    cl_event gate = make_user_event();
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, 3);
    OK(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &(size_t){512}, &(size_t){8}, 1, &gate, nullptr));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, sizeof count, &count, NO_EVENTS));
    assert_int_equal(count, 1536);
    RELEASE_MEMORY(buffer);
    OK(clReleaseEvent(gate) | clReleaseKernel(kernel) | clReleaseCommandQueue(own));
}

static pthread_t start(void *(*run)(void *))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, run, nullptr), 0);
    return thread;
}

static atomic_bool must_stop;
static atomic_int rounds;

static void *keep_computing(void *unused)
{
    for (; !must_stop; rounds++) {
        compute();
        pthread_testcancel();
    }
    return unused;
}

static void await_round(void)
{
    for (int seen = rounds; rounds == seen;)
        usleep(100);
}

static volatile sig_atomic_t ticks;

static void tick(int signal)
{
    (void)signal;
    ticks = 1;
}

static void interrupt_all_calls(void)
{
    timer_t timer;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = tick}, nullptr);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, nullptr);
    open_context(nullptr);
    compute();
    close_context(nullptr);
    timer_delete(timer);
    assert_true(ticks);
}

TEST(a_fast_timer_may_interrupt_every_call)
{
    free(RUN_SCENARIO(interrupt_all_calls, NO_CACHE));
}

static void close_descriptors(void)
{
    open_context(nullptr);
    compute();
    closefrom(STDERR_FILENO + 1);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    /* The application's own files now have the numbers that Weft's had. */
    int last = 0;
    while (last < 16)
        last = dup(ends[1]);
    compute();
    OK(clUnloadPlatformCompiler(platform));
    for (int file = 0; file <= last; file++)
        assert_int_not_equal(fcntl(file, F_GETFD), -1);
    assert_int_equal(read(ends[0], &last, 1), -1);
    close_context(nullptr);
}

TEST(a_daemon_may_close_every_descriptor)
{
    free(RUN_SCENARIO(close_descriptors, NO_CACHE));
}

static void reap_all(int signal)
{
    (void)signal;
    int saved = errno;
    while (waitpid(-1, nullptr, WNOHANG) > 0)
        continue;
    errno = saved;
}

static size_t reap_until_none(void)
{
    size_t count = 0;
    while (wait(nullptr) > 0)
        count++;
    return count;
}

/* The first process of a container adopts orphans in the same way. */
static void adopt_orphans(void)
{
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    open_context(nullptr);
    for (int i = 0; i < 8; i++) {
        compute();
        OK(clUnloadPlatformCompiler(platform));
    }
    assert_in_range(reap_until_none(), 0, 1);

    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_all}, nullptr);
    for (int i = 0; i < 2; i++) {
        compute();
        OK(clUnloadPlatformCompiler(platform));
    }
    close_context(nullptr);
}

TEST(a_host_that_adopts_orphans_gathers_no_zombies_and_may_reap_them)
{
    free(RUN_SCENARIO(adopt_orphans, NO_CACHE, "WEFT_EFFORT=quick"));
}

static void *keep_signalling(void *unused)
{
    while (!must_stop) {
        cl_event event = make_user_event();
        OK(clSetUserEventStatus(event, CL_COMPLETE) | clReleaseEvent(event));
    }
    return unused;
}

static void fork_among_threads(void)
{
    open_context(nullptr);
    pthread_t threads[] = {start(keep_computing), start(keep_computing), start(keep_signalling)};
    await_round();
    for (int i = 0; i < 200; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(60);
            compute();
            _exit(0);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    must_stop = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], nullptr);
    close_context(nullptr);
}

TEST(a_child_computes_though_other_threads_were_inside_weft)
{
    if (UNDER_SANITIZER)
        skip(); /* Their own locks may be held in the child. */
    free(RUN_SCENARIO(fork_among_threads, "WEFT_THREADS=2"));
}

static void cancel_threads(void)
{
    open_context(nullptr);
    for (int i = 0; i < 8; i++) {
        pthread_t thread = start(keep_computing);
        usleep(i * 3000);
        pthread_cancel(thread);
        pthread_join(thread, nullptr);
    }
    compute();
    close_context(nullptr);
}

TEST(a_cancelled_thread_leaves_weft_usable)
{
    free(RUN_SCENARIO(cancel_threads, NO_CACHE));
}

static bool computes_last;

/* Runs when a C++ static destructor would at the latest, and perhaps after Weft's own. */
[[gnu::destructor]] static void compute_last(void)
{
    if (computes_last)
        compute();
}

static void exit_among_threads(void)
{
    open_context(nullptr);
    pthread_detach(start(keep_computing));
    await_round();
    computes_last = true;
}

TEST(exit_may_come_mid_build_and_destructors_may_compute)
{
    free(RUN_SCENARIO(exit_among_threads, NO_CACHE));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(interrupt_all_calls), SCENARIO(close_descriptors),
                                         SCENARIO(adopt_orphans),       SCENARIO(fork_among_threads),
                                         SCENARIO(cancel_threads),      SCENARIO(exit_among_threads)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_timer_may_interrupt_every_call),
        cmocka_unit_test(a_daemon_may_close_every_descriptor),
        cmocka_unit_test(a_host_that_adopts_orphans_gathers_no_zombies_and_may_reap_them),
        cmocka_unit_test(a_child_computes_though_other_threads_were_inside_weft),
        cmocka_unit_test(a_cancelled_thread_leaves_weft_usable),
        cmocka_unit_test(exit_may_come_mid_build_and_destructors_may_compute),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
