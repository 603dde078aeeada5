/* Loops over LLVM IR. Those over functions, globals and instructions let the body erase the current one. */
#pragma once

#include <llvm-c/Core.h>

#define WEFT_WALK(name, first, next)                                                   \
    for (LLVMValueRef name = (first), name##_next = name ? next(name) : nullptr; name; \
         name = name##_next, name##_next = name ? next(name) : nullptr)

#define FOR_EACH_FUNCTION(function, module) WEFT_WALK(function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(global, module) WEFT_WALK(global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_INSTRUCTION(instruction, block) \
    WEFT_WALK(instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_BLOCK(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
#define FOR_EACH_INSTRUCTION_IN(instruction, function) \
    FOR_EACH_BLOCK (instruction##_block, function)     \
        FOR_EACH_INSTRUCTION (instruction, instruction##_block)
#define FOR_EACH_PHI(phi, block)                                                        \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); phi && LLVMIsAPHINode(phi); \
         phi = LLVMGetNextInstruction(phi))
#define FOR_EACH_USE(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
