/* Atomics whose effect a thread gathers, and passes on at the end of each box. */
#pragma once

#include "llvmopencl/workgroup/build.h"

/* Reopens BEFORE_BOX_FUNCTION or AFTER_BOX_FUNCTION, which then needs a return. */
void build_at_end_of(const char *name);

/* Returns the offset in scratch memory of a new tally, for atomics with the operation and type of `model`. */
uint64_t add_tally(LLVMValueRef model);
/* Takes effect in use-tallies, once each work-item's atomic is an instruction of its own. */
void assign_to_tally(LLVMValueRef atomic, uint64_t tally);
