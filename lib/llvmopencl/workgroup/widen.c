/* widen: makes each region run every work-item, a tile at a time. */
#include "llvmopencl/workgroup/kernel.h"

static LLVMValueRef declare_like(LLVMValueRef region)
{
    unsigned count = LLVMCountParams(region) - PARAMETER_COUNT;
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(LLVMGetParam(region, PARAMETER_COUNT + i));
    return add_kernel_function("weft.tiles", PARAMETER_COUNT, types, count);
}

static void widen_region(LLVMValueRef region)
{
    LLVMValueRef looped = declare_like(region);
    LLVMReplaceAllUsesWith(region, looped);
    add_attribute(looped, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    add_attribute(region, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    build_at_start(looped);
    LLVMValueRef *arguments = TEMPORARY(LLVMValueRef, LLVMCountParams(looped)), one = constant(index_type(), 1);
    LLVMGetParams(looped, arguments);
    struct weft_counted_loop loops[3];
    bool in_range = get_fact(FACT_ID_SPACE) == IDS_IN_RANGE;
    for (unsigned id = 3; id-- > 0;) {
        LLVMValueRef first = in_range ? build_box_edge(id, false) : constant(index_type(), 0);
        loops[id] = begin_loop(first, in_range ? build_box_edge(id, true) : build_extent(id), one);
        arguments[PARAMETER_ID + id] = loops[id].index;
    }
    arguments[PARAMETER_SLOT] = constant(index_type(), 0);
    arguments[PARAMETER_SLOTS] = one;
    build_call(region, arguments, LLVMCountParams(looped));
    for (unsigned id = 0; id < 3; id++)
        end_loop(loops[id]);
    LLVMBuildRetVoid(ir.builder);
}

bool widen_regions(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (starts_with(name_of(function), REGION_PREFIX))
            widen_region(function);
    return true;
}
