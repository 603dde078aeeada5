/* find-spin-loops: finds out whether work-items may wait for each other. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

static bool is_in_loop(const struct weft_flow *flow, const struct weft_loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && loop_has(loop, block_of(flow, value));
}

/* A read that may see what another work-item does meanwhile. */
static bool polls(LLVMValueRef instruction)
{
    LLVMValueRef pointer = accessed_pointer(instruction);
    return pointer && !is_plain_access(instruction) && LLVMGetFirstUse(instruction) &&
           space_of(pointer) != WEFT_SPACE_PRIVATE;
}

/* Whether the condition changes from one iteration to the next, and not through what another work-item does. */
static bool counts_iterations(const struct weft_flow *flow, const struct weft_loop *loop, LLVMValueRef condition)
{
    bool changes = false;
    struct weft_list values = {};
    struct weft_map seen = {};
    weft_list_add(&values, condition);
    FOR_EACH (LLVMValueRef, value, values) {
        if (!is_in_loop(flow, loop, value) || !weft_map_mark(&seen, value))
            continue;
        /* A phi after a branch may carry the branch's outcome. */
        if (polls(value) || (LLVMIsAPHINode(value) && block_of(flow, value) != loop->header))
            return false;
        changes |= LLVMIsAPHINode(value) != nullptr;
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            weft_list_add(&values, operand(value, i));
    }
    return changes;
}

static bool ends_by_itself(const struct weft_flow *flow, const struct weft_loop *loop, const struct weft_block *block)
{
    FOR_EACH (struct weft_block *, successor, block->successors)
        if (!loop_has(loop, successor))
            return counts_iterations(flow, loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref)));
    return false;
}

/* A lane that spins would keep the lane that it waits for from running. A compare-and-swap that is retried with what
 * it found waits for nobody. */
static bool may_spin(const struct weft_flow *flow, const struct weft_loop *loop)
{
    bool is_polling = false, retries = false;
    FOR_EACH_BLOCK_OF (i, loop)
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref) {
            if (is_barrier(instruction))
                return false;
            is_polling |= polls(instruction);
            retries |= opcode_of(instruction) == LLVMAtomicCmpXchg && is_in_loop(flow, loop, operand(instruction, 1)) &&
                       is_in_loop(flow, loop, operand(instruction, 2));
        }
    return is_polling && !retries && !ends_by_itself(flow, loop, loop->header) &&
           !ends_by_itself(flow, loop, loop->latch);
}

bool find_spin_loops(void)
{
    if (!normalise_flow())
        return false;
    struct weft_flow *flow = read_flow(kernel_function());
    struct weft_list headers = {};
    bool has_collectives = get_fact(FACT_SUB_GROUP_SIZE);
    for (unsigned i = 0; i < flow->count; i++)
        if (is_header(flow->blocks[i]) && may_spin(flow, flow->blocks[i]->loop)) {
            LLVMValueRef back_edge = LLVMGetBasicBlockTerminator(flow->blocks[i]->loop->latch->ref);
            weft_list_add(&headers, flow->blocks[i]->ref);
            if (!has_collectives)
                weft_unit_remark(ir.unit, back_edge, "kept scalar: this loop may wait for another work-item");
            set_fact(FACT_SERIAL, true);
            if (ir.unit->kernel && ir.unit->kernel->uses_sub_groups && get_fact(FACT_ID_SPACE) != IDS_IN_RANGE)
                yield_before(back_edge);
        }
    return !headers.count || !has_collectives || retry_spin_loops(headers);
}
