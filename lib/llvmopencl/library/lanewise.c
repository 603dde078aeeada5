/* Lowers __weft_lanewise_NAME and its vector forms, NAME.vN, for the CPU.
 *
 * NAME is a maths function and its precision, as in cbrt_f32. It becomes SLEEF's deterministic entry point, whose
 * result depends neither on the vector's width nor on the other lanes. */
#include "library.h"
#include "llvmopencl/ir.h"

#include <stdio.h>
#include <string.h>

#define PREFIX "__weft_lanewise_"

enum { MAX_LANES = 256, MAX_OPERANDS = 2, MAX_SYMBOL = 128 };

/* An operation on one register. */
struct native {
    unsigned lanes;
    char symbol[MAX_SYMBOL];
};

struct lowering {
    struct weft_unit *unit;
    LLVMBuilderRef builder;
    bool is_x86;
};

static unsigned lanes_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef element_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static const char *sleef_instruction_set(const struct lowering *lowering, unsigned bits)
{
    if (!lowering->is_x86)
        return "advsimd";
    if (!lowering->unit->cpu.has_fma)
        return bits == 128 ? "sse4" : "avx";
    return bits == 128 ? "avx2128" : bits == 256 ? "avx2" : "avx512f";
}

static bool choose_sleef(const struct lowering *lowering, const char *name, unsigned bits, unsigned element_bits,
                         struct native *native)
{
    char function[32];
    if (sscanf(name, "%31[a-z0-9]", function) != 1)
        return false;
    snprintf(native->symbol, sizeof native->symbol, "Sleef_%s_%s%c%u_u10%s",
             lowering->unit->cpu.has_fma ? "finz" : "cinz", function, element_bits == 64 ? 'd' : 'f', native->lanes,
             sleef_instruction_set(lowering, bits));
    return true;
}

static bool choose(const struct lowering *lowering, const char *name, LLVMTypeRef type, struct native *native)
{
    unsigned element_bits = LLVMGetTypeKind(element_of(type)) == LLVMDoubleTypeKind ? 64 : 32, bits = 128;
    while (bits < lanes_of(type) * element_bits && bits < lowering->unit->cpu.vector_bits)
        bits *= 2;
    *native = (struct native){.lanes = bits / element_bits};
    return choose_sleef(lowering, name, bits, element_bits, native);
}

/* Lanes `first` to `first + count` of the two vectors laid end to end. Those past `limit` repeat the first. */
static LLVMValueRef build_lanes(const struct lowering *lowering, LLVMValueRef low, LLVMValueRef high, unsigned first,
                                unsigned count, unsigned limit)
{
    LLVMValueRef mask[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        mask[i] =
            LLVMConstInt(LLVMInt32TypeInContext(lowering->unit->context), first + i < limit ? first + i : first, 0);
    return LLVMBuildShuffleVector(lowering->builder, low, high, LLVMConstVector(mask, count), "");
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
}

static LLVMValueRef build_native_call(const struct lowering *lowering, const struct native *native,
                                      LLVMValueRef *operands, unsigned count)
{
    LLVMTypeRef types[MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(operands[i]);
    LLVMTypeRef type = LLVMFunctionType(types[0], types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(lowering->unit->module, native->symbol);
    if (!function) {
        function = LLVMAddFunction(lowering->unit->module, native->symbol, type);
        add_attribute(function, "nounwind");
        add_attribute(function, "willreturn");
        add_attribute(function, "memory"); /* With the value 0: none. */
    }
    return LLVMBuildCall2(lowering->builder, type, function, operands, count, "");
}

/* Computes `count` lanes of the result, from lane `first`; `count` is a power of two, and at least one register. */
static LLVMValueRef build_part(const struct lowering *lowering, const struct native *native,
                               const LLVMValueRef *operands, unsigned operand_count, unsigned first, unsigned count)
{
    if (count > native->lanes) {
        LLVMValueRef low = build_part(lowering, native, operands, operand_count, first, count / 2);
        LLVMValueRef high = build_part(lowering, native, operands, operand_count, first + count / 2, count / 2);
        return build_lanes(lowering, low, high, 0, count, count);
    }
    LLVMValueRef parts[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < operand_count; i++)
        parts[i] = build_lanes(lowering, operands[i], operands[i], first, count, lanes_of(LLVMTypeOf(operands[i])));
    return build_native_call(lowering, native, parts, operand_count);
}

static void lower_call(const struct lowering *lowering, const struct native *native, LLVMValueRef call)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMPositionBuilderBefore(builder, call);
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned lanes = lanes_of(type), operand_count = LLVMGetNumArgOperands(call), padded = native->lanes;
    while (padded < lanes)
        padded *= 2;

    LLVMValueRef operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < operand_count; i++) {
        /* Idle lanes may be poison, which a call would pass on to every lane of its result. */
        LLVMValueRef operand = LLVMBuildFreeze(builder, LLVMGetOperand(call, i), "");
        operands[i] = LLVMBuildBitCast(builder, operand, LLVMVectorType(element_of(type), lanes), "");
    }
    LLVMValueRef result = build_part(lowering, native, operands, operand_count, 0, padded);
    result = build_lanes(lowering, result, result, 0, lanes, lanes);
    LLVMReplaceAllUsesWith(call, LLVMBuildBitCast(builder, result, type, ""));
    LLVMInstructionEraseFromParent(call);
}

static bool has_lanewise_type(LLVMTypeRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(function), parameters[MAX_OPERANDS];
    LLVMTypeKind kind = LLVMGetTypeKind(element_of(result));
    unsigned count = LLVMCountParamTypes(function);
    if ((kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) || lanes_of(result) > MAX_LANES || count == 0 ||
        count > MAX_OPERANDS || LLVMIsFunctionVarArg(function))
        return false;
    LLVMGetParamTypes(function, parameters);
    return parameters[0] == result && parameters[count - 1] == result;
}

static bool lower_function(const struct lowering *lowering, LLVMValueRef function, const char *name)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    struct native native;
    if (!has_lanewise_type(type) || !choose(lowering, name + strlen(PREFIX), LLVMGetReturnType(type), &native))
        return weft_unit_error(lowering->unit, "%s is not defined", name);
    for (LLVMUseRef use; (use = LLVMGetFirstUse(function));) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) || LLVMGetCalledFunctionType(call) != type)
            return weft_unit_error(lowering->unit, "%s can only be called", name);
        lower_call(lowering, &native, call);
    }
    LLVMDeleteFunction(function);
    return true;
}

bool weft_lower_lanewise(struct weft_unit *unit)
{
    struct lowering lowering = {unit, LLVMCreateBuilderInContext(unit->context),
                                strncmp(LLVMGetTarget(unit->module), "x86_64", strlen("x86_64")) == 0};
    bool lowered = true;
    FOR_EACH_FUNCTION (function, unit->module) {
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        if (lowered && length > strlen(PREFIX) && strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
            LLVMIsDeclaration(function))
            lowered = lower_function(&lowering, function, name);
    }
    LLVMDisposeBuilder(lowering.builder);
    return lowered;
}
