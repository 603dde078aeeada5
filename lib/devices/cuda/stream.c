/* A queue's jobs on a CUDA stream. Starting a job only issues it. Whoever waits for it finds out that it has ended, and
 * a monitor thread does so when nobody waits. That thread, the stream's driver, also runs the jobs that would block.
 *
 * An empty CUDA stream shows that every issued job has ended, at no cost to the jobs. To show it of earlier ones while
 * later ones run, the GPU writes a job's number to host memory: after each watched job, and every so often. */
#include "common/log.h"
#include "devices/cuda/gpu.h"
#include "devices/cuda/stopwatch.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    MARK_EVERY = 128,
    SHORTEST_NAP_NS = 50 * 1000,
    LONGEST_NAP_NS = 1000 * 1000,
    LINGER_NS = 2 * 1000 * 1000, /* Until an idle monitor stops looking, and has to be woken. */
    RETIRE_NS = 1000 * 1000 * 1000,
};

/* What a job's `driver` field holds. */
struct entry {
    struct weft_job *job;
    struct entry *prev, *next;
    uint32_t number;
    cl_int status;
    struct weft_lap lap;
};

static_assert(sizeof(struct entry) <= sizeof((struct weft_job){}.driver), "a job has room for its entry");

/* Never freed, since a job's end may close the stream under its driver. A closed one is used again. */
struct weft_gpu_stream {
    struct weft_stream base;
    struct weft_gpu_stream *next; /* Among the spare ones. */
    cuda_stream handle;
    _Atomic uint32_t *reached; /* Pinned. */

    struct weft_lock lock;
    struct entry *entries;
    struct entry *held; /* The first that is not issued: it would block, or it has failed. */
    uint32_t issued, marked;
    bool last_is_watched, has_monitor, is_parked;
    _Atomic uint64_t busy_since; /* When a job last ended, or came to the empty stream. */

    atomic_uint pending; /* Jobs that have not ended. A parked monitor sleeps on it. */
    atomic_uint helpers;
    atomic_bool has_driver, outlives_exit;
    struct weft_stopwatch stopwatch; /* The driver's. */
};

static struct weft_gpu *gpu_of(const struct weft_gpu_stream *stream)
{
    return weft_gpu_of(stream->base.device);
}

static cl_int create_stream(struct weft_gpu *gpu, struct weft_gpu_stream **result)
{
    struct weft_gpu_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return CL_OUT_OF_HOST_MEMORY;
    cuda_result failure = weft_cuda.StreamCreate(&stream->handle, CUDA_STREAM_NON_BLOCKING);
    if (!failure && (failure = weft_cuda.MemHostAlloc((void **)&stream->reached, sizeof *stream->reached,
                                                      CUDA_HOST_PORTABLE_AND_MAPPED)))
        weft_cuda.StreamDestroy(stream->handle);
    if (failure) {
        free(stream);
        return weft_gpu_check(gpu, failure, "making a queue");
    }
    *stream->reached = 0;
    stream->base.device = &gpu->base;
    *result = stream;
    return CL_SUCCESS;
}

cl_int weft_gpu_open_stream(struct weft_device *device, struct weft_stream **result)
{
    struct weft_gpu *gpu = weft_gpu_of(device);
    cl_int error = weft_gpu_enter(gpu);
    if (error)
        return error;
    weft_lock(&gpu->lock);
    struct weft_gpu_stream *stream = gpu->spare_streams;
    if (stream)
        gpu->spare_streams = stream->next;
    weft_unlock(&gpu->lock);
    if (stream || !(error = create_stream(gpu, &stream)))
        *result = (struct weft_stream *)stream;
    weft_gpu_leave();
    return error;
}

void weft_gpu_close_stream(struct weft_stream *base)
{
    struct weft_gpu_stream *stream = (struct weft_gpu_stream *)base;
    struct weft_gpu *gpu = gpu_of(stream);
    if (gpu->base.lost)
        return;
    weft_lock(&gpu->lock);
    LL_PREPEND(gpu->spare_streams, stream);
    weft_unlock(&gpu->lock);
}

