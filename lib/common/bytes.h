/* Growing and reading byte strings. Failure is sticky, so a caller checks once, at the end.
 * Numbers are little-endian; a blob is a 64-bit size, the bytes, and a zero byte. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

struct weft_span {
    const char *data;
    size_t size;
};

/* Starts zeroed. Once anything was appended, a zero byte follows the contents. */
struct weft_bytes {
    char *data;
    size_t size, capacity;
    bool failed; /* Out of memory: the contents are incomplete. */
};

struct weft_span weft_span_of_text(const char *text); /* Null counts as empty. */
struct weft_span weft_span_of_bytes(const struct weft_bytes *bytes);
bool weft_has_prefix(const char *text, const char *prefix);

void weft_bytes_free(struct weft_bytes *bytes);
const char *weft_bytes_text(const struct weft_bytes *bytes); /* Never null. */
/* Grows by `size` bytes, and returns them for the caller to fill, or null. */
char *weft_bytes_extend(struct weft_bytes *bytes, size_t size);
void weft_bytes_append(struct weft_bytes *bytes, const void *data, size_t size);
[[gnu::format(printf, 2, 3)]] void weft_bytes_printf(struct weft_bytes *bytes, const char *format, ...);
[[gnu::format(printf, 2, 0)]] void weft_bytes_vprintf(struct weft_bytes *bytes, const char *format, va_list arguments);
/* Appends the rest of a file. Returns false, with errno set, if that fails or it has more than `limit` bytes. */
bool weft_bytes_read_file(struct weft_bytes *bytes, int file, size_t limit);
bool weft_write_file(int file, struct weft_span contents);
/* Whether a file may grow to this size. Writing past the process's limit would raise SIGXFSZ. */
bool weft_may_write_size(size_t size);

void weft_put_u32(struct weft_bytes *bytes, uint32_t value);
void weft_put_u64(struct weft_bytes *bytes, uint64_t value);
void weft_put_blob(struct weft_bytes *bytes, struct weft_span blob);
void weft_put_text(struct weft_bytes *bytes, const char *text);

/* After a failure, reads give zero or empty values. */
struct weft_reader {
    struct weft_span rest;
    bool failed;
};

uint32_t weft_get_u32(struct weft_reader *reader);
uint64_t weft_get_u64(struct weft_reader *reader);
/* Reads a number of items, each of at least `item_size` bytes, and fails unless the input could hold them. */
uint32_t weft_get_count(struct weft_reader *reader, size_t item_size);
/* These point into the input, and are followed by a zero byte. */
struct weft_span weft_get_blob(struct weft_reader *reader);
const char *weft_get_text(struct weft_reader *reader);

struct weft_digest {
    uint64_t low, high;
};

struct weft_digest weft_digest_of(struct weft_span data);
bool weft_digests_equal(struct weft_digest a, struct weft_digest b);
void weft_put_digest(struct weft_bytes *bytes, struct weft_digest digest);
struct weft_digest weft_get_digest(struct weft_reader *reader);
