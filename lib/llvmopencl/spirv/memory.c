/* Loads, stores, copies and pointer arithmetic. */
#include "llvmopencl/spirv/reader.h"

struct access {
    unsigned alignment;
    bool is_volatile;
};

/* Takes one optional set of memory operands. */
static struct access take_access(struct spirv_reader *r, unsigned natural_alignment)
{
    const uint32_t hints_with_ids = SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask;
    const uint32_t known =
        SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask | hints_with_ids;
    uint32_t mask = spirv_more(r) ? spirv_word(r) : 0;
    if (mask & ~known)
        spirv_fail(r, "memory operands %#x are not supported", mask & ~known);
    uint32_t alignment = mask & SpvMemoryAccessAlignedMask ? spirv_word(r) : 0;
    if (alignment & (alignment - 1))
        spirv_fail(r, "%u is not an alignment", alignment);
    for (int i = __builtin_popcount(mask & hints_with_ids); i > 0; i--)
        spirv_id(r);
    return (struct access){alignment ? alignment : natural_alignment, mask & SpvMemoryAccessVolatileMask};
}

static LLVMValueRef describe_access(struct spirv_reader *r, LLVMValueRef instruction, struct spirv_value pointer,
                                    LLVMTypeRef type)
{
    struct access access = take_access(r, LLVMABIAlignmentOfType(r->layout, type));
    LLVMSetAlignment(instruction, access.alignment);
    LLVMSetVolatile(instruction, access.is_volatile || pointer.is_volatile);
    return instruction;
}

/* The pointee's type is not compared: since LLVM's pointers lost theirs, producers only guess it. */
static LLVMValueRef read_load(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_SIZED);
    struct spirv_value pointer = spirv_operand(r, SPIRV_POINTER);
    return describe_access(r, LLVMBuildLoad2(r->builder, type, pointer.origin, ""), pointer, type);
}

static LLVMValueRef read_store(struct spirv_reader *r)
{
    struct spirv_value pointer = spirv_operand(r, SPIRV_POINTER), object = spirv_operand(r, SPIRV_SIZED);
    return describe_access(r, LLVMBuildStore(r->builder, object.llvm, pointer.origin), pointer, object.type->llvm);
}

static LLVMValueRef read_copy(struct spirv_reader *r)
{
    struct spirv_value target = spirv_operand(r, SPIRV_POINTER), source = spirv_operand(r, SPIRV_POINTER);
    const struct spirv_type *type =
        r->now.opcode == SpvOpCopyMemory ? spirv_pointee(r, target.type, SPIRV_SIZED) : nullptr;
    LLVMValueRef size = type ? LLVMConstInt(r->i64, type->size, false) : spirv_integer_operand(r, r->i64);
    unsigned natural_alignment = type ? LLVMABIAlignmentOfType(r->layout, type->llvm) : 1;
    struct access to = take_access(r, natural_alignment);
    struct access from = spirv_more(r) ? take_access(r, natural_alignment) : to;
    LLVMValueRef copy = LLVMBuildMemCpy(r->builder, target.origin, to.alignment, source.origin, from.alignment, size);
    bool is_volatile = to.is_volatile || from.is_volatile || target.is_volatile || source.is_volatile;
    LLVMSetOperand(copy, 3, LLVMConstInt(r->i1, is_volatile, false));
    return nullptr;
}

enum { CHAIN_IN_BOUNDS = 1, CHAIN_HAS_ELEMENT = 2 };

static LLVMValueRef take_index(struct spirv_reader *r)
{
    return spirv_resize(r, spirv_operand(r, SPIRV_INTEGER).llvm, r->i64, true);
}

