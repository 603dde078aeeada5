/* What the compiler tells the runtime about a program's kernels. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How an argument stands in the argument block. Each starts on a multiple of 4 and of its type's alignment. */
enum weft_argument_kind {
    WEFT_ARGUMENT_VALUE,    /* Its bytes. */
    WEFT_ARGUMENT_GLOBAL,   /* A device address. */
    WEFT_ARGUMENT_CONSTANT, /* A device address. */
    WEFT_ARGUMENT_LOCAL,    /* 8 bytes: an offset from the start of scratch (CPU) or of shared memory (GPU). */
    WEFT_ARGUMENT_IMAGE,    /* A struct weft_image in place. The kernel's handle is its address. */
    WEFT_ARGUMENT_SAMPLER,  /* 8 bytes: the CLK_ bits. The kernel's handle is that value. */
    WEFT_ARGUMENT_PIPE,     /* A device address. */
    WEFT_ARGUMENT_QUEUE,    /* 8 bytes that only the driver interprets. */
};

struct weft_argument_info {
    enum weft_argument_kind kind;
    uint32_t offset, size; /* In the argument block. */
    bool may_write;        /* False only where the code proves that nothing is written through the pointer. */
};

struct weft_kernel_info {
    char *name;
    struct weft_argument_info *arguments;
    uint32_t argument_count;
    uint32_t argument_block_size;
    uint32_t required_local_size[3];  /* All 0 if the kernel names none. */
    uint32_t required_sub_group_size; /* 0 if the kernel names none. */
    uint64_t local_memory_size;       /* Of its local variables. */
    bool uses_sub_groups;
};
