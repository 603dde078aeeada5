/* Arithmetic and calls for a tile. */
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/widener.h"

#include <stdio.h>
#include <string.h>

enum overloads { ON_RESULT, ON_INPUT, ON_RESULT_AND_INPUT, ON_RESULT_AND_SECOND };

static const struct vector_intrinsic {
    const char *name;
    enum overloads overloads;
    bool keeps_second; /* Its second argument is a flag. */
} intrinsics[] = {
    {.name = "fma"},
    {.name = "fmuladd"},
    {.name = "fabs"},
    {.name = "sqrt"},
    {.name = "copysign"},
    {.name = "floor"},
    {.name = "ceil"},
    {.name = "trunc"},
    {.name = "rint"},
    {.name = "nearbyint"},
    {.name = "round"},
    {.name = "roundeven"},
    {.name = "minnum"},
    {.name = "maxnum"},
    {.name = "minimum"},
    {.name = "maximum"},
    {.name = "minimumnum"},
    {.name = "maximumnum"},
    {.name = "smin"},
    {.name = "smax"},
    {.name = "umin"},
    {.name = "umax"},
    {.name = "sadd.sat"},
    {.name = "ssub.sat"},
    {.name = "uadd.sat"},
    {.name = "usub.sat"},
    {.name = "fshl"},
    {.name = "fshr"},
    {.name = "ctpop"},
    {.name = "bswap"},
    {.name = "bitreverse"},
    {.name = "canonicalize"},
    {"abs", ON_RESULT, true},
    {"ctlz", ON_RESULT, true},
    {"cttz", ON_RESULT, true},
    {"is.fpclass", ON_INPUT, true},
    {"fptosi.sat", ON_RESULT_AND_INPUT, false},
    {"fptoui.sat", ON_RESULT_AND_INPUT, false},
    {"scmp", ON_RESULT_AND_INPUT, false},
    {"ucmp", ON_RESULT_AND_INPUT, false},
    {"ldexp", ON_RESULT_AND_SECOND, false},
};

static const struct vector_intrinsic *find_intrinsic(LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (!starts_with(name, "llvm."))
        return nullptr;
    name += strlen("llvm.");
    for (size_t i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++)
        if (starts_with(name, intrinsics[i].name) && name[strlen(intrinsics[i].name)] == '.')
            return &intrinsics[i];
    return nullptr;
}

bool has_vector_form(LLVMValueRef call)
{
    return is_scalar_type(LLVMTypeOf(call)) &&
           (find_intrinsic(call) || starts_with(callee_name(call), "__weft_lanewise_"));
}

bool has_flag_argument(LLVMValueRef call)
{
    return find_intrinsic(call) && find_intrinsic(call)->keeps_second;
}

static LLVMValueRef declare_lanewise(struct weft_widener *w, LLVMValueRef call, LLVMValueRef *inputs, unsigned count)
{
    char name[128];
    snprintf(name, sizeof name, "%s.v%u", callee_name(call), w->tile.lanes);
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    if (function)
        return function;
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(inputs[i]);
    function =
        LLVMAddFunction(ir.unit->module, name, LLVMFunctionType(wide_type(w, LLVMTypeOf(call)), types, count, false));
    static const char *const promises[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < sizeof promises / sizeof *promises; i++)
        add_attribute(function, LLVMAttributeFunctionIndex, promises[i], 0);
    return function;
}

static LLVMValueRef build_vector_call(struct weft_widener *w, LLVMValueRef call, LLVMValueRef *inputs, unsigned count)
{
    const struct vector_intrinsic *intrinsic = find_intrinsic(call);
    if (!intrinsic)
        return build_call(declare_lanewise(w, call, inputs, count), inputs, count);
    if (intrinsic->keeps_second)
        inputs[1] = operand(call, 1);
    enum overloads overloads = intrinsic->overloads;
    LLVMTypeRef types[] = {wide_type(w, LLVMTypeOf(call)), LLVMTypeOf(inputs[overloads == ON_RESULT_AND_SECOND])};
    unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(call));
    return build_call(
        LLVMGetIntrinsicDeclaration(ir.unit->module, id, types + (overloads == ON_INPUT), overloads > ON_INPUT ? 2 : 1),
        inputs, count);
}

