/* The threads that run CPU work. There is one seat for each compute unit, and a thread needs a seat to take work.
 * Seat 0 is lent to an application thread that waits; its own worker stands in only when none comes. */
#pragma once

#include "devices/device.h"

enum { WEFT_MAX_UNITS = 0xffff, WEFT_MAX_SEATS = 4096 };

/* The seats that a device may use. */
struct weft_seats {
    uint16_t first, count;
};

/* Work cut into units that may run in any order, and at once. */
struct weft_task {
    void (*run)(struct weft_task *task, unsigned first, unsigned end);
    /* For weft_executor_start(): called once, on the thread that ran the last unit. It may free the task. */
    void (*finish)(struct weft_task *task);
    const char *name; /* For traces. */
    struct weft_seats seats;
    unsigned units; /* From 1 to WEFT_MAX_UNITS. */
    unsigned width; /* How many threads are worth waking: from 1 to both the seats' and the units' count. */
    bool may_grow;  /* The width is a guess, so all seats are called if the task runs long. */
    /* Too small to repay a hand-off: it is left for the thread that starts it, in case that comes to wait. */
    bool may_linger;
    /* The job that this is part of, which only a thread waiting for that job may help with. Null lets any. */
    const struct weft_job *job;

    /* Of a short task whose units cost the same: its time on one thread. It can then be split with no board. */
    uint32_t even_ns;
    const void *inputs[2]; /* What `run` reads first, besides the task, so that other cores can fetch it all at once. */

    bool is_timed;
    /* Results: when the first unit was claimed (if timed), and the time spent in `run` over all threads. */
    _Atomic uint64_t began;
    uint64_t busy_ns;
    atomic_uint state;
    struct weft_task *next;
};

static inline void weft_task_prefetch(const struct weft_task *task, const void *const inputs[2])
{
    for (int offset = 0; offset < 256; offset += 64) {
        __builtin_prefetch((const char *)task + offset);
        __builtin_prefetch((const void *)((uintptr_t)inputs[0] + offset)); /* It may be null. */
    }
    __builtin_prefetch(inputs[1]);
}

/* Idempotent. Starts no thread. */
bool weft_executor_init(void);

/* Returns at once. Fails only if no thread can be started. */
bool weft_executor_start(struct weft_task *task);

/* Takes part in the task and returns when it has ended. */
void weft_executor_run(struct weft_task *task);

/* Finds threads for the tasks that linger. */
void weft_executor_flush(void);

/* Lends the calling thread to the executor. It may return before the wait is over. */
void weft_executor_help(const struct weft_wait *wait, struct weft_seats seats);
