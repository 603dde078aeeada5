/* Preloaded into the suites whose data grows with the device's memory, so that they take seconds and not hours. */
#include <weft/opencl.h>

#include <dlfcn.h>
#include <string.h>

/* Weft leaves this name out because the compiler suite rejects it. Without it, its own tests pass unrun. */
static const char unlisted[] = " cl_khr_async_work_group_copy_fence";

static cl_ulong ceiling_of(cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_GLOBAL_MEM_SIZE: return 32 << 20;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return 8 << 20;
    case CL_DEVICE_LOCAL_MEM_SIZE: return 32 << 10;
    default: return 0;
    }
}

[[gnu::visibility("default")]] cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                                      void *value, size_t *written)
{
    typeof(clGetDeviceInfo) *ask = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    cl_int status = ask(device, name, size, value, written);
    if (status != CL_SUCCESS)
        return status;
    if (name == CL_DEVICE_EXTENSIONS && written)
        *written += strlen(unlisted);
    if (name == CL_DEVICE_EXTENSIONS && value && strlen(value) + sizeof unlisted <= size)
        memcpy(strchr(value, 0), unlisted, sizeof unlisted);
    cl_ulong *bytes = value, ceiling = ceiling_of(name);
    if (ceiling && bytes && *bytes > ceiling)
        *bytes = ceiling;
    return status;
}