static cl_int issue(struct weft_gpu_stream *stream, struct entry *entry)
{
    if (entry->job->timed)
        weft_lap_start(&entry->lap, stream->handle);
    cl_int status = weft_gpu_issue(gpu_of(stream), stream->handle, entry->job->work);
    if (entry->job->timed)
        weft_lap_end(&entry->lap, stream->handle);
    return status;
}

/* With the lock held. Issues jobs up to one that must be left to the driver. */
static void issue_held(struct weft_gpu_stream *stream)
{
    for (struct entry *entry; (entry = stream->held); stream->held = entry->next) {
        if (entry->status || weft_gpu_pace(entry->job->work) == WEFT_PACE_BLOCKING)
            return;
        if (entry != stream->entries && (stream->last_is_watched || stream->issued - stream->marked >= MARK_EVERY))
            weft_cuda.StreamWriteValue32(stream->handle, (void *)stream->reached, stream->marked = stream->issued, 0);
        if ((entry->status = issue(stream, entry)))
            return;
        entry->number = ++stream->issued;
        stream->last_is_watched = entry->job->is_watched;
    }
}

/* With the lock held, which it gives up. Ends the first `count` jobs. */
static void end_jobs(struct weft_gpu_stream *stream, unsigned count)
{
    struct entry *ended = stream->entries, *rest = ended, *last = ended->prev;
    for (unsigned i = 0; i < count; i++)
        rest = rest->next;
    if ((stream->entries = rest))
        rest->prev = last;
    uint64_t now = weft_now(), each_ns = (now - stream->busy_since) / count;
    stream->busy_since = now;
    weft_unlock(&stream->lock);
    for (struct entry *next; ended != rest; ended = next) {
        next = ended->next;
        struct weft_job *job = ended->job;
        if (job->timed)
            weft_stopwatch_read(&stream->stopwatch, &ended->lap, &job->started, &job->ended);
        if (!ended->status)
            weft_gpu_credit(job->work, each_ns);
        job->done(job, ended->status);
    }
    stream->pending -= count;
}

/* With the lock held, which it gives up. Any of the issued jobs may be to blame, and any later one may depend on it. */
static void fail_jobs(struct weft_gpu_stream *stream, cl_int status)
{
    unsigned count = 0;
    for (struct entry *entry = stream->entries; entry; entry = entry->next, count++) {
        if (count && (entry == stream->held || entry->prev == stream->held))
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        entry->status = status;
    }
    stream->held = nullptr;
    end_jobs(stream, count);
}

/* The first job is the held one, so no other thread issues anything. */
static void run_held(struct weft_gpu_stream *stream, struct entry *entry)
{
    cl_int status = entry->status ? entry->status : issue(stream, entry);
    cuda_result result = weft_gpu_await(stream->handle);
    if (!status)
        status = weft_gpu_check(gpu_of(stream), result, "a command");
    weft_lock(&stream->lock);
    if (status) {
        fail_jobs(stream, status);
        return;
    }
    stream->held = entry->next;
    stream->last_is_watched = false;
    issue_held(stream);
    end_jobs(stream, 1);
}

static bool has_passed(uint32_t reached, const struct entry *entry)
{
    return (int32_t)(reached - entry->number) >= 0;
}

/* Returns whether any job ended. */
static bool advance(struct weft_gpu_stream *stream)
{
    weft_lock(&stream->lock);
    struct entry *first = stream->entries;
    bool is_held = first == stream->held;
    uint32_t issued = stream->issued, reached = *stream->reached;
    weft_unlock(&stream->lock);
    if (first && is_held)
        run_held(stream, first);
    if (!first || is_held)
        return first;
    cuda_result result = 0;
    /* Counted back from the newest job, since the last mark may be of any age. */
    if (issued - reached > issued - first->number) {
        if ((result = weft_cuda.StreamQuery(stream->handle)) == CUDA_NOT_READY)
            return false;
        reached = result ? *stream->reached : issued;
    }
    unsigned count = 0;
    weft_lock(&stream->lock);
    for (const struct entry *entry = first; entry != stream->held && has_passed(reached, entry); entry = entry->next)
        count++;
    if (count)
        end_jobs(stream, count);
    else
        fail_jobs(stream, weft_gpu_check(gpu_of(stream), result, "a command"));
    return true;
}

