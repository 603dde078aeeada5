/* Arithmetic, bit operations and comparisons. A rule's `kinds` are those of its operands. */
#include "llvmopencl/spirv/reader.h"

#include <math.h>

LLVMValueRef spirv_with_fast_math(struct spirv_reader *r, LLVMValueRef value)
{
    static const struct {
        uint32_t mode;
        LLVMFastMathFlags flags;
    } meanings[] = {
        {SpvFPFastMathModeNotNaNMask, LLVMFastMathNoNaNs},
        {SpvFPFastMathModeNotInfMask, LLVMFastMathNoInfs},
        {SpvFPFastMathModeNSZMask, LLVMFastMathNoSignedZeros},
        {SpvFPFastMathModeAllowRecipMask, LLVMFastMathAllowReciprocal},
        {SpvFPFastMathModeFastMask, LLVMFastMathAll},
        {SpvFPFastMathModeAllowContractFastINTELMask, LLVMFastMathAllowContract},
        {SpvFPFastMathModeAllowReassocINTELMask, LLVMFastMathAllowReassoc},
    };
    const uint32_t *mode = r->now.result->decorations.fast_math;
    if (!mode || !LLVMIsAInstruction(value) || !LLVMCanValueUseFastMathFlags(value))
        return value;
    LLVMFastMathFlags flags = 0;
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        flags |= *mode & meanings[i].mode ? meanings[i].flags : 0;
    LLVMSetFastMathFlags(value, flags);
    return value;
}

static LLVMValueRef build_binary(struct spirv_reader *r, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMValueRef value = LLVMBuildBinOp(r->builder, opcode, left, right, "");
    bool may_wrap = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl;
    if (may_wrap && LLVMIsAInstruction(value)) {
        unsigned marks = r->now.result->decorations.marks;
        LLVMSetNSW(value, (marks & SPIRV_MARK_NO_SIGNED_WRAP) != 0);
        LLVMSetNUW(value, (marks & SPIRV_MARK_NO_UNSIGNED_WRAP) != 0);
    }
    return spirv_with_fast_math(r, value);
}

/* An operand of the result's type. */
static LLVMValueRef take(struct spirv_reader *r)
{
    return spirv_operand_of_type(r, spirv_result_type(r, r->now.rule->kinds));
}

static LLVMValueRef read_binary(struct spirv_reader *r)
{
    LLVMValueRef left = take(r), right = take(r);
    return build_binary(r, r->now.rule->variant, left, right);
}

static LLVMValueRef read_shift(struct spirv_reader *r)
{
    LLVMValueRef base = take(r), count = spirv_operand(r, SPIRV_INTEGERS).llvm;
    return build_binary(r, r->now.rule->variant, base, spirv_resize(r, count, LLVMTypeOf(base), false));
}

static LLVMValueRef read_negation(struct spirv_reader *r)
{
    LLVMValueRef value = take(r);
    if (r->now.opcode == SpvOpFNegate)
        return spirv_with_fast_math(r, LLVMBuildFNeg(r->builder, value, ""));
    return build_binary(r, LLVMSub, LLVMConstNull(LLVMTypeOf(value)), value);
}

static LLVMValueRef read_not(struct spirv_reader *r)
{
    return LLVMBuildNot(r->builder, take(r), "");
}

static LLVMValueRef is_negative(struct spirv_reader *r, LLVMValueRef value)
{
    LLVMTypeRef integers = spirv_integers_like(r, LLVMTypeOf(value));
    return LLVMBuildICmp(r->builder, LLVMIntSLT, LLVMBuildBitCast(r->builder, value, integers, ""),
                         LLVMConstNull(integers), "");
}

/* The remainder with the divisor's sign. */
static LLVMValueRef read_signed_modulus(struct spirv_reader *r)
{
    LLVMBuilderRef b = r->builder;
    LLVMValueRef dividend = take(r), divisor = take(r);
    LLVMValueRef remainder = LLVMBuildSRem(b, dividend, divisor, "");
    LLVMValueRef signs_differ = is_negative(r, LLVMBuildXor(b, remainder, divisor, ""));
    LLVMValueRef is_moved = LLVMBuildAnd(b, signs_differ, spirv_is_nonzero(r, remainder), "");
    return LLVMBuildSelect(b, is_moved, LLVMBuildAdd(b, remainder, divisor, ""), remainder, "");
}

