#include "CL/check/shadow.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 64, WORD_SHIFT = 2, FIRST_CAPACITY = 256 };

/* An access in one register, or 0 for none. From the lowest bit: the work-item plus one, whether it is atomic, the
 * clock, and the site's distance from `first_site`, which is in the same shared object. */
typedef uint64_t mark;
enum { ATOMIC = 1 << WEFT_STAMP_ITEM_BITS, ITEM = ATOMIC - 1, TIME_SHIFT = WEFT_STAMP_ITEM_BITS + 1, SITE_SHIFT = 32 };
enum { LATEST_TIME = (1 << (SITE_SHIFT - TIME_SHIFT)) - 1 };
static_assert(WEFT_MAX_GROUP_SIZE - ITEM <= 0, "a mark has room for any work-item");

/* Two readers are enough: a write by one of them conflicts with the other. */
struct weft_shadow_cell {
    mark write, reads[2];
    uint64_t value;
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

[[gnu::noinline]] static struct weft_shadow_line *prepare_line(struct weft_shadow *shadow, uint64_t number,
                                                               unsigned shift)
{
    if (!make_room(shadow)) {
        shadow->lacked_memory = true;
        return nullptr;
    }
    struct weft_shadow_line *line = probe(shadow, number);
    if (line->period == shadow->period) {
        split_into_bytes(shadow, line);
        return line;
    }
    *line = (struct weft_shadow_line){number, 0, shadow->cell_count, shadow->period, shift};
    shadow->cell_count += LINE_SIZE >> shift;
    shadow->line_count++;
    return line;
}

/* `shift` is that of the largest cells that will do. */
static inline struct weft_shadow_line *find_line(struct weft_shadow *shadow, uint64_t number, unsigned shift)
{
    struct weft_shadow_line *line = shadow->lines ? probe(shadow, number) : nullptr;
    return line && line->period == shadow->period && line->shift <= shift ? line : prepare_line(shadow, number, shift);
}

static void forget_accesses(struct weft_shadow *shadow)
{
    shadow->line_count = shadow->cell_count = 0;
    if (++shadow->period)
        return;
    memset(shadow->lines, 0, shadow->line_capacity * sizeof *shadow->lines);
    shadow->period = 1;
}

/* Any release and a later acquire count, whichever words they used. That can hide a race, but invents none. */
[[gnu::noinline]] static bool is_ordered(const struct weft_shadow *shadow, mark earlier, mark later)
{
    unsigned first = (earlier & ITEM) - 1, second = (later & ITEM) - 1, time = earlier >> TIME_SHIFT & LATEST_TIME;
    const struct weft_shadow_item *items = shadow->items;
    return items &&
           ((items[first].released > time && items[second].acquired > time) ||
            (items[second].met_sub_group > time && first / shadow->sub_group_size == second / shadow->sub_group_size));
}

static inline bool conflicts(const struct weft_shadow *shadow, mark earlier, mark later)
{
    return earlier && (earlier ^ later) & ITEM && !(earlier & later & ATOMIC) && !is_ordered(shadow, earlier, later);
}

/* A plain access is kept in preference to an atomic one, since it conflicts with more. */
static inline void replace(mark *old, mark access)
{
    if (!(access & ATOMIC) || !*old || *old & ATOMIC)
        *old = access;
}

/* These return the access that this one conflicts with, or 0. */
static inline mark note_read(const struct weft_shadow *shadow, struct weft_shadow_cell *cell, mark access)
{
    replace(&cell->reads[cell->reads[0] && (cell->reads[0] ^ access) & ITEM], access);
    return conflicts(shadow, cell->write, access) ? cell->write : 0;
}

static inline mark note_write(const struct weft_shadow *shadow, struct weft_shadow_cell *cell, mark access,
                              uint64_t value)
{
    for (unsigned i = 0; i < 2; i++)
        if (conflicts(shadow, cell->reads[i], access)) {
            cell->write = access;
            return cell->reads[i];
        }
    /* Work-items may all store one value, as to raise a flag. */
    if ((value != cell->value || (access | cell->write) & ATOMIC) && conflicts(shadow, cell->write, access))
        return cell->write;
    replace(&cell->write, access);
    cell->value = value;
    return 0;
}

static inline mark note_cell(struct weft_shadow *shadow, struct weft_shadow_line *line, uint64_t address, mark access,
                             bool writes, uint64_t value)
{
    unsigned index = address % LINE_SIZE >> line->shift;
    struct weft_shadow_cell *cell = &shadow->cells[line->first_cell + index];
    if (line->used >> index & 1)
        return writes ? note_write(shadow, cell, access, value) : note_read(shadow, cell, access);
    line->used |= UINT64_C(1) << index;
    *cell = (struct weft_shadow_cell){writes ? access : 0, {writes ? 0 : access}, value};
    return 0;
}

[[gnu::noinline]] static mark note_range(struct weft_shadow *shadow, uint32_t kind, uint64_t address, uint64_t length,
                                         uint64_t value, mark access)
{
    if (kind & WEFT_SITE_COPIES)
        value = weft_digest_of((struct weft_span){(const char *)(uintptr_t)value, length}).low;
    unsigned shift = (address | length) % (1 << WORD_SHIFT) ? 0 : WORD_SHIFT;
    mark conflict = 0;
    struct weft_shadow_line *line;
    for (uint64_t end = address + length; address < end && (line = find_line(shadow, address / LINE_SIZE, shift));)
        do {
            mark found = note_cell(shadow, line, address, access, kind & WEFT_SITE_WRITES, value);
            conflict = conflict ? conflict : found;
            address += 1U << line->shift;
        } while (address < end && address % LINE_SIZE);
    return conflict;
}

uint64_t weft_shadow_note(struct weft_shadow *shadow, const struct weft_site *site, uint64_t address, uint64_t length,
                          uint64_t value, uint64_t stamp)
{
    if ((stamp | ITEM) != shadow->stamp) {
        shadow->stamp = stamp | ITEM;
        shadow->first_site = shadow->first_site ? shadow->first_site : (const char *)site;
        forget_accesses(shadow);
    }
    mark access = (uint64_t)((const char *)site - shadow->first_site) << SITE_SHIFT |
                  (uint64_t)shadow->clock << TIME_SHIFT | (site->kind & WEFT_SITE_ATOMIC ? ATOMIC : 0) |
                  ((stamp & ITEM) + 1);
    if (length == 1 << WORD_SHIFT && address % length == 0 && !(site->kind & WEFT_SITE_COPIES) && shadow->lines) {
        struct weft_shadow_line *line = probe(shadow, address / LINE_SIZE);
        if (line->period == shadow->period && line->shift)
            return note_cell(shadow, line, address, access, site->kind & WEFT_SITE_WRITES, value);
    }
    return note_range(shadow, site->kind, address, length, value, access);
}

struct weft_rival weft_shadow_rival(const struct weft_shadow *shadow, uint64_t conflict)
{
    return (struct weft_rival){(const struct weft_site *)(shadow->first_site + (int32_t)(conflict >> SITE_SHIFT)),
                               (conflict & ITEM) - 1};
}

static uint32_t tick(struct weft_shadow *shadow)
{
    if (shadow->clock == LATEST_TIME) {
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
