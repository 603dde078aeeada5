/* Values that one scalar describes for a whole row, and the tests behind guessed shapes. shape_rules.c says which. */
#include "llvmopencl/workgroup/widener.h"

struct row {
    struct weft_widener *w;
    LLVMValueRef instruction;
    unsigned number;
    struct weft_shape shape;
};

static LLVMValueRef long_operand(const struct row *row, unsigned index)
{
    return long_base_of(row->w, operand(row->instruction, index), row->number);
}

static void test(const struct row *row, LLVMValueRef holds)
{
    if (row->shape.is_guess)
        test_guess(row->w, holds);
}

struct ends {
    LLVMValueRef first, last;
};

/* If a row's ends have the same sign, it wraps neither as signed nor as unsigned, so that anything monotonic need
 * only be checked at the ends. */
static struct ends read_ends(const struct row *row, LLVMValueRef value)
{
    LLVMValueRef first = build_resize(base_of(row->w, value, row->number), LLVMTypeOf(value), true);
    int64_t span = shape_of(row->w->shapes, value).stride * (tile_width(row->w->tile) - 1);
    struct ends ends = {first, build_binary(LLVMAdd, first, constant_like(first, span))};
    test(row, build_compare(LLVMIntSGE, build_binary(LLVMXor, ends.first, ends.last), constant_like(first, 0)));
    return ends;
}

static LLVMValueRef build_choice(const struct row *row)
{
    struct weft_widener *w = row->w;
    LLVMValueRef condition = base_of(w, operand(row->instruction, 0), row->number);
    LLVMValueRef first = base_of(w, operand(row->instruction, 1), row->number);
    LLVMValueRef second = base_of(w, operand(row->instruction, 2), row->number);
    if (!row->shape.is_guess)
        return build_select(condition, first, second);
    bool wants_first = shape_of(w->shapes, operand(row->instruction, 1)).stride;
    test(row, wants_first ? condition : LLVMBuildNot(ir.builder, condition, ""));
    return wants_first ? first : second;
}

static LLVMValueRef compare_row(LLVMIntPredicate predicate, LLVMValueRef value, LLVMValueRef other, bool is_first)
{
    return is_first ? build_compare(predicate, value, other) : build_compare(predicate, other, value);
}

static LLVMValueRef build_comparison(const struct row *row, struct ends ends, LLVMValueRef other, bool is_first)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(row->instruction);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        LLVMValueRef low = build_simple_intrinsic("llvm.umin", ends.first, ends.last);
        LLVMValueRef high = build_simple_intrinsic("llvm.umax", ends.first, ends.last);
        test(row, build_compare(LLVMIntUGT, build_binary(LLVMSub, other, low), build_binary(LLVMSub, high, low)));
        return constant(ir.i1, predicate == LLVMIntNE);
    }
    LLVMValueRef result = compare_row(predicate, ends.first, other, is_first);
    test(row, build_compare(LLVMIntEQ, result, compare_row(predicate, ends.last, other, is_first)));
    return result;
}

/* Of two values with the same stride, which compare alike in all work-items unless one wraps. */
static LLVMValueRef compare_in_step(const struct row *row)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(row->instruction);
    if (row->shape.is_guess) {
        LLVMValueRef first = read_ends(row, operand(row->instruction, 0)).first;
        return build_compare(predicate, first, read_ends(row, operand(row->instruction, 1)).first);
    }
    if (predicate >= LLVMIntUGT && predicate <= LLVMIntULE)
        predicate += LLVMIntSGT - LLVMIntUGT;
    return build_compare(predicate, long_operand(row, 0), long_operand(row, 1));
}

static LLVMValueRef build_bitwise(const struct row *row, struct ends ends, LLVMValueRef other)
{
    LLVMOpcode opcode = opcode_of(row->instruction);
    /* The bits in which the row differs must all lie in a low run that the operation treats alike. */
    bool run_is_ones = (opcode == LLVMAnd) == (row->shape.stride != 0);
    LLVMValueRef ones = run_is_ones ? other : LLVMBuildNot(ir.builder, other, "");
    LLVMValueRef beyond = build_binary(LLVMAdd, ones, constant_like(ones, 1));
    LLVMValueRef run = build_binary(LLVMAnd, ones, LLVMBuildNot(ir.builder, beyond, ""));
    test(row, build_compare(LLVMIntULE, build_binary(LLVMXor, ends.first, ends.last), run));
    return build_binary(opcode, ends.first, other);
}

