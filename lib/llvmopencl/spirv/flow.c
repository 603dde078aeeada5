/* Blocks, branches and phis. Each SPIR-V block is exactly one LLVM block. */
#include "llvmopencl/spirv/reader.h"

#include <llvm-c/DebugInfo.h>

static struct spirv_entry *label_of(struct spirv_reader *r, struct spirv_entry *entry)
{
    if ((*entry->words & SpvOpCodeMask) != SpvOpLabel || entry->owner != r->function)
        spirv_fail(r, "%%%u is not a label of this function", entry->id);
    if (!entry->block)
        entry->block = LLVMAppendBasicBlockInContext(r->context, r->function->function, "");
    return entry;
}

static LLVMValueRef read_label(struct spirv_reader *r)
{
    if (r->label)
        spirv_fail(r, "block %%%u has no terminator", r->label->id);
    r->label = label_of(r, r->now.result);
    LLVMMoveBasicBlockAfter(r->label->block, LLVMGetInsertBlock(r->builder));
    LLVMPositionBuilderAtEnd(r->builder, r->label->block);
    if (!r->first_block)
        r->first_block = r->label->block;
    return nullptr;
}

static LLVMBasicBlockRef take_target(struct spirv_reader *r)
{
    struct spirv_entry *target = label_of(r, spirv_id(r));
    struct spirv_edge *edge = spirv_allocate(r, 1, sizeof *edge);
    *edge = (struct spirv_edge){r->label, target->edges_in};
    target->edges_in = edge;
    /* A header's hints are known only once it has been read, so this is a branch back to it, where LLVM wants them. */
    if (target->loop_hints)
        r->branch_hints = target->loop_hints;
    return target->block;
}

static LLVMValueRef end_block(struct spirv_reader *r, LLVMValueRef terminator)
{
    if (r->branch_hints)
        spirv_attach(r, terminator, "llvm.loop", r->branch_hints);
    r->branch_hints = nullptr;
    r->label = nullptr;
    spirv_set_location(r, nullptr);
    return nullptr;
}

static LLVMMetadataRef take_loop_hints(struct spirv_reader *r)
{
    const uint32_t earlier_literals = SpvLoopControlDependencyLengthMask | SpvLoopControlMinIterationsMask |
                                      SpvLoopControlMaxIterationsMask | SpvLoopControlIterationMultipleMask |
                                      SpvLoopControlPeelCountMask;
    uint32_t control = spirv_word(r);
    for (int i = __builtin_popcount(control & earlier_literals); i > 0; i--)
        spirv_word(r);
    uint32_t count = control & SpvLoopControlPartialCountMask ? spirv_word(r) : 0;
    spirv_skip(r);
    if (!count && !(control & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask)))
        return nullptr;

    bool is_disabled = control & SpvLoopControlDontUnrollMask;
    const char *name = is_disabled ? "llvm.loop.unroll.disable"
                       : count     ? "llvm.loop.unroll.count"
                                   : "llvm.loop.unroll.enable";
    LLVMValueRef hint[] = {spirv_text(r, name), spirv_i32(r, count)};
    LLVMMetadataRef operands[] = {nullptr, spirv_node(r, hint, count && !is_disabled ? 2 : 1)};
    operands[0] = LLVMTemporaryMDNode(r->context, nullptr, 0);
    LLVMMetadataRef loop = LLVMMDNodeInContext2(r->context, operands, 2);
    LLVMMetadataReplaceAllUsesWith(operands[0], loop);
    return loop;
}

static LLVMValueRef read_loop_merge(struct spirv_reader *r)
{
    label_of(r, spirv_id(r));
    label_of(r, spirv_id(r));
    r->label->loop_hints = take_loop_hints(r);
    return nullptr;
}

static LLVMValueRef read_loop_control(struct spirv_reader *r)
{
    r->branch_hints = take_loop_hints(r);
    return nullptr;
}

static LLVMValueRef read_branch(struct spirv_reader *r)
{
    return end_block(r, LLVMBuildBr(r->builder, take_target(r)));
}

static LLVMValueRef read_conditional_branch(struct spirv_reader *r)
{
    LLVMValueRef condition = spirv_operand(r, SPIRV_BOOL).llvm;
    LLVMBasicBlockRef if_true = take_target(r);
    LLVMValueRef branch = LLVMBuildCondBr(r->builder, condition, if_true, take_target(r));
    if (spirv_more(r)) {
        uint32_t true_weight = spirv_word(r), false_weight = spirv_word(r);
        LLVMValueRef weights[] = {spirv_text(r, "branch_weights"), spirv_i32(r, true_weight),
                                  spirv_i32(r, false_weight)};
        spirv_attach(r, branch, "prof", spirv_node(r, weights, 3));
    }
    return end_block(r, branch);
}

