/* Tells the runtime of each access that another work-item of the group could conflict with, and of whatever orders
 * such accesses. */
#include "llvmopencl/check/parts.h"

#include <string.h>

struct identity {
    LLVMValueRef group, item;
    LLVMValueRef stamp; /* A variable. */
};

static LLVMValueRef build_linear_id(const char *id, const char *size)
{
    LLVMValueRef linear = constant(ir.i64, 0);
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef dimension = constant(ir.i32, d);
        linear = build_binary(LLVMMul, linear, build_named_call(size, ir.i64, true, &dimension, 1));
        linear = build_binary(LLVMAdd, linear, build_named_call(id, ir.i64, true, &dimension, 1));
    }
    return linear;
}

static struct identity build_identity(void)
{
    build_at_start(kernel_function());
    struct identity identity = {build_linear_id("__weft_group_id", "__weft_group_count"),
                                build_linear_id("__weft_local_id", "__weft_local_size"), build_variable(ir.i64)};
    LLVMValueRef shift = constant(ir.i64, WEFT_STAMP_ITEM_BITS + WEFT_STAMP_BARRIER_BITS);
    build_store(build_binary(LLVMShl, identity.group, shift), identity.stamp);
    struct weft_list barriers = calls_of(BARRIER_FUNCTION);
    FOR_EACH (LLVMValueRef, barrier, barriers) {
        build_after(barrier);
        build_store(build_binary(LLVMAdd, read_variable(identity.stamp), constant(ir.i64, 1 << WEFT_STAMP_ITEM_BITS)),
                    identity.stamp);
    }
    return identity;
}

static LLVMValueRef build_digest(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = kind_of(value);
    if (kind == LLVMPointerTypeKind)
        return build_number(value);
    if (is_scalar_type(type))
        return build_number(
            LLVMBuildBitCast(ir.builder, value, LLVMIntTypeInContext(ir.unit->context, bits_of(value)), ""));
    uint64_t count = kind == LLVMVectorTypeKind  ? LLVMGetVectorSize(type)
                     : kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type)
                                                 : LLVMCountStructElementTypes(type);
    LLVMValueRef digest = constant(ir.i64, 0);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef part = kind == LLVMVectorTypeKind
                                ? LLVMBuildExtractElement(ir.builder, value, constant(ir.i32, i), "")
                                : LLVMBuildExtractValue(ir.builder, value, i, "");
        /* The fourth component of a vector of three may be undefined. */
        part = LLVMBuildFreeze(ir.builder, build_digest(part), "");
        digest = build_binary(LLVMAdd, build_binary(LLVMMul, digest, constant(ir.i64, 0x01000193)), part);
    }
    return digest;
}

/* A compare-and-swap loop starts from a plain read of its word, and copes with whatever that gives. */
static bool prepares_exchange(const struct access *access)
{
    FOR_EACH_USE (use, pointer_of(access))
        if (opcode_of(LLVMGetUser(use)) == LLVMAtomicCmpXchg)
            return opcode_of(access->instruction) == LLVMLoad;
    return false;
}

static void note_access(struct tracer *tracer, struct sites *sites, struct identity identity,
                        const struct access *access)
{
    LLVMValueRef instruction = access->instruction, pointer = pointer_of(access), length = access->length;
    struct site site = {instruction, .kind = access->kind | (prepares_exchange(access) ? WEFT_SITE_ATOMIC : 0)};
    bool is_plain_write = (site.kind & (WEFT_SITE_WRITES | WEFT_SITE_ATOMIC)) == WEFT_SITE_WRITES;
    struct place place = place_of(tracer, pointer);
    build_before(instruction);
    if (space_of(pointer) == WEFT_SPACE_GENERIC) {
        LLVMValueRef space = build_named_call("__weft_space_of", ir.i32, true, &pointer, 1);
        length = build_select(build_compare(LLVMIntEQ, space, constant(ir.i32, WEFT_SPACE_PRIVATE)),
                              constant(ir.i64, 0), length);
    }
    LLVMValueRef value = is_plain_write ? build_digest(operand(instruction, !access->pointer)) : constant(ir.i64, 0);
    LLVMValueRef launch = parameter(PARAMETER_LAUNCH), described = make_sites(sites, &site, 1);
    LLVMValueRef stamp = build_binary(LLVMAdd, read_variable(identity.stamp), identity.item);
    LLVMValueRef conflict =
        build_named_call(NOTE_FUNCTION, ir.i64, false,
                         (LLVMValueRef[]){launch, described, build_number(pointer), length, value, stamp}, 6);
    LLVMValueRef is_alone = LLVMBuildIsNull(ir.builder, conflict, "");
    /* A read does no harm, and a branch around it would make its value differ between work-items. */
    run_only_if(is_plain_write ? instruction : LLVMBuildFreeze(ir.builder, conflict, ""), is_alone);
    LLVMValueRef race[] = {launch, described,      place.offset,  place.size, place.name,
                           length, identity.group, identity.item, conflict};
    static_assert(sizeof race == 8 + sizeof(struct weft_race), "a field is missing");
    build_named_call(RACE_FUNCTION, nullptr, false, race, sizeof race / 8);
}

static uint32_t synchronisation_of(LLVMValueRef instruction)
{
    if (!strcmp(callee_name(instruction), "__weft_sub_group_barrier"))
        return WEFT_SYNC_SUB_GROUP;
    if (!LLVMIsAtomic(instruction))
        return 0;
    LLVMAtomicOrdering ordering = opcode_of(instruction) == LLVMAtomicCmpXchg
                                      ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                      : LLVMGetOrdering(instruction);
    return (ordering > LLVMAtomicOrderingMonotonic ? WEFT_SYNC_FENCE : 0) |
           (opcode_of(instruction) == LLVMFence ? 0 : WEFT_SYNC_ATOMIC);
}

static void note_synchronisation(struct identity identity)
{
    uint32_t used = 0, pair = WEFT_SYNC_FENCE | WEFT_SYNC_ATOMIC;
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        used |= synchronisation_of(instruction);
    /* Fences order nothing without atomics, nor relaxed atomics without fences. */
    if ((used & pair) != pair)
        used &= ~pair;
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (!(synchronisation_of(instruction) & used))
            continue;
        build_after(instruction);
        LLVMValueRef size = build_number(build_named_call("__weft_sub_group_size", ir.i32, true, nullptr, 0));
        LLVMValueRef how = build_binary(LLVMOr, build_binary(LLVMShl, size, constant(ir.i64, WEFT_SYNC_SIZE_SHIFT)),
                                        constant(ir.i64, synchronisation_of(instruction)));
        build_named_call(SYNCHRONISE_FUNCTION, nullptr, false,
                         (LLVMValueRef[]){parameter(PARAMETER_LAUNCH), identity.item, how}, 3);
    }
}

void check_races(struct tracer *tracer, struct sites *sites, struct weft_list accesses)
{
    struct identity identity = build_identity();
    FOR_EACH (struct access *, access, accesses)
        if (origin_of(tracer, pointer_of(access)).may_be_shared)
            note_access(tracer, sites, identity, access);
    note_synchronisation(identity);
}
