/* Compiling, linking and building. Each runs to its end on the calling thread, even if it has a callback. */
#include "CL/check/check.h"
#include "CL/instance.h"
#include "CL/program.h"
#include "common/client.h"
#include "common/options.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *data);

/* One call of clBuildProgram, clCompileProgram or clLinkProgram. */
struct job {
    cl_program program;
    enum weft_module_kind product;
    const char *options;
    uint32_t flags;
    cl_int failure, bad_options; /* The call's error codes. */
    cl_uint device_count;        /* 0 for all of the program's. */
    const cl_device_id *devices;
    cl_uint part_count; /* Headers to compile with, or programs to link. */
    const cl_program *parts;
    const char **header_names;
    struct weft_bytes specialization;
};

cl_int weft_fail_with_log_in(const char *function, cl_int code, const struct weft_bytes *log)
{
    const char *text = weft_bytes_text(log), *line = strstr(text, "error: ");
    line = line ? line : text;
    while (line > text && line[-1] != '\n')
        line--;
    line += weft_has_prefix(line, "error: ") ? strlen("error: ") : 0;
    weft_log_failure(function, code, "%.*s", (int)strcspn(line, "\n"), line);
    return code;
}

/* An object or library that the caller releases, or null. */
static struct weft_module *linkable_module(cl_program program, cl_device_id device)
{
    weft_lock(&program->lock);
    const struct weft_program_build *build = weft_program_find_build(program, device);
    struct weft_module *module = build && build->status != CL_BUILD_IN_PROGRESS ? build->module : nullptr;
    module = module && module->kind != WEFT_MODULE_EXECUTABLE ? weft_module_retain(module) : nullptr;
    weft_unlock(&program->lock);
    return module;
}

/* `inputs` has room for two more than the job's parts, and `held` for its parts. Returns how many inputs there are. */
static uint32_t list_inputs(const struct job *job, const struct weft_program_build *build, struct weft_input *inputs,
                            struct weft_module **held)
{
    uint32_t count = 0;
    struct weft_span text = weft_span_of_bytes(&job->program->text);
    switch (job->program->origin) {
    case WEFT_FROM_SOURCE:
        inputs[count++] = (struct weft_input){WEFT_INPUT_SOURCE, nullptr, text};
        for (cl_uint i = 0; i < job->part_count; i++)
            inputs[count++] =
                (struct weft_input){WEFT_INPUT_HEADER, job->header_names[i], weft_span_of_bytes(&job->parts[i]->text)};
        break;
    case WEFT_FROM_IL:
        inputs[count++] = (struct weft_input){WEFT_INPUT_SPIRV, nullptr, text};
        inputs[count++] =
            (struct weft_input){WEFT_INPUT_SPIRV_CONSTANTS, nullptr, weft_span_of_bytes(&job->specialization)};
        break;
    case WEFT_FROM_BINARY: inputs[count++] = (struct weft_input){WEFT_INPUT_IR, nullptr, build->module->ir}; break;
    case WEFT_FROM_LINK:
        for (cl_uint i = 0; i < job->part_count; i++)
            if ((held[i] = linkable_module(job->parts[i], build->device)))
                inputs[count++] = (struct weft_input){WEFT_INPUT_IR, nullptr, held[i]->ir};
        break;
    }
    return count;
}

static enum weft_outcome make_module(const struct job *job, const struct weft_program_build *build,
                                     struct weft_module **module, struct weft_bytes *log)
{
    if (job->program->origin == WEFT_FROM_BINARY && build->module->has_info) {
        *module = weft_module_retain(build->module);
        return WEFT_DONE;
    }
    struct weft_input *inputs = calloc((size_t)job->part_count + 2, sizeof *inputs);
    struct weft_module **held = calloc((size_t)job->part_count + 1, sizeof *held);
    enum weft_outcome outcome = WEFT_OUT_OF_MEMORY;
    if (inputs && held) {
        bool compiles = job->program->origin == WEFT_FROM_SOURCE || job->program->origin == WEFT_FROM_IL;
        struct weft_request request = {
            .product = job->product,
            .wants_remarks = weft_logs(WEFT_LOG_REMARKS),
            .keeps_source = weft_wanted_checks(build->device->driver),
            .family = build->device->driver->family,
            .options = compiles ? job->options : nullptr,
            .inputs = inputs,
            .input_count = list_inputs(job, build, inputs, held),
        };
        outcome = weft_ask_for_module(&request, compiles && job->flags & WEFT_BUILD_DEBUG, module, log);
    }
    for (cl_uint i = 0; held && i < job->part_count; i++)
        weft_module_release(held[i]);
    free(held);
    free(inputs);
    return outcome;
}

static bool suits_device(const struct weft_module *module, const struct weft_device *device, struct weft_bytes *log)
{
    for (uint32_t i = 0; i < module->info.kernel_count; i++) {
        const struct weft_kernel_info *kernel = &module->info.kernels[i];
        uint32_t size = kernel->required_sub_group_size;
        if (size && (size & (size - 1) || !(size & device->sub_group_sizes))) {
            weft_bytes_printf(log, "error: '%s' requires sub-groups of %u, which the device lacks\n", kernel->name,
                              size);
            return false;
        }
    }
    return true;
}

