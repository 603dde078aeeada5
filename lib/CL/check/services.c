/* What a checked kernel calls while a thread runs a box of it. */
#include "CL/check/shadow.h"

#include "common/range.h"
#include "common/services.h"

/* A loop that has run off its array may never end by itself. */
enum { MOST_FAULTS = 1 << 20, RECENT_SITES = 16 };

struct box_run {
    const struct weft_launch *launch;
    const struct weft_launch_checks *checks;
    unsigned faults;
    uintptr_t recent[RECENT_SITES]; /* What was reported lately, which spares making the text to find that out. */
    struct weft_extent last_found;
    struct weft_shadow shadow;
};

static WEFT_THREAD_LOCAL struct box_run *current;

static bool run_box(weft_cpu_entry *entry, const void *arguments, const struct weft_launch *launch,
                    const struct weft_box *box, void *scratch, bool *faulted)
{
    struct box_run run = {.launch = launch, .checks = (const struct weft_launch_checks *)launch->checks};
    current = &run;
    bool has_ended = weft_run_entry(entry, arguments, launch, box, scratch);
    current = nullptr;
    weft_shadow_free(&run.shadow);
    *faulted = run.faults;
    if (run.shadow.lacked_memory)
        weft_log_line("kernel '%s' touches too much memory between barriers to be checked for races",
                      run.checks->work->info->name);
    return has_ended && !run.shadow.lacked_memory;
}

static bool is_new(struct box_run *run, uintptr_t key)
{
    uintptr_t *recent = &run->recent[key / sizeof(struct weft_site) % RECENT_SITES];
    bool was_seen = *recent == key;
    *recent = key;
    return !was_seen;
}

static void count_fault(struct box_run *run, bool goes_on)
{
    if (++run->faults == MOST_FAULTS || !goes_on)
        run->launch->services->trap();
}

static void fault(const struct weft_fault *given, uint64_t goes_on)
{
    struct box_run *run = current;
    const struct weft_site *site = given->access.site;
    if (is_new(run, (uintptr_t)site + given->access.name))
        for (uint32_t i = 0; i <= site->followers; i++) {
            struct weft_fault one = *given;
            one.access.site = &site[i];
            one.access.offset += site[i].offset;
            one.access.length = site[i].length ? site[i].length : one.access.length;
            if (!weft_range_fits(one.access.offset, one.access.length, one.access.size))
                weft_report_fault(run->checks, &one);
        }
    count_fault(run, goes_on);
}

static uint64_t find(uint64_t address, uint64_t field)
{
    struct weft_extent *last = &current->last_found;
    uint64_t offset = address - last->start;
    /* The ends of an object may belong to others too, and one without ends says nothing of other addresses. */
    if (last->size == WEFT_UNBOUNDED ? address != last->name : !offset || offset >= last->size) {
        *last = weft_find_extent(current->checks, address);
        last->name = address;
    }
    return field == WEFT_EXTENT_SIZE ? last->size : address - last->start;
}

static uint64_t note(const struct weft_site *site, uint64_t address, uint64_t length, uint64_t value, uint64_t stamp)
{
    return weft_shadow_note(&current->shadow, site, address, length, value, stamp);
}

static void race(const struct weft_race *race)
{
    struct box_run *run = current;
    struct weft_rival rival = weft_shadow_rival(&run->shadow, race->conflict);
    if (is_new(run, (uintptr_t)race->access.site * 3 + (uintptr_t)rival.site))
        weft_report_race(run->checks, run->launch, race, rival);
    count_fault(run, true);
}

static void synchronise(uint64_t item, uint64_t how)
{
    weft_shadow_synchronise(&current->shadow, item, how);
}

const struct weft_checks weft_check_services = {
    .run = run_box, .fault = fault, .find = find, .note = note, .race = race, .synchronise = synchronise};
