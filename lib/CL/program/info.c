/* Queries on programs. They hold the program's lock, since another thread may be building it. */
#include "CL/program.h"
#include "CL/reply.h"

#include <string.h>

static cl_int reply_devices(cl_program program, const struct weft_reply *out)
{
    cl_int code = weft_reply_reserve(out, program->device_count * sizeof(cl_device_id));
    for (cl_uint i = 0; code == CL_SUCCESS && out->value && i < program->device_count; i++)
        ((cl_device_id *)out->value)[i] = program->builds[i].device;
    return code;
}

static cl_int reply_binary_sizes(cl_program program, const struct weft_reply *out)
{
    cl_int code = weft_reply_reserve(out, program->device_count * sizeof(size_t));
    for (cl_uint i = 0; code == CL_SUCCESS && out->value && i < program->device_count; i++)
        ((size_t *)out->value)[i] = program->builds[i].module ? program->builds[i].module->binary.size : 0;
    return code;
}

static cl_int reply_binaries(cl_program program, const struct weft_reply *out)
{
    cl_int code = weft_reply_reserve(out, program->device_count * sizeof(char *));
    for (cl_uint i = 0; code == CL_SUCCESS && out->value && i < program->device_count; i++) {
        char *destination = ((char **)out->value)[i];
        const struct weft_module *module = program->builds[i].module;
        if (destination && module)
            memcpy(destination, module->binary.data, module->binary.size);
    }
    return code;
}

static cl_int reply_kernel_names(const struct weft_program_info *info, const struct weft_reply *out)
{
    struct weft_bytes names = {};
    for (uint32_t i = 0; i < info->kernel_count; i++)
        weft_bytes_printf(&names, "%s%s", i ? ";" : "", info->kernels[i].name);
    cl_int code = names.failed ? weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for the names")
                               : weft_reply_string(out, names.data);
    weft_bytes_free(&names);
    return code;
}

static cl_int reply_about_executable(cl_program program, cl_program_info name, const struct weft_reply *out)
{
    for (cl_uint i = 0; i < program->device_count; i++) {
        if (!program->builds[i].instance)
            continue;
        const struct weft_program_info *info = &program->builds[i].module->info;
        switch (name) {
        case CL_PROGRAM_NUM_KERNELS: return WEFT_REPLY(out, size_t, info->kernel_count);
        case CL_PROGRAM_KERNEL_NAMES: return reply_kernel_names(info, out);
        default: return WEFT_REPLY(out, cl_bool, CL_FALSE);
        }
    }
    return weft_fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

static cl_int reply_about_program(cl_program program, cl_program_info name, const struct weft_reply *out)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(program));
    case CL_PROGRAM_CONTEXT: return WEFT_REPLY(out, cl_context, program->context);
    case CL_PROGRAM_NUM_DEVICES: return WEFT_REPLY(out, cl_uint, program->device_count);
    case CL_PROGRAM_DEVICES: return reply_devices(program, out);
    case CL_PROGRAM_SOURCE:
        return weft_reply_string(out, program->origin == WEFT_FROM_SOURCE ? program->text.data : nullptr);
    case CL_PROGRAM_IL:
        return weft_reply_bytes(out, weft_bytes_text(&program->text),
                                program->origin == WEFT_FROM_IL ? program->text.size : 0);
    case CL_PROGRAM_BINARY_SIZES: return reply_binary_sizes(program, out);
    case CL_PROGRAM_BINARIES: return reply_binaries(program, out);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply_about_executable(program, name, out);
    default: return weft_unknown_query(name);
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    weft_lock(&program->lock);
    cl_int code = reply_about_program(program, name, &(struct weft_reply){capacity, value, size});
    weft_unlock(&program->lock);
    return code;
}

static cl_int reply_about_build(const struct weft_program_build *build, cl_program_build_info name,
                                const struct weft_reply *out)
{
    const struct weft_module *module = build->module;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return WEFT_REPLY(out, cl_build_status, build->status);
    case CL_PROGRAM_BUILD_OPTIONS: return weft_reply_string(out, build->options);
    case CL_PROGRAM_BUILD_LOG: return weft_reply_string(out, build->log.data);
    case CL_PROGRAM_BINARY_TYPE:
        return WEFT_REPLY(out, cl_program_binary_type, module ? module->kind : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return WEFT_REPLY(out, size_t, module ? module->info.variables_size : 0);
    default: return weft_unknown_query(name);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void *value, size_t *size)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    const struct weft_program_build *build =
        weft_is(device, WEFT_DEVICE) ? weft_program_find_build(program, device) : nullptr;
    if (!build)
        return weft_fail(CL_INVALID_DEVICE, "the device is not one of the program's");
    weft_lock(&program->lock);
    cl_int code = reply_about_build(build, name, &(struct weft_reply){capacity, value, size});
    weft_unlock(&program->lock);
    return code;
}