static LLVMValueRef read_float_remainder(struct spirv_reader *r)
{
    LLVMBuilderRef b = r->builder;
    LLVMValueRef dividend = take(r), divisor = take(r);
    LLVMTypeRef type = LLVMTypeOf(dividend);
    LLVMValueRef remainder = LLVMIsConstant(dividend) && LLVMIsConstant(divisor)
                                 ? LLVMBuildFRem(b, dividend, divisor, "")
                                 : SPIRV_BUILT_IN(r, type, "fmod", SPIRV_SIGNED(dividend), SPIRV_SIGNED(divisor));
    if (r->now.opcode == SpvOpFRem)
        return remainder;
    LLVMValueRef is_zero = LLVMBuildFCmp(b, LLVMRealOEQ, remainder, LLVMConstNull(type), "");
    LLVMValueRef moved =
        LLVMBuildSelect(b, is_zero, LLVMBuildFNeg(b, remainder, ""), LLVMBuildFAdd(b, remainder, divisor, ""), "");
    LLVMValueRef remainder_sign = is_negative(r, remainder);
    return LLVMBuildSelect(b, LLVMBuildXor(b, remainder_sign, is_negative(r, divisor), ""), moved, remainder, "");
}

static LLVMValueRef read_vector_times_scalar(struct spirv_reader *r)
{
    LLVMValueRef vector = take(r);
    LLVMValueRef scalar = spirv_operand_of_type(r, spirv_scalar_of(LLVMTypeOf(vector)));
    return build_binary(r, LLVMFMul, vector, spirv_splat(r, scalar, LLVMTypeOf(vector)));
}

static LLVMValueRef fold_lanes(struct spirv_reader *r, LLVMOpcode opcode, LLVMValueRef vector)
{
    LLVMValueRef result = spirv_lane(r, vector, 0);
    for (unsigned i = 1; i < spirv_lanes(LLVMTypeOf(vector)); i++)
        result = LLVMBuildBinOp(r->builder, opcode, result, spirv_lane(r, vector, i), "");
    return result;
}

static LLVMValueRef read_dot(struct spirv_reader *r)
{
    LLVMValueRef left = spirv_operand(r, SPIRV_FLOATS).llvm;
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef right = spirv_operand_of_type(r, type);
    if (spirv_lanes(type) > 4)
        return fold_lanes(r, LLVMFAdd, LLVMBuildFMul(r->builder, left, right, ""));
    return SPIRV_BUILT_IN(r, spirv_scalar_of(type), "dot", SPIRV_SIGNED(left), SPIRV_SIGNED(right));
}

enum { LEFT_SIGNED = 1, RIGHT_SIGNED = 2, ACCUMULATES = 4 };

static LLVMValueRef read_integer_dot(struct spirv_reader *r)
{
    int variant = r->now.rule->variant;
    LLVMTypeRef result = spirv_result_type(r, SPIRV_INTEGER);
    LLVMValueRef left = spirv_operand(r, SPIRV_INTEGERS).llvm;
    LLVMValueRef right = spirv_operand_of_type(r, LLVMTypeOf(left));
    LLVMValueRef accumulator = variant & ACCUMULATES ? spirv_operand_of_type(r, result) : nullptr;
    if (spirv_more(r)) {
        if (spirv_word(r) != SpvPackedVectorFormatPackedVectorFormat4x8Bit || LLVMTypeOf(left) != r->i32)
            spirv_fail(r, "only four bytes in a 32-bit integer are supported as a packed vector");
        left = LLVMBuildBitCast(r->builder, left, LLVMVectorType(r->i8, 4), "");
        right = LLVMBuildBitCast(r->builder, right, LLVMVectorType(r->i8, 4), "");
    }
    LLVMTypeRef wide = spirv_shaped_like(result, LLVMTypeOf(left));
    left = spirv_resize(r, left, wide, variant & LEFT_SIGNED);
    right = spirv_resize(r, right, wide, variant & RIGHT_SIGNED);
    LLVMValueRef sum = fold_lanes(r, LLVMAdd, LLVMBuildMul(r->builder, left, right, ""));
    if (!accumulator)
        return sum;
    return SPIRV_INTRINSIC(r, variant & LEFT_SIGNED ? "llvm.sadd.sat" : "llvm.uadd.sat", sum, accumulator);
}

