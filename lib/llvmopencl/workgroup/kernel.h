/* The form in which the work-group passes hand a kernel to each other.
 *
 * KERNEL_FUNCTION runs one work-item, until split-barriers makes it run a group by calling regions. A region runs one
 * work-item, until widen makes it run them all. All of these start with the same parameters. */
#pragma once

#include "llvmopencl/workgroup/build.h"

#define KERNEL_FUNCTION "weft.kernel"
#define REGION_PREFIX "weft.region"
/* Where these exist, they run once for each box, with the parameters before the ids. */
#define BEFORE_BOX_FUNCTION "weft.before"
#define AFTER_BOX_FUNCTION "weft.after"
#define BARRIER_FUNCTION "__weft_barrier"

enum weft_parameter {
    PARAMETER_ARGUMENTS,
    PARAMETER_LAUNCH,
    PARAMETER_BOX,
    PARAMETER_SCRATCH,
    PARAMETER_ID,                         /* Three: lanes run along the first, and rows along the second. */
    PARAMETER_GROUP = PARAMETER_ID + 3,   /* Three, by the launch's dimensions. */
    PARAMETER_SLOT = PARAMETER_GROUP + 3, /* The work-item's place among the MAX_TILE that run together. */
    PARAMETER_SLOTS,                      /* How many run together. */
    PARAMETER_COUNT,
};

enum {
    MAX_TILE = 256,
    /* Lanes that are idle may read and rewrite this much around the data in scratch. */
    SCRATCH_MARGIN = 512,
};

/* What the id parameters count. */
enum weft_id_space {
    IDS_IN_RANGE, /* Work-items of the whole range: groups share nothing, so tiles may cross them. */
    IDS_IN_GROUP, /* Work-items of a group. */
    IDS_FLAT,     /* The same, by linear local id: for groups with short rows, and sub-groups that span rows. */
};

/* Facts that passes leave for later ones, as attributes of KERNEL_FUNCTION. */
#define FACT_ID_SPACE "weft-id-space"
#define FACT_NEEDS_GROUPS "weft-needs-groups"

#define FACT_SUB_GROUP_SIZE "weft-sub-group-size" /* Set if lanes must be exactly a sub-group. */
#define FACT_SERIAL "weft-serial"                 /* Work-items must run one at a time. */
#define FACT_SCRATCH_FIXED "weft-scratch-fixed"
#define FACT_SCRATCH_PER_ITEM "weft-scratch-per-item"
#define FACT_TILE_LIMIT "weft-tile-limit" /* Set if a tile must have fewer than MAX_TILE work-items. */
#define FACT_TILE_WIDTH "weft-tile-width"
#define FACT_TILE_ROWS "weft-tile-rows"
#define FACT_RIVALS "weft-rivals"
#define FACT_STREAMS "weft-streams" /* Some stores bypass the cache. */
#define FACT_COST "weft-cost"

LLVMValueRef kernel_function(void);
uint64_t get_fact(const char *name); /* 0 if not set. */
void set_fact(const char *name, uint64_t value);
uint64_t get_fact_of(LLVMValueRef function, const char *name);
void set_fact_of(LLVMValueRef function, const char *name, uint64_t value);
bool is_assumed(enum weft_assumption assumption);
enum weft_effort effort(void);

/* Of ids: i32 where the range is small. */
LLVMTypeRef index_type(void);
/* A new internal function with the first `common` of the common parameters, and then `extra`. */
LLVMValueRef add_kernel_function(const char *name, unsigned common, const LLVMTypeRef *extra, unsigned count);
/* Of the function being built. */
LLVMValueRef parameter(unsigned index);
/* Computes a value of another function again, from the same parameters of this one. */
LLVMValueRef rebuild_from_parameters(LLVMValueRef value);
/* The range's dimension that id parameter `id` counts. */
unsigned dimension_of(unsigned id);
void swap_dimensions(unsigned id, unsigned other_id);
/* Of the range that boxes are cut from: the launch's, unless it has been reshaped. 0 if only the launch knows. */
unsigned range_extent(unsigned dimension);
bool may_change_range(void);
void set_range_extent(unsigned dimension, unsigned extent);
/* How many values id parameter `id` takes, in the range or in a group, or 0 if only the launch knows. */
unsigned tiled_extent(unsigned id);
/* Whether boxes start at multiples of the tile. Otherwise they start with a group. */
bool are_boxes_tiled(void);
/* Tells LLVM that a parameter of KERNEL_FUNCTION is below `limit`. */
void limit_parameter(unsigned index, uint64_t limit);
bool is_barrier(LLVMValueRef instruction);
bool has_barriers(void);
bool is_long_kernel(void);
bool has_private_arrays(void);
bool is_sub_group_operation(LLVMValueRef instruction);

/* A field of struct weft_launch, as an index. */
LLVMValueRef build_launch_field(size_t offset, unsigned dimension);
LLVMValueRef build_local_size(unsigned dimension);
LLVMValueRef build_enqueued_local_size(unsigned dimension);
LLVMValueRef build_global_id(unsigned dimension); /* From ids that are not transposed. */
LLVMValueRef build_box_edge(unsigned dimension, bool is_end);
/* How many values id parameter `id` takes in a group, or 0 if only the launch knows. */
unsigned known_extent(unsigned id);
LLVMValueRef build_extent(unsigned id);
/* The work-item's place in arrays that have one element for each in the group, and their length. */
LLVMValueRef build_group_slot(void);
LLVMValueRef build_group_slot_count(void);

/* Each returns the offset of the bytes that it reserves. */
uint64_t reserve_scratch(uint64_t size);
uint64_t reserve_scratch_per_item(uint64_t size, uint64_t alignment);
/* Where the arrays of reserve_scratch_per_item() start. Nothing fixed may be reserved after this. */
LLVMValueRef build_item_scratch(uint64_t offset);

/* Passes, in order. */
bool unpack_arguments(void);
bool inline_everything(void);
bool lower_work_items(void);
bool guard_arithmetic(void);
bool mark_aliases(void);
bool place_local_variables(void);
bool split_products(void);
bool simplify_work_item(void);
bool unroll_work_item(void);
bool clip_range(void);
bool reshape_range(void);
bool optimise_work_item(void);
bool estimate_cost(void);
bool expand_memory_intrinsics(void);
bool split_vectors(void);
bool find_spin_loops(void);
bool unfold_shifts(void);
bool narrow_integers(void);
bool defer_atomics(void);
bool orient_lanes(void);
bool pin_lone_items(void);
bool cut_long_kernels(void);
bool lay_out_private_memory(void);
bool split_barriers(void);
bool take_turns(void);
bool widen_regions(void);
bool relax_atomics(void);
bool use_tallies(void);
bool add_entry(void);
bool optimise_group(void);
bool mask_products(void);
bool widen_masks(void);
bool sort_chains(void);

void optimise_scalar_region(LLVMValueRef region);
/* Gives control flow the form that read_flow() needs. */
bool normalise_flow(void);
/* Marks loops for LLVM to unroll. Returns false if there are none at all. */
bool plan_unrolling(bool is_last_round);
/* Leaves only constant indices on one array, for SROA to finish. Returns false if it finds none to work on. */
bool dissolve_small_array(void);
/* Lets the group's other work-items run at this point of KERNEL_FUNCTION, which must know its group. */
void yield_before(LLVMValueRef instruction);
/* Keeps the loops with these headers, in flow order, from holding up the lanes that have left them. */
bool retry_spin_loops(struct weft_list headers);
