/* A trap instruction would end the whole application on a CPU, and lose the device on a GPU. */
#include "llvmopencl/lower/lower.h"

bool weft_lower_traps(struct weft_unit *unit)
{
    static const char *const intrinsics[] = {"llvm.trap", "llvm.debugtrap"};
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
