/* The optimiser that made a SPIR-V module writes (int)id + 1 as ((id << 32) + (1 << 32)) >> 32. This restores the
 * 32-bit arithmetic that the source had, in which the vectoriser can see that neighbours' addresses are consecutive. */
#include "llvmopencl/ir.h"
#include "llvmopencl/lower/lower.h"

enum { HALF = 32, DEEPEST = 4 };

/* 0 if the instruction is no such shift by a constant. */
static uint64_t shift_count(LLVMValueRef value, LLVMOpcode shift)
{
    if (LLVMGetInstructionOpcode(value) != shift || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return 0;
    return LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1));
}

static bool has_empty_low_half(LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstantInt(value))
        return (uint32_t)LLVMConstIntGetZExtValue(value) == 0;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (!depth || (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul))
        return shift_count(value, LLVMShl) / HALF == 1;
    bool first = has_empty_low_half(LLVMGetOperand(value, 0), depth - 1);
    bool second = has_empty_low_half(LLVMGetOperand(value, 1), depth - 1);
    return opcode == LLVMMul ? first || second : first && second;
}

static LLVMValueRef build_high_half(LLVMBuilderRef builder, LLVMTypeRef i32, LLVMValueRef value)
{
    if (LLVMIsAConstantInt(value))
        return LLVMConstInt(i32, LLVMConstIntGetZExtValue(value) >> HALF, false);
    LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMShl)
        return LLVMBuildShl(builder, LLVMBuildTrunc(builder, a, i32, ""),
                            LLVMConstInt(i32, shift_count(value, LLVMShl) - HALF, false), "");
    if (opcode != LLVMMul) {
        LLVMValueRef first = build_high_half(builder, i32, a);
        return LLVMBuildBinOp(builder, opcode, first, build_high_half(builder, i32, b), "");
    }
    bool is_first = has_empty_low_half(a, DEEPEST);
    LLVMValueRef high = build_high_half(builder, i32, is_first ? a : b);
    return LLVMBuildMul(builder, high, LLVMBuildTrunc(builder, is_first ? b : a, i32, ""), "");
}

/* An int that counts in steps of a size_t is kept in 64 bits, of which only the low ones are read. */
static void narrow_phi(LLVMBuilderRef builder, LLVMTypeRef i32, LLVMValueRef phi)
{
    FOR_EACH_USE (use, phi)
        if (!LLVMIsATruncInst(LLVMGetUser(use)) || LLVMTypeOf(LLVMGetUser(use)) != i32)
            return;
    if (!LLVMGetFirstUse(phi) || LLVMCountIncoming(phi) != 2 ||
        LLVMGetIncomingBlock(phi, 0) == LLVMGetIncomingBlock(phi, 1))
        return;
    LLVMPositionBuilderBefore(builder, phi);
    LLVMValueRef narrow = LLVMBuildPhi(builder, i32, "");
    FOR_EACH_USE (use, phi)
        LLVMReplaceAllUsesWith(LLVMGetUser(use), narrow);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef low = LLVMBuildTrunc(builder, LLVMGetIncomingValue(phi, i), i32, "");
        LLVMAddIncoming(narrow, &low, &from, 1);
    }
}

static void narrow_shift(LLVMBuilderRef builder, LLVMTypeRef i32, LLVMValueRef shift)
{
    LLVMTypeRef i64 = LLVMTypeOf(shift);
    LLVMPositionBuilderBefore(builder, shift);
    LLVMValueRef index = LLVMBuildSExt(builder, build_high_half(builder, i32, LLVMGetOperand(shift, 0)), i64, "");
    LLVMValueRef scale = LLVMConstInt(i64, UINT64_C(1) << (HALF - shift_count(shift, LLVMAShr)), false);
    LLVMReplaceAllUsesWith(shift, LLVMBuildNSWMul(builder, index, scale, ""));
}

static bool extends_sign(LLVMValueRef instruction, LLVMTypeRef i64)
{
    uint64_t count = LLVMTypeOf(instruction) == i64 ? shift_count(instruction, LLVMAShr) : 0;
    return count && count <= HALF && has_empty_low_half(LLVMGetOperand(instruction, 0), DEEPEST);
}

bool weft_narrow_indices(struct weft_unit *unit)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(unit->context), i64 = LLVMInt64TypeInContext(unit->context);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    FOR_EACH_FUNCTION (function, unit->module) {
        bool has_any = false;
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            has_any |= extends_sign(instruction, i64);
        /* In dead code, an instruction may be its own operand. */
        if (!has_any || !weft_unit_run_llvm_on(unit, function, "unreachableblockelim"))
            continue;
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (extends_sign(instruction, i64))
                narrow_shift(builder, i32, instruction);
        weft_unit_run_llvm_on(unit, function, "dce");
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_PHI (phi, block)
                if (LLVMTypeOf(phi) == i64)
                    narrow_phi(builder, i32, phi);
    }
    LLVMDisposeBuilder(builder);
    return !unit->has_failed;
}
