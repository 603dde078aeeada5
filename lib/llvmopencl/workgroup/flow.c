#include "llvmopencl/workgroup/flow.h"

#include "llvmopencl/workgroup/kernel.h"

/* A trap that is never taken must not strand the lanes beside it, so `unreachable` just ends the work-item. */
bool normalise_flow(void)
{
    FOR_EACH_BLOCK (block, kernel_function()) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (opcode_of(terminator) == LLVMUnreachable) {
            build_before(terminator);
            LLVMBuildRetVoid(ir.builder);
            LLVMInstructionEraseFromParent(terminator);
        }
    }
    return weft_unit_run_llvm(ir.unit, "function(lower-switch,unreachableblockelim,mergereturn,fix-irreducible,"
                                       "loop-simplify,lcssa)");
}

static struct weft_block *find_block(struct weft_flow *flow, LLVMBasicBlockRef ref, struct weft_list *stack)
{
    struct weft_block *block = weft_map_get(&flow->by_ref, ref);
    if (!block) {
        block = TEMPORARY(struct weft_block, 1);
        block->ref = ref;
        weft_map_set(&flow->by_ref, ref, block);
        weft_list_add(stack, block);
    }
    return block;
}

/* Numbers the blocks in reverse postorder. */
static void find_blocks(struct weft_flow *flow, LLVMValueRef function)
{
    struct weft_list stack = {}, finished = {};
    find_block(flow, LLVMGetEntryBasicBlock(function), &stack);
    while (stack.count) {
        struct weft_block *block = stack.items[stack.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
        if (block->successors.count == LLVMGetNumSuccessors(terminator)) {
            weft_list_add(&finished, stack.items[--stack.count]);
            continue;
        }
        struct weft_block *next = find_block(flow, LLVMGetSuccessor(terminator, block->successors.count), &stack);
        weft_list_add(&block->successors, next);
        weft_list_add(&next->predecessors, block);
    }
    flow->count = finished.count;
    flow->blocks = TEMPORARY(struct weft_block *, flow->count + 1);
    for (unsigned i = 0; i < flow->count; i++) {
        flow->blocks[i] = finished.items[flow->count - 1 - i];
        flow->blocks[i]->index = i;
    }
}

static struct weft_block *common_anchor(struct weft_block *a, struct weft_block *b)
{
    while (a != b)
        if (a->index > b->index)
            a = a->anchor;
        else
            b = b->anchor;
    return a;
}

static void find_dominators(struct weft_flow *flow)
{
    for (unsigned i = 1; i < flow->count; i++) {
        struct weft_block *block = flow->blocks[i];
        FOR_EACH (struct weft_block *, predecessor, block->predecessors)
            if (predecessor->index < i)
                block->anchor = block->anchor ? common_anchor(block->anchor, predecessor) : predecessor;
    }
}

static struct weft_loop *outermost(struct weft_loop *loop)
{
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

static void fill_loop(struct weft_loop *loop)
{
    struct weft_list pending = {};
    loop->header->loop = loop;
    weft_list_add(&pending, loop->latch);
    FOR_EACH (struct weft_block *, block, pending) {
        if (!block->loop) {
            block->loop = loop;
            FOR_EACH (struct weft_block *, predecessor, block->predecessors)
                weft_list_add(&pending, predecessor);
        } else if (outermost(block->loop) != loop) {
            struct weft_loop *inner = outermost(block->loop);
            inner->parent = loop;
            weft_list_add(&pending, inner->header->anchor);
        }
    }
}

static void find_loops(struct weft_flow *flow)
{
    for (unsigned i = flow->count; i-- > 0;)
        FOR_EACH (struct weft_block *, predecessor, flow->blocks[i]->predecessors)
            if (predecessor->index >= i) {
                struct weft_loop *loop = TEMPORARY(struct weft_loop, 1);
                *loop = (struct weft_loop){.header = flow->blocks[i], .latch = predecessor};
                fill_loop(loop);
            }
    for (unsigned i = 0; i < flow->count; i++)
        if (is_header(flow->blocks[i])) {
            struct weft_loop *loop = flow->blocks[i]->loop;
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        }
}

static bool is_within(const struct weft_loop *inner, const struct weft_loop *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer;
}

/* A walk of the anchor tree keeps each loop, and each block's dominion, in one piece. */
static void order_blocks(struct weft_flow *flow)
{
    struct weft_list *children = TEMPORARY(struct weft_list, flow->count), stack = {};
    for (unsigned i = 1; i < flow->count; i++) {
        struct weft_block *block = flow->blocks[i];
        while (!is_within(block->loop, block->anchor->loop))
            block->anchor = block->anchor->loop->header->anchor;
        weft_list_add(&children[block->anchor->index], block);
    }
    weft_list_add(&stack, flow->blocks[0]);
    for (unsigned next = 0; stack.count; next++) {
        struct weft_block *block = stack.items[--stack.count];
        for (unsigned i = children[block->index].count; i-- > 0;)
            weft_list_add(&stack, children[block->index].items[i]);
        block->index = block->last_dominated = next;
        flow->blocks[next] = block;
    }
}

static void add_end(struct weft_flow *flow)
{
    struct weft_block *end = flow->blocks[flow->count] = TEMPORARY(struct weft_block, 1);
    end->index = flow->count;
    for (unsigned i = 0; i < flow->count; i++)
        if (!flow->blocks[i]->successors.count)
            weft_list_add(&flow->blocks[i]->successors, end);
}

static void find_rejoins(struct weft_flow *flow)
{
    /* The furthest block that an edge reaches from each block, and from all of its dominion. */
    unsigned *own = TEMPORARY(unsigned, flow->count), *whole = TEMPORARY(unsigned, flow->count);
    for (unsigned i = flow->count; i-- > 0;) {
        struct weft_block *block = flow->blocks[i], *anchor = block->anchor;
        FOR_EACH (struct weft_block *, successor, block->successors)
            own[i] = successor->index > own[i] ? successor->index : own[i];
        whole[i] = own[i] > whole[i] ? own[i] : whole[i];
        if (anchor && whole[i] > whole[anchor->index])
            whole[anchor->index] = whole[i];
        if (anchor && block->last_dominated > anchor->last_dominated)
            anchor->last_dominated = block->last_dominated;
    }
    for (unsigned i = 1; i < flow->count; i++) {
        unsigned *so_far = &own[flow->blocks[i]->anchor->index];
        flow->blocks[i]->rejoins = *so_far <= i;
        *so_far = whole[i] > *so_far ? whole[i] : *so_far;
    }
}

static bool is_unlikely_target(const struct weft_block *block)
{
    enum { ODDS = 100 };
    if (block->predecessors.count != 1)
        return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(((struct weft_block *)block->predecessors.items[0])->ref);
    LLVMValueRef profile = get_metadata(branch, "prof"), fields[4];
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (count < 3 || count > 4 || !is_conditional_branch(branch))
        return false;
    LLVMGetMDNodeOperands(profile, fields);
    /* The two weights come last. */
    unsigned side = LLVMGetSuccessor(branch, 1) == block->ref;
    int64_t own, other;
    return is_constant_int(fields[count - 2 + side], &own) && is_constant_int(fields[count - 1 - side], &other) &&
           (uint64_t)(uint32_t)own * ODDS < (uint32_t)other;
}

static void find_rare_blocks(struct weft_flow *flow)
{
    for (unsigned i = 1; i < flow->count; i++)
        flow->blocks[i]->is_rare = flow->blocks[i]->anchor->is_rare || is_unlikely_target(flow->blocks[i]);
}

struct weft_flow *read_flow(LLVMValueRef function)
{
    struct weft_flow *flow = TEMPORARY(struct weft_flow, 1);
    find_blocks(flow, function);
    find_dominators(flow);
    find_loops(flow);
    order_blocks(flow);
    add_end(flow);
    find_rejoins(flow);
    find_rare_blocks(flow);
    return flow;
}
