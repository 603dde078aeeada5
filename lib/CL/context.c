#include "CL/context.h"

#include "CL/properties.h"
#include "CL/reply.h"

#include <stdlib.h>

typedef void notify_function(const char *message, const void *detail, size_t detail_size, void *data);

int weft_context_device_index(cl_context context, cl_device_id device)
{
    for (; weft_is(device, WEFT_DEVICE); device = device->parent)
        for (cl_uint i = 0; i < context->device_count; i++)
            if (context->devices[i] == device)
                return i;
    return -1;
}

void weft_context_notify(cl_context context, const char *message)
{
    if (context->notify)
        context->notify(message, nullptr, 0, context->notify_data);
}

static void destroy_context(void *object)
{
    cl_context context = object;
    for (cl_uint i = 0; i < context->device_count; i++)
        weft_release(context->devices[i]);
    free(context->devices);
    free(context->properties);
    free(context);
}

static cl_int check_properties(const cl_context_properties *properties)
{
    static const cl_properties known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    const cl_properties *list = (const cl_properties *)properties;
    cl_int error = weft_check_properties(list, known, CL_INVALID_PROPERTY);
    if (error)
        return error;
    if (weft_property(list, CL_CONTEXT_PLATFORM, (uintptr_t)&weft_platform) != (uintptr_t)&weft_platform)
        return weft_invalid(WEFT_PLATFORM);
    if (weft_property(list, CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE) > CL_TRUE)
        return weft_fail(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
    return CL_SUCCESS;
}

static cl_int add_device(cl_context context, cl_device_id device)
{
    if (!weft_is(device, WEFT_DEVICE))
        return weft_invalid(WEFT_DEVICE);
    if (device->driver->lost)
        return weft_fail(CL_DEVICE_NOT_AVAILABLE, "the device was lost");
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == device)
            return CL_SUCCESS;
    context->devices[context->device_count++] = weft_retain(device);
    context->host_memory_only &= device->driver->memory == &weft_host_memory;
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint device_count, const cl_device_id *devices,
                           notify_function *notify, void *data, cl_int *error)
{
    cl_int code = check_properties(properties);
    if (code)
        return weft_null_with(error, code);
    if (!devices || !device_count)
        return weft_fail_null(error, CL_INVALID_VALUE, "there are no devices");
    if (!notify && data)
        return weft_fail_null(error, CL_INVALID_VALUE, "there is user data but no callback");

    cl_context context = weft_object_create(sizeof *context, WEFT_CONTEXT, destroy_context);
    if (!context || !(context->devices = calloc(device_count, sizeof *devices)))
        return weft_created(context, weft_no_memory(), error);
    code = weft_copy_properties((const cl_properties *)properties, &context->properties, &context->property_count);
    context->notify = notify;
    context->notify_data = data;
    context->host_memory_only = true;
    for (cl_uint i = 0; i < device_count && !code; i++)
        code = add_device(context, devices[i]);
    return weft_created(context, code, error);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   notify_function *notify, void *data, cl_int *error)
{
    cl_device_id devices[WEFT_MAX_DEVICES];
    cl_uint count = 0, available = 0;
    cl_int code = check_properties(properties);
    if (code || (code = weft_find_devices(type, devices, &count)))
        return weft_null_with(error, code);
    for (cl_uint i = 0; i < count; i++)
        if (!devices[i]->driver->lost)
            devices[available++] = devices[i];
    if (!available)
        return weft_fail_null(error, CL_DEVICE_NOT_AVAILABLE, "every device of that type was lost");
    return clCreateContext(properties, available, devices, notify, data, error);
}

cl_int clRetainContext(cl_context context)
{
    return weft_api_retain(context, WEFT_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return weft_api_release(context, WEFT_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void (*callback)(cl_context, void *), void *data)
{
    return weft_add_destructor_callback(context, WEFT_CONTEXT, (weft_destructor *)callback, data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(context));
    case CL_CONTEXT_NUM_DEVICES: return WEFT_REPLY(out, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return weft_reply_bytes(out, context->devices, context->device_count * sizeof *context->devices);
    case CL_CONTEXT_PROPERTIES:
        return weft_reply_bytes(out, context->properties, context->property_count * sizeof *context->properties);
    default: return weft_unknown_query(name);
    }
}
