/* widen-masks: without mask registers, LLVM packs a vector of i1 whenever it crosses from one block to another, and
 * unpacks it again. This keeps masks as whole lanes of ones or zeros instead. */
#include "llvmopencl/workgroup/kernel.h"

#include <string.h>

static bool is_mask(LLVMValueRef value)
{
    return kind_of(value) == LLVMVectorTypeKind && LLVMGetElementType(LLVMTypeOf(value)) == ir.i1 &&
           is_power_of_two(LLVMGetVectorSize(LLVMTypeOf(value)));
}

static LLVMTypeRef full_type(LLVMValueRef mask)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(mask)), bits = ir.unit->cpu.vector_bits / lanes;
    return LLVMVectorType(LLVMIntTypeInContext(ir.unit->context, bits < 8 ? 8 : bits > 64 ? 64 : bits), lanes);
}

static bool combines_masks(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    return is_mask(value) && (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMPHI ||
                              (opcode == LLVMSelect && is_mask(operand(value, 0))));
}

/* The one flag that all lanes of a mask hold, or null. */
static LLVMValueRef splat_source(LLVMValueRef mask)
{
    if (opcode_of(mask) != LLVMShuffleVector || opcode_of(operand(mask, 0)) != LLVMInsertElement ||
        !LLVMIsNull(operand(operand(mask, 0), 2)))
        return nullptr;
    for (unsigned lane = 0; lane < LLVMGetNumMaskElements(mask); lane++)
        if (LLVMGetMaskValue(mask, lane))
            return nullptr;
    return operand(operand(mask, 0), 1);
}

static LLVMValueRef full_mask(struct weft_map *full, LLVMValueRef mask);

static LLVMValueRef combine(struct weft_map *full, LLVMValueRef mask)
{
    LLVMValueRef inputs[3] = {};
    for (int i = 0; i < LLVMGetNumOperands(mask); i++)
        inputs[i] = full_mask(full, operand(mask, i));
    build_before(mask);
    if (opcode_of(mask) != LLVMSelect)
        return build_binary(opcode_of(mask), inputs[0], inputs[1]);
    if (LLVMIsNull(inputs[2]))
        return build_binary(LLVMAnd, inputs[0], inputs[1]);
    LLVMValueRef other = build_binary(LLVMAnd, LLVMBuildNot(ir.builder, inputs[0], ""), inputs[2]);
    return build_binary(LLVMOr, build_binary(LLVMAnd, inputs[0], inputs[1]), other);
}

static LLVMValueRef full_mask(struct weft_map *full, LLVMValueRef mask)
{
    LLVMValueRef result = weft_map_get(full, mask);
    if (result)
        return result;
    if (combines_masks(mask)) {
        result = combine(full, mask);
    } else if (splat_source(mask)) {
        build_before(mask);
        LLVMTypeRef type = full_type(mask);
        LLVMValueRef flag = LLVMBuildFreeze(ir.builder, splat_source(mask), ""), empty = LLVMGetPoison(type);
        result = LLVMBuildInsertElement(ir.builder, empty, build_resize(flag, LLVMGetElementType(type), true),
                                        constant(ir.i32, 0), "");
        result = LLVMBuildShuffleVector(ir.builder, result, empty,
                                        LLVMConstNull(LLVMVectorType(ir.i32, LLVMGetVectorSize(type))), "");
    } else if (LLVMIsAInstruction(mask)) {
        build_before(LLVMGetNextInstruction(mask));
        /* Bitwise operations, unlike selects, would spread an idle lane's poison. */
        result = LLVMBuildFreeze(ir.builder, build_resize(mask, full_type(mask), true), "");
    } else {
        result = LLVMIsUndef(mask) ? LLVMConstNull(full_type(mask)) : build_resize(mask, full_type(mask), true);
    }
    weft_map_set(full, mask, result);
    return result;
}

static void widen_masks_in(LLVMValueRef function)
{
    struct weft_map full = {};
    struct weft_list phis = {}, users = {};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (!combines_masks(instruction))
            weft_list_add(&users, instruction);
        else if (LLVMIsAPHINode(instruction))
            weft_list_add(&phis, instruction);
    FOR_EACH (LLVMValueRef, phi, phis) {
        build_before(phi);
        weft_map_set(&full, phi, LLVMBuildPhi(ir.builder, full_type(phi), ""));
    }
    FOR_EACH (LLVMValueRef, phi, phis)
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef value = full_mask(&full, LLVMGetIncomingValue(phi, i));
            LLVMAddIncoming(weft_map_get(&full, phi), &value, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(phi, i)}, 1);
        }
    FOR_EACH (LLVMValueRef, user, users)
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            LLVMValueRef mask = operand(user, i);
            if (!LLVMIsAInstruction(mask) || !is_mask(mask) ||
                (!combines_masks(mask) && !splat_source(mask) &&
                 LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
                continue;
            LLVMValueRef lanes = full_mask(&full, mask);
            build_before(user);
            LLVMSetOperand(user, i, build_compare(LLVMIntSLT, lanes, LLVMConstNull(LLVMTypeOf(lanes))));
        }
}

bool widen_masks(void)
{
    if (ir.unit->cpu.has_mask_registers)
        return true;
    FOR_EACH_FUNCTION (function, ir.unit->module)
        widen_masks_in(function);
    return weft_unit_run_llvm(ir.unit, "function(adce)");
}
