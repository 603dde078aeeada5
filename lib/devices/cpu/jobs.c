#include "devices/cpu/jobs.h"

#include "common/log.h"
#include "devices/cpu/launch.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/thread.h"
#include "devices/cpu/transfer.h"

enum { SHORT_TRANSFER_PARTS = 4, SHORT_SEQUENCE_NS = 200 * 1000, TRANSFER_PART_NS = 10 * 1000 };

/* Any work but a kernel. */
struct plain_task {
    struct weft_task task;
    union {
        const struct weft_transfer *transfer;
        const struct weft_work *work;
    };
    size_t parts;
    cl_int status;
};

/* What a job's `driver` field holds. */
union job_state {
    struct weft_task task;
    struct weft_cpu_launch launch;
    struct plain_task plain;
};

static_assert(sizeof(union job_state) <= sizeof((struct weft_job){}.driver), "a job has room for its task");

static void run_transfer_units(struct weft_task *task, unsigned first, unsigned end)
{
    struct plain_task *plain = (struct plain_task *)task;
    weft_cpu_transfer_run(plain->transfer, plain->parts * first / task->units, plain->parts * end / task->units);
}

static void plan_transfer(struct plain_task *plain, const struct weft_transfer *transfer, struct weft_seats seats,
                          const struct weft_job *job)
{
    size_t parts = weft_cpu_transfer_parts(transfer);
    unsigned units = parts < WEFT_MAX_UNITS ? parts : WEFT_MAX_UNITS;
    *plain = (struct plain_task){.task = {.run = run_transfer_units,
                                          .name = "(transfer)",
                                          .seats = seats,
                                          .units = units,
                                          .width = units < seats.count ? units : seats.count,
                                          .job = parts > SHORT_TRANSFER_PARTS ? job : nullptr},
                                 .transfer = transfer,
                                 .parts = parts};
}

static void run_transfer(const struct weft_transfer *transfer, struct weft_seats seats, const struct weft_job *job)
{
    if (weft_cpu_transfer_parts(transfer) == 1) {
        weft_cpu_transfer_run(transfer, 0, 1);
        return;
    }
    struct plain_task plain;
    plan_transfer(&plain, transfer, seats, job);
    weft_executor_run(&plain.task);
}

void weft_cpu_transfer(const struct weft_transfer *transfer)
{
    run_transfer(transfer, (struct weft_seats){0, weft_machine_units()}, nullptr);
}

/* Returns when the work has ended. */
static cl_int run_work(const struct weft_work *work, struct weft_seats seats, const struct weft_job *job)
{
    struct weft_cpu_launch launch;
    cl_int status = CL_SUCCESS;
    switch (work->kind) {
    case WEFT_WORK_NONE: break;
    case WEFT_WORK_KERNEL: weft_launch_estimate(&launch, work); return weft_launch_run(&launch, seats, job);
    case WEFT_WORK_TRANSFER: run_transfer(&work->transfer, seats, job); break;
    case WEFT_WORK_HOST: return work->host.run(work->host.data);
    case WEFT_WORK_SEQUENCE:
        for (size_t i = 0; i < work->sequence.count && !status; i++)
            status = run_work(work->sequence.steps[i], seats, job);
        break;
    }
    return status;
}

/* Looks only at short sequences: a long one repays a job, and examining it would cost as much as running it. */
static bool is_short_sequence(const struct weft_work *work, struct weft_seats seats)
{
    enum { MAX_STEPS = 32 };
    uint64_t total_ns = 0;
    for (size_t i = 0; i < work->sequence.count; i++) {
        const struct weft_work *step = work->sequence.steps[i];
        struct weft_cpu_launch launch;
        if (work->sequence.count > MAX_STEPS || step->kind == WEFT_WORK_HOST)
            return false;
        if (step->kind == WEFT_WORK_TRANSFER)
            total_ns += (weft_cpu_transfer_parts(&step->transfer) - 1) * TRANSFER_PART_NS;
        if (step->kind != WEFT_WORK_KERNEL)
            continue;
        weft_launch_estimate(&launch, step);
        if (!weft_launch_is_short(&launch, seats))
            return false;
        total_ns += launch.estimate_ns;
    }
    return total_ns <= SHORT_SEQUENCE_NS;
}

bool weft_cpu_run_now(struct weft_stream *stream, const struct weft_work *work, bool awaited, cl_int *status)
{
    struct weft_seats seats = weft_seats_of(stream->device);
    struct weft_cpu_launch launch;
    switch (work->kind) {
    case WEFT_WORK_KERNEL:
        weft_launch_estimate(&launch, work);
        if (!weft_launch_is_short(&launch, seats) || !weft_thread_has_deep_stack())
            return false;
        *status = weft_launch_run(&launch, seats, nullptr);
        break;
    case WEFT_WORK_TRANSFER:
        if (!awaited && weft_cpu_transfer_parts(&work->transfer) > SHORT_TRANSFER_PARTS)
            return false;
        run_transfer(&work->transfer, seats, nullptr);
        return true;
    case WEFT_WORK_SEQUENCE:
        if (!is_short_sequence(work, seats) || !weft_thread_has_deep_stack())
            return false;
        *status = run_work(work, seats, nullptr);
        break;
    default: return false;
    }
    weft_thread_trim_scratch();
    return true;
}

static struct weft_job *job_of(struct weft_task *task)
{
    return (struct weft_job *)((char *)task - offsetof(struct weft_job, driver));
}

static void run_as_one_unit(struct weft_task *task, unsigned, unsigned)
{
    struct plain_task *plain = (struct plain_task *)task;
    plain->status = run_work(plain->work, task->seats, task->job);
}

static void finish_job(struct weft_task *task)
{
    struct weft_job *job = job_of(task);
    union job_state *state = (union job_state *)task;
    if (job->timed) {
        job->started = task->began;
        job->ended = weft_now();
    }
    job->done(job, job->work->kind == WEFT_WORK_KERNEL ? weft_launch_conclude(&state->launch) : state->plain.status);
}

void weft_cpu_start(struct weft_device *device, struct weft_job *job)
{
    struct weft_seats seats = weft_seats_of(device);
    union job_state *state = (union job_state *)job->driver;
    if (job->work->kind == WEFT_WORK_KERNEL) {
        weft_launch_estimate(&state->launch, job->work);
        weft_launch_plan(&state->launch, seats, job);
    } else if (job->work->kind == WEFT_WORK_TRANSFER) {
        plan_transfer(&state->plain, &job->work->transfer, seats, job);
    } else {
        state->plain =
            (struct plain_task){.task = {.run = run_as_one_unit,
                                         .name = job->work->kind == WEFT_WORK_HOST ? "(host function)" : "(sequence)",
                                         .seats = seats,
                                         .units = 1,
                                         .width = 1,
                                         .job = job},
                                .work = job->work};
    }
    state->task.finish = finish_job;
    state->task.is_timed = job->timed;
    if (!weft_executor_start(&state->task))
        job->done(job, weft_fail(CL_OUT_OF_RESOURCES, "no thread could be started"));
}
