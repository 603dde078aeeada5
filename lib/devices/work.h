/* What lib/CL asks a driver to do. Work is plain data with device addresses in it. Once prepared it never changes, so
 * it can be run any number of times, also at once. */
#pragma once

#include "common/kernel_abi.h"
#include "common/reflection.h"
#include "devices/memory.h"

struct weft_instance;

struct weft_kernel_work {
    struct weft_instance *instance;
    const struct weft_kernel_info *info; /* One of the module's. */
    /* WEFT_ASSUME_SMALL_BUFFERS and WEFT_ASSUME_DISJOINT_BUFFERS, where they hold, and the checks that are wanted. */
    uint32_t buffer_facts;
    /* local_size equals enqueued_local_size, and group_count includes partial groups. No size is 0. */
    struct weft_launch launch;
    /* Aligned to WEFT_MAX_ALIGNMENT. Local arguments hold offsets from 0, which the driver may rebase in a copy. */
    char *arguments;
    uint64_t local_argument_bytes; /* Their total, each rounded up to WEFT_MAX_ALIGNMENT. */
};

enum weft_work_kind {
    WEFT_WORK_NONE, /* Markers, maps and the like: lib/CL orders them and no driver sees them. */
    WEFT_WORK_KERNEL,
    WEFT_WORK_TRANSFER,
    WEFT_WORK_HOST,     /* A function that runs on a CPU thread with no lock held. It may call the application. */
    WEFT_WORK_SEQUENCE, /* Work of the other kinds, in order. It stops at the first failure. */
};

struct weft_work {
    enum weft_work_kind kind;
    void *prepared; /* The driver's: a variant, a graph. */
    union {
        struct weft_kernel_work kernel;
        struct weft_transfer transfer;
        struct {
            cl_int (*run)(void *data);
            void *data;
        } host;
        struct {
            const struct weft_work *const *steps;
            size_t count;
        } sequence;
    };
};

/* A driver's state for one command queue. Drivers embed it. */
struct weft_stream {
    struct weft_device *device;
};

/* One run of some work. */
struct weft_job {
    const struct weft_work *work;
    struct weft_stream *stream;
    uint64_t order;  /* Rises with each job of the stream. */
    bool is_watched; /* Something may wait for it alone, so its end should not be told late. */
    bool timed;      /* Whether the driver must fill in the two times, by weft_now(). */
    /* It starts from its own enqueue call, so the driver may hold it briefly for a wait or a flush. */
    bool may_linger;
    uint64_t started, ended;
    /* The driver calls this exactly once, on any thread and with no lock held, even on failure. It may start further
     * jobs, and the job is gone when it returns. */
    void (*done)(struct weft_job *job, cl_int status);
    uint64_t driver[28]; /* For the driver, so that starting a job allocates nothing. Not initialised. */
};
