/* The files that one compilation sees: its own in memory, and the real ones, each of which is read once. */
#pragma once

#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/frontend/frontend.h"

/* Folders that exist only in memory: for Weft's headers, and for those that the application passes. */
#define WEFT_OWN_FOLDER "/<weft>"
#define WEFT_HEADER_FOLDER "/<headers>"

struct weft_files {
    struct weft_clang_host host;
    struct weft_unit *unit;
    struct weft_influences *influences;
    struct weft_known_file *known;
    int folder;
    unsigned expansion_count, token_count, inclusion_count;
    unsigned macro_steps; /* Since the last macro that a file itself names. */
};

void weft_files_open(struct weft_files *files, struct weft_unit *unit, const char *folder,
                     struct weft_influences *influences);
void weft_files_close(struct weft_files *files);

/* Puts a copy of `contents` at `path`, in front of any real file. The first one added at a path stays. */
void weft_files_add(struct weft_files *files, const char *path, struct weft_span contents);
/* The same, for #include "name" in the source and #include <name>. */
void weft_files_add_header(struct weft_files *files, const char *name, struct weft_span contents);