/* Processors have no vector division of integers. A double holds the quotient of two 32-bit ones closely enough. */
static LLVMValueRef build_division(struct weft_widener *w, LLVMValueRef division, LLVMValueRef *inputs, unsigned copy)
{
    LLVMOpcode opcode = opcode_of(division);
    if (LLVMIsConstant(inputs[1]))
        return build_binary(opcode, inputs[0], inputs[1]);
    if (bits_of(division) > 32) {
        /* Idle lanes divide by one: their real divisor may be zero, which traps. */
        LLVMValueRef mask = mask_of(w, copy, shape_of(w->shapes, division).by_row);
        return build_binary(opcode, inputs[0],
                            build_blend(w, mask, inputs[1], build_splat(w, constant_like(division, 1))));
    }
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMContextRef context = ir.unit->context;
    LLVMTypeRef real =
        wide_type(w, bits_of(division) > 16 ? LLVMDoubleTypeInContext(context) : LLVMFloatTypeInContext(context));
    LLVMValueRef reals[2];
    for (unsigned i = 0; i < 2; i++)
        reals[i] = LLVMBuildCast(ir.builder, is_signed ? LLVMSIToFP : LLVMUIToFP, inputs[i], real, "");
    LLVMValueRef quotient = LLVMBuildCast(ir.builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                                          build_binary(LLVMFDiv, reals[0], reals[1]), LLVMTypeOf(inputs[0]), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return build_binary(LLVMSub, inputs[0], build_binary(LLVMMul, quotient, inputs[1]));
}

static LLVMValueRef build_operation(struct weft_widener *w, LLVMValueRef instruction, LLVMValueRef *inputs,
                                    unsigned copy)
{
    LLVMOpcode opcode = opcode_of(instruction);
    unsigned count = LLVMGetNumOperands(instruction) - (opcode == LLVMCall);
    if (is_division(instruction))
        return build_division(w, instruction, inputs, copy);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(ir.builder, opcode, inputs[0], wide_type(w, LLVMTypeOf(instruction)), "");
    switch (opcode) {
    case LLVMCall: return build_vector_call(w, instruction, inputs, count);
    case LLVMICmp: return build_compare(LLVMGetICmpPredicate(instruction), inputs[0], inputs[1]);
    case LLVMFCmp: return LLVMBuildFCmp(ir.builder, LLVMGetFCmpPredicate(instruction), inputs[0], inputs[1], "");
    case LLVMSelect: return build_select(inputs[0], inputs[1], inputs[2]);
    case LLVMFNeg: return LLVMBuildFNeg(ir.builder, inputs[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(ir.builder, inputs[0], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(instruction), inputs[0], inputs + 1, count - 1,
                             "");
    default: return build_binary(opcode, inputs[0], inputs[1]);
    }
}

static void copy_flags(LLVMValueRef from, LLVMValueRef to)
{
    if (opcode_of(from) != opcode_of(to))
        return;
    if (LLVMCanValueUseFastMathFlags(from))
        LLVMSetFastMathFlags(to, LLVMGetFastMathFlags(from));
    /* The conversion of a signed integer is the cheaper one. */
    if (opcode_of(from) == LLVMZExt || opcode_of(from) == LLVMUIToFP)
        LLVMSetNNeg(to, LLVMGetNNeg(from));
}

LLVMValueRef build_on_vectors(struct weft_widener *w, LLVMValueRef instruction, LLVMValueRef *inputs, unsigned copy)
{
    LLVMValueRef result = build_operation(w, instruction, inputs, copy);
    copy_flags(instruction, result);
    return result;
}

static LLVMValueRef build_vector_operation(struct weft_widener *w, LLVMValueRef instruction, unsigned copy)
{
    LLVMOpcode opcode = opcode_of(instruction);
    unsigned count = LLVMGetNumOperands(instruction) - (opcode == LLVMCall), row = copy / w->tile.parts;
    LLVMValueRef *inputs = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef input = operand(instruction, i);
        bool may_stay_scalar = opcode == LLVMGetElementPtr && is_uniform_in_row(shape_of(w->shapes, input));
        inputs[i] = may_stay_scalar ? base_of(w, input, row) : vector_of(w, input, copy);
    }
    return build_on_vectors(w, instruction, inputs, copy);
}

static bool has_only_scalar_types(LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_scalar_type(LLVMTypeOf(operand(instruction, i))))
            return false;
    return is_scalar_type(LLVMTypeOf(instruction));
}

static LLVMValueRef build_lane_by_lane(struct weft_widener *w, LLVMValueRef instruction, unsigned copy)
{
    LLVMValueRef result = LLVMGetPoison(wide_type(w, LLVMTypeOf(instruction)));
    for (unsigned lane = 0; lane < w->tile.lanes; lane++)
        result = build_with_lane(result, build_for_lane(w, instruction, copy, lane), lane);
    return result;
}

/* A row with no active work-item may hold any address or divisor. */
static void make_row_safe(struct weft_widener *w, LLVMValueRef instruction, LLVMValueRef *inputs, unsigned row)
{
    bool loads = opcode_of(instruction) == LLVMLoad;
    if (!loads && !is_division(instruction))
        return;
    LLVMValueRef *input = &inputs[!loads];
    if (LLVMIsConstant(*input))
        return;
    LLVMValueRef harmless = loads
                                ? LLVMBuildPointerCast(ir.builder, parameter(PARAMETER_SCRATCH), LLVMTypeOf(*input), "")
                                : constant_like(*input, 1);
    *input = build_select(build_any(&w->mask[row * w->tile.parts], w->tile.parts), *input, harmless);
}

static void repeat_for_rows(struct weft_widener *w, LLVMValueRef instruction, bool by_row)
{
    unsigned count = LLVMGetNumOperands(instruction);
    LLVMValueRef *inputs = TEMPORARY(LLVMValueRef, count);
    struct weft_wide *wide = define_wide(w, instruction);
    FOR_EACH_ROW (row, w, by_row) {
        for (unsigned i = 0; i < count; i++)
            inputs[i] = base_of(w, operand(instruction, i), row);
        if (by_row && w->mask)
            make_row_safe(w, instruction, inputs, row);
        wide->bases[row] = build_clone(instruction);
        for (unsigned i = 0; i < count; i++)
            LLVMSetOperand(wide->bases[row], i, inputs[i]);
    }
}

static bool has_uniform_operands(struct weft_widener *w, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_uniform_in_row(shape_of(w->shapes, operand(instruction, i))))
            return false;
    return true;
}

