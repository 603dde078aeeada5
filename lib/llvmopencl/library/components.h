/* Makes a built-in's vector overloads from its scalar one. */
#pragma once

#include <llvm-c/Core.h>

/* The type of the function that does to one component what a function of this type does to each; or null. */
LLVMTypeRef weft_component_type(LLVMTypeRef vector_function);

/* Gives the declaration `vector` a body. `scalar` has the type that weft_component_type() returned. */
void weft_define_by_component(LLVMValueRef vector, LLVMValueRef scalar);
