/* defer-atomics: when work-items only add to global memory and nothing looks at it, each thread gathers a whole box's
 * share in scratch memory and adds that once. */
#include "llvmopencl/workgroup/deferral.h"

#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/widener.h"

/* Whether the address follows from the argument block alone. */
static bool is_fixed(LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return !LLVMIsAArgument(value) || value == LLVMGetParam(kernel_function(), PARAMETER_ARGUMENTS);
    if (!depth || !is_pure(value) || is_division(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!is_fixed(operand(value, i), depth - 1))
            return false;
    return true;
}

static bool is_deferrable(LLVMValueRef instruction)
{
    return opcode_of(instruction) == LLVMAtomicRMW && !LLVMGetFirstUse(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingMonotonic && !LLVMIsAtomicSingleThread(instruction) &&
           space_of(operand(instruction, 0)) == WEFT_SPACE_GLOBAL && can_merge_atomic(instruction);
}

static bool is_alike(LLVMValueRef a, LLVMValueRef b)
{
    return LLVMGetAtomicRMWBinOp(a) == LLVMGetAtomicRMWBinOp(b) && LLVMTypeOf(a) == LLVMTypeOf(b);
}

/* Whether `other` could see the update missing, or tell another thread that it has happened. */
static bool could_notice(LLVMValueRef other, LLVMValueRef atomic)
{
    if (is_pure(other) || is_barrier(other) || is_check(other) || is_sub_group_operation(other) ||
        LLVMIsAPHINode(other) || LLVMIsATerminatorInst(other) || opcode_of(other) == LLVMAlloca ||
        starts_with(callee_name(other), "__weft_fold_"))
        return false;
    LLVMValueRef pointer = accessed_pointer(other);
    if (!pointer)
        return opcode_of(other) != LLVMFence || !LLVMIsAtomicSingleThread(other);
    if (space_of(pointer) == WEFT_SPACE_LOCAL)
        return false;
    if (!is_deferrable(other))
        return !is_plain_access(other) || may_alias(other, atomic);
    return may_alias(other, atomic) && !is_alike(other, atomic);
}

static LLVMValueRef build_share_address(uint64_t offset)
{
    LLVMTypeRef local = LLVMPointerTypeInContext(ir.unit->context, WEFT_SPACE_LOCAL);
    return build_constant_offset(LLVMBuildPointerCast(ir.builder, parameter(PARAMETER_SCRATCH), local, ""),
                                 (int64_t)offset);
}

void build_at_end_of(const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    if (!function) {
        function = add_kernel_function(name, PARAMETER_ID, nullptr, 0);
        LLVMSetLinkage(function, LLVMExternalLinkage);
        build_at_start(function);
        LLVMBuildRetVoid(ir.builder);
    }
    LLVMBasicBlockRef last = LLVMGetLastBasicBlock(function);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(last));
    build_at_end(last);
    LLVMSetCurrentDebugLocation2(ir.builder, nullptr);
}

static void defer(LLVMValueRef atomic)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    LLVMTypeRef type = LLVMTypeOf(atomic), bits = LLVMIntTypeInContext(ir.unit->context, bits_of(atomic));
    LLVMValueRef identity = fold_identity(operation, type);
    uint64_t offset = reserve_scratch(size_of(type));

    build_at_end_of(BEFORE_BOX_FUNCTION);
    build_store(identity, build_share_address(offset));
    LLVMBuildRetVoid(ir.builder);

    /* If no work-item came by, the address need not be valid. */
    build_at_end_of(AFTER_BOX_FUNCTION);
    LLVMValueRef share = build_load(type, build_share_address(offset));
    LLVMBasicBlockRef update = new_block(""), after = new_block("");
    LLVMValueRef is_empty =
        build_compare(LLVMIntEQ, LLVMBuildBitCast(ir.builder, share, bits, ""), LLVMConstBitCast(identity, bits));
    LLVMBuildCondBr(ir.builder, is_empty, after, update);
    build_at_end(update);
    LLVMBuildAtomicRMW(ir.builder, operation, rebuild_from_parameters(operand(atomic, 0)), share,
                       LLVMAtomicOrderingMonotonic, false);
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
    LLVMBuildRetVoid(ir.builder);

    build_before(atomic);
    LLVMSetOperand(atomic, 0, build_share_address(offset));
    if (operation == LLVMAtomicRMWBinOpSub)
        LLVMSetAtomicRMWBinOp(atomic, LLVMAtomicRMWBinOpAdd);
}

static bool goes_unnoticed(LLVMValueRef atomic)
{
    FOR_EACH_INSTRUCTION_IN (other, kernel_function())
        if (could_notice(other, atomic))
            return false;
    return true;
}

/* Clearing a tally takes a microsecond for each box. */
static bool repays_tally(void)
{
    enum { FEWEST_ITEMS = 1 << 15 };
    return !get_fact(FACT_COST) || (double)range_extent(0) * range_extent(1) * range_extent(2) >= FEWEST_ITEMS;
}

static void tally_all(struct weft_list atomics)
{
    while (atomics.count) {
        struct weft_list others = {};
        uint64_t tally = add_tally(atomics.items[0]);
        FOR_EACH (LLVMValueRef, atomic, atomics)
            if (is_alike(atomic, atomics.items[0]))
                assign_to_tally(atomic, tally);
            else
                weft_list_add(&others, atomic);
        atomics = others;
    }
}

bool defer_atomics(void)
{
    enum { MAX_CANDIDATES = 32, MAX_DEPTH = 6 };
    struct weft_list deferred = {}, scattered = {};
    unsigned candidates = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (effort() == WEFT_EFFORT_FULL && is_deferrable(instruction) && candidates++ < MAX_CANDIDATES &&
            goes_unnoticed(instruction))
            weft_list_add(is_fixed(operand(instruction, 0), MAX_DEPTH) ? &deferred : &scattered, instruction);
    if (repays_tally())
        tally_all(scattered);
    FOR_EACH (LLVMValueRef, atomic, deferred)
        defer(atomic);
    return true;
}
