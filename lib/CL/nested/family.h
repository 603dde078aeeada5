/* Device-side enqueue. A family is one kernel from the host and every command that descends from it. A child starts
 * when its parent has ended, which satisfies each of the enqueue flags, and is complete when its descendants are. */
#pragma once

#include "common/services.h"
#include "common/sync.h"
#include "devices/device.h"

enum {
    /* Of the commands that a family has waiting, whatever size their queues were given. */
    WEFT_DEVICE_QUEUE_MAX_SIZE = 1 << 28,
    WEFT_DEVICE_QUEUE_PREFERRED_SIZE = 1 << 20,
    WEFT_MAX_DEVICE_QUEUES = 16,
    WEFT_MAX_DEVICE_EVENTS = 1 << 22,
};

/* One run of a kernel. Unless it is the host's, its arguments, its block and any checks follow it in memory. */
struct weft_child {
    struct weft_kernel_services services; /* First: a call names its caller by this address. */
    struct weft_family *family;
    struct weft_child_event *event;
    struct weft_child *next_ready;
    size_t size; /* With what follows it; 0 for the host's kernel. */
    struct weft_work work;
    struct weft_job job;
};

struct weft_family {
    struct weft_device *device;
    uint64_t default_queue;
    struct weft_job *job; /* The host's. */
    struct weft_child root;

    struct weft_lock lock; /* Guards what follows, and the events. */
    struct weft_child_event *events;
    size_t event_count, queued_bytes, running;
};

/* Starts a job whose kernel enqueues, as the driver would. The job ends with the last of the family. */
void weft_family_start(struct weft_device *device, struct weft_job *job, cl_command_queue default_queue);

enum weft_submit_result { WEFT_SUBMITTED, WEFT_QUEUE_IS_FULL, WEFT_NO_MORE_EVENTS };

/* Queues `child`, or a marker if that is null, and on success takes over its memory. `event` may be null. */
enum weft_submit_result weft_family_submit(struct weft_child *parent, struct weft_child *child,
                                           struct weft_child_event *const *waits, size_t wait_count,
                                           struct weft_child_event **event);

/* Null if there is no room. */
struct weft_child_event *weft_family_create_event(struct weft_family *family);
void weft_family_retain_event(struct weft_family *family, struct weft_child_event *event);
void weft_family_release_event(struct weft_family *family, struct weft_child_event *event);
void weft_family_set_event(struct weft_family *family, struct weft_child_event *event, cl_int status);
/* Two words at `times` get the event's time to its end and to its completion, once it is complete. */
void weft_family_capture_times(struct weft_family *family, struct weft_child_event *event, uint64_t *times);

/* The services that answer the calls of a family's kernels. */
uint64_t weft_serve_call(const struct weft_kernel_services *services, const struct weft_call *call);
