#include "llvmopencl/frontend/frontend.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/program/program.h"

#include <stdio.h>
#include <string.h>

/* Clang writes a null pointer as a cast of the generic one. On all of Weft's devices each is 0. */
static void fold_null_pointers(LLVMContextRef context)
{
    LLVMValueRef generic = LLVMConstNull(LLVMPointerTypeInContext(context, WEFT_SPACE_GENERIC));
    for (unsigned space = WEFT_SPACE_PRIVATE; space < WEFT_SPACE_GENERIC; space++) {
        LLVMTypeRef type = LLVMPointerTypeInContext(context, space);
        LLVMValueRef cast = LLVMConstAddrSpaceCast(generic, type);
        if (LLVMIsAConstantExpr(cast))
            LLVMReplaceAllUsesWith(cast, LLVMConstNull(type));
    }
}

void weft_make_portable(LLVMModuleRef module, uint32_t flags)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    char digits[16];
    int length = snprintf(digits, sizeof digits, "%u", flags);
    LLVMAttributeRef attribute =
        LLVMCreateStringAttribute(context, WEFT_FLAGS_ATTRIBUTE, strlen(WEFT_FLAGS_ATTRIBUTE), digits, length);
    FOR_EACH_FUNCTION (function, module) {
        /* In C99, `inline` alone defines no function to call. Kernels are written as if it did. */
        if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMWeakODRLinkage);
        if (weft_is_kernel(function))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
    }
    fold_null_pointers(context);
}
