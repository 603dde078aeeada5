/* The SPIR-V that Weft accepts, for the reader to check and the runtime to report, and the little that the runtime
 * reads of a module itself. */
#pragma once

#include "common/bytes.h"

#include <spirv/unified1/spirv.h>

#define WEFT_SPIRV_HEADER_WORDS 5
#define WEFT_SPIRV_LAST_MINOR_VERSION 6

/* Enumerants that are newer than Debian's headers. */
#define SpvOpCompositeConstructContinuedINTEL 6096
#define SpvOpArithmeticFenceEXT 6145
#define SpvCapabilityArithmeticFenceEXT 6144
#define SpvCapabilityCacheControlsINTEL 6441
#define SpvCapabilityGlobalVariableHostAccessINTEL 6187
#define SpvDecorationHostAccessINTEL 6188
/* DPC++ emits a preview of the last two, from SPV_INTEL_global_variable_decorations, which is in no header. */
#define SpvCapabilityGlobalVariableDecorationsINTEL 6146
#define SpvDecorationHostAccessPreviewINTEL 6147

/* `needs` names the OpenCL extension or feature without which a device does not have the row, or is null. */
struct weft_spirv_capability {
    uint32_t value;
    const char *needs;
};

struct weft_spirv_extension {
    const char *name, *needs;
};

extern const struct weft_spirv_capability weft_spirv_capabilities[];
extern const struct weft_spirv_extension weft_spirv_extensions[];
extern const char *const weft_spirv_instruction_sets[];
extern const size_t weft_spirv_capability_count, weft_spirv_extension_count, weft_spirv_instruction_set_count;

/* Returns null if the module has a sound header, and otherwise what is wrong. */
const char *weft_spirv_check_header(struct weft_span module);

/* The size that clSetProgramSpecializationConstant must be given for this SpecId, or 0 if the module has none such. */
size_t weft_spirv_constant_size(struct weft_span module, uint32_t spec_id);
