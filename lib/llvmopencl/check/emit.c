/* Turns checks into comparisons, for a tile or for one work-item, and connects their failures to the runtime. */
#include "llvmopencl/check/parts.h"

#include "llvmopencl/workgroup/widener.h"

#include <stdlib.h>

#define FAULT_FUNCTION "weft.fault"

/* After the common parameters. With a stride, the ids and the offset are those of a row's first work-item. */
enum { FAULT_SITE, FAULT_OFFSET, FAULT_SIZE, FAULT_NAME, FAULT_LENGTH, FAULT_STRIDE, FAULT_PARAMETERS };

static LLVMValueRef fault_function(void)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, FAULT_FUNCTION);
    if (function)
        return function;
    LLVMTypeRef types[FAULT_PARAMETERS];
    for (unsigned i = 0; i < FAULT_PARAMETERS; i++)
        types[i] = ir.i64;
    function = add_kernel_function(FAULT_FUNCTION, PARAMETER_COUNT, types, FAULT_PARAMETERS);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "cold", 0);
    return function;
}

/* Leaves the builder at `after`. */
static void build_fault(const LLVMValueRef ids[3], const LLVMValueRef details[FAULT_PARAMETERS],
                        LLVMBasicBlockRef after)
{
    LLVMValueRef arguments[PARAMETER_COUNT + FAULT_PARAMETERS];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        arguments[i] = i >= PARAMETER_SLOT ? LLVMGetPoison(index_type()) : parameter(i);
    for (unsigned i = 0; i < 3; i++)
        arguments[PARAMETER_ID + dimension_of(i)] = build_resize(ids[i], index_type(), true);
    for (unsigned i = 0; i < FAULT_PARAMETERS; i++)
        arguments[PARAMETER_COUNT + i] = details[i];
    build_call(fault_function(), arguments, PARAMETER_COUNT + FAULT_PARAMETERS);
    if (skips_bad_accesses())
        LLVMBuildBr(ir.builder, after);
    else
        LLVMBuildUnreachable(ir.builder);
    build_at_end(after);
}

static void go_on_if(LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = new_block("");
    build_likely_branch(condition, next, otherwise);
    build_at_end(next);
}

/* ---- For a tile ---- */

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

/* ---- finish-checks ---- */

static void check_one_item(LLVMValueRef check)
{
    LLVMBasicBlockRef head = split_before(check), after = LLVMGetInstructionParent(check);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_before(check);
    LLVMPositionBuilderAtEnd(ir.builder, head);
    LLVMValueRef offset =
        build_binary(LLVMSub, build_number(operand(check, CHECK_WHERE)), operand(check, CHECK_ORIGIN));
    LLVMValueRef size = operand(check, CHECK_SIZE), length = operand(check, CHECK_LENGTH), ids[3];
    LLVMBasicBlockRef failed = new_block("");
    build_likely_branch(build_compare(LLVMIntULT, offset, build_room(size, length)), after, failed);
    build_at_end(failed);
    for (unsigned i = 0; i < 3; i++)
        ids[i] = parameter(PARAMETER_ID + i);
    LLVMValueRef details[] = {operand(check, CHECK_SITE), offset, size,
                              operand(check, CHECK_NAME), length, constant(ir.i64, 0)};
    build_fault(ids, details, after);
    LLVMInstructionEraseFromParent(check);
}

/* Returns false if the function is not used. */
static bool begin_defining(const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    if (!function)
        return false;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    build_at_start(function);
    return true;
}

static LLVMValueRef build_record(const LLVMValueRef *fields, unsigned count)
{
    LLVMValueRef record = build_variable(LLVMArrayType2(ir.i64, count));
    for (unsigned i = 0; i < count; i++)
        build_store(fields[i], build_constant_offset(record, 8 * i));
    return record;
}

/* Ends the function with a call of the field of struct weft_checks at `offset`. */
static void end_with_service(LLVMValueRef launch, size_t offset, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(current_function()));
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMValueRef checks = build_invariant_load(ir.pointer, launch, offsetof(struct weft_launch, checks));
    LLVMValueRef call = LLVMBuildCall2(ir.builder, LLVMFunctionType(result, types, count, false),
                                       build_invariant_load(ir.pointer, checks, offset), arguments, count, "");
    LLVMSetTailCall(call, types[0] == ir.i64);
    LLVMBuildRet(ir.builder, result == ir.i64 ? call : nullptr);
}

