/* relax-division: divides floats to within 2 ULP where the program allows it. Exact division branches to a slow path,
 * and the assembler moves no load across that. */
#include "llvmopencl/gpu/passes.h"

/* The assembler's own reciprocal of a constant may differ from the GPU's, and variants differ in what is constant. So
 * divisors are mixed with a zero that it cannot see. */
static LLVMValueRef build_hidden_zero(void)
{
    enum { CONSTANT_BANK = 4 };
    static const char name[] = "__weft_hidden_zero";
    LLVMValueRef zero = LLVMGetNamedGlobal(ir.unit->module, name);
    if (!zero) {
        zero = LLVMAddGlobalInAddressSpace(ir.unit->module, ir.i32, name, CONSTANT_BANK);
        LLVMSetInitializer(zero, constant(ir.i32, 0));
        LLVMSetExternallyInitialized(zero, true);
    }
    return build_invariant_load(ir.i32, zero, 0);
}

static LLVMValueRef build_quotient(LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMValueRef bits = build_binary(LLVMXor, LLVMBuildBitCast(ir.builder, divisor, ir.i32, ""), build_hidden_zero());
    LLVMValueRef operands[] = {dividend, LLVMBuildBitCast(ir.builder, bits, LLVMTypeOf(divisor), "")};
    return build_intrinsic("llvm.nvvm.div.full", nullptr, 0, operands, 2);
}

static LLVMValueRef build_quotients(LLVMValueRef dividends, LLVMValueRef divisors)
{
    LLVMValueRef result = dividends;
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(dividends)); i++) {
        LLVMValueRef index = constant(ir.i32, i), dividend = LLVMBuildExtractElement(ir.builder, dividends, index, "");
        LLVMValueRef quotient = build_quotient(dividend, LLVMBuildExtractElement(ir.builder, divisors, index, ""));
        result = LLVMBuildInsertElement(ir.builder, result, quotient, index, "");
    }
    return result;
}

/* Division by a literal stays exact, and the back end has a still shorter form for fast maths. */
static bool may_relax(LLVMValueRef instruction)
{
    if (opcode_of(instruction) != LLVMFDiv || !get_metadata(instruction, "fpmath") ||
        LLVMIsConstant(operand(instruction, 1)) || LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc)
        return false;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return LLVMGetTypeKind(kind_of(instruction) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type) ==
           LLVMFloatTypeKind;
}

bool relax_division(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function) {
            if (!may_relax(instruction))
                continue;
            build_before(instruction);
            LLVMValueRef a = operand(instruction, 0), b = operand(instruction, 1);
            replace_instruction(instruction,
                                kind_of(a) == LLVMVectorTypeKind ? build_quotients(a, b) : build_quotient(a, b));
        }
    return true;
}
