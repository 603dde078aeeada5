/* Command buffers. Each recorded command is built once, as for a queue; finalising joins them into a plan to replay. */
#pragma once

#include "CL/kernel.h"
#include "CL/memory/move.h"

#include <pthread.h>

enum {
    WEFT_UPDATABLE_FIELDS = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |
                            CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |
                            CL_MUTABLE_DISPATCH_EXEC_INFO_KHR,
};

/* All that an update can change in a recorded launch. */
struct weft_dispatch {
    cl_kernel arguments;  /* A clone that nobody else sees. */
    bool holds_arguments; /* Whether it has a reference to each memory object among them. */
    cl_uint dimensions;
    bool has_local_size;
    size_t offset[3], global_size[3], local_size[3];
};

/* A recorded command. Its sync point is its place in the buffer, counted from 1. */
struct _cl_mutable_command_khr {
    struct weft_object object;
    cl_command_buffer_khr buffer; /* Which owns it. */
    cl_command_type type;
    cl_uint queue_index;
    cl_sync_point_khr sync_point, *waits;
    cl_uint wait_count;
    struct weft_command *command; /* Null for a barrier, and for a launch that still lacks arguments. */
    union {
        struct weft_move move; /* Kept for remapping. The command holds its memory objects. */
        struct {
            cl_kernel kernel;
            cl_command_properties_khr *properties;
            size_t property_count;
            cl_mutable_dispatch_fields_khr updatable;
            struct weft_dispatch dispatch;
            struct weft_update *update; /* Set while an update is being prepared. */
        } launch;
    };
};

struct _cl_command_buffer_khr {
    struct weft_object object;
    cl_context context;
    cl_command_queue *queues;
    cl_uint queue_count;
    cl_command_buffer_properties_khr *properties;
    size_t property_count;
    bool is_mutable;

    pthread_mutex_t lock; /* Guards what follows, and what updates change in the nodes. */
    atomic_bool finalized;
    cl_mutable_command_khr *nodes;
    size_t count, capacity;
    size_t incomplete;      /* Launches that lack arguments. */
    struct weft_plan *plan; /* Null after an update, until the next replay. */
};

/* The parameters that begin and end every recording function. */
struct weft_recording {
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    const cl_command_properties_khr *properties;
    cl_uint wait_count;
    const cl_sync_point_khr *waits;
    cl_sync_point_khr *sync_point;
    cl_mutable_command_khr *handle;
};

cl_int weft_record_barrier(const struct weft_recording *recording);
cl_int weft_record_move(const struct weft_recording *recording, const struct weft_move *move);

/* Records a launch of `kernel` with the arguments of `arguments`, which is the kernel or a clone of it. */
cl_int weft_record_launch(const struct weft_recording *recording, cl_kernel kernel, cl_kernel arguments,
                          const struct weft_range *range);

/* Checks the recording's parameters and stores a node for it, even a half-built one on failure. */
cl_int weft_begin_node(const struct weft_recording *recording, cl_command_type type, cl_mutable_command_khr *node);
/* Appends the node if `err` is CL_SUCCESS, and otherwise releases it. */
cl_int weft_end_node(const struct weft_recording *recording, cl_mutable_command_khr node, cl_int err);

static inline cl_command_queue weft_node_queue(cl_mutable_command_khr node)
{
    return node->buffer->queues[node->queue_index];
}

static inline struct weft_range weft_dispatch_range(const struct weft_dispatch *dispatch)
{
    return (struct weft_range){dispatch->dimensions, dispatch->offset, dispatch->global_size,
                               dispatch->has_local_size ? dispatch->local_size : nullptr};
}

void weft_dispatch_release(struct weft_dispatch *dispatch);

/* That the list is of valid host queues of one context, which is `context` unless that is null. */
cl_int weft_check_queue_list(cl_context context, cl_uint count, const cl_command_queue *queues);
