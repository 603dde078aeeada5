/* The timeline that WEFT_TRACE asks for, in the Trace Event JSON format. Any thread may add to it, with locks held or
 * not. Names are arbitrary bytes. Times are weft_now()'s. */
#pragma once

#include <stdint.h>

/* Set by weft_trace_open(), before any other thread can look. Call the functions below only while it is true. */
extern bool weft_tracing;

void weft_trace_open(void);

/* A row of the timeline: a thread's id, 0 for the calling thread, or a number from weft_trace_new_track(). */
typedef uint32_t weft_track;
weft_track weft_trace_new_track(const char *name);

/* `details` is null, or a format for the members of a JSON object that puts no user's text in them. */
[[gnu::format(printf, 6, 7)]] void weft_trace_slice(weft_track track, const char *category, const char *name,
                                                    uint64_t began, uint64_t ended, const char *details, ...);

/* An arrow between the slices that start at these times. */
void weft_trace_arrow(weft_track from, uint64_t from_time, weft_track to, uint64_t to_time);

/* The start or the end of an object's life. */
void weft_trace_life(const char *kind, uint32_t id, bool begins);
