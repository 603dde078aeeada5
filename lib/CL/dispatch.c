#include "CL/dispatch.h"

#include "CL/context.h"
#include "common/trace.h"

#include <CL/cl_ext_pocl.h>
#include <CL/cl_icd.h>
#include <stdarg.h>
#include <string.h>

#define SLOT(name) (int)(offsetof(cl_icd_dispatch, name) / sizeof(void *))

enum {
    NO_SLOT = -1,
    /* OpenCL 3.1 added it after the last slot that older headers know. */
    SUGGESTED_LOCAL_SIZE_SLOT = SLOT(clSetContextDestructorCallback) + 1,
    SLOT_COUNT,
};

enum { MAX_PARAMETERS = 16 };

typedef uintptr_t any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                               uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Every parameter and result in the API is an integer or a pointer, which 64-bit Linux passes in one register or stack
 * word. So one wrapper can forward them all without knowing how many there are. */
WEFT_CALLS_LOOSELY static uintptr_t call_traced(const char *name, weft_function *function, uintptr_t first,
                                                va_list rest)
{
    uintptr_t p[MAX_PARAMETERS] = {first};
    for (int i = 1; i < MAX_PARAMETERS; i++)
        p[i] = va_arg(rest, uintptr_t);
    uint64_t began = weft_now();
    uintptr_t result = ((any_function *)function)(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10],
                                                  p[11], p[12], p[13], p[14], p[15]);
    weft_trace_slice(0, "api", name, began, weft_now(), nullptr);
    return result;
}

#define ALIAS(name, target)                                                               \
    [[gnu::cold]] WEFT_CALLS_LOOSELY static uintptr_t traced_##name(uintptr_t first, ...) \
    {                                                                                     \
        va_list rest;                                                                     \
        va_start(rest, first);                                                            \
        uintptr_t result = call_traced(#name, (weft_function *)target, first, rest);      \
        va_end(rest);                                                                     \
        return result;                                                                    \
    }
#define CORE(name) ALIAS(name, name)
#define EXTENSION(name) ALIAS(name, name)
#define CORE_3_1(name, slot) ALIAS(name, name)
#include "CL/entry_points.h"
#undef ALIAS
#undef CORE
#undef CORE_3_1

static const struct entry_point {
    const char *name;
    weft_function *function, *traced;
    int slot;
} entry_points[] = {
#define ROW(name, target, slot) {#name, (weft_function *)target, (weft_function *)traced_##name, slot},
#define ALIAS(name, target) ROW(name, target, NO_SLOT)
#define CORE(name) ROW(name, name, SLOT(name))
#define CORE_3_1(name, slot) ROW(name, name, slot)
#include "CL/entry_points.h" // NOLINT(readability-duplicate-include): it is a list, read once for each use.
};

static weft_function *address_of(const struct entry_point *entry)
{
    return weft_tracing ? entry->traced : entry->function;
}

enum { ENTRY_POINT_COUNT = sizeof entry_points / sizeof *entry_points };

weft_function *weft_dispatch[SLOT_COUNT];

/* For Direct3D and the device fission that OpenCL 1.2 replaced. */
static cl_int refuse(void)
{
    return weft_fail(CL_INVALID_OPERATION, "the function belongs to an extension that Weft does not have");
}

void weft_dispatch_init(void)
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        weft_dispatch[i] = (weft_function *)refuse;
    for (size_t i = 0; i < ENTRY_POINT_COUNT; i++)
        if (entry_points[i].slot != NO_SLOT)
            weft_dispatch[entry_points[i].slot] = address_of(&entry_points[i]);
    weft_dispatch[SLOT(clGetKernelSubGroupInfoKHR)] = weft_dispatch[SLOT(clGetKernelSubGroupInfo)];
    /* No loader calls these two, so cl_khr_icd 2 uses them as its mark. */
    weft_dispatch[SLOT(clGetPlatformIDs)] = weft_dispatch[SLOT(clUnloadCompiler)] = (weft_function *)CL_ICD2_TAG_KHR;
}

static void *find_function(const char *name, bool only_extensions)
{
    for (size_t i = 0; name && i < ENTRY_POINT_COUNT; i++)
        if ((entry_points[i].slot == NO_SLOT || !only_extensions) && !strcmp(name, entry_points[i].name))
            return (void *)address_of(&entry_points[i]);
    return nullptr;
}

WEFT_EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    /* Loaders ask for this one core function here. */
    return find_function(name, !name || strcmp(name, "clGetPlatformInfo") != 0);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &weft_platform ? find_function(name, true) : nullptr;
}

WEFT_EXPORT void *clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char *name)
{
    return platform == &weft_platform ? find_function(name, false) : nullptr;
}

WEFT_EXPORT cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void *dispatch_data)
{
    if (platform != &weft_platform)
        return weft_invalid(WEFT_PLATFORM);
    platform->object.dispatch_data = dispatch_data;
    return CL_SUCCESS;
}
