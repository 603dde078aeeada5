#include "devices/cuda/api.h"

#include "common/log.h"
#include "common/sync.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { OLDEST_DRIVER = 12010, EXIT_PATIENCE_NS = 2000 * 1000 * 1000, EXIT_POLL_NS = 200 * 1000 };

struct weft_cuda weft_cuda;

static atomic_uint holders;
static atomic_bool is_exiting;
static WEFT_THREAD_LOCAL bool is_exiting_thread;

bool weft_cuda_hold_exit(void)
{
    holders++;
    if (!is_exiting || is_exiting_thread)
        return true;
    holders--;
    return false;
}

void weft_cuda_let_exit(void)
{
    holders--;
}

bool weft_cuda_is_exiting_thread(void)
{
    return is_exiting_thread;
}

static void await_holders(void)
{
    is_exiting = is_exiting_thread = true;
    uint64_t began = weft_now();
    for (unsigned count; (count = holders) && weft_now() - began < EXIT_PATIENCE_NS;)
        weft_sleep_on(&holders, count, EXIT_POLL_NS);
}

const char *weft_cuda_describe(cuda_result result)
{
    const char *text = nullptr;
    weft_cuda.GetErrorString(result, &text);
    return text ? text : "an unknown error";
}

static bool refuse(const char *why)
{
    weft_log(WEFT_LOG_ERRORS, "there is no GPU device: %s", why);
    return false;
}

bool weft_cuda_open(void)
{
    static const struct {
        const char *name;
        void **place;
    } functions[] = {
#define LIST(name, version, ...) {"cu" #name #version, (void **)&weft_cuda.name},
        WEFT_CUDA_FUNCTIONS(LIST)};
    static const char too_old[] = "NVIDIA's driver is older than release 530 (CUDA 12.1)";
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (!(*functions[i].place = dlsym(library, functions[i].name)))
            return refuse(too_old);
    int version = 0;
    if (weft_cuda.DriverGetVersion(&version) || version < OLDEST_DRIVER)
        return refuse(too_old);
    cuda_result result = weft_cuda.Init(0);
    if (result)
        return refuse(weft_cuda_describe(result));
    return !atexit(await_holders) || refuse("an allocation failed");
}
