/* Passes that replace the built-ins which OpenCL C itself cannot express. They run before the library is linked. */
#pragma once

#include "llvmopencl/unit.h"

/* Turns calls to atomic functions and fences into single instructions, with the target's names for scopes. */
bool weft_lower_atomics(struct weft_unit *unit);

/* Packs the arguments of each printf call into a record (common/printf_record.h) and passes it to __weft_printf. */
bool weft_lower_printf(struct weft_unit *unit);

/* Whether one of these passes replaces calls to the function of this name. */
bool weft_is_lowered(const char *name);

/* Removes the addresses of functions that blocks leave behind: an enqueued block's kernel is named by a string instead.
 * This one runs on the whole program, before its kernels and variables are listed. */
bool weft_lower_blocks(struct weft_unit *unit);

/* Makes traps call __weft_trap, which fails the command. */
bool weft_lower_traps(struct weft_unit *unit);

/* These two undo what another compiler has done for scalar code, at the cost of the CPU's vector code. */

/* Turns sign extensions that are written as pairs of 64-bit shifts back into 32-bit arithmetic. */
bool weft_narrow_indices(struct weft_unit *unit);
/* Gives each branch its own copy of a store whose address depends on the branch that was taken. */
bool weft_unmerge_branches(struct weft_unit *unit);
