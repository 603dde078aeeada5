/* The compiler's half of WEFT_CHECK. Every pass here does nothing unless the variant asks for checks.
 *
 * A check is one call that compares an offset with an object's size, and it is vectorised with the kernel. A quick or
 * scalar variant checks the code as written, skips a bad access and goes on. A full variant checks what is left after
 * optimisation, and ends the launch at the first bad access, so that its code has no branches to merge. */
#pragma once

#include "llvmopencl/workgroup/kernel.h"

struct weft_widener;

/* Passes, in order. */
bool weft_mark_objects(struct weft_unit *unit);
bool watch_images(void);
bool check_as_written(void);
bool check_as_optimised(void);
bool finish_checks(void);

/* A check has no result, and may be repeated. */
bool is_check(LLVMValueRef instruction);
/* A call that returns its first operand, and says what object that points into. */
bool is_object_mark(LLVMValueRef value);
/* Removes the checks that constants have come to satisfy. */
void drop_settled_checks(void);
void widen_check(struct weft_widener *w, LLVMValueRef check);
/* Tells the next region whether some of the group is elsewhere. `due` is null, or holds a flag for each region. */
void record_group_split(LLVMValueRef due, unsigned regions);
