/* Lowers __weft_lanewise_NAME and its vector forms, NAME.vN, for the CPU. Each takes one operand.
 *
 * NAME is estimate_rsqrt, or a maths function and its precision, as in sin_f32. The latter becomes SLEEF's
 * deterministic entry point, whose result depends neither on the vector's width nor on the other lanes. */
#include "library.h"
#include "llvmopencl/ir.h"

#include <stdio.h>
#include <string.h>

#define PREFIX "__weft_lanewise_"

enum { MAX_LANES = 256 };

/* An operation on one register. */
struct native {
    unsigned lanes;
    char symbol[128];
    bool is_masked; /* The operand is followed by a value for idle lanes, and by a mask. */
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static unsigned lanes_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef element_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static const char *sleef_instruction_set(const struct weft_unit *unit, unsigned bits)
{
    if (!starts_with(LLVMGetTarget(unit->module), "x86_64"))
        return "advsimd";
    if (!unit->cpu.has_fma)
        return "sse2";
    return bits == 128 ? "avx2128" : bits == 256 ? "avx2" : "avx512f";
}

static bool choose_native(const struct weft_unit *unit, const char *name, LLVMTypeRef type, struct native *native)
{
    bool is_double = LLVMGetTypeKind(element_of(type)) == LLVMDoubleTypeKind;
    unsigned element_bits = is_double ? 64 : 32, bits = 128;
    while (bits < lanes_of(type) * element_bits && bits < unit->cpu.vector_bits)
        bits *= 2;
    *native = (struct native){.lanes = bits / element_bits};

    if (starts_with(name, "estimate_rsqrt")) {
        snprintf(native->symbol, sizeof native->symbol, "llvm.x86.avx512.rsqrt14.ps.%u", bits);
        native->is_masked = true;
        return unit->cpu.has_mask_registers && !is_double;
    }
    snprintf(native->symbol, sizeof native->symbol, "Sleef_%s_%.*s%c%u_u10%s", unit->cpu.has_fma ? "finz" : "cinz",
             (int)strcspn(name, "_"), name, is_double ? 'd' : 'f', native->lanes, sleef_instruction_set(unit, bits));
    return true;
}

/* Lanes `first` to `first + count` of the two vectors laid end to end. Those from `limit` on repeat lane 0. */
static LLVMValueRef build_lanes(LLVMBuilderRef builder, LLVMValueRef low, LLVMValueRef high, unsigned first,
                                unsigned count, unsigned limit)
{
    LLVMTypeRef index = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(low)));
    LLVMValueRef mask[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        mask[i] = LLVMConstInt(index, first + i < limit ? first + i : 0, false);
    return LLVMBuildShuffleVector(builder, low, high, LLVMConstVector(mask, count), "");
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
}

static LLVMValueRef build_native_call(LLVMBuilderRef builder, const struct native *native, LLVMValueRef operand)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef mask = LLVMIntTypeInContext(LLVMGetModuleContext(module), native->lanes < 8 ? 8 : native->lanes);
    LLVMTypeRef types[] = {LLVMTypeOf(operand), LLVMTypeOf(operand), mask};
    LLVMValueRef operands[] = {operand, LLVMConstNull(types[0]), LLVMConstAllOnes(mask)};
    unsigned count = native->is_masked ? 3 : 1;

    LLVMTypeRef type = LLVMFunctionType(types[0], types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, native->symbol);
    if (!function) {
        function = LLVMAddFunction(module, native->symbol, type);
        add_attribute(function, "nounwind");
        add_attribute(function, "willreturn");
        add_attribute(function, "memory"); /* With the value 0: none. */
    }
    return LLVMBuildCall2(builder, type, function, operands, count, "");
}

/* Computes `count` lanes of the result, from lane `first`; `count` is a power of two, and at least one register. */
static LLVMValueRef build_part(LLVMBuilderRef builder, const struct native *native, LLVMValueRef operand,
                               unsigned first, unsigned count)
{
    if (count == native->lanes) {
        LLVMValueRef part = build_lanes(builder, operand, operand, first, count, lanes_of(LLVMTypeOf(operand)));
        return build_native_call(builder, native, part);
    }
    LLVMValueRef low = build_part(builder, native, operand, first, count / 2);
    LLVMValueRef high = build_part(builder, native, operand, first + count / 2, count / 2);
    return build_lanes(builder, low, high, 0, count, count);
}

static void lower_call(LLVMBuilderRef builder, const struct native *native, LLVMValueRef call)
{
    LLVMPositionBuilderBefore(builder, call);
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned lanes = lanes_of(type), padded = native->lanes;
    while (padded < lanes)
        padded *= 2;

    /* Idle lanes may be poison, which a call would pass on to every lane of its result. */
    LLVMValueRef operand = LLVMBuildFreeze(builder, LLVMGetOperand(call, 0), "");
    operand = LLVMBuildBitCast(builder, operand, LLVMVectorType(element_of(type), lanes), "");
    LLVMValueRef result = build_part(builder, native, operand, 0, padded);
    result = build_lanes(builder, result, result, 0, lanes, lanes);
    LLVMReplaceAllUsesWith(call, LLVMBuildBitCast(builder, result, type, ""));
    LLVMInstructionEraseFromParent(call);
}

static bool has_lanewise_type(LLVMTypeRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(function);
    LLVMTypeKind kind = LLVMGetTypeKind(element_of(result));
    return (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) && lanes_of(result) <= MAX_LANES &&
           function == LLVMFunctionType(result, &result, 1, false);
}

static bool lower_function(struct weft_unit *unit, LLVMBuilderRef builder, LLVMValueRef function, const char *name)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    struct native native;
    if (!has_lanewise_type(type) || !choose_native(unit, name + strlen(PREFIX), LLVMGetReturnType(type), &native))
        return weft_unit_error(unit, "%s is not defined", name);
    for (LLVMUseRef use; (use = LLVMGetFirstUse(function));) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) || LLVMGetCalledFunctionType(call) != type)
            return weft_unit_error(unit, "%s can only be called", name);
        lower_call(builder, &native, call);
    }
    LLVMDeleteFunction(function);
    return true;
}

bool weft_lower_lanewise(struct weft_unit *unit)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    bool lowered = true;
    FOR_EACH_FUNCTION (function, unit->module) {
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        if (lowered && length && starts_with(name, PREFIX) && LLVMIsDeclaration(function))
            lowered = lower_function(unit, builder, function, name);
    }
    LLVMDisposeBuilder(builder);
    return lowered;
}
