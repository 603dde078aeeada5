/* Running an NDRange on the CPU. The range is a grid of cells: work-groups, or tiles where the kernel cannot tell its
 * groups apart. A task's units are equal runs of cells, in row order. */
#pragma once

#include "devices/cpu/code.h"
#include "devices/cpu/executor.h"

struct weft_cpu_launch {
    struct weft_task task;
    const struct weft_kernel_work *work;
    struct weft_cpu_code *variant;
    uint64_t cells[3], cell_size[3];
    uint64_t items;
    uint64_t estimate_ns; /* On one thread. UINT64_MAX if nothing is known. */
    atomic_bool lacked_memory, trapped, faulted;
};

/* Picks the variant and checks that its scratch memory can fit. */
cl_int weft_launch_prepare(struct weft_work *work);

/* Begins a run of prepared work with an estimate of its cost. */
void weft_launch_estimate(struct weft_cpu_launch *launch, const struct weft_work *work);

/* Whether the kernel is sure to end, and should within a time that a caller would not notice. */
bool weft_launch_is_short(const struct weft_cpu_launch *launch, struct weft_seats seats);

/* Either run it, with this thread taking part... */
cl_int weft_launch_run(struct weft_cpu_launch *launch, struct weft_seats seats, const struct weft_job *job);

/* ...or fill in its task, have the executor run that, and conclude. */
void weft_launch_plan(struct weft_cpu_launch *launch, struct weft_seats seats, const struct weft_job *job);
cl_int weft_launch_conclude(struct weft_cpu_launch *launch);
