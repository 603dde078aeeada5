#include "CL/check/shadow.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 64, WORD_SHIFT = 2, TIME_BITS = 19, ITEM_BITS = 13, FIRST_CAPACITY = 256 };
_Static_assert(WEFT_MAX_GROUP_SIZE < 1 << ITEM_BITS, "a mark has room for any work-item");

struct mark {
    int32_t site; /* Its distance from the shadow's `some_site`: all are in one shared object. */
    uint32_t time : TIME_BITS;
    uint32_t item : ITEM_BITS; /* Plus one; 0 for no access. */
};

/* Two readers are enough: a write by one of them conflicts with the other. */
struct weft_shadow_cell {
    struct mark write, reads[2];
    uint32_t value;
};

/* A cell stands for four bytes until the line sees a smaller access. */
struct weft_shadow_line {
    uint64_t number;
    uint64_t used; /* A bit for each cell. */
    size_t first_cell;
    uint32_t period, shift;
};

/* The clock when the work-item last did each. */
struct weft_shadow_item {
    uint32_t fenced, polled, released, acquired, met_sub_group;
};

static struct weft_shadow_line *probe(const struct weft_shadow *shadow, uint64_t number)
{
    for (size_t at = number * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        struct weft_shadow_line *line = &shadow->lines[at & (shadow->line_capacity - 1)];
        if (line->period != shadow->period || line->number == number)
            return line;
    }
}

static bool grow_lines(struct weft_shadow *shadow)
{
    struct weft_shadow_line *old = shadow->lines;
    size_t old_capacity = shadow->line_capacity, capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct weft_shadow_line *lines = calloc(capacity, sizeof *lines);
    if (!lines)
        return false;
    shadow->lines = lines;
    shadow->line_capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].period == shadow->period)
            *probe(shadow, old[i].number) = old[i];
    free(old);
    return true;
}

static bool make_room(struct weft_shadow *shadow)
{
    if (2 * shadow->line_count >= shadow->line_capacity && !grow_lines(shadow))
        return false;
    if (shadow->cell_count + LINE_SIZE <= shadow->cell_capacity)
        return true;
    size_t capacity = shadow->cells ? 2 * shadow->cell_capacity : FIRST_CAPACITY * LINE_SIZE >> WORD_SHIFT;
    struct weft_shadow_cell *cells = reallocarray(shadow->cells, capacity, sizeof *cells);
    if (cells) {
        shadow->cells = cells;
        shadow->cell_capacity = capacity;
    }
    return cells;
}

static void split_into_bytes(struct weft_shadow *shadow, struct weft_shadow_line *line)
{
    uint64_t used = 0;
    for (unsigned byte = 0; byte < LINE_SIZE; byte++)
        if (line->used >> (byte >> WORD_SHIFT) & 1) {
            shadow->cells[shadow->cell_count + byte] = shadow->cells[line->first_cell + (byte >> WORD_SHIFT)];
            used |= UINT64_C(1) << byte;
        }
    *line = (struct weft_shadow_line){line->number, used, shadow->cell_count, line->period, 0};
    shadow->cell_count += LINE_SIZE;
}

static struct weft_shadow_line *find_line(struct weft_shadow *shadow, uint64_t number, bool needs_bytes)
{
    if (!make_room(shadow))
        return NULL;
    struct weft_shadow_line *line = probe(shadow, number);
    if (line->period != shadow->period) {
        *line = (struct weft_shadow_line){number, 0, shadow->cell_count, shadow->period, needs_bytes ? 0 : WORD_SHIFT};
        shadow->cell_count += LINE_SIZE >> line->shift;
        shadow->line_count++;
    } else if (needs_bytes && line->shift) {
        split_into_bytes(shadow, line);
    }
    return line;
}

static void forget_accesses(struct weft_shadow *shadow)
{
    shadow->line_count = shadow->cell_count = 0;
    if (++shadow->period)
        return;
    memset(shadow->lines, 0, shadow->line_capacity * sizeof *shadow->lines);
    shadow->period = 1;
}

static const struct weft_site *site_of(const struct weft_shadow *shadow, struct mark mark)
{
    return (const struct weft_site *)(shadow->some_site + mark.site);
}

static bool is_atomic(const struct weft_shadow *shadow, struct mark mark)
{
    return site_of(shadow, mark)->kind & WEFT_SITE_ATOMIC;
}

/* Any release and a later acquire count, whichever words they used. That can hide a race, but invents none. */
static bool is_ordered(const struct weft_shadow *shadow, struct mark earlier, struct mark later)
{
    if (!shadow->items)
        return false;
    const struct weft_shadow_item *first = &shadow->items[earlier.item - 1], *second = &shadow->items[later.item - 1];
    return (first->released > earlier.time && second->acquired > earlier.time) ||
           (second->met_sub_group > earlier.time &&
            (earlier.item - 1U) / shadow->sub_group_size == (later.item - 1U) / shadow->sub_group_size);
}

