/* Atomic functions become instructions here, not in the library, because an instruction needs its order and scope as
 * constants, and because their overloads number in the thousands. */
#include "llvmopencl/ir.h"
#include "llvmopencl/lower/lower.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The values of OpenCL C's memory_order, memory_scope and cl_mem_fence_flags. */
enum order { RELAXED, ACQUIRE = 2, RELEASE, ACQ_REL, SEQ_CST };
enum scope { WORK_ITEM, WORK_GROUP, DEVICE, ALL_DEVICES, SUB_GROUP, SCOPE_COUNT };
enum { LOCAL_MEM_FENCE = 1 };

enum form {
    MODIFY,           /* (pointer, value) */
    STEP,             /* (pointer) */
    COMPARE_VALUE,    /* (pointer, expected, desired), giving the old value */
    COMPARE_EXCHANGE, /* (pointer, &expected, desired), giving success */
    INIT,
    LOAD,
    STORE,
    SET_FLAG,
    CLEAR_FLAG,
    FENCE,
};

static const struct operation {
    const char *name; /* Without atomic_ or atom_ before it, and _explicit after. */
    enum form form;
    bool legacy;       /* From OpenCL C 1.x. */
    unsigned operands; /* Those before the order. */
    LLVMAtomicRMWBinOp modify;
} operations[] = {
    {"add", MODIFY, true, 2, LLVMAtomicRMWBinOpAdd},
    {"sub", MODIFY, true, 2, LLVMAtomicRMWBinOpSub},
    {"min", MODIFY, true, 2, LLVMAtomicRMWBinOpMin},
    {"max", MODIFY, true, 2, LLVMAtomicRMWBinOpMax},
    {"and", MODIFY, true, 2, LLVMAtomicRMWBinOpAnd},
    {"or", MODIFY, true, 2, LLVMAtomicRMWBinOpOr},
    {"xor", MODIFY, true, 2, LLVMAtomicRMWBinOpXor},
    {"xchg", MODIFY, true, 2, LLVMAtomicRMWBinOpXchg},
    {"inc", STEP, true, 1, LLVMAtomicRMWBinOpAdd},
    {"dec", STEP, true, 1, LLVMAtomicRMWBinOpSub},
    {"cmpxchg", COMPARE_VALUE, true, 3, LLVMAtomicRMWBinOpXchg},
    {"fetch_add", MODIFY, false, 2, LLVMAtomicRMWBinOpAdd},
    {"fetch_sub", MODIFY, false, 2, LLVMAtomicRMWBinOpSub},
    {"fetch_min", MODIFY, false, 2, LLVMAtomicRMWBinOpMin},
    {"fetch_max", MODIFY, false, 2, LLVMAtomicRMWBinOpMax},
    {"fetch_and", MODIFY, false, 2, LLVMAtomicRMWBinOpAnd},
    {"fetch_or", MODIFY, false, 2, LLVMAtomicRMWBinOpOr},
    {"fetch_xor", MODIFY, false, 2, LLVMAtomicRMWBinOpXor},
    {"exchange", MODIFY, false, 2, LLVMAtomicRMWBinOpXchg},
    {.name = "compare_exchange_strong", .form = COMPARE_EXCHANGE, .operands = 3},
    {.name = "compare_exchange_weak", .form = COMPARE_EXCHANGE, .operands = 3},
    {.name = "init", .form = INIT, .operands = 2},
    {.name = "load", .form = LOAD, .operands = 1},
    {.name = "store", .form = STORE, .operands = 2},
    {.name = "flag_test_and_set", .form = SET_FLAG, .operands = 1},
    {.name = "flag_clear", .form = CLEAR_FLAG, .operands = 1},
    {.name = "work_item_fence", .form = FENCE, .operands = 1},
};

struct lowering {
    struct weft_unit *unit;
    LLVMBuilderRef builder;
    bool for_gpu;
    unsigned scopes[SCOPE_COUNT]; /* LLVM's id for each. */
};

/* One call, decoded. */
struct access {
    const struct operation *operation;
    LLVMValueRef call;
    bool is_unsigned;
    enum order order, failure_order;
    enum scope scope;
};

static bool skip_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    *text += found ? length : 0;
    return found;
}

