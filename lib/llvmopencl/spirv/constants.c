/* Constants, and specialisation constants, which take their final values here. */
#include "llvmopencl/spirv/reader.h"

static const uint64_t *specialisation(const struct spirv_reader *r)
{
    const uint32_t *id = r->now.result->decorations.spec_id;
    for (size_t i = r->constant_count; id && r->now.rule->variant && i-- > 0;)
        if (r->constants[i].id == *id)
            return &r->constants[i].value;
    return nullptr;
}

static LLVMValueRef read_boolean(struct spirv_reader *r)
{
    const uint64_t *chosen = specialisation(r);
    bool is_true = r->now.opcode == SpvOpConstantTrue || r->now.opcode == SpvOpSpecConstantTrue;
    return LLVMConstInt(r->i1, chosen ? *chosen != 0 : is_true, false);
}

static LLVMValueRef read_number(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_INTEGER | SPIRV_FLOAT);
    unsigned word_count = (spirv_scalar_bits(r, type) + 31) / 32, part_count = (word_count + 1) / 2;
    uint64_t *parts = spirv_allocate(r, part_count, sizeof *parts);
    for (unsigned i = 0; i < word_count; i++)
        parts[i / 2] |= (uint64_t)spirv_word(r) << (i % 2 * 32);
    const uint64_t *chosen = specialisation(r);
    LLVMValueRef bits = LLVMConstIntOfArbitraryPrecision(spirv_integers_like(r, type), chosen ? 1 : part_count,
                                                         chosen ? chosen : parts);
    return LLVMConstBitCast(bits, type);
}

static LLVMValueRef read_composite(struct spirv_reader *r)
{
    const struct spirv_type *type = r->now.type;
    spirv_result_type(r, SPIRV_COMPOSITE);
    if (spirv_remaining(r) != type->count)
        spirv_fail(r, "it has the wrong number of constituents");
    LLVMValueRef *members = spirv_allocate(r, type->count, sizeof *members);
    for (size_t i = 0; i < type->count; i++) {
        members[i] = spirv_operand_of_type(r, spirv_member(r, type, i)->llvm);
        if (!LLVMIsConstant(members[i]))
            spirv_fail(r, "%%%u is not known at build time", r->now.at[-1]);
    }
    switch (type->kind) {
    case SPIRV_VECTOR: return LLVMConstVector(members, type->count);
    case SPIRV_ARRAY: return LLVMConstArray2(type->element->llvm, members, type->count);
    default: return LLVMConstNamedStruct(type->llvm, members, type->count);
    }
}

static LLVMValueRef read_null(struct spirv_reader *r)
{
    return LLVMConstNull(spirv_result_type(r, SPIRV_SIZED));
}

static LLVMValueRef read_undefined(struct spirv_reader *r)
{
    return LLVMGetUndef(spirv_result_type(r, SPIRV_SIZED));
}

static LLVMValueRef read_sampler(struct spirv_reader *r)
{
    enum { CLK_NORMALIZED = 1, CLK_ADDRESS_STEP = 2, CLK_NEAREST = 0x10, CLK_LINEAR = 0x20 };
    uint32_t addressing = spirv_word(r), is_normalized = spirv_word(r), filter = spirv_word(r);
    if (addressing > SpvSamplerAddressingModeRepeatMirrored)
        spirv_unsupported(r, "SamplerAddressingMode", addressing);
    if (filter > SpvSamplerFilterModeLinear)
        spirv_unsupported(r, "SamplerFilterMode", filter);
    uint32_t bits = addressing * CLK_ADDRESS_STEP | (is_normalized ? CLK_NORMALIZED : 0) |
                    (filter == SpvSamplerFilterModeLinear ? CLK_LINEAR : CLK_NEAREST);
    return SPIRV_CALL(r, r->handle, "__translate_sampler_initializer", spirv_i32(r, bits));
}

static bool is_constant_operation(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpVectorShuffle:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert: return true;
    /* Conversions, arithmetic, comparisons and bit operations are numbered together. */
    default: return opcode >= SpvOpConvertFToU && opcode <= SpvOpNot;
    }
}

/* The operation's own rule does the work, and LLVM's builder folds what it makes. */
static LLVMValueRef read_operation(struct spirv_reader *r)
{
    uint32_t opcode = spirv_word(r);
    if (!is_constant_operation(opcode))
        spirv_fail(r, "opcode %u cannot make a constant", opcode);
    spirv_select_rule(r, opcode);
    return r->now.rule->read(r);
}

#define CONSTANT(op, function) SPIRV_RULE(op, function, .place = SPIRV_IN_MODULE)
#define SPECIALISABLE(op, function) SPIRV_RULE(op, function, .place = SPIRV_IN_MODULE, .variant = true)

const struct spirv_rule spirv_constant_rules[] = {
    CONSTANT(ConstantTrue, read_boolean),
    CONSTANT(ConstantFalse, read_boolean),
    CONSTANT(Constant, read_number),
    CONSTANT(ConstantComposite, read_composite),
    CONSTANT(ConstantNull, read_null),
    CONSTANT(ConstantSampler, read_sampler),
    SPECIALISABLE(SpecConstantTrue, read_boolean),
    SPECIALISABLE(SpecConstantFalse, read_boolean),
    SPECIALISABLE(SpecConstant, read_number),
    CONSTANT(SpecConstantComposite, read_composite),
    CONSTANT(SpecConstantOp, read_operation),
    SPIRV_RULE(Undef, read_undefined, .place = SPIRV_ANYWHERE),
    {},
};
