/* mask-products: without mask registers, `if (mask) sum += a * b` costs a blend, which waits for the sum and competes
 * with the multiply-add for its unit. Where several sums share `a`, it is cheaper to make idle lanes add -0 * 0. */
#include "llvmopencl/workgroup/kernel.h"

static bool has_one_use(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* The select that makes a multiply-add conditional, or null. */
static LLVMValueRef condition_on(LLVMValueRef sum)
{
    if (!starts_with(callee_name(sum), "llvm.fma.v") || !has_one_use(sum))
        return nullptr;
    LLVMValueRef select = LLVMGetUser(LLVMGetFirstUse(sum));
    return opcode_of(select) == LLVMSelect && kind_of(operand(select, 0)) == LLVMVectorTypeKind &&
                   operand(select, 1 + (operand(select, 1) == sum)) == operand(sum, 2)
               ? select
               : nullptr;
}

static bool is_shared(LLVMValueRef factor, LLVMValueRef mask)
{
    unsigned count = 0;
    if (!LLVMIsAInstruction(factor))
        return false;
    FOR_EACH_USE (use, factor) {
        LLVMValueRef select = condition_on(LLVMGetUser(use));
        count += select && operand(select, 0) == mask;
    }
    return count > 1;
}

static LLVMValueRef keep_if_taken(LLVMValueRef select, LLVMValueRef sum, LLVMValueRef factor, LLVMValueRef idle)
{
    bool is_taken = operand(select, 1) == sum;
    return build_select(operand(select, 0), is_taken ? factor : idle, is_taken ? idle : factor);
}

static void mask_product(LLVMValueRef sum, unsigned shared)
{
    LLVMValueRef select = condition_on(sum), zero = LLVMConstNull(LLVMTypeOf(sum));
    build_before(select);
    LLVMValueRef inputs[] = {keep_if_taken(select, sum, operand(sum, shared), LLVMBuildFNeg(ir.builder, zero, "")),
                             keep_if_taken(select, sum, operand(sum, !shared), zero), operand(sum, 2)};
    replace_instruction(select, build_call(LLVMGetCalledValue(sum), inputs, 3));
}

bool mask_products(void)
{
    if (ir.unit->cpu.has_mask_registers || effort() != WEFT_EFFORT_FULL)
        return true;
    struct weft_list sums[2] = {}; /* By the factor that is shared. */
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (sum, function) {
            LLVMValueRef select = condition_on(sum);
            for (unsigned i = 0; select && i < 2; i++)
                if (is_shared(operand(sum, i), operand(select, 0))) {
                    weft_list_add(&sums[i], sum);
                    break;
                }
        }
    for (unsigned i = 0; i < 2; i++)
        FOR_EACH (LLVMValueRef, sum, sums[i])
            mask_product(sum, i);
    return !(sums[0].count + sums[1].count) || weft_unit_run_llvm(ir.unit, "function(early-cse)");
}
