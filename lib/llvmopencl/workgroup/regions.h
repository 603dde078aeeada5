/* A kernel's blocks, cut into regions that each work-item runs from start to end before any runs the next. */
#pragma once

#include "llvmopencl/workgroup/shapes.h"

struct weft_region {
    unsigned number;
    struct weft_list blocks;  /* In order; the first is its start. */
    struct weft_list targets; /* Regions that may come next. */
    struct weft_list sources;
    struct weft_list live; /* What it or a later region needs of earlier ones, and its start's phis. */
    bool is_partial;       /* It may be due for only some work-items of the group. */
    bool splits;           /* Work-items may differ in where they go next. */
};

/* Where a value is kept between regions. Several may share one. */
struct weft_home {
    bool is_uniform;
    LLVMTypeRef type;
    struct weft_list regions; /* Those at whose start it is in use. */
    struct weft_home *merged_into;
    uint64_t offset;       /* Not uniform: among the arrays of per-item scratch. */
    LLVMValueRef variable; /* Uniform: in the function that runs the group. */
};

struct weft_regions {
    struct weft_flow *flow;
    struct weft_shapes *shapes;
    struct weft_list all;          /* In order. The last has no blocks, and stands for the end. */
    struct weft_region **of_block; /* By block index. */
    struct weft_map homes, recomputed;
    bool tracks_items; /* Some region splits, so each work-item records which is due for it. */
    uint64_t due_offset;
};

/* Removes the barriers. */
struct weft_regions *find_regions(LLVMValueRef function);
void find_homes(struct weft_regions *regions);

/* Null for a value that needs none: it stays in one region, or is recomputed where it is used. */
struct weft_home *home_of(const struct weft_regions *regions, LLVMValueRef value);
bool is_recomputed(struct weft_regions *regions, LLVMValueRef value);

static inline struct weft_region *region_of(const struct weft_regions *regions, LLVMValueRef instruction)
{
    return regions->of_block[block_of(regions->flow, instruction)->index];
}

static inline struct weft_block *start_of(const struct weft_region *region)
{
    return region->blocks.count ? region->blocks.items[0] : nullptr;
}

static inline bool starts_region(const struct weft_regions *regions, const struct weft_block *block)
{
    return !block->ref || start_of(regions->of_block[block->index]) == block;
}

/* A region as a function of its own. */
struct weft_outline {
    LLVMValueRef function;
    /* Uniform homes. After the common parameters come the inputs' values, a pointer for each output, and a pointer
     * to an i32 that gets the next region's number, or if the region splits, an array of flags by region. */
    struct weft_list inputs, outputs;
};

struct weft_outline outline_region(struct weft_regions *regions, struct weft_region *region);