/* Finds the operation that a mangled name stands for, and where the name's parameters start. */
static const struct operation *find_operation(const char *symbol, const char **parameters)
{
    static const struct operation memory_fence = {.name = "mem_fence", .form = FENCE, .legacy = true, .operands = 1};
    if (!skip_prefix(&symbol, "_Z"))
        return nullptr;
    char *after_length;
    size_t length = strtoul(symbol, &after_length, 10);
    const char *name = after_length;
    if (length > strlen(name))
        return nullptr;
    *parameters = name + length;
    if (!strcmp(name, "mem_fencej") || !strcmp(name, "read_mem_fencej") || !strcmp(name, "write_mem_fencej"))
        return &memory_fence;
    if (!skip_prefix(&name, "atomic_") && !skip_prefix(&name, "atom_"))
        return nullptr;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        const char *rest = name;
        if (!skip_prefix(&rest, operations[i].name))
            continue;
        if (rest == *parameters || (skip_prefix(&rest, "_explicit") && rest == *parameters))
            return &operations[i];
    }
    return nullptr;
}

static bool points_to_unsigned(const char *parameters)
{
    parameters += strspn(parameters, "PU3AS124VK");
    skip_prefix(&parameters, "7_Atomic");
    return *parameters == 'j' || *parameters == 'm';
}

/* An argument that is not a constant gets the strongest meaning, which is right for every value. */
static unsigned constant_argument(LLVMValueRef call, unsigned index, unsigned absent, unsigned strongest)
{
    if (index >= LLVMGetNumArgOperands(call))
        return absent;
    LLVMValueRef argument = LLVMGetOperand(call, index);
    return LLVMIsAConstantInt(argument) ? (unsigned)LLVMConstIntGetZExtValue(argument) : strongest;
}

static void decode_order_and_scope(const struct lowering *lowering, struct access *access)
{
    const struct operation *operation = access->operation;
    LLVMValueRef call = access->call;
    if (!operation->legacy) {
        unsigned next = operation->operands;
        access->order = constant_argument(call, next++, SEQ_CST, SEQ_CST);
        if (operation->form == COMPARE_EXCHANGE)
            access->failure_order = constant_argument(call, next++, SEQ_CST, SEQ_CST);
        unsigned scope = constant_argument(call, next, DEVICE, ALL_DEVICES);
        access->scope = scope < SCOPE_COUNT ? scope : ALL_DEVICES;
    } else if (operation->form == FENCE) {
        access->order = ACQ_REL;
        access->scope = constant_argument(call, 0, 0, 0) == LOCAL_MEM_FENCE ? WORK_GROUP : DEVICE;
    } else {
        /* Old programs build locks from exchanges with no fence. On a CPU it costs nothing to keep those working. */
        bool ordered = !lowering->for_gpu && operation->modify == LLVMAtomicRMWBinOpXchg;
        access->order = access->failure_order = ordered ? ACQ_REL : RELAXED;
        access->scope = DEVICE;
    }
    if (operation->form != FENCE && LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(call, 0))) == WEFT_SPACE_LOCAL)
        access->scope = WORK_GROUP;
}

static LLVMAtomicOrdering llvm_order(enum order order)
{
    switch (order) {
    case RELAXED: return LLVMAtomicOrderingMonotonic;
    case ACQUIRE: return LLVMAtomicOrderingAcquire;
    case RELEASE: return LLVMAtomicOrderingRelease;
    case ACQ_REL: return LLVMAtomicOrderingAcquireRelease;
    default: return LLVMAtomicOrderingSequentiallyConsistent;
    }
}

static LLVMAtomicOrdering load_order(enum order order)
{
    return llvm_order(order == RELEASE || order == ACQ_REL ? ACQUIRE : order);
}

static LLVMAtomicOrdering store_order(enum order order)
{
    return llvm_order(order == ACQUIRE || order == ACQ_REL ? RELEASE : order);
}

static unsigned size_of(const struct lowering *lowering, LLVMTypeRef type)
{
    return (unsigned)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(lowering->unit->module), type);
}

static LLVMValueRef make_atomic(const struct lowering *lowering, const struct access *access, LLVMValueRef instruction,
                                LLVMTypeRef type, LLVMAtomicOrdering order)
{
    LLVMSetAlignment(instruction, size_of(lowering, type));
    LLVMSetOrdering(instruction, order);
    LLVMSetAtomicSyncScopeID(instruction, lowering->scopes[access->scope]);
    return instruction;
}

