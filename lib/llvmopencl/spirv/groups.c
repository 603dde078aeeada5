/* Instructions that the work-items of a work-group or a sub-group carry out together. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

#define EXCHANGED (SPIRV_NUMBERS | SPIRV_BOOLS | SPIRV_POINTER)

const char *spirv_group_operand(struct spirv_reader *r)
{
    uint64_t scope = spirv_constant_operand(r);
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        spirv_unsupported(r, "Scope", scope);
    return scope == SpvScopeWorkgroup ? "work_group" : "sub_group";
}

static bool is_work_group(const char *group)
{
    return strcmp(group, "work_group") == 0;
}

static void take_sub_group(struct spirv_reader *r)
{
    if (is_work_group(spirv_group_operand(r)))
        spirv_unsupported(r, "Scope", SpvScopeWorkgroup);
}

/* OpenCL C's predicates are ints. */
static struct spirv_argument take_predicate(struct spirv_reader *r)
{
    return (struct spirv_argument)SPIRV_SIGNED(spirv_resize(r, spirv_operand(r, SPIRV_BOOL).llvm, r->i32, false));
}

static struct spirv_argument take_uint(struct spirv_reader *r)
{
    return (struct spirv_argument)SPIRV_UNSIGNED(spirv_integer_operand(r, r->i32));
}

static struct spirv_argument take_ballot(struct spirv_reader *r)
{
    return (struct spirv_argument)SPIRV_UNSIGNED(spirv_operand_of_type(r, LLVMVectorType(r->i32, 4)));
}

/* Every function that moves values between work-items takes these four types; others travel as an int or a long. */
static LLVMValueRef to_carrier(struct spirv_reader *r, LLVMValueRef scalar)
{
    LLVMTypeRef type = LLVMTypeOf(scalar);
    unsigned bits = spirv_scalar_bits(r, type);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(r->builder, scalar, r->i64, "");
    if (bits >= 32)
        return scalar;
    return spirv_resize(r, LLVMBuildBitCast(r->builder, scalar, spirv_integers_like(r, type), ""), r->i32, false);
}

static LLVMValueRef from_carrier(struct spirv_reader *r, LLVMValueRef carrier, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(r->builder, carrier, type, "");
    if (LLVMTypeOf(carrier) == type)
        return carrier;
    return LLVMBuildBitCast(r->builder, spirv_resize(r, carrier, spirv_integers_like(r, type), false), type, "");
}

/* Calls `name` for each component of the first `data_count` arguments. */
static LLVMValueRef exchange(struct spirv_reader *r, const char *name, struct spirv_argument *arguments, size_t count,
                             size_t data_count)
{
    LLVMValueRef data[] = {arguments[0].value, arguments[data_count - 1].value}, lanes[SPIRV_MAX_LANES];
    LLVMTypeRef type = LLVMTypeOf(data[0]);
    for (unsigned lane = 0; lane < spirv_lanes(type); lane++) {
        for (size_t i = 0; i < data_count; i++)
            arguments[i].value = to_carrier(r, spirv_lane(r, data[i], lane));
        LLVMValueRef moved = spirv_built_in(r, LLVMTypeOf(arguments[0].value), name, arguments, count);
        lanes[lane] = from_carrier(r, moved, spirv_scalar_of(type));
    }
    return spirv_gather(r, lanes, spirv_lanes(type));
}

static LLVMValueRef read_broadcast(struct spirv_reader *r)
{
    const char *group = spirv_group_operand(r);
    struct spirv_argument arguments[4] = {SPIRV_SIGNED(spirv_operand(r, EXCHANGED).llvm)};
    LLVMValueRef id = spirv_operand(r, SPIRV_INTEGERS).llvm;
    unsigned dimensions = spirv_lanes(LLVMTypeOf(id));
    if (dimensions > (is_work_group(group) ? 3 : 1))
        spirv_fail(r, "the local id has too many components");
    for (unsigned i = 0; i < dimensions; i++)
        arguments[i + 1] = (struct spirv_argument)SPIRV_UNSIGNED(
            spirv_resize(r, spirv_lane(r, id, i), is_work_group(group) ? r->i64 : r->i32, false));
    return exchange(r, spirv_format(r, "%s_broadcast", group), arguments, dimensions + 1, 1);
}

