/* The GPU's own passes. They run on the workbench, among those work-group passes that suit any target. */
#pragma once

#include "llvmopencl/workgroup/kernel.h"

/* Attributes of the entry point, with the fields of struct weft_ptx. */
#define FACT_SHARED_BYTES "weft-shared-bytes"
#define FACT_REPORTS "weft-reports"

/* The first bytes of shared memory stay unused, so that no local object has the null address. */
enum { NULL_PAGE = 128 };

/* Before the built-ins are linked. */
void converge_warps(void);
void keep_subnormal_sums(void);

bool unpack_for_gpu(void);
bool relax_division(void);
bool keep_null_pointers(void);
bool fence_atomics(void);
bool mark_read_only(void);
bool add_grid_entry(void);
bool optimise_grid(void);

/* A name that PTX allows, and that no other kernel's maps to. */
void weft_put_entry_name(struct weft_bytes *name, const char *kernel);
