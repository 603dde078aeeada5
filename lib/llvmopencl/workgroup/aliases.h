/* Which accesses cannot touch the same bytes, as LLVM's scoped alias metadata. */
#pragma once

#include "llvmopencl/workgroup/build.h"

bool may_alias(LLVMValueRef access, LLVMValueRef other);
/* Marks the stores that a region never reads back. Running one of them twice does no harm. */
void mark_repeatable_stores(LLVMValueRef region);
void copy_alias_marks(LLVMValueRef from, LLVMValueRef to);
/* For accesses to scratch memory that belongs to one work-item. */
void mark_as_private(LLVMValueRef access);
bool is_marked_private(LLVMValueRef access);