static LLVMValueRef build_store(const struct lowering *lowering, const struct access *access, LLVMValueRef value)
{
    LLVMValueRef store = LLVMBuildStore(lowering->builder, value, LLVMGetOperand(access->call, 0));
    return make_atomic(lowering, access, store, LLVMTypeOf(value), store_order(access->order));
}

static LLVMValueRef build_modify(const struct lowering *lowering, const struct access *access,
                                 LLVMAtomicRMWBinOp modify, LLVMValueRef value)
{
    bool is_float = LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind;
    if (is_float && modify == LLVMAtomicRMWBinOpAdd)
        modify = LLVMAtomicRMWBinOpFAdd;
    else if (is_float && modify == LLVMAtomicRMWBinOpSub)
        modify = LLVMAtomicRMWBinOpFSub;
    else if (modify == LLVMAtomicRMWBinOpMin && (is_float || access->is_unsigned))
        modify = is_float ? LLVMAtomicRMWBinOpFMin : LLVMAtomicRMWBinOpUMin;
    else if (modify == LLVMAtomicRMWBinOpMax && (is_float || access->is_unsigned))
        modify = is_float ? LLVMAtomicRMWBinOpFMax : LLVMAtomicRMWBinOpUMax;
    return LLVMBuildAtomicRMWSyncScope(lowering->builder, modify, LLVMGetOperand(access->call, 0), value,
                                       llvm_order(access->order), lowering->scopes[access->scope]);
}

static LLVMValueRef build_compare(const struct lowering *lowering, const struct access *access, LLVMValueRef expected)
{
    LLVMValueRef desired =
        LLVMBuildBitCast(lowering->builder, LLVMGetOperand(access->call, 2), LLVMTypeOf(expected), "");
    return LLVMBuildAtomicCmpXchgSyncScope(lowering->builder, LLVMGetOperand(access->call, 0), expected, desired,
                                           llvm_order(access->order), load_order(access->failure_order),
                                           lowering->scopes[access->scope]);
}

/* A function (i1 skip, value, pointer) that stores unless told to skip. Inlining it splits the caller's block. */
static LLVMValueRef store_unless_function(struct weft_unit *unit, LLVMTypeRef value, LLVMTypeRef pointer)
{
    char name[48];
    snprintf(name, sizeof name, "store_unless.i%u.p%u", LLVMGetIntTypeWidth(value),
             LLVMGetPointerAddressSpace(pointer));
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function)
        return function;
    LLVMTypeRef parameters[] = {LLVMInt1TypeInContext(unit->context), value, pointer};
    function =
        LLVMAddFunction(unit->module, name, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), parameters, 3, 0));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    unsigned always_inline = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(unit->context, always_inline, 0));

    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(unit->context, function, "");
    LLVMBasicBlockRef store = LLVMAppendBasicBlockInContext(unit->context, function, "");
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(unit->context, function, "");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilderAtEnd(builder, entry);
    LLVMBuildCondBr(builder, LLVMGetParam(function, 0), done, store);
    LLVMPositionBuilderAtEnd(builder, store);
    LLVMBuildStore(builder, LLVMGetParam(function, 1), LLVMGetParam(function, 2));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    return function;
}

/* The expected value is written back only on failure: success may have handed its memory to another work-item. */
static LLVMValueRef build_compare_exchange(const struct lowering *lowering, const struct access *access)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef where = LLVMGetOperand(access->call, 1);
    unsigned size = size_of(lowering, LLVMTypeOf(LLVMGetOperand(access->call, 2)));
    LLVMTypeRef bits = LLVMIntTypeInContext(lowering->unit->context, size * 8);
    LLVMValueRef pair = build_compare(lowering, access, LLVMBuildLoad2(builder, bits, where, ""));
    LLVMValueRef success = LLVMBuildExtractValue(builder, pair, 1, "");
    LLVMValueRef arguments[] = {success, LLVMBuildExtractValue(builder, pair, 0, ""), where};
    LLVMValueRef store = store_unless_function(lowering->unit, bits, LLVMTypeOf(where));
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(store), store, arguments, 3, "");
    return success;
}

