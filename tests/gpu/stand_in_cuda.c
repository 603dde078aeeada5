/* Stands in for libcuda.so.1 under api/gpu_queues.c, whose two kernels it runs natively. It has two GPUs. Streams move
 * only when they are asked after, so that work which is wrongly taken for ended shows. Misuse aborts. */
#include "common/gpu_abi.h"
#include "devices/cuda/api.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define DECLARE(name, version, ...) cuda_result cu##name##version(__VA_ARGS__);
WEFT_CUDA_FUNCTIONS(DECLARE)

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", __func__, #condition), abort()))

enum { GPUS = 2, STEPS_PER_QUERY = 5, INVALID_VALUE = 1, NOT_SUPPORTED = 801 };

struct cuda_context {
    char unused;
};

struct cuda_function {
    cuda_context context;
    bool traps;
};

struct node {
    enum { LAUNCH, COPY, FILL } kind;
    cuda_function function;
    void *to;
    const void *from;
    size_t size;
    uint32_t value;
    struct node *prev, *next;
};

struct cuda_stream {
    cuda_context context;
    struct node *nodes;
};

struct block {
    char *start;
    size_t size;
    struct block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct cuda_context contexts[GPUS];
static struct block *blocks;
static thread_local cuda_context stack[16];
static thread_local int depth;

static cuda_context current(void)
{
    REQUIRE(depth);
    return stack[depth - 1];
}

static void run(const struct node *node)
{
    if (node->kind == COPY)
        memcpy(node->to, node->from, node->size);
    for (size_t at = 0; node->kind == FILL && at < node->size; at++)
        ((unsigned char *)node->to)[at] = node->value >> at % 4 * 8;
    if (node->kind == LAUNCH)
        *(uint32_t *)node->to = node->function->traps ? 1 : *(uint32_t *)node->to * 3 + node->value;
}

static cuda_result advance(cuda_stream stream, size_t steps)
{
    if (stream == CUDA_STREAM_OF_THREAD)
        return 0;
    pthread_mutex_lock(&lock);
    for (struct node *node; steps-- && (node = stream->nodes); free(node)) {
        DL_DELETE(stream->nodes, node);
        run(node);
    }
    bool is_empty = !stream->nodes;
    pthread_mutex_unlock(&lock);
    return is_empty ? 0 : CUDA_NOT_READY;
}

static cuda_result append(cuda_stream stream, struct node node)
{
    if (stream == CUDA_STREAM_OF_THREAD) {
        run(&node);
        return 0;
    }
    REQUIRE(stream->context == current());
    REQUIRE(!node.function || node.function->context == current());
    struct node *copy = malloc(sizeof node);
    REQUIRE(copy);
    *copy = node;
    pthread_mutex_lock(&lock);
    DL_APPEND(stream->nodes, copy);
    pthread_mutex_unlock(&lock);
    return 0;
}

static cuda_stream create_list(void)
{
    cuda_stream list = calloc(1, sizeof *list);
    REQUIRE(list);
    list->context = current();
    return list;
}

static cuda_result append_all(cuda_stream to, cuda_stream from)
{
    for (struct node *node = from->nodes; node; node = node->next)
        append(to, *node);
    return 0;
}

static cuda_result destroy_list(cuda_stream list)
{
    for (struct node *node = list->nodes, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    free(list);
    return 0;
}

static struct node describe_launch(cuda_function function, const void **parameters)
{
    struct node node = {LAUNCH, .function = function};
    if (function->traps) {
        node.to = (void *)((const struct weft_grid *)parameters[1])->launch.services;
    } else {
        memcpy(&node.to, parameters[0], sizeof node.to);
        memcpy(&node.value, (const char *)parameters[0] + sizeof node.to, sizeof node.value);
    }
    return node;
}

static cuda_result allocate(void **address, size_t size)
{
    struct block *block = malloc(sizeof *block);
    REQUIRE(block && !posix_memalign(address, 256, size));
    *block = (struct block){*address, size, nullptr};
    pthread_mutex_lock(&lock);
    LL_PREPEND(blocks, block);
    pthread_mutex_unlock(&lock);
    return 0;
}

static struct block *find_block(const char *address, bool removes)
{
    pthread_mutex_lock(&lock);
    struct block *block = blocks;
    while (block && (address < block->start || address >= block->start + block->size))
        block = block->next;
    if (block && removes)
        LL_DELETE(blocks, block);
    pthread_mutex_unlock(&lock);
    return block;
}

static cuda_result release(void *address)
{
    free(find_block(address, true));
    free(address);
    return 0;
}

static cuda_result copy(void *to, const void *from, size_t size, cuda_stream stream)
{
    append(stream, (struct node){COPY, .to = to, .from = from, .size = size});
    return find_block(to, false) && find_block(from, false) ? 0 : advance(stream, SIZE_MAX);
}

static cuda_result end_capture(cuda_stream stream, cuda_graph *graph)
{
    cuda_stream list = create_list();
    list->nodes = stream->nodes;
    stream->nodes = nullptr;
    *graph = (cuda_graph)list;
    return 0;
}

static cuda_result load_module(cuda_module *module, const char *ptx)
{
    REQUIRE(strstr(ptx, ".target sm_70"));
    cuda_function function = calloc(1, sizeof *function);
    REQUIRE(function);
    function->context = current();
    *module = (cuda_module)function;
    return 0;
}

static int attribute(int name)
{
    if (name == CUDA_MAJOR_CAPABILITY || name == CUDA_MINOR_CAPABILITY)
        return name == CUDA_MAJOR_CAPABILITY ? 7 : 0;
    return name == CUDA_MAX_SHARED_MEMORY ? 64 << 10 : 1;
}

/* Each of the library's functions is one expression. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DEFINE(name, result, ...)     \
    cuda_result cu##name(__VA_ARGS__) \
    {                                 \
        return result;                \
    }

DEFINE(Init, 0, unsigned flags)
DEFINE(DriverGetVersion, (*version = 12010, 0), int *version)
DEFINE(GetErrorString, INVALID_VALUE, cuda_result result, const char **text)
DEFINE(DeviceGetCount, (*count = GPUS, 0), int *count)
DEFINE(DeviceGet, (*device = ordinal, 0), int *device, int ordinal)
DEFINE(DeviceGetAttribute, (*value = attribute(name), 0), int *value, int name, int device)
DEFINE(DeviceGetName, (snprintf(name, size, "Stand-in %d", device), 0), char *name, int size, int device)
DEFINE(DeviceGetUuid_v2, (memset(uuid, device, 16), 0), void *uuid, int device)
DEFINE(DeviceTotalMem_v2, (*size = 1 << 30, 0), size_t *size, int device)
DEFINE(DevicePrimaryCtxRetain, (*context = &contexts[device], 0), cuda_context *context, int device)
DEFINE(CtxPushCurrent_v2, (stack[depth++] = context, 0), cuda_context context)
DEFINE(CtxPopCurrent_v2, (*context = current(), depth--, 0), cuda_context *context)
DEFINE(StreamCreate, (*stream = create_list(), 0), cuda_stream *stream, unsigned flags)
DEFINE(StreamDestroy_v2, destroy_list(stream), cuda_stream stream)
DEFINE(StreamQuery, advance(stream, STEPS_PER_QUERY), cuda_stream stream)
DEFINE(StreamSynchronize, advance(stream, SIZE_MAX), cuda_stream stream)
DEFINE(StreamWriteValue32_v2, cuMemsetD32Async(to, value, 1, stream), cuda_stream stream, void *to, uint32_t value,
       unsigned flags)
DEFINE(StreamBeginCapture_v2, 0, cuda_stream stream, int mode)
DEFINE(StreamEndCapture, end_capture(stream, graph), cuda_stream stream, cuda_graph *graph)
DEFINE(GraphInstantiateWithFlags,
       append_all((cuda_stream)(*executable = (cuda_executable_graph)create_list()), (cuda_stream)graph),
       cuda_executable_graph *executable, cuda_graph graph, unsigned long long flags)
DEFINE(GraphLaunch, append_all(stream, (cuda_stream)graph), cuda_executable_graph graph, cuda_stream stream)
DEFINE(GraphDestroy, destroy_list((cuda_stream)graph), cuda_graph graph)
DEFINE(GraphExecDestroy, destroy_list((cuda_stream)graph), cuda_executable_graph graph)
DEFINE(EventCreate, NOT_SUPPORTED, cuda_event *event, unsigned flags)
DEFINE(EventDestroy_v2, NOT_SUPPORTED, cuda_event event)
DEFINE(EventRecord, NOT_SUPPORTED, cuda_event event, cuda_stream stream)
DEFINE(EventSynchronize, NOT_SUPPORTED, cuda_event event)
DEFINE(EventElapsedTime, NOT_SUPPORTED, float *time, cuda_event first, cuda_event second)
DEFINE(ModuleLoadDataEx, load_module(module, ptx), cuda_module *module, const void *ptx, unsigned count, int *options,
       void **values)
DEFINE(ModuleUnload, (free(module), 0), cuda_module module)
DEFINE(ModuleGetFunction, ((*function = (cuda_function)module)->traps = !strcmp(name, "weft_stop"), 0),
       cuda_function *function, cuda_module module, const char *name)
DEFINE(FuncSetAttribute, 0, cuda_function function, int name, int value)
DEFINE(LaunchKernel, append(stream, describe_launch(function, parameters)), cuda_function function, unsigned x,
       unsigned y, unsigned z, unsigned width, unsigned height, unsigned thickness, unsigned shared, cuda_stream stream,
       const void **parameters, void **extra)
DEFINE(MemGetInfo_v2, (*room = *total = 1 << 30, 0), size_t *room, size_t *total)
DEFINE(MemAlloc_v2, allocate(address, size), void **address, size_t size)
DEFINE(MemAllocManaged, allocate(address, size), void **address, size_t size, unsigned flags)
DEFINE(MemFree_v2, release(address), void *address)
DEFINE(MemHostAlloc, allocate(address, size), void **address, size_t size, unsigned flags)
DEFINE(MemFreeHost, release(address), void *address)
DEFINE(MemPoolCreate, NOT_SUPPORTED, cuda_pool *pool, const struct cuda_pool_properties *properties)
DEFINE(MemPoolSetAttribute, NOT_SUPPORTED, cuda_pool pool, int name, void *value)
DEFINE(MemAllocFromPoolAsync, NOT_SUPPORTED, void **address, size_t size, cuda_pool pool, cuda_stream stream)
DEFINE(MemFreeAsync, NOT_SUPPORTED, void *address, cuda_stream stream)
DEFINE(PointerGetAttribute, find_block(address, false) ? 0 : INVALID_VALUE, void *value, int name, const void *address)
DEFINE(MemcpyAsync, copy(to, from, size, stream), void *to, const void *from, size_t size, cuda_stream stream)
DEFINE(Memcpy3DAsync_v2, NOT_SUPPORTED, const struct cuda_box_copy *box, cuda_stream stream)
DEFINE(MemsetD8Async, append(stream, (struct node){FILL, .to = to, .size = count, .value = value * 0x01010101U}),
       void *to, unsigned char value, size_t count, cuda_stream stream)
DEFINE(MemsetD32Async, append(stream, (struct node){FILL, .to = to, .size = count * 4, .value = value}), void *to,
       unsigned value, size_t count, cuda_stream stream)
