/* check-as-written and check-as-optimised: the two places in the pipeline at which checks are added. */
#include "llvmopencl/check/parts.h"

bool check_as_written(void)
{
    if (!is_assumed(WEFT_ANY_CHECK))
        return true;
    struct sites sites = {};
    struct tracer tracer = {.private_names = release_private_variables()};
    struct weft_list accesses = list_accesses();
    mark_roots(&tracer, accesses);
    check_pixels(&sites);
    if (is_assumed(WEFT_CHECK_BOUNDS))
        check_bounds_as_written(&tracer, &sites, accesses);
    if (is_assumed(WEFT_CHECK_RACES))
        check_races(&tracer, &sites, accesses);
    return weft_unit_run_llvm_on(ir.unit, kernel_function(), "sroa,early-cse");
}

static void remove_marks(void)
{
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_object_mark(instruction))
            replace_instruction(instruction, operand(instruction, MARK_POINTER));
}

/* As a load, this would have made mark-aliases think that the kernel follows pointers of its own. */
static void load_extents(void)
{
    struct weft_list calls = calls_of(EXTENT_FUNCTION);
    FOR_EACH (LLVMValueRef, call, calls) {
        build_before(call);
        LLVMValueRef checks =
            build_invariant_load(ir.pointer, parameter(PARAMETER_LAUNCH), offsetof(struct weft_launch, checks));
        LLVMValueRef extents = build_invariant_load(ir.pointer, checks, offsetof(struct weft_checks, extents));
        replace_instruction(call, build_invariant_load(ir.i64, build_offset(extents, operand(call, 0)), 0));
    }
}

bool check_as_optimised(void)
{
    if (!is_assumed(WEFT_ANY_CHECK))
        return true;
    struct sites sites = {.count = 1 << 30};
    drop_settled_checks();
    if (is_assumed(WEFT_CHECK_BOUNDS) && !skips_bad_accesses())
        check_bounds_as_optimised(&sites);
    remove_marks();
    load_extents();
    if (!weft_unit_run_llvm_on(ir.unit, kernel_function(), "early-cse,adce") || !normalise_flow())
        return false;
    if (is_assumed(WEFT_CHECK_BOUNDS))
        check_barriers(&sites);
    return true;
}
