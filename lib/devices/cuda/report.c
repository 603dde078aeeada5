/* What a kernel leaves for the host: printf's records, and whether it trapped. */
#include "common/gpu_abi.h"
#include "common/log.h"
#include "common/printf_record.h"
#include "devices/cuda/gpu.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_BYTES = WEFT_REPORT_RECORDS * 8,
    REPORT_BYTES = HEADER_BYTES + WEFT_REPORT_CAPACITY * 8,
    TEXT_STEP = 256
};

struct text {
    uint64_t address;
    struct weft_bytes bytes;
};

struct texts {
    cuda_stream stream;
    void *tree; /* Of struct text. */
};

static cuda_result fetch(cuda_stream stream, void *to, const void *from, size_t size)
{
    cuda_result result = weft_cuda.MemcpyAsync(to, from, size, stream);
    return result ? result : weft_cuda.StreamSynchronize(stream);
}

/* CUDA refuses to read past an object's end, so the steps shrink towards it. */
static void fetch_text(cuda_stream stream, struct text *text)
{
    const char *start = (const char *)(uintptr_t)text->address;
    if (weft_cuda.PointerGetAttribute(&(int){}, CUDA_POINTER_MEMORY_TYPE, start))
        return;
    char piece[TEXT_STEP];
    for (size_t step = sizeof piece; step && !text->bytes.failed;) {
        if (fetch(stream, piece, start + text->bytes.size, step)) {
            step /= 2;
            continue;
        }
        weft_bytes_append(&text->bytes, piece, step);
        if (memchr(piece, 0, step))
            return;
    }
}

static int compare_texts(const void *left, const void *right)
{
    uint64_t a = ((const struct text *)left)->address, b = ((const struct text *)right)->address;
    return (a > b) - (a < b);
}

static void free_text(void *text)
{
    weft_bytes_free(&((struct text *)text)->bytes);
    free(text);
}

static const char *text_at(void *context, uint64_t address)
{
    struct texts *texts = context;
    struct text *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return nullptr;
    fresh->address = address;
    struct text **found = tsearch(fresh, &texts->tree, compare_texts);
    if (found && *found == fresh)
        fetch_text(texts->stream, fresh);
    else
        free(fresh);
    return found ? (*found)->bytes.data : nullptr;
}

static cl_int print_records(struct weft_gpu *gpu, cuda_stream stream, const uint64_t *on_gpu, size_t length)
{
    uint64_t *records = malloc(length * sizeof *records);
    if (!records)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for what the kernel printed");
    cl_int error = weft_gpu_check(gpu, fetch(stream, records, on_gpu, length * sizeof *records), "printf");
    struct texts texts = {.stream = stream};
    for (size_t at = 0; !error && at < length && records[at] >= WEFT_PRINTF_ARGUMENTS && records[at] <= length - at;
         at += records[at])
        weft_printf_record(stdout, records + at, text_at, &texts);
    fflush(stdout);
    tdestroy(texts.tree, free_text);
    free(records);
    return error;
}

static void free_report(struct weft_gpu *gpu, uint64_t *report)
{
    gpu->memory.ops->free(&gpu->memory, report, REPORT_BYTES, WEFT_MAX_ALIGNMENT, WEFT_PLACE_DEVICE);
}

cl_int weft_gpu_open_report(struct weft_gpu *gpu, cuda_stream stream, uint64_t **report)
{
    if (!(*report = gpu->memory.ops->allocate(&gpu->memory, REPORT_BYTES, WEFT_MAX_ALIGNMENT, WEFT_PLACE_DEVICE)))
        return weft_fail(CL_OUT_OF_RESOURCES, "%s has no room for what the kernel may print", gpu->name);
    cl_int error = weft_gpu_check(gpu, weft_cuda.MemsetD8Async(*report, 0, HEADER_BYTES, stream), "printf");
    if (error)
        free_report(gpu, *report);
    return error;
}

cl_int weft_gpu_close_report(struct weft_gpu *gpu, cuda_stream stream, uint64_t *report, const char *kernel)
{
    uint64_t header[WEFT_REPORT_RECORDS] = {};
    cuda_result result = weft_gpu_await(stream);
    cl_int error = weft_gpu_check(gpu, result ? result : fetch(stream, header, report, sizeof header), kernel);
    uint64_t length = header[WEFT_REPORT_LENGTH];
    if (!error && length)
        error = print_records(gpu, stream, report + WEFT_REPORT_RECORDS,
                              length < WEFT_REPORT_CAPACITY ? length : WEFT_REPORT_CAPACITY);
    free_report(gpu, report);
    if (!error && header[WEFT_REPORT_TRAPPED])
        return weft_fail(CL_OUT_OF_RESOURCES, "%s was stopped by a trap or a failed assertion", kernel);
    return error;
}
