#include "CL/memory/validity.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4 };

bool weft_validity_init(struct weft_validity *validity, size_t size, uint64_t holders)
{
    struct weft_segment *segments = malloc(FIRST_CAPACITY * sizeof *segments);
    if (!segments)
        return false;
    segments[0] = (struct weft_segment){0, holders};
    *validity = (struct weft_validity){segments, 1, FIRST_CAPACITY, size};
    return true;
}

void weft_validity_free(struct weft_validity *validity)
{
    free(validity->segments);
}

static size_t segment_holding(const struct weft_validity *validity, size_t offset)
{
    size_t low = 0, high = validity->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (validity->segments[middle].begin <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint64_t weft_validity_at(const struct weft_validity *validity, size_t offset, size_t *end)
{
    size_t index = segment_holding(validity, offset);
    *end = index + 1 < validity->count ? validity->segments[index + 1].begin : validity->size;
    return validity->segments[index].holders;
}

bool weft_validity_set(struct weft_validity *validity, size_t begin, size_t end, uint64_t holders)
{
    if (validity->count + 2 > validity->capacity) {
        struct weft_segment *grown = reallocarray(validity->segments, 2 * validity->capacity, sizeof *grown);
        if (!grown)
            return false;
        validity->segments = grown;
        validity->capacity *= 2;
    }
    struct weft_segment *segments = validity->segments;
    /* Segments [0, kept) start before the range and [rest, count) after its end. Up to two go between them. */
    size_t kept = begin ? segment_holding(validity, begin - 1) + 1 : 0;
    size_t rest = segment_holding(validity, end) + 1;
    struct weft_segment between[2];
    size_t added = 0;
    if (!kept || segments[kept - 1].holders != holders)
        between[added++] = (struct weft_segment){begin, holders};
    if (end < validity->size && segments[rest - 1].holders != holders)
        between[added++] = (struct weft_segment){end, segments[rest - 1].holders};
    memmove(&segments[kept + added], &segments[rest], (validity->count - rest) * sizeof *segments);
    memcpy(&segments[kept], between, added * sizeof *segments);
    validity->count = kept + added + validity->count - rest;
    return true;
}
