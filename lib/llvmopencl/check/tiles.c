/* Turns a check into comparisons for a whole tile of work-items. */
#include "llvmopencl/check/parts.h"

#include "llvmopencl/workgroup/widener.h"

#include <stdlib.h>

static void go_on_if(LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = new_block("");
    build_likely_branch(condition, next, otherwise);
    build_at_end(next);
}

struct tile_check {
    struct weft_widener *w;
    LLVMValueRef check;
    bool by_row;
    LLVMBasicBlockRef after;
};

/* A block that several tests may fail to, and the phis that say which did. */
struct failure {
    LLVMBasicBlockRef block;
    LLVMValueRef phis[6];
};

static void fail_unless(struct failure *failure, LLVMValueRef holds, LLVMValueRef *values, unsigned count)
{
    LLVMBasicBlockRef here = current_block();
    build_at_end(failure->block);
    for (unsigned i = 0; i < count; i++) {
        if (!failure->phis[i])
            failure->phis[i] = LLVMBuildPhi(ir.builder, LLVMTypeOf(values[i]), "");
        LLVMAddIncoming(failure->phis[i], &values[i], &here, 1);
    }
    build_at_end(here);
    go_on_if(holds, failure->block);
}

static void build_tile_fault(const struct tile_check *t, LLVMValueRef across, LLVMValueRef down, LLVMValueRef *details)
{
    LLVMValueRef region = LLVMGetBasicBlockParent(LLVMGetInstructionParent(t->check)), ids[3];
    for (unsigned i = 0; i < 3; i++)
        ids[i] = long_base_of(t->w, LLVMGetParam(region, PARAMETER_ID + i), 0);
    ids[0] = build_binary(LLVMAdd, ids[0], across);
    ids[1] = build_binary(LLVMAdd, ids[1], down);
    details[FAULT_SITE] = operand(t->check, CHECK_SITE);
    build_fault(ids, details, t->after);
}

static LLVMValueRef vector_operand(const struct tile_check *t, unsigned index, unsigned copy)
{
    LLVMValueRef vector = vector_of(t->w, operand(t->check, index), copy);
    return LLVMBuildPointerCast(ir.builder, vector, wide_type(t->w, ir.i64), "");
}

static void check_lanes(const struct tile_check *t)
{
    enum { BITS, COPY, OFFSETS, SIZES, NAMES, LENGTHS, COUNT };
    struct weft_widener *w = t->w;
    struct failure failure = {.block = new_block("")};
    for (unsigned copy = 0; copy < (t->by_row || w->mask ? w->tile.rows : 1) * w->tile.parts; copy++) {
        LLVMValueRef values[COUNT] = {[COPY] = constant(ir.i64, copy)};
        values[OFFSETS] =
            build_binary(LLVMSub, vector_operand(t, CHECK_WHERE, copy), vector_operand(t, CHECK_ORIGIN, copy));
        values[SIZES] = vector_operand(t, CHECK_SIZE, copy);
        values[NAMES] = vector_operand(t, CHECK_NAME, copy);
        values[LENGTHS] = vector_operand(t, CHECK_LENGTH, copy);
        LLVMValueRef is_bad = build_compare(LLVMIntUGE, values[OFFSETS], build_room(values[SIZES], values[LENGTHS]));
        is_bad = build_blend(w, mask_of(w, copy, true), is_bad, LLVMConstNull(LLVMTypeOf(is_bad)));
        values[BITS] = build_mask_bits(LLVMBuildFreeze(ir.builder, is_bad, ""));
        fail_unless(&failure, LLVMBuildIsNull(ir.builder, values[BITS], ""), values, COUNT);
    }
    LLVMBuildBr(ir.builder, t->after);

    build_at_end(failure.block);
    LLVMValueRef *failed = failure.phis, parts = constant(ir.i64, w->tile.parts);
    LLVMValueRef lane = build_simple_intrinsic("llvm.cttz", build_number(failed[BITS]), constant(ir.i1, true));
    LLVMValueRef details[FAULT_PARAMETERS] = {[FAULT_STRIDE] = constant(ir.i64, 0)};
    for (unsigned i = 0; i <= LENGTHS - OFFSETS; i++)
        details[FAULT_OFFSET + i] = LLVMBuildExtractElement(ir.builder, failed[OFFSETS + i], lane, "");
    LLVMValueRef first =
        build_binary(LLVMMul, build_binary(LLVMURem, failed[COPY], parts), constant(ir.i64, w->tile.lanes));
    build_tile_fault(t, build_binary(LLVMAdd, first, lane), build_binary(LLVMUDiv, failed[COPY], parts), details);
}

/* Where offsets step evenly, a row is inside if its ends are. */
static void check_rows(const struct tile_check *t, int64_t stride)
{
    enum { ROW, OFFSET, COUNT };
    struct weft_widener *w = t->w;
    LLVMValueRef given[CHECK_SITE];
    for (unsigned i = CHECK_ORIGIN; i < CHECK_SITE; i++)
        given[i] = base_of(w, operand(t->check, i), 0);
    int64_t span = stride * (tile_width(w->tile) - 1);
    LLVMValueRef room =
        build_room(given[CHECK_SIZE], build_binary(LLVMAdd, given[CHECK_LENGTH], constant(ir.i64, llabs(span))));
    struct failure failure = {.block = new_block("")};
    FOR_EACH_ROW (row, w, t->by_row) {
        LLVMValueRef where = build_number(base_of(w, operand(t->check, CHECK_WHERE), row));
        LLVMValueRef values[COUNT] = {constant(ir.i64, row), build_binary(LLVMSub, where, given[CHECK_ORIGIN])};
        LLVMValueRef lowest = span < 0 ? build_binary(LLVMAdd, values[OFFSET], constant(ir.i64, span)) : values[OFFSET];
        fail_unless(&failure, build_compare(LLVMIntULT, LLVMBuildFreeze(ir.builder, lowest, ""), room), values,
                    w->mask ? 0 : COUNT);
    }
    LLVMBuildBr(ir.builder, t->after);

    build_at_end(failure.block);
    if (w->mask) {
        /* The ends may be idle. */
        check_lanes(t);
        return;
    }
    LLVMValueRef details[] = {nullptr,           failure.phis[OFFSET], given[CHECK_SIZE],
                              given[CHECK_NAME], given[CHECK_LENGTH],  constant(ir.i64, stride)};
    build_tile_fault(t, constant(ir.i64, 0), failure.phis[ROW], details);
}

void widen_check(struct weft_widener *w, LLVMValueRef check)
{
    struct weft_shape where = shape_of(w->shapes, operand(check, CHECK_WHERE));
    struct tile_check t = {w, check, shape_of(w->shapes, check).by_row, new_block("")};
    bool is_regular = !where.is_varying;
    for (unsigned i = CHECK_ORIGIN; i < CHECK_SITE; i++)
        is_regular &= is_uniform(shape_of(w->shapes, operand(check, i)));
    if (is_regular)
        check_rows(&t, where.stride);
    else
        check_lanes(&t);
}
