/* Loading a kernel's variants on a GPU, and running an NDRange as grids. */
#include "common/client.h"
#include "common/gpu_abi.h"
#include "common/log.h"
#include "devices/cuda/gpu.h"
#include "devices/range.h"
#include "devices/variants/variants.h"

#include <string.h>

enum { MAX_PARAMETER_BYTES = 32 << 10, MAX_ARGUMENT_BYTES = MAX_PARAMETER_BYTES - 512, MAX_JIT_LOG = 4096 };

struct gpu_code {
    struct weft_variant base;
    struct weft_gpu *gpu;
    cuda_module module;
    cuda_function function;
    uint64_t shared_bytes;
    bool reports;
};

/* NVIDIA's driver assembles the PTX, and keeps the result in a cache of its own. */
static bool assemble(struct gpu_code *code, const struct weft_ptx *ptx, struct weft_bytes *log)
{
    char messages[MAX_JIT_LOG] = "";
    cuda_result result =
        weft_cuda.ModuleLoadDataEx(&code->module, ptx->text, 2, (int[]){CUDA_JIT_ERROR_LOG, CUDA_JIT_ERROR_LOG_SIZE},
                                   (void *[]){messages, (void *)(uintptr_t)(sizeof messages - 1)});
    if (!result && ((result = weft_cuda.ModuleGetFunction(&code->function, code->module, ptx->entry)) ||
                    (result = weft_cuda.FuncSetAttribute(code->function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED,
                                                         (int)code->gpu->max_shared_bytes))))
        weft_cuda.ModuleUnload(code->module);
    if (weft_gpu_check(code->gpu, result, "loading a kernel"))
        weft_bytes_printf(log, "error: %s\n%s\n", weft_cuda_describe(result), messages);
    return !result;
}

static bool load_code(struct weft_device *device, const struct weft_variant_request *request,
                      struct weft_variant *variant, struct weft_bytes *log)
{
    struct gpu_code *code = (struct gpu_code *)variant;
    struct weft_gpu *gpu = code->gpu = weft_gpu_of(device);
    struct weft_answer answer = {};
    struct weft_ptx ptx;
    bool is_loaded = false;
    if (weft_ask_for_code(request, WEFT_PRODUCT_PTX, gpu->target, (struct weft_digest){}, &answer, log) == WEFT_DONE &&
        weft_read_ptx(answer.product, &ptx) && weft_cuda_hold_exit()) {
        if (!weft_gpu_enter(gpu)) {
            is_loaded = assemble(code, &ptx, log);
            weft_gpu_leave();
        }
        weft_cuda_let_exit();
        code->shared_bytes = ptx.shared_bytes;
        code->reports = ptx.reports;
    }
    variant->needs_groups = true;
    variant->was_cached = answer.was_cached;
    weft_answer_free(&answer);
    return is_loaded;
}

static void unload_code(struct weft_variant *variant)
{
    struct gpu_code *code = (struct gpu_code *)variant;
    if (!weft_cuda_hold_exit())
        return;
    if (!weft_gpu_enter(code->gpu)) {
        weft_cuda.ModuleUnload(code->module);
        weft_gpu_leave();
    }
    weft_cuda_let_exit();
}

cl_int weft_gpu_load(struct weft_device *device, struct weft_module *module, struct weft_instance **instance)
{
    (void)device;
    static const struct weft_code_loader loader = {sizeof(struct gpu_code), load_code, unload_code};
    return weft_variants_load(&loader, module, instance);
}

static uint64_t shared_bytes(const struct gpu_code *code, const struct weft_kernel_work *work)
{
    return code->shared_bytes + work->local_argument_bytes;
}

static bool has_aligned_buffers(const struct weft_kernel_work *work)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < work->info->argument_count; i++) {
        const struct weft_argument_info *argument = &work->info->arguments[i];
        uint64_t address = 0;
        if (argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT)
            memcpy(&address, work->arguments + argument->offset, sizeof address);
        bits |= address;
    }
    return bits % WEFT_WIDEST_ACCESS == 0;
}

