/* Writing a region's code for a whole tile. The result goes wherever the builder stands. */
#pragma once

#include "llvmopencl/workgroup/bundles.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

/* What a value of one work-item has become. Rows that cannot differ share row 0. */
struct weft_wide {
    LLVMValueRef *bases;       /* Unless varying, by row: its first value. A strided integer's is an i64. */
    LLVMValueRef *vectors;     /* By row and part. Types that no vector holds become arrays. */
    LLVMBasicBlockRef made_in; /* For vectors made from bases, which serve only that block. */
};

struct weft_widener {
    const struct weft_shapes *shapes;
    struct weft_tile tile;
    struct weft_map values;
    struct weft_map runs, bundles; /* See find_runs() and find_bundles(). */
    LLVMValueRef *mask;            /* The active work-items, by row and part; null if that is all. */
    LLVMBasicBlockRef retreat;     /* Where to go when a guess is wrong. */
    bool remarks;
};

#define FOR_EACH_ROW(row, w, by_row) for (unsigned row = 0; row < ((by_row) ? (w)->tile.rows : 1); row++)
#define FOR_EACH_VECTOR(copy, w, by_row) \
    for (unsigned copy = 0; copy < ((by_row) ? (w)->tile.rows : 1) * (w)->tile.parts; copy++)

/* ---- widen_flow.c ---- */

/* The parameters must have their values. Leaves the builder after the region. */
void widen_body(struct weft_widener *w);

/* ---- lanes.c: vectors, masks and single lanes ---- */

struct weft_wide *define_wide(struct weft_widener *w, LLVMValueRef value);
LLVMValueRef base_of(struct weft_widener *w, LLVMValueRef value, unsigned row);
/* Of an integer, as an i64. */
LLVMValueRef long_base_of(struct weft_widener *w, LLVMValueRef value, unsigned row);
/* `copy` is row * parts + part. */
LLVMValueRef vector_of(struct weft_widener *w, LLVMValueRef value, unsigned copy);
LLVMTypeRef wide_type(const struct weft_widener *w, LLVMTypeRef type);
LLVMValueRef build_splat(const struct weft_widener *w, LLVMValueRef scalar);
/* first, first + step, ... */
LLVMValueRef lane_sequence(const struct weft_widener *w, LLVMTypeRef type, int64_t first, int64_t step);
LLVMValueRef build_lane(LLVMValueRef wide, unsigned lane);
LLVMValueRef build_with_lane(LLVMValueRef wide, LLVMValueRef value, unsigned lane);
LLVMValueRef build_blend(const struct weft_widener *w, LLVMValueRef mask, LLVMValueRef active, LLVMValueRef idle);
/* `b` may be null. A negative index leaves its element open. */
LLVMValueRef build_shuffle(LLVMValueRef a, LLVMValueRef b, const int *indices, unsigned count);

LLVMValueRef build_concatenation(const LLVMValueRef *vectors, unsigned count);
/* Elements `first` and up, as many as `count`. */
LLVMValueRef build_slice(LLVMValueRef vector, unsigned first, unsigned count);
/* Lane n gets lane sources[n] of `vector`. */
LLVMValueRef build_permutation(const struct weft_widener *w, LLVMValueRef vector, LLVMValueRef sources);

/* Null if all are active. Unless `by_row`, a lane counts as active if it is in any row. */
LLVMValueRef mask_of(struct weft_widener *w, unsigned copy, bool by_row);
LLVMValueRef build_mask_bits(LLVMValueRef mask);
LLVMValueRef build_any(const LLVMValueRef *masks, unsigned count);
LLVMValueRef build_all(const LLVMValueRef *masks, unsigned count);
/* Leaves the tile to the fallback unless `holds`. */
void test_guess(struct weft_widener *w, LLVMValueRef holds);

/* The instruction as one work-item runs it. */
LLVMValueRef build_for_lane(struct weft_widener *w, LLVMValueRef instruction, unsigned copy, unsigned lane);
/* Runs the instruction once for each active work-item, in order. */
void repeat_for_lanes(struct weft_widener *w, LLVMValueRef instruction);

/* ---- widen_bundles.c ---- */

/* By row and part. */
LLVMValueRef *bundle_vectors(struct weft_widener *w, const struct weft_bundle *bundle);
LLVMValueRef bundle_input(struct weft_widener *w, const struct weft_bundle *bundle, unsigned index, unsigned copy);
/* Each element `count` times in a row. */
LLVMValueRef build_repeats(LLVMValueRef vector, unsigned count);
/* Gives the members vectors of their own, if something needs those. */
void release_members(struct weft_widener *w, const struct weft_bundle *bundle);
/* For arithmetic. */
void widen_bundle(struct weft_widener *w, const struct weft_bundle *bundle);

/* ---- One kind of instruction each ---- */

LLVMValueRef build_on_vectors(struct weft_widener *w, LLVMValueRef instruction, LLVMValueRef *inputs, unsigned copy);
/* Whether the second argument of a call stays a scalar. */
bool has_flag_argument(LLVMValueRef call);

void widen_instruction(struct weft_widener *w, LLVMValueRef instruction);
/* For results that are not varying, from operands that are not all uniform. */
void widen_strided(struct weft_widener *w, LLVMValueRef instruction);
/* For a getelementptr that is not varying. */
LLVMValueRef build_row_address(struct weft_widener *w, LLVMValueRef gep, unsigned row);
/* For an access that goes down a column of memory along a row: how many rows make up 16 bytes together, or else 1. */
unsigned count_adjacent_rows(const struct weft_shapes *shapes, LLVMValueRef access);
void widen_access(struct weft_widener *w, LLVMValueRef instruction);
void widen_atomic(struct weft_widener *w, LLVMValueRef instruction);
/* For a tile in which all are active. */
void widen_scattered_atomic(struct weft_widener *w, LLVMValueRef instruction);
void widen_sub_group_operation(struct weft_widener *w, LLVMValueRef call);
/* Whether widen_instruction() has vector code for a call. */
bool has_vector_form(LLVMValueRef call);
/* Whether several atomicrmw like this one, on one address, can become one. */
bool can_merge_atomic(LLVMValueRef atomic);
/* Whether the lanes of an atomic operation can be folded into one. */
bool is_foldable_atomic(const struct weft_shapes *shapes, LLVMValueRef instruction);

/* ---- remarks.c ---- */

void remark_on_tile(LLVMValueRef region, struct weft_tile tile);
/* For an instruction that runs once for each work-item. */
void remark_on_repetition(const struct weft_widener *w, LLVMValueRef instruction);

/* ---- folds.c: operations named as atomicrmw names them ---- */

/* On scalars or vectors. Null for operations that it does not know. */
LLVMValueRef build_fold(LLVMAtomicRMWBinOp fold, LLVMValueRef a, LLVMValueRef b);
/* Null if the operation has none. */
LLVMValueRef fold_identity(LLVMAtomicRMWBinOp fold, LLVMTypeRef type);
#define FOLD_MULTIPLY ((LLVMAtomicRMWBinOp)100)
