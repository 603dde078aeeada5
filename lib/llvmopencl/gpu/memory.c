/* Passes that bring OpenCL's rules for pointers to the GPU, and find the loads that it may cache freely. */
#include "llvmopencl/gpu/passes.h"
#include "llvmopencl/workgroup/aliases.h"

static bool is_null_safe(LLVMValueRef pointer)
{
    return LLVMIsAGlobalVariable(pointer) || opcode_of(pointer) == LLVMGetElementPtr || LLVMIsAArgument(pointer);
}

static void guard_cast(LLVMValueRef cast)
{
    LLVMValueRef source = operand(cast, 0);
    if ((space_of(cast) != WEFT_SPACE_LOCAL && space_of(source) != WEFT_SPACE_LOCAL) || is_null_safe(source))
        return;
    build_before(cast);
    replace_instruction(cast, build_select(LLVMBuildIsNull(ir.builder, source, ""), LLVMConstNull(LLVMTypeOf(cast)),
                                           build_clone(cast)));
}

static void fold_null_cast(unsigned from, unsigned to)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(ir.unit->context, to);
    LLVMValueRef cast = LLVMConstAddrSpaceCast(LLVMConstNull(LLVMPointerTypeInContext(ir.unit->context, from)), type);
    if (!LLVMIsNull(cast))
        LLVMReplaceAllUsesWith(cast, LLVMConstNull(type));
}

/* The GPU converts a shared address to a generic one by adding to it, also if it is null. */
bool keep_null_pointers(void)
{
    if (!weft_unit_run_llvm(ir.unit, "function(infer-address-spaces)"))
        return false;
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (opcode_of(instruction) == LLVMAddrSpaceCast && kind_of(instruction) == LLVMPointerTypeKind &&
                operand(instruction, 0) != LLVMGetParam(kernel_function(), PARAMETER_SCRATCH))
                guard_cast(instruction);
    static const unsigned spaces[] = {WEFT_SPACE_PRIVATE, WEFT_SPACE_GLOBAL, WEFT_SPACE_LOCAL};
    for (unsigned from = 0; from < 3; from++)
        for (unsigned step = 1; step < 3; step++)
            fold_null_cast(spaces[from], spaces[(from + step) % 3]);
    return true;
}

static bool may_write_global_memory(LLVMValueRef instruction)
{
    LLVMValueRef pointer = LLVMIsAMemIntrinsic(instruction) ? operand(instruction, 0) : accessed_pointer(instruction);
    /* An atomic or volatile load shows that something else may write. */
    if (pointer)
        return space_of(pointer) != WEFT_SPACE_LOCAL && opcode_of(pointer) != LLVMAlloca &&
               !(opcode_of(instruction) == LLVMLoad && is_plain_access(instruction));
    const char *callee = callee_name(instruction);
    return opcode_of(instruction) == LLVMCall && !starts_with(callee, "llvm.") && !is_pure(instruction);
}

/* Such a load goes through the read-only cache, and the assembler may move it past any store. */
bool mark_read_only(void)
{
    struct weft_list writes = {};
    struct weft_map seen = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (!may_write_global_memory(instruction))
            continue;
        LLVMValueRef scope = get_metadata(instruction, "alias.scope");
        if (!scope)
            return true;
        if (weft_map_mark(&seen, scope))
            weft_list_add(&writes, instruction);
    }
    FOR_EACH_INSTRUCTION_IN (load, kernel_function()) {
        if (opcode_of(load) != LLVMLoad || !is_plain_access(load) || space_of(operand(load, 0)) != WEFT_SPACE_GLOBAL)
            continue;
        bool is_written = false;
        FOR_EACH (LLVMValueRef, write, writes)
            is_written |= may_alias(load, write);
        if (!is_written)
            set_metadata(load, "invariant.load", nullptr);
    }
    return true;
}