enum { HAS_SCOPE = 1, HAS_INDEX = 2, HAS_TWO_VALUES = 4 };

static LLVMValueRef read_shuffle(struct spirv_reader *r)
{
    int variant = r->now.rule->variant;
    if (variant & HAS_SCOPE)
        take_sub_group(r);
    struct spirv_argument arguments[3] = {SPIRV_SIGNED(spirv_operand(r, EXCHANGED).llvm)};
    size_t count = 1;
    if (variant & HAS_TWO_VALUES)
        arguments[count++].value = spirv_operand_of_type(r, LLVMTypeOf(arguments[0].value));
    size_t data_count = count;
    if (variant & HAS_INDEX)
        arguments[count++] = take_uint(r);
    return exchange(r, r->now.rule->name, arguments, count, data_count);
}

static LLVMValueRef read_rotate(struct spirv_reader *r)
{
    take_sub_group(r);
    struct spirv_argument arguments[3] = {SPIRV_SIGNED(spirv_operand(r, EXCHANGED).llvm)};
    arguments[1].value = spirv_integer_operand(r, r->i32);
    if (!spirv_more(r))
        return exchange(r, "sub_group_rotate", arguments, 2, 1);
    arguments[2] = take_uint(r);
    return exchange(r, "sub_group_clustered_rotate", arguments, 3, 1);
}

static const char *name_operation(struct spirv_reader *r, uint32_t operation)
{
    switch (operation) {
    case SpvGroupOperationReduce: return "reduce";
    case SpvGroupOperationInclusiveScan: return "scan_inclusive";
    case SpvGroupOperationExclusiveScan: return "scan_exclusive";
    case SpvGroupOperationClusteredReduce: return "clustered_reduce";
    default: spirv_unsupported(r, "GroupOperation", operation);
    }
}

/* Sub-groups have some folds only in the form that allows idle work-items. */
enum { UNSIGNED = 1, NON_UNIFORM = 2 };

static LLVMValueRef read_fold(struct spirv_reader *r)
{
    const struct spirv_rule *rule = r->now.rule;
    const char *group = spirv_group_operand(r);
    uint32_t operation = spirv_word(r);
    struct spirv_value value = spirv_operand(r, rule->kinds);
    bool is_clustered = operation == SpvGroupOperationClusteredReduce;
    struct spirv_argument arguments[2] = {{.is_unsigned = rule->variant & UNSIGNED}};
    if (is_clustered)
        arguments[1] = take_uint(r);
    bool is_non_uniform = (rule->variant & NON_UNIFORM) && !is_work_group(group) && !is_clustered;
    const char *name = spirv_format(r, "%s_%s%s_%s", group, is_non_uniform ? "non_uniform_" : "",
                                    name_operation(r, operation), rule->name);

    bool is_logical = rule->kinds == SPIRV_BOOLS;
    LLVMValueRef lanes[SPIRV_MAX_LANES];
    unsigned count = spirv_lanes(value.type->llvm);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef lane = spirv_lane(r, value.llvm, i);
        arguments[0].value = is_logical ? spirv_resize(r, lane, r->i32, false) : lane;
        lane = spirv_built_in(r, LLVMTypeOf(arguments[0].value), name, arguments, is_clustered ? 2 : 1);
        lanes[i] = is_logical ? spirv_is_nonzero(r, lane) : lane;
    }
    return spirv_gather(r, lanes, count);
}

static LLVMValueRef read_vote(struct spirv_reader *r)
{
    const char *name = spirv_format(r, "%s_%s", spirv_group_operand(r), r->now.rule->name);
    return spirv_is_nonzero(r, SPIRV_BUILT_IN(r, r->i32, name, take_predicate(r)));
}

