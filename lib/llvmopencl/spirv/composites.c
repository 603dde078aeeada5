/* Making vectors, arrays and structs, and taking them apart. */
#include "llvmopencl/spirv/reader.h"

/* LLVM folds an insertion into a constant by listing every element anew, which for a long array takes too long. */
#define MAX_FOLDED_ELEMENTS 256

static LLVMValueRef insert_member(struct spirv_reader *r, const struct spirv_type *type, LLVMValueRef composite,
                                  LLVMValueRef member, uint32_t index)
{
    if (type->kind == SPIRV_VECTOR)
        return LLVMBuildInsertElement(r->builder, composite, member, spirv_i32(r, index), "");
    if (type->count > MAX_FOLDED_ELEMENTS && LLVMIsConstant(composite))
        composite = LLVMBuildFreeze(r->builder, composite, "");
    return LLVMBuildInsertValue(r->builder, composite, member, index, "");
}

static LLVMValueRef extract_member(struct spirv_reader *r, const struct spirv_type *type, LLVMValueRef composite,
                                   uint32_t index)
{
    return type->kind == SPIRV_VECTOR ? spirv_lane(r, composite, index)
                                      : LLVMBuildExtractValue(r->builder, composite, index, "");
}

/* A vector may be made of smaller vectors. */
static LLVMValueRef construct_vector(struct spirv_reader *r, const struct spirv_type *type)
{
    LLVMValueRef lanes[SPIRV_MAX_LANES];
    unsigned count = 0;
    while (count < type->count) {
        struct spirv_value part = spirv_operand(r, type->element->kind | SPIRV_OR_VECTOR);
        unsigned part_lanes = spirv_lanes(part.type->llvm);
        if (spirv_scalar_of(part.type->llvm) != type->element->llvm || count + part_lanes > type->count)
            spirv_fail(r, "%%%u has the wrong type", r->now.at[-1]);
        for (unsigned i = 0; i < part_lanes; i++)
            lanes[count++] = spirv_lane(r, part.llvm, i);
    }
    return spirv_gather(r, lanes, count);
}

static LLVMValueRef read_construct(struct spirv_reader *r)
{
    const struct spirv_type *type = r->now.type;
    LLVMValueRef composite = LLVMGetUndef(spirv_result_type(r, SPIRV_COMPOSITE));
    if (type->kind == SPIRV_VECTOR)
        return construct_vector(r, type);
    for (uint64_t i = 0; i < type->count; i++)
        composite = insert_member(r, type, composite, spirv_operand_of_type(r, spirv_member(r, type, i)->llvm), i);
    return composite;
}

static LLVMValueRef read_extract(struct spirv_reader *r)
{
    struct spirv_value value = spirv_operand(r, SPIRV_COMPOSITE);
    while (spirv_more(r)) {
        uint32_t index = spirv_word(r);
        const struct spirv_type *member = spirv_member(r, value.type, index);
        value.llvm = extract_member(r, value.type, value.llvm, index);
        value.type = member;
    }
    return value.llvm;
}

/* Takes an index at each level, so the type's depth bounds the recursion. */
static LLVMValueRef insert_at_path(struct spirv_reader *r, const struct spirv_type *type, LLVMValueRef composite,
                                   LLVMValueRef object)
{
    uint32_t index = spirv_word(r);
    const struct spirv_type *member = spirv_member(r, type, index);
    if (spirv_more(r))
        object = insert_at_path(r, member, extract_member(r, type, composite, index), object);
    if (LLVMTypeOf(object) != member->llvm)
        spirv_fail(r, "the object has the wrong type");
    return insert_member(r, type, composite, object, index);
}

static LLVMValueRef read_insert(struct spirv_reader *r)
{
    struct spirv_value object = spirv_operand(r, SPIRV_SIZED), composite = spirv_operand(r, SPIRV_COMPOSITE);
    return insert_at_path(r, composite.type, composite.llvm, object.llvm);
}

static LLVMValueRef read_dynamic_extract(struct spirv_reader *r)
{
    LLVMValueRef vector = spirv_operand(r, SPIRV_VECTOR).llvm;
    return LLVMBuildExtractElement(r->builder, vector, spirv_integer_operand(r, r->i32), "");
}

