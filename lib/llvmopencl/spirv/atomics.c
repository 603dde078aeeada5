/* Atomics, fences and barriers. Unoptimised modules compute scopes and semantics at run time, so those are translated
 * by instructions, which fold away for constants. */
#include "llvmopencl/spirv/reader.h"

/* As Clang numbers them. */
enum { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { SCOPE_WORK_ITEM, SCOPE_WORK_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES, SCOPE_SUB_GROUP };
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4 };

static struct spirv_argument take_scope(struct spirv_reader *r)
{
    static const uint32_t scopes[] = {[SpvScopeDevice] = SCOPE_DEVICE,
                                      [SpvScopeWorkgroup] = SCOPE_WORK_GROUP,
                                      [SpvScopeSubgroup] = SCOPE_SUB_GROUP,
                                      [SpvScopeInvocation] = SCOPE_WORK_ITEM};
    LLVMValueRef scope = spirv_integer_operand(r, r->i32), result = spirv_i32(r, SCOPE_ALL_DEVICES);
    for (uint32_t i = SpvScopeDevice; i <= SpvScopeInvocation; i++) {
        LLVMValueRef matches = LLVMBuildICmp(r->builder, LLVMIntEQ, scope, spirv_i32(r, i), "");
        result = LLVMBuildSelect(r->builder, matches, spirv_i32(r, scopes[i]), result, "");
    }
    return (struct spirv_argument)SPIRV_NAMED(result, "memory_scope");
}

static LLVMValueRef if_set(struct spirv_reader *r, LLVMValueRef semantics, uint32_t mask, uint32_t value,
                           LLVMValueRef otherwise)
{
    LLVMValueRef is_set = spirv_is_nonzero(r, LLVMBuildAnd(r->builder, semantics, spirv_i32(r, mask), ""));
    return LLVMBuildSelect(r->builder, is_set, spirv_i32(r, value), otherwise, "");
}

static struct spirv_argument order_of(struct spirv_reader *r, LLVMValueRef semantics)
{
    LLVMValueRef order = spirv_i32(r, ORDER_RELAXED);
    order = if_set(r, semantics, SpvMemorySemanticsAcquireMask, ORDER_ACQUIRE, order);
    order = if_set(r, semantics, SpvMemorySemanticsReleaseMask, ORDER_RELEASE, order);
    order = if_set(r, semantics, SpvMemorySemanticsAcquireReleaseMask, ORDER_ACQ_REL, order);
    order = if_set(r, semantics, SpvMemorySemanticsSequentiallyConsistentMask, ORDER_SEQ_CST, order);
    return (struct spirv_argument)SPIRV_NAMED(order, "memory_order");
}

static struct spirv_argument take_order(struct spirv_reader *r)
{
    return order_of(r, spirv_integer_operand(r, r->i32));
}

static struct spirv_argument fence_flags_of(struct spirv_reader *r, LLVMValueRef semantics)
{
    LLVMValueRef none = spirv_i32(r, 0);
    LLVMValueRef local = if_set(r, semantics, SpvMemorySemanticsWorkgroupMemoryMask, FENCE_LOCAL, none);
    LLVMValueRef global = if_set(r, semantics, SpvMemorySemanticsCrossWorkgroupMemoryMask, FENCE_GLOBAL, none);
    LLVMValueRef image = if_set(r, semantics, SpvMemorySemanticsImageMemoryMask, FENCE_IMAGE, none);
    return (struct spirv_argument)SPIRV_UNSIGNED(
        LLVMBuildOr(r->builder, LLVMBuildOr(r->builder, local, global, ""), image, ""));
}

static LLVMValueRef read_control_barrier(struct spirv_reader *r)
{
    const char *name = spirv_format(r, "%s_barrier", spirv_group_operand(r));
    struct spirv_argument scope = take_scope(r);
    return SPIRV_BUILT_IN(r, r->void_type, name, fence_flags_of(r, spirv_integer_operand(r, r->i32)), scope);
}

static LLVMValueRef read_memory_barrier(struct spirv_reader *r)
{
    struct spirv_argument scope = take_scope(r);
    LLVMValueRef semantics = spirv_integer_operand(r, r->i32);
    struct spirv_argument flags = fence_flags_of(r, semantics);
    return SPIRV_BUILT_IN(r, r->void_type, "atomic_work_item_fence", flags, order_of(r, semantics), scope);
}

/* The operands that every atomic instruction begins with. */
struct atomic {
    struct spirv_argument object, scope, order;
};

static struct atomic take_atomic(struct spirv_reader *r, LLVMTypeRef type)
{
    struct atomic atomic;
    atomic.object = (struct spirv_argument){.value = spirv_operand(r, SPIRV_POINTER).origin,
                                            .is_unsigned = r->now.rule->variant,
                                            .pointee = type,
                                            .is_atomic = true};
    atomic.scope = take_scope(r);
    atomic.order = take_order(r);
    return atomic;
}

static LLVMValueRef read_load(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, r->now.rule->kinds);
    struct atomic atomic = take_atomic(r, type);
    return SPIRV_BUILT_IN(r, type, "atomic_load_explicit", atomic.object, atomic.order, atomic.scope);
}

