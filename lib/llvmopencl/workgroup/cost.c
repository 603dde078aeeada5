/* Bounds the instructions that one work-item runs. The driver runs a small launch on the calling thread only if the
 * kernel has a bound, since such a kernel cannot wait for that thread. */
#include "llvmopencl/workgroup/kernel.h"

/* Loops and calls to the host count as this much, and so does anything as large. */
enum { UNBOUNDED = 1 << 20, LIBRARY_CALL = 30 };

static uint64_t cost_of_function(LLVMValueRef function);

static uint64_t cost_of_instruction(LLVMValueRef instruction)
{
    if (opcode_of(instruction) != LLVMCall)
        return 1;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
    if (!callee)
        return UNBOUNDED;
    if (!LLVMIsDeclaration(callee))
        return cost_of_function(callee);
    return LLVMGetIntrinsicID(callee) ? 1 : LIBRARY_CALL;
}

/* Takes blocks once all their predecessors are taken, which those in a cycle never are. */
static bool has_cycle(LLVMValueRef function)
{
    struct weft_map edges_left = {};
    FOR_EACH_BLOCK (block, function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(end, i);
            weft_map_set(&edges_left, next, (void *)((uintptr_t)weft_map_get(&edges_left, next) + 1));
        }
    }
    struct weft_list taken = {};
    weft_list_add(&taken, LLVMGetEntryBasicBlock(function));
    for (unsigned at = 0; at < taken.count; at++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(taken.items[at]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(end, i);
            uintptr_t left = (uintptr_t)weft_map_get(&edges_left, next) - 1;
            weft_map_set(&edges_left, next, (void *)left);
            if (!left)
                weft_list_add(&taken, next);
        }
    }
    return taken.count < LLVMCountBasicBlocks(function);
}

static uint64_t cost_of_function(LLVMValueRef function)
{
    uint64_t cost = has_cycle(function) ? UNBOUNDED : 0;
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (cost >= UNBOUNDED || (cost += cost_of_instruction(instruction)) >= UNBOUNDED)
            return UNBOUNDED;
    return cost;
}

bool estimate_cost(void)
{
    uint64_t cost = cost_of_function(kernel_function());
    set_fact(FACT_COST, cost < UNBOUNDED ? cost : 0);
    return true;
}
