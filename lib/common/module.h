/* A compiled or linked program: portable IR, and what is known about it. It belongs to no device, never changes,
 * and may be used from any thread. */
#pragma once

#include "common/reflection.h"

#include <stdatomic.h>

/* With the values of CL_PROGRAM_BINARY_TYPE_*. */
enum weft_module_kind { WEFT_MODULE_OBJECT = 1, WEFT_MODULE_LIBRARY = 2, WEFT_MODULE_EXECUTABLE = 4 };

struct weft_module {
    atomic_uint references;
    enum weft_module_kind kind;
    struct weft_bytes binary;  /* What CL_PROGRAM_BINARIES returns. */
    struct weft_span ir;       /* LLVM bitcode, inside `binary`. */
    struct weft_digest digest; /* Of `binary`. */
    /* Only an executable has this, and only if this very build of Weft made it. Otherwise it must be linked again. */
    bool has_info;
    struct weft_program_info info;
};

struct weft_module *weft_module_retain(struct weft_module *module);
void weft_module_release(struct weft_module *module); /* Accepts NULL. */
