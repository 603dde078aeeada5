/* The thread that calls the application back. Commands end on workers and on threads that are inside a wait, where
 * application code could stall every queue or meet a lock that it already holds. */
#pragma once

#include "common/sync.h"

struct weft_deferred {
    void (*run)(struct weft_deferred *call); /* May free the call. */
    struct weft_deferred *next;
};

/* Non-zero while this thread is starting or completing commands, and so must defer. */
extern WEFT_THREAD_LOCAL unsigned weft_scheduling;

/* Starts the thread, so that a later weft_defer() cannot fail. */
bool weft_deferred_prepare(void);

/* Calls run in order. The caller may hold locks. */
void weft_defer(struct weft_deferred *call);

/* Whether any call was ever prepared for. */
extern atomic_bool weft_deferred_in_use;

/* Gives the calls deferred so far a few milliseconds to return. Many programs expect to see a callback's effect after
 * a wait; others block in a callback until the wait is over. This serves both. */
void weft_deferred_settle(void);
