/* A weftc process is not the application's child: wait() never finds it and its end raises no SIGCHLD. It leaves when
 * its socket closes, so it is never signalled, and it cannot outlive the application. */
#include "common/compiler_process.h"

#include "common/protocol.h"
#include "common/sync.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PROCESSES = 64, LAUNCHER_STACK_SIZE = 256 << 10, LAST_WORDS_LIMIT = 1 << 16, GRACE_SECONDS = 10 };

struct process {
    bool is_busy, is_running;
    int socket;
    int errors;  /* A file in memory that takes its standard error. */
    ino_t inode; /* Of the socket, in case the application closes descriptors that are not its own. */
    pid_t id;    /* 0 if unknown. */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    struct process processes[MAX_PROCESSES];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};

static char compiler_path[PATH_MAX + 32];
static struct weft_digest compiler_identity;
static bool has_compiler;

static void stop(struct process *process)
{
    struct stat status;
    if (process->is_running && fstat(process->socket, &status) == 0 && status.st_ino == process->inode) {
        close(process->socket);
        close(process->errors);
    }
    process->is_running = false;
}

static void lock_pool(void)
{
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool.lock);
}

static void disown_pool(void)
{
    for (int i = 0; i < MAX_PROCESSES; i++) {
        stop(&pool.processes[i]);
        pool.processes[i].is_busy = false;
    }
    pthread_cond_init(&pool.freed, nullptr);
    unlock_pool();
}

/* Runs at load, because the library's path may be relative to a working folder that later changes. */
[[gnu::constructor]] static void locate_compiler(void)
{
    pthread_atfork(lock_pool, unlock_pool, disown_pool);
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr(compiler_path, &library) || !realpath(library.dli_fname, folder))
        return;
    *strrchr(folder, '/') = 0;
    /* The library is in lib/, or in a folder such as lib/x86_64-linux-gnu/. */
    const char *up = strstr(basename(folder), "-linux-") ? "../.." : "..";
    snprintf(compiler_path, sizeof compiler_path, "%s/%s/bin/weftc", folder, up);
    has_compiler = weft_identify_compiler(compiler_path, &compiler_identity);
}

bool weft_find_compiler(struct weft_digest *identity, struct weft_bytes *log)
{
    *identity = compiler_identity;
    if (!has_compiler)
        weft_bytes_printf(log, "error: Weft's compiler is missing; it belongs at %s\n", compiler_path);
    return has_compiler;
}

/* Code from another build of the compiler need not fit the library that is loaded. */
static bool is_compiler_replaced(void)
{
    struct weft_digest now;
    return weft_identify_compiler(compiler_path, &now) && !weft_digests_equal(now, compiler_identity);
}

struct launch {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t id;
};

/* Its exit status is an error number. Valgrind and emulators give it a copy of memory, so it cannot answer there. */
static int run_launcher(void *argument)
{
    struct launch *launch = argument;
    return posix_spawn(&launch->id, compiler_path, &launch->actions, &launch->attributes,
                       (char *[]){"weftc", "--serve", nullptr}, (char *[]){nullptr});
}

/* clone() under the name that sanitizers leave alone. They would take it for a fork. */
int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* The launcher is a child that sends no signal when it ends, and that an ordinary wait() does not see. Its own child
 * then passes to init. It borrows this thread's memory, so this thread waits, and no handler may run in it. */