static bool conflicts(const struct weft_shadow *shadow, struct mark earlier, struct mark later)
{
    return earlier.item && earlier.item != later.item && !(is_atomic(shadow, earlier) && is_atomic(shadow, later)) &&
           !is_ordered(shadow, earlier, later);
}

/* A plain access is kept in preference to an atomic one, since it conflicts with more. */
static void replace(const struct weft_shadow *shadow, struct mark *old, struct mark mark)
{
    if (!old->item || !is_atomic(shadow, mark) || is_atomic(shadow, *old))
        *old = mark;
}

/* These return the access that `mark` conflicts with, or one of no work-item. */
static struct mark note_read(const struct weft_shadow *shadow, struct weft_shadow_cell *cell, struct mark mark)
{
    replace(shadow, &cell->reads[cell->reads[0].item && cell->reads[0].item != mark.item], mark);
    return conflicts(shadow, cell->write, mark) ? cell->write : (struct mark){0};
}

static struct mark note_write(const struct weft_shadow *shadow, struct weft_shadow_cell *cell, struct mark mark,
                              uint32_t value)
{
    for (unsigned i = 0; i < 2; i++)
        if (conflicts(shadow, cell->reads[i], mark)) {
            cell->write = mark;
            return cell->reads[i];
        }
    /* Work-items may all store one value, as to raise a flag. */
    if (conflicts(shadow, cell->write, mark) &&
        (value != cell->value || is_atomic(shadow, mark) || is_atomic(shadow, cell->write)))
        return cell->write;
    replace(shadow, &cell->write, mark);
    cell->value = value;
    return (struct mark){0};
}

static uint32_t digest_of(const struct weft_shared_access *access)
{
    uint64_t value = access->value;
    if (access->access.site->kind & WEFT_SITE_COPIES)
        value = weft_digest_of((struct weft_span){(const char *)(uintptr_t)value, access->access.length}).low;
    return value ^ (value >> 32) * 0x9e3779b1;
}

bool weft_shadow_note(struct weft_shadow *shadow, const struct weft_shared_access *access, struct weft_race *race)
{
    const struct weft_site *site = access->access.site;
    if (!shadow->period || access->group != shadow->group || access->barriers_passed != shadow->barriers_passed) {
        shadow->group = access->group;
        shadow->barriers_passed = access->barriers_passed;
        shadow->some_site = (const char *)site;
        forget_accesses(shadow);
    }
    struct mark mark = {(int32_t)((const char *)site - shadow->some_site), shadow->clock, access->item + 1},
                other = {0};
    uint32_t value = digest_of(access);
    bool needs_bytes = (access->address | access->access.length) % (1 << WORD_SHIFT);
    for (uint64_t at = access->address, end = at + access->access.length; at < end;) {
        struct weft_shadow_line *line = find_line(shadow, at / LINE_SIZE, needs_bytes);
        if (!line) {
            shadow->lacked_memory = true;
            return false;
        }
        do {
            unsigned index = at % LINE_SIZE >> line->shift;
            struct weft_shadow_cell *cell = &shadow->cells[line->first_cell + index];
            if (!(line->used >> index & 1))
                *cell = (struct weft_shadow_cell){0};
            line->used |= UINT64_C(1) << index;
            struct mark found =
                site->kind & WEFT_SITE_WRITES ? note_write(shadow, cell, mark, value) : note_read(shadow, cell, mark);
            other = other.item ? other : found;
            at += 1U << line->shift;
        } while (at < end && at % LINE_SIZE);
    }
    if (other.item)
        *race = (struct weft_race){access, site_of(shadow, other), other.item - 1U};
    return other.item;
}

static uint32_t tick(struct weft_shadow *shadow)
{
    if (shadow->clock == (1 << TIME_BITS) - 1) {
        memset(shadow->items, 0, WEFT_MAX_GROUP_SIZE * sizeof *shadow->items);
        shadow->clock = 0;
        forget_accesses(shadow);
    }
    return ++shadow->clock;
}

/* A release is a fence and then an atomic operation, and an acquire is the reverse. */
void weft_shadow_synchronise(struct weft_shadow *shadow, unsigned item, uint64_t how)
{
    if (!shadow->items && !(shadow->items = calloc(WEFT_MAX_GROUP_SIZE, sizeof *shadow->items))) {
        shadow->lacked_memory = true;
        return;
    }
    struct weft_shadow_item *own = &shadow->items[item];
    shadow->sub_group_size = how >> WEFT_SYNC_SIZE_SHIFT;
    if (how & WEFT_SYNC_SUB_GROUP)
        own->met_sub_group = tick(shadow);
    if (how & WEFT_SYNC_FENCE)
        own->fenced = tick(shadow);
    if (how & WEFT_SYNC_ATOMIC) {
        own->polled = shadow->clock;
        own->released = own->fenced;
    }
    if (how & WEFT_SYNC_FENCE)
        own->acquired = own->polled;
}

void weft_shadow_free(struct weft_shadow *shadow)
{
    free(shadow->lines);
    free(shadow->cells);
    free(shadow->items);
}
