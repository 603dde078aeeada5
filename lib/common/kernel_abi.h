/* What compiled kernels and the drivers that launch them agree on. */
#pragma once

#include <stdint.h>

enum {
    WEFT_MAX_GROUP_SIZE = 4096,
    /* Of the argument block, scratch memory and each local-memory argument: that of the widest type, long16. */
    WEFT_MAX_ALIGNMENT = 128,
};

struct weft_checks;
struct weft_kernel_services;

/* One NDRange whose groups all have one size. A range with non-uniform groups is run as up to eight of these.
 * Unused dimensions have size 1 and offset 0. */
struct weft_launch {
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t group_count[3];
    uint64_t enqueued_local_size[3];
    uint64_t local_size[3]; /* Smaller than enqueued_local_size in the last groups of a non-uniform range. */
    uint64_t work_dim;
    uint64_t scratch_size;                       /* CPU: where the last local-memory argument ends. */
    void *program_variables;                     /* The block that holds program-scope variables, or null. */
    const struct weft_kernel_services *services; /* What built-ins such as printf need from the runtime. */
    const struct weft_checks *checks;            /* CPU: null unless WEFT_CHECK is set. */
};

/* The work-items whose global id, less the offset, is in [begin, end). */
struct weft_box {
    uint64_t begin[3], end[3];
};

/* Runs a box of work-items on the calling thread, in the default floating-point mode. `arguments` is laid out as
 * the kernel's reflection says. `scratch` belongs to the thread and is aligned to WEFT_MAX_ALIGNMENT. */
typedef void weft_cpu_entry(const void *arguments, const struct weft_launch *launch, const struct weft_box *box,
                            void *scratch);

/* For a function that calls compiled code. Clang's check of such a call reads the bytes before the callee, and a
 * variant's code may start at the first byte of its mapping. */
#ifdef __clang__
#define WEFT_CALLS_VARIANT [[clang::no_sanitize("function")]]
#else
#define WEFT_CALLS_VARIANT
#endif

/* The one symbol that a CPU variant's shared object exports. */
#define WEFT_CPU_VARIANT_SYMBOL "weft_variant"

struct weft_cpu_variant {
    weft_cpu_entry *entry;
    /* The variant uses the first scratch_fixed + scratch_per_item * (group size rounded up to 64, plus 16) bytes of
     * scratch. The driver puts local-memory arguments after them. */
    uint64_t scratch_fixed, scratch_per_item;
    /* 1: a box holds whole groups. 0: the kernel cannot tell its groups apart, so the variant serves every
     * local size, whatever it was specialised for. */
    uint64_t needs_groups;
    uint64_t tile[3];       /* Without needs_groups: a box's edges are multiples of this, or the range's end. */
    uint64_t cost_per_item; /* A rough bound in instructions, or 0 if the kernel has loops that it cannot bound. */
    /* Unless 0, boxes are cut from this range in place of the launch's, by tiles, even with needs_groups. */
    uint64_t range[3];
    uint64_t rivals;   /* How many other choices of tile are worth a trial. */
    uint64_t order[3]; /* The dimensions, from the one in which memory is most nearly contiguous. */
};