static LLVMValueRef read_elect(struct spirv_reader *r)
{
    take_sub_group(r);
    return spirv_is_nonzero(r, spirv_built_in(r, r->i32, "sub_group_elect", nullptr, 0));
}

static LLVMValueRef read_all_equal(struct spirv_reader *r)
{
    take_sub_group(r);
    LLVMValueRef value = spirv_operand(r, SPIRV_NUMBERS | SPIRV_BOOLS).llvm, all = LLVMConstAllOnes(r->i1);
    for (unsigned i = 0; i < spirv_lanes(LLVMTypeOf(value)); i++) {
        LLVMValueRef lane = spirv_lane(r, value, i);
        if (LLVMTypeOf(lane) == r->i1)
            lane = to_carrier(r, lane);
        LLVMValueRef is_equal = SPIRV_BUILT_IN(r, r->i32, "sub_group_non_uniform_all_equal", SPIRV_SIGNED(lane));
        all = LLVMBuildAnd(r->builder, spirv_is_nonzero(r, is_equal), all, "");
    }
    return all;
}

static LLVMValueRef read_ballot(struct spirv_reader *r)
{
    take_sub_group(r);
    return SPIRV_BUILT_IN(r, LLVMVectorType(r->i32, 4), "sub_group_ballot", take_predicate(r));
}

static LLVMValueRef read_ballot_query(struct spirv_reader *r)
{
    static const char *const counts[] = {[SpvGroupOperationReduce] = "sub_group_ballot_bit_count",
                                         [SpvGroupOperationInclusiveScan] = "sub_group_ballot_inclusive_scan",
                                         [SpvGroupOperationExclusiveScan] = "sub_group_ballot_exclusive_scan"};
    take_sub_group(r);
    const char *name = r->now.rule->name;
    if (!name) {
        uint32_t operation = spirv_word(r);
        if (operation > SpvGroupOperationExclusiveScan)
            spirv_unsupported(r, "GroupOperation", operation);
        name = counts[operation];
    }
    struct spirv_argument arguments[2] = {take_ballot(r)};
    size_t count = 1;
    if (r->now.rule->variant & HAS_INDEX)
        arguments[count++] = take_uint(r);
    LLVMValueRef result = spirv_built_in(r, r->i32, name, arguments, count);
    if (r->now.type->kind == SPIRV_BOOL)
        return spirv_is_nonzero(r, result);
    return spirv_resize(r, result, spirv_result_type(r, SPIRV_INTEGER), false);
}

static LLVMValueRef read_block_transfer(struct spirv_reader *r)
{
    bool is_read = r->now.type;
    struct spirv_value source = spirv_operand(r, r->now.rule->kinds);
    struct spirv_argument arguments[3];
    size_t count = 1;
    if (source.type->kind == SPIRV_IMAGE)
        arguments[count++] = (struct spirv_argument)SPIRV_SIGNED(spirv_operand_of_type(r, LLVMVectorType(r->i32, 2)));
    if (!is_read)
        arguments[count++] = (struct spirv_argument)SPIRV_UNSIGNED(spirv_operand(r, SPIRV_INTEGERS).llvm);
    LLVMTypeRef type = is_read ? spirv_result_type(r, SPIRV_INTEGERS) : LLVMTypeOf(arguments[count - 1].value);
    if (source.type->kind == SPIRV_IMAGE)
        arguments[0] = spirv_image_argument(r, source);
    else
        arguments[0] = (struct spirv_argument){.value = spirv_to_space(r, source.origin, WEFT_SPACE_GLOBAL),
                                               .is_unsigned = true,
                                               .pointee = spirv_scalar_of(type),
                                               .is_const = is_read};
    unsigned bits = spirv_scalar_bits(r, type);
    const char *element = bits == 8 ? "_uc" : bits == 16 ? "_us" : bits == 64 ? "_ul" : "";
    const char *name = spirv_format(r, "intel_sub_group_block_%s%s%s", is_read ? "read" : "write", element,
                                    spirv_lane_suffix(r, spirv_lanes(type)));
    return spirv_built_in(r, is_read ? type : r->void_type, name, arguments, count);
}

