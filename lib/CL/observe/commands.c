/* Commands on the timeline, and the table of kernels at exit. */
#include "CL/observe/observe.h"

#include "CL/queue/event.h"
#include "common/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct row {
    UT_hash_handle hh;
    uint64_t count, total_ns, shortest_ns, longest_ns;
    char name[];
};

bool weft_observes_commands;

static struct weft_lock lock; /* Guards the rows, and the tracks of all queues. */
static struct row *rows;

static const char *name_of(const struct weft_command *command)
{
    if (command->work.kind == WEFT_WORK_KERNEL)
        return command->work.kernel.info->name;
    switch (command->type) {
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT:
    case CL_COMMAND_READ_IMAGE: return "(read)";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_WRITE_IMAGE: return "(write)";
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
    case CL_COMMAND_SVM_MAP: return "(map)";
    case CL_COMMAND_UNMAP_MEM_OBJECT:
    case CL_COMMAND_SVM_UNMAP: return "(unmap)";
    case CL_COMMAND_MIGRATE_MEM_OBJECTS:
    case CL_COMMAND_SVM_MIGRATE_MEM: return "(migrate)";
    case CL_COMMAND_MARKER: return "(marker)";
    case CL_COMMAND_BARRIER: return "(barrier)";
    case CL_COMMAND_NATIVE_KERNEL: return "(native kernel)";
    case CL_COMMAND_COMMAND_BUFFER_KHR: return "(command buffer)";
    default: break;
    }
    if (command->work.kind == WEFT_WORK_TRANSFER)
        return command->work.transfer.pattern_size ? "(fill)" : "(copy)";
    return "(other)";
}

static struct row *find_row(const char *name)
{
    struct row *row;
    HASH_FIND_STR(rows, name, row);
    size_t length = strlen(name);
    if (row || !(row = calloc(1, sizeof *row + length + 1)))
        return row;
    memcpy(row->name, name, length + 1);
    row->shortest_ns = UINT64_MAX;
    HASH_ADD_KEYPTR(hh, rows, row->name, length, row);
    if (row->hh.tbl)
        return row;
    free(row);
    return nullptr;
}

static void add_to_table(const char *name, uint64_t nanoseconds)
{
    weft_lock(&lock);
    struct row *row = find_row(name);
    if (row) {
        row->count++;
        row->total_ns += nanoseconds;
        row->shortest_ns = nanoseconds < row->shortest_ns ? nanoseconds : row->shortest_ns;
        row->longest_ns = nanoseconds > row->longest_ns ? nanoseconds : row->longest_ns;
    }
    weft_unlock(&lock);
}

static int by_falling_total(const struct row *a, const struct row *b)
{
    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* Integers only, so that the application's locale has no say. */
#define FIGURE "%9" PRIu64 ".%03" PRIu64
#define THOUSANDTHS(value) (value) / 1000, (value) % 1000

[[gnu::destructor]] static void print_table(void)
{
    if (!weft_observes_commands || !weft_logs(WEFT_LOG_PROFILE))
        return;
    weft_lock(&lock);
    HASH_SORT(rows, by_falling_total);
    if (rows)
        weft_log_line("%9s %13s %13s %13s %13s  %s", "count", "total ms", "mean us", "shortest us", "longest us",
                      "kernel");
    for (const struct row *row = rows; row; row = row->hh.next)
        weft_log_line("%9" PRIu64 " " FIGURE " " FIGURE " " FIGURE " " FIGURE "  %s", row->count,
                      THOUSANDTHS(row->total_ns / 1000), THOUSANDTHS(row->total_ns / row->count),
                      THOUSANDTHS(row->shortest_ns), THOUSANDTHS(row->longest_ns), row->name);
    weft_unlock(&lock);
}

/* Slices of one track must not overlap, so an out-of-order queue may need several. */
static weft_track find_track(cl_command_queue queue, const struct weft_job *job)
{
    weft_lock(&lock);
    struct weft_queue_track *track = &queue->track;
    while (track->busy_until > job->started && (track->next || (track->next = calloc(1, sizeof *track))))
        track = track->next;
    if (!track->id) {
        char name[64];
        snprintf(name, sizeof name, "queue %u on %s %u", queue->object.id,
                 weft_device_type(queue->device) == CL_DEVICE_TYPE_CPU ? "CPU" : "GPU", queue->device->object.id);
        track->id = weft_trace_new_track(name);
    }
    track->busy_until = job->ended;
    weft_unlock(&lock);
    return track->id;
}

void weft_observe_queue_end(cl_command_queue queue)
{
    struct weft_queue_track *track, *next;
    LL_FOREACH_SAFE (queue->track.next, track, next)
        free(track);
}

/* Its arrows start in the call that sets its status. */
void weft_observe_user_event(cl_event event)
{
    if (!weft_tracing)
        return;
    event->job.started = weft_now();
    event->track = gettid();
}

void weft_observe_waits(cl_event event, const struct weft_enqueue *how)
{
    if (!weft_tracing || !how->wait_count || !(event->traced_waits = calloc(how->wait_count + 1, sizeof(cl_event))))
        return;
    for (cl_uint i = 0; i < how->wait_count; i++)
        event->traced_waits[i] = weft_retain(how->waits[i]);
}

static void trace_command(cl_event event, const struct weft_command *command, cl_int status)
{
    const struct weft_job *job = &event->job;
    const struct weft_work *work = &command->work;
    char size[160] = "";
    if (work->kind == WEFT_WORK_KERNEL) {
        const uint64_t *global = work->kernel.launch.global_size, *local = work->kernel.launch.local_size;
        snprintf(size, sizeof size,
                 ",\"global\":[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "],\"local\":[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]",
                 global[0], global[1], global[2], local[0], local[1], local[2]);
    } else if (work->kind == WEFT_WORK_TRANSFER) {
        const size_t *extent = work->transfer.extent;
        snprintf(size, sizeof size, ",\"bytes\":%zu", extent[0] * extent[1] * extent[2]);
    }
    event->track = find_track(event->queue, job);
    weft_trace_slice(event->track, "command", name_of(command), job->started, job->ended,
                     "\"event\":%u,\"status\":%d%s", event->object.id, status, size);
    for (cl_event *earlier = event->traced_waits; earlier && *earlier; earlier++) {
        if ((*earlier)->track)
            weft_trace_arrow((*earlier)->track, (*earlier)->job.started, event->track, job->started);
        weft_release(*earlier);
    }
    free(event->traced_waits);
}

void weft_observe_command(cl_event event, const struct weft_command *command, cl_int status)
{
    if (weft_tracing)
        trace_command(event, command, status);
    if (weft_logs(WEFT_LOG_PROFILE) && !status && command->work.kind != WEFT_WORK_NONE)
        add_to_table(name_of(command), event->job.ended - event->job.started);
}
