#include "devices/variants/contest.h"

/* A challenger must win most pairs of laps, since launches may differ in their work. */
enum { WINS_NEEDED = 5, LOSSES_ALLOWED = 2, MARGIN = 32 };

void weft_contest_challenge(struct weft_contest *contest, struct weft_variant *challenger)
{
    contest->laps = contest->wins = contest->losses = 0;
    contest->challenger = challenger;
}

/* In the order ABBA, so that work which alternates, grows or shrinks favours neither. */
static bool is_challengers_lap(unsigned lap)
{
    return (lap + 1) & 2;
}

struct weft_variant *weft_contest_entrant(const struct weft_contest *contest)
{
    struct weft_variant *challenger = contest->challenger;
    return challenger && is_challengers_lap(contest->laps) ? challenger : contest->champion;
}

void weft_contest_time_lap(struct weft_contest *contest, const struct weft_variant *entrant, uint64_t busy_ns)
{
    struct weft_variant *challenger = contest->challenger;
    unsigned lap = contest->laps;
    if (!challenger || (entrant == challenger) != is_challengers_lap(lap))
        return;
    contest->lap_ns[entrant == challenger] = busy_ns;
    contest->laps = lap + 1;
    /* The first pair only warms the challenger's code. */
    if (lap % 2 == 0 || lap == 1)
        return;
    uint64_t record = contest->lap_ns[0];
    bool has_won = contest->lap_ns[1] < record - record / MARGIN;
    if (has_won ? ++contest->wins < WINS_NEEDED : ++contest->losses <= LOSSES_ALLOWED)
        return;
    if (has_won)
        contest->champion = challenger;
    contest->challenger = nullptr;
}
