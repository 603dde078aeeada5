/* Puts work of any kind on a stream. A sequence that is run again becomes a CUDA graph. */
#include "common/log.h"
#include "devices/cuda/gpu.h"
#include "devices/variants/variants.h"

#include <stdlib.h>

/* Making a graph costs several plain runs, which a sequence that changes after every run would never repay. */
enum { RUNS_BEFORE_GRAPH = 2, FEWEST_GRAPH_STEPS = 2 };

struct replay {
    enum weft_pace pace;
    struct weft_lock lock; /* Guards the rest. */
    unsigned plain_runs;
    bool has_failed; /* To become a graph. */
    cuda_executable_graph graph;
    uint64_t edition; /* Of the variants in the graph. */
};

static bool is_sequence(const struct weft_work *work)
{
    return work->kind == WEFT_WORK_SEQUENCE;
}

enum weft_pace weft_gpu_pace(const struct weft_work *work)
{
    if (is_sequence(work))
        return ((const struct replay *)work->prepared)->pace;
    return work->kind == WEFT_WORK_KERNEL ? weft_gpu_kernel_pace(work) : weft_gpu_transfer_pace(&work->transfer);
}

cl_int weft_gpu_prepare(struct weft_device *device, struct weft_work *work)
{
    struct weft_gpu *gpu = weft_gpu_of(device);
    if (!is_sequence(work))
        return work->kind == WEFT_WORK_KERNEL ? weft_gpu_prepare_kernel(gpu, work) : CL_SUCCESS;
    struct replay *replay = work->prepared = calloc(1, sizeof *replay);
    cl_int error = replay ? weft_gpu_enter(gpu) : weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed");
    if (error)
        return error;
    for (size_t i = 0; i < work->sequence.count; i++) {
        enum weft_pace pace = weft_gpu_pace(work->sequence.steps[i]);
        replay->pace = pace > replay->pace ? pace : replay->pace;
    }
    weft_gpu_leave();
    return CL_SUCCESS;
}

void weft_gpu_discard(struct weft_device *device, struct weft_work *work)
{
    if (!is_sequence(work))
        return;
    struct replay *replay = work->prepared;
    if (replay->graph && !weft_gpu_enter(weft_gpu_of(device))) {
        weft_cuda.GraphExecDestroy(replay->graph);
        weft_gpu_leave();
    }
    free(replay);
}

static cl_int issue_steps(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work)
{
    cl_int error = CL_SUCCESS;
    for (size_t i = 0; i < work->sequence.count && !error; i++)
        error = weft_gpu_issue(gpu, stream, work->sequence.steps[i]);
    return error;
}

/* Grows whenever a step gets a better variant. */
static uint64_t edition_of(const struct weft_work *work)
{
    uint64_t edition = 0;
    for (size_t i = 0; i < work->sequence.count; i++)
        if (work->sequence.steps[i]->kind == WEFT_WORK_KERNEL)
            edition += weft_gpu_variant(work->sequence.steps[i])->index;
    return edition;
}

/* On a stream of its own, since another thread may be asking after the queue's. Returns null on failure. */
static cuda_executable_graph record_graph(struct weft_gpu *gpu, const struct weft_work *work)
{
    cuda_stream stream;
    cuda_graph graph = nullptr;
    cuda_executable_graph executable = nullptr;
    if (weft_cuda.StreamCreate(&stream, CUDA_STREAM_NON_BLOCKING))
        return nullptr;
    if (!weft_cuda.StreamBeginCapture(stream, CUDA_CAPTURE_RELAXED)) {
        cl_int error = issue_steps(gpu, stream, work);
        if (weft_cuda.StreamEndCapture(stream, &graph) || error ||
            weft_cuda.GraphInstantiateWithFlags(&executable, graph, 0))
            executable = nullptr;
    }
    if (graph)
        weft_cuda.GraphDestroy(graph);
    weft_cuda.StreamDestroy(stream);
    weft_log(WEFT_LOG_BUILDS, "%zu commands %s a graph", work->sequence.count, executable ? "became" : "cannot become");
    return executable;
}

static void renew_graph(struct weft_gpu *gpu, const struct weft_work *work, struct replay *replay)
{
    uint64_t edition = edition_of(work);
    if (replay->graph && edition == replay->edition)
        return;
    if (replay->graph)
        weft_cuda.GraphExecDestroy(replay->graph);
    replay->edition = edition;
    replay->graph = record_graph(gpu, work);
    replay->has_failed = !replay->graph;
}

static cl_int issue_sequence(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work)
{
    struct replay *replay = work->prepared;
    if (replay->pace != WEFT_PACE_RECORDABLE || work->sequence.count < FEWEST_GRAPH_STEPS)
        return issue_steps(gpu, stream, work);
    weft_lock(&replay->lock);
    if (replay->plain_runs < RUNS_BEFORE_GRAPH)
        replay->plain_runs++;
    else if (!replay->has_failed)
        renew_graph(gpu, work, replay);
    bool has_graph = replay->graph;
    cuda_result result = has_graph ? weft_cuda.GraphLaunch(replay->graph, stream) : 0;
    weft_unlock(&replay->lock);
    return has_graph ? weft_gpu_check(gpu, result, "a command buffer") : issue_steps(gpu, stream, work);
}

cl_int weft_gpu_issue(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work)
{
    if (is_sequence(work))
        return issue_sequence(gpu, stream, work);
    if (work->kind == WEFT_WORK_KERNEL)
        return weft_gpu_launch(gpu, stream, work);
    return weft_gpu_check(gpu, weft_gpu_transfer(gpu, stream, &work->transfer), "a transfer");
}

void weft_gpu_credit(const struct weft_work *work, uint64_t busy_ns)
{
    if (work->kind == WEFT_WORK_KERNEL)
        weft_variants_credit(weft_gpu_variant(work), &work->kernel, busy_ns);
    for (size_t i = 0; is_sequence(work) && i < work->sequence.count; i++)
        weft_gpu_credit(work->sequence.steps[i], busy_ns / work->sequence.count);
}
