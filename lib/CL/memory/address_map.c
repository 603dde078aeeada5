#include "CL/memory/address_map.h"

#include <search.h>
#include <stdint.h>

/* Ranges that overlap compare equal. */
static int compare(const void *left, const void *right)
{
    const struct weft_address_range *a = left, *b = right;
    uintptr_t a_base = (uintptr_t)a->base, b_base = (uintptr_t)b->base;
    if (a_base < b_base)
        return b_base - a_base >= a->size ? -1 : 0;
    return a_base - b_base >= b->size;
}

static struct weft_address_range *range_of(void *node)
{
    return node ? *(struct weft_address_range **)node : nullptr;
}

struct weft_address_range *weft_address_map_add(struct weft_address_map *map, struct weft_address_range *range)
{
    return range_of(tsearch(range, &map->root, compare));
}

void weft_address_map_remove(struct weft_address_map *map, const struct weft_address_range *range)
{
    if (range_of(tfind(range, &map->root, compare)) == range)
        tdelete(range, &map->root, compare);
}

struct weft_address_range *weft_address_map_find(const struct weft_address_map *map, const void *pointer)
{
    struct weft_address_range byte = {(char *)pointer, 1};
    return range_of(tfind(&byte, &map->root, compare));
}
