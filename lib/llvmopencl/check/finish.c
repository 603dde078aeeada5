/* finish-checks: turns the checks that were not widened into comparisons, and connects all failures to the runtime. */
#include "llvmopencl/check/parts.h"

#define FAULT_FUNCTION "weft.fault"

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

void build_fault(const LLVMValueRef ids[3], const LLVMValueRef details[FAULT_PARAMETERS], LLVMBasicBlockRef after)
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