static cl_int code_of(enum weft_outcome outcome, cl_int refusal, const struct weft_bytes *log)
{
    if (outcome == WEFT_OUT_OF_MEMORY)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for the build");
    return outcome == WEFT_DONE ? CL_SUCCESS : weft_fail_with_log(refusal, log);
}

static cl_int check_options(struct job *job, struct weft_bytes *log)
{
    struct weft_options options = {};
    enum weft_outcome outcome = weft_parse_options(job->options, job->program->origin == WEFT_FROM_LINK, &options, log);
    weft_bytes_free(&options.clang_arguments);
    job->flags = options.flags;
    if (options.creates_library)
        job->product = WEFT_MODULE_LIBRARY;
    return code_of(outcome, job->bad_options, log);
}

static cl_int make_result(struct job *job, const struct weft_program_build *build, struct weft_program_build *result)
{
    if (job->options && !(result->options = strdup(job->options)))
        return code_of(WEFT_OUT_OF_MEMORY, job->failure, nullptr);
    cl_int code = check_options(job, &result->log);
    if (code == CL_SUCCESS)
        code = code_of(make_module(job, build, &result->module, &result->log), job->failure, &result->log);
    if (code != CL_SUCCESS || job->product != WEFT_MODULE_EXECUTABLE)
        return code;
    if (!suits_device(result->module, build->device->driver, &result->log))
        return weft_fail_with_log(job->failure, &result->log);
    return weft_instance_create(build->device, result->module, &result->instance);
}

static cl_int build_for_device(struct job *job, struct weft_program_build *build)
{
    struct weft_program_build result = {.device = build->device};
    cl_int code = make_result(job, build, &result);
    result.status = code == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (code != CL_SUCCESS) {
        /* The application's binary is all that another attempt could start from. */
        weft_module_release(result.module);
        result.module = job->program->origin == WEFT_FROM_BINARY ? weft_module_retain(build->module) : nullptr;
    }
    weft_lock(&job->program->lock);
    struct weft_program_build old = *build;
    build->status = result.status;
    build->options = result.options;
    build->log = result.log;
    build->module = result.module;
    build->instance = result.instance;
    weft_unlock(&job->program->lock);
    weft_program_build_clear(&old);
    return code;
}

static bool is_wanted(const struct job *job, const struct weft_program_build *build)
{
    for (cl_uint i = 0; i < job->device_count; i++)
        if (weft_program_find_build(job->program, job->devices[i]) == build)
            return true;
    /* What is built for a device serves its sub-devices too. */
    for (cl_device_id above = build->device->parent; above; above = above->parent)
        for (cl_uint i = 0; i < job->device_count; i++)
            if (job->devices[i] == above)
                return true;
    return !job->devices;
}

static cl_int begin(struct job *job)
{
    cl_program program = job->program;
    cl_int code = CL_SUCCESS;
    weft_lock(&program->lock);
    weft_bytes_append(&job->specialization, program->specialization.data, program->specialization.size);
    if (program->is_building)
        code = weft_fail(CL_INVALID_OPERATION, "the program is already being built");
    else if (program->kernel_count)
        code = weft_fail(CL_INVALID_OPERATION, "the program still has kernels");
    else if (job->specialization.failed)
        code = code_of(WEFT_OUT_OF_MEMORY, job->failure, nullptr);
    else
        program->is_building = true;
    for (cl_uint i = 0; code == CL_SUCCESS && i < program->device_count; i++)
        if (is_wanted(job, &program->builds[i]))
            program->builds[i].status = CL_BUILD_IN_PROGRESS;
    weft_unlock(&program->lock);
    return code;
}

static cl_int run(struct job *job, build_callback notify, void *data)
{
    cl_program program = weft_retain(job->program);
    cl_int code = begin(job);
    if (code == CL_SUCCESS) {
        for (cl_uint i = 0; i < program->device_count; i++) {
            cl_int own = is_wanted(job, &program->builds[i]) ? build_for_device(job, &program->builds[i]) : CL_SUCCESS;
            code = code == CL_SUCCESS ? own : code;
        }
        weft_lock(&program->lock);
        program->is_building = false;
        weft_unlock(&program->lock);
        if (notify && (code == CL_SUCCESS || code == job->failure))
            notify(program, data);
    }
    weft_bytes_free(&job->specialization);
    weft_release(program);
    return code;
}

static cl_int check_callback(build_callback notify, const void *data)
{
    return !notify && data ? weft_fail(CL_INVALID_VALUE, "user_data is given without a callback") : CL_SUCCESS;
}

