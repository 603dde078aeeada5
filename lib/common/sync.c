#include "common/sync.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void futex(atomic_uint *word, int operation, unsigned value, const struct timespec *timeout)
{
    int saved = errno;
    syscall(SYS_futex, word, operation, value, timeout, nullptr, 0);
    errno = saved;
}

void weft_sleep_on(atomic_uint *word, unsigned expected, uint64_t timeout)
{
    struct timespec time = {timeout / 1000000000, timeout % 1000000000};
    futex(word, FUTEX_WAIT_PRIVATE, expected, timeout ? &time : nullptr);
}

void weft_wake_all(atomic_uint *word)
{
    futex(word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr);
}

unsigned weft_lock_held = 1;

static void outdate_locks(void)
{
    weft_lock_held += 2;
}

[[gnu::constructor]] static void watch_forks(void)
{
    pthread_atfork(nullptr, nullptr, outdate_locks);
}

void weft_lock_contended(struct weft_lock *lock)
{
    const unsigned held = weft_lock_held;
    for (int spins = 0; spins < 200; spins++) {
        weft_pause();
        unsigned expected = 0;
        if (!atomic_load_explicit(&lock->state, memory_order_relaxed) &&
            atomic_compare_exchange_weak(&lock->state, &expected, held))
            return;
    }
    while (atomic_exchange(&lock->state, held + 1) >= held)
        weft_sleep_on(&lock->state, held + 1, 0);
}

void weft_lock_wake(struct weft_lock *lock)
{
    futex(&lock->state, FUTEX_WAKE_PRIVATE, 1, nullptr);
}

bool weft_start_thread(const char *name, size_t stack_size, void *(*run)(void *data), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    /* Faults stay unblocked: they belong to the thread that caused them, and the application may handle them. */
    sigset_t blocked, previous;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    bool started = !(stack_size && pthread_attr_setstacksize(&attributes, stack_size)) &&
                   !pthread_create(&thread, &attributes, run, data);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    pthread_attr_destroy(&attributes);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return started;
}
