/* DPC++ links a fallback for assert into each module, which by default loses the message and carries on. A device that
 * lists cl_intel_devicelib_assert supplies the function itself. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

enum { EXPRESSION, FILE_NAME, LINE, FUNCTION, IDS, PARAMETER_COUNT = IDS + 6 };

static bool is_assert_handler(const struct spirv_reader *r, const struct spirv_entry *function)
{
    const char *name = function->decorations.link_name ? function->decorations.link_name : function->name;
    if (!name || strcmp(name, "__devicelib_assert_fail") != 0)
        return false;
    LLVMTypeRef text = LLVMPointerTypeInContext(r->context, WEFT_SPACE_GENERIC), id = r->i64;
    LLVMTypeRef parameters[PARAMETER_COUNT] = {text, text, r->i32, text, id, id, id, id, id, id};
    return function->type->llvm == LLVMFunctionType(r->void_type, parameters, PARAMETER_COUNT, false);
}

bool spirv_supply_assert_handler(struct spirv_reader *r, const struct spirv_entry *function)
{
    static const char message[] =
        "%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] Assertion `%s` failed.\n";
    if (!is_assert_handler(r, function))
        return false;
    if (function->decorations.linkage)
        LLVMSetLinkage(function->function, LLVMWeakODRLinkage);
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->context, function->function, ""));
    LLVMValueRef given[PARAMETER_COUNT];
    LLVMGetParams(function->function, given);
    LLVMValueRef format =
        spirv_constant_data(r, LLVMConstStringInContext2(r->context, message, strlen(message), false));
    spirv_printf(r, SPIRV_LIST(LLVMValueRef, format, given[FILE_NAME], given[LINE], given[FUNCTION], given[IDS],
                               given[IDS + 1], given[IDS + 2], given[IDS + 3], given[IDS + 4], given[IDS + 5],
                               given[EXPRESSION]));
    spirv_intrinsic(r, "llvm.trap", nullptr, 0);
    LLVMBuildRetVoid(r->builder);
    return true;
}
