#include "llvmopencl/build.h"

#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/gpu/gpu.h"
#include "llvmopencl/passes.h"
#include "llvmopencl/program/program.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <string.h>

static LLVMMemoryBufferRef view(struct weft_span data)
{
    return LLVMCreateMemoryBufferWithMemoryRange(data.data, data.size, "", false);
}

static LLVMModuleRef read_ir(struct weft_unit *unit, struct weft_span ir)
{
    LLVMMemoryBufferRef buffer = view(ir);
    LLVMModuleRef module = nullptr;
    LLVMParseBitcodeInContext2(unit->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

/* Takes over `module`, which is null if making it failed. */
static bool add_module(struct weft_unit *unit, LLVMModuleRef module)
{
    if (!module)
        return false;
    if (!unit->module)
        unit->module = module;
    else if (LLVMLinkModules2(unit->module, module))
        return false;
    return !unit->has_failed;
}

static bool add_input(struct weft_unit *unit, const struct weft_request *request, const struct weft_input *input,
                      const struct weft_options *options, struct weft_influences *influences)
{
    if (input->kind != WEFT_INPUT_IR && input->data.size > (size_t)WEFT_MAX_SOURCE_MIB << 20)
        return weft_unit_error(unit, "the program is larger than the limit of %d MiB", WEFT_MAX_SOURCE_MIB);
    switch (input->kind) {
    case WEFT_INPUT_SOURCE: return add_module(unit, weft_compile_opencl_c(unit, request, input, options, influences));
    case WEFT_INPUT_SPIRV: return add_module(unit, weft_compile_spirv(unit, request, input, options));
    case WEFT_INPUT_IR: return add_module(unit, read_ir(unit, input->data));
    default: return true;
    }
}

bool weft_build_module(struct weft_unit *unit, const struct weft_request *request, struct weft_influences *influences)
{
    double start = weft_unit_clock();
    struct weft_options options = {};
    if (request->keeps_source)
        LLVMContextSetDiscardValueNames(unit->context, false);
    bool succeeded = weft_parse_options(request->options, false, &options, &unit->log) == WEFT_DONE;
    for (uint32_t i = 0; succeeded && i < request->input_count; i++)
        succeeded = add_input(unit, request, &request->inputs[i], &options, influences);
    weft_bytes_free(&options.clang_arguments);
    weft_unit_log_time(unit, "front end", start);
    if (succeeded && !unit->module)
        return weft_unit_error(unit, "there is nothing to build");
    return succeeded && (request->product != WEFT_MODULE_EXECUTABLE || weft_unit_run_passes(unit, weft_program_passes));
}

bool weft_write_binary(struct weft_unit *unit, const struct weft_request *request, struct weft_bytes *binary)
{
    double start = weft_unit_clock();
    bool is_executable = request->product == WEFT_MODULE_EXECUTABLE;
    struct weft_program_info info = {};
    if (!is_executable || weft_reflect(unit, &info)) {
        LLVMMemoryBufferRef ir = LLVMWriteBitcodeToMemoryBuffer(unit->module);
        weft_put_binary(binary, request->product, (struct weft_span){LLVMGetBufferStart(ir), LLVMGetBufferSize(ir)},
                        is_executable ? &info : nullptr, request->compiler);
        LLVMDisposeMemoryBuffer(ir);
    }
    weft_program_info_free(&info);
    weft_unit_log_time(unit, "writing the binary", start);
    return !unit->has_failed && !binary->failed;
}

/* Only the bodies that the kernel needs are ever read. */
static bool open_variant(struct weft_unit *unit, const struct weft_request *request, struct weft_kernel_info *kernel)
{
    const struct weft_input *ir = weft_find_input(request, WEFT_INPUT_IR);
    const struct weft_input *info = weft_find_input(request, WEFT_INPUT_KERNEL_INFO);
    const struct weft_input *spec = weft_find_input(request, WEFT_INPUT_VARIANT_SPEC);
    if (!ir || !info || !spec || spec->data.size != sizeof unit->spec)
        return weft_unit_error(unit, "the request for machine code is incomplete");
    memcpy(&unit->spec, spec->data.data, sizeof unit->spec);
    struct weft_reader reader = {.rest = info->data};
    weft_get_kernel_info(&reader, kernel);
    unit->kernel = kernel;
    if (reader.failed || unit->spec.known_word_count > WEFT_MAX_KNOWN_WORDS)
        return weft_unit_error(unit, "the request for machine code is malformed");
    if (unit->spec.assumptions & WEFT_ANY_CHECK)
        LLVMContextSetDiscardValueNames(unit->context, false);
    return !LLVMGetBitcodeModuleInContext2(unit->context, view(ir->data), &unit->module);
}

static bool make_code(struct weft_unit *unit, const struct weft_request *request, struct weft_bytes *product)
{
    bool succeeded = weft_select_target(unit, request->target);
    for (const struct weft_stage *stage = weft_stages_of(unit); succeeded && stage->name; stage++)
        succeeded = weft_unit_run_passes(unit, stage->passes);
    return succeeded && (unit->for_gpu ? weft_generate_ptx(unit, product) : weft_generate_shared_object(unit, product));
}

bool weft_make_product(struct weft_unit *unit, const struct weft_request *request, struct weft_influences *influences,
                       struct weft_bytes *product)
{
    unit->wants_remarks = request->wants_remarks;
    if (request->product <= WEFT_MODULE_EXECUTABLE)
        return weft_build_module(unit, request, influences) && weft_write_binary(unit, request, product);
    struct weft_kernel_info kernel = {};
    bool succeeded = open_variant(unit, request, &kernel) && make_code(unit, request, product);
    unit->kernel = nullptr;
    weft_kernel_info_free(&kernel);
    return succeeded;
}
