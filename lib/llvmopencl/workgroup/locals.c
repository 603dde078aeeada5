/* place-locals: moves local variables into the thread's scratch memory. */
#include "llvmopencl/workgroup/kernel.h"

#include "common/gpu_abi.h"
#include "llvmopencl/bindings/bindings.h"

static LLVMValueRef build_local_pointer(uint64_t size, uint64_t alignment)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(ir.unit->context, WEFT_SPACE_LOCAL);
    LLVMValueRef scratch = LLVMBuildPointerCast(ir.builder, parameter(PARAMETER_SCRATCH), type, "");
    /* Alias marks say that a store to one variable leaves the others alone, and that must cover its idle lanes. */
    size += ir.unit->for_gpu ? 0 : SCRATCH_MARGIN / 2;
    if (alignment <= WEFT_MAX_ALIGNMENT)
        return build_constant_offset(scratch, (int64_t)reserve_scratch(size));
    LLVMValueRef start = build_constant_offset(scratch, (int64_t)reserve_scratch(size + alignment));
    LLVMValueRef lack = LLVMBuildNeg(ir.builder, LLVMBuildPtrToInt(ir.builder, start, ir.i64, ""), "");
    return build_offset(start, build_binary(LLVMAnd, lack, constant(ir.i64, (int64_t)alignment - 1)));
}

static void place_collective_scratch(void)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, "__weft_collective_scratch");
    if (!function)
        return;
    const uint32_t *size = ir.unit->spec.local_size;
    uint64_t most = ir.unit->for_gpu ? WEFT_MAX_GPU_GROUP_SIZE : WEFT_MAX_GROUP_SIZE;
    uint64_t items = size[0] ? size[0] * size[1] * size[2] : most;
    LLVMValueRef pointer = build_local_pointer(8 * items + 64, 8);
    struct weft_list calls = users_of(function);
    FOR_EACH (LLVMValueRef, call, calls)
        replace_instruction(call, pointer);
}

bool place_local_variables(void)
{
    FOR_EACH_GLOBAL (global, ir.unit->module) {
        if (space_of(global) != WEFT_SPACE_LOCAL)
            continue;
        weft_llvm_expand_constant_users(&global, 1);
        build_at_start(kernel_function());
        LLVMValueRef pointer = build_local_pointer(size_of(LLVMGlobalGetValueType(global)), LLVMGetAlignment(global));
        struct weft_list users = users_of(global);
        FOR_EACH (LLVMValueRef, user, users)
            for (int i = 0; LLVMIsAInstruction(user) && i < LLVMGetNumOperands(user); i++)
                if (operand(user, i) == global)
                    LLVMSetOperand(user, i, pointer);
    }
    build_at_start(kernel_function());
    place_collective_scratch();
    return true;
}
