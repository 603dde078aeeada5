/* Follows a pointer through unoptimised IR, where it passes through stack slots and calls. */
#include "llvmopencl/ir.h"
#include "llvmopencl/program/graph.h"
#include "llvmopencl/program/program.h"

struct search {
    struct weft_graph seen;
    struct weft_node *pending;
};

static void follow(struct search *search, LLVMValueRef pointer)
{
    struct weft_node *node = weft_graph_node(&search->seen, pointer);
    if (node->mark)
        return;
    node->mark = true;
    node->next_reached = search->pending;
    search->pending = node;
}

static bool is_lifetime_marker(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) &&
           weft_has_prefix(weft_name_of(LLVMGetCalledValue(instruction)), "llvm.lifetime.");
}

/* Follows what is loaded from a stack slot. Returns false if the slot can be read in some other way. */
static bool follow_slot(struct search *search, LLVMValueRef slot)
{
    struct weft_node *node = weft_graph_node(&search->seen, slot);
    if (node->mark)
        return true;
    node->mark = true;
    FOR_EACH_USE (use, slot) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) && LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMPointerTypeKind)
            follow(search, user);
        else if (!(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != slot) && !is_lifetime_marker(user))
            return false;
    }
    return true;
}

static bool builtin_only_reads(const char *name, unsigned position)
{
    if (weft_has_prefix(name, "llvm.memcpy.") || weft_has_prefix(name, "llvm.memmove."))
        return position == 1;
    if (!weft_has_prefix(name, "_Z"))
        return false;
    name += 2 + strspn(name + 2, "0123456789");
    if (weft_has_prefix(name, "async_work_group_"))
        return position != 0;
    return weft_has_prefix(name, "vload") || weft_has_prefix(name, "prefetch") ||
           weft_has_prefix(name, "intel_sub_group_block_read");
}

static bool follow_call(struct search *search, LLVMValueRef call, LLVMValueRef pointer)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (LLVMGetOperand(call, i) != pointer)
            continue;
        if (!LLVMIsDeclaration(callee) && i < LLVMCountParams(callee))
            follow(search, LLVMGetParam(callee, i));
        else if (!builtin_only_reads(weft_name_of(callee), i))
            return false;
    }
    return true;
}

/* Returns false if `user` may write through the pointer, or lets it out of sight. */
static bool follow_use(struct search *search, LLVMValueRef user, LLVMValueRef pointer)
{
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMLoad:
    case LLVMICmp: return true;
    case LLVMGetElementPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMPHI: follow(search, user); return true;
    case LLVMStore: return LLVMIsAAllocaInst(LLVMGetOperand(user, 1)) && follow_slot(search, LLVMGetOperand(user, 1));
    case LLVMCall: return follow_call(search, user, pointer);
    default: return false;
    }
}

bool weft_may_write_through(LLVMValueRef argument)
{
    struct search search = {};
    bool only_reads = true;
    follow(&search, argument);
    while (only_reads && search.pending) {
        LLVMValueRef pointer = search.pending->value;
        search.pending = search.pending->next_reached;
        FOR_EACH_USE (use, pointer)
            only_reads = only_reads && follow_use(&search, LLVMGetUser(use), pointer);
    }
    weft_graph_free(&search.seen);
    return !only_reads;
}
