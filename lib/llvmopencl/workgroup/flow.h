/* A function's blocks, loops and dominators, in the order in which a vector of work-items runs them. */
#pragma once

#include "llvmopencl/workgroup/build.h"

struct weft_loop {
    struct weft_block *header, *latch; /* The loop is the blocks from the one to the other, in order. */
    struct weft_loop *parent;
    unsigned depth;
};

struct weft_block {
    LLVMBasicBlockRef ref; /* Null for the end, which follows every return. */
    unsigned index;
    struct weft_list predecessors, successors;
    struct weft_loop *loop;
    /* The immediate dominator, or for a loop's exit, the block before the loop. */
    struct weft_block *anchor;
    unsigned last_dominated; /* Blocks from `index` to this are anchored here, directly or not. */
    bool rejoins;            /* Every work-item that runs the anchor arrives here. */
    bool is_rare;            /* Reached only by a branch that is marked as unlikely. */
};

/* Edges go forward, apart from each latch's to its header. */
struct weft_flow {
    struct weft_block **blocks; /* The end comes after them. */
    unsigned count;
    struct weft_map by_ref;
};

#define FOR_EACH_BLOCK_OF(i, loop) for (unsigned i = (loop)->header->index; i <= (loop)->latch->index; i++)

/* Needs reducible flow, no switches, and loops with a preheader, one latch and exits of their own. */
struct weft_flow *read_flow(LLVMValueRef function);

static inline struct weft_block *block_of(const struct weft_flow *flow, LLVMValueRef instruction)
{
    return weft_map_get(&flow->by_ref, LLVMGetInstructionParent(instruction));
}

static inline bool is_header(const struct weft_block *block)
{
    return block->loop && block->loop->header == block;
}

static inline bool loop_has(const struct weft_loop *loop, const struct weft_block *block)
{
    return loop->header->index <= block->index && block->index <= loop->latch->index;
}