static LLVMValueRef read_async_copy(struct spirv_reader *r)
{
    if (!is_work_group(spirv_group_operand(r)))
        spirv_unsupported(r, "Scope", SpvScopeSubgroup);
    struct spirv_value target = spirv_operand(r, SPIRV_POINTER), source = spirv_operand(r, SPIRV_POINTER);
    LLVMTypeRef element = spirv_pointee(r, target.type, SPIRV_NUMBERS)->llvm;
    LLVMValueRef count = spirv_integer_operand(r, r->i64), stride = spirv_integer_operand(r, r->i64);
    struct spirv_argument to = {.value = target.llvm, .pointee = element};
    struct spirv_argument from = {.value = source.llvm, .pointee = element, .is_const = true};
    struct spirv_argument event = SPIRV_NAMED(spirv_operand(r, SPIRV_EVENT).llvm, "ocl_event");
    if (stride == LLVMConstInt(r->i64, 1, false))
        return SPIRV_BUILT_IN(r, r->handle, "async_work_group_copy", to, from, SPIRV_UNSIGNED(count), event);
    return SPIRV_BUILT_IN(r, r->handle, "async_work_group_strided_copy", to, from, SPIRV_UNSIGNED(count),
                          SPIRV_UNSIGNED(stride), event);
}

static LLVMValueRef read_wait_events(struct spirv_reader *r)
{
    spirv_group_operand(r);
    LLVMValueRef count = spirv_integer_operand(r, r->i32), events = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    return SPIRV_BUILT_IN(r, r->void_type, "wait_group_events", SPIRV_SIGNED(count),
                          {.value = events, .pointee = r->handle, .type_name = "ocl_event"});
}

