/* The CPU as a target: choosing it, and getting from IR to a shared object. */
#pragma once

#include "llvmopencl/unit.h"

/* Gives the unit its machine and traits. `name` is "native", an instruction-set level, or a CPU as LLVM names it.
 * The unit's spec and kernel decide how hard the code generator works. */
bool weft_select_cpu(struct weft_unit *unit, const char *name);

/* Keeps the time for code generation near-linear in the size of the code. */
bool weft_bound_code_generation(struct weft_unit *unit);

/* Appends to `output`. */
bool weft_generate_shared_object(struct weft_unit *unit, struct weft_bytes *output);

/* For kernels that are built for debugging. Variables are marked before anything is optimised, and marked again after
 * each barrier once all is inlined, since another work-item has run there. The last runs on the finished code. */
bool weft_mark_variables(struct weft_unit *unit);
bool weft_mark_variables_again(struct weft_unit *unit);
bool weft_finish_debug_information(struct weft_unit *unit);

/* Rounds vectors of half to integers by way of float. */
bool weft_round_halves_as_floats(struct weft_unit *unit);