static int spawn_orphan(struct launch *launch)
{
    char *stack =
        mmap(nullptr, LAUNCHER_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t launcher = __clone(run_launcher, stack + LAUNCHER_STACK_SIZE, CLONE_VM | CLONE_VFORK, launch);
    /* QEMU's user mode makes only ordinary children. */
    if (launcher < 0 && errno == EINVAL)
        launcher = __clone(run_launcher, stack + LAUNCHER_STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    int error = launcher < 0 ? errno : 0, status;
    if (launcher > 0 && waitpid(launcher, &status, __WALL) == launcher && WIFEXITED(status))
        error = WEXITSTATUS(status);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    munmap(stack, LAUNCHER_STACK_SIZE);
    return error;
}

/* Returns an error number. A group of its own keeps the terminal's signals from it. */
static int spawn(int socket, int errors, pid_t *id)
{
    struct launch launch = {};
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&launch.attributes);
    posix_spawnattr_setsigdefault(&launch.attributes, &all);
    posix_spawnattr_setsigmask(&launch.attributes, &none);
    posix_spawnattr_setflags(&launch.attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&launch.actions);
    bool is_ready = posix_spawn_file_actions_adddup2(&launch.actions, socket, STDIN_FILENO) == 0 &&
                    posix_spawn_file_actions_adddup2(&launch.actions, errors, STDOUT_FILENO) == 0 &&
                    posix_spawn_file_actions_adddup2(&launch.actions, errors, STDERR_FILENO) == 0 &&
                    posix_spawn_file_actions_addclosefrom_np(&launch.actions, STDERR_FILENO + 1) == 0 &&
                    posix_spawn_file_actions_addchdir_np(&launch.actions, "/") == 0;
    int error = is_ready ? spawn_orphan(&launch) : ENOMEM;
    *id = launch.id;
    posix_spawn_file_actions_destroy(&launch.actions);
    posix_spawnattr_destroy(&launch.attributes);
    return error;
}

/* An application that has closed its standard streams may still write to them. */
static int past_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* Orphans pass to the application itself if it is the first process of a container. One that does not reap them would
 * gather a zombie for each compiler. The name rules out a child of its own that has since been given the number. */
static void reap_if_adopted(pid_t id)
{
    siginfo_t ended = {};
    if (!id || waitid(P_PID, id, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
        return;
    char text[64];
    snprintf(text, sizeof text, "/proc/%d/comm", id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    static const char name[] = "weftc\n";
    if (read(file, text, sizeof text) == sizeof name - 1 && !memcmp(text, name, sizeof name - 1))
        waitpid(id, nullptr, WNOHANG);
    close(file);
}

/* Returns an error number. The pool is locked, so that no fork copies the process's end of the socket. */
static int start(struct process *process)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int own = past_standard_streams(ends[0]), other = past_standard_streams(ends[1]);
    int errors = past_standard_streams(memfd_create("weftc-errors", MFD_CLOEXEC));
    struct stat status;
    pid_t id = 0;
    int error = other < 0 || errors < 0 || fstat(own, &status) != 0 ? EMFILE : spawn(other, errors, &id);
    close(other);
    if (error) {
        close(own);
        close(errors);
        return error;
    }
    /* weftc keeps to its own time limit, unless it has been stopped. */
    const struct timeval patience = {.tv_sec = WEFT_MAX_COMPILER_SECONDS + GRACE_SECONDS};
    setsockopt(own, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(own, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    *process = (struct process){.is_busy = true, .is_running = true, own, errors, status.st_ino, id};
    return 0;
}

/* One for each core, and one more, so that a build in the background never holds up the application's. */
static int pool_size(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) + 1 : MAX_PROCESSES;
    return count < MAX_PROCESSES ? count : MAX_PROCESSES;
}

static struct process *take_process(void)
{
    int size = pool_size();
    struct process *process = nullptr;
    lock_pool();
    while (!process) {
        for (int i = size - 1; i >= 0; i--)
            if (!pool.processes[i].is_busy && (!process || pool.processes[i].is_running >= process->is_running))
                process = &pool.processes[i];
        if (!process)
            pthread_cond_wait(&pool.freed, &pool.lock);
    }
    process->is_busy = true;
    struct stat status;
    if (process->is_running && (fstat(process->socket, &status) != 0 || status.st_ino != process->inode))
        process->is_running = false;
    unlock_pool();
    return process;
}

/* Appends what a process wrote before it ended, and returns whether there was any. */
static bool collect_last_words(struct process *process, struct weft_bytes *log)
{
    size_t before = log->size;
    if (lseek(process->errors, 0, SEEK_SET) == 0)
        weft_bytes_read_file(log, process->errors, LAST_WORDS_LIMIT);
    lock_pool();
    stop(process);
    unlock_pool();
    return log->size > before;
}

static enum weft_outcome exchange(struct process *process, struct weft_span request, struct weft_bytes *reply,
                                  struct weft_bytes *log)
{
    bool is_new = !process->is_running;
    pid_t predecessor = is_new ? process->id : 0;
    if (is_new && is_compiler_replaced()) {
        weft_bytes_printf(log, "error: %s has changed since the application started; restart it\n", compiler_path);
        return WEFT_REFUSED;
    }
    lock_pool();
    int error = is_new ? start(process) : 0;
    unlock_pool();
    if (error) {
        weft_bytes_printf(log, "error: cannot start %s: %s\n", compiler_path, strerrordesc_np(error));
        return error == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_REFUSED;
    }
    bool has_replied = weft_send_message(process->socket, request) && weft_receive_message(process->socket, reply);
    bool is_late = !has_replied && errno == EAGAIN;
    reap_if_adopted(predecessor); /* By now it has had time to end. */
    if (has_replied)
        return WEFT_DONE;
    bool has_explained = collect_last_words(process, log);
    if (reply->failed)
        return WEFT_OUT_OF_MEMORY;
    /* One that had been idle may have left just as it was asked. */
    if (!is_new && !has_explained && !is_late)
        return exchange(process, request, reply, log);
    if (!has_explained)
        weft_bytes_printf(log, "error: the compiler %s\n", is_late ? "did not answer in time" : "was killed");
    return WEFT_REFUSED;
}

enum weft_outcome weft_exchange_with_compiler(struct weft_span request, struct weft_bytes *reply,
                                              struct weft_bytes *log)
{
    if (request.size > (size_t)WEFT_MAX_MESSAGE_MIB << 20) {
        weft_bytes_printf(log, "error: the inputs together pass the limit of %d MiB\n", WEFT_MAX_MESSAGE_MIB);
        return WEFT_REFUSED;
    }
    struct process *process = take_process();
    enum weft_outcome outcome = exchange(process, request, reply, log);
    lock_pool();
    process->is_busy = false;
    pthread_cond_broadcast(&pool.freed);
    unlock_pool();
    return outcome;
}

void weft_dismiss_compilers(void)
{
    WEFT_DEFER_CANCELLATION;
    lock_pool();
    for (int i = 0; i < MAX_PROCESSES; i++)
        if (!pool.processes[i].is_busy)
            stop(&pool.processes[i]);
    unlock_pool();
}
