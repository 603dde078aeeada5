/* The compiler's model of the processor is rough. A full variant that stays hot therefore gets rivals, which differ
 * only in their tiles. Each takes turns with the best so far on the application's own launches, and the faster one
 * stays. */
#pragma once

#include "common/variant.h"

#include <stdatomic.h>

struct weft_variant;

/* Updated without a lock: a race can cost a fair verdict, and nothing more. */
struct weft_contest {
    _Atomic(struct weft_variant *) champion, challenger; /* The second is null between duels. */
    atomic_uint laps, wins, losses;
    _Atomic uint64_t lap_ns[2]; /* The champion's latest, and the challenger's. */
};

void weft_contest_challenge(struct weft_contest *contest, struct weft_variant *challenger);
/* The variant whose turn it is. */
struct weft_variant *weft_contest_entrant(const struct weft_contest *contest);
/* Takes the time of a whole launch during a duel. */
void weft_contest_time_lap(struct weft_contest *contest, const struct weft_variant *entrant, uint64_t busy_ns);