static LLVMValueRef read_dynamic_insert(struct spirv_reader *r)
{
    struct spirv_value vector = spirv_operand(r, SPIRV_VECTOR);
    LLVMValueRef component = spirv_operand_of_type(r, vector.type->element->llvm);
    return LLVMBuildInsertElement(r->builder, vector.llvm, component, spirv_integer_operand(r, r->i32), "");
}

static LLVMValueRef widen(struct spirv_reader *r, struct spirv_value vector, unsigned lanes)
{
    if (vector.type->count == lanes)
        return vector.llvm;
    LLVMValueRef mask[SPIRV_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = i < vector.type->count ? spirv_i32(r, i) : LLVMGetPoison(r->i32);
    return LLVMBuildShuffleVector(r->builder, vector.llvm, LLVMGetPoison(vector.type->llvm),
                                  LLVMConstVector(mask, lanes), "");
}

/* Unlike LLVM's, the two vectors may differ in length. */
static LLVMValueRef read_shuffle(struct spirv_reader *r)
{
    unsigned result_lanes = spirv_lanes(spirv_result_type(r, SPIRV_VECTOR));
    struct spirv_value first = spirv_operand(r, SPIRV_VECTOR), second = spirv_operand(r, SPIRV_VECTOR);
    if (first.type->element->llvm != second.type->element->llvm)
        spirv_fail(r, "the vectors have different components");
    unsigned split = first.type->count, lanes = split > second.type->count ? split : second.type->count;
    LLVMValueRef mask[SPIRV_MAX_LANES];
    for (unsigned i = 0; i < result_lanes; i++) {
        uint32_t index = spirv_word(r);
        if (index != UINT32_MAX && index >= split + second.type->count)
            spirv_fail(r, "component %u is past the end of the vectors", index);
        mask[i] =
            index == UINT32_MAX ? LLVMGetPoison(r->i32) : spirv_i32(r, index < split ? index : index - split + lanes);
    }
    LLVMValueRef wide_first = widen(r, first, lanes), wide_second = widen(r, second, lanes);
    return LLVMBuildShuffleVector(r->builder, wide_first, wide_second, LLVMConstVector(mask, result_lanes), "");
}

static LLVMValueRef read_copy(struct spirv_reader *r)
{
    struct spirv_value value = spirv_operand(r, SPIRV_SIZED);
    spirv_define(r, value.llvm);
    r->now.result->value.origin = value.origin;
    r->now.result->value.is_volatile |= value.is_volatile;
    return nullptr;
}

/* Types that match logically have one LLVM type, unless some struct in just one of them is packed. */
static LLVMValueRef repack(struct spirv_reader *r, LLVMValueRef value, const struct spirv_type *from,
                           const struct spirv_type *to, unsigned *budget)
{
    if (from->llvm == to->llvm)
        return value;
    if (from->kind != to->kind || from->count != to->count || !(to->kind & (SPIRV_ARRAY | SPIRV_STRUCT)))
        spirv_fail(r, "the operand's type does not match the result's");
    if (to->count > *budget)
        spirv_fail(r, "too many members change their layout");
    *budget -= to->count;
    LLVMValueRef copy = LLVMGetUndef(to->llvm);
    for (uint32_t i = 0; i < to->count; i++) {
        LLVMValueRef member =
            repack(r, extract_member(r, from, value, i), spirv_member(r, from, i), spirv_member(r, to, i), budget);
        copy = insert_member(r, to, copy, member, i);
    }
    return copy;
}

static LLVMValueRef read_logical_copy(struct spirv_reader *r)
{
    struct spirv_value value = spirv_operand(r, SPIRV_SIZED);
    unsigned budget = UINT16_MAX;
    return repack(r, value.llvm, value.type, r->now.type, &budget);
}

const struct spirv_rule spirv_composite_rules[] = {
    SPIRV_RULE(CompositeConstruct, read_construct),
    SPIRV_RULE(CompositeExtract, read_extract),
    SPIRV_RULE(CompositeInsert, read_insert),
    SPIRV_RULE(VectorExtractDynamic, read_dynamic_extract),
    SPIRV_RULE(VectorInsertDynamic, read_dynamic_insert),
    SPIRV_RULE(VectorShuffle, read_shuffle),
    SPIRV_RULE(CopyObject, read_copy),
    SPIRV_RULE(CopyLogical, read_logical_copy),
    {},
};