static LLVMValueRef read_access_chain(struct spirv_reader *r)
{
    struct spirv_value base = spirv_operand(r, SPIRV_POINTER);
    const struct spirv_type *pointee = spirv_pointee(r, base.type, SPIRV_SIZED), *type = pointee;
    LLVMValueRef *indices = spirv_allocate(r, spirv_remaining(r) + 1, sizeof *indices);
    unsigned count = 0;
    indices[count++] = r->now.rule->variant & CHAIN_HAS_ELEMENT ? take_index(r) : LLVMConstNull(r->i64);
    while (spirv_more(r)) {
        spirv_expect(r, type, SPIRV_COMPOSITE, "what is indexed");
        if (type->kind == SPIRV_STRUCT) {
            uint64_t member = spirv_constant_operand(r);
            type = spirv_member(r, type, member);
            indices[count++] = spirv_i32(r, member);
        } else {
            if (type->kind == SPIRV_VECTOR && spirv_scalar_bits(r, type->llvm) != type->element->size * 8)
                spirv_fail(r, "the components of this vector have no addresses");
            type = type->element;
            indices[count++] = take_index(r);
        }
    }
    LLVMGEPNoWrapFlags flags = r->now.rule->variant & CHAIN_IN_BOUNDS ? LLVMGEPFlagInBounds : 0;
    spirv_define_pointer(r,
                         LLVMBuildGEPWithNoWrapFlags(r->builder, pointee->llvm, base.origin, indices, count, "", flags),
                         base.is_volatile);
    return nullptr;
}

static LLVMValueRef read_pointer_comparison(struct spirv_reader *r)
{
    LLVMValueRef left = spirv_operand(r, SPIRV_POINTER).llvm;
    return LLVMBuildICmp(r->builder, r->now.rule->variant, left, spirv_operand_of_type(r, LLVMTypeOf(left)), "");
}

static LLVMValueRef read_pointer_difference(struct spirv_reader *r)
{
    struct spirv_value left = spirv_operand(r, SPIRV_POINTER);
    LLVMValueRef right = spirv_operand_of_type(r, left.type->llvm);
    LLVMTypeRef pointee = spirv_pointee(r, left.type, SPIRV_SIZED)->llvm;
    return spirv_resize(r, LLVMBuildPtrDiff2(r->builder, pointee, left.llvm, right, ""),
                        spirv_result_type(r, SPIRV_INTEGER), true);
}

static LLVMValueRef read_size_of(struct spirv_reader *r)
{
    uint64_t size = spirv_pointee(r, spirv_operand(r, SPIRV_POINTER).type, SPIRV_SIZED)->size;
    return spirv_resize(r, LLVMConstInt(r->i64, size, false), spirv_result_type(r, SPIRV_INTEGER), false);
}

const struct spirv_rule spirv_memory_rules[] = {
    SPIRV_RULE(Load, read_load),
    SPIRV_RULE(Store, read_store),
    SPIRV_RULE(CopyMemory, read_copy),
    SPIRV_RULE(CopyMemorySized, read_copy),
    SPIRV_RULE(AccessChain, read_access_chain),
    SPIRV_RULE(InBoundsAccessChain, read_access_chain, .variant = CHAIN_IN_BOUNDS),
    SPIRV_RULE(PtrAccessChain, read_access_chain, .variant = CHAIN_HAS_ELEMENT),
    SPIRV_RULE(InBoundsPtrAccessChain, read_access_chain, .variant = CHAIN_IN_BOUNDS | CHAIN_HAS_ELEMENT),
    SPIRV_RULE(PtrEqual, read_pointer_comparison, .variant = LLVMIntEQ),
    SPIRV_RULE(PtrNotEqual, read_pointer_comparison, .variant = LLVMIntNE),
    SPIRV_RULE(PtrDiff, read_pointer_difference),
    SPIRV_RULE(SizeOf, read_size_of, .place = SPIRV_ANYWHERE),
    /* SPIR-V may mark part of a variable, and LLVM only the whole. Without marks a variable just lives longer. */
    SPIRV_RULE(LifetimeStart, spirv_skip),
    SPIRV_RULE(LifetimeStop, spirv_skip),
    {},
};
