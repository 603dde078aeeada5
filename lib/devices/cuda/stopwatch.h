/* The times of a stream's jobs: measured by the GPU, and given on the host's clock. */
#pragma once

#include "devices/cuda/api.h"

/* These start zeroed. */
struct weft_lap {
    cuda_event start, end;
    uint64_t issued_at;
};

struct weft_stopwatch {
    cuda_event last_end;
    uint64_t last_ended_at;
};

/* Around what a job puts on the stream. */
void weft_lap_start(struct weft_lap *lap, cuda_stream stream);
void weft_lap_end(struct weft_lap *lap, cuda_stream stream);

/* For each lap in turn, once its job has ended or failed. It frees the lap. */
void weft_stopwatch_read(struct weft_stopwatch *stopwatch, struct weft_lap *lap, uint64_t *started, uint64_t *ended);
