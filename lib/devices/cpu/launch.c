#include "devices/cpu/launch.h"

#include "common/checks.h"
#include "common/log.h"
#include "common/services.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/thread.h"
#include "devices/range.h"
#include "devices/variants/facts.h"

#include <stdckdint.h>
#include <string.h>

enum {
    SHARE_NS = 2000,             /* The least work that repays handing it to another core. */
    UNIT_NS = 1000,              /* The least work that repays claiming it separately. */
    SHORT_NS = 100 * 1000,       /* For how long an enqueue call may run its kernel. */
    LOCAL_SLACK = 512,           /* Variants may read and rewrite this far past a local argument. */
    LONG_NS = 400 * 1000 * 1000, /* A launch this long outlasts the compiling of a better variant. */
    UNITS_PER_SEAT = 128,
    CELL_GROWTH_STEPS = 8,
    EVEN_SHARE_NS = 25 * 1000, /* Up to this, fixed shares lose less to imbalance than stealing costs. */
    EVEN_UNITS_PER_SEAT = 12,
    LEAST_EVEN_SHARE_NS = 1200,
    GUESSED_UNITS_PER_SEAT = 4,
    TIMED_EVERY = 32, /* Reading the clock would double the cost of a tiny launch. */
    /* Of one instruction of one work-item: a guess for vector code, and a bound that allows for cache misses. */
    LIKELY_PICOSECONDS = 100,
    WORST_PICOSECONDS = 2000,
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t product(uint64_t a, uint64_t b)
{
    uint64_t result;
    return ckd_mul(&result, a, b) ? UINT64_MAX : result;
}

static uint64_t round_up(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & -power_of_two;
}

static bool needs_whole_groups(const struct weft_cpu_variant *code)
{
    return code->needs_groups && !code->range[0];
}

static const uint64_t *range_of(const struct weft_cpu_variant *code, const struct weft_cpu_launch *launch)
{
    return code->range[0] ? code->range : launch->work->launch.global_size;
}

/* Scratch holds the variant's own data, then the local arguments, then a copy of the argument block. */
static uint64_t own_scratch(const struct weft_cpu_code *variant, const struct weft_kernel_work *work)
{
    const uint64_t *local = work->launch.local_size;
    uint64_t items = round_up(local[0] * local[1] * local[2], 64) + 16;
    return round_up(variant->code.scratch_fixed + variant->code.scratch_per_item * items, WEFT_MAX_ALIGNMENT);
}

cl_int weft_launch_prepare(struct weft_work *work)
{
    struct weft_variant *chosen;
    cl_int error = weft_variants_choose(&work->kernel, &chosen);
    if (error)
        return error;
    const struct weft_cpu_code *variant = work->prepared = chosen;
    work->kernel.launch.services = &weft_basic_services;
    uint64_t scratch = own_scratch(variant, &work->kernel);

    if (scratch < 1 << 20)
        return CL_SUCCESS;
    const uint64_t *groups = work->kernel.launch.group_count;
    uint64_t threads = needs_whole_groups(&variant->code)
                           ? smaller(weft_machine_units(), groups[0] * groups[1] * groups[2])
                           : weft_machine_units();
    if (scratch > weft_machine_memory() / 2 / threads)
        return weft_fail(CL_OUT_OF_RESOURCES, "%s needs %lu bytes of private memory on each of %lu threads",
                         work->kernel.info->name, (unsigned long)scratch, (unsigned long)threads);
    return CL_SUCCESS;
}

void weft_launch_estimate(struct weft_cpu_launch *launch, const struct weft_work *work)
{
    struct weft_cpu_code *variant =
        (struct weft_cpu_code *)weft_variants_entrant(weft_variants_latest(work->prepared, &work->kernel));
    const uint64_t *size = work->kernel.launch.global_size;
    launch->work = &work->kernel;
    launch->variant = variant;
    launch->items = size[0] * size[1] * size[2];
    atomic_init(&launch->lacked_memory, false);
    atomic_init(&launch->trapped, false);
    atomic_init(&launch->faulted, false);
    uint64_t each = atomic_load_explicit(&variant->picoseconds_per_item, memory_order_relaxed);
    uint64_t cost = variant->code.cost_per_item;
    if (cost)
        each = each ? smaller(each, product(cost, WORST_PICOSECONDS)) : product(cost, LIKELY_PICOSECONDS);
    launch->estimate_ns = each ? product(each, launch->items) / 1000 : UINT64_MAX;
}

bool weft_launch_is_short(const struct weft_cpu_launch *launch, struct weft_seats seats)
{
    /* A range of few items cannot be spread over many threads. */
    return launch->variant->code.cost_per_item &&
           launch->estimate_ns <= SHORT_NS * smaller(seats.count, 1 + launch->items / WEFT_MAX_GROUP_SIZE);
}

/* One thread's view of a launch. */
struct runner {
    struct weft_launch launch;
    const struct weft_cpu_variant *code;
    const char *arguments;
    char *scratch;
    atomic_bool *trapped, *faulted;
    weft_fp_state fp_state;
};

static bool begin_running(struct runner *runner, struct weft_cpu_launch *launch, const struct weft_cpu_code *variant)
{
    const struct weft_kernel_work *work = launch->work;
    uint64_t own = own_scratch(variant, work), used = own + work->local_argument_bytes + LOCAL_SLACK;
    if (!(runner->scratch = weft_thread_scratch(used + work->info->argument_block_size))) {
        launch->lacked_memory = true;
        return false;
    }
    runner->launch = work->launch;
    runner->launch.scratch_size = own + work->local_argument_bytes;
    runner->trapped = &launch->trapped;
    runner->faulted = &launch->faulted;
    runner->code = &variant->code;
    runner->arguments =
        work->local_argument_bytes ? weft_rebase_local_arguments(work, runner->scratch + used, own) : work->arguments;
    runner->fp_state = weft_fp_enter();
    return true;
}

static void run_entry(const struct runner *runner, const struct weft_launch *launch, const struct weft_box *box)
{
    if (*runner->trapped)
        return;
    weft_cpu_entry *entry = runner->code->entry;
    bool faulted = false;
    if (!(launch->checks ? launch->checks->run(entry, runner->arguments, launch, box, runner->scratch, &faulted)
                         : weft_run_entry(entry, runner->arguments, launch, box, runner->scratch)))
        *runner->trapped = true;
    if (faulted)
        *runner->faulted = true;
}

/* Cuts off the partial groups at the range's far edges, which run with their own local size. */
static void run_non_uniform_box(const struct runner *runner, const struct weft_box *box)
{
    struct weft_launch launch = runner->launch;
    for (unsigned edges = 0; edges < 8; edges++) {
        struct weft_box part = *box;
        bool is_empty = false;
        for (int d = 0; d < 3; d++) {
            uint64_t rest = launch.global_size[d] % launch.enqueued_local_size[d], edge = launch.global_size[d] - rest;
            bool at_edge = edges >> d & 1;
            launch.local_size[d] = at_edge ? rest : launch.enqueued_local_size[d];
            if (at_edge)
                part.begin[d] = edge;
            else
                part.end[d] = smaller(part.end[d], edge);
            is_empty |= part.begin[d] >= part.end[d];
        }
        if (!is_empty)
            run_entry(runner, &launch, &part);
    }
}

static void run_box(const struct runner *runner, const struct weft_box *box)
{
    if (runner->code->needs_groups && !weft_has_uniform_groups(&runner->launch))
        run_non_uniform_box(runner, box);
    else
        run_entry(runner, &runner->launch, box);
}

/* Runs the largest box that starts at cell `first` and ends by cell `end`, and returns how many cells it had. */
static uint64_t run_cells(const struct runner *runner, const struct weft_cpu_launch *launch, uint64_t first,
                          uint64_t end)
{
    const uint64_t *cells = launch->cells, *size = launch->cell_size, *global = range_of(runner->code, launch);
    const uint64_t *order = launch->variant->code.order;
    uint64_t row = first / cells[order[0]],
             places[3] = {first % cells[order[0]], row % cells[order[1]], row / cells[order[1]]};
    uint64_t taken = 1;
    bool is_whole = true;
    struct weft_box box;
    for (int i = 0; i < 3; i++) {
        uint64_t d = order[i], at = places[i];
        uint64_t count = is_whole ? smaller(cells[d] - at, (end - first) / taken) : 1;
        is_whole &= count == cells[d];
        taken *= count;
        box.begin[d] = at * size[d];
        box.end[d] = at + count == cells[d] ? global[d] : (at + count) * size[d];
    }
    run_box(runner, &box);
    return taken;
}

static uint64_t first_cell_of(const struct weft_cpu_launch *launch, unsigned unit)
{
    uint64_t total = launch->cells[0] * launch->cells[1] * launch->cells[2], units = launch->task.units;
    return total / units * unit + total % units * unit / units;
}

static void run_units_with(struct weft_cpu_launch *launch, const struct weft_cpu_code *variant, unsigned first_unit,
                           unsigned end_unit)
{
    struct runner runner;
    if (!begin_running(&runner, launch, variant))
        return;
    for (uint64_t cell = first_cell_of(launch, first_unit), end = first_cell_of(launch, end_unit); cell < end;)
        cell += run_cells(&runner, launch, cell, end);
    weft_fp_leave(&runner.fp_state);
}

static void run_units(struct weft_task *task, unsigned first, unsigned end)
{
    struct weft_cpu_launch *launch = (struct weft_cpu_launch *)task;
    run_units_with(launch, launch->variant, first, end);
}

static bool suits_cells(const struct weft_cpu_code *variant, const struct weft_cpu_launch *launch)
{
    if (needs_whole_groups(&variant->code))
        return needs_whole_groups(&launch->variant->code);
    if (memcmp(range_of(&variant->code, launch), range_of(&launch->variant->code, launch),
               sizeof variant->code.range) != 0)
        return false;
    for (int d = 0; d < 3; d++)
        if (launch->cells[d] > 1 && launch->cell_size[d] % variant->code.tile[d])
            return false;
    return true;
}

/* A launch that turns out long orders the better variant itself, and changes to it on the way. */
static void run_units_adaptively(struct weft_task *task, unsigned first, unsigned end)
{
    struct weft_cpu_launch *launch = (struct weft_cpu_launch *)task;
    for (unsigned unit = first; unit < end; unit++) {
        struct weft_cpu_code *variant =
            (struct weft_cpu_code *)weft_variants_latest(&launch->variant->base, launch->work);
        if (!suits_cells(variant, launch))
            variant = launch->variant;
        uint64_t began = weft_now();
        run_units_with(launch, variant, unit, unit + 1);
        uint64_t spent = weft_now() - began;
        if (spent * task->units / task->width >= LONG_NS && !launch->faulted)
            weft_variants_credit(&variant->base, launch->work, spent);
    }
}

static uint64_t count_cells(struct weft_cpu_launch *launch)
{
    uint64_t total = 1;
    for (int d = 0; d < 3; d++)
        total *= launch->cells[d] = (range_of(&launch->variant->code, launch)[d] - 1) / launch->cell_size[d] + 1;
    return total;
}

/* With `spare` cells or more, they grow, so that the larger tiles of a later variant will fit them. */
static uint64_t make_cells(struct weft_cpu_launch *launch, uint64_t spare)
{
    const struct weft_cpu_variant *code = &launch->variant->code;
    memcpy(launch->cell_size, needs_whole_groups(code) ? launch->work->launch.local_size : code->tile,
           sizeof launch->cell_size);
    uint64_t total = count_cells(launch);
    for (int step = 0; !needs_whole_groups(code) && total >= spare && step < CELL_GROWTH_STEPS; step++) {
        launch->cell_size[code->order[step % 2]] *= 2;
        total = count_cells(launch);
    }
    return total;
}

void weft_launch_plan(struct weft_cpu_launch *launch, struct weft_seats seats, const struct weft_job *job)
{
    bool may_be_long = launch->estimate_ns >= LONG_NS / 4;
    uint64_t total = make_cells(launch, may_be_long ? (uint64_t)seats.count * UNITS_PER_SEAT : UINT64_MAX);
    bool is_guess = !launch->variant->code.cost_per_item;
    uint64_t units = launch->estimate_ns / UNIT_NS + (is_guess ? seats.count * GUESSED_UNITS_PER_SEAT : 1);
    units = smaller(smaller(units, total),
                    seats.count > 1 || may_be_long ? smaller(seats.count * UNITS_PER_SEAT, WEFT_MAX_UNITS) : 1);
    uint64_t width =
        smaller(smaller(launch->estimate_ns / (is_guess ? SHARE_NS : LEAST_EVEN_SHARE_NS), seats.count), units);
    width += !width;
    /* Equal lanes keep each cell with the same thread while the estimate wavers. */
    launch->task = (struct weft_task){.inputs = {launch->work, launch->work->arguments},
                                      .run = may_be_long ? run_units_adaptively : run_units,
                                      .name = launch->work->info->name,
                                      .seats = seats,
                                      .units = units < total ? units / width * width : units,
                                      .width = width,
                                      .may_grow = is_guess && units > width,
                                      .may_linger = job && job->may_linger && launch->estimate_ns < 2 * SHARE_NS,
                                      .job = weft_launch_is_short(launch, seats) ? nullptr : job};
}

static void record_time(const struct weft_cpu_launch *launch, uint64_t busy_ns, unsigned launches)
{
    uint64_t each = product(busy_ns, 1000) / launch->items + 1;
    /* Every core reads this cache line, so it is written only for a change that matters. */
    uint64_t before = atomic_load_explicit(&launch->variant->picoseconds_per_item, memory_order_relaxed);
    uint64_t raised = before + before / 8 + 1;
    /* It rises slowly, since a new width moves data between caches, and that would look like more work. */
    if (each < before - before / 8 || each > raised)
        atomic_store_explicit(&launch->variant->picoseconds_per_item, each / 8 < before ? smaller(each, raised) : each,
                              memory_order_relaxed);
    /* A kernel that fails its checks keeps its first variant, which goes on to find the other faults. */
    if (!launch->faulted)
        weft_variants_credit(&launch->variant->base, launch->work, busy_ns * launches);
    weft_variants_time_entrant(&launch->variant->base, busy_ns);
}

static cl_int outcome(const struct weft_cpu_launch *launch)
{
    if (launch->lacked_memory)
        return weft_fail(CL_OUT_OF_RESOURCES, "there was no memory for the work-groups of %s",
                         launch->work->info->name);
    if (launch->faulted)
        return weft_fail(CL_OUT_OF_RESOURCES, "%s failed a check", launch->work->info->name);
    if (launch->trapped)
        return weft_fail(CL_OUT_OF_RESOURCES, "%s was stopped by a trap or a failed assertion",
                         launch->work->info->name);
    return CL_SUCCESS;
}

cl_int weft_launch_conclude(struct weft_cpu_launch *launch)
{
    record_time(launch, launch->task.busy_ns, 1);
    return outcome(launch);
}

static cl_int run_tiny(struct weft_cpu_launch *launch)
{
    struct runner runner;
    if (!begin_running(&runner, launch, launch->variant))
        return outcome(launch);
    unsigned untimed = atomic_load_explicit(&launch->variant->untimed_runs, memory_order_relaxed) + 1;
    atomic_store_explicit(&launch->variant->untimed_runs, untimed % TIMED_EVERY, memory_order_relaxed);
    uint64_t began = untimed == TIMED_EVERY ? weft_now() : 0;
    const uint64_t *size = range_of(runner.code, launch);
    run_box(&runner, &(struct weft_box){.end = {size[0], size[1], size[2]}});
    weft_fp_leave(&runner.fp_state);
    if (began)
        record_time(launch, weft_now() - began, TIMED_EVERY);
    return outcome(launch);
}

cl_int weft_launch_run(struct weft_cpu_launch *launch, struct weft_seats seats, const struct weft_job *job)
{
    if (launch->variant->code.cost_per_item && launch->estimate_ns < 2 * LEAST_EVEN_SHARE_NS)
        return run_tiny(launch);
    weft_launch_plan(launch, seats, job);
    struct weft_task *task = &launch->task;
    if (launch->variant->code.cost_per_item && launch->estimate_ns < (uint64_t)EVEN_SHARE_NS * task->width) {
        task->even_ns = launch->estimate_ns;
        task->units =
            smaller(launch->cells[0] * launch->cells[1] * launch->cells[2], EVEN_UNITS_PER_SEAT * task->width);
    }
    weft_executor_run(&launch->task);
    return weft_launch_conclude(launch);
}