static LLVMValueRef read_switch(struct spirv_reader *r)
{
    struct spirv_value selector = spirv_operand(r, SPIRV_INTEGER);
    unsigned bits = spirv_scalar_bits(r, selector.type->llvm);
    if (bits > 64)
        spirv_fail(r, "a selector of %u bits is not supported", bits);
    LLVMValueRef branch = LLVMBuildSwitch(r->builder, selector.llvm, take_target(r), 0);
    while (spirv_more(r)) {
        uint64_t literal = spirv_word(r);
        if (bits > 32)
            literal |= (uint64_t)spirv_word(r) << 32;
        LLVMAddCase(branch, LLVMConstIntOfArbitraryPrecision(selector.type->llvm, 1, &literal), take_target(r));
    }
    return end_block(r, branch);
}

static LLVMValueRef read_return(struct spirv_reader *r)
{
    const struct spirv_type *result = r->function->type->element;
    if (r->now.opcode == SpvOpReturnValue)
        return end_block(r, LLVMBuildRet(r->builder, spirv_operand_of_type(r, result->llvm)));
    if (result->kind != SPIRV_VOID)
        spirv_fail(r, "the function must return a value");
    return end_block(r, LLVMBuildRetVoid(r->builder));
}

static LLVMValueRef read_unreachable(struct spirv_reader *r)
{
    return end_block(r, LLVMBuildUnreachable(r->builder));
}

/* Its operands wait until all edges and values are known. */
static LLVMValueRef read_phi(struct spirv_reader *r)
{
    LLVMValueRef last = LLVMGetLastInstruction(r->label->block);
    if (last && !LLVMIsAPHINode(last))
        spirv_fail(r, "it is not at the start of its block");
    struct spirv_entry *phi = r->now.result;
    phi->label = r->label;
    phi->next_phi = r->phis;
    r->phis = phi;
    spirv_skip(r);
    return LLVMBuildPhi(r->builder, spirv_result_type(r, SPIRV_SIZED), "");
}

void spirv_finish_phis(struct spirv_reader *r)
{
    for (const struct spirv_entry *phi = r->phis; phi; phi = phi->next_phi) {
        spirv_open(r, phi->words);
        while (spirv_more(r)) {
            LLVMValueRef value = spirv_operand_of_type(r, r->now.type->llvm);
            struct spirv_entry *parent = label_of(r, spirv_id(r));
            parent->phi = phi;
            parent->phi_value = value;
        }
        /* SPIR-V has a value for each parent, and LLVM one for each edge. */
        for (const struct spirv_edge *edge = phi->label->edges_in; edge; edge = edge->next) {
            if (edge->from->phi != phi)
                spirv_fail(r, "it has no value for block %%%u", edge->from->id);
            LLVMAddIncoming(phi->value.llvm, &edge->from->phi_value, &edge->from->block, 1);
        }
    }
}

static LLVMValueRef read_assumption(struct spirv_reader *r)
{
    return SPIRV_INTRINSIC(r, "llvm.assume", spirv_operand(r, SPIRV_BOOL).llvm);
}

static LLVMValueRef read_expectation(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_INTEGERS | SPIRV_BOOLS);
    LLVMValueRef value = spirv_operand_of_type(r, type), expected = spirv_operand_of_type(r, type);
    return spirv_lanes(type) == 1 ? SPIRV_INTRINSIC(r, "llvm.expect", value, expected) : value;
}

const struct spirv_rule spirv_flow_rules[] = {
    SPIRV_RULE(Label, read_label),
    SPIRV_RULE(LoopMerge, read_loop_merge),
    SPIRV_RULE(LoopControlINTEL, read_loop_control),
    SPIRV_RULE(SelectionMerge, spirv_skip),
    SPIRV_RULE(Branch, read_branch),
    SPIRV_RULE(BranchConditional, read_conditional_branch),
    SPIRV_RULE(Switch, read_switch),
    SPIRV_RULE(Return, read_return),
    SPIRV_RULE(ReturnValue, read_return),
    SPIRV_RULE(Unreachable, read_unreachable),
    SPIRV_RULE(Phi, read_phi),
    SPIRV_RULE(FunctionCall, spirv_read_call),
    SPIRV_RULE(AssumeTrueKHR, read_assumption),
    SPIRV_RULE(ExpectKHR, read_expectation),
    {},
};
