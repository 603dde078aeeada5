/* Finds, in logarithmic time, which of a set of disjoint address ranges holds a pointer. The caller does the locking.
 */
#pragma once

#include <stddef.h>

/* Embedded in whatever the range belongs to. */
struct weft_address_range {
    char *base;
    size_t size; /* Not 0. */
};

struct weft_address_map {
    void *root;
};

/* Returns the range itself once added, a range already there that it overlaps, or null if memory has run out. */
struct weft_address_range *weft_address_map_add(struct weft_address_map *map, struct weft_address_range *range);
/* Does nothing if the range was not added. */
void weft_address_map_remove(struct weft_address_map *map, const struct weft_address_range *range);
struct weft_address_range *weft_address_map_find(const struct weft_address_map *map, const void *pointer);
