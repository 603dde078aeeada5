/* Runs each kind of work on the CPU, at once or as a job. These are the hooks of weft_device_ops. */
#pragma once

#include "devices/cpu/executor.h"

struct weft_cpu_device {
    struct weft_device base;
    struct weft_seats seats;
};

static inline struct weft_seats weft_seats_of(const struct weft_device *device)
{
    return ((const struct weft_cpu_device *)device)->seats;
}

bool weft_cpu_run_now(struct weft_stream *stream, const struct weft_work *work, bool awaited, cl_int *status);
void weft_cpu_start(struct weft_device *device, struct weft_job *job);

/* Does a transfer with all cores, and returns when it is done. */
void weft_cpu_transfer(const struct weft_transfer *transfer);
