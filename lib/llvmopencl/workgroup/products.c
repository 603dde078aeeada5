/* split-products: random number generators and modular arithmetic take both halves of a 64-bit product of 32-bit
 * numbers. LLVM has short vector code for either half alone, but shuffles lanes to and fro if they share the product.
 */
#include "llvmopencl/workgroup/kernel.h"

/* Null unless the value is plainly an unsigned 32-bit number. */
static LLVMValueRef narrow_factor(LLVMValueRef value)
{
    int64_t known;
    if (is_constant_int(value, &known))
        return known == (uint32_t)known ? constant(ir.i32, known) : nullptr;
    return opcode_of(value) == LLVMZExt && LLVMTypeOf(operand(value, 0)) == ir.i32 ? operand(value, 0) : nullptr;
}

bool split_products(void)
{
    FOR_EACH_INSTRUCTION_IN (low, kernel_function()) {
        if (opcode_of(low) != LLVMTrunc || LLVMTypeOf(low) != ir.i32 || opcode_of(operand(low, 0)) != LLVMMul ||
            LLVMTypeOf(operand(low, 0)) != ir.i64)
            continue;
        LLVMValueRef a = narrow_factor(operand(operand(low, 0), 0)), b = narrow_factor(operand(operand(low, 0), 1));
        if (a && b) {
            build_before(low);
            replace_instruction(low, build_binary(LLVMMul, a, b));
        }
    }
    return true;
}
