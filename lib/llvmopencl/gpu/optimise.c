/* optimise-grid: LLVM's own pipeline, with loops unrolled as far as suits a GPU. */
#include "llvmopencl/gpu/passes.h"

#include <llvm-c/Support.h>
#include <stdio.h>

/* In instructions. A loop that is unrolled in part may grow to a quarter of the limit. */
enum { LLVM_UNROLL_LIMIT = 300, PARTIAL_UNROLL_LIMIT = 800, FULL_UNROLL_LIMIT = 8000 };

#define UNROLL_WHOLE_LOOPS                                                               \
    "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm)," \
    "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=64>,sroa"

/* This option of the whole process has no counterpart in a pipeline's text. It concerns only passes at O3. */
static void set_unroll_limit(unsigned limit)
{
    char option[48];
    snprintf(option, sizeof option, "-unroll-threshold-aggressive=%u", limit);
    LLVMParseCommandLineOptions(2, (const char *[]){"weftc", option}, nullptr);
}

static bool run_with_limit(unsigned limit, const char *pipeline)
{
    set_unroll_limit(limit);
    bool succeeded = weft_unit_run_llvm(ir.unit, pipeline);
    set_unroll_limit(LLVM_UNROLL_LIMIT);
    return succeeded;
}

/* Clang marks every call so, which keeps loops from being unrolled. An intrinsic's declaration tells the truth. */
static void forget_convergence(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (LLVMGetIntrinsicID(function))
            FOR_EACH_USE (use, function)
                remove_attribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, "convergent");
}

static bool check_all_defined(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function))
            weft_unit_error(ir.unit, "the built-in function %s is not available on the GPU", name_of(function));
    return !ir.unit->has_failed;
}

bool optimise_grid(void)
{
    bool is_hot = effort() == WEFT_EFFORT_FULL;
    bool has_arrays = is_hot && has_private_arrays();
    forget_convergence();
    if (!weft_unit_run_llvm(ir.unit, "always-inline,function(scalarizer<min-bits=32>)"))
        return false;
    /* Unrolling whole loops moves private arrays into registers, which in turn shrinks the loops around them. Without
     * arrays it only lets so much be hoisted that registers spill. */
    if (has_arrays && !run_with_limit(FULL_UNROLL_LIMIT, "function(" UNROLL_WHOLE_LOOPS "," UNROLL_WHOLE_LOOPS ")"))
        return false;
    return run_with_limit(is_hot ? PARTIAL_UNROLL_LIMIT : LLVM_UNROLL_LIMIT, "default<O3>") && check_all_defined();
}
