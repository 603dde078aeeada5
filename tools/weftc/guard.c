#include "guard.h"

#include "common/sync.h"
#include "llvmopencl/unit.h"

#include <fcntl.h>
#include <llvm-c/ErrorHandling.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Clang and LLVM recurse on long expressions and chains of else-if. Only the pages that are touched cost memory. */
enum { STACK_SIZE = 256 << 20, GUARD_SIZE = 1 << 20, CHECK_MILLISECONDS = 100 };

struct task {
    int (*work)(void *argument);
    void *argument;
};

static _Atomic uint64_t busy_since; /* 0 when idle. */
static char *stack_top;

void weftc_set_busy(bool is_busy)
{
    busy_since = is_busy ? weft_now() : 0;
}

unsigned long weftc_resident_mib(void)
{
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    bool was_read = file >= 0 && read(file, text, sizeof text - 1) > 0;
    close(file);
    const char *second = was_read ? strchr(text, ' ') : nullptr;
    return second ? strtoul(second, nullptr, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static void report_crash(int signal, siginfo_t *details, void *)
{
    uintptr_t depth = (uintptr_t)stack_top - (uintptr_t)details->si_addr;
    bool ran_out_of_stack = signal == SIGSEGV && depth > STACK_SIZE - GUARD_SIZE && depth < STACK_SIZE + GUARD_SIZE;
    weft_write_file(STDERR_FILENO,
                    weft_span_of_text(ran_out_of_stack ? "error: the program is nested too deeply for the compiler\n"
                                                       : "error: the compiler crashed on this program\n"));
    _exit(EXIT_FAILURE);
}

static void report_fatal_error(const char *reason)
{
    weft_give_up("the compiler failed on this program: %s", reason);
}

static void *run_task(void *argument)
{
    static char signal_stack[1 << 16];
    stack_top = __builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, nullptr);
    const struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, nullptr);
    LLVMInstallFatalErrorHandler(report_fatal_error);

    const struct task *task = argument;
    int status = task->work(task->argument);
    /* LLVM's destructors would only take time. */
    _exit(fflush(stdout) == 0 ? status : EXIT_FAILURE);
}

static void check_limits(struct weftc_limits limits)
{
    uint64_t since = busy_since;
    if (!since)
        return;
    if ((weft_now() - since) / 1000000000 >= limits.seconds)
        weft_give_up("the build took more than the limit of %u seconds", limits.seconds);
    if (weftc_resident_mib() > limits.mib)
        weft_give_up("the build took more than the limit of %u MiB of memory", limits.mib);
}

void weftc_run_guarded(int (*work)(void *argument), void *argument, int client, struct weftc_limits limits)
{
    /* A limit on the size of files also binds those in memory, and is to give a message, not a silent end. */
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    if (client >= 0)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_size.rlim_max, file_size.rlim_max});
    signal(SIGXFSZ, SIG_IGN);

    struct task task = {work, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setguardsize(&attributes, GUARD_SIZE);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, run_task, &task);
    if (error)
        weft_give_up("the compiler cannot start a thread: %s", strerror(error));
    for (struct pollfd hang_up = {.fd = client, .events = POLLRDHUP}; poll(&hang_up, 1, CHECK_MILLISECONDS) <= 0;)
        check_limits(limits);
    _exit(EXIT_SUCCESS);
}
