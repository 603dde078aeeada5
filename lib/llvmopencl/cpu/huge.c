/* LLVM's instruction selection and scheduling take more than linear time in a block's length, and its best register
 * allocator does in a function's. Generated kernels reach sizes at which that means minutes. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/ir.h"

/* In instructions. A kernel past the quick limit gets good code only once it has proved hot. */
enum { BLOCK_LIMIT = 1000, QUICK_FUNCTION_LIMIT = 15000, FULL_FUNCTION_LIMIT = 200000 };

/* Returns the function's size. */
static size_t split_long_blocks(LLVMValueRef function)
{
    size_t size = 0;
    /* From the end, so that each instruction moves once. */
    for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block; block = LLVMGetPreviousBasicBlock(block)) {
        size_t length = 0;
        LLVMValueRef instruction = LLVMGetLastInstruction(block);
        while (instruction && !LLVMIsAPHINode(instruction) && !LLVMIsAAllocaInst(instruction)) {
            LLVMValueRef previous = LLVMGetPreviousInstruction(instruction);
            /* The code generator would join the parts again, were their addresses not taken. */
            if (++length % BLOCK_LIMIT == 0)
                LLVMBlockAddress(function, weft_llvm_split_block_before(instruction));
            instruction = previous;
        }
        size += length;
    }
    return size;
}

bool weft_bound_code_generation(struct weft_unit *unit)
{
    size_t limit = unit->spec.effort == WEFT_EFFORT_FULL ? FULL_FUNCTION_LIMIT : QUICK_FUNCTION_LIMIT;
    FOR_EACH_FUNCTION (function, unit->module) {
        size_t size = split_long_blocks(function);
        if (size > limit) {
            weft_unit_remark(unit, nullptr, "with %zu instructions, this variant gets the simplest code generator",
                             size);
            weft_llvm_generate_simply(unit->machine);
        }
    }
    return true;
}
