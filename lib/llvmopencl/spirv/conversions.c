/* Conversions between numbers, and casts of pointers. */
#include "llvmopencl/spirv/reader.h"

enum { FROM_FLOAT = 1, FROM_SIGNED = 2, TO_FLOAT = 4, TO_SIGNED = 8, SATURATES = 16 };

static LLVMValueRef read_conversion(struct spirv_reader *r)
{
    int variant = r->now.rule->variant;
    bool from_float = variant & FROM_FLOAT, to_float = variant & TO_FLOAT;
    LLVMTypeRef type = spirv_result_type(r, to_float ? SPIRV_FLOATS : SPIRV_INTEGERS);
    LLVMValueRef value = spirv_operand(r, from_float ? SPIRV_FLOATS : SPIRV_INTEGERS | SPIRV_BOOLS).llvm;
    if (spirv_lanes(LLVMTypeOf(value)) != spirv_lanes(type))
        spirv_fail(r, "the operand has the wrong number of components");

    const struct spirv_decorations *decorations = &r->now.result->decorations;
    bool saturates = !to_float && ((variant & SATURATES) || (decorations->marks & SPIRV_MARK_SATURATED));
    bool rounds = decorations->rounding && (from_float || to_float);
    if (saturates || rounds) {
        const char *name =
            spirv_format(r, "convert_%s%s%s", spirv_type_name(r, type, variant & TO_SIGNED), saturates ? "_sat" : "",
                         rounds ? spirv_rounding_suffix(r, *decorations->rounding) : "");
        return SPIRV_BUILT_IN(r, type, name, {.value = value, .is_unsigned = !(variant & FROM_SIGNED)});
    }
    if (from_float && to_float)
        return LLVMBuildFPCast(r->builder, value, type, "");
    if (from_float)
        return LLVMBuildCast(r->builder, variant & TO_SIGNED ? LLVMFPToSI : LLVMFPToUI, value, type, "");
    if (to_float)
        return LLVMBuildCast(r->builder, variant & FROM_SIGNED ? LLVMSIToFP : LLVMUIToFP, value, type, "");
    return spirv_resize(r, value, type, variant & FROM_SIGNED);
}

static LLVMValueRef read_pointer_to_integer(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_INTEGER);
    return LLVMBuildPtrToInt(r->builder, spirv_operand(r, SPIRV_POINTER).llvm, type, "");
}

static LLVMValueRef read_integer_to_pointer(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_POINTER);
    return LLVMBuildIntToPtr(r->builder, spirv_operand(r, SPIRV_INTEGER).llvm, type, "");
}

static LLVMValueRef cast_pointer(struct spirv_reader *r, struct spirv_value pointer)
{
    unsigned space = LLVMGetPointerAddressSpace(spirv_result_type(r, SPIRV_POINTER));
    /* A cast from the generic space tells where the pointer is. Any other keeps what was known. */
    bool was_unknown = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer.origin)) == WEFT_SPACE_GENERIC;
    spirv_define_pointer(r, was_unknown ? spirv_to_space(r, pointer.origin, space) : pointer.origin,
                         pointer.is_volatile);
    return nullptr;
}

static LLVMValueRef read_pointer_cast(struct spirv_reader *r)
{
    return cast_pointer(r, spirv_operand(r, SPIRV_POINTER));
}

static LLVMValueRef read_checked_cast(struct spirv_reader *r)
{
    static const char *const functions[WEFT_SPACE_GENERIC + 1] = {
        [WEFT_SPACE_PRIVATE] = "__to_private", [WEFT_SPACE_GLOBAL] = "__to_global", [WEFT_SPACE_LOCAL] = "__to_local"};
    LLVMValueRef pointer = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    uint32_t storage_class = spirv_word(r);
    enum weft_address_space space = spirv_address_space(r, storage_class);
    if (!functions[space])
        spirv_unsupported(r, "StorageClass", storage_class);
    return SPIRV_CALL(r, LLVMPointerTypeInContext(r->context, space), functions[space], pointer);
}

/* CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE are in the order of SPIR-V's bits. */
static LLVMValueRef read_pointer_semantics(struct spirv_reader *r)
{
    LLVMValueRef pointer = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    LLVMValueRef flags = SPIRV_BUILT_IN(r, r->i32, "get_fence", {.value = pointer, .pointee = r->void_type});
    return LLVMBuildShl(r->builder, flags, spirv_i32(r, SpvMemorySemanticsWorkgroupMemoryShift), "");
}

static LLVMValueRef read_bitcast(struct spirv_reader *r)
{
    const unsigned kinds = SPIRV_NUMBERS | SPIRV_BOOLS | SPIRV_POINTER;
    struct spirv_value from = spirv_operand(r, SPIRV_SIZED);
    const struct spirv_type *to = r->now.type;
    if (from.type->kind == SPIRV_POINTER && to->kind == SPIRV_POINTER)
        return cast_pointer(r, from);
    if (from.type->llvm == to->llvm)
        return from.llvm;
    spirv_expect(r, from.type, kinds, "the operand");
    if (LLVMSizeOfTypeInBits(r->layout, from.type->llvm) !=
        LLVMSizeOfTypeInBits(r->layout, spirv_result_type(r, kinds)))
        spirv_fail(r, "the operand and the result differ in size");
    if (to->kind == SPIRV_POINTER)
        return LLVMBuildIntToPtr(r->builder, LLVMBuildBitCast(r->builder, from.llvm, r->i64, ""), to->llvm, "");
    if (from.type->kind == SPIRV_POINTER)
        from.llvm = LLVMBuildPtrToInt(r->builder, from.llvm, r->i64, "");
    return LLVMBuildBitCast(r->builder, from.llvm, to->llvm, "");
}

const struct spirv_rule spirv_conversion_rules[] = {
    SPIRV_RULE(ConvertFToU, read_conversion, .variant = FROM_FLOAT),
    SPIRV_RULE(ConvertFToS, read_conversion, .variant = FROM_FLOAT | TO_SIGNED),
    SPIRV_RULE(ConvertUToF, read_conversion, .variant = TO_FLOAT),
    SPIRV_RULE(ConvertSToF, read_conversion, .variant = FROM_SIGNED | TO_FLOAT),
    SPIRV_RULE(UConvert, read_conversion),
    SPIRV_RULE(SConvert, read_conversion, .variant = FROM_SIGNED | TO_SIGNED),
    SPIRV_RULE(FConvert, read_conversion, .variant = FROM_FLOAT | TO_FLOAT),
    SPIRV_RULE(SatConvertSToU, read_conversion, .variant = FROM_SIGNED | SATURATES),
    SPIRV_RULE(SatConvertUToS, read_conversion, .variant = TO_SIGNED | SATURATES),
    SPIRV_RULE(ConvertPtrToU, read_pointer_to_integer),
    SPIRV_RULE(ConvertUToPtr, read_integer_to_pointer),
    SPIRV_RULE(PtrCastToGeneric, read_pointer_cast),
    SPIRV_RULE(GenericCastToPtr, read_pointer_cast),
    SPIRV_RULE(GenericCastToPtrExplicit, read_checked_cast),
    SPIRV_RULE(GenericPtrMemSemantics, read_pointer_semantics),
    SPIRV_RULE(Bitcast, read_bitcast),
    {},
};
