/* The operations that the built-in library leaves to each target. Everything else in the library is plain OpenCL C,
 * which is inlined into the kernel and then vectorised with it.
 *
 * On the CPU, three more kinds of call may be left after inlining:
 * - LLVM's element-wise intrinsics, atomic instructions and fences.
 * - Declared functions named __weft_lanewise_*: pure, with scalar arguments and one scalar result. The vectoriser
 *   calls NAME.vN with N-wide vectors in their place, and idle lanes hold arbitrary values.
 * - Anything else, noinline functions included: called once per active work-item, in order. Such a function cannot
 *   use the primitives, so its caller passes it what it needs.
 *
 * Functions named __weft_late_* are inlined last, when what the variant knows has reached their arguments. */
#pragma once

#define WEFT_PURE __attribute__((const))
#define WEFT_CONVERGENT __attribute__((convergent))

/* `dimension` is a constant from 0 to 2. */
WEFT_PURE ulong __weft_global_id(uint dimension);
WEFT_PURE ulong __weft_local_id(uint dimension);
WEFT_PURE ulong __weft_group_id(uint dimension);
WEFT_PURE ulong __weft_global_offset(uint dimension);
WEFT_PURE ulong __weft_global_size(uint dimension);
WEFT_PURE ulong __weft_local_size(uint dimension);
WEFT_PURE ulong __weft_enqueued_local_size(uint dimension);
WEFT_PURE ulong __weft_group_count(uint dimension);
WEFT_PURE uint __weft_work_dim(void);

/* The fields of struct weft_launch with these names. */
WEFT_PURE global char *__weft_program_variables(void);
WEFT_PURE global const void *__weft_services(void);

#define WEFT_IN_PRIVATE 0
#define WEFT_IN_GLOBAL 1
#define WEFT_IN_LOCAL 3

/* The address space that a generic pointer points into. */
WEFT_PURE uint __weft_space_of(generic const void *pointer);

/* A work-group barrier that orders all memory. */
WEFT_CONVERGENT void __weft_barrier(void);

/* Local memory for collectives: 8 bytes for each work-item of the group, and 64 more. */
WEFT_PURE local void *__weft_collective_scratch(void);

/* Sub-group n is the work-items whose linear local id, divided by this constant, is n. At most 32. */
WEFT_PURE uint __weft_sub_group_size(void);

/* The rest concern the sub-group's active work-items, and may be used in divergent control flow. */
WEFT_CONVERGENT void __weft_sub_group_barrier(void);
WEFT_CONVERGENT uint __weft_ballot(int predicate); /* Bit n is set if work-item n is active and passed non-zero. */

/* `value` as work-item `source` (modulo the sub-group size) holds it; arbitrary if that one is idle. */
WEFT_CONVERGENT uint __weft_shuffle_i32(uint value, uint source);
WEFT_CONVERGENT ulong __weft_shuffle_i64(ulong value, uint source);

#define WEFT_FOLD_ADD 0
#define WEFT_FOLD_MUL 1
#define WEFT_FOLD_MIN 2 /* Signed, or as fmin. */
#define WEFT_FOLD_MAX 3
#define WEFT_FOLD_UMIN 4
#define WEFT_FOLD_UMAX 5
#define WEFT_FOLD_AND 6
#define WEFT_FOLD_OR 7
#define WEFT_FOLD_XOR 8

/* `fold` is a constant. Reductions are over each aligned run of `cluster` work-items: a constant power of two, or 0
 * for the whole sub-group. The first result of an exclusive scan is the fold's identity in this type. */
#define WEFT_DECLARE_FOLDS(type, suffix)                                              \
    WEFT_CONVERGENT type __weft_reduce_##suffix(type value, uint fold, uint cluster); \
    WEFT_CONVERGENT type __weft_scan_inclusive_##suffix(type value, uint fold);       \
    WEFT_CONVERGENT type __weft_scan_exclusive_##suffix(type value, uint fold);
WEFT_DECLARE_FOLDS(int, i32)
WEFT_DECLARE_FOLDS(long, i64)
WEFT_DECLARE_FOLDS(float, f32)
WEFT_DECLARE_FOLDS(double, f64)
