/* Which CPU kernels are compiled for. Known without starting the compiler. */
#pragma once

#include "common/bytes.h"

struct weft_cpu_traits {
    unsigned vector_bits; /* 128, 256 or 512. */
    unsigned vector_registers;
    unsigned sub_group_size; /* For kernels that require none. */
    bool has_mask_registers; /* AVX-512. */
    bool has_masked_memory;  /* Masked loads and stores of 32-bit and 64-bit elements. */
    bool has_fma;
};

struct weft_cpu_target {
    const char *name; /* For the compiler: "native", or the name of an instruction-set level. */
    struct weft_cpu_traits traits;
    struct weft_digest identity; /* Equal for targets that get the same code. */
};

/* `setting` is the value of WEFT_CPU, or null. If it cannot be honoured, `target` becomes the native one, and the
 * result is a sentence that says why. Otherwise the result is null. */
const char *weft_select_cpu_target(const char *setting, struct weft_cpu_target *target);

/* An instruction-set level. They stand from best to worst, and a null name ends them. */
struct weft_cpu_level {
    const char *name, *short_name;
    const char *features; /* Those of LLVM that tell this level from worse ones. */
    struct weft_cpu_traits traits;
};

extern const struct weft_cpu_level weft_cpu_levels[];
