#include "common/bytes.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct weft_span weft_span_of_text(const char *text)
{
    return text ? (struct weft_span){text, strlen(text)} : (struct weft_span){"", 0};
}

struct weft_span weft_span_of_bytes(const struct weft_bytes *bytes)
{
    return (struct weft_span){weft_bytes_text(bytes), bytes->size};
}

bool weft_has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void weft_bytes_free(struct weft_bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct weft_bytes){};
}

const char *weft_bytes_text(const struct weft_bytes *bytes)
{
    return bytes->data ? bytes->data : "";
}

char *weft_bytes_extend(struct weft_bytes *bytes, size_t size)
{
    if (size > SIZE_MAX / 4 - bytes->size)
        bytes->failed = true;
    if (bytes->failed)
        return nullptr;
    size_t end = bytes->size + size;
    if (end >= bytes->capacity) {
        size_t capacity = (end > 2 * bytes->capacity ? end : 2 * bytes->capacity) + 128;
        char *data = realloc(bytes->data, capacity);
        if (!data) {
            bytes->failed = true;
            return nullptr;
        }
        bytes->data = data;
        bytes->capacity = capacity;
    }
    bytes->size = end;
    bytes->data[end] = 0;
    return bytes->data + end - size;
}

void weft_bytes_append(struct weft_bytes *bytes, const void *data, size_t size)
{
    char *room = weft_bytes_extend(bytes, size);
    if (room && size)
        memcpy(room, data, size);
}

void weft_bytes_vprintf(struct weft_bytes *bytes, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(nullptr, 0, format, arguments);
    char *room = weft_bytes_extend(bytes, (size_t)length);
    if (room)
        vsnprintf(room, (size_t)length + 1, format, again);
    va_end(again);
}

void weft_bytes_printf(struct weft_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

bool weft_bytes_read_file(struct weft_bytes *bytes, int file, size_t limit)
{
    enum { CHUNK = 1 << 16 };
    for (size_t start = bytes->size; bytes->size - start <= limit;) {
        char *room = weft_bytes_extend(bytes, CHUNK);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(file, room, CHUNK));
        bytes->size -= CHUNK - (count > 0 ? count : 0);
        bytes->data[bytes->size] = 0;
        if (count <= 0)
            return count == 0;
    }
    errno = EFBIG;
    return false;
}

bool weft_write_file(int file, struct weft_span contents)
{
    for (size_t done = 0; done < contents.size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file, contents.data + done, contents.size - done));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

bool weft_may_write_size(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

void weft_put_u32(struct weft_bytes *bytes, uint32_t value)
{
    value = htole32(value);
    weft_bytes_append(bytes, &value, sizeof value);
}

void weft_put_u64(struct weft_bytes *bytes, uint64_t value)
{
    value = htole64(value);
    weft_bytes_append(bytes, &value, sizeof value);
}

void weft_put_blob(struct weft_bytes *bytes, struct weft_span blob)
{
    weft_put_u64(bytes, blob.size);
    weft_bytes_append(bytes, blob.data, blob.size);
    weft_bytes_append(bytes, "", 1);
}

void weft_put_text(struct weft_bytes *bytes, const char *text)
{
    weft_put_blob(bytes, weft_span_of_text(text));
}

static const char *take(struct weft_reader *reader, size_t size)
{
    if (size > reader->rest.size)
        reader->failed = true;
    if (reader->failed)
        return nullptr;
    reader->rest.data += size;
    reader->rest.size -= size;
    return reader->rest.data - size;
}

uint32_t weft_get_u32(struct weft_reader *reader)
{
    uint32_t value = 0;
    const char *data = take(reader, sizeof value);
    if (data)
        memcpy(&value, data, sizeof value);
    return le32toh(value);
}

uint64_t weft_get_u64(struct weft_reader *reader)
{
    uint64_t low = weft_get_u32(reader);
    return low | (uint64_t)weft_get_u32(reader) << 32;
}

uint32_t weft_get_count(struct weft_reader *reader, size_t item_size)
{
    uint32_t count = weft_get_u32(reader);
    if (count > reader->rest.size / item_size)
        reader->failed = true;
    return reader->failed ? 0 : count;
}

struct weft_span weft_get_blob(struct weft_reader *reader)
{
    uint64_t size = weft_get_u64(reader);
    const char *data = take(reader, size);
    const char *end = take(reader, 1);
    if (!end || *end)
        reader->failed = true;
    return reader->failed ? weft_span_of_text("") : (struct weft_span){data, size};
}

const char *weft_get_text(struct weft_reader *reader)
{
    return weft_get_blob(reader).data;
}

struct weft_digest weft_digest_of(struct weft_span data)
{
    XXH128_hash_t hash = XXH3_128bits(data.data, data.size);
    return (struct weft_digest){hash.low64, hash.high64};
}

bool weft_digests_equal(struct weft_digest a, struct weft_digest b)
{
    return a.low == b.low && a.high == b.high;
}

void weft_put_digest(struct weft_bytes *bytes, struct weft_digest digest)
{
    weft_put_u64(bytes, digest.low);
    weft_put_u64(bytes, digest.high);
}

struct weft_digest weft_get_digest(struct weft_reader *reader)
{
    uint64_t low = weft_get_u64(reader);
    return (struct weft_digest){low, weft_get_u64(reader)};
}
