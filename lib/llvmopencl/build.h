/* The compiler's two jobs: making program binaries, and making machine code for a kernel in one. */
#pragma once

#include "llvmopencl/frontend/frontend.h"

/* Compiles the request's sources and SPIR-V modules, links them with its IR into the unit's module, and finishes that
 * if an executable is wanted. No text of the request may be null. */
bool weft_build_module(struct weft_unit *unit, const struct weft_request *request, struct weft_influences *influences);

/* Appends the program binary of the unit's module. */
bool weft_write_binary(struct weft_unit *unit, const struct weft_request *request, struct weft_bytes *binary);

/* Answers any request. The unit is new, and its log is the reply's. */
bool weft_make_product(struct weft_unit *unit, const struct weft_request *request, struct weft_influences *influences,
                       struct weft_bytes *product);
