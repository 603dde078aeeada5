/* How values and control flow differ between the work-items of a tile. */
#pragma once

#include "llvmopencl/workgroup/flow.h"

/* Work-items that run together: `rows` rows of `parts` vectors of `lanes`. */
struct weft_tile {
    unsigned lanes, parts, rows;
    /* Until its first side effect, the code may guess that a value has a better shape than can be proved, test that,
     * and leave the tile to other code if it is wrong. */
    bool may_guess;
    bool is_whole; /* Every work-item is there at the start. Other code takes the tiles at the edges. */
    bool overlaps; /* Except that a tile at an edge moves back to fit, and so runs some work-items again. */
    bool is_wary;  /* It makes no guess that is known to be wrong often. */
};

static inline unsigned tile_width(struct weft_tile tile)
{
    return tile.lanes * tile.parts;
}

/* A power of two that divides a tile's first value of id parameter 0 or 1. */
unsigned tile_alignment(struct weft_tile tile, unsigned id);

struct weft_shape {
    bool is_varying;   /* Otherwise each work-item of a row holds its left neighbour's value plus `stride`. */
    bool by_row;       /* Rows may differ. */
    bool is_exact;     /* The stride holds among active work-items even after sign extension. */
    bool is_guess;     /* The instruction must test that it has this shape. */
    uint8_t zero_bits; /* Low bits that are 0 in the first work-item of a row. */
    int64_t stride;
};

static inline bool is_uniform_in_row(struct weft_shape shape)
{
    return !shape.is_varying && !shape.stride;
}

static inline bool is_uniform(struct weft_shape shape)
{
    return is_uniform_in_row(shape) && !shape.by_row;
}

static inline bool is_strided(struct weft_shape shape)
{
    return !shape.is_varying && shape.stride;
}

/* Work-items that branch apart take turns, in block order. Those whose turn has not come wait at a later block. */
struct weft_turn {
    struct weft_list waiting; /* Later blocks where work-items may be waiting when this one starts, in order. */
    bool is_awaited;          /* Work-items may have waited here, so it may also be reached with none. */
    bool mixes;               /* Work-items may arrive along different edges, or in different iterations. */
    bool diverges;            /* Its branch may send work-items both ways. */
    bool guesses_branch;      /* Its branch must test that it does not. */
    bool follows_effect;      /* A side effect may have happened before it. */
};

struct weft_shapes {
    struct weft_flow *flow;
    struct weft_tile tile;
    bool is_hopeful;         /* It guesses even after side effects. */
    bool spans_group;        /* The tile stands for a whole group, so the third id varies too. */
    struct weft_turn *turns; /* By block index. */
    bool has_guesses;
    struct weft_map of_value, steering;
};

struct weft_shapes *find_shapes(LLVMValueRef function, struct weft_flow *flow, struct weft_tile tile);
/* As if every guess could be tested in time. */
struct weft_shapes *find_hoped_shapes(LLVMValueRef function, struct weft_flow *flow, struct weft_tile tile);
struct weft_shapes *find_group_shapes(LLVMValueRef function, struct weft_flow *flow);
struct weft_shape shape_of(const struct weft_shapes *shapes, LLVMValueRef value);

LLVMValueRef row_id_of(const struct weft_shapes *shapes);

/* The block that runs next, once work-items have set off for `targets` with others at `waiting`. */
struct weft_block *next_turn(const struct weft_list *waiting, struct weft_block *const *targets, unsigned count);

/* ---- Rules for single instructions ---- */

struct weft_shape infer_shape(const struct weft_shapes *shapes, LLVMValueRef instruction, bool may_guess);
/* Anything that must not happen twice, should a guess prove wrong. */
bool has_side_effect(LLVMValueRef instruction);
/* A load or store that a vector access can stand for. */
bool is_widenable_access(LLVMValueRef instruction);
/* The comparison under which a call to smin, smax, umin or umax yields its first operand, or 0. */
LLVMIntPredicate extremum_predicate(LLVMValueRef instruction);

/* An index of a getelementptr, as `scale` times an extended narrow integer, plus `offset`. */
struct weft_narrow_index {
    LLVMValueRef value;
    bool is_signed;
    int64_t scale, offset;
};
struct weft_narrow_index read_narrow_index(LLVMValueRef index);
/* In a small buffer, a 32-bit index cannot wrap between two work-items that both stay in bounds. */
bool stays_in_small_buffer(LLVMValueRef gep);
