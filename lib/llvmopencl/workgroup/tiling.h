/* Choosing the tile that runs a region fastest. */
#pragma once

#include "llvmopencl/workgroup/shapes.h"

struct weft_estimate {
    double
        time; /* In cycles for each work-item, with every loop guessed to run alike. Only comparisons mean anything. */
    double size; /* In instructions. */
};
struct weft_estimate estimate_tile(const struct weft_shapes *shapes);

struct weft_tile choose_tile(LLVMValueRef region, struct weft_flow *flow);
/* One vector, for what the chosen tile leaves: edges, and wrong guesses. */
struct weft_tile single_vector(void);
/* Moves guesses that come after a side effect to the region's start, where that is possible. */
void make_guesses_early(LLVMValueRef region, struct weft_flow *flow);

/* Work-items whose first id is at least `value` have nothing to do in a region. */
struct weft_bound {
    LLVMValueRef value; /* Null if there is no such bound. */
    bool is_signed;
};
struct weft_bound find_bound(LLVMValueRef region);
/* In a function with the region's parameters. At least one work-item is left, for the region's uniform results. */
LLVMValueRef build_bounded_end(struct weft_bound bound, LLVMValueRef end);
