/* Creating programs, and their lifetimes. */
#include "CL/instance.h"
#include "CL/program.h"
#include "common/compiler_process.h"
#include "common/extensions.h"
#include "common/spirv_environment.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

void weft_program_build_clear(struct weft_program_build *build)
{
    weft_instance_destroy(build->instance);
    weft_module_release(build->module);
    weft_bytes_free(&build->log);
    free(build->options);
}

static void destroy(void *object)
{
    cl_program program = object;
    for (cl_uint i = 0; i < program->device_count; i++) {
        weft_program_build_clear(&program->builds[i]);
        weft_release(program->builds[i].device);
    }
    free(program->builds);
    weft_bytes_free(&program->text);
    weft_bytes_free(&program->specialization);
    weft_release(program->context);
    free(program);
}

cl_program weft_program_create(cl_context context, enum weft_program_origin origin, cl_uint device_count,
                               const cl_device_id *devices)
{
    cl_program program = weft_object_create(sizeof *program, WEFT_PROGRAM, destroy);
    if (!program)
        return nullptr;
    program->context = weft_retain(context);
    program->origin = origin;
    program->builds = calloc(device_count, sizeof *program->builds);
    if (!program->builds) {
        weft_release(program);
        return nullptr;
    }
    program->device_count = device_count;
    for (cl_uint i = 0; i < device_count; i++)
        program->builds[i] = (struct weft_program_build){.device = weft_retain(devices[i]), .status = CL_BUILD_NONE};
    return program;
}

struct weft_program_build *weft_program_find_build(cl_program program, cl_device_id device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < program->device_count; i++)
            if (program->builds[i].device == device)
                return &program->builds[i];
    return nullptr;
}

struct weft_instance *weft_program_instance(cl_program program, cl_device_id device)
{
    struct weft_program_build *build = weft_program_find_build(program, device);
    while (build && !build->instance)
        build = weft_program_find_build(program, build->device->parent);
    return build ? build->instance : nullptr;
}

cl_int weft_program_attach_kernel(cl_program program)
{
    bool is_executable = false;
    weft_lock(&program->lock);
    for (cl_uint i = 0; i < program->device_count && !program->is_building; i++)
        is_executable |= program->builds[i].instance != nullptr;
    program->kernel_count += is_executable;
    weft_unlock(&program->lock);
    return is_executable ? CL_SUCCESS : weft_fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

void weft_program_detach_kernel(cl_program program)
{
    weft_lock(&program->lock);
    program->kernel_count--;
    weft_unlock(&program->lock);
}

cl_int weft_check_program_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return weft_fail(CL_INVALID_VALUE, "num_devices and device_list disagree");
    for (cl_uint i = 0; i < count; i++)
        if (!weft_is(devices[i], WEFT_DEVICE) || weft_context_device_index(context, devices[i]) < 0)
            return weft_fail(CL_INVALID_DEVICE, "device %u is not one of the context's", i);
    return CL_SUCCESS;
}

