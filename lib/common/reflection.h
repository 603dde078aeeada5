/* What the compiler tells the runtime about a program's kernels. */
#pragma once

#include "common/bytes.h"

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

enum weft_access_qualifier { WEFT_ACCESS_NONE, WEFT_ACCESS_READ, WEFT_ACCESS_WRITE, WEFT_ACCESS_READ_WRITE };

/* With the values of CL_KERNEL_ARG_TYPE_*. */
enum weft_type_qualifier {
    WEFT_QUALIFIER_CONST = 1 << 0,
    WEFT_QUALIFIER_RESTRICT = 1 << 1,
    WEFT_QUALIFIER_VOLATILE = 1 << 2,
    WEFT_QUALIFIER_PIPE = 1 << 3,
};

struct weft_argument_info {
    enum weft_argument_kind kind;
    uint32_t offset, size; /* In the argument block. */
    bool may_write;        /* False only where the code proves that nothing is written through the pointer. */
    enum weft_access_qualifier access; /* Of an image or a pipe. */
    uint32_t qualifiers;               /* enum weft_type_qualifier */
    char *name, *type_name;
};

/* The build options that matter after the front end. Stored binaries hold these values. */
enum weft_build_flag {
    WEFT_BUILD_OPT_DISABLE = 1 << 0,
    WEFT_BUILD_DEBUG = 1 << 1,
    WEFT_BUILD_DENORMS_ARE_ZERO = 1 << 2,
    WEFT_BUILD_UNSAFE_MATH = 1 << 3,    /* -cl-unsafe-math-optimizations or -cl-fast-relaxed-math. */
    WEFT_BUILD_FINITE_MATH = 1 << 4,    /* -cl-finite-math-only or -cl-fast-relaxed-math. */
    WEFT_BUILD_UNIFORM_GROUPS = 1 << 5, /* The global size must be a multiple of the local size. */
    WEFT_BUILD_ARGUMENT_INFO = 1 << 6,  /* clGetKernelArgInfo answers. */
};

struct weft_kernel_info {
    char *name;
    char *attributes; /* CL_KERNEL_ATTRIBUTES. */
    struct weft_argument_info *arguments;
    uint32_t argument_count;
    uint32_t argument_block_size;
    uint32_t required_local_size[3];  /* All 0 if the kernel names none. */
    uint32_t required_sub_group_size; /* 0 if the kernel names none. */
    uint64_t local_memory_size;       /* Of its local variables. */
    uint32_t flags;                   /* enum weft_build_flag */
    bool uses_sub_groups;
    bool enqueues; /* It uses device queues or device events. */
};

/* The kernel, without arguments, that gives program-scope variables their first values. It is run once, as one
 * work-item, on a zeroed block. A program whose variables all start as zero has none. */
#define WEFT_INITIALIZER_KERNEL "__weft_initialize_variables"

struct weft_variable_info {
    char *name;
    uint64_t offset, size; /* In the block of program-scope variables. */
};

struct weft_program_info {
    /* The application's kernels, then those that only the runtime launches. */
    struct weft_kernel_info *kernels;
    uint32_t kernel_count, internal_kernel_count;
    struct weft_variable_info *variables;
    uint32_t variable_count;
    uint64_t variables_size, variables_alignment; /* Of the block. The size is 0 if there is no variable. */
};

/* These return null if there is none of that name. */
const struct weft_kernel_info *weft_find_kernel(const struct weft_program_info *program, const char *name);
const struct weft_kernel_info *weft_find_internal_kernel(const struct weft_program_info *program, const char *name);
const struct weft_variable_info *weft_find_variable(const struct weft_program_info *program, const char *name);

void weft_put_kernel_info(struct weft_bytes *bytes, const struct weft_kernel_info *kernel);
void weft_put_program_info(struct weft_bytes *bytes, const struct weft_program_info *program);

/* These fill a zeroed struct, which is to be freed even if the reader fails. Lack of memory fails the reader. */
void weft_get_kernel_info(struct weft_reader *reader, struct weft_kernel_info *kernel);
void weft_get_program_info(struct weft_reader *reader, struct weft_program_info *program);
void weft_kernel_info_free(struct weft_kernel_info *kernel);
void weft_program_info_free(struct weft_program_info *program);
