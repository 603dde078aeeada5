#include "CL/instance.h"

#include "CL/check/check.h"

static size_t variables_alignment(const struct weft_program_info *info)
{
    return info->variables_alignment > WEFT_MAX_ALIGNMENT ? info->variables_alignment : WEFT_MAX_ALIGNMENT;
}

static void free_variables(struct weft_instance *instance, char *variables)
{
    const struct weft_program_info *info = &instance->module->info;
    struct weft_memory *memory = instance->device->memory;
    if (variables)
        memory->ops->free(memory, variables, info->variables_size, variables_alignment(info), WEFT_PLACE_DEVICE);
}

cl_int weft_instance_create(cl_device_id device, struct weft_module *module, struct weft_instance **instance)
{
    cl_int error = device->driver->ops->load(device->driver, module, instance);
    if (error)
        return weft_fail(error, "the program could not be loaded on the device");
    (*instance)->device = device->driver;
    (*instance)->module = weft_module_retain(module);
    return CL_SUCCESS;
}

void weft_instance_destroy(struct weft_instance *instance)
{
    if (!instance)
        return;
    struct weft_module *module = instance->module;
    free_variables(instance, instance->variables);
    weft_forget_reports(instance);
    instance->device->ops->unload(instance);
    weft_module_release(module);
}

enum { PENDING = 1 };

struct private_job {
    struct weft_job job;
    atomic_int status;
};

static void private_job_done(struct weft_job *job, cl_int status)
{
    atomic_int *result = &((struct private_job *)job)->status;
    *result = status;
    weft_wake_all((atomic_uint *)result);
}

/* Runs work outside every queue: those may be waiting for the application. */
static cl_int run_privately(struct weft_stream *stream, const struct weft_work *work)
{
    struct weft_device *device = stream->device;
    cl_int status = CL_SUCCESS;
    if (device->ops->run_now && device->ops->run_now(stream, work, true, &status))
        return status;
    struct private_job private = {{.work = work, .stream = stream, .done = private_job_done}, PENDING};
    device->ops->start(device, &private.job);
    while (private.status == PENDING)
        weft_sleep_on((atomic_uint *)&private.status, PENDING, 0);
    return private.status;
}

static cl_int run_initializer(struct weft_instance *instance, struct weft_stream *stream, char *variables)
{
    const struct weft_kernel_info *info = weft_find_internal_kernel(&instance->module->info, WEFT_INITIALIZER_KERNEL);
    if (!info)
        return CL_SUCCESS;
    alignas(WEFT_MAX_ALIGNMENT) char no_arguments[WEFT_MAX_ALIGNMENT] = {};
    struct weft_work work = {.kind = WEFT_WORK_KERNEL,
                             .kernel = {.instance = instance,
                                        .info = info,
                                        .arguments = no_arguments,
                                        .launch = {.global_size = {1, 1, 1},
                                                   .group_count = {1, 1, 1},
                                                   .enqueued_local_size = {1, 1, 1},
                                                   .local_size = {1, 1, 1},
                                                   .work_dim = 1,
                                                   .program_variables = variables}}};
    struct weft_device *device = instance->device;
    cl_int error = device->ops->prepare(device, &work);
    if (!error)
        error = run_privately(stream, &work);
    if (work.prepared && device->ops->discard)
        device->ops->discard(device, &work);
    return error;
}

static cl_int set_up_variables(struct weft_instance *instance)
{
    const struct weft_program_info *info = &instance->module->info;
    struct weft_device *device = instance->device;
    struct weft_memory *memory = device->memory;
    char *variables = memory->ops->allocate(memory, info->variables_size, variables_alignment(info), WEFT_PLACE_DEVICE);
    if (!variables)
        return weft_fail(CL_OUT_OF_RESOURCES, "there is no memory for the program's variables");
    struct weft_stream *stream;
    cl_int error = device->ops->open_stream(device, &stream);
    if (!error) {
        struct weft_work zero = {.kind = WEFT_WORK_TRANSFER,
                                 .transfer = {.to = {.address = variables, .memory = memory},
                                              .extent = {info->variables_size, 1, 1},
                                              .pattern_size = 1}};
        if (!(error = run_privately(stream, &zero)))
            error = run_initializer(instance, stream, variables);
        device->ops->close_stream(stream);
    }
    if (error)
        free_variables(instance, variables);
    else
        instance->variables = variables;
    return error;
}

cl_int weft_instance_variables(struct weft_instance *instance, char **variables)
{
    if ((*variables = instance->variables) || !instance->module->info.variables_size)
        return CL_SUCCESS;
    weft_lock(&instance->lock);
    cl_int error = instance->variables ? CL_SUCCESS : set_up_variables(instance);
    weft_unlock(&instance->lock);
    *variables = instance->variables;
    return error;
}
