/* pin-lone-items: under `if (id == constant)` the id is that constant, and so is all that was computed from it
 * beforehand. Such code then needs no vectors. */
#include "llvmopencl/workgroup/flow.h"
#include "llvmopencl/workgroup/kernel.h"

enum { MAX_DEPTH = 8 };

struct pin {
    const struct weft_flow *flow;
    const struct weft_block *top;
    struct weft_map values;
};

static bool is_below(const struct pin *pin, LLVMValueRef value)
{
    const struct weft_block *block = LLVMIsAInstruction(value) ? block_of(pin->flow, value) : nullptr;
    return block && pin->top->index <= block->index && block->index <= pin->top->last_dominated;
}

static LLVMValueRef pinned(struct pin *pin, LLVMValueRef value, unsigned depth)
{
    LLVMValueRef result = weft_map_get(&pin->values, value);
    if (result)
        return result;
    if (!LLVMIsAInstruction(value) || depth == MAX_DEPTH || is_below(pin, value) || !is_pure(value) ||
        (kind_of(value) != LLVMIntegerTypeKind && kind_of(value) != LLVMPointerTypeKind))
        return value;
    result = value;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef input = pinned(pin, operand(value, i), depth + 1);
        if (input != operand(value, i) && result == value)
            result = LLVMInstructionClone(value);
        if (result != value)
            LLVMSetOperand(result, i, input);
    }
    if (result != value)
        LLVMInsertIntoBuilder(ir.builder, result);
    weft_map_set(&pin->values, value, result);
    return result;
}

static void pin_id(const struct weft_flow *flow, const struct weft_block *top, LLVMValueRef id, LLVMValueRef known)
{
    struct pin pin = {flow, top, {0}};
    weft_map_set(&pin.values, id, known);
    build_before(LLVMGetFirstInstruction(top->ref));
    for (unsigned i = top->index; i <= top->last_dominated; i++)
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref)
            for (int j = 0; j < LLVMGetNumOperands(instruction); j++)
                LLVMSetOperand(instruction, j, pinned(&pin, operand(instruction, j), 0));
}

bool pin_lone_items(void)
{
    LLVMValueRef kernel = kernel_function(), id = LLVMGetParam(kernel, PARAMETER_ID);
    struct weft_flow *flow = read_flow(kernel);
    for (unsigned i = 0; i < flow->count && effort() != WEFT_EFFORT_SCALAR; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(flow->blocks[i]->ref);
        LLVMValueRef test = is_conditional_branch(branch) ? LLVMGetCondition(branch) : nullptr;
        if (!test || opcode_of(test) != LLVMICmp || !LLVMIsAConstantInt(operand(test, 1)))
            continue;
        LLVMValueRef tested = operand(test, 0), known = operand(test, 1);
        if (opcode_of(tested) == LLVMAdd && LLVMIsAConstantInt(operand(tested, 1))) {
            known = LLVMConstSub(known, operand(tested, 1));
            tested = operand(tested, 0);
        }
        if (tested != id)
            continue;
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
        const struct weft_block *top = flow->blocks[i]->successors.items[predicate != LLVMIntEQ];
        if ((predicate == LLVMIntEQ || predicate == LLVMIntNE) && top->predecessors.count == 1 &&
            top->loop == flow->blocks[i]->loop && !LLVMIsAPHINode(LLVMGetFirstInstruction(top->ref)))
            pin_id(flow, top, id, known);
    }
    return true;
}
