/* Every pass, in the order in which they run. */
#pragma once

#include "llvmopencl/unit.h"

/* Turn linked objects into an executable's portable IR, which is what program binaries store. */
extern const struct weft_pass weft_program_passes[];

/* Cut that IR down to one kernel, and define all that it calls. The module is still spir64. */
extern const struct weft_pass weft_lowering_passes[];

struct weft_stage {
    const char *name;
    const struct weft_pass *passes;
};

/* From an executable's portable IR to IR that is ready for a code generator. A null name ends them. */
extern const struct weft_stage weft_cpu_stages[], weft_gpu_stages[];

/* Gives the unit its machine: a GPU for a name such as sm_90, and otherwise a CPU. */
bool weft_select_target(struct weft_unit *unit, const char *name);
const struct weft_stage *weft_stages_of(const struct weft_unit *unit);