cl_int weft_gpu_prepare_kernel(struct weft_gpu *gpu, struct weft_work *work)
{
    const struct weft_kernel_info *info = work->kernel.info;
    if (info->argument_block_size > MAX_ARGUMENT_BYTES)
        return weft_fail(CL_OUT_OF_RESOURCES, "the arguments of %s take more than a GPU's %d bytes", info->name,
                         MAX_ARGUMENT_BYTES);
    if (has_aligned_buffers(&work->kernel))
        work->kernel.buffer_facts |= WEFT_ASSUME_ALIGNED_BUFFERS;
    struct weft_variant *variant;
    cl_int error = weft_variants_choose(&work->kernel, &variant);
    if (error)
        return error;
    if (shared_bytes((struct gpu_code *)variant, &work->kernel) > gpu->max_shared_bytes)
        return weft_fail(CL_OUT_OF_RESOURCES, "once aligned, the local memory of %s takes more than %u bytes",
                         info->name, gpu->max_shared_bytes);
    work->prepared = variant;
    return CL_SUCCESS;
}

enum weft_pace weft_gpu_kernel_pace(const struct weft_work *work)
{
    return ((const struct gpu_code *)work->prepared)->reports ? WEFT_PACE_BLOCKING : WEFT_PACE_RECORDABLE;
}

/* A later variant must not need what the work was not prepared for. */
struct weft_variant *weft_gpu_variant(const struct weft_work *work)
{
    struct gpu_code *chosen = work->prepared;
    struct gpu_code *latest = (struct gpu_code *)weft_variants_latest(&chosen->base, &work->kernel);
    bool suits =
        latest->reports <= chosen->reports && shared_bytes(latest, &work->kernel) <= chosen->gpu->max_shared_bytes;
    return suits ? &latest->base : &chosen->base;
}

struct grids {
    const struct weft_kernel_work *work;
    const struct gpu_code *code;
    cuda_stream stream;
    const void *arguments;
    struct weft_grid grid;
    unsigned size[3];
};

/* Cuts one dimension into runs of equal groups that a grid can hold, and goes on to the next. */
static cuda_result launch_grids(struct grids *grids, int dimension)
{
    const uint64_t *local = grids->grid.launch.local_size;
    if (dimension < 0)
        return weft_cuda.LaunchKernel(grids->code->function, grids->size[0], grids->size[1], grids->size[2], local[0],
                                      local[1], local[2], shared_bytes(grids->code, grids->work), grids->stream,
                                      (const void *[]){grids->arguments, &grids->grid}, nullptr);
    const struct weft_launch *launch = &grids->work->launch;
    uint64_t count = launch->group_count[dimension], full = launch->enqueued_local_size[dimension];
    uint64_t last = launch->global_size[dimension] - (count - 1) * full, whole = count - (last != full);
    uint64_t limit = dimension ? UINT16_MAX : INT32_MAX;
    cuda_result result = 0;
    for (uint64_t first = 0; first < count && !result; first += grids->size[dimension]) {
        grids->grid.first_group[dimension] = first;
        grids->grid.launch.local_size[dimension] = first < whole ? full : last;
        grids->size[dimension] = first == whole ? 1 : whole - first < limit ? whole - first : limit;
        result = launch_grids(grids, dimension - 1);
    }
    return result;
}

static cuda_result launch_rebased(struct grids *grids)
{
    char copy[MAX_ARGUMENT_BYTES];
    grids->arguments = weft_rebase_local_arguments(grids->work, copy, grids->code->shared_bytes);
    cuda_result result = launch_grids(grids, 2);
    grids->arguments = nullptr;
    return result;
}

cl_int weft_gpu_launch(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work)
{
    const struct weft_kernel_work *kernel = &work->kernel;
    struct grids grids = {.work = kernel,
                          .code = (const struct gpu_code *)weft_gpu_variant(work),
                          .stream = stream,
                          /* A parameter cannot be empty. */
                          .arguments = kernel->info->argument_block_size ? kernel->arguments : "",
                          .grid.launch = kernel->launch};
    uint64_t *report = nullptr;
    cl_int error = grids.code->reports ? weft_gpu_open_report(gpu, stream, &report) : CL_SUCCESS;
    if (error)
        return error;
    grids.grid.launch.services = (const void *)report;
    error = weft_gpu_check(gpu, kernel->local_argument_bytes ? launch_rebased(&grids) : launch_grids(&grids, 2),
                           kernel->info->name);
    cl_int reported = report ? weft_gpu_close_report(gpu, stream, report, kernel->info->name) : CL_SUCCESS;
    return error ? error : reported;
}
