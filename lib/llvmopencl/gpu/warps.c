/* The sub-group primitives work on the threads that happen to run together. Threads of a warp that have
 * parted need not meet again by themselves, so they are made to before each function that all of them must call. */
#include "llvmopencl/gpu/passes.h"

#include <string.h>

static bool needs_whole_sub_group(const char *symbol)
{
    static const char *const kinds[] = {"reduce_", "scan_", "all", "any", "broadcast"};
    const char *name = starts_with(symbol, "_Z") ? strstr(symbol, "sub_group_") : nullptr;
    if (!name || starts_with(name += strlen("sub_group_"), "broadcast_first"))
        return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (starts_with(name, kinds[i]))
            return true;
    return false;
}

void converge_warps(void)
{
    static const char name[] = "__weft_sub_group_barrier";
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ir.unit->context), nullptr, 0, false);
    FOR_EACH_FUNCTION (function, ir.unit->module) {
        if (!LLVMIsDeclaration(function) || !needs_whole_sub_group(name_of(function)))
            continue;
        LLVMValueRef barrier = LLVMGetOrInsertFunction(ir.unit->module, name, strlen(name), type);
        LLVMSetFunctionCallConv(barrier, LLVMSPIRFUNCCallConv);
        struct weft_list calls = users_of(function);
        FOR_EACH (LLVMValueRef, call, calls)
            if (LLVMIsACallInst(call)) {
                build_before(call);
                build_call(barrier, nullptr, 0);
            }
    }
}
