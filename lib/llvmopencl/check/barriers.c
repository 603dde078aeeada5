/* Checks that a whole group reaches each barrier. Where that cannot be proved, split-barriers tracks which regions are
 * due, so the code after a barrier need only ask whether any other is. */
#include "llvmopencl/check/parts.h"

#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/shapes.h"

#define FACT_SPLIT_FLAG "weft-split-flag" /* Its offset in scratch. */

static LLVMValueRef build_flag_address(void)
{
    return build_constant_offset(parameter(PARAMETER_SCRATCH), (int64_t)get_fact(FACT_SPLIT_FLAG));
}

void check_barriers(struct sites *sites)
{
    if (!has_barriers())
        return;
    struct weft_flow *flow = read_flow(kernel_function());
    const struct weft_shapes *shapes = find_group_shapes(kernel_function(), flow);
    struct weft_list barriers = calls_of(BARRIER_FUNCTION);
    FOR_EACH (LLVMValueRef, barrier, barriers) {
        if (!shapes->turns[block_of(flow, barrier)->index].waiting.count)
            continue;
        if (!get_fact(FACT_SPLIT_FLAG))
            set_fact(FACT_SPLIT_FLAG, reserve_scratch(SCRATCH_MARGIN) + SCRATCH_MARGIN / 2);
        build_after(barrier);
        LLVMValueRef flag = build_load(ir.i64, build_flag_address()), one = constant(ir.i64, 1);
        mark_as_private(flag);
        build_check(nullptr, (struct place){flag, one, constant(ir.i64, WEFT_NAME_NULL)}, one,
                    make_sites(sites, &(struct site){barrier, .kind = WEFT_SITE_BARRIER}, 1));
    }
}

void record_group_split(LLVMValueRef due, unsigned regions)
{
    if (!get_fact(FACT_SPLIT_FLAG))
        return;
    LLVMValueRef is_split = constant(ir.i8, 0);
    for (unsigned i = 0; due && i < regions; i++)
        is_split = build_binary(LLVMOr, is_split, build_load(ir.i8, build_constant_offset(due, i)));
    build_store(build_number(is_split), build_flag_address());
}
