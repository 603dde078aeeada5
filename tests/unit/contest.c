/* Duels between variants, on made-up times. */
#include "devices/variants/variants.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct weft_variant holder, challenger;

/* Launch n takes work[n % period] times what its variant needs for one unit. Returns the winner. */
static struct weft_variant *duel(uint64_t holder_ns, uint64_t challenger_ns, const unsigned *work, unsigned period)
{
    struct weft_contest contest = {.champion = &holder};
    weft_contest_challenge(&contest, &challenger);
    for (unsigned launch = 0; contest.challenger; launch++) {
        assert_in_range(launch, 0, 15);
        struct weft_variant *entrant = weft_contest_entrant(&contest);
        weft_contest_time_lap(&contest, entrant,
                              work[launch % period] * (entrant == &holder ? holder_ns : challenger_ns));
    }
    return weft_contest_entrant(&contest);
}

static void the_faster_wins(void **)
{
    static const unsigned even[] = {1};
    assert_ptr_equal(duel(1000, 900, even, 1), &challenger);
    assert_ptr_equal(duel(1000, 990, even, 1), &holder);
    assert_ptr_equal(duel(1000, 1100, even, 1), &holder);
}

static void uneven_work_does_not_favour_the_slower(void **)
{
    static const unsigned alternating[] = {5, 1},
                          shrinking[] = {90, 70, 55, 43, 34, 27, 21, 17, 13, 10, 8, 6, 5, 4, 3, 2};
    assert_ptr_equal(duel(1000, 1100, alternating, 2), &holder);
    assert_ptr_equal(duel(1000, 1100, shrinking, 16), &holder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_faster_wins),
                                       cmocka_unit_test(uneven_work_does_not_favour_the_slower)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
