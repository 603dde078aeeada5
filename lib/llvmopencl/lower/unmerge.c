/* The optimiser that made a SPIR-V module may have merged the like endings of two branches into one, with addresses
 * that depend on the branch. Each ending alone could be a vector access, while the merged one is a gather or a scatter.
 */
#include "llvmopencl/ir.h"
#include "llvmopencl/lower/lower.h"

enum { MOST_BRANCHES = 4, LONGEST_ENDING = 16 };

static bool depends_on_phi(LLVMValueRef value, LLVMBasicBlockRef block, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block || !depth)
        return false;
    bool depends = LLVMIsAPHINode(value);
    for (int i = 0; !depends && i < LLVMGetNumOperands(value); i++)
        depends = depends_on_phi(LLVMGetOperand(value, i), block, depth - 1);
    return depends;
}

static LLVMValueRef first_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef instruction = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

/* The number of instructions up to the last store whose address the branch chooses. */
static unsigned length_of_ending(LLVMBasicBlockRef block)
{
    enum { DEEPEST_ADDRESS = 5 };
    unsigned length = 0;
    LLVMValueRef at = first_after_phis(block);
    for (unsigned i = 1; i <= LONGEST_ENDING; i++, at = LLVMGetNextInstruction(at)) {
        if (LLVMIsACallInst(at) || LLVMIsAAllocaInst(at) || LLVMIsATerminatorInst(at))
            break;
        if (LLVMIsAStoreInst(at) && depends_on_phi(LLVMGetOperand(at, 1), block, DEEPEST_ADDRESS))
            length = i;
    }
    return length;
}

static bool comes_shortly_before(LLVMBasicBlockRef first, LLVMBasicBlockRef second)
{
    enum { FARTHEST = 64 };
    for (int i = 0; second && i < FARTHEST; i++)
        if ((second = LLVMGetPreviousBasicBlock(second)) == first)
            return true;
    return false;
}

/* SPIR-V puts a block after its dominators, so a loop's header is not taken for a join. */
static bool joins_branches(LLVMValueRef phi)
{
    unsigned count = LLVMCountIncoming(phi);
    for (unsigned i = 0; i < count; i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        if (LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(from)) != 1 ||
            !comes_shortly_before(from, LLVMGetInstructionParent(phi)))
            return false;
    }
    return count <= MOST_BRANCHES;
}

static LLVMValueRef value_on_edge(LLVMValueRef value, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == to)
        for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
            if (LLVMGetIncomingBlock(value, i) == from)
                return LLVMGetIncomingValue(value, i);
    return value;
}

static void move_into_branches(LLVMBuilderRef builder, LLVMBasicBlockRef block)
{
    LLVMValueRef model = LLVMGetFirstInstruction(block), instruction = first_after_phis(block);
    LLVMValueRef copies[MOST_BRANCHES];
    LLVMBasicBlockRef branches[MOST_BRANCHES];
    unsigned count = LLVMCountIncoming(model);
    for (unsigned i = 0; i < count; i++) {
        branches[i] = LLVMGetIncomingBlock(model, i);
        copies[i] = LLVMInstructionClone(instruction);
        for (int j = 0; j < LLVMGetNumOperands(instruction); j++)
            LLVMSetOperand(copies[i], j, value_on_edge(LLVMGetOperand(instruction, j), branches[i], block));
        LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(branches[i]));
        LLVMInsertIntoBuilder(builder, copies[i]);
    }
    if (LLVMGetFirstUse(instruction)) {
        LLVMPositionBuilderBefore(builder, instruction);
        LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
        LLVMAddIncoming(phi, copies, branches, count);
        LLVMReplaceAllUsesWith(instruction, phi);
    }
    LLVMInstructionEraseFromParent(instruction);
}

bool weft_unmerge_branches(struct weft_unit *unit)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    FOR_EACH_FUNCTION (function, unit->module)
        FOR_EACH_BLOCK (block, function)
            if (LLVMIsAPHINode(LLVMGetFirstInstruction(block)) && joins_branches(LLVMGetFirstInstruction(block)))
                for (unsigned left = length_of_ending(block); left; left--)
                    move_into_branches(builder, block);
    LLVMDisposeBuilder(builder);
    return true;
}
