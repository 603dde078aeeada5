/* A guess cannot be tested after a side effect. One that follows from the ids alone can move ahead of them all. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/tiling.h"

enum { MAX_VALUES = 32 };

/* Lists what the value is made from, and then the value, unless something of that cannot be computed at any time. */
static bool list_inputs(LLVMValueRef value, struct weft_list *inputs, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || weft_list_has(inputs, value))
        return true;
    int64_t divisor;
    bool is_argument = opcode_of(value) == LLVMLoad && space_of(operand(value, 0)) == WEFT_SPACE_PRIVATE;
    if (inputs->count + depth > MAX_VALUES || !is_pure(value) || (opcode_of(value) == LLVMLoad && !is_argument) ||
        (opcode_of(value) == LLVMCall && !extremum_predicate(value)) ||
        (opcode_of(value) == LLVMGetElementPtr && read_terms(value, &(struct weft_term *){nullptr}, &(int64_t){})) ||
        (is_division(value) && !(is_constant_int(operand(value, 1), &divisor) && divisor > 0)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!list_inputs(operand(value, i), inputs, depth + 1))
            return false;
    weft_list_add(inputs, value);
    return true;
}

void make_guesses_early(LLVMValueRef region, struct weft_flow *flow)
{
    const struct weft_shapes *hoped = find_hoped_shapes(region, flow, single_vector());
    struct weft_list late = {};
    for (unsigned i = 0; i < flow->count; i++) {
        bool follows_effect = hoped->turns[i].follows_effect;
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref) {
            if (follows_effect && shape_of(hoped, instruction).is_guess)
                weft_list_add(&late, instruction);
            follows_effect |= !LLVMIsATerminatorInst(instruction) && has_side_effect(instruction);
        }
    }
    struct weft_map moved = {};
    LLVMValueRef last = nullptr;
    FOR_EACH (LLVMValueRef, guess, late) {
        struct weft_list inputs = {};
        if (!list_inputs(guess, &inputs, 0))
            continue;
        FOR_EACH (LLVMValueRef, input, inputs) {
            if (!weft_map_mark(&moved, input))
                continue;
            LLVMInstructionRemoveFromParent(input);
            build_before(last ? LLVMGetNextInstruction(last) : LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(region)));
            LLVMInsertIntoBuilder(ir.builder, last = input);
        }
    }
}
