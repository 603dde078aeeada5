/* NVIDIA's GPUs as a target: from spir64 IR to PTX, which the GPU's driver assembles. */
#pragma once

#include "llvmopencl/unit.h"

/* Whether the name is one such as sm_90. */
bool weft_is_gpu_target(const char *name);

/* Gives the unit its machine, and its module the triple by which the lowering passes know the target. */
bool weft_select_gpu(struct weft_unit *unit, const char *name);

/* Adds the calls that only a GPU needs, before the built-ins are linked. */
bool weft_prepare_gpu_builtins(struct weft_unit *unit);

/* From a lowered spir64 module to IR that is ready for the code generator. */
extern const struct weft_pass weft_gpu_passes[];

/* Appends a struct weft_ptx. */
bool weft_generate_ptx(struct weft_unit *unit, struct weft_bytes *product);