static cl_program finish_text(cl_program program, cl_int *error)
{
    if (program && !program->text.failed)
        return weft_created(program, CL_SUCCESS, error);
    return weft_created(program, weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for the program"), error);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (!count || !strings)
        return weft_fail_null(error, CL_INVALID_VALUE, "no source is given");
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return weft_fail_null(error, CL_INVALID_VALUE, "string %u is NULL", i);
    cl_program program = weft_program_create(context, WEFT_FROM_SOURCE, context->device_count, context->devices);
    /* A length often counts the terminator, or a whole buffer that a file with CRLF did not fill. */
    for (cl_uint i = 0; program && i < count; i++)
        weft_bytes_append(&program->text, strings[i],
                          strnlen(strings[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX / 2));
    return finish_text(program, error);
}

static bool takes_il(cl_context context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (weft_has_extension(context->devices[i]->driver->family, "cl_khr_il_program"))
            return true;
    return false;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (!takes_il(context))
        return weft_fail_null(error, CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
    const char *fault = il && length ? weft_spirv_check_header((struct weft_span){il, length}) : "no module is given";
    if (fault)
        return weft_fail_null(error, CL_INVALID_VALUE, "%s", fault);
    cl_program program = weft_program_create(context, WEFT_FROM_IL, context->device_count, context->devices);
    if (program)
        weft_bytes_append(&program->text, il, length);
    return finish_text(program, error);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void *value)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    if (!takes_il(program->context))
        return weft_fail(CL_INVALID_OPERATION, "no device of the context takes SPIR-V");
    if (program->origin != WEFT_FROM_IL)
        return weft_fail(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    size_t expected = weft_spirv_constant_size(weft_span_of_bytes(&program->text), id);
    if (!expected)
        return weft_fail(CL_INVALID_SPEC_ID, "the module has no specialisation constant %u", id);
    uint64_t bits = 0;
    if (!value || size != expected || size > sizeof bits)
        return weft_fail(CL_INVALID_VALUE, "constant %u needs a value of %zu bytes", id, expected);
    memcpy(&bits, value, size);

    /* A copy without any earlier value of this constant replaces the list, which a failure thus leaves whole. */
    weft_lock(&program->lock);
    struct weft_bytes constants = {};
    for (struct weft_reader old = {.rest = weft_span_of_bytes(&program->specialization)}; old.rest.size;) {
        uint32_t old_id = weft_get_u32(&old);
        uint64_t old_bits = weft_get_u64(&old);
        if (old_id != id) {
            weft_put_u32(&constants, old_id);
            weft_put_u64(&constants, old_bits);
        }
    }
    weft_put_u32(&constants, id);
    weft_put_u64(&constants, le64toh(bits));
    bool failed = constants.failed;
    weft_bytes_free(failed ? &constants : &program->specialization);
    if (!failed)
        program->specialization = constants;
    weft_unlock(&program->lock);
    return failed ? weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for the constant") : CL_SUCCESS;
}

static cl_int open_binary(struct weft_program_build *build, const unsigned char *binary, size_t length)
{
    if (!binary || !length)
        return weft_fail(CL_INVALID_VALUE, "a binary is empty");
    /* Without a compiler, it is the build that fails. */
    struct weft_bytes log = {};
    struct weft_digest compiler;
    weft_find_compiler(&compiler, &log);
    log.size = 0;
    enum weft_outcome outcome =
        weft_module_open((struct weft_span){(const char *)binary, length}, compiler, &build->module, &log);
    cl_int code = CL_SUCCESS;
    if (outcome == WEFT_OUT_OF_MEMORY)
        code = weft_fail(CL_OUT_OF_HOST_MEMORY, "there is no memory for the binary");
    else if (outcome == WEFT_REFUSED)
        code = weft_fail_with_log(CL_INVALID_BINARY, &log);
    weft_bytes_free(&log);
    return code;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (!device_count)
        return weft_fail_null(error, CL_INVALID_VALUE, "no device is given");
    cl_int code = weft_check_program_devices(context, device_count, devices);
    if (code != CL_SUCCESS)
        return weft_null_with(error, code);
    if (!lengths || !binaries)
        return weft_fail_null(error, CL_INVALID_VALUE, "lengths or binaries is NULL");
    cl_program program = weft_program_create(context, WEFT_FROM_BINARY, device_count, devices);
    if (!program)
        return finish_text(nullptr, error);
    for (cl_uint i = 0; i < device_count; i++) {
        cl_int status = open_binary(&program->builds[i], binaries[i], lengths[i]);
        if (statuses)
            statuses[i] = status;
        code = code == CL_SUCCESS ? status : code;
    }
    return weft_created(program, code, error);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                             const char *names, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    cl_int code = weft_check_program_devices(context, device_count, devices);
    if (code != CL_SUCCESS)
        return weft_null_with(error, code);
    return weft_fail_null(error, CL_INVALID_VALUE, "no device has a built-in kernel named '%s'", names ? names : "");
}

cl_int clRetainProgram(cl_program program)
{
    return weft_api_retain(program, WEFT_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return weft_api_release(program, WEFT_PROGRAM);
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK *notify)(cl_program, void *),
                                   [[maybe_unused]] void *data)
{
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    if (!notify)
        return weft_fail(CL_INVALID_VALUE, "the callback is NULL");
    return weft_fail(CL_INVALID_OPERATION, "no device runs destructors of program-scope variables");
}

cl_int clUnloadCompiler(void)
{
    weft_dismiss_compilers();
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return weft_is(platform, WEFT_PLATFORM) ? clUnloadCompiler() : weft_invalid(WEFT_PLATFORM);
}
