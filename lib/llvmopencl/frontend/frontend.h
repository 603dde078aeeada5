/* From OpenCL C or SPIR-V to an object's portable IR. */
#pragma once

#include "common/options.h"
#include "common/protocol.h"
#include "llvmopencl/unit.h"

/* What a result depends on, beyond the request. */
struct weft_influences {
    struct weft_bytes dependencies;
    bool reads_clock;
};

/* These return null, with the reason in the unit's log, on failure. */
LLVMModuleRef weft_compile_opencl_c(struct weft_unit *unit, const struct weft_request *request,
                                    const struct weft_input *source, const struct weft_options *options,
                                    struct weft_influences *influences);
LLVMModuleRef weft_compile_spirv(struct weft_unit *unit, const struct weft_request *request,
                                 const struct weft_input *binary, const struct weft_options *options);

/* Brings either front end's module into the one portable form, and records `flags` on its kernels. */
void weft_make_portable(LLVMModuleRef module, uint32_t flags);