/* Returns the call's result, if it has one. */
static LLVMValueRef build_access(const struct lowering *lowering, const struct access *access)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef call = access->call, pointer = LLVMGetOperand(call, 0);
    LLVMTypeRef result = LLVMTypeOf(call), flag = LLVMInt32TypeInContext(lowering->unit->context);
    switch (access->operation->form) {
    case MODIFY: return build_modify(lowering, access, access->operation->modify, LLVMGetOperand(call, 1));
    case STEP: return build_modify(lowering, access, access->operation->modify, LLVMConstInt(result, 1, false));
    case COMPARE_VALUE:
        return LLVMBuildExtractValue(builder, build_compare(lowering, access, LLVMGetOperand(call, 1)), 0, "");
    case COMPARE_EXCHANGE: return build_compare_exchange(lowering, access);
    case INIT: return LLVMBuildStore(builder, LLVMGetOperand(call, 1), pointer);
    case LOAD:
        return make_atomic(lowering, access, LLVMBuildLoad2(builder, result, pointer, ""), result,
                           load_order(access->order));
    case STORE: return build_store(lowering, access, LLVMGetOperand(call, 1));
    case SET_FLAG:
        return LLVMBuildIsNotNull(
            builder, build_modify(lowering, access, LLVMAtomicRMWBinOpXchg, LLVMConstInt(flag, 1, false)), "");
    case CLEAR_FLAG: return build_store(lowering, access, LLVMConstNull(flag));
    case FENCE:
        if (access->order != RELAXED)
            LLVMBuildFenceSyncScope(builder, llvm_order(access->order), lowering->scopes[access->scope], "");
    }
    return nullptr;
}

bool weft_is_lowered(const char *name)
{
    const char *parameters;
    return find_operation(name, &parameters) || strcmp(name, "printf") == 0;
}

static void lower_calls(const struct lowering *lowering, LLVMValueRef function)
{
    size_t length;
    const char *parameters;
    const struct operation *operation = find_operation(LLVMGetValueName2(function, &length), &parameters);
    if (!operation || LLVMCountParams(function) < operation->operands)
        return;
    if (operation->form != FENCE && *parameters != 'P')
        return;
    for (LLVMUseRef use; (use = LLVMGetFirstUse(function));) {
        struct access access = {operation, LLVMGetUser(use), .is_unsigned = points_to_unsigned(parameters)};
        if (!LLVMIsACallInst(access.call))
            return;
        decode_order_and_scope(lowering, &access);
        LLVMPositionBuilderBefore(lowering->builder, access.call);
        LLVMValueRef result = build_access(lowering, &access);
        if (LLVMGetFirstUse(access.call))
            LLVMReplaceAllUsesWith(access.call, result);
        LLVMInstructionEraseFromParent(access.call);
    }
    LLVMDeleteFunction(function);
}

static unsigned scope_id(const struct lowering *lowering, const char *name)
{
    return LLVMGetSyncScopeID(lowering->unit->context, name, strlen(name));
}

/* Front ends name scopes as LLVM's SPIR-V target does. */
static void rename_scopes(const struct lowering *lowering, LLVMValueRef function)
{
    unsigned sub_group = scope_id(lowering, "subgroup"), work_group = scope_id(lowering, "workgroup");
    unsigned device = scope_id(lowering, "device");
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        if (!LLVMIsAtomic(instruction))
            continue;
        unsigned scope = LLVMGetAtomicSyncScopeID(instruction);
        if (scope == sub_group || scope == work_group)
            LLVMSetAtomicSyncScopeID(instruction, lowering->scopes[WORK_GROUP]);
        else if (scope == device)
            LLVMSetAtomicSyncScopeID(instruction, lowering->scopes[DEVICE]);
    }
}

bool weft_lower_atomics(struct weft_unit *unit)
{
    struct lowering lowering = {unit, LLVMCreateBuilderInContext(unit->context),
                                .for_gpu = !strncmp(LLVMGetTarget(unit->module), "nvptx", strlen("nvptx"))};
    /* On a CPU a work-group is one thread, and the back ends drop a fence in any scope but the system's. */
    const char *group = lowering.for_gpu ? "block" : "singlethread";
    lowering.scopes[WORK_ITEM] = lowering.scopes[SUB_GROUP] = lowering.scopes[WORK_GROUP] = scope_id(&lowering, group);
    lowering.scopes[DEVICE] = scope_id(&lowering, lowering.for_gpu ? "device" : "");
    lowering.scopes[ALL_DEVICES] = scope_id(&lowering, "");

    FOR_EACH_FUNCTION (function, unit->module) {
        if (LLVMIsDeclaration(function))
            lower_calls(&lowering, function);
        else
            rename_scopes(&lowering, function);
    }
    LLVMDisposeBuilder(lowering.builder);
    return true;
}
