/* Which memories hold the current value of each byte of a storage. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Bytes from `begin` up to the next segment's. Bit i of `holders` stands for the storage's copy i; bytes that nobody
 * has written have none. */
struct weft_segment {
    size_t begin;
    uint64_t holders;
};

/* Segments are sorted, cover [0, size), and differ from their neighbours. */
struct weft_validity {
    struct weft_segment *segments;
    size_t count, capacity, size;
};

bool weft_validity_init(struct weft_validity *validity, size_t size, uint64_t holders);
void weft_validity_free(struct weft_validity *validity);

/* The holders of the byte at `offset`. `end` gets the first later offset where they differ. */
uint64_t weft_validity_at(const struct weft_validity *validity, size_t offset, size_t *end);

/* Gives the non-empty range [begin, end) these holders. Returns false, with nothing changed, if memory has run out. */
bool weft_validity_set(struct weft_validity *validity, size_t begin, size_t end, uint64_t holders);
