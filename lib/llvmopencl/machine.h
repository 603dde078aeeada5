/* What is the same for every target, once the unit has its machine. */
#pragma once

#include "llvmopencl/unit.h"

/* Changes a spir64 module's triple, data layout and calling conventions to the machine's. */
bool weft_retarget(struct weft_unit *unit);

/* These append to `output`: the code of the unit's module, or of another. */
bool weft_generate_code(struct weft_unit *unit, LLVMCodeGenFileType type, struct weft_bytes *output);
bool weft_emit(struct weft_unit *unit, LLVMModuleRef module, LLVMCodeGenFileType type, struct weft_bytes *output);
