/* Passes that give atomic instructions on a GPU the meaning that they have in OpenCL. */
#include "llvmopencl/gpu/passes.h"

#include <string.h>

static void fence_around(LLVMValueRef atomic)
{
    LLVMAtomicOrdering order = LLVMGetOrdering(atomic);
    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    LLVMSetOrdering(atomic, LLVMAtomicOrderingMonotonic);
    build_before(atomic);
    if (order != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(ir.builder, order, scope, "");
    build_before(LLVMGetNextInstruction(atomic));
    if (order != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(ir.builder, LLVMAtomicOrderingAcquire, scope, "");
}

/* Before a barrier the assembler gathers the warp, and may do so ahead of an atomic store but not of a volatile one. A
 * thread that holds a lock would then wait for those that spin on it. PTX counts a volatile store as a relaxed one. */
static void make_volatile(LLVMValueRef store)
{
    build_before(store);
    if (LLVMGetOrdering(store) > LLVMAtomicOrderingMonotonic)
        LLVMBuildFenceSyncScope(ir.builder, LLVMGetOrdering(store), LLVMGetAtomicSyncScopeID(store), "");
    LLVMValueRef plain = build_store(operand(store, 0), operand(store, 1));
    LLVMSetAlignment(plain, LLVMGetAlignment(store));
    LLVMSetVolatile(plain, true);
    LLVMInstructionEraseFromParent(store);
}

/* The back end makes every read-modify-write a relaxed one. */
bool fence_atomics(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (opcode_of(instruction) == LLVMAtomicRMW && LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic)
                fence_around(instruction);
            else if (opcode_of(instruction) == LLVMStore && LLVMIsAtomic(instruction))
                make_volatile(instruction);
    return true;
}

static bool may_flush_subnormals(LLVMValueRef instruction)
{
    if (opcode_of(instruction) != LLVMAtomicRMW || kind_of(instruction) != LLVMFloatTypeKind)
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    return (operation == LLVMAtomicRMWBinOpFAdd || operation == LLVMAtomicRMWBinOpFSub) &&
           space_of(operand(instruction, 0)) != WEFT_SPACE_LOCAL;
}

static void call_exact_add(LLVMValueRef atomic)
{
    static const char name[] = "__weft_atomic_add_f32";
    LLVMTypeRef types[] = {LLVMPointerTypeInContext(ir.unit->context, WEFT_SPACE_GENERIC), LLVMTypeOf(atomic)};
    LLVMValueRef add =
        LLVMGetOrInsertFunction(ir.unit->module, name, strlen(name), LLVMFunctionType(types[1], types, 2, false));
    LLVMSetFunctionCallConv(add, LLVMSPIRFUNCCallConv);
    if (LLVMGetOrdering(atomic) > LLVMAtomicOrderingMonotonic)
        fence_around(atomic);
    build_before(atomic);
    LLVMValueRef arguments[] = {LLVMBuildPointerCast(ir.builder, operand(atomic, 0), types[0], ""), operand(atomic, 1)};
    if (LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpFSub)
        arguments[1] = LLVMBuildFNeg(ir.builder, arguments[1], "");
    replace_instruction(atomic, build_call(add, arguments, 2));
}

/* The GPU's atomic addition of floats in global memory takes subnormal numbers for zero. */
void keep_subnormal_sums(void)
{
    if (ir.unit->kernel && ir.unit->kernel->flags & WEFT_BUILD_DENORMS_ARE_ZERO)
        return;
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (may_flush_subnormals(instruction))
                call_exact_add(instruction);
}
