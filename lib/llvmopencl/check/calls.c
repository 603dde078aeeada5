/* The calls that stand for checks and objects while the kernel is optimised. */
#include "llvmopencl/check/parts.h"

#include "common/range.h"

#include <stdio.h>

#define CHECK_PREFIX "__weft_check_bounds."
#define MARK_PREFIX "__weft_check_object."

/* Values of LLVM's `memory` attribute. */
enum { NO_MEMORY = 0, INACCESSIBLE_MEMORY = 3 << 2 };

bool skips_bad_accesses(void)
{
    return effort() != WEFT_EFFORT_FULL;
}

bool is_check(LLVMValueRef instruction)
{
    return is_assumed(WEFT_CHECK_BOUNDS) && starts_with(callee_name(instruction), CHECK_PREFIX);
}

bool is_object_mark(LLVMValueRef value)
{
    return is_assumed(WEFT_ANY_CHECK) && starts_with(callee_name(value), MARK_PREFIX);
}

LLVMValueRef build_number(LLVMValueRef value)
{
    return kind_of(value) == LLVMPointerTypeKind ? LLVMBuildPtrToInt(ir.builder, value, ir.i64, "")
                                                 : build_resize(value, ir.i64, false);
}

LLVMValueRef build_named_call(const char *name, LLVMTypeRef result, bool is_pure, LLVMValueRef *arguments,
                              unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    if (!function) {
        LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        result = result ? result : LLVMVoidTypeInContext(ir.unit->context);
        function = LLVMAddFunction(ir.unit->module, name, LLVMFunctionType(result, types, count, false));
        add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
        if (is_pure) {
            add_attribute(function, LLVMAttributeFunctionIndex, "memory", NO_MEMORY);
            add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
            add_attribute(function, LLVMAttributeFunctionIndex, "speculatable", 0);
        }
    }
    return build_call(function, arguments, count);
}

struct weft_list calls_of(const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    return function ? users_of(function) : (struct weft_list){};
}

LLVMValueRef build_object_mark(LLVMValueRef pointer, struct place place)
{
    char name[64];
    snprintf(name, sizeof name, MARK_PREFIX "p%u", space_of(pointer));
    return build_named_call(name, LLVMTypeOf(pointer), true,
                            (LLVMValueRef[]){pointer, place.offset, place.size, place.name}, 4);
}

void build_after(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    build_before(instruction);
    LLVMPositionBuilderBefore(ir.builder, next);
}

void build_check(LLVMValueRef origin, struct place place, LLVMValueRef length, LLVMValueRef site)
{
    char name[64] = CHECK_PREFIX "i64";
    if (kind_of(place.offset) == LLVMPointerTypeKind)
        snprintf(name, sizeof name, CHECK_PREFIX "p%u", space_of(place.offset));
    LLVMValueRef operands[] = {place.offset, origin ? origin : constant(ir.i64, 0), place.size, length, place.name,
                               site};
    LLVMValueRef call = build_named_call(name, nullptr, false, operands, CHECK_OPERANDS);
    add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "memory", INACCESSIBLE_MEMORY);
}

LLVMValueRef build_room(LLVMValueRef size, LLVMValueRef length)
{
    LLVMValueRef beyond = build_binary(LLVMAdd, length, LLVMConstAllOnes(LLVMTypeOf(length)));
    if (LLVMIsConstant(size) && LLVMIsConstant(beyond))
        return build_select(build_compare(LLVMIntULT, size, beyond), LLVMConstNull(LLVMTypeOf(size)),
                            build_binary(LLVMSub, size, beyond));
    return build_simple_intrinsic("llvm.usub.sat", size, beyond);
}

static bool is_settled(LLVMValueRef check)
{
    int64_t known[CHECK_NAME];
    for (unsigned i = 0; i < CHECK_NAME; i++)
        if (!is_constant_int(operand(check, i), &known[i]))
            return false;
    return weft_range_fits(known[CHECK_WHERE] - known[CHECK_ORIGIN], known[CHECK_LENGTH], known[CHECK_SIZE]);
}

void drop_settled_checks(void)
{
    struct weft_list checks = calls_of(CHECK_PREFIX "i64");
    FOR_EACH (LLVMValueRef, check, checks)
        if (is_settled(check))
            LLVMInstructionEraseFromParent(check);
}

void run_only_if(LLVMValueRef instruction, LLVMValueRef condition)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef head = split_before(instruction), taken = split_before(next);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(next);
    LLVMBasicBlockRef skipped = LLVMInsertBasicBlockInContext(ir.unit->context, after, "");
    if (LLVMGetFirstUse(instruction)) {
        build_before(next);
        LLVMValueRef result = LLVMBuildPhi(ir.builder, LLVMTypeOf(instruction), "");
        LLVMReplaceAllUsesWith(instruction, result);
        LLVMAddIncoming(result, (LLVMValueRef[]){instruction, LLVMConstNull(LLVMTypeOf(instruction))},
                        (LLVMBasicBlockRef[]){taken, skipped}, 2);
    }
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_before(instruction);
    LLVMPositionBuilderAtEnd(ir.builder, head);
    build_likely_branch(condition, taken, skipped);
    LLVMPositionBuilderAtEnd(ir.builder, skipped);
    LLVMPositionBuilderBefore(ir.builder, LLVMBuildBr(ir.builder, after));
}
