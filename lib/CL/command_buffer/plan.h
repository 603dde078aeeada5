/* A plan is a finalised recording with its dependencies resolved. It never changes, so replays can share it.
 *
 * The commands of one device form a lane, and run in the order of their recording: a sync point only ever names an
 * earlier command, so that order meets every dependency. A lane is cut into stages where another device must wait for
 * it, or it for another. Each stage is a single command, and a recording for one device is normally a single stage. */
#pragma once

#include "CL/command.h"

struct weft_stage {
    struct weft_command *command;
    cl_uint lane; /* The first of the buffer's queues that has the stage's device. */
};

struct weft_plan {
    atomic_uint refs;
    cl_uint lane_count; /* The number of the buffer's queues. */
    size_t stage_count; /* At least 1. */
    struct weft_stage *stages;
    /* A row for each stage, with for each lane the latest stage there that it follows, counted from 1, or 0. */
    size_t *follows;
};

/* The caller holds the buffer's lock, and every launch has its arguments. */
cl_int weft_make_plan(cl_command_buffer_khr buffer, struct weft_plan **plan);

/* Accepts null. */
void weft_plan_release(struct weft_plan *plan);
