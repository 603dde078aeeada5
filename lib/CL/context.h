/* The platform, its devices and contexts. Their fields do not change after creation. */
#pragma once

#include "CL/object.h"
#include "devices/device.h"

struct _cl_platform_id {
    struct weft_object object;
};

extern struct _cl_platform_id weft_platform;

struct _cl_device_id {
    struct weft_object object;
    struct weft_device *driver;
    cl_device_id parent;                     /* Of a sub-device. */
    cl_device_partition_property *partition; /* How a sub-device was made. */
    size_t partition_length;
};

struct _cl_context {
    struct weft_object object;
    cl_device_id *devices;
    cl_uint device_count;
    bool host_memory_only; /* Every device uses weft_host_memory, so no byte ever migrates. */
    cl_properties *properties;
    size_t property_count;
    void (*notify)(const char *message, const void *detail, size_t detail_size, void *data);
    void *notify_data;
};

/* The place of `device` in the context's list, or else that of its nearest ancestor there, or -1. */
int weft_context_device_index(cl_context context, cl_device_id device);

/* Tells the application's callback, if it gave one. Call it with no lock held. */
void weft_context_notify(cl_context context, const char *message);

/* The platform's devices of these types. `devices` has room for WEFT_MAX_DEVICES. */
enum { WEFT_MAX_DEVICES = 64 };
cl_int weft_find_devices(cl_device_type type, cl_device_id *devices, cl_uint *count);

/* The CPU driver's device that runs WEFT_WORK_HOST for `device`. */
struct weft_device *weft_host_device(cl_device_id device);

cl_device_type weft_device_type(cl_device_id device);

/* The affinity domains by which the device can be partitioned. */
cl_device_affinity_domain weft_affinity_domains(cl_device_id device);

static inline cl_device_id weft_root_device(cl_device_id device)
{
    while (device->parent)
        device = device->parent;
    return device;
}
