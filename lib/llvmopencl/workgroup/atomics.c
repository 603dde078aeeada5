/* relax-atomics: a group runs on one thread, so what is atomic only within a group need not be atomic at all. */
#include "llvmopencl/workgroup/widener.h"

static bool is_within_group(LLVMValueRef instruction)
{
    return space_of(accessed_pointer(instruction)) == WEFT_SPACE_LOCAL || LLVMIsAtomicSingleThread(instruction);
}

static void relax(LLVMValueRef atomic)
{
    LLVMValueRef pointer = operand(atomic, 0), given = operand(atomic, 1);
    build_before(atomic);
    LLVMValueRef old = build_load(LLVMTypeOf(given), pointer);
    if (opcode_of(atomic) == LLVMAtomicRMW) {
        LLVMValueRef updated = build_fold(LLVMGetAtomicRMWBinOp(atomic), old, given);
        if (updated) {
            build_store(updated, pointer);
            replace_instruction(atomic, old);
        }
        return;
    }
    LLVMValueRef matches = build_compare(LLVMIntEQ, old, given);
    build_store(build_select(matches, operand(atomic, 2), old), pointer);
    LLVMValueRef result = LLVMBuildInsertValue(ir.builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
    replace_instruction(atomic, LLVMBuildInsertValue(ir.builder, result, matches, 1, ""));
}

bool relax_atomics(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function) {
            LLVMOpcode opcode = opcode_of(instruction);
            if ((opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) && is_within_group(instruction))
                relax(instruction);
        }
    return true;
}
