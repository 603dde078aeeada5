/* Atomics whose lanes cannot be folded into one. */
#include "llvmopencl/workgroup/addresses.h"

void widen_scattered_atomic(struct weft_widener *w, LLVMValueRef instruction)
{
    struct weft_wide *wide = define_wide(w, instruction);
    FOR_EACH_VECTOR (copy, w, true) {
        LLVMValueRef *addresses = build_lane_addresses(w, read_addresses(w, instruction, copy), nullptr);
        wide->vectors[copy] = LLVMGetPoison(wide_type(w, LLVMTypeOf(instruction)));
        for (unsigned lane = 0; lane < w->tile.lanes; lane++) {
            LLVMValueRef old = build_for_lane(w, instruction, copy, lane);
            LLVMSetOperand(old, 0, addresses[lane]);
            wide->vectors[copy] = build_with_lane(wide->vectors[copy], old, lane);
        }
    }
}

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

/* relax-atomics: a group runs on one thread, so what is atomic only within a group need not be atomic at all. */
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
