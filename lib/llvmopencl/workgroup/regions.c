/* Decides where regions start: after each barrier, and wherever that spares copying a block or running uniform code
 * for every work-item. */
#include "llvmopencl/workgroup/regions.h"

#include "llvmopencl/workgroup/kernel.h"

/* Leaves each barrier as the edge into a block of its own. */
static struct weft_list cut_at_barriers(LLVMValueRef function)
{
    struct weft_list barriers = {}, starts = {};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (is_barrier(instruction))
            weft_list_add(&barriers, instruction);
    FOR_EACH (LLVMValueRef, barrier, barriers)
        split_before(barrier);
    FOR_EACH (LLVMValueRef, barrier, barriers) {
        weft_list_add(&starts, LLVMGetInstructionParent(barrier));
        LLVMInstructionEraseFromParent(barrier);
    }
    return starts;
}

/* Finds the start that reaches each block. A block that two reach becomes a start itself. */
static bool spread_starts(const struct weft_flow *flow, bool *is_start, unsigned *start)
{
    bool changed = false;
    for (unsigned i = 0; i < flow->count; i++) {
        const struct weft_block *block = flow->blocks[i];
        start[i] = i;
        FOR_EACH (struct weft_block *, predecessor, block->predecessors)
            if (!is_start[i] && predecessor->index < i)
                start[i] = start[predecessor->index];
        FOR_EACH (struct weft_block *, predecessor, block->predecessors)
            if (!is_start[i] && predecessor->index < i && start[predecessor->index] != start[i]) {
                is_start[i] = changed = true;
                start[i] = i;
            }
        if (block->loop && block->loop->latch == block && start[i] != start[block->loop->header->index] &&
            !is_start[block->loop->header->index])
            is_start[block->loop->header->index] = changed = true;
    }
    return changed;
}

static bool does_uniform_work(struct weft_regions *regions, const struct weft_block *block)
{
    FOR_EACH_INSTRUCTION (instruction, block->ref)
        if (!is_uniform(shape_of(regions->shapes, instruction)) && !LLVMIsAPHINode(instruction) &&
            !is_recomputed(regions, instruction))
            return false;
    return !regions->shapes->turns[block->index].diverges;
}

/* What follows a loop with barriers runs once, and should not be part of a region that runs in each iteration. A
 * uniform branch at the start of a region is better taken once than by every tile. */
static bool add_useful_starts(struct weft_regions *regions, bool *is_start)
{
    bool changed = false;
    for (unsigned i = 0; i < regions->flow->count; i++) {
        const struct weft_block *block = regions->flow->blocks[i];
        bool is_in_cut_loop = block->loop && is_start[block->loop->header->index];
        bool branches_first = i > 0 && is_start[i] && block->successors.count > 1 && does_uniform_work(regions, block);
        FOR_EACH (struct weft_block *, successor, block->successors)
            if (!is_start[successor->index] &&
                (branches_first || (is_in_cut_loop && !loop_has(block->loop, successor))))
                is_start[successor->index] = changed = true;
    }
    return changed;
}

/* Regions take turns in the order of their starts. For work-items to meet where the shapes say, each region must be a
 * run of consecutive blocks wherever some of them may be waiting. */
static bool keep_turns(const struct weft_regions *regions, bool *is_start, const unsigned *start)
{
    bool changed = false;
    for (unsigned i = 1; i < regions->flow->count; i++) {
        const struct weft_turn *turn = &regions->shapes->turns[i];
        if (!is_start[i] && start[i] != start[i - 1] && (turn->is_awaited || turn->waiting.count))
            is_start[i] = changed = true;
    }
    return changed;
}

static void connect_region(struct weft_regions *regions, struct weft_region *region)
{
    bool diverges = false;
    FOR_EACH (struct weft_block *, block, region->blocks)
        FOR_EACH (struct weft_block *, successor, block->successors) {
            if (!starts_region(regions, successor))
                continue;
            const struct weft_turn *turn = &regions->shapes->turns[block->index];
            struct weft_region *target = regions->of_block[successor->index];
            diverges |= turn->diverges || turn->waiting.count;
            if (weft_list_include(&region->targets, target))
                weft_list_add(&target->sources, region);
        }
    region->splits = diverges && region->targets.count > 1;
    regions->tracks_items |= region->splits;
}

struct weft_regions *find_regions(LLVMValueRef function)
{
    struct weft_list after_barriers = cut_at_barriers(function);
    struct weft_regions *regions = TEMPORARY(struct weft_regions, 1);
    struct weft_flow *flow = regions->flow = read_flow(function);
    regions->shapes = find_group_shapes(function, flow);

    bool *is_start = TEMPORARY(bool, flow->count + 1);
    unsigned *start = TEMPORARY(unsigned, flow->count + 1);
    is_start[0] = is_start[flow->count] = true;
    FOR_EACH (LLVMBasicBlockRef, ref, after_barriers)
        is_start[((struct weft_block *)weft_map_get(&flow->by_ref, ref))->index] = true;
    while (spread_starts(flow, is_start, start) || add_useful_starts(regions, is_start) ||
           keep_turns(regions, is_start, start)) {
    }

    regions->of_block = TEMPORARY(struct weft_region *, flow->count + 1);
    for (unsigned i = 0; i <= flow->count; i++) {
        struct weft_region *region = is_start[i] ? TEMPORARY(struct weft_region, 1) : regions->of_block[start[i]];
        regions->of_block[i] = region;
        if (is_start[i]) {
            region->number = regions->all.count;
            weft_list_add(&regions->all, region);
        }
        if (i < flow->count)
            weft_list_add(&region->blocks, flow->blocks[i]);
    }
    FOR_EACH (struct weft_region *, region, regions->all)
        connect_region(regions, region);
    FOR_EACH (struct weft_region *, region, regions->all)
        region->is_partial =
            regions->tracks_items && start_of(region) && regions->shapes->turns[start_of(region)->index].waiting.count;
    return regions;
}
