/* Time, sleeping and the runtime's threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Nanoseconds on the clock that every timestamp in Weft uses. */
static inline uint64_t weft_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline void weft_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Sleeps while *word is `expected`, for at most `timeout` nanoseconds unless that is 0. May return early. */
void weft_sleep_on(atomic_uint *word, unsigned expected, uint64_t timeout);
void weft_wake_all(atomic_uint *word);

/* A lock for short sections, free when zeroed. Unlike a pthread mutex it spins before it sleeps, since a sleep costs
 * far more than the hand-off between two commands that it would delay. In a child of fork(), one that was held in the
 * parent counts as free, since its holder does not exist there. */
struct weft_lock {
    atomic_uint state; /* 0 free, weft_lock_held, or one more if there are sleepers. */
};

/* Odd, and higher in a child of fork() than in its parent. */
[[gnu::visibility("hidden")]] extern unsigned weft_lock_held;

void weft_lock_contended(struct weft_lock *lock);
void weft_lock_wake(struct weft_lock *lock);

static inline void weft_lock(struct weft_lock *lock)
{
    unsigned expected = 0;
    if (!atomic_compare_exchange_strong_explicit(&lock->state, &expected, weft_lock_held, memory_order_acquire,
                                                 memory_order_relaxed))
        weft_lock_contended(lock);
}

static inline void weft_unlock(struct weft_lock *lock)
{
    if (atomic_exchange_explicit(&lock->state, 0, memory_order_release) == weft_lock_held + 1)
        weft_lock_wake(lock);
}

/* Holds a static lock across fork(), so that the child finds what it guards whole. No other lock may be taken while it
 * is held. */
#define WEFT_HOLD_ACROSS_FORK(lock)                                         \
    static void take_before_fork(void)                                      \
    {                                                                       \
        weft_lock(lock);                                                    \
    }                                                                       \
    static void drop_after_fork(void)                                       \
    {                                                                       \
        weft_unlock(lock);                                                  \
    }                                                                       \
    [[gnu::constructor]] static void watch_for_fork(void)                   \
    {                                                                       \
        pthread_atfork(take_before_fork, drop_after_fork, drop_after_fork); \
    }

/* Keeps pthread_cancel() from ending this thread until the block is left. For code that reads, writes or closes files
 * while it holds what other threads need. */
#define WEFT_DEFER_CANCELLATION \
    [[gnu::cleanup(weft_restore_cancellation), maybe_unused]] const int cancel_state = weft_disable_cancellation()

static inline int weft_disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void weft_restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, nullptr);
}

/* Starts a detached thread that takes none of the application's signals. A `stack_size` of 0 means the default. */
bool weft_start_thread(const char *name, size_t stack_size, void *(*run)(void *data), void *data);

/* Thread-local data that costs one instruction to reach, and whose first use cannot fail. */
#define WEFT_THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
