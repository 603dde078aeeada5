/* Passes and analyses of a whole program's portable IR. */
#pragma once

#include "llvmopencl/unit.h"

/* A kernel's function attribute that holds its enum weft_build_flag bits, in decimal. */
#define WEFT_FLAGS_ATTRIBUTE "weft-build-flags"

/* Named metadata with a node {name, offset, size, alignment} for each program-scope variable. */
#define WEFT_VARIABLES_METADATA "weft.variables"

/* With -g: named metadata with a node {debug description, offset} for each of them. */
#define WEFT_DESCRIBED_VARIABLES_METADATA "weft.described_variables"

/* The function that returns the address of their block. */
LLVMValueRef weft_declare_variable_block(struct weft_unit *unit);

/* A global's metadata of this kind, or null. */
LLVMMetadataRef weft_metadata_of_global(LLVMValueRef global, const char *kind);

/* Clang moves a kernel's body into a function with this before its name. */
#define WEFT_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

bool weft_is_kernel(LLVMValueRef function);
const char *weft_name_of(LLVMValueRef value);

/* Leaves only kernels, program-scope variables, and what they refer to. */
bool weft_drop_unused(struct weft_unit *unit);

/* Moves program-scope variables into the block at __weft_program_variables(), and adds the kernel that fills it. */
bool weft_lower_variables(struct weft_unit *unit);

/* Refuses recursion, inline assembly, and functions and variables that are defined nowhere. */
bool weft_check_calls(struct weft_unit *unit);

/* Leaves only the unit's kernel and what it refers to. Of a lazily read module, it loads no more than that. */
bool weft_select_kernel(struct weft_unit *unit);

/* Fills a zeroed struct, which is to be freed even on failure. */
bool weft_reflect(struct weft_unit *unit, struct weft_program_info *program);

/* Whether anything may be written through a pointer argument. */
bool weft_may_write_through(LLVMValueRef argument);
