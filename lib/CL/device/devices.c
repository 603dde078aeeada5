/* Finding the platform's devices, their lifetimes and their clock. */
#include "CL/context.h"
#include "common/extensions.h"
#include "common/settings.h"

enum device_word { CPU, CPU_WITH_OWN_MEMORY, EVERY_GPU };

static struct {
    struct weft_lock lock;
    bool is_read;
    enum device_word wanted[WEFT_MAX_DEVICES];
    struct _cl_device_id devices[WEFT_MAX_DEVICES]; /* Each is opened when first asked for. */
    cl_uint count;
    struct _cl_device_id gpus[WEFT_MAX_DEVICES];
    struct weft_device *host; /* For the GPUs' host work. */
} roots;

static void read_wanted_devices(void)
{
    static const char *const words[] = {
        [CPU] = "cpu", [CPU_WITH_OWN_MEMORY] = "cpu:own-memory", [EVERY_GPU] = "gpu", nullptr};
    const char *list = weft_setting(WEFT_SETTING_DEVICES);
    for (int word; list && (word = weft_next_word(&list, words)) != WEFT_NO_MORE_WORDS;) {
        if (word == WEFT_UNKNOWN_WORD || roots.count == WEFT_MAX_DEVICES) {
            weft_setting_refuse(WEFT_SETTING_DEVICES, "a list of up to 64 of these: cpu cpu:own-memory gpu");
            roots.count = 0;
            break;
        }
        roots.wanted[roots.count++] = word;
    }
    if (!roots.count) {
        roots.wanted[roots.count++] = CPU;
        roots.wanted[roots.count++] = EVERY_GPU;
    }
    roots.is_read = true;
}

static cl_int add_cpu(cl_uint index, cl_device_id *devices, cl_uint *count)
{
    cl_device_id device = &roots.devices[index];
    if (!device->driver) {
        cl_int error = weft_cpu_open(roots.wanted[index] == CPU_WITH_OWN_MEMORY, &device->driver);
        if (error)
            return error;
        weft_object_init(&device->object, WEFT_DEVICE, nullptr);
    }
    devices[(*count)++] = device;
    return CL_SUCCESS;
}

static cl_int add_gpus(cl_uint limit, cl_device_id *devices, cl_uint *count)
{
    struct weft_device *driver;
    for (cl_uint i = 0; i < limit && *count < WEFT_MAX_DEVICES && (driver = weft_gpu_open(i)); i++) {
        cl_int error = roots.host ? CL_SUCCESS : weft_cpu_open(false, &roots.host);
        if (error)
            return error;
        if (!roots.gpus[i].driver) {
            roots.gpus[i].driver = driver;
            weft_object_init(&roots.gpus[i].object, WEFT_DEVICE, nullptr);
        }
        devices[(*count)++] = &roots.gpus[i];
    }
    return CL_SUCCESS;
}

/* The default device is the first that exists. */
static cl_int add_devices(cl_device_type type, cl_device_id *devices, cl_uint *count)
{
    cl_int error = CL_SUCCESS;
    bool has_gpus = false;
    for (cl_uint i = 0; i < roots.count && *count < WEFT_MAX_DEVICES && !error; i++) {
        bool needs_default = type & CL_DEVICE_TYPE_DEFAULT && !*count;
        if (roots.wanted[i] != EVERY_GPU && (type & CL_DEVICE_TYPE_CPU || needs_default))
            error = add_cpu(i, devices, count);
        else if (roots.wanted[i] == EVERY_GPU && !has_gpus)
            error = add_gpus(type & CL_DEVICE_TYPE_GPU ? WEFT_MAX_DEVICES : needs_default, devices, count);
        has_gpus |= roots.wanted[i] == EVERY_GPU;
    }
    return error;
}

cl_device_type weft_device_type(cl_device_id device)
{
    return device->driver->family == WEFT_ON_CPU ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

cl_int weft_find_devices(cl_device_type type, cl_device_id *devices, cl_uint *count)
{
    WEFT_DEFER_CANCELLATION;
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    *count = 0;
    if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~known))
        return weft_fail(CL_INVALID_DEVICE_TYPE, "0x%lx is not a set of device types", (unsigned long)type);
    weft_lock(&roots.lock);
    if (!roots.is_read)
        read_wanted_devices();
    cl_int error = add_devices(type, devices, count);
    weft_unlock(&roots.lock);
    return error || *count ? error : CL_DEVICE_NOT_FOUND;
}

struct weft_device *weft_host_device(cl_device_id device)
{
    return device->driver->family == WEFT_ON_CPU ? device->driver : roots.host;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count)
{
    if (platform && platform != &weft_platform)
        return weft_invalid(WEFT_PLATFORM);
    if (devices ? !capacity : !count)
        return weft_fail(CL_INVALID_VALUE, "there is nowhere to put the answer");
    cl_device_id found[WEFT_MAX_DEVICES];
    cl_uint found_count;
    cl_int error = weft_find_devices(type, found, &found_count);
    for (cl_uint i = 0; devices && i < capacity && i < found_count; i++)
        devices[i] = found[i];
    if (count)
        *count = found_count;
    return error;
}

cl_int clRetainDevice(cl_device_id device)
{
    return weft_is(device, WEFT_DEVICE) && !device->parent ? CL_SUCCESS : weft_api_retain(device, WEFT_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return weft_is(device, WEFT_DEVICE) && !device->parent ? CL_SUCCESS : weft_api_release(device, WEFT_DEVICE);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_time)
{
    if (!weft_is(device, WEFT_DEVICE))
        return weft_invalid(WEFT_DEVICE);
    if (!host_time)
        return weft_fail(CL_INVALID_VALUE, "there is nowhere to put the time");
    *host_time = weft_now();
    return CL_SUCCESS;
}

/* Drivers report times on the host's clock. */
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    cl_int error = clGetHostTimer(device, device_time ? host_time : nullptr);
    if (!error)
        *device_time = *host_time;
    return error;
}
