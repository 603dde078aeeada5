/* weftc as an offline compiler. */
#include "common/extensions.h"
#include "llvmopencl/build.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/gpu/gpu.h"
#include "llvmopencl/machine.h"
#include "llvmopencl/passes.h"
#include "llvmopencl/program/program.h"
#include "pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    const struct weftc_arguments *arguments;
    struct weft_unit unit;
    struct weft_request request;
    struct weft_program_info program;
    struct weft_bytes output;
    LLVMModuleRef earlier_kernels; /* For PTX. */
};

static bool is_spirv(struct weft_span data)
{
    return data.size >= 4 &&
           (memcmp(data.data, "\x03\x02\x23\x07", 4) == 0 || memcmp(data.data, "\x07\x23\x02\x03", 4) == 0);
}

/* What this allocates is needed until weftc exits. */
static bool read_input(struct job *job, const char *path, struct weft_input *input)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    int file = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct weft_bytes contents = {};
    if (file < 0 || !weft_bytes_read_file(&contents, file, (size_t)WEFT_MAX_SOURCE_MIB << 20))
        return errno == EFBIG
                   ? weft_unit_error(&job->unit, "'%s' is larger than the limit of %d MiB", path, WEFT_MAX_SOURCE_MIB)
                   : weft_unit_error(&job->unit, "cannot read '%s': %s", path, strerror(errno));
    close(file);
    *input = (struct weft_input){WEFT_INPUT_SOURCE, is_standard_input ? "" : path, weft_span_of_bytes(&contents)};
    if (is_spirv(input->data)) {
        input->kind = WEFT_INPUT_SPIRV;
    } else if (weft_looks_like_binary(input->data)) {
        struct weft_module *module;
        if (weft_module_open(input->data, job->request.compiler, &module, &job->unit.log) != WEFT_DONE)
            return false;
        *input = (struct weft_input){WEFT_INPUT_IR, path, module->ir};
    }
    return true;
}

static bool read_textual_ir(struct weft_unit *unit, const struct weft_input *input)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(input->data.data, input->data.size, input->name, true);
    char *error = nullptr;
    if (LLVMParseIRInContext2(unit->context, buffer, &unit->module, &error))
        weft_bytes_printf(&unit->log, "%s", error);
    LLVMDisposeMessage(error);
    LLVMDisposeMemoryBuffer(buffer);
    return unit->module && weft_unit_verify(unit, "reading it");
}

static bool build(struct job *job)
{
    const struct weftc_arguments *arguments = job->arguments;
    struct weft_input *inputs = weft_allocate(arguments->file_count, sizeof *inputs);
    const char *folder = getcwd(nullptr, 0);
    job->request = (struct weft_request){
        .product = arguments->module_kind,
        .wants_remarks = arguments->wants_remarks,
        .keeps_source = arguments->spec.assumptions & WEFT_ANY_CHECK,
        .family = weft_is_gpu_target(arguments->target) ? WEFT_ON_GPU : WEFT_ON_CPU,
        .options = weft_bytes_text(&arguments->build_options),
        .folder = folder ? folder : "",
        .debug_path = "",
        .inputs = inputs,
        .input_count = arguments->file_count,
    };
    weft_identify_compiler("/proc/self/exe", &job->request.compiler);
    for (unsigned i = 0; i < arguments->file_count; i++)
        if (!read_input(job, arguments->files[i], &inputs[i]))
            return false;
    const char *suffix = strrchr(inputs->name, '.');
    if (arguments->file_count == 1 && suffix && strcmp(suffix, ".ll") == 0)
        return read_textual_ir(&job->unit, inputs);
    if (arguments->output != WEFTC_IR && arguments->output != WEFTC_PORTABLE_IR && !arguments->prints_after_all)
        LLVMContextSetDiscardValueNames(job->unit.context, true);
    struct weft_influences influences = {};
    return weft_build_module(&job->unit, &job->request, &influences) &&
           (!arguments->verifies || weft_unit_verify(&job->unit, "the front end"));
}

static void describe_kernel(const struct weft_kernel_info *kernel, struct weft_bytes *text)
{
    static const char *const kinds[] = {"value", "global", "constant", "local", "image", "sampler", "pipe", "queue"};
    weft_bytes_printf(text, "kernel %s%s%s\n", kernel->name, *kernel->attributes ? " " : "", kernel->attributes);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        weft_bytes_printf(text, "  %s %s: %s, offset %u, size %u%s\n", argument->type_name, argument->name,
                          kinds[argument->kind], argument->offset, argument->size,
                          argument->may_write ? ", may be written" : "");
    }
    if (kernel->local_memory_size)
        weft_bytes_printf(text, "  local variables: %" PRIu64 " bytes\n", kernel->local_memory_size);
    if (kernel->uses_sub_groups)
        weft_bytes_printf(text, "  uses sub-groups\n");
}

static void describe_program(const struct weft_program_info *program, struct weft_bytes *text)
{
    for (uint32_t i = 0; i < program->kernel_count; i++)
        describe_kernel(&program->kernels[i], text);
    for (uint32_t i = 0; i < program->variable_count; i++)
        weft_bytes_printf(text, "variable %s: offset %" PRIu64 ", size %" PRIu64 "\n", program->variables[i].name,
                          program->variables[i].offset, program->variables[i].size);
}

/* The assembler takes one module to a file, so the kernels are put together before code is made for the last. */
static bool gather_ptx(struct job *job, bool is_last)
{
    struct weft_unit *unit = &job->unit;
    if (job->earlier_kernels && LLVMLinkModules2(unit->module, job->earlier_kernels))
        return false;
    job->earlier_kernels = is_last ? nullptr : LLVMCloneModule(unit->module);
    return !is_last || weft_generate_code(unit, LLVMAssemblyFile, &job->output);
}

