#include "llvmopencl/bindings/bindings.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>

void weft_llvm_count_iterations(LLVMValueRef function, const LLVMBasicBlockRef *headers, unsigned *counts, size_t count)
{
    llvm::Function &body = *llvm::unwrap<llvm::Function>(function);
    llvm::TargetLibraryInfoImpl library(body.getParent()->getTargetTriple());
    llvm::TargetLibraryInfo library_info(library);
    llvm::AssumptionCache assumptions(body);
    llvm::DominatorTree dominators(body);
    llvm::LoopInfo loops(dominators);
    llvm::ScalarEvolution evolution(body, library_info, assumptions, dominators, loops);
    for (size_t i = 0; i < count; i++)
        counts[i] = evolution.getSmallConstantMaxTripCount(loops.getLoopFor(llvm::unwrap(headers[i])));
}

void weft_llvm_infer_address_spaces(LLVMModuleRef module, unsigned generic)
{
    llvm::legacy::PassManager passes;
    passes.add(llvm::createInferAddressSpacesPass(generic));
    passes.run(*llvm::unwrap(module));
}
