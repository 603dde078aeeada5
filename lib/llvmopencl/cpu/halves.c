/* The code generator rounds a vector of half lane by lane. Rounding it as floats gives the same values, but LLVM's
 * optimiser would turn that back, so it is done here, last. */
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/ir.h"

#include <string.h>

static bool rounds_halves(LLVMValueRef function)
{
    static const char *const prefixes[] = {"llvm.floor.v", "llvm.ceil.v", "llvm.trunc.v", "llvm.roundeven.v",
                                           "llvm.round.v"};
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    for (size_t i = 0; length && i < sizeof prefixes / sizeof *prefixes; i++)
        if (weft_has_prefix(name, prefixes[i]))
            return strcmp(name + length - strlen("f16"), "f16") == 0;
    return false;
}

bool weft_round_halves_as_floats(struct weft_unit *unit)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    FOR_EACH_FUNCTION (function, unit->module)
        for (LLVMUseRef use; rounds_halves(function) && (use = LLVMGetFirstUse(function));) {
            LLVMValueRef call = LLVMGetUser(use);
            LLVMTypeRef halves = LLVMTypeOf(call);
            LLVMTypeRef floats = LLVMVectorType(LLVMFloatTypeInContext(unit->context), LLVMGetVectorSize(halves));
            LLVMValueRef round = LLVMGetIntrinsicDeclaration(unit->module, LLVMGetIntrinsicID(function), &floats, 1);
            LLVMPositionBuilderBefore(builder, call);
            LLVMValueRef wide = LLVMBuildFPExt(builder, LLVMGetOperand(call, 0), floats, "");
            wide = LLVMBuildCall2(builder, LLVMGlobalGetValueType(round), round, &wide, 1, "");
            LLVMReplaceAllUsesWith(call, LLVMBuildFPTrunc(builder, wide, halves, ""));
            LLVMInstructionEraseFromParent(call);
        }
    LLVMDisposeBuilder(builder);
    return true;
}
