#include "devices/cuda/stopwatch.h"

#include "common/sync.h"

static cuda_event record(cuda_stream stream)
{
    cuda_event event;
    if (weft_cuda.EventCreate(&event, 0))
        return nullptr;
    weft_cuda.EventRecord(event, stream);
    return event;
}

void weft_lap_start(struct weft_lap *lap, cuda_stream stream)
{
    lap->issued_at = weft_now();
    lap->start = record(stream);
}

void weft_lap_end(struct weft_lap *lap, cuda_stream stream)
{
    lap->end = record(stream);
}

static uint64_t time_between(cuda_event first, cuda_event second, uint64_t otherwise)
{
    float milliseconds;
    if (!first || !second || weft_cuda.EventSynchronize(second) ||
        weft_cuda.EventElapsedTime(&milliseconds, first, second))
        return otherwise;
    return milliseconds > 0 ? (uint64_t)(milliseconds * 1e6) : 0;
}

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* CUDA gives only intervals. Each job is placed after the last, and within the times that the host saw, which keeps the
 * two clocks from drifting apart. */
void weft_stopwatch_read(struct weft_stopwatch *stopwatch, struct weft_lap *lap, uint64_t *started, uint64_t *ended)
{
    uint64_t gap = time_between(stopwatch->last_end, lap->start, 0);
    uint64_t length = time_between(lap->start, lap->end, UINT64_MAX), now = weft_now();
    uint64_t earliest = lap->issued_at ? clamp(lap->issued_at, stopwatch->last_ended_at, now) : now;
    length = clamp(length, 0, now - earliest);
    *started = clamp(stopwatch->last_ended_at + gap, earliest, now - length);
    *ended = stopwatch->last_ended_at = *started + length;
    if (stopwatch->last_end)
        weft_cuda.EventDestroy(stopwatch->last_end);
    if (lap->start)
        weft_cuda.EventDestroy(lap->start);
    stopwatch->last_end = lap->end;
}
