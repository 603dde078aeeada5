/* A command is data, built once for a device. Queues submit it and command buffers keep it; events belong to
 * submissions, so one command can be submitted many times. */
#pragma once

#include "CL/mem.h"
#include "CL/queue.h"

/* Commands that need more fields embed this first. */
struct weft_command {
    atomic_uint refs;
    cl_command_type type;
    size_t capacity;    /* Of the allocation. */
    bool is_barrier;    /* In an out-of-order queue, later commands wait for it. */
    bool waits_for_all; /* In an out-of-order queue, it waits for every earlier command. */
    /* Optional. Lets go of what the embedding struct holds, once the accesses are released. */
    void (*destroy)(struct weft_command *command);
    /* Optional. Starts the job in place of the driver, which then never runs the work on the caller's thread. */
    void (*start)(struct weft_command *command, struct weft_job *job);
    /* Made coherent in `memory` when the dependencies are met. The builder retains each `mem`. */
    struct weft_access *accesses;
    size_t access_count;
    struct weft_memory *memory; /* The device's, unless the builder changes it: a map wants the host's. */
    struct weft_device *device;
    struct weft_work work;
};

/* A zeroed command of `size` bytes, of kind WEFT_WORK_NONE, with one reference and room for `max_accesses`; or null. */
void *weft_command_create(cl_command_queue queue, cl_command_type type, size_t size, size_t max_accesses);

/* Appends an access and retains its memory object. */
static inline void weft_command_access(struct weft_command *command, struct weft_access access)
{
    weft_retain(access.mem);
    command->accesses[command->access_count++] = access;
}

static inline struct weft_command *weft_command_retain(struct weft_command *command)
{
    atomic_fetch_add_explicit(&command->refs, 1, memory_order_relaxed);
    return command;
}

/* Accepts null. Call it with no lock held. */
void weft_command_release(struct weft_command *command);

/* The same, but the queue keeps the memory for its next command. */
void weft_command_recycle(cl_command_queue queue, struct weft_command *command);

/* The parameters that end every clEnqueue function. */
struct weft_enqueue {
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocking;
};

/* Checks the wait list and submits the command, whose reference it takes over even on failure. */
cl_int weft_submit(cl_command_queue queue, struct weft_command *command, const struct weft_enqueue *how);

/* The check that weft_submit() makes, for callers that must know before they act. */
cl_int weft_check_waits(cl_context context, cl_uint count, const cl_event *events);

/* Blocks until the commands submitted so far have ended. */
void weft_queue_finish(cl_command_queue queue);
void weft_context_finish(cl_context context);
