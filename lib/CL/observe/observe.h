/* What WEFT_TRACE, WEFT_LOG=objects and WEFT_LOG=profile record. Callers test the flags first, which is all that
 * these cost when off. */
#pragma once

#include "CL/command.h"

/* Set before the platform is handed out. */
extern bool weft_observes_objects, weft_observes_commands;

void weft_observe_creation(struct weft_object *object);
void weft_observe_count(const struct weft_object *object, const char *change, unsigned api_refs);
void weft_observe_destruction(struct weft_object *object);

void weft_observe_queue_end(cl_command_queue queue);

/* Just before it ends, with its lock held. */
void weft_observe_user_event(cl_event event);

/* Keeps the wait list, so that weft_observe_command() can draw arrows from it. */
void weft_observe_waits(cl_event event, const struct weft_enqueue *how);

/* Once the command has run, and before its event ends. With no lock held. */
void weft_observe_command(cl_event event, const struct weft_command *command, cl_int status);
