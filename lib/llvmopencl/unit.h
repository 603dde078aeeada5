/* One module on its way through the compiler, and the passes that work on it. */
#pragma once

#include "common/reflection.h"
#include "common/variant.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* Address spaces, numbered as Clang does for spir64. CPU code keeps them to the end. */
enum weft_address_space {
    WEFT_SPACE_PRIVATE,
    WEFT_SPACE_GLOBAL,
    WEFT_SPACE_CONSTANT,
    WEFT_SPACE_LOCAL,
    WEFT_SPACE_GENERIC,
};

struct weft_cpu_traits {
    unsigned vector_bits; /* 128, 256 or 512. */
    unsigned vector_registers;
    unsigned sub_group_size; /* For kernels that require none. */
    bool has_mask_registers; /* AVX-512. */
    bool has_masked_memory;  /* Masked loads and stores of 32-bit and 64-bit elements. */
    bool has_fma;
};

struct weft_unit {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    struct weft_cpu_traits cpu;
    const struct weft_kernel_info *kernel; /* The kernel being compiled: the module's function of this name. */
    struct weft_variant_spec spec;
};

/* Returns false, after weft_unit_error(), if the unit cannot be compiled. */
struct weft_pass {
    const char *name;
    bool (*run)(struct weft_unit *unit);
};

/* Adds a line to the build log and returns false. */
__attribute__((format(printf, 2, 3))) bool weft_unit_error(struct weft_unit *unit, const char *format, ...);

/* Tells a kernel's author what became of the source line of `instruction`, which may be NULL. Free unless asked for. */
__attribute__((format(printf, 3, 4))) void weft_unit_remark(struct weft_unit *unit, LLVMValueRef instruction,
                                                            const char *format, ...);

/* Runs a pipeline in the syntax of LLVM's opt on the module. */
bool weft_unit_run_llvm(struct weft_unit *unit, const char *pipeline);
