/* Copies and fills on the CPU. Those too large to stay in cache use streaming stores, which do not first read the
 * lines that they replace. */
#include "devices/cpu/transfer.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    PART = 256 << 10, /* A multiple of every pattern size. */
    LINE = 64,
    SMALLEST_STREAMED_TRAFFIC = 48 << 20,
    SMALLEST_LONG_ROW = 1024, /* Shorter ones do not repay streaming or a string instruction. */
};

static void stream_line(char *to, const void *from)
{
#ifdef __SSE2__
    const __m128i *source = from;
    __m128i a = _mm_loadu_si128(source), b = _mm_loadu_si128(source + 1);
    __m128i c = _mm_loadu_si128(source + 2), d = _mm_loadu_si128(source + 3);
    __m128i *target = (__m128i *)to;
    _mm_stream_si128(target, a);
    _mm_stream_si128(target + 1, b);
    _mm_stream_si128(target + 2, c);
    _mm_stream_si128(target + 3, d);
#else
    memcpy(to, from, LINE);
#endif
}

/* Streaming stores are not ordered by the release that reports a part done. */
static void finish_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

static size_t bytes_to_line(const char *address)
{
    return -(uintptr_t)address % LINE;
}

static void stream_copy(char *to, const char *from, size_t size)
{
    size_t done = bytes_to_line(to);
    memcpy(to, from, done);
    /* Two halves side by side keep the prefetcher busy while one of them crosses into a new page. */
    size_t half = (size - done) / (2 * LINE) * LINE;
    for (size_t at = done; at < done + half; at += LINE) {
        stream_line(to + at, from + at);
        stream_line(to + at + half, from + at + half);
    }
    done += 2 * half;
    memcpy(to + done, from + done, size - done);
}

/* The pattern over and over, so that WEFT_MAX_PATTERN bytes can be read at any phase. */
struct repeated_pattern {
    unsigned char bytes[2 * WEFT_MAX_PATTERN];
    bool is_one_byte, is_one_word; /* Whether it repeats after 1 byte, or after 8. */
};

static void repeat_pattern(struct repeated_pattern *repeated, const struct weft_transfer *fill)
{
    memcpy(repeated->bytes, fill->pattern, fill->pattern_size);
    for (size_t size = fill->pattern_size; size < sizeof repeated->bytes; size *= 2)
        memcpy(repeated->bytes + size, repeated->bytes, size);
    repeated->is_one_byte = !memcmp(repeated->bytes, repeated->bytes + 1, fill->pattern_size);
    repeated->is_one_word = !memcmp(repeated->bytes, repeated->bytes + sizeof(uint64_t), fill->pattern_size);
}

/* Returns how many bytes it filled. The string instruction does not read the lines that it replaces either, and unlike
 * streaming stores it leaves in the cache what fits. */
static size_t fill_words(char *to, const unsigned char *word, size_t size)
{
#ifdef __x86_64__
    uint64_t value;
    size_t count = size / sizeof value;
    memcpy(&value, word, sizeof value);
    __asm__ volatile("rep stosq" : "+D"(to), "+c"(count) : "a"(value) : "memory");
    return size - size % sizeof value;
#else
    (void)to, (void)word, (void)size;
    return 0;
#endif
}

static void fill_row(char *to, const struct repeated_pattern *pattern, size_t size, bool stream)
{
    if (pattern->is_one_byte) {
        memset(to, pattern->bytes[0], size);
        return;
    }
    size_t done = size > WEFT_MAX_PATTERN ? bytes_to_line(to) : 0;
    memcpy(to, pattern->bytes, done);
    unsigned char block[WEFT_MAX_PATTERN];
    memcpy(block, pattern->bytes + done, sizeof block);
    if (pattern->is_one_word && size >= SMALLEST_LONG_ROW)
        done += fill_words(to + done, block, size - done);
    for (; size - done >= sizeof block; done += sizeof block) {
        if (stream) {
            stream_line(to + done, block);
            stream_line(to + done + LINE, block + LINE);
        } else {
            memcpy(to + done, block, sizeof block);
        }
    }
    memcpy(to + done, block, size - done);
}

static size_t total_bytes(const struct weft_transfer *transfer)
{
    return transfer->extent[0] * transfer->extent[1] * transfer->extent[2];
}

static char *byte_at(const struct weft_place *place, const size_t at[3])
{
    return place->address + at[0] + at[1] * place->row_pitch + at[2] * place->slice_pitch;
}

size_t weft_cpu_transfer_parts(const struct weft_transfer *transfer)
{
    size_t total = total_bytes(transfer);
    return total ? (total - 1) / PART + 1 : 1;
}

void weft_cpu_transfer_run(const struct weft_transfer *transfer, size_t first, size_t end)
{
    size_t total = total_bytes(transfer), row = transfer->extent[0], start = first * PART;
    if (start >= total)
        return;
    size_t left = (end * PART < total ? end * PART : total) - start;
    size_t at[3] = {};
    if (start) {
        at[0] = start % row;
        at[1] = start / row % transfer->extent[1];
        at[2] = start / row / transfer->extent[1];
    }
    bool fills = transfer->pattern_size;
    bool stream = (fills ? total : 2 * total) >= SMALLEST_STREAMED_TRAFFIC;
    struct repeated_pattern pattern;
    if (fills)
        repeat_pattern(&pattern, transfer);

    while (left) {
        size_t size = row - at[0] < left ? row - at[0] : left;
        bool stream_row = stream && size >= SMALLEST_LONG_ROW;
        char *to = byte_at(&transfer->to, at);
        const char *from = fills ? nullptr : byte_at(&transfer->from, at);
        if (fills)
            fill_row(to, &pattern, size, stream_row);
        else if (to != from) /* They are equal when a buffer is read into its own host pointer. */
            stream_row ? stream_copy(to, from, size) : (void)memmove(to, from, size);
        left -= size;
        at[0] = 0;
        if (++at[1] == transfer->extent[1]) {
            at[1] = 0;
            at[2]++;
        }
    }
    if (stream)
        finish_streaming();
}