void widen_instruction(struct weft_widener *w, LLVMValueRef instruction)
{
    struct weft_shape shape = shape_of(w->shapes, instruction);
    LLVMOpcode opcode = opcode_of(instruction);
    const struct weft_bundle *bundle = weft_map_get(&w->bundles, instruction);
    bool is_masked_row_store = opcode == LLVMStore && shape.by_row && w->mask;
    if (is_check(instruction)) {
        widen_check(w, instruction);
    } else if (!shape.is_varying && !is_masked_row_store) {
        if (has_uniform_operands(w, instruction) &&
            (opcode != LLVMGetElementPtr || kind_of(instruction) != LLVMPointerTypeKind))
            repeat_for_rows(w, instruction, shape.by_row);
        else
            widen_strided(w, instruction);
    } else if (is_widenable_access(instruction) && is_scalar_type(accessed_type(instruction))) {
        widen_access(w, instruction);
    } else if (bundle) {
        if (instruction == bundle->last)
            widen_bundle(w, bundle);
    } else if (is_foldable_atomic(w->shapes, instruction)) {
        widen_atomic(w, instruction);
    } else if (opcode == LLVMAtomicRMW && !w->mask && effort() == WEFT_EFFORT_FULL) {
        remark_on_repetition(w, instruction);
        widen_scattered_atomic(w, instruction);
    } else if (is_sub_group_operation(instruction)) {
        widen_sub_group_operation(w, instruction);
    } else if (!is_pure(instruction) || opcode == LLVMLoad ||
               (opcode == LLVMCall && !has_vector_form(instruction) &&
                !starts_with(callee_name(instruction), "llvm."))) {
        remark_on_repetition(w, instruction);
        repeat_for_lanes(w, instruction);
    } else {
        bool has_vectors = has_only_scalar_types(instruction) && (opcode != LLVMCall || has_vector_form(instruction));
        struct weft_wide *wide = define_wide(w, instruction);
        FOR_EACH_VECTOR (copy, w, shape.by_row) {
            LLVMValueRef result =
                has_vectors ? build_vector_operation(w, instruction, copy) : build_lane_by_lane(w, instruction, copy);
            /* The shapes may have given up on a value whose operands turned out uniform. */
            wide->vectors[copy] = is_scalar_type(LLVMTypeOf(result)) ? build_splat(w, result) : result;
        }
    }
}
