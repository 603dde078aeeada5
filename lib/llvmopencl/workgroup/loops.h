/* How addresses move as a loop goes round. The answers ignore overflow, so they serve only to choose between correct
 * ways of doing something. */
#pragma once

#include "llvmopencl/workgroup/flow.h"

struct weft_step {
    enum { STEP_KNOWN, STEP_STEADY, STEP_IRREGULAR } kind; /* Steady: the same each time, but only known at run time. */
    int64_t amount;
};

struct weft_step step_in_loop(const struct weft_flow *flow, const struct weft_loop *loop, LLVMValueRef value);
/* Processors do not follow an address that moves by a good part of a page at each step. */
bool leaps(const struct weft_flow *flow, LLVMValueRef access);
bool is_innermost(const struct weft_flow *flow, const struct weft_loop *loop);
