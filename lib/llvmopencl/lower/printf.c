/* Replaces the variadic printf with a record of its arguments, built in private memory. */
#include "common/printf_record.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/lower/lower.h"

#include <llvm-c/Target.h>

struct packer {
    struct weft_unit *unit;
    LLVMBuilderRef builder;
    LLVMTypeRef word;
    LLVMValueRef record;
    unsigned length; /* Words written so far. */
};

static unsigned element_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef element_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static bool find_kind(LLVMTypeRef element, enum weft_printf_kind *kind)
{
    switch (LLVMGetTypeKind(element)) {
    case LLVMIntegerTypeKind: *kind = WEFT_PRINTF_INTEGER; return true;
    case LLVMPointerTypeKind: *kind = WEFT_PRINTF_POINTER; return true;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: *kind = WEFT_PRINTF_FLOAT; return true;
    default: return false;
    }
}

static unsigned record_length(LLVMValueRef call)
{
    unsigned length = WEFT_PRINTF_ARGUMENTS;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        length += 1 + element_count(LLVMTypeOf(LLVMGetOperand(call, i)));
    return length;
}

static void put(struct packer *packer, enum weft_printf_kind kind, LLVMValueRef value)
{
    LLVMBuilderRef builder = packer->builder;
    if (kind == WEFT_PRINTF_POINTER)
        value = LLVMBuildPtrToInt(builder, value, packer->word, "");
    else if (kind == WEFT_PRINTF_INTEGER)
        value = LLVMBuildIntCast2(builder, value, packer->word, LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 1, "");
    else
        value = LLVMBuildFPCast(builder, value, LLVMDoubleTypeInContext(packer->unit->context), "");
    LLVMValueRef index = LLVMConstInt(packer->word, packer->length++, false);
    LLVMBuildStore(builder, value, LLVMBuildInBoundsGEP2(builder, packer->word, packer->record, &index, 1, ""));
}

static void put_constant(struct packer *packer, uint64_t value)
{
    put(packer, WEFT_PRINTF_INTEGER, LLVMConstInt(packer->word, value, false));
}

static bool put_argument(struct packer *packer, LLVMValueRef argument)
{
    LLVMTypeRef type = LLVMTypeOf(argument), element = element_type(type);
    enum weft_printf_kind kind;
    if (!find_kind(element, &kind))
        return weft_unit_error(packer->unit, "an argument of printf is not a number, a vector or a pointer");
    unsigned size = (unsigned)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(packer->unit->module), element);
    put_constant(packer, weft_printf_tag(kind, size, element_count(type)));
    for (unsigned i = 0; i < element_count(type); i++) {
        LLVMValueRef index = LLVMConstInt(packer->word, i, false);
        put(packer, kind, type == element ? argument : LLVMBuildExtractElement(packer->builder, argument, index, ""));
    }
    return true;
}

static bool lower_call(struct packer *packer, LLVMValueRef call)
{
    LLVMPositionBuilderBefore(packer->builder, call);
    packer->length = 0;
    put_constant(packer, record_length(call));
    put(packer, WEFT_PRINTF_POINTER, LLVMGetOperand(call, 0));
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        if (!put_argument(packer, LLVMGetOperand(call, i)))
            return false;

    static const char name[] = "__weft_printf";
    LLVMTypeRef parameter = LLVMTypeOf(packer->record);
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), &parameter, 1, false);
    LLVMValueRef print = LLVMGetOrInsertFunction(packer->unit->module, name, sizeof name - 1, type);
    LLVMReplaceAllUsesWith(call, LLVMBuildCall2(packer->builder, type, print, &packer->record, 1, ""));
    LLVMInstructionEraseFromParent(call);
    return true;
}

static bool is_printf_call(LLVMValueRef instruction, LLVMValueRef variadic)
{
    return LLVMIsACallInst(instruction) && LLVMGetCalledValue(instruction) == variadic &&
           LLVMGetNumArgOperands(instruction) &&
           LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == LLVMPointerTypeKind;
}

/* All of a function's calls share one record. */
static bool lower_function(struct packer *packer, LLVMValueRef function, LLVMValueRef variadic)
{
    unsigned longest = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (is_printf_call(instruction, variadic) && record_length(instruction) > longest)
            longest = record_length(instruction);
    if (!longest)
        return true;
    LLVMSetCurrentDebugLocation2(packer->builder, nullptr);
    LLVMPositionBuilderBefore(packer->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    packer->record = LLVMBuildAlloca(packer->builder, LLVMArrayType2(packer->word, longest), "record");
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (is_printf_call(instruction, variadic) && !lower_call(packer, instruction))
            return false;
    return true;
}

bool weft_lower_printf(struct weft_unit *unit)
{
    LLVMValueRef variadic = LLVMGetNamedFunction(unit->module, "printf");
    if (!variadic || !LLVMIsDeclaration(variadic))
        return true;
    struct packer packer = {unit, LLVMCreateBuilderInContext(unit->context),
                            .word = LLVMInt64TypeInContext(unit->context)};
    bool lowered = true;
    FOR_EACH_FUNCTION (function, unit->module)
        lowered = lowered && lower_function(&packer, function, variadic);
    LLVMDisposeBuilder(packer.builder);
    if (!LLVMGetFirstUse(variadic))
        LLVMDeleteFunction(variadic);
    return lowered;
}
