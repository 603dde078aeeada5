/* unfold-shifts: LLVM turns id / 16 * 8 into (id >> 1) & ~7, whose first step is neither strided nor uniform. */
#include "llvmopencl/workgroup/kernel.h"

/* For data, such as a hash's, the longer form would only cost time. */
static bool comes_from_ids(LLVMValueRef value, unsigned depth)
{
    enum { MAX_DEPTH = 3 };
    if (!LLVMIsAInstruction(value))
        return true;
    if (depth == MAX_DEPTH || (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value)))
        return false;
    return comes_from_ids(operand(value, 0), depth + 1) &&
           comes_from_ids(operand(value, LLVMGetNumOperands(value) - 1), depth + 1);
}

bool unfold_shifts(void)
{
    FOR_EACH_INSTRUCTION_IN (masked, kernel_function()) {
        int64_t mask, amount;
        if (opcode_of(masked) != LLVMAnd || opcode_of(operand(masked, 0)) != LLVMLShr ||
            !is_constant_int(operand(masked, 1), &mask) || !mask || mask & 1 ||
            !is_constant_int(operand(operand(masked, 0), 1), &amount) ||
            amount + __builtin_ctzll(mask) >= bits_of(masked) || amount <= 0)
            continue;
        LLVMValueRef source = operand(operand(masked, 0), 0), zeros = constant_like(masked, __builtin_ctzll(mask));
        if (!comes_from_ids(source, 0))
            continue;
        build_before(masked);
        LLVMValueRef field = build_binary(LLVMLShr, source, constant_like(masked, amount + __builtin_ctzll(mask)));
        field = build_binary(LLVMAnd, field, build_binary(LLVMLShr, operand(masked, 1), zeros));
        LLVMValueRef result = build_binary(LLVMShl, field, zeros);
        /* The first shift has cleared the sign. */
        LLVMSetNSW(result, true);
        replace_instruction(masked, result);
    }
    return true;
}
