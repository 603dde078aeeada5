/* orient-lanes: chooses the dimension that lanes run along, in which work-items should be neighbours in memory, and
 * the one that rows run along, in which they should share the most. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/tiling.h"

#include <math.h>

static void swap_ids(LLVMValueRef kernel, unsigned a, unsigned b)
{
    LLVMValueRef first = LLVMGetParam(kernel, PARAMETER_ID + a), second = LLVMGetParam(kernel, PARAMETER_ID + b);
    build_at_start(kernel);
    LLVMValueRef holder = LLVMBuildFreeze(ir.builder, LLVMGetPoison(index_type()), "");
    LLVMReplaceAllUsesWith(first, holder);
    LLVMReplaceAllUsesWith(second, first);
    replace_instruction(holder, second);
    swap_dimensions(a, b);
}

static bool is_used(LLVMValueRef kernel, unsigned id)
{
    return LLVMGetFirstUse(LLVMGetParam(kernel, PARAMETER_ID + id));
}

static double time_with_rows(LLVMValueRef kernel, struct weft_flow *flow, unsigned rows)
{
    struct weft_tile tile = single_vector();
    tile.may_guess = true;
    while (tile.rows < rows && (!tiled_extent(1) || 2 * tile.rows <= tiled_extent(1)))
        tile.rows *= 2;
    double time = estimate_tile(find_shapes(kernel, flow, tile)).time;
    if (rows > 1 || effort() != WEFT_EFFORT_FULL || (tiled_extent(0) && tiled_extent(0) < 4 * tile.lanes))
        return time;
    /* A wider tile shares the tests of its guesses. */
    tile.parts = 4;
    return fmin(time, estimate_tile(find_shapes(kernel, flow, tile)).time);
}

/* Keeps the swap only if it cuts the time to `share` of what it was. */
static void try_swap(LLVMValueRef kernel, unsigned a, unsigned b, unsigned rows, double share)
{
    if (!is_used(kernel, b))
        return;
    bool is_idle = tiled_extent(a) == 1;
    struct weft_flow *flow = read_flow(kernel);
    double before = time_with_rows(kernel, flow, rows);
    swap_ids(kernel, a, b);
    if (!is_idle && time_with_rows(kernel, flow, rows) > share * before)
        swap_ids(kernel, a, b);
}

bool orient_lanes(void)
{
    LLVMValueRef kernel = kernel_function();
    for (unsigned id = 0; id < 3; id++)
        remove_attribute(kernel, PARAMETER_ID + id + 1, "range");
    if (effort() == WEFT_EFFORT_SCALAR || get_fact(FACT_SUB_GROUP_SIZE) || get_fact(FACT_SERIAL))
        return true;
    for (unsigned id = 1; id < 3; id++)
        try_swap(kernel, 0, id, 1, 0.7);
    if (effort() == WEFT_EFFORT_FULL)
        try_swap(kernel, 1, 2, 4, 0.85);
    if (dimension_of(0))
        weft_unit_remark(ir.unit, nullptr, "vectors run along dimension %u", dimension_of(0));
    return true;
}
