/* Turns a kernel, written for one work-item, into CPU code that runs a box of them. */
#pragma once

#include "llvmopencl/unit.h"

/* The passes in the order in which they run, ended by a null name.
 *
 * Before: the module has the CPU's triple and data layout and spir64's address spaces. Built-ins are linked, opaque
 * OpenCL types are pointers, nothing is recursive, and nothing is inlined or optimised yet. Local variables are
 * globals in the local address space.
 *
 * After: the module is optimised and exports only WEFT_CPU_VARIANT_SYMBOL. No primitive is left, though calls to
 * __weft_lanewise_ functions are. */
extern const struct weft_pass weft_workgroup_passes[];
