/* Creating kernels. */
#include "CL/kernel.h"

#include "CL/program.h"

#include <stdlib.h>
#include <string.h>

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    if (kernel->program)
        weft_program_detach_kernel(kernel->program);
    weft_release(kernel->program);
    free(kernel->devices);
    free(kernel->arguments);
    free(kernel->block);
    free(kernel->indirect_addresses);
    free(kernel);
}

static bool have_same_arguments(const struct weft_kernel_info *a, const struct weft_kernel_info *b)
{
    bool same = a->argument_count == b->argument_count;
    for (uint32_t i = 0; same && i < a->argument_count; i++)
        same = a->arguments[i].kind == b->arguments[i].kind && a->arguments[i].offset == b->arguments[i].offset &&
               a->arguments[i].size == b->arguments[i].size;
    return same;
}

static cl_int find_on_devices(cl_kernel kernel, const char *name)
{
    bool agrees = true;
    for (cl_uint i = 0; i < kernel->context->device_count; i++) {
        struct weft_kernel_on_device *on = &kernel->devices[i];
        if (!(on->instance = weft_program_instance(kernel->program, kernel->context->devices[i])))
            continue;
        on->info = weft_find_kernel(&on->instance->module->info, name);
        kernel->info = kernel->info ? kernel->info : on->info;
        agrees = agrees && on->info && have_same_arguments(kernel->info, on->info);
        if (on->info)
            on->instance->device->ops->kernel_limits(on->instance, on->info, &on->limits);
    }
    if (!kernel->info)
        return weft_fail(CL_INVALID_KERNEL_NAME, "the program has no kernel named %s", name);
    return agrees ? CL_SUCCESS : weft_fail(CL_INVALID_KERNEL_DEFINITION, "%s is not the same on all devices", name);
}

static cl_int fill_kernel(cl_kernel kernel, cl_program program, const char *name)
{
    cl_int error = weft_program_attach_kernel(program);
    if (error)
        return error;
    kernel->program = weft_retain(program);
    kernel->context = program->context;
    if (!name)
        return weft_fail(CL_INVALID_VALUE, "the kernel's name is NULL");
    if (!(kernel->devices = calloc(kernel->context->device_count, sizeof *kernel->devices)))
        return weft_no_memory();
    if ((error = find_on_devices(kernel, name)))
        return error;
    kernel->arguments = calloc(kernel->info->argument_count + 1, sizeof *kernel->arguments);
    kernel->block = calloc(kernel->info->argument_block_size + 1, 1);
    return kernel->arguments && kernel->block ? CL_SUCCESS : weft_no_memory();
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_null_with(error, weft_invalid(WEFT_PROGRAM));
    cl_kernel kernel = weft_object_create(sizeof *kernel, WEFT_KERNEL, destroy_kernel);
    return weft_created(kernel, kernel ? fill_kernel(kernel, program, name) : weft_no_memory(), error);
}

/* Leaves out the kernels that differ between devices, as the specification says. */
static cl_int create_all(cl_program program, const struct weft_program_info *info, cl_kernel *made, cl_uint *count)
{
    for (uint32_t i = 0; i < info->kernel_count; i++) {
        cl_int error;
        if ((made[*count] = clCreateKernel(program, info->kernels[i].name, &error)))
            ++*count;
        else if (error != CL_INVALID_KERNEL_DEFINITION)
            return error;
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    cl_int error = weft_program_attach_kernel(program);
    if (error)
        return error;
    const struct weft_program_build *build = program->builds;
    while (!build->instance)
        build++;
    const struct weft_program_info *info = &build->instance->module->info;
    cl_kernel *made = calloc(info->kernel_count + 1, sizeof *made);
    cl_uint made_count = 0;
    error = made ? create_all(program, info, made, &made_count) : weft_no_memory();
    if (!error && kernels && capacity < made_count)
        error = weft_fail(CL_INVALID_VALUE, "there are %u kernels, but room for %u", made_count, capacity);
    if (!error && count)
        *count = made_count;
    for (cl_uint i = 0; i < made_count; i++) {
        if (kernels && !error)
            kernels[i] = made[i];
        else
            weft_release(made[i]);
    }
    free(made);
    weft_program_detach_kernel(program);
    return error;
}

cl_kernel clCloneKernel(cl_kernel source, cl_int *error)
{
    if (!weft_is(source, WEFT_KERNEL))
        return weft_null_with(error, weft_invalid(WEFT_KERNEL));
    cl_kernel kernel = clCreateKernel(source->program, source->info->name, error);
    if (!kernel)
        return nullptr;
    memcpy(kernel->arguments, source->arguments, source->info->argument_count * sizeof *source->arguments);
    memcpy(kernel->block, source->block, source->info->argument_block_size);
    kernel->indirect_count = source->indirect_count;
    kernel->indirect_addresses = weft_duplicate(source->indirect_addresses, source->indirect_count * sizeof(void *));
    return weft_created(kernel, kernel->indirect_addresses ? CL_SUCCESS : weft_no_memory(), error);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return weft_api_retain(kernel, WEFT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return weft_api_release(kernel, WEFT_KERNEL);
}