/* The result is a pair: the low half, and the carry, borrow or high half. */
static LLVMValueRef read_double_width(struct spirv_reader *r)
{
    LLVMBuilderRef b = r->builder;
    LLVMValueRef left = spirv_operand(r, SPIRV_INTEGERS).llvm;
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef right = spirv_operand_of_type(r, type);
    LLVMValueRef low = LLVMBuildBinOp(b, r->now.rule->variant, left, right, ""), high;
    if (r->now.rule->variant == LLVMMul) {
        bool is_unsigned = r->now.opcode == SpvOpUMulExtended;
        high = SPIRV_BUILT_IN(r, type, "mul_hi", {.value = left, .is_unsigned = is_unsigned},
                              {.value = right, .is_unsigned = is_unsigned});
    } else {
        LLVMValueRef wrapped = r->now.opcode == SpvOpIAddCarry ? LLVMBuildICmp(b, LLVMIntULT, low, left, "")
                                                               : LLVMBuildICmp(b, LLVMIntULT, left, right, "");
        high = spirv_resize(r, wrapped, type, false);
    }
    LLVMValueRef pair = LLVMGetPoison(LLVMStructTypeInContext(r->context, (LLVMTypeRef[]){type, type}, 2, false));
    return LLVMBuildInsertValue(b, LLVMBuildInsertValue(b, pair, low, 0, ""), high, 1, "");
}

static LLVMValueRef read_bit_field(struct spirv_reader *r)
{
    struct spirv_argument arguments[4];
    size_t count = 0;
    arguments[count++] = (struct spirv_argument)SPIRV_UNSIGNED(take(r));
    if (r->now.opcode == SpvOpBitFieldInsert)
        arguments[count++] = (struct spirv_argument)SPIRV_UNSIGNED(take(r));
    for (int i = 0; i < 2; i++)
        arguments[count++] = (struct spirv_argument)SPIRV_UNSIGNED(spirv_integer_operand(r, r->i32));
    return spirv_built_in(r, r->now.type->llvm, r->now.rule->name, arguments, count);
}

static LLVMValueRef read_bit_intrinsic(struct spirv_reader *r)
{
    LLVMValueRef value = spirv_operand(r, SPIRV_INTEGERS).llvm;
    return spirv_resize(r, SPIRV_INTRINSIC(r, r->now.rule->name, value), spirv_result_type(r, SPIRV_INTEGERS), false);
}

static LLVMValueRef read_fence(struct spirv_reader *r)
{
    return SPIRV_INTRINSIC(r, "llvm.arithmetic.fence", take(r));
}

static LLVMValueRef read_comparison(struct spirv_reader *r)
{
    LLVMValueRef left = spirv_operand(r, r->now.rule->kinds).llvm;
    LLVMValueRef right = spirv_operand_of_type(r, LLVMTypeOf(left));
    if (r->now.rule->kinds == SPIRV_FLOATS)
        return spirv_with_fast_math(r, LLVMBuildFCmp(r->builder, r->now.rule->variant, left, right, ""));
    return LLVMBuildICmp(r->builder, r->now.rule->variant, left, right, "");
}

static LLVMValueRef compare_with(struct spirv_reader *r, LLVMRealPredicate predicate, LLVMValueRef value, double limit)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMBuildFCmp(r->builder, predicate, value,
                         spirv_splat(r, LLVMConstReal(spirv_scalar_of(type), limit), type), "");
}

static LLVMValueRef read_classification(struct spirv_reader *r)
{
    LLVMValueRef value = spirv_operand(r, SPIRV_FLOATS).llvm;
    if (r->now.opcode == SpvOpSignBitSet)
        return is_negative(r, value);
    LLVMValueRef magnitude = SPIRV_INTRINSIC(r, "llvm.fabs", value);
    LLVMValueRef result = compare_with(r, r->now.rule->variant, magnitude, INFINITY);
    if (r->now.opcode != SpvOpIsNormal)
        return result;
    unsigned bits = spirv_scalar_bits(r, LLVMTypeOf(value));
    double smallest = bits == 16 ? 0x1p-14 : bits == 32 ? 0x1p-126 : 0x1p-1022;
    return LLVMBuildAnd(r->builder, result, compare_with(r, LLVMRealOGE, magnitude, smallest), "");
}