/* `kernel` is null for passes that need none. */
static bool compile_kernel(struct job *job, const struct weft_kernel_info *kernel, bool keeps_program)
{
    struct weft_unit *unit = &job->unit;
    LLVMModuleRef program = unit->module;
    if (keeps_program)
        unit->module = LLVMCloneModule(program);
    unit->kernel = kernel;
    unit->spec = job->arguments->spec;
    bool succeeded = weft_select_target(unit, job->arguments->target) && weftc_run_pipeline(unit, job->arguments);
    if (succeeded && job->arguments->output == WEFTC_IR)
        weftc_put_ir(unit, &job->output);
    else if (succeeded && job->arguments->output == WEFTC_ASSEMBLY && unit->for_gpu)
        succeeded = gather_ptx(job, !keeps_program);
    else if (succeeded && job->arguments->output == WEFTC_ASSEMBLY)
        succeeded = weft_generate_code(unit, LLVMAssemblyFile, &job->output);
    else if (succeeded && job->arguments->output == WEFTC_SHARED_OBJECT)
        succeeded = weft_generate_shared_object(unit, &job->output);
    if (keeps_program) {
        LLVMDisposeModule(unit->module);
        unit->module = program;
    }
    LLVMDisposeTargetMachine(unit->machine);
    unit->machine = nullptr;
    return succeeded;
}

static const struct weft_kernel_info *named_kernel(const struct job *job)
{
    const struct weft_kernel_info *kernel = weft_find_kernel(&job->program, job->arguments->kernel);
    return kernel ? kernel : weft_find_internal_kernel(&job->program, job->arguments->kernel);
}

static bool compile_kernels(struct job *job)
{
    const struct weftc_arguments *arguments = job->arguments;
    const struct weft_program_info *program = &job->program;
    if (arguments->output == WEFTC_SHARED_OBJECT && weft_is_gpu_target(arguments->target))
        return weft_unit_error(&job->unit, "a GPU has no shared objects: use --emit asm");
    if (arguments->kernel)
        return compile_kernel(job, named_kernel(job), false);
    /* Hand-written IR lacks the metadata that marks a kernel as the application's. */
    uint32_t count = program->kernel_count ? program->kernel_count : program->internal_kernel_count;
    if (arguments->passes && !count)
        return compile_kernel(job, nullptr, false);
    if (arguments->output == WEFTC_SHARED_OBJECT && count != 1)
        return weft_unit_error(&job->unit, "a shared object holds one kernel: name it with --kernel");
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < count; i++)
        succeeded = compile_kernel(job, &program->kernels[i], i + 1 < count);
    return succeeded;
}

static bool make_output(struct job *job)
{
    const struct weftc_arguments *arguments = job->arguments;
    if (arguments->output == WEFTC_BINARY && !weft_write_binary(&job->unit, &job->request, &job->output))
        return false;
    if (arguments->output == WEFTC_PORTABLE_IR)
        weftc_put_ir(&job->unit, &job->output);
    if (arguments->module_kind != WEFT_MODULE_EXECUTABLE && !arguments->passes)
        return true;
    if (!weft_reflect(&job->unit, &job->program))
        return false;
    if (arguments->kernel && !named_kernel(job))
        return weft_unit_error(&job->unit, "the program has no kernel named '%s'", arguments->kernel);
    if (arguments->output == WEFTC_INFO)
        describe_program(&job->program, &job->output);
    bool needs_code = arguments->output == WEFTC_IR || arguments->output == WEFTC_ASSEMBLY ||
                      arguments->output == WEFTC_SHARED_OBJECT || arguments->wants_remarks;
    return !needs_code || compile_kernels(job);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Nothing is opened until all has gone well, so that a failed build leaves an earlier output as it was. */
static bool write_output(struct job *job)
{
    const char *path = job->arguments->output_path;
    bool is_standard_output = !path || strcmp(path, "-") == 0;
    if (job->output.failed)
        return weft_unit_error(&job->unit, "the compiler ran out of memory");
    for (unsigned i = 0; !is_standard_output && i < job->arguments->file_count; i++)
        if (is_same_file(path, job->arguments->files[i]))
            return weft_unit_error(&job->unit, "the output would overwrite the input '%s'", job->arguments->files[i]);
    int file = is_standard_output ? STDOUT_FILENO : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return (file >= 0 && weft_write_file(file, weft_span_of_bytes(&job->output)) && close(file) == 0) ||
           weft_unit_error(&job->unit, "cannot write '%s': %s", is_standard_output ? "-" : path, strerror(errno));
}

/* A binary serves every target, so nothing else would notice a wrong one. */
static bool check_target(struct weft_unit *unit, const char *target)
{
    unit->module = LLVMModuleCreateWithNameInContext("", unit->context);
    if (!weft_select_target(unit, target))
        return false;
    LLVMDisposeModule(unit->module);
    LLVMDisposeTargetMachine(unit->machine);
    unit->module = nullptr;
    unit->machine = nullptr;
    unit->for_gpu = false;
    return true;
}

int weftc_compile(const struct weftc_arguments *arguments)
{
    struct job job = {.arguments = arguments};
    weft_unit_create(&job.unit);
    job.unit.wants_remarks = arguments->wants_remarks;
    job.unit.wants_timing = arguments->wants_timing;
    job.unit.verifies = arguments->verifies;
    bool succeeded = check_target(&job.unit, arguments->target) && build(&job) && make_output(&job) &&
                     (arguments->output == WEFTC_NOTHING || write_output(&job));
    fputs(weft_bytes_text(&job.unit.log), stderr);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
