/* The compiled built-in library: small bitcode modules, called pieces, behind an index of the functions in them. */
#pragma once

#include <stdint.h>

/* A target sees a set of layers, of which the highest takes precedence. */
enum weft_layer { WEFT_LAYER_COMMON = 1, WEFT_LAYER_CPU = 2, WEFT_LAYER_AVX512 = 4, WEFT_LAYER_NVPTX = 8 };

/* `name` and `piece` are offsets into the archive's data. */
struct weft_archive_entry {
    uint32_t name, layer, piece, piece_size;
};

/* The data follows the entries, which are sorted by name and then by layer. */
struct weft_archive {
    uint32_t count;
    struct weft_archive_entry entries[];
};

static inline const char *weft_archive_data(const struct weft_archive *archive)
{
    return (const char *)&archive->entries[archive->count];
}
