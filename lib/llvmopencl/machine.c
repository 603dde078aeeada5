#include "llvmopencl/machine.h"

#include "llvmopencl/ir.h"

#include <llvm-c/Target.h>
#include <string.h>

bool weft_retarget(struct weft_unit *unit)
{
    char *triple = LLVMGetTargetMachineTriple(unit->machine);
    LLVMSetTarget(unit->module, triple);
    LLVMDisposeMessage(triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);

    /* Without these, a function gets the machine's own settings, and its widest vectors. */
    static const char *const dropped[] = {"target-cpu", "target-features", "min-legal-vector-width"};
    FOR_EACH_FUNCTION (function, unit->module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
            LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, dropped[i], strlen(dropped[i]));
        FOR_EACH_USE (use, function)
            if (LLVMIsACallInst(LLVMGetUser(use)))
                LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
    }
    return true;
}

bool weft_emit(struct weft_unit *unit, LLVMModuleRef module, LLVMCodeGenFileType type, struct weft_bytes *output)
{
    char *error = nullptr;
    LLVMMemoryBufferRef buffer = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, module, type, &error, &buffer))
        weft_unit_error(unit, "%s", error);
    else
        weft_bytes_append(output, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeMessage(error);
    return !unit->has_failed && !output->failed;
}

bool weft_generate_code(struct weft_unit *unit, LLVMCodeGenFileType type, struct weft_bytes *output)
{
    /* Without FMA, LLVM's refined estimate of a reciprocal can miss the 2.5 ULP that relaxed maths allows. */
    if (!unit->for_gpu && !unit->cpu.has_fma)
        FOR_EACH_FUNCTION (function, unit->module)
            LLVMAddTargetDependentFunctionAttr(function, "reciprocal-estimates", "none");
    double start = weft_unit_clock();
    bool succeeded = weft_emit(unit, unit->module, type, output);
    weft_unit_log_time(unit, "code generation", start);
    return succeeded;
}