static LLVMValueRef read_any_or_all(struct spirv_reader *r)
{
    return fold_lanes(r, r->now.rule->variant, spirv_operand(r, SPIRV_BOOLS).llvm);
}

static LLVMValueRef read_select(struct spirv_reader *r)
{
    LLVMValueRef condition = spirv_operand(r, SPIRV_BOOLS).llvm, if_true = take(r), if_false = take(r);
    unsigned lanes = spirv_lanes(LLVMTypeOf(condition));
    if (lanes > 1 && lanes != spirv_lanes(LLVMTypeOf(if_true)))
        spirv_fail(r, "the condition has the wrong number of components");
    return LLVMBuildSelect(r->builder, condition, if_true, if_false, "");
}

/* Optimising producers apply integer instructions to Booleans. */
#define INTEGER(op, function, ...) SPIRV_RULE(op, function, .kinds = SPIRV_INTEGERS | SPIRV_BOOLS, __VA_ARGS__)
#define FLOAT(op, function, ...) SPIRV_RULE(op, function, .kinds = SPIRV_FLOATS, __VA_ARGS__)
#define LOGICAL(op, function, ...) SPIRV_RULE(op, function, .kinds = SPIRV_BOOLS, __VA_ARGS__)

const struct spirv_rule spirv_arithmetic_rules[] = {
    INTEGER(IAdd, read_binary, .variant = LLVMAdd),
    INTEGER(ISub, read_binary, .variant = LLVMSub),
    INTEGER(IMul, read_binary, .variant = LLVMMul),
    INTEGER(UDiv, read_binary, .variant = LLVMUDiv),
    INTEGER(SDiv, read_binary, .variant = LLVMSDiv),
    INTEGER(UMod, read_binary, .variant = LLVMURem),
    INTEGER(SRem, read_binary, .variant = LLVMSRem),
    INTEGER(SMod, read_signed_modulus),
    INTEGER(SNegate, read_negation),
    INTEGER(IAddCarry, read_double_width, .variant = LLVMAdd),
    INTEGER(ISubBorrow, read_double_width, .variant = LLVMSub),
    INTEGER(UMulExtended, read_double_width, .variant = LLVMMul),
    INTEGER(SMulExtended, read_double_width, .variant = LLVMMul),
    INTEGER(UDot, read_integer_dot),
    INTEGER(SDot, read_integer_dot, .variant = LEFT_SIGNED | RIGHT_SIGNED),
    INTEGER(SUDot, read_integer_dot, .variant = LEFT_SIGNED),
    INTEGER(UDotAccSat, read_integer_dot, .variant = ACCUMULATES),
    INTEGER(SDotAccSat, read_integer_dot, .variant = LEFT_SIGNED | RIGHT_SIGNED | ACCUMULATES),
    INTEGER(SUDotAccSat, read_integer_dot, .variant = LEFT_SIGNED | ACCUMULATES),

    INTEGER(ShiftLeftLogical, read_shift, .variant = LLVMShl),
    INTEGER(ShiftRightLogical, read_shift, .variant = LLVMLShr),
    INTEGER(ShiftRightArithmetic, read_shift, .variant = LLVMAShr),
    INTEGER(BitwiseAnd, read_binary, .variant = LLVMAnd),
    INTEGER(BitwiseOr, read_binary, .variant = LLVMOr),
    INTEGER(BitwiseXor, read_binary, .variant = LLVMXor),
    INTEGER(Not, read_not),
    INTEGER(BitFieldInsert, read_bit_field, .name = "bitfield_insert"),
    INTEGER(BitFieldSExtract, read_bit_field, .name = "bitfield_extract_signed"),
    INTEGER(BitFieldUExtract, read_bit_field, .name = "bitfield_extract_unsigned"),
    INTEGER(BitReverse, read_bit_intrinsic, .name = "llvm.bitreverse"),
    INTEGER(BitCount, read_bit_intrinsic, .name = "llvm.ctpop"),

    FLOAT(FAdd, read_binary, .variant = LLVMFAdd),
    FLOAT(FSub, read_binary, .variant = LLVMFSub),
    FLOAT(FMul, read_binary, .variant = LLVMFMul),
    FLOAT(FDiv, read_binary, .variant = LLVMFDiv),
    FLOAT(FRem, read_float_remainder),
    FLOAT(FMod, read_float_remainder),
    FLOAT(FNegate, read_negation),
    FLOAT(VectorTimesScalar, read_vector_times_scalar),
    FLOAT(Dot, read_dot),
    FLOAT(ArithmeticFenceEXT, read_fence),

    LOGICAL(LogicalAnd, read_binary, .variant = LLVMAnd),
    LOGICAL(LogicalOr, read_binary, .variant = LLVMOr),
    LOGICAL(LogicalNot, read_not),
    LOGICAL(LogicalEqual, read_comparison, .variant = LLVMIntEQ),
    LOGICAL(LogicalNotEqual, read_comparison, .variant = LLVMIntNE),
    LOGICAL(Any, read_any_or_all, .variant = LLVMOr),
    LOGICAL(All, read_any_or_all, .variant = LLVMAnd),
    SPIRV_RULE(Select, read_select, .kinds = SPIRV_SIZED),

    INTEGER(IEqual, read_comparison, .variant = LLVMIntEQ),
    INTEGER(INotEqual, read_comparison, .variant = LLVMIntNE),
    INTEGER(ULessThan, read_comparison, .variant = LLVMIntULT),
    INTEGER(ULessThanEqual, read_comparison, .variant = LLVMIntULE),
    INTEGER(UGreaterThan, read_comparison, .variant = LLVMIntUGT),
    INTEGER(UGreaterThanEqual, read_comparison, .variant = LLVMIntUGE),
    INTEGER(SLessThan, read_comparison, .variant = LLVMIntSLT),
    INTEGER(SLessThanEqual, read_comparison, .variant = LLVMIntSLE),
    INTEGER(SGreaterThan, read_comparison, .variant = LLVMIntSGT),
    INTEGER(SGreaterThanEqual, read_comparison, .variant = LLVMIntSGE),

    FLOAT(FOrdEqual, read_comparison, .variant = LLVMRealOEQ),
    FLOAT(FOrdNotEqual, read_comparison, .variant = LLVMRealONE),
    FLOAT(FOrdLessThan, read_comparison, .variant = LLVMRealOLT),
    FLOAT(FOrdLessThanEqual, read_comparison, .variant = LLVMRealOLE),
    FLOAT(FOrdGreaterThan, read_comparison, .variant = LLVMRealOGT),
    FLOAT(FOrdGreaterThanEqual, read_comparison, .variant = LLVMRealOGE),
    FLOAT(FUnordEqual, read_comparison, .variant = LLVMRealUEQ),
    FLOAT(FUnordNotEqual, read_comparison, .variant = LLVMRealUNE),
    FLOAT(FUnordLessThan, read_comparison, .variant = LLVMRealULT),
    FLOAT(FUnordLessThanEqual, read_comparison, .variant = LLVMRealULE),
    FLOAT(FUnordGreaterThan, read_comparison, .variant = LLVMRealUGT),
    FLOAT(FUnordGreaterThanEqual, read_comparison, .variant = LLVMRealUGE),
    FLOAT(LessOrGreater, read_comparison, .variant = LLVMRealONE),
    FLOAT(Ordered, read_comparison, .variant = LLVMRealORD),
    FLOAT(Unordered, read_comparison, .variant = LLVMRealUNO),

    /* How the magnitude compares with infinity. */
    FLOAT(IsNan, read_classification, .variant = LLVMRealUNO),
    FLOAT(IsInf, read_classification, .variant = LLVMRealOEQ),
    FLOAT(IsFinite, read_classification, .variant = LLVMRealOLT),
    FLOAT(IsNormal, read_classification, .variant = LLVMRealOLT),
    FLOAT(SignBitSet, read_classification),
    {},
};
