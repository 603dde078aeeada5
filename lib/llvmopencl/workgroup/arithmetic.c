/* guard-arithmetic: settles what OpenCL leaves open before LLVM can take it as a licence. No division traps, a
 * multiply-add rounds alike in every variant, and no access counts on alignment that host memory may lack. */
#include "llvmopencl/workgroup/kernel.h"

static LLVMValueRef splat_like(LLVMValueRef model, int64_t value)
{
    LLVMTypeRef type = LLVMTypeOf(model);
    if (kind_of(model) != LLVMVectorTypeKind)
        return constant(type, value);
    unsigned count = LLVMGetVectorSize(type);
    LLVMValueRef *elements = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = constant(LLVMGetElementType(type), value);
    return LLVMConstVector(elements, count);
}

/* The test looks at the divisor alone, so that a uniform divisor stays uniform. */
static void guard_division(LLVMValueRef division)
{
    LLVMOpcode opcode = opcode_of(division);
    LLVMValueRef divisor = operand(division, 1), one = splat_like(divisor, 1);
    int64_t known;
    if (is_constant_int(divisor, &known) && known != 0 && known != -1)
        return;
    build_before(division);
    divisor = LLVMBuildFreeze(ir.builder, divisor, "");
    if (opcode == LLVMUDiv || opcode == LLVMURem) {
        LLVMSetOperand(division, 1, build_simple_intrinsic("llvm.umax", divisor, one));
        return;
    }
    LLVMValueRef is_minus_one = build_compare(LLVMIntEQ, divisor, splat_like(divisor, -1));
    LLVMValueRef traps = build_binary(LLVMOr, is_minus_one, LLVMBuildIsNull(ir.builder, divisor, ""));
    LLVMValueRef result = build_binary(opcode, operand(division, 0), build_select(traps, one, divisor));
    if (opcode == LLVMSDiv)
        result = build_select(is_minus_one, LLVMBuildNeg(ir.builder, operand(division, 0), ""), result);
    replace_instruction(division, result);
}

static void settle_multiply_add(LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMTypeRef element = kind_of(call) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
    LLVMValueRef operands[] = {operand(call, 0), operand(call, 1), operand(call, 2)};
    build_before(call);
    LLVMValueRef result = ir.unit->cpu.has_fma && LLVMGetTypeKind(element) != LLVMHalfTypeKind
                              ? build_intrinsic("llvm.fma", &type, 1, operands, 3)
                              : build_binary(LLVMFAdd, build_binary(LLVMFMul, operands[0], operands[1]), operands[2]);
    if (LLVMIsAInstruction(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(call));
    replace_instruction(call, result);
}

static void forget_alignment(LLVMValueRef instruction)
{
    enum { LARGEST_HARMLESS = 8 };
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (pointer && space_of(pointer) != WEFT_SPACE_PRIVATE && LLVMGetAlignment(instruction) > LARGEST_HARMLESS)
        LLVMSetAlignment(instruction, LARGEST_HARMLESS);
    if (LLVMIsAMemIntrinsic(instruction))
        for (unsigned i = 0; i < 2; i++)
            if (kind_of(operand(instruction, i)) == LLVMPointerTypeKind &&
                space_of(operand(instruction, i)) != WEFT_SPACE_PRIVATE)
                remove_attribute(instruction, i + 1, "align");
}

bool guard_arithmetic(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function) {
            if (is_division(instruction))
                guard_division(instruction);
            else if (starts_with(callee_name(instruction), "llvm.fmuladd."))
                settle_multiply_add(instruction);
            else if (!ir.unit->for_gpu)
                forget_alignment(instruction);
        }
    return true;
}