static cl_int check_call(const struct job *job, build_callback notify, const void *data)
{
    if (!weft_is(job->program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    cl_int code = weft_check_program_devices(job->program->context, job->device_count, job->devices);
    for (cl_uint i = 0; code == CL_SUCCESS && i < job->device_count; i++)
        if (!weft_program_find_build(job->program, job->devices[i]))
            code = weft_fail(CL_INVALID_DEVICE, "device %u is not one of the program's", i);
    return code == CL_SUCCESS ? check_callback(notify, data) : code;
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                      build_callback notify, void *data)
{
    struct job job = {
        .program = program,
        .product = WEFT_MODULE_EXECUTABLE,
        .options = options,
        .failure = CL_BUILD_PROGRAM_FAILURE,
        .bad_options = CL_INVALID_BUILD_OPTIONS,
        .device_count = device_count,
        .devices = devices,
    };
    cl_int code = check_call(&job, notify, data);
    if (code != CL_SUCCESS)
        return code;
    if (program->origin == WEFT_FROM_LINK)
        return weft_fail(CL_INVALID_OPERATION, "a program from clLinkProgram cannot be built");
    return run(&job, notify, data);
}

static cl_int check_headers(cl_uint count, const cl_program *headers, const char **names)
{
    if (!count != !headers || !count != !names)
        return weft_fail(CL_INVALID_VALUE, "num_input_headers and the lists of headers disagree");
    for (cl_uint i = 0; i < count; i++) {
        if (!weft_is(headers[i], WEFT_PROGRAM))
            return weft_invalid(WEFT_PROGRAM);
        if (!names[i])
            return weft_fail(CL_INVALID_VALUE, "header %u has no name", i);
        if (headers[i]->origin != WEFT_FROM_SOURCE)
            return weft_fail(CL_INVALID_OPERATION, "header %u has no source", i);
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *headers, const char **header_names,
                        build_callback notify, void *data)
{
    struct job job = {
        .program = program,
        .product = WEFT_MODULE_OBJECT,
        .options = options,
        .failure = CL_COMPILE_PROGRAM_FAILURE,
        .bad_options = CL_INVALID_COMPILER_OPTIONS,
        .device_count = device_count,
        .devices = devices,
        .part_count = header_count,
        .parts = headers,
        .header_names = header_names,
    };
    cl_int code = check_call(&job, notify, data);
    if (code == CL_SUCCESS && program->origin == WEFT_FROM_SOURCE)
        code = check_headers(header_count, headers, header_names);
    if (code != CL_SUCCESS)
        return code;
    if (program->origin != WEFT_FROM_SOURCE && program->origin != WEFT_FROM_IL)
        return weft_fail(CL_INVALID_OPERATION, "the program has neither source nor IL");
    return run(&job, notify, data);
}

/* Leaves in `devices` those that every input has an object or library for. Any other must have none. */
static cl_int choose_link_devices(struct job *job, cl_device_id *devices)
{
    for (cl_uint d = 0; d < job->program->device_count; d++) {
        cl_device_id device = job->program->builds[d].device;
        cl_uint ready = 0;
        for (cl_uint i = 0; i < job->part_count; i++) {
            struct weft_module *module = linkable_module(job->parts[i], device);
            ready += module != nullptr;
            weft_module_release(module);
        }
        if (ready && ready < job->part_count)
            return weft_fail(CL_INVALID_OPERATION, "only some of the programs are compiled for device %u", d);
        if (ready)
            devices[job->device_count++] = device;
    }
    job->devices = devices;
    return job->device_count ? CL_SUCCESS
                             : weft_fail(CL_INVALID_OPERATION, "none of the programs is an object or a library");
}

static cl_int check_link(cl_context context, cl_uint device_count, const cl_device_id *devices, cl_uint input_count,
                         const cl_program *inputs)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    if (!input_count || !inputs)
        return weft_fail(CL_INVALID_VALUE, "no program is given");
    for (cl_uint i = 0; i < input_count; i++)
        if (!weft_is(inputs[i], WEFT_PROGRAM))
            return weft_invalid(WEFT_PROGRAM);
    return weft_check_program_devices(context, device_count, devices);
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, build_callback notify, void *data,
                         cl_int *error)
{
    cl_int code = check_link(context, device_count, devices, input_count, inputs);
    if (code != CL_SUCCESS || (code = check_callback(notify, data)) != CL_SUCCESS)
        return weft_null_with(error, code);
    device_count = devices ? device_count : context->device_count;
    struct job job = {
        .program = weft_program_create(context, WEFT_FROM_LINK, device_count, devices ? devices : context->devices),
        .product = WEFT_MODULE_EXECUTABLE,
        .options = options,
        .failure = CL_LINK_PROGRAM_FAILURE,
        .bad_options = CL_INVALID_LINKER_OPTIONS,
        .part_count = input_count,
        .parts = inputs,
    };
    cl_device_id *chosen = calloc(device_count, sizeof *chosen);
    code =
        job.program && chosen ? choose_link_devices(&job, chosen) : code_of(WEFT_OUT_OF_MEMORY, job.failure, nullptr);
    if (code == CL_SUCCESS)
        code = run(&job, notify, data);
    free(chosen);
    /* A link that failed still gives a program, which holds the log. */
    cl_program program = weft_created(job.program, code == CL_LINK_PROGRAM_FAILURE ? CL_SUCCESS : code, nullptr);
    weft_null_with(error, code);
    return program;
}
