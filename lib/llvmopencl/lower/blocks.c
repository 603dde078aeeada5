/* Clang calls blocks directly, but also stores each one's address in its literal, and passes the address of a kernel
 * to enqueue_kernel and the kernel queries. Neither can be compiled: code that uses work-item functions exists only
 * inlined into a kernel. */
#include "llvmopencl/ir.h"
#include "llvmopencl/lower/lower.h"

#include <string.h>

/* Every address that Clang takes is one constant: the function, cast to the generic address space. */
static LLVMValueRef generic_address(LLVMValueRef function)
{
    FOR_EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMAddrSpaceCast &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(user)) == WEFT_SPACE_GENERIC)
            return user;
    }
    return nullptr;
}

static LLVMValueRef name_string(struct weft_unit *unit, const char *name, size_t length, LLVMTypeRef generic)
{
    LLVMValueRef text = LLVMConstStringInContext2(unit->context, name, length, false);
    LLVMValueRef string =
        LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(text), "block.name", WEFT_SPACE_CONSTANT);
    LLVMSetInitializer(string, text);
    LLVMSetGlobalConstant(string, true);
    LLVMSetLinkage(string, LLVMPrivateLinkage);
    return LLVMConstAddrSpaceCast(string, generic);
}

bool weft_lower_blocks(struct weft_unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        LLVMValueRef address = generic_address(function);
        if (!address)
            continue;
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv)
            LLVMReplaceAllUsesWith(address, name_string(unit, name, length, LLVMTypeOf(address)));
        else if (strstr(name, "_block_invoke"))
            LLVMReplaceAllUsesWith(address, LLVMConstNull(LLVMTypeOf(address)));
    }
    return true;
}
