/* Running passes as the command line asks. */
#pragma once

#include "arguments.h"
#include "llvmopencl/unit.h"

/* Runs the passes of --passes, or else all up to --stop-after. */
bool weftc_run_pipeline(struct weft_unit *unit, const struct weftc_arguments *arguments);

void weftc_put_ir(struct weft_unit *unit, struct weft_bytes *text);
