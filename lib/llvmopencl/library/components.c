#include "components.h"

#include "mangling.h"

enum { MAX_PARAMETERS = 8 };

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMTypeRef weft_component_type(LLVMTypeRef vector_function)
{
    LLVMTypeRef result = LLVMGetReturnType(vector_function), parameters[MAX_PARAMETERS];
    unsigned count = LLVMCountParamTypes(vector_function);
    if (!is_vector(result) || count > MAX_PARAMETERS)
        return nullptr;
    LLVMGetParamTypes(vector_function, parameters);
    for (unsigned i = 0; i < count; i++) {
        if (!is_vector(parameters[i]))
            continue;
        if (LLVMGetVectorSize(parameters[i]) != LLVMGetVectorSize(result))
            return nullptr;
        parameters[i] = LLVMGetElementType(parameters[i]);
    }
    return LLVMFunctionType(LLVMGetElementType(result), parameters, count, false);
}

static LLVMValueRef build_component(LLVMBuilderRef builder, LLVMValueRef scalar, LLVMValueRef whole, LLVMValueRef index)
{
    LLVMTypeRef type = LLVMTypeOf(whole);
    if (is_vector(type))
        return LLVMBuildExtractElement(builder, whole, index, "");
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return whole;
    size_t length;
    unsigned size = weft_mangled_pointee_size(LLVMGetValueName2(scalar, &length));
    return LLVMBuildInBoundsGEP2(builder, LLVMIntTypeInContext(LLVMGetTypeContext(type), size * 8), whole, &index, 1,
                                 "");
}

void weft_define_by_component(LLVMValueRef vector, LLVMValueRef scalar)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(vector));
    LLVMContextRef context = LLVMGetTypeContext(type);
    /* A declaration's debug information does not suit a definition. */
    LLVMGlobalClearMetadata(vector);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, vector, ""));

    LLVMValueRef result = LLVMGetPoison(type), arguments[MAX_PARAMETERS];
    unsigned count = LLVMCountParams(vector);
    for (unsigned component = 0; component < LLVMGetVectorSize(type); component++) {
        LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(context), component, false);
        for (unsigned i = 0; i < count; i++)
            arguments[i] = build_component(builder, scalar, LLVMGetParam(vector, i), index);
        LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(scalar), scalar, arguments, count, "");
        LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(scalar));
        result = LLVMBuildInsertElement(builder, result, call, index, "");
    }
    LLVMBuildRet(builder, result);
    LLVMDisposeBuilder(builder);
}
