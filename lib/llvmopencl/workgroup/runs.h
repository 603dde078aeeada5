/* Loads or stores of one work-item that touch neighbouring elements, such as the components of a float4. */
#pragma once

#include "llvmopencl/workgroup/shapes.h"

enum { MAX_RUN = 8 };

struct weft_run {
    LLVMValueRef members[MAX_RUN]; /* By address. */
    unsigned count;
    unsigned leader; /* The member at whose place all can happen: the first load, or the last store. */
};

/* Maps each access that is part of a run to it. */
struct weft_map find_runs(const struct weft_shapes *shapes);
