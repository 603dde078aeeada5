#include "CL/dispatch.h"

#include "CL/context.h"

#include <CL/cl_ext_pocl.h>
#include <CL/cl_icd.h>
#include <string.h>

#define SLOT(name) (int)(offsetof(cl_icd_dispatch, name) / sizeof(void *))

enum {
    NO_SLOT = -1,
    /* OpenCL 3.1 added it after the last slot that older headers know. */
    SUGGESTED_LOCAL_SIZE_SLOT = SLOT(clSetContextDestructorCallback) + 1,
    SLOT_COUNT,
};

static const struct entry_point {
    const char *name;
    weft_function *function;
    int slot;
    bool is_extension;
} entry_points[] = {
#define CORE(name) {#name, (weft_function *)name, SLOT(name), false},
#define ABSENT(name) CORE(name)
#define EXTENSION(name) ALIAS(name, name)
#define ALIAS(name, target) {#name, (weft_function *)target, NO_SLOT, true},
#include "CL/entry_points.h"
    {"clGetKernelSubGroupInfoKHR", (weft_function *)clGetKernelSubGroupInfo, SLOT(clGetKernelSubGroupInfoKHR), false},
    {"clGetKernelSuggestedLocalWorkSize", (weft_function *)clGetKernelSuggestedLocalWorkSize, SUGGESTED_LOCAL_SIZE_SLOT,
     false},
};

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
            weft_dispatch[entry_points[i].slot] = entry_points[i].function;
    /* No loader calls these two, so cl_khr_icd 2 uses them as its mark. */
    weft_dispatch[SLOT(clGetPlatformIDs)] = weft_dispatch[SLOT(clUnloadCompiler)] = (weft_function *)CL_ICD2_TAG_KHR;
}

static void *find_function(const char *name, bool only_extensions)
{
    for (size_t i = 0; name && i < ENTRY_POINT_COUNT; i++)
        if ((entry_points[i].is_extension || !only_extensions) && !strcmp(name, entry_points[i].name))
            return (void *)entry_points[i].function;
    return NULL;
}

WEFT_EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    /* Loaders ask for this one core function here. */
    return find_function(name, !name || strcmp(name, "clGetPlatformInfo") != 0);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &weft_platform ? find_function(name, true) : NULL;
}

WEFT_EXPORT void *clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char *name)
{
    return platform == &weft_platform ? find_function(name, false) : NULL;
}

WEFT_EXPORT cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void *dispatch_data)
{
    if (platform != &weft_platform)
        return weft_invalid(WEFT_PLATFORM);
    platform->object.dispatch_data = dispatch_data;
    return CL_SUCCESS;
}
