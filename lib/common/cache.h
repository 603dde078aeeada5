/* Compiled programs and kernels on disk, shared by the user's processes.
 * Nothing here fails: without a usable folder, entries are never found and never kept. */
#pragma once

#include "common/bytes.h"

enum { WEFT_CACHE_MIB = 1024 };

/* The place of one key. Descriptors are -1 when not open. */
struct weft_cache_entry {
    struct weft_digest key;
    char name[36];
    int folder, lock;
    int file; /* What was last read or written. It starts with the contents. */
};

void weft_cache_open(struct weft_cache_entry *entry, struct weft_digest key);
void weft_cache_close(struct weft_cache_entry *entry);

/* Replaces `contents`. A damaged entry is not found. */
bool weft_cache_read(struct weft_cache_entry *entry, struct weft_bytes *contents);
void weft_cache_write(struct weft_cache_entry *entry, struct weft_span contents);

/* Waits while another thread or process makes this entry, though not for ever, and keeps others waiting until it is
 * closed. Returns whether it had the chance to wait, so that the entry may now be there. */
bool weft_cache_claim(struct weft_cache_entry *entry);

/* Keeps a plain copy of a program's source for debuggers, and appends its absolute path, or nothing. */
void weft_cache_keep_source(struct weft_span source, struct weft_bytes *path);

/* Appends the folder's path. Returns null if the cache can be used, and otherwise why not. */
const char *weft_cache_locate(struct weft_bytes *path);

struct weft_cache_usage {
    uint64_t entries, bytes;
};

/* Removes the least recently used entries until they take at most `limit` bytes, and tells what is left. */
struct weft_cache_usage weft_cache_shrink(uint64_t limit);
