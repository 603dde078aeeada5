#include "llvmopencl/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void weft_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void *weft_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        weft_give_up("the compiler ran out of memory");
    return memory;
}

char *weft_copy_text(const char *text, size_t length)
{
    char *copy = weft_allocate(length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

bool weft_unit_error(struct weft_unit *unit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_bytes_printf(&unit->log, "error: ");
    weft_bytes_vprintf(&unit->log, format, arguments);
    weft_bytes_printf(&unit->log, "\n");
    va_end(arguments);
    unit->has_failed = true;
    return false;
}

void weft_unit_remark(struct weft_unit *unit, LLVMValueRef instruction, const char *format, ...)
{
    if (!unit->wants_remarks)
        return;
    struct weft_bytes line = {};
    if (instruction && LLVMGetDebugLocLine(instruction)) {
        unsigned length;
        const char *file = LLVMGetDebugLocFilename(instruction, &length);
        weft_bytes_printf(&line, "%.*s:%u:%u: ", (int)length, file, LLVMGetDebugLocLine(instruction),
                          LLVMGetDebugLocColumn(instruction));
    }
    weft_bytes_printf(&line, "remark: %s: ", unit->kernel ? unit->kernel->name : "program");
    va_list arguments;
    va_start(arguments, format);
    weft_bytes_vprintf(&line, format, arguments);
    va_end(arguments);
    weft_bytes_printf(&line, "\n");
    /* Inlining and unrolling make many instructions of one place in the source. */
    if (!strstr(weft_bytes_text(&unit->log), weft_bytes_text(&line)))
        weft_bytes_append(&unit->log, line.data, line.size);
    weft_bytes_free(&line);
}

double weft_unit_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void weft_unit_log_time(struct weft_unit *unit, const char *step, double start)
{
    if (unit->wants_timing)
        weft_bytes_printf(&unit->log, "%9.2f ms  %.100s\n", weft_unit_clock() - start, step);
}

bool weft_unit_run_llvm(struct weft_unit *unit, const char *pipeline)
{
    return weft_unit_run_llvm_on(unit, nullptr, pipeline);
}

bool weft_unit_run_llvm_on(struct weft_unit *unit, LLVMValueRef function, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, pipeline, unit->machine, options)
                                  : LLVMRunPasses(unit->module, pipeline, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        weft_unit_error(unit, "%s", message);
        LLVMDisposeErrorMessage(message);
    }
    return !unit->has_failed;
}

bool weft_unit_verify(struct weft_unit *unit, const char *after)
{
    char *message = nullptr;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        weft_unit_error(unit, "the IR is invalid after %s: %s", after, message);
    LLVMDisposeMessage(message);
    return !unit->has_failed;
}

bool weft_unit_run_pass(struct weft_unit *unit, const struct weft_pass *pass)
{
    double start = unit->wants_timing ? weft_unit_clock() : 0;
    bool succeeded = pass->run(unit) && !unit->has_failed;
    weft_unit_log_time(unit, pass->name, start);
    return succeeded && (!unit->verifies || weft_unit_verify(unit, pass->name));
}

bool weft_unit_run_passes(struct weft_unit *unit, const struct weft_pass *passes)
{
    for (const struct weft_pass *pass = passes; pass->name; pass++)
        if (!weft_unit_run_pass(unit, pass))
            return false;
    return true;
}

/* LLVM's warnings are about its own optimisations, and mean nothing to a kernel's author. */
static void log_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unit)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    weft_unit_error(unit, "%s", message);
    LLVMDisposeMessage(message);
}

void weft_unit_create(struct weft_unit *unit)
{
    unit->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(unit->context, log_diagnostic, unit);
}

void weft_unit_destroy(struct weft_unit *unit)
{
    if (unit->module)
        LLVMDisposeModule(unit->module);
    if (unit->machine)
        LLVMDisposeTargetMachine(unit->machine);
    LLVMContextDispose(unit->context);
    weft_bytes_free(&unit->log);
}
