/* The LLVM pipelines between Weft's own passes. Each is as short as its purpose allows: a first launch waits for it. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/workgroup/kernel.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
/* Keeps branches as they are written, and makes no look-up tables. */
#define SIMPLIFY "simplifycfg<no-switch-range-to-icmp;no-switch-to-lookup;keep-loops>"

bool has_private_arrays(void)
{
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(kernel_function()))
        if (opcode_of(instruction) == LLVMAlloca)
            return true;
    return false;
}

static bool run(const char *pipeline)
{
    return weft_unit_run_llvm_on(ir.unit, kernel_function(), pipeline);
}

bool simplify_work_item(void)
{
    weft_llvm_infer_address_spaces(ir.unit->module, WEFT_SPACE_GENERIC);
    return weft_unit_run_llvm(ir.unit, "function(lower-expect,lower-constant-intrinsics," COMBINE "," SIMPLIFY ")");
}

#define HOIST "loop-mssa(licm<allowspeculation>)"
#define ROTATE "loop-mssa(loop-rotate,licm<allowspeculation>)"
#define UNROLL "loop-unroll<O2;no-partial;no-peeling;no-runtime;upperbound>"

/* The second round finds loops whose bounds the first made constant. */
static bool unroll_loops(void)
{
    enum { ROUNDS = 2 };
    for (int round = 0; round < ROUNDS; round++) {
        if (!normalise_flow())
            return false;
        if (plan_unrolling(round) && !run(UNROLL ",instsimplify," SIMPLIFY))
            return false;
        if (has_private_arrays() && !run(COMBINE ",sroa"))
            return false;
    }
    return true;
}

static bool dissolve_arrays(void)
{
    enum { MOST_ARRAYS = 8 };
    for (int i = 0; i < MOST_ARRAYS && has_private_arrays() && normalise_flow() && dissolve_small_array(); i++)
        run("adce,sroa," COMBINE "," SIMPLIFY);
    return !ir.unit->has_failed;
}

/* Functions that stay calls run as scalar code, for which LLVM's own choices are good. */
static bool optimise_callees(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (!LLVMIsDeclaration(function) && function != kernel_function() &&
            !weft_unit_run_llvm_on(ir.unit, function,
                                   ROTATE ",loop(loop-unroll-full),sroa,early-cse<memssa>," COMBINE "," SIMPLIFY))
            return false;
    return true;
}

bool unroll_work_item(void)
{
    return run(ROTATE "," SIMPLIFY ",early-cse") && (effort() != WEFT_EFFORT_FULL || unroll_loops());
}

bool optimise_work_item(void)
{
    return effort() != WEFT_EFFORT_FULL || (optimise_callees() &&
                                            run("early-cse<memssa>," COMBINE ",correlated-propagation," SIMPLIFY
                                                "," HOIST ",gvn<no-pre>,correlated-propagation,dse,adce," SIMPLIFY) &&
                                            dissolve_arrays());
}

/* Code for one work-item at a time may still have loops or statements that vectorise. */
void optimise_scalar_region(LLVMValueRef region)
{
    enum { SMALLEST = 12, LARGEST = 2000 };
    unsigned size = count_instructions(region);
    if (effort() == WEFT_EFFORT_FULL && !is_assumed(WEFT_ANY_CHECK) && size >= SMALLEST && size <= LARGEST)
        weft_unit_run_llvm_on(ir.unit, region, "loop(indvars),loop-vectorize," COMBINE ",slp-vectorizer," SIMPLIFY);
}

/* Hoisting is left to the code generator, which knows when registers run out. */
bool optimise_group(void)
{
    return weft_unit_run_llvm(ir.unit,
                              "function(mem2reg),always-inline,globaldce,function(sroa,early-cse," SIMPLIFY ",adce)") &&
           (effort() != WEFT_EFFORT_FULL ||
            weft_unit_run_llvm(ir.unit, "function(" COMBINE ",early-cse<memssa>," SIMPLIFY ")"));
}
