/* take-turns: gives sub-groups independent forward progress, by running each region that may spin as common/turns.h
 * describes. */
#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"
#include "common/services.h"

#define YIELD_FUNCTION "weft.yield"

static LLVMValueRef add_plain_function(const char *name, LLVMTypeRef result)
{
    LLVMValueRef function = LLVMAddFunction(ir.unit->module, name, LLVMFunctionType(result, &ir.pointer, 1, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    return function;
}

static LLVMValueRef call_service(LLVMValueRef launch, size_t offset, LLVMTypeRef type, LLVMValueRef *arguments)
{
    LLVMValueRef services = build_invariant_load(ir.pointer, launch, offsetof(struct weft_launch, services));
    return LLVMBuildCall2(ir.builder, type, build_invariant_load(ir.pointer, services, offset), arguments,
                          LLVMCountParamTypes(type), "");
}

/* A function of the launch that calls a service without arguments. Being opaque, it is called for each work-item. */
static LLVMValueRef wrap_service(const char *name, size_t offset, LLVMTypeRef result)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    if (function)
        return function;
    function = add_plain_function(name, result);
    build_at_start(function);
    LLVMValueRef answer = call_service(parameter(0), offset, LLVMFunctionType(result, nullptr, 0, false), nullptr);
    LLVMBuildRet(ir.builder, LLVMGetTypeKind(result) == LLVMVoidTypeKind ? nullptr : answer);
    return function;
}

void yield_before(LLVMValueRef instruction)
{
    LLVMTypeRef nothing = LLVMVoidTypeInContext(ir.unit->context);
    LLVMValueRef yield = wrap_service(YIELD_FUNCTION, offsetof(struct weft_kernel_services, yield), nothing);
    build_before(instruction);
    build_call(yield, (LLVMValueRef[]){parameter(PARAMETER_LAUNCH)}, 1);
    if (has_barriers())
        return;
    /* With a barrier, work-items have private arrays of their own, and not only while they run. */
    LLVMTypeRef type = LLVMFunctionType(nothing, nullptr, 0, false);
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel_function()));
    while (opcode_of(first) == LLVMAlloca)
        first = LLVMGetNextInstruction(first);
    build_before(first);
    build_call(LLVMGetOrInsertFunction(ir.unit->module, BARRIER_FUNCTION, sizeof BARRIER_FUNCTION - 1, type), nullptr,
               0);
}

static void skip_claimed_items(LLVMValueRef region)
{
    LLVMValueRef claim = wrap_service("weft.claim", offsetof(struct weft_kernel_services, claim), ir.i32);
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(region);
    build_at_end(LLVMInsertBasicBlockInContext(ir.unit->context, body, ""));
    LLVMValueRef is_own = build_call(claim, (LLVMValueRef[]){parameter(PARAMETER_LAUNCH)}, 1);
    LLVMBasicBlockRef skip = new_block("");
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, is_own, ""), body, skip);
    build_at_end(skip);
    LLVMBuildRetVoid(ir.builder);
}

/* The runtime makes the call instead, through a function that takes the region's arguments from memory. */
static void hand_over(LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMTypeRef nothing = LLVMVoidTypeInContext(ir.unit->context);
    LLVMValueRef turn = add_plain_function("weft.turn", nothing), *arguments = TEMPORARY(LLVMValueRef, count);
    LLVMAddTargetDependentFunctionAttr(turn, "min-legal-vector-width", "512");
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    LLVMGetParamTypes(LLVMGetCalledFunctionType(call), types);
    LLVMTypeRef all = LLVMStructTypeInContext(ir.unit->context, types, count, false);
    build_at_start(turn);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = build_load(types[i], LLVMBuildStructGEP2(ir.builder, all, parameter(0), i, ""));
    build_call(LLVMGetCalledValue(call), arguments, count);
    LLVMBuildRetVoid(ir.builder);

    build_before(call);
    LLVMValueRef context = build_variable(all);
    for (unsigned i = 0; i < count; i++)
        build_store(operand(call, i), LLVMBuildStructGEP2(ir.builder, all, context, i, ""));
    call_service(parameter(PARAMETER_LAUNCH), offsetof(struct weft_kernel_services, run_in_turns),
                 LLVMFunctionType(nothing, (LLVMTypeRef[]){ir.pointer, ir.pointer}, 2, false),
                 (LLVMValueRef[]){turn, context});
    LLVMInstructionEraseFromParent(call);
}

bool take_turns(void)
{
    LLVMValueRef yield = LLVMGetNamedFunction(ir.unit->module, YIELD_FUNCTION);
    if (!yield)
        return true;
    struct weft_list regions = {};
    FOR_EACH_USE (use, yield)
        weft_list_include(&regions, LLVMGetBasicBlockParent(LLVMGetInstructionParent(LLVMGetUser(use))));
    FOR_EACH (LLVMValueRef, region, regions) {
        skip_claimed_items(region);
        struct weft_list calls = users_of(region);
        FOR_EACH (LLVMValueRef, call, calls)
            hand_over(call);
    }
    return true;
}