/* For a function that takes the launch, and then the service's arguments or the fields of its one argument. */
static void define_service(const char *name, size_t offset, bool takes_record)
{
    if (!begin_defining(name))
        return;
    unsigned count = LLVMCountParams(current_function()) - 1;
    LLVMValueRef *given = TEMPORARY(LLVMValueRef, 1 + count);
    LLVMGetParams(current_function(), given);
    if (takes_record)
        given[1] = build_record(given + 1, count);
    end_with_service(given[0], offset, given + 1, takes_record ? 1 : count);
}

/* How far along its row the first work-item to leave the object is. */
static LLVMValueRef build_first_outside(const LLVMValueRef *details)
{
    LLVMValueRef offset = details[FAULT_OFFSET], stride = details[FAULT_STRIDE], one = constant(ir.i64, 1);
    LLVMValueRef room = build_room(details[FAULT_SIZE], details[FAULT_LENGTH]);
    LLVMValueRef left = build_select(build_compare(LLVMIntSLT, stride, constant(ir.i64, 0)), offset,
                                     build_binary(LLVMSub, build_binary(LLVMSub, room, one), offset));
    LLVMValueRef step = build_simple_intrinsic("llvm.abs", stride, constant(ir.i1, false));
    LLVMValueRef steps = build_binary(LLVMUDiv, left, build_simple_intrinsic("llvm.umax", step, one));
    return build_select(build_compare(LLVMIntULT, offset, room), build_binary(LLVMAdd, steps, one),
                        constant(ir.i64, 0));
}

/* reshape-range may have cut one dimension into three. */
static LLVMValueRef build_launched_id(unsigned dimension)
{
    if (range_extent(0) == ir.unit->spec.global_size[0])
        return build_number(build_global_id(dimension));
    LLVMValueRef id = build_global_id(0);
    for (unsigned d = 1, step = range_extent(0); d < 3; step *= range_extent(d++))
        id = build_binary(LLVMAdd, id, build_binary(LLVMMul, parameter(PARAMETER_ID + d), constant_like(id, step)));
    return dimension ? constant(ir.i64, 0) : build_number(id);
}

static void define_fault(void)
{
    LLVMValueRef details[FAULT_PARAMETERS], along = parameter(PARAMETER_ID + dimension_of(0));
    for (unsigned i = 0; i < FAULT_PARAMETERS; i++)
        details[i] = parameter(PARAMETER_COUNT + i);
    LLVMValueRef steps = build_first_outside(details);
    LLVMValueRef moved = build_binary(LLVMAdd, along, build_resize(steps, index_type(), false));
    LLVMValueRef fields[] = {
        details[FAULT_SITE],
        build_binary(LLVMAdd, details[FAULT_OFFSET], build_binary(LLVMMul, steps, details[FAULT_STRIDE])),
        details[FAULT_SIZE],
        details[FAULT_NAME],
        details[FAULT_LENGTH],
        build_launched_id(0),
        build_launched_id(1),
        build_launched_id(2),
    };
    static_assert(sizeof fields == sizeof(struct weft_fault), "a field is missing");
    end_with_service(parameter(PARAMETER_LAUNCH), offsetof(struct weft_checks, fault),
                     (LLVMValueRef[]){build_record(fields, sizeof fields / 8), constant(ir.i64, skips_bad_accesses())},
                     2);
    LLVMReplaceAllUsesWith(along, moved);
    LLVMSetOperand(moved, 0, along);
}

bool finish_checks(void)
{
    if (!is_assumed(WEFT_ANY_CHECK))
        return true;
    struct weft_list checks = {};
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (is_check(instruction))
                weft_list_add(&checks, instruction);
    FOR_EACH (LLVMValueRef, check, checks)
        check_one_item(check);
    if (begin_defining(FAULT_FUNCTION))
        define_fault();
    define_service(FIND_FUNCTION, offsetof(struct weft_checks, find), false);
    define_service(NOTE_FUNCTION, offsetof(struct weft_checks, note), false);
    define_service(RACE_FUNCTION, offsetof(struct weft_checks, race), true);
    define_service(SYNCHRONISE_FUNCTION, offsetof(struct weft_checks, synchronise), false);
    return true;
}
