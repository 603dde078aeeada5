/* A trap instruction on a CPU would end the whole application. A GPU's only fails the launch. */
#include "llvmopencl/lower/lower.h"

bool weft_lower_traps(struct weft_unit *unit)
{
    static const char *const intrinsics[] = {"llvm.trap", "llvm.debugtrap"};
    if (weft_has_prefix(LLVMGetTarget(unit->module), "nvptx"))
        return true;
    for (size_t i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++) {
        LLVMValueRef trap = LLVMGetNamedFunction(unit->module, intrinsics[i]);
        if (!trap)
            continue;
        LLVMValueRef service = LLVMGetNamedFunction(unit->module, "__weft_trap");
        if (!service)
            service = LLVMAddFunction(unit->module, "__weft_trap", LLVMGlobalGetValueType(trap));
        LLVMSetFunctionCallConv(service, LLVMSPIRFUNCCallConv);
        for (LLVMUseRef use = LLVMGetFirstUse(trap); use; use = LLVMGetNextUse(use))
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
        LLVMReplaceAllUsesWith(trap, service);
        LLVMDeleteFunction(trap);
    }
    return true;
}
