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
void weft_module_release(struct weft_module *module); /* Accepts null. */

/* How an attempt to make a module, or any other request to the compiler, ended. */
enum weft_outcome {
    WEFT_DONE,
    WEFT_REFUSED, /* The log says why. */
    WEFT_OUT_OF_MEMORY,
};

/* `compiler` identifies the build of Weft that made `info`, which is null unless this is an executable. */
void weft_put_binary(struct weft_bytes *binary, enum weft_module_kind kind, struct weft_span ir,
                     const struct weft_program_info *info, struct weft_digest compiler);

bool weft_looks_like_binary(struct weft_span binary);

/* Copies `binary`. `compiler` identifies the build of Weft that is in use. */
enum weft_outcome weft_module_open(struct weft_span binary, struct weft_digest compiler, struct weft_module **module,
                                   struct weft_bytes *log);
