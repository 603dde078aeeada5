#include "CL/deferred.h"

#include <pthread.h>

enum { GRACE_NS = 50 * 1000 * 1000 };

WEFT_THREAD_LOCAL unsigned weft_scheduling;
static WEFT_THREAD_LOCAL bool is_callback_thread;
atomic_bool weft_deferred_in_use;

static struct {
    struct weft_lock lock; /* Guards the list and `has_thread`. */
    struct weft_deferred *first, *last;
    bool has_thread;
    atomic_uint posted, returned;
    _Atomic uint64_t posted_at;
} calls;

static void *run_calls(void *unused)
{
    is_callback_thread = true;
    for (;;) {
        weft_lock(&calls.lock);
        struct weft_deferred *call = calls.first;
        if (call)
            calls.first = call->next;
        unsigned posted = calls.posted;
        weft_unlock(&calls.lock);
        if (!call) {
            weft_sleep_on(&calls.posted, posted, 0);
            continue;
        }
        call->run(call);
        calls.returned++;
        weft_wake_all(&calls.returned);
    }
    return unused;
}

static bool start_thread(void)
{
    if (!calls.has_thread)
        calls.has_thread = weft_start_thread("weft-callbacks", 0, run_calls, nullptr);
    return calls.has_thread;
}

/* Calls that were due belong to the parent. */
static void reset_in_child(void)
{
    calls.first = nullptr;
    calls.has_thread = is_callback_thread;
    calls.returned = calls.posted - is_callback_thread;
}

bool weft_deferred_prepare(void)
{
    if (!atomic_exchange(&weft_deferred_in_use, true))
        pthread_atfork(nullptr, nullptr, reset_in_child);
    weft_lock(&calls.lock);
    bool started = start_thread();
    weft_unlock(&calls.lock);
    return started;
}

void weft_defer(struct weft_deferred *call)
{
    call->next = nullptr;
    weft_lock(&calls.lock);
    *(calls.first ? &calls.last->next : &calls.first) = call;
    calls.last = call;
    calls.posted_at = weft_now();
    calls.posted++;
    start_thread(); /* A child of fork() has none yet. */
    weft_unlock(&calls.lock);
    weft_wake_all(&calls.posted);
}

void weft_deferred_settle(void)
{
    if (is_callback_thread)
        return;
    unsigned posted = calls.posted;
    uint64_t deadline = calls.posted_at + GRACE_NS;
    for (unsigned returned; (int)(posted - (returned = calls.returned)) > 0;) {
        uint64_t now = weft_now();
        if (now >= deadline)
            return;
        weft_sleep_on(&calls.returned, returned, deadline - now);
    }
}