static LLVMValueRef read_store(struct spirv_reader *r)
{
    struct atomic atomic = take_atomic(r, nullptr);
    LLVMValueRef value = spirv_operand(r, r->now.rule->kinds).llvm;
    atomic.object.pointee = LLVMTypeOf(value);
    return SPIRV_BUILT_IN(r, r->void_type, "atomic_store_explicit", atomic.object, SPIRV_SIGNED(value), atomic.order,
                          atomic.scope);
}

static LLVMValueRef read_update(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, r->now.rule->kinds);
    struct atomic atomic = take_atomic(r, type);
    bool is_step = r->now.opcode == SpvOpAtomicIIncrement || r->now.opcode == SpvOpAtomicIDecrement;
    LLVMValueRef value = is_step ? LLVMConstInt(type, 1, false) : spirv_operand_of_type(r, type);
    return SPIRV_BUILT_IN(r, type, r->now.rule->name, atomic.object,
                          {.value = value, .is_unsigned = atomic.object.is_unsigned}, atomic.order, atomic.scope);
}

static LLVMValueRef read_compare_exchange(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_INTEGER);
    struct atomic atomic = take_atomic(r, type);
    struct spirv_argument failure_order = take_order(r);
    LLVMValueRef value = spirv_operand_of_type(r, type);
    LLVMValueRef expected = spirv_in_memory(r, spirv_operand_of_type(r, type));
    SPIRV_BUILT_IN(r, r->i1, "atomic_compare_exchange_strong_explicit", atomic.object,
                   {.value = expected, .pointee = type}, SPIRV_SIGNED(value), atomic.order, failure_order,
                   atomic.scope);
    return LLVMBuildLoad2(r->builder, type, expected, "");
}

static LLVMValueRef read_flag(struct spirv_reader *r)
{
    struct atomic atomic = take_atomic(r, r->i32);
    return SPIRV_BUILT_IN(r, r->now.type ? r->i1 : r->void_type, r->now.rule->name, atomic.object, atomic.order,
                          atomic.scope);
}

static LLVMValueRef read_clock(struct spirv_reader *r)
{
    static const char *const clocks[] = {[SpvScopeDevice] = "clock_read_device",
                                         [SpvScopeWorkgroup] = "clock_read_work_group",
                                         [SpvScopeSubgroup] = "clock_read_sub_group"};
    uint64_t scope = spirv_constant_operand(r);
    if (scope > SpvScopeSubgroup || !clocks[scope])
        spirv_unsupported(r, "Scope", scope);
    LLVMValueRef time = spirv_built_in(r, r->i64, clocks[scope], nullptr, 0);
    LLVMTypeRef halves = LLVMVectorType(r->i32, 2);
    return r->now.type->llvm == halves ? LLVMBuildBitCast(r->builder, time, halves, "") : time;
}

/* A rule's variant tells whether its integers are unsigned. */
#define UPDATE(op, function, types, is_unsigned)                                                  \
    SPIRV_RULE(Atomic##op, read_update, .name = "atomic_" function "_explicit", .kinds = (types), \
               .variant = (is_unsigned))

const struct spirv_rule spirv_atomic_rules[] = {
    SPIRV_RULE(ControlBarrier, read_control_barrier),
    SPIRV_RULE(MemoryBarrier, read_memory_barrier),
    SPIRV_RULE(AtomicLoad, read_load, .kinds = SPIRV_INTEGER | SPIRV_FLOAT),
    SPIRV_RULE(AtomicStore, read_store, .kinds = SPIRV_INTEGER | SPIRV_FLOAT),
    UPDATE(Exchange, "exchange", SPIRV_INTEGER | SPIRV_FLOAT, false),
    UPDATE(IIncrement, "fetch_add", SPIRV_INTEGER, false),
    UPDATE(IDecrement, "fetch_sub", SPIRV_INTEGER, false),
    UPDATE(IAdd, "fetch_add", SPIRV_INTEGER, false),
    UPDATE(ISub, "fetch_sub", SPIRV_INTEGER, false),
    UPDATE(SMin, "fetch_min", SPIRV_INTEGER, false),
    UPDATE(UMin, "fetch_min", SPIRV_INTEGER, true),
    UPDATE(SMax, "fetch_max", SPIRV_INTEGER, false),
    UPDATE(UMax, "fetch_max", SPIRV_INTEGER, true),
    UPDATE(And, "fetch_and", SPIRV_INTEGER, false),
    UPDATE(Or, "fetch_or", SPIRV_INTEGER, false),
    UPDATE(Xor, "fetch_xor", SPIRV_INTEGER, false),
    UPDATE(FAddEXT, "fetch_add", SPIRV_FLOAT, false),
    UPDATE(FMinEXT, "fetch_min", SPIRV_FLOAT, false),
    UPDATE(FMaxEXT, "fetch_max", SPIRV_FLOAT, false),
    SPIRV_RULE(AtomicCompareExchange, read_compare_exchange),
    SPIRV_RULE(AtomicCompareExchangeWeak, read_compare_exchange),
    SPIRV_RULE(AtomicFlagTestAndSet, read_flag, .name = "atomic_flag_test_and_set_explicit"),
    SPIRV_RULE(AtomicFlagClear, read_flag, .name = "atomic_flag_clear_explicit"),
    SPIRV_RULE(ReadClockKHR, read_clock),
    {},
};
