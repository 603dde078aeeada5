/* Messages on stderr, for the topics that WEFT_LOG names. Any thread may log. */
#pragma once

#include "common/sync.h"

#include <stdatomic.h>

enum weft_log_topic {
    WEFT_LOG_ERRORS = 1 << 0,  /* Why a call was refused or a command failed. */
    WEFT_LOG_OBJECTS = 1 << 1, /* Retains and releases, and what is alive at exit. */
    WEFT_LOG_MEMORY = 1 << 2,  /* Allocations and migrations. */
    WEFT_LOG_BUILDS = 1 << 3,  /* Builds, variants and the cache. */
    WEFT_LOG_REMARKS = 1 << 4, /* What the vectoriser made of each kernel. */
    WEFT_LOG_PROFILE = 1 << 5, /* A table of kernels at exit. */
    WEFT_LOG_UNREAD = 1 << 30, /* Set until WEFT_LOG has been read. */
};

extern atomic_uint weft_log_topics;
unsigned weft_log_read_topics(void);

static inline bool weft_logs(enum weft_log_topic topic)
{
    unsigned topics = atomic_load_explicit(&weft_log_topics, memory_order_relaxed);
    return __builtin_expect(topics & (topic | WEFT_LOG_UNREAD), 0) && (weft_log_read_topics() & topic);
}

/* Writes one line, whatever WEFT_LOG says. */
[[gnu::cold, gnu::format(printf, 1, 2)]] void weft_log_line(const char *format, ...);

#define weft_log(topic, ...) (weft_logs(topic) ? weft_log_line(__VA_ARGS__) : (void)0)

[[gnu::cold, gnu::format(printf, 3, 4)]] void weft_log_failure(const char *function, int code, const char *format, ...);

/* While a thread points this at an empty text with room of this size, the sentence of its first failure goes there. */
enum { WEFT_REASON_SIZE = 512 };
extern WEFT_THREAD_LOCAL char *weft_reason_wanted;

/* Logs one sentence under WEFT_LOG_ERRORS and yields `code`, which it evaluates twice. */
#define weft_fail(code, ...) (weft_log_failure(__func__, code, __VA_ARGS__), (code))

/* For functions that return an object: stores the code where `error`, which may be null, points and yields null. */
#define weft_fail_null(error, code, ...) weft_null_with(error, weft_fail(code, __VA_ARGS__))

static inline void *weft_null_with(int *error, int code)
{
    if (error)
        *error = code;
    return 0;
}

/* The name of an OpenCL error code. */
const char *weft_error_name(int code);
