/* unpack-arguments: makes KERNEL_FUNCTION, which reads the argument block and calls the kernel. */
#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"
#include "common/services.h"

#include <string.h>

static LLVMValueRef build_in_place(const struct weft_argument_info *argument)
{
    return build_constant_offset(parameter(PARAMETER_ARGUMENTS), argument->offset);
}

/* A block may capture an image, and outlive the thread's own copy of the arguments. */
static LLVMValueRef build_lasting_image(const struct weft_argument_info *argument)
{
    LLVMValueRef services =
        build_invariant_load(ir.pointer, parameter(PARAMETER_LAUNCH), offsetof(struct weft_launch, services));
    return build_constant_offset(
        build_invariant_load(ir.pointer, services, offsetof(struct weft_kernel_services, arguments)), argument->offset);
}

static LLVMValueRef build_argument(LLVMValueRef kernel, unsigned index)
{
    const struct weft_argument_info *argument = &ir.unit->kernel->arguments[index];
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    LLVMValueRef block = parameter(PARAMETER_ARGUMENTS);
    if (argument->kind == WEFT_ARGUMENT_IMAGE && ir.unit->kernel->enqueues)
        return build_lasting_image(argument);
    if (argument->kind == WEFT_ARGUMENT_IMAGE || has_attribute(kernel, index + 1, "byval"))
        return LLVMBuildPointerCast(ir.builder, build_in_place(argument), type, "");
    if (argument->kind == WEFT_ARGUMENT_LOCAL) {
        LLVMValueRef scratch = LLVMBuildPointerCast(ir.builder, parameter(PARAMETER_SCRATCH), type, "");
        return build_offset(scratch, build_invariant_load(ir.i64, block, argument->offset));
    }
    LLVMValueRef value = build_invariant_load(type, block, argument->offset);
    /* The inliner carries this along, and mark-aliases finds it. */
    if (has_attribute(kernel, index + 1, "noalias"))
        set_metadata(value, "weft.restrict", nullptr);
    return value;
}

bool unpack_arguments(void)
{
    const struct weft_kernel_info *info = ir.unit->kernel;
    if (!info)
        return weft_unit_error(ir.unit, "there is no kernel");
    LLVMValueRef kernel = LLVMGetNamedFunction(ir.unit->module, info->name);
    LLVMValueRef function = add_kernel_function(KERNEL_FUNCTION, PARAMETER_COUNT, nullptr, 0);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    reserve_scratch(SCRATCH_MARGIN);
    build_at_start(function);

    LLVMValueRef *values = TEMPORARY(LLVMValueRef, info->argument_count);
    for (unsigned i = 0; i < info->argument_count; i++)
        values[i] = build_argument(kernel, i);
    LLVMSetFunctionCallConv(kernel, LLVMCCallConv);
    LLVMValueRef call = build_call(kernel, values, info->argument_count);
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < info->argument_count; i++) {
        LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(kernel, i + 1, byval);
        if (attribute)
            LLVMAddCallSiteAttribute(call, i + 1, attribute);
    }
    LLVMBuildRetVoid(ir.builder);
    remove_attribute(kernel, LLVMAttributeFunctionIndex, "noinline");
    return true;
}
