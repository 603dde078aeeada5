/* The part of CUDA's driver API that Weft uses, declared here so that building needs no toolkit. Device addresses are
 * pointers, which the calling convention passes as it does CUDA's 64-bit integers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int cuda_result;
typedef struct cuda_context *cuda_context;
typedef struct cuda_stream *cuda_stream;
typedef struct cuda_event *cuda_event;
typedef struct cuda_module *cuda_module;
typedef struct cuda_function *cuda_function;
typedef struct cuda_pool *cuda_pool;
typedef struct cuda_graph *cuda_graph;
typedef struct cuda_executable_graph *cuda_executable_graph;

#define CUDA_STREAM_OF_THREAD ((cuda_stream)2)

enum { CUDA_OUT_OF_MEMORY = 2, CUDA_NOT_INITIALISED = 3, CUDA_NOT_READY = 600 };

enum cuda_device_attribute {
    CUDA_CLOCK_KHZ = 13,
    CUDA_MULTIPROCESSORS = 16,
    CUDA_L2_SIZE = 38,
    CUDA_MAJOR_CAPABILITY = 75,
    CUDA_MINOR_CAPABILITY = 76,
    CUDA_CONCURRENT_MANAGED_ACCESS = 89,
    CUDA_MAX_SHARED_MEMORY = 97,
};

enum {
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_UNTIMED = 2,
    CUDA_HOST_PORTABLE_AND_MAPPED = 3,
    CUDA_ATTACH_GLOBAL = 1,
    CUDA_POINTER_MEMORY_TYPE = 2,
    CUDA_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    CUDA_JIT_ERROR_LOG = 5,
    CUDA_JIT_ERROR_LOG_SIZE = 6,
    CUDA_CAPTURE_RELAXED = 2,
    CUDA_POOL_PINNED = 1,
    CUDA_POOL_ON_DEVICE = 1,
    CUDA_POOL_RELEASE_THRESHOLD = 4,
    CUDA_MEMORY_HOST = 1,
    CUDA_MEMORY_UNIFIED = 4,
};

struct cuda_box_side {
    size_t x, y, z, level;
    int memory_type;
    void *host, *device, *array, *reserved;
    size_t pitch, height;
};

struct cuda_box_copy {
    struct cuda_box_side from, to;
    size_t width, height, depth;
};

struct cuda_pool_properties {
    int type, handle_types, location_type, location;
    void *reserved[9];
};

/* The exported name less "cu" and its version, the version, and the parameters. */
#define WEFT_CUDA_FUNCTIONS(F)                                                                             \
    F(Init, , unsigned)                                                                                    \
    F(DriverGetVersion, , int *)                                                                           \
    F(GetErrorString, , cuda_result, const char **)                                                        \
    F(DeviceGetCount, , int *)                                                                             \
    F(DeviceGet, , int *, int)                                                                             \
    F(DeviceGetAttribute, , int *, int, int)                                                               \
    F(DeviceGetName, , char *, int, int)                                                                   \
    F(DeviceGetUuid, _v2, void *, int)                                                                     \
    F(DeviceTotalMem, _v2, size_t *, int)                                                                  \
    F(DevicePrimaryCtxRetain, , cuda_context *, int)                                                       \
    F(CtxPushCurrent, _v2, cuda_context)                                                                   \
    F(CtxPopCurrent, _v2, cuda_context *)                                                                  \
    F(StreamCreate, , cuda_stream *, unsigned)                                                             \
    F(StreamDestroy, _v2, cuda_stream)                                                                     \
    F(StreamQuery, , cuda_stream)                                                                          \
    F(StreamSynchronize, , cuda_stream)                                                                    \
    F(StreamWriteValue32, _v2, cuda_stream, void *, uint32_t, unsigned)                                    \
    F(StreamBeginCapture, _v2, cuda_stream, int)                                                           \
    F(StreamEndCapture, , cuda_stream, cuda_graph *)                                                       \
    F(GraphInstantiateWithFlags, , cuda_executable_graph *, cuda_graph, unsigned long long)                \
    F(GraphLaunch, , cuda_executable_graph, cuda_stream)                                                   \
    F(GraphDestroy, , cuda_graph)                                                                          \
    F(GraphExecDestroy, , cuda_executable_graph)                                                           \
    F(EventCreate, , cuda_event *, unsigned)                                                               \
    F(EventDestroy, _v2, cuda_event)                                                                       \
    F(EventRecord, , cuda_event, cuda_stream)                                                              \
    F(EventSynchronize, , cuda_event)                                                                      \
    F(EventElapsedTime, , float *, cuda_event, cuda_event)                                                 \
    F(ModuleLoadDataEx, , cuda_module *, const void *, unsigned, int *, void **)                           \
    F(ModuleUnload, , cuda_module)                                                                         \
    F(ModuleGetFunction, , cuda_function *, cuda_module, const char *)                                     \
    F(FuncSetAttribute, , cuda_function, int, int)                                                         \
    F(LaunchKernel, , cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      cuda_stream, const void **, void **)                                                                 \
    F(MemGetInfo, _v2, size_t *, size_t *)                                                                 \
    F(MemAlloc, _v2, void **, size_t)                                                                      \
    F(MemAllocManaged, , void **, size_t, unsigned)                                                        \
    F(MemFree, _v2, void *)                                                                                \
    F(MemHostAlloc, , void **, size_t, unsigned)                                                           \
    F(MemFreeHost, , void *)                                                                               \
    F(MemPoolCreate, , cuda_pool *, const struct cuda_pool_properties *)                                   \
    F(MemPoolSetAttribute, , cuda_pool, int, void *)                                                       \
    F(MemAllocFromPoolAsync, , void **, size_t, cuda_pool, cuda_stream)                                    \
    F(MemFreeAsync, , void *, cuda_stream)                                                                 \
    F(PointerGetAttribute, , void *, int, const void *)                                                    \
    F(MemcpyAsync, , void *, const void *, size_t, cuda_stream)                                            \
    F(Memcpy3DAsync, _v2, const struct cuda_box_copy *, cuda_stream)                                       \
    F(MemsetD8Async, , void *, unsigned char, size_t, cuda_stream)                                         \
    F(MemsetD32Async, , void *, unsigned, size_t, cuda_stream)

extern struct weft_cuda {
#define WEFT_DECLARE(name, version, ...) cuda_result (*name)(__VA_ARGS__);
    WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
} weft_cuda;

/* Opens and initialises the driver. Call it once. Returns false if there is none that will do. */
bool weft_cuda_open(void);
const char *weft_cuda_describe(cuda_result result);

/* The driver takes itself apart when the process exits, whatever other threads are doing. So Weft's own threads hold
 * exit() back while they are in it, and stay out once the first of these returns false. */
bool weft_cuda_hold_exit(void);
void weft_cuda_let_exit(void);
/* Whether the caller is an exit handler or a destructor, which may go on using the driver. */
bool weft_cuda_is_exiting_thread(void);
