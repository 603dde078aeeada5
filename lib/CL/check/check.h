/* The runtime's half of WEFT_CHECK: what a checked launch knows of its arguments, and what its kernel calls. */
#pragma once

#include "CL/context.h"
#include "common/checks.h"

struct weft_launch_checks {
    struct weft_checks for_kernel;
    cl_context context;
    const struct weft_kernel_work *work;
    const struct weft_launch_checks *first; /* Of the host's launch, from which this one may descend. */
    uint64_t extents[][WEFT_EXTENT_FIELDS];
};

/* The enum weft_assumption bits that WEFT_CHECK asks of this device. */
uint32_t weft_wanted_checks(const struct weft_device *device);

/* Of a kernel's struct weft_launch_checks, or 0 if it is not checked. */
size_t weft_checks_size(const struct weft_device *device, const struct weft_kernel_info *kernel);

/* Makes the work a checked one, while its local arguments still hold their sizes. `context` is null for work that a
 * kernel enqueues, whose launch must hold its parent's checks. */
void weft_begin_checks(void *room, struct weft_kernel_work *work, cl_context context);

/* Says how large a buffer argument of checked work is. */
void weft_check_buffer(struct weft_kernel_work *work, const struct weft_argument_info *argument, size_t size);

/* Forgets which sites were reported. */
void weft_forget_reports(struct weft_instance *instance);

/* ---- Within this folder ---- */

struct weft_extent {
    uint64_t start, size;
    uint64_t name; /* In the host's launch. */
};

/* The object that a pointer points into or just past. */
struct weft_extent weft_find_extent(const struct weft_launch_checks *checks, uint64_t address);

/* The earlier access of a race. */
struct weft_rival {
    const struct weft_site *site;
    unsigned item;
};

/* Each is silent about a site that the program has reported before. */
void weft_report_fault(const struct weft_launch_checks *checks, const struct weft_fault *fault);
void weft_report_race(const struct weft_launch_checks *checks, const struct weft_launch *launch,
                      const struct weft_race *race, struct weft_rival rival);

extern const struct weft_checks weft_check_services;
