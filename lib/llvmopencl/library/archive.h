/* The compiled built-in library: small bitcode modules, called pieces, behind an index of the functions in them. */
#pragma once

#include <stdint.h>

/* A target's own layer takes precedence over the common one. */
enum weft_layer { WEFT_LAYER_COMMON, WEFT_LAYER_CPU, WEFT_LAYER_NVPTX };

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
