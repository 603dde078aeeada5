/* Reads SPIR-V into the IR that Clang yields for OpenCL C with the spir64 triple. */
#pragma once

#include <llvm-c/Core.h>
#include <stddef.h>
#include <stdint.h>

/* A value for the specialisation constant with this SpecId, zero-extended. A Boolean is true if it is not 0. */
struct weft_spirv_constant {
    uint32_t id;
    uint64_t value;
};

/* `binary` need not be aligned. Returns a verified module, or null and in *error a line for the build log, which the
 * caller frees. Of two constants with one id, the later counts. */
LLVMModuleRef weft_spirv_read(LLVMContextRef context, const void *binary, size_t size,
                              const struct weft_spirv_constant *constants, size_t constant_count, char **error);

/* The name by which the host asks for a variable, if its module gave it one apart from its name for linking. */
const char *weft_spirv_host_name(LLVMValueRef variable);
