#include "llvmopencl/workgroup/workgroup.h"

#include "llvmopencl/check/check.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/workgroup/kernel.h"

static bool mark_again(void)
{
    return weft_mark_variables_again(ir.unit);
}

#define PASSES(PASS)                                \
    PASS("unpack-arguments", unpack_arguments)      \
    PASS("guard-arithmetic", guard_arithmetic)      \
    PASS("watch-images", watch_images)              \
    PASS("inline-all", inline_everything)           \
    PASS("mark-variables-again", mark_again)        \
    PASS("check-as-written", check_as_written)      \
    PASS("lower-work-items", lower_work_items)      \
    PASS("split-products", split_products)          \
    PASS("simplify-item", simplify_work_item)       \
    PASS("expand-copies", expand_memory_intrinsics) \
    PASS("split-vectors", split_vectors)            \
    PASS("mark-aliases", mark_aliases)              \
    PASS("place-locals", place_local_variables)     \
    PASS("unroll-item", unroll_work_item)           \
    PASS("clip-range", clip_range)                  \
    PASS("reshape-range", reshape_range)            \
    PASS("optimise-item", optimise_work_item)       \
    PASS("estimate-cost", estimate_cost)            \
    PASS("check-as-optimised", check_as_optimised)  \
    PASS("find-spin-loops", find_spin_loops)        \
    PASS("unfold-shifts", unfold_shifts)            \
    PASS("narrow-integers", narrow_integers)        \
    PASS("defer-atomics", defer_atomics)            \
    PASS("orient-lanes", orient_lanes)              \
    PASS("pin-lone-items", pin_lone_items)          \
    PASS("cut-long-kernels", cut_long_kernels)      \
    PASS("lay-out-private", lay_out_private_memory) \
    PASS("split-barriers", split_barriers)          \
    PASS("take-turns", take_turns)                  \
    PASS("widen", widen_regions)                    \
    PASS("finish-checks", finish_checks)            \
    PASS("relax-atomics", relax_atomics)            \
    PASS("use-tallies", use_tallies)                \
    PASS("add-entry", add_entry)                    \
    PASS("optimise-group", optimise_group)          \
    PASS("mask-products", mask_products)            \
    PASS("widen-masks", widen_masks)                \
    PASS("sort-chains", sort_chains)

PASSES(DEFINE_WORKBENCH_PASS)

const struct weft_pass weft_workgroup_passes[] = {PASSES(LIST_WORKBENCH_PASS){}};