static LLVMValueRef build_quotient(const struct row *row, struct ends ends, LLVMValueRef divisor)
{
    LLVMOpcode opcode = opcode_of(row->instruction);
    if (opcode == LLVMLShr || opcode == LLVMAShr) {
        LLVMValueRef result = build_binary(opcode, ends.first, divisor);
        if (!row->shape.stride)
            test(row, build_compare(LLVMIntEQ, result, build_binary(opcode, ends.last, divisor)));
        return result;
    }
    LLVMValueRef zero = constant_like(divisor, 0);
    test(row, build_compare(LLVMIntSGT, divisor, zero));
    test(row, build_compare(LLVMIntSGE, ends.first, zero));
    LLVMValueRef remainder = build_binary(LLVMURem, ends.first, divisor);
    LLVMValueRef span = build_binary(LLVMSub, ends.last, ends.first);
    test(row, build_compare(LLVMIntULT, build_binary(LLVMAdd, remainder, span), divisor));
    return opcode == LLVMURem || opcode == LLVMSRem ? remainder : build_binary(LLVMUDiv, ends.first, divisor);
}

static LLVMValueRef build_mixed(const struct row *row)
{
    LLVMValueRef instruction = row->instruction;
    bool is_first = shape_of(row->w->shapes, operand(instruction, 0)).stride;
    if (opcode_of(instruction) == LLVMICmp && is_first && shape_of(row->w->shapes, operand(instruction, 1)).stride)
        return compare_in_step(row);
    LLVMValueRef other = base_of(row->w, operand(instruction, is_first), row->number);
    if (opcode_of(instruction) == LLVMXor && other == constant_like(other, -1) && !row->shape.is_guess)
        return LLVMBuildNot(ir.builder, long_operand(row, !is_first), "");
    struct ends ends = read_ends(row, operand(instruction, !is_first));
    switch (opcode_of(instruction)) {
    case LLVMICmp: return build_comparison(row, ends, other, is_first);
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: return build_bitwise(row, ends, other);
    case LLVMCall:
        test(row, build_compare(extremum_predicate(instruction), ends.first, other));
        test(row, build_compare(extremum_predicate(instruction), ends.last, other));
        return ends.first;
    default: return build_quotient(row, ends, other);
    }
}

static LLVMValueRef build_base(const struct row *row)
{
    LLVMValueRef instruction = row->instruction, input = operand(instruction, 0);
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction))
        opcode = LLVMAdd;
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl: return build_binary(opcode, long_operand(row, 0), long_operand(row, 1));
    case LLVMSExt:
    case LLVMZExt:
        if (row->shape.is_guess)
            return build_resize(read_ends(row, input).first, ir.i64, opcode == LLVMSExt);
        [[fallthrough]];
    case LLVMTrunc: return long_operand(row, 0);
    case LLVMFreeze: return LLVMBuildFreeze(ir.builder, base_of(row->w, input, row->number), "");
    case LLVMAddrSpaceCast:
        return LLVMBuildAddrSpaceCast(ir.builder, base_of(row->w, input, row->number), LLVMTypeOf(instruction), "");
    case LLVMGetElementPtr: return build_row_address(row->w, instruction, row->number);
    case LLVMSelect: return build_choice(row);
    default: return build_mixed(row);
    }
}

void widen_strided(struct weft_widener *w, LLVMValueRef instruction)
{
    struct weft_shape shape = shape_of(w->shapes, instruction);
    struct weft_wide *wide = define_wide(w, instruction);
    FOR_EACH_ROW (number, w, shape.by_row) {
        LLVMValueRef base = build_base(&(struct row){w, instruction, number, shape});
        if (kind_of(instruction) == LLVMIntegerTypeKind)
            base = build_resize(base, shape.stride ? ir.i64 : LLVMTypeOf(instruction), true);
        wide->bases[number] = base;
    }
}