#define FOLD(op, function, types, flags) \
    SPIRV_RULE(Group##op, read_fold, .name = (function), .kinds = (types), .variant = (flags))
#define SHUFFLE(op, function, flags) SPIRV_RULE(op, read_shuffle, .name = (function), .variant = (flags))

const struct spirv_rule spirv_group_rules[] = {
    SPIRV_RULE(GroupAsyncCopy, read_async_copy),
    SPIRV_RULE(GroupWaitEvents, read_wait_events),
    SPIRV_RULE(GroupAll, read_vote, .name = "all"),
    SPIRV_RULE(GroupAny, read_vote, .name = "any"),
    SPIRV_RULE(GroupBroadcast, read_broadcast),
    FOLD(IAdd, "add", SPIRV_INTEGERS, 0),
    FOLD(FAdd, "add", SPIRV_FLOATS, 0),
    FOLD(SMin, "min", SPIRV_INTEGERS, 0),
    FOLD(UMin, "min", SPIRV_INTEGERS, UNSIGNED),
    FOLD(FMin, "min", SPIRV_FLOATS, 0),
    FOLD(SMax, "max", SPIRV_INTEGERS, 0),
    FOLD(UMax, "max", SPIRV_INTEGERS, UNSIGNED),
    FOLD(FMax, "max", SPIRV_FLOATS, 0),
    FOLD(IMulKHR, "mul", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(FMulKHR, "mul", SPIRV_FLOATS, NON_UNIFORM),
    FOLD(BitwiseAndKHR, "and", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(BitwiseOrKHR, "or", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(BitwiseXorKHR, "xor", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(LogicalAndKHR, "logical_and", SPIRV_BOOLS, NON_UNIFORM),
    FOLD(LogicalOrKHR, "logical_or", SPIRV_BOOLS, NON_UNIFORM),
    FOLD(LogicalXorKHR, "logical_xor", SPIRV_BOOLS, NON_UNIFORM),

    FOLD(NonUniformIAdd, "add", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformFAdd, "add", SPIRV_FLOATS, NON_UNIFORM),
    FOLD(NonUniformIMul, "mul", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformFMul, "mul", SPIRV_FLOATS, NON_UNIFORM),
    FOLD(NonUniformSMin, "min", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformUMin, "min", SPIRV_INTEGERS, NON_UNIFORM | UNSIGNED),
    FOLD(NonUniformFMin, "min", SPIRV_FLOATS, NON_UNIFORM),
    FOLD(NonUniformSMax, "max", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformUMax, "max", SPIRV_INTEGERS, NON_UNIFORM | UNSIGNED),
    FOLD(NonUniformFMax, "max", SPIRV_FLOATS, NON_UNIFORM),
    FOLD(NonUniformBitwiseAnd, "and", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformBitwiseOr, "or", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformBitwiseXor, "xor", SPIRV_INTEGERS, NON_UNIFORM),
    FOLD(NonUniformLogicalAnd, "logical_and", SPIRV_BOOLS, NON_UNIFORM),
    FOLD(NonUniformLogicalOr, "logical_or", SPIRV_BOOLS, NON_UNIFORM),
    FOLD(NonUniformLogicalXor, "logical_xor", SPIRV_BOOLS, NON_UNIFORM),
    SPIRV_RULE(GroupNonUniformElect, read_elect),
    SPIRV_RULE(GroupNonUniformAll, read_vote, .name = "non_uniform_all"),
    SPIRV_RULE(GroupNonUniformAny, read_vote, .name = "non_uniform_any"),
    SPIRV_RULE(GroupNonUniformAllEqual, read_all_equal),
    SPIRV_RULE(GroupNonUniformBallot, read_ballot),
    SPIRV_RULE(GroupNonUniformInverseBallot, read_ballot_query, .name = "sub_group_inverse_ballot"),
    SPIRV_RULE(GroupNonUniformBallotBitExtract, read_ballot_query, .name = "sub_group_ballot_bit_extract",
               .variant = HAS_INDEX),
    SPIRV_RULE(GroupNonUniformBallotBitCount, read_ballot_query),
    SPIRV_RULE(GroupNonUniformBallotFindLSB, read_ballot_query, .name = "sub_group_ballot_find_lsb"),
    SPIRV_RULE(GroupNonUniformBallotFindMSB, read_ballot_query, .name = "sub_group_ballot_find_msb"),
    SHUFFLE(GroupNonUniformBroadcast, "sub_group_non_uniform_broadcast", HAS_SCOPE | HAS_INDEX),
    SHUFFLE(GroupNonUniformBroadcastFirst, "sub_group_broadcast_first", HAS_SCOPE),
    SHUFFLE(GroupNonUniformShuffle, "sub_group_shuffle", HAS_SCOPE | HAS_INDEX),
    SHUFFLE(GroupNonUniformShuffleXor, "sub_group_shuffle_xor", HAS_SCOPE | HAS_INDEX),
    SHUFFLE(GroupNonUniformShuffleUp, "sub_group_shuffle_up", HAS_SCOPE | HAS_INDEX),
    SHUFFLE(GroupNonUniformShuffleDown, "sub_group_shuffle_down", HAS_SCOPE | HAS_INDEX),
    SPIRV_RULE(GroupNonUniformRotateKHR, read_rotate),

    SHUFFLE(SubgroupShuffleINTEL, "intel_sub_group_shuffle", HAS_INDEX),
    SHUFFLE(SubgroupShuffleXorINTEL, "intel_sub_group_shuffle_xor", HAS_INDEX),
    SHUFFLE(SubgroupShuffleUpINTEL, "intel_sub_group_shuffle_up", HAS_TWO_VALUES | HAS_INDEX),
    SHUFFLE(SubgroupShuffleDownINTEL, "intel_sub_group_shuffle_down", HAS_TWO_VALUES | HAS_INDEX),
    SPIRV_RULE(SubgroupBlockReadINTEL, read_block_transfer, .kinds = SPIRV_POINTER),
    SPIRV_RULE(SubgroupBlockWriteINTEL, read_block_transfer, .kinds = SPIRV_POINTER),
    SPIRV_RULE(SubgroupImageBlockReadINTEL, read_block_transfer, .kinds = SPIRV_IMAGE),
    SPIRV_RULE(SubgroupImageBlockWriteINTEL, read_block_transfer, .kinds = SPIRV_IMAGE),
    {},
};