static bool drive(struct weft_gpu_stream *stream)
{
    if (!stream->pending || stream->has_driver || atomic_exchange(&stream->has_driver, true))
        return false;
    bool is_entered = !weft_gpu_enter(gpu_of(stream)), has_advanced = advance(stream);
    if (is_entered)
        weft_gpu_leave();
    stream->has_driver = false;
    return has_advanced;
}

static bool drive_unless_exiting(struct weft_gpu_stream *stream)
{
    if (!weft_cuda_hold_exit())
        return stream->outlives_exit && drive(stream);
    bool has_advanced = drive(stream);
    weft_cuda_let_exit();
    return has_advanced;
}

/* Returns false if no job came for so long that the thread should end. */
static bool park(struct weft_gpu_stream *stream)
{
    weft_lock(&stream->lock);
    stream->is_parked = true;
    weft_unlock(&stream->lock);
    weft_sleep_on(&stream->pending, 0, RETIRE_NS);
    weft_lock(&stream->lock);
    bool stays = stream->has_monitor = !stream->is_parked || stream->pending;
    stream->is_parked = false;
    weft_unlock(&stream->lock);
    return stays;
}

static void *monitor(void *data)
{
    struct weft_gpu_stream *stream = data;
    for (;;) {
        bool has_advanced = !stream->helpers && drive_unless_exiting(stream);
        uint64_t changed_at = stream->busy_since;
        uint64_t quiet = weft_now() - changed_at, nap = SHORTEST_NAP_NS + quiet / 32;
        if (!stream->pending && quiet > LINGER_NS) {
            if (!park(stream))
                return nullptr;
        } else if (!has_advanced) {
            nanosleep(&(struct timespec){.tv_nsec = nap < LONGEST_NAP_NS ? (long)nap : LONGEST_NAP_NS}, nullptr);
        }
    }
}

void weft_gpu_start(struct weft_device *device, struct weft_job *job)
{
    struct weft_gpu_stream *stream = (struct weft_gpu_stream *)job->stream;
    struct entry *entry = (struct entry *)job->driver;
    *entry = (struct entry){.job = job, .status = weft_gpu_enter(weft_gpu_of(device))};
    bool is_entered = !entry->status;
    if (weft_cuda_is_exiting_thread())
        stream->outlives_exit = true;
    weft_lock(&stream->lock);
    bool has_monitor = stream->has_monitor || (stream->has_monitor = weft_start_thread("weft-gpu", 0, monitor, stream));
    bool was_parked = stream->is_parked;
    if (has_monitor) {
        if (!stream->entries)
            stream->busy_since = weft_now();
        DL_APPEND(stream->entries, entry);
        stream->pending++;
        stream->is_parked = false;
        if (!stream->held) {
            stream->held = entry;
            issue_held(stream);
        }
    }
    weft_unlock(&stream->lock);
    if (is_entered)
        weft_gpu_leave();
    if (was_parked)
        weft_wake_all(&stream->pending);
    if (!has_monitor)
        job->done(job, weft_fail(CL_OUT_OF_RESOURCES, "no thread could be started"));
}

void weft_gpu_help(struct weft_device *device, const struct weft_wait *wait)
{
    (void)device;
    struct weft_gpu_stream *stream = (struct weft_gpu_stream *)wait->stream;
    stream->helpers++;
    for (uint64_t since = weft_now(); !wait->is_over(wait) && stream->pending;) {
        if (drive(stream))
            since = weft_now();
        else
            weft_gpu_bide(since);
    }
    stream->helpers--;
}
