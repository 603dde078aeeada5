/* Where tasks are posted and their units claimed, without locks.
 *
 * A task takes a slot, and its units are dealt in order to one lane for each thread. A thread works from the front of
 * the lane that matches its seat, so that repeated launches find their data in the same core's cache, and then takes
 * from the backs of the others. Slots are never freed, so looking at a stale one is harmless, and a successful claim
 * pins the task. */
#pragma once

#include "devices/cpu/executor.h"

enum { WEFT_SLOT_COUNT = 64, WEFT_NO_SLOT = -1, WEFT_CACHE_LINE = 128 /* Prefetchers fetch lines in pairs. */ };

/* Who is looking for work. */
struct weft_hand {
    unsigned seat;
    const struct weft_wait *wait; /* Of an application thread. */
    const struct weft_task *only; /* If set, no other task will do. */
};

bool weft_board_init(unsigned seat_count);
void weft_board_clear(void);

/* Bit n is set while slot n is taken. */
uint64_t weft_board_taken(void);

/* Starts to fetch, all at once, what a thread just called to the board is most likely to read in turn. */
void weft_board_prefetch(unsigned seat);

int weft_board_take_slot(void);

/* Makes the task claimable. Unless the caller waits for the task, it may be gone when this returns. */
void weft_board_post(int slot, struct weft_task *task);

/* Whether the slot has unclaimed units, and if so which seats may take them. */
bool weft_board_has_units(int slot, struct weft_seats *seats);

/* Runs units until none is left to claim, and says whether there were any. If the last one ended here, frees the slot
 * and sets *ended to the task. `grow` is called once if a task that may grow runs long. */
bool weft_board_work(int slot, const struct weft_hand *hand, void (*grow)(const struct weft_task *task),
                     struct weft_task **ended);

static inline bool weft_seats_hold(struct weft_seats seats, unsigned seat)
{
    return seat - seats.first < seats.count;
}
