#include "CL/context.h"
#include "CL/device/capabilities.h"
#include "CL/dispatch.h"
#include "CL/observe/observe.h"
#include "common/trace.h"

#include <pthread.h>

struct _cl_platform_id weft_platform = {{.dispatch = weft_dispatch, .kind = WEFT_PLATFORM, .api_refs = 1, .refs = 1}};

static void start_up(void)
{
    weft_trace_open();
    weft_observes_objects = weft_tracing || weft_logs(WEFT_LOG_OBJECTS);
    weft_observes_commands = weft_tracing || weft_logs(WEFT_LOG_PROFILE);
    weft_dispatch_init();
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms ? !capacity : !count)
        return weft_fail(CL_INVALID_VALUE, "there is nowhere to put the answer");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_up);
    if (platforms)
        *platforms = &weft_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

WEFT_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    return clGetPlatformIDs(capacity, platforms, count);
}

WEFT_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                                     size_t *size)
{
    if (platform && platform != &weft_platform)
        return weft_invalid(WEFT_PLATFORM);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    const unsigned everywhere = WEFT_ON_CPU | WEFT_ON_GPU;
    switch (name) {
    case CL_PLATFORM_PROFILE: return weft_reply_string(out, "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return weft_reply_string(out, WEFT_OPENCL_VERSION_TEXT);
    case CL_PLATFORM_NUMERIC_VERSION: return WEFT_REPLY(out, cl_version, WEFT_NUMERIC_VERSION);
    case CL_PLATFORM_NAME: return weft_reply_string(out, "Weft");
    case CL_PLATFORM_VENDOR: return weft_reply_string(out, "The Weft project");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return weft_reply_string(out, "WEFT");
    case CL_PLATFORM_EXTENSIONS: return weft_reply_extension_names(out, everywhere, WEFT_FEATURE);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return weft_reply_extension_versions(out, everywhere, WEFT_FEATURE);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return WEFT_REPLY(out, cl_ulong, WEFT_TIMER_RESOLUTION_NS);
    case CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR:
        return WEFT_REPLY(out, cl_bitfield,
                          CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR | CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR |
                              CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR);
    default: return weft_unknown_query(name);
    }
}
