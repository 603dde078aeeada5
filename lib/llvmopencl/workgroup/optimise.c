/* The LLVM pipelines between Weft's own passes. Each is as short as its purpose allows: a first launch waits for it. */
#include "llvmopencl/workgroup/kernel.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
/* Keeps branches as they are written, and makes no look-up tables. */
#define SIMPLIFY "simplifycfg<no-switch-range-to-icmp;no-switch-to-lookup;keep-loops>"

static bool has_private_arrays(void)
{
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(kernel_function()))
        if (opcode_of(instruction) == LLVMAlloca)
            return true;
    return false;
}

static bool run(const char *pipeline)
{
    return weft_unit_run_llvm(ir.unit, pipeline);
}

bool simplify_work_item(void)
{
    return run("function(lower-expect,lower-constant-intrinsics,infer-address-spaces," COMBINE "," SIMPLIFY ")");
}

bool optimise_work_item(void)
{
    if (effort() != WEFT_EFFORT_FULL)
        return run("function(loop-mssa(loop-rotate,licm<allowspeculation>)," SIMPLIFY ",early-cse)");
    return run("function(loop-mssa(loop-rotate,licm<allowspeculation>)," SIMPLIFY ",loop(loop-unroll-full))") &&
           (!has_private_arrays() || run("function(sroa)")) &&
           run("function(early-cse<memssa>," COMBINE ",correlated-propagation," SIMPLIFY
               ",loop-mssa(licm<allowspeculation>),gvn<no-pre>,dse,adce," SIMPLIFY ")");
}

bool optimise_group(void)
{
    if (!run("function(mem2reg),always-inline,globaldce,function(sroa,early-cse," SIMPLIFY ",adce)"))
        return false;
    if (effort() != WEFT_EFFORT_FULL)
        return run("function(loop-mssa(licm<allowspeculation>))");
    return run("function(" COMBINE ",loop-mssa(licm<allowspeculation>),early-cse<memssa>," SIMPLIFY ")");
}
