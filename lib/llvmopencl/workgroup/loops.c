#include "llvmopencl/workgroup/loops.h"

enum { MAX_VISITS = 64 };

static const struct weft_step IRREGULAR = {STEP_IRREGULAR, 0};

struct search {
    const struct weft_flow *flow;
    const struct weft_loop *loop;
    unsigned visits;
};

static struct weft_step add_steps(struct weft_step a, struct weft_step b, int64_t factor)
{
    return (struct weft_step){a.kind > b.kind ? a.kind : b.kind, (int64_t)(a.amount + (uint64_t)b.amount * factor)};
}

static struct weft_step find_step(struct search *search, LLVMValueRef value);

static bool is_still(struct search *search, LLVMValueRef value)
{
    struct weft_step step = find_step(search, value);
    return step.kind == STEP_KNOWN && !step.amount;
}

/* How far `value` lies beyond `phi`, from which it is reached by additions. */
static struct weft_step find_increase(struct search *search, LLVMValueRef value, LLVMValueRef phi)
{
    struct weft_step step = {STEP_KNOWN, 0};
    while (value != phi) {
        LLVMOpcode opcode = opcode_of(value);
        struct weft_term *terms;
        int64_t amount = 0;
        if (++search->visits > MAX_VISITS || (opcode != LLVMAdd && opcode != LLVMGetElementPtr))
            return IRREGULAR;
        if (opcode == LLVMAdd ? !is_constant_int(operand(value, 1), &amount) : read_terms(value, &terms, &amount))
            step.kind = STEP_STEADY;
        step.amount += amount;
        value = operand(value, opcode == LLVMAdd && operand(value, 1) == phi);
    }
    return step;
}

static struct weft_step find_step(struct search *search, LLVMValueRef value)
{
    struct weft_step step = {STEP_KNOWN, 0};
    if (!LLVMIsAInstruction(value) || !loop_has(search->loop, block_of(search->flow, value)))
        return step;
    if (++search->visits > MAX_VISITS)
        return IRREGULAR;
    LLVMOpcode opcode = opcode_of(value);
    int64_t factor = 0;
    struct weft_term *terms;
    switch (opcode) {
    case LLVMPHI:
        return block_of(search->flow, value) == search->loop->header
                   ? find_increase(search, incoming_from(value, search->loop->latch->ref), value)
                   : IRREGULAR;
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc: return find_step(search, operand(value, 0));
    case LLVMAdd:
    case LLVMOr:
    case LLVMSub:
        return add_steps(find_step(search, operand(value, 0)), find_step(search, operand(value, 1)),
                         opcode == LLVMSub ? -1 : 1);
    case LLVMMul:
    case LLVMShl:
        if (is_constant_int(operand(value, 1), &factor))
            return add_steps(step, find_step(search, operand(value, 0)),
                             opcode == LLVMMul ? factor : INT64_C(1) << (factor & 31));
        step.kind = STEP_STEADY;
        return add_steps(step, find_step(search, operand(value, is_still(search, operand(value, 0)))), 0);
    case LLVMGetElementPtr:
        step = find_step(search, operand(value, 0));
        for (unsigned i = read_terms(value, &terms, &factor); i-- > 0;)
            step = add_steps(step, find_step(search, terms[i].index), terms[i].scale);
        return step;
    default: return IRREGULAR;
    }
}

struct weft_step step_in_loop(const struct weft_flow *flow, const struct weft_loop *loop, LLVMValueRef value)
{
    return find_step(&(struct search){flow, loop, 0}, value);
}

bool leaps(const struct weft_flow *flow, LLVMValueRef access)
{
    enum { LEAP = 1024 };
    const struct weft_loop *loop = block_of(flow, access)->loop;
    LLVMValueRef pointer = accessed_pointer(access);
    if (!loop || !pointer || space_of(pointer) != WEFT_SPACE_GLOBAL)
        return false;
    struct weft_step step = step_in_loop(flow, loop, pointer);
    return step.kind == STEP_STEADY || (step.kind == STEP_KNOWN && (step.amount >= LEAP || step.amount <= -LEAP));
}

bool is_innermost(const struct weft_flow *flow, const struct weft_loop *loop)
{
    FOR_EACH_BLOCK_OF (i, loop)
        if (flow->blocks[i]->loop != loop)
            return false;
    return true;
}
