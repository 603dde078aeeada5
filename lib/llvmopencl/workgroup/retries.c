/* Lets lanes that must stay in one vector wait for each other.
 *
 * Lanes leave a loop together, so the one that took a lock would wait at the loop's exit for those that spin on it.
 * Collectives cut the kernel into stages. A stage with such a loop becomes one loop itself: a lane that would spin goes
 * to the stage's end, which comes after the others have released the lock, and resumes from there. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/workgroup/flow.h"
#include "llvmopencl/workgroup/kernel.h"

/* Every edge into the stage passes through `resume`, and every edge out of it through `pause`. */
struct stage {
    struct weft_map blocks;
    LLVMValueRef next; /* A variable: which case of the two switches a lane takes. */
    LLVMValueRef resume, pause;
};

struct place {
    unsigned stage_number;
    const struct weft_loop *shared_loop; /* The innermost one around the block that holds a meeting. */
};

static bool is_meeting(LLVMValueRef instruction)
{
    return is_sub_group_operation(instruction) || is_barrier(instruction) || opcode_of(instruction) == LLVMRet;
}

static bool holds_meeting(const struct weft_block *block)
{
    FOR_EACH_INSTRUCTION (instruction, block->ref)
        if (is_meeting(instruction))
            return true;
    return false;
}

static struct place *find_places(const struct weft_flow *flow)
{
    struct weft_map shared_loops = {};
    for (unsigned i = 0; i < flow->count; i++)
        if (holds_meeting(flow->blocks[i]))
            for (struct weft_loop *loop = flow->blocks[i]->loop; loop; loop = loop->parent)
                weft_map_mark(&shared_loops, loop);
    struct place *places = TEMPORARY(struct place, flow->count);
    for (unsigned i = 0; i < flow->count; i++) {
        const struct weft_loop *loop = flow->blocks[i]->loop;
        while (loop && !weft_map_get(&shared_loops, loop))
            loop = loop->parent;
        places[i].shared_loop = loop;
        FOR_EACH (struct weft_block *, from, flow->blocks[i]->predecessors) {
            struct place before = places[from->index];
            unsigned number = before.stage_number + (holds_meeting(flow->blocks[i]) || before.shared_loop != loop);
            if (from->index < i && number > places[i].stage_number)
                places[i].stage_number = number;
        }
    }
    return places;
}

static struct stage *find_stage(const struct weft_flow *flow, const struct place *places, const struct weft_loop *loop)
{
    struct place own = places[loop->header->index];
    while (loop->parent != own.shared_loop)
        loop = loop->parent;
    struct stage *stage = TEMPORARY(struct stage, 1);
    for (unsigned i = loop->header->index; i < flow->count; i++)
        if (places[i].stage_number == own.stage_number && places[i].shared_loop == own.shared_loop &&
            !holds_meeting(flow->blocks[i]))
            weft_map_mark(&stage->blocks, flow->blocks[i]->ref);
    return stage;
}

/* Returns the number of the case for `target`, which it adds to the switch if need be. */
static LLVMValueRef case_for(struct stage *stage, struct weft_map *cases, LLVMValueRef choice, LLVMBasicBlockRef target)
{
    LLVMValueRef number = weft_map_get(cases, target);
    if (!number) {
        number = constant(ir.i32, LLVMGetNumSuccessors(stage->resume) + LLVMGetNumSuccessors(stage->pause));
        weft_map_set(cases, target, number);
        LLVMAddCase(choice, number, target);
    }
    return number;
}

static void make_loop(struct stage *stage, const struct weft_map *spins)
{
    struct weft_list branches = {};
    FOR_EACH_BLOCK (block, kernel_function())
        weft_list_add(&branches, LLVMGetBasicBlockTerminator(block));
    build_before(branches.items[0]);
    stage->next = build_variable(ir.i32);
    LLVMBasicBlockRef resume = new_block("resume"), pause = new_block("pause");
    build_at_end(resume);
    stage->resume = LLVMBuildSwitch(ir.builder, read_variable(stage->next), pause, 0);
    build_at_end(pause);
    stage->pause = LLVMBuildSwitch(ir.builder, read_variable(stage->next), resume, 0);

    struct weft_map cases = {};
    FOR_EACH (LLVMValueRef, branch, branches)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            LLVMBasicBlockRef from = LLVMGetInstructionParent(branch), to = LLVMGetSuccessor(branch, i);
            bool from_inside = weft_map_get(&stage->blocks, from), to_inside = weft_map_get(&stage->blocks, to);
            if (from_inside == to_inside && !(from_inside && weft_map_get(spins, from) == to))
                continue;
            build_at_end(new_block(""));
            LLVMSetSuccessor(branch, i, current_block());
            build_store(case_for(stage, &cases, to_inside ? stage->resume : stage->pause, to), stage->next);
            LLVMBuildBr(ir.builder, from_inside ? pause : resume);
        }
}

bool retry_spin_loops(struct weft_list headers)
{
    struct weft_list meetings = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_meeting(instruction))
            weft_list_add(&meetings, instruction);
    FOR_EACH (LLVMValueRef, meeting, meetings)
        weft_llvm_split_block_before(meeting);
    /* Only now, since a meeting's operands may come from the stage before it. */
    if (!weft_unit_run_llvm_on(ir.unit, kernel_function(), "reg2mem"))
        return false;

    struct weft_flow *flow = read_flow(kernel_function());
    const struct place *places = find_places(flow);
    struct weft_map spins = {}; /* From latches to their headers. */
    struct weft_list stages = {};
    FOR_EACH (LLVMBasicBlockRef, ref, headers) {
        const struct weft_block *header = weft_map_get(&flow->by_ref, ref);
        if (places[header->index].shared_loop == header->loop)
            continue;
        weft_map_set(&spins, header->loop->latch->ref, ref);
        bool is_in_a_stage = false;
        FOR_EACH (struct stage *, stage, stages)
            is_in_a_stage |= weft_map_get(&stage->blocks, ref) != nullptr;
        if (!is_in_a_stage)
            weft_list_add(&stages, find_stage(flow, places, header->loop));
    }
    FOR_EACH (struct stage *, stage, stages)
        make_loop(stage, &spins);
    return weft_unit_run_llvm_on(ir.unit, kernel_function(), "mem2reg,adce") && normalise_flow();
}
