/* Who in a work-group has touched each byte since the last barrier. One thread runs a group, so nothing is locked. */
#pragma once

#include "CL/check/check.h"

/* Starts zeroed. */
struct weft_shadow {
    uint64_t stamp;  /* Without the work-item. */
    uint32_t period; /* Lines of earlier periods count as absent. */
    uint32_t clock;  /* Ticks when a work-item synchronises. */
    const char *first_site;
    struct weft_shadow_line *lines;
    size_t line_count, line_capacity;
    struct weft_shadow_cell *cells;
    size_t cell_count, cell_capacity;
    struct weft_shadow_item *items;
    unsigned sub_group_size;
    bool lacked_memory;
};

/* As `note` in struct weft_checks. */
uint64_t weft_shadow_note(struct weft_shadow *shadow, const struct weft_site *site, uint64_t address, uint64_t length,
                          uint64_t value, uint64_t stamp);
struct weft_rival weft_shadow_rival(const struct weft_shadow *shadow, uint64_t conflict);
void weft_shadow_synchronise(struct weft_shadow *shadow, unsigned item, uint64_t how);
void weft_shadow_free(struct weft_shadow *shadow);
