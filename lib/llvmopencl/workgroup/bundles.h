/* Values of one work-item that go through the same operations side by side, as the components of a float4 do. A bundle
 * stays in the order of memory, each work-item's components together, so its loads and stores need no transposing. */
#pragma once

#include "llvmopencl/workgroup/runs.h"

struct weft_bundle {
    LLVMValueRef members[MAX_RUN];
    unsigned count;
    LLVMValueRef last; /* The member at whose place all are computed. */
    bool escapes;      /* Something needs a member as a vector of its own. */
    struct weft_bundle *web;
    double gain;
};

/* Maps each member, loads and stores included, to its bundle. */
struct weft_map find_bundles(const struct weft_shapes *shapes, const struct weft_map *runs);
/* Lists each member's operand `index`, and returns the bundle that those are, or null. A phi's operands count as its
 * first member has them. */
struct weft_bundle *read_inputs(const struct weft_map *bundles, const struct weft_bundle *bundle, unsigned index,
                                LLVMValueRef *inputs);
