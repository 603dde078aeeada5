/* Guards such as `if (id >= width) return` and `if (id < step)` become bounds: the work-items that they leave idle are
 * not run. A constant guard ends the range, in the pass clip-range, and any other a region's loop over tiles. */
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/samples.h"
#include "llvmopencl/workgroup/tiling.h"

enum { MAX_DEPTH = 6, MAX_BLOCKS = 16, LARGEST_ADDEND = 1 << 20 };

enum truth { NEVER, ALWAYS, SOMETIMES };

/* The work-items whose `id` lies between these two, or for which `guard` is as `outcome` says. */
struct span {
    LLVMValueRef id;
    int64_t first, last;
    LLVMValueRef guard;
    enum truth outcome;
};

/* Whether the value is the id plus a constant. */
static bool follows_id(LLVMValueRef value, LLVMValueRef id, int64_t *addend)
{
    *addend = 0;
    if (opcode_of(value) == LLVMAdd && is_constant_int(operand(value, 1), addend))
        value = operand(value, 0);
    if (opcode_of(value) == LLVMZExt || opcode_of(value) == LLVMSExt)
        value = operand(value, 0);
    return value == id && *addend >= -LARGEST_ADDEND && *addend <= LARGEST_ADDEND;
}

static bool read_guard(LLVMValueRef condition, LLVMValueRef id, int64_t *addend, int64_t *bound)
{
    return opcode_of(condition) == LLVMICmp && LLVMGetICmpPredicate(condition) > LLVMIntNE &&
           follows_id(operand(condition, 0), id, addend) && is_constant_int(operand(condition, 1), bound);
}

static enum truth truth_of(LLVMValueRef condition, struct span span, unsigned depth)
{
    int64_t addend, bound;
    if (is_constant_int(condition, &bound))
        return bound ? ALWAYS : NEVER;
    if (condition == span.guard)
        return span.outcome;
    if (!span.guard && read_guard(condition, span.id, &addend, &bound)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
        bool at_first = compare_integers(predicate, span.first + addend, bound);
        bool is_steady = (span.first + addend < 0) == (span.last + addend < 0) &&
                         at_first == compare_integers(predicate, span.last + addend, bound);
        return !is_steady ? SOMETIMES : at_first ? ALWAYS : NEVER;
    }
    LLVMOpcode opcode = depth < MAX_DEPTH ? opcode_of(condition) : 0;
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMSelect)
        return SOMETIMES;
    enum truth first = truth_of(operand(condition, 0), span, depth + 1);
    enum truth if_true = opcode == LLVMOr ? ALWAYS : truth_of(operand(condition, 1), span, depth + 1);
    enum truth if_false =
        opcode == LLVMAnd ? NEVER : truth_of(operand(condition, 1 + (opcode == LLVMSelect)), span, depth + 1);
    return first == ALWAYS || if_true == if_false ? if_true : first == NEVER ? if_false : SOMETIMES;
}

/* A region's uniform results are stored through its parameters, and any one work-item can do that. */
static bool must_run(LLVMValueRef instruction)
{
    if (opcode_of(instruction) == LLVMStore)
        return has_side_effect(instruction) || !LLVMIsAArgument(accessed_pointer(instruction));
    return is_check(instruction) || (opcode_of(instruction) != LLVMAlloca && has_side_effect(instruction));
}

static bool does_nothing(struct span span)
{
    struct weft_list blocks = {};
    weft_list_add(&blocks, LLVMGetEntryBasicBlock(LLVMGetParamParent(span.id)));
    FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction != end && must_run(instruction))
                return false;
        enum truth truth = is_conditional_branch(end) ? truth_of(LLVMGetCondition(end), span, 0) : SOMETIMES;
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            if (truth != (i ? ALWAYS : NEVER))
                weft_list_include(&blocks, LLVMGetSuccessor(end, i));
        if (blocks.count > MAX_BLOCKS)
            return false;
    }
    return true;
}

static void clip_dimension(unsigned dimension)
{
    enum { MAX_GUARDS = 8 };
    LLVMValueRef id = LLVMGetParam(kernel_function(), PARAMETER_ID + dimension);
    int64_t extent = range_extent(dimension), addend, bound;
    unsigned guards = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (!read_guard(instruction, id, &addend, &bound) || bound < 0 || bound > extent + addend ||
            guards++ >= MAX_GUARDS)
            continue;
        for (int64_t end = bound - addend; end <= bound - addend + 1; end++)
            if (end > 0 && end < extent && does_nothing((struct span){.id = id, .first = end, .last = extent - 1}))
                extent = end;
    }
    set_range_extent(dimension, extent);
    limit_parameter(PARAMETER_ID + dimension, extent);
}

bool clip_range(void)
{
    for (unsigned dimension = 0; dimension < 3 && may_change_range(); dimension++)
        clip_dimension(dimension);
    return true;
}

static bool is_same_for_all(LLVMValueRef value, LLVMValueRef region, unsigned depth)
{
    for (unsigned i = PARAMETER_ID; i < PARAMETER_COUNT; i++)
        if (value == LLVMGetParam(region, i))
            return i >= PARAMETER_GROUP && i < PARAMETER_SLOT;
    if (!LLVMIsAInstruction(value))
        return true;
    if (depth == MAX_DEPTH || is_division(value) || (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_same_for_all(operand(value, i), region, depth + 1))
            return false;
    return true;
}

/* Whether the work-items at and above the comparison's other operand do nothing. */
static bool is_bound(LLVMValueRef guard, LLVMValueRef id, unsigned side)
{
    int64_t addend;
    if (!follows_id(operand(guard, side), id, &addend) || addend ||
        !is_same_for_all(operand(guard, !side), LLVMGetParamParent(id), 0))
        return false;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(guard);
    bool above = compare_integers(predicate, !side, side), equal = compare_integers(predicate, 0, 0);
    return predicate > LLVMIntNE && above == equal &&
           does_nothing((struct span){.id = id, .guard = guard, .outcome = above ? ALWAYS : NEVER});
}

struct weft_bound find_bound(LLVMValueRef region)
{
    enum { MAX_GUARDS = 4 };
    unsigned guards = 0;
    FOR_EACH_INSTRUCTION_IN (guard, region)
        if (opcode_of(guard) == LLVMICmp && guards++ < MAX_GUARDS)
            for (unsigned side = 0; side < 2; side++)
                if (is_bound(guard, LLVMGetParam(region, PARAMETER_ID), side))
                    return (struct weft_bound){operand(guard, !side), LLVMGetICmpPredicate(guard) >= LLVMIntSGT};
    return (struct weft_bound){};
}

LLVMValueRef build_bounded_end(struct weft_bound bound, LLVMValueRef end)
{
    LLVMValueRef limit = LLVMBuildFreeze(ir.builder, rebuild_from_parameters(bound.value), "");
    limit = build_resize(limit, ir.i64, bound.is_signed);
    limit = build_simple_intrinsic(bound.is_signed ? "llvm.smax" : "llvm.umax", limit, constant(ir.i64, 1));
    return build_resize(build_simple_intrinsic("llvm.umin", limit, build_resize(end, ir.i64, false)), LLVMTypeOf(end),
                        false);
}
