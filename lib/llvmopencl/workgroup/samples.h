/* What a region's integer arithmetic on ids comes to, in tiles picked from all over the launch. */
#pragma once

#include "llvmopencl/workgroup/shapes.h"

enum { SAMPLES = 64 };

struct weft_samples {
    const struct weft_shapes *shapes;
    struct weft_map of_value;
};

/* Sets a bit for each sample in which a guess is wrong. Returns false if it depends on more than ids and constants. */
bool sample_guess(struct weft_samples *samples, LLVMValueRef guess, uint64_t *failures);

/* Of two integers that are sign-extended from the same width. */
bool compare_integers(LLVMIntPredicate predicate, int64_t a, int64_t b);

static inline double share_of_samples(uint64_t bits)
{
    return (double)__builtin_popcountll(bits) / SAMPLES;
}
