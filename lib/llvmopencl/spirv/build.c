/* Small pieces of IR that many rules build. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

LLVMValueRef spirv_i32(struct spirv_reader *r, uint32_t value)
{
    return LLVMConstInt(r->i32, value, false);
}

unsigned spirv_lanes(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef spirv_scalar_of(LLVMTypeRef type)
{
    return spirv_lanes(type) > 1 ? LLVMGetElementType(type) : type;
}

LLVMTypeRef spirv_shaped_like(LLVMTypeRef scalar, LLVMTypeRef shape)
{
    return spirv_lanes(shape) > 1 ? LLVMVectorType(scalar, spirv_lanes(shape)) : scalar;
}

bool spirv_is_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(spirv_scalar_of(type)) == LLVMIntegerTypeKind;
}

unsigned spirv_scalar_bits(struct spirv_reader *r, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(r->layout, spirv_scalar_of(type));
}

LLVMTypeRef spirv_integers_like(struct spirv_reader *r, LLVMTypeRef type)
{
    return spirv_shaped_like(LLVMIntTypeInContext(r->context, spirv_scalar_bits(r, type)), type);
}

const char *spirv_lane_suffix(struct spirv_reader *r, unsigned lanes)
{
    return lanes > 1 ? spirv_format(r, "%u", lanes) : "";
}

const char *spirv_type_name(struct spirv_reader *r, LLVMTypeRef type, bool is_signed)
{
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    static const char *const floats[] = {[2] = "half", [4] = "float", [8] = "double"};
    unsigned bits = spirv_scalar_bits(r, type);
    bool is_integer = spirv_is_integer(type);
    const char *name = bits % 8 || bits > 64 ? nullptr : is_integer ? integers[bits / 8] : floats[bits / 8];
    if (!name)
        spirv_fail(r, "%u-bit integers are not supported here", bits);
    return spirv_format(r, "%s%s%s", is_integer && !is_signed ? "u" : "", name,
                        spirv_lane_suffix(r, spirv_lanes(type)));
}

const char *spirv_rounding_suffix(struct spirv_reader *r, uint32_t mode)
{
    switch (mode) {
    case SpvFPRoundingModeRTE: return "_rte";
    case SpvFPRoundingModeRTZ: return "_rtz";
    case SpvFPRoundingModeRTP: return "_rtp";
    case SpvFPRoundingModeRTN: return "_rtn";
    default: spirv_unsupported(r, "FPRoundingMode", mode);
    }
}

LLVMValueRef spirv_lane(struct spirv_reader *r, LLVMValueRef value, unsigned lane)
{
    if (spirv_lanes(LLVMTypeOf(value)) == 1)
        return value;
    return LLVMBuildExtractElement(r->builder, value, spirv_i32(r, lane), "");
}

LLVMValueRef spirv_gather(struct spirv_reader *r, const LLVMValueRef *lanes, unsigned count)
{
    if (count == 1)
        return lanes[0];
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(lanes[0]), count));
    for (unsigned i = 0; i < count; i++)
        vector = LLVMBuildInsertElement(r->builder, vector, lanes[i], spirv_i32(r, i), "");
    return vector;
}

LLVMValueRef spirv_splat(struct spirv_reader *r, LLVMValueRef scalar, LLVMTypeRef shape)
{
    LLVMValueRef lanes[SPIRV_MAX_LANES];
    for (unsigned i = 0; i < SPIRV_MAX_LANES; i++)
        lanes[i] = scalar;
    return spirv_gather(r, lanes, spirv_lanes(shape));
}

LLVMValueRef spirv_resize(struct spirv_reader *r, LLVMValueRef integers, LLVMTypeRef type, bool is_signed)
{
    if (spirv_lanes(LLVMTypeOf(integers)) != spirv_lanes(type))
        spirv_fail(r, "an operand has the wrong number of components");
    return LLVMBuildIntCast2(r->builder, integers, type, is_signed, "");
}

LLVMValueRef spirv_is_nonzero(struct spirv_reader *r, LLVMValueRef integer)
{
    return LLVMBuildICmp(r->builder, LLVMIntNE, integer, LLVMConstNull(LLVMTypeOf(integer)), "");
}

LLVMValueRef spirv_to_space(struct spirv_reader *r, LLVMValueRef pointer, enum weft_address_space space)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(r->context, space);
    if (LLVMIsAConstantPointerNull(pointer))
        return LLVMConstNull(type);
    return LLVMBuildPointerCast(r->builder, pointer, type, "");
}

LLVMValueRef spirv_variable(struct spirv_reader *r, LLVMTypeRef type)
{
    LLVMBasicBlockRef block = LLVMGetInsertBlock(r->builder);
    LLVMPositionBuilder(r->builder, r->prologue, LLVMGetFirstInstruction(r->prologue));
    LLVMValueRef variable = LLVMBuildAlloca(r->builder, type, "");
    LLVMPositionBuilderAtEnd(r->builder, block);
    spirv_set_location(r, r->location);
    return variable;
}

LLVMValueRef spirv_constant_data(struct spirv_reader *r, LLVMValueRef contents)
{
    LLVMValueRef data = LLVMAddGlobalInAddressSpace(r->module, LLVMTypeOf(contents), "spirv.data", WEFT_SPACE_CONSTANT);
    LLVMSetLinkage(data, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(data, true);
    LLVMSetInitializer(data, contents);
    return data;
}

LLVMValueRef spirv_in_memory(struct spirv_reader *r, LLVMValueRef value)
{
    LLVMValueRef variable = spirv_variable(r, LLVMTypeOf(value));
    LLVMBuildStore(r->builder, value, variable);
    return variable;
}

LLVMAttributeRef spirv_attribute(struct spirv_reader *r, const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(r->context, LLVMGetEnumAttributeKindForName(name, strlen(name)), value);
}

LLVMAttributeRef spirv_type_attribute(struct spirv_reader *r, const char *name, LLVMTypeRef type)
{
    return LLVMCreateTypeAttribute(r->context, LLVMGetEnumAttributeKindForName(name, strlen(name)), type);
}

LLVMValueRef spirv_text(struct spirv_reader *r, const char *text)
{
    return LLVMMetadataAsValue(r->context, LLVMMDStringInContext2(r->context, text, strlen(text)));
}

LLVMMetadataRef spirv_node(struct spirv_reader *r, const LLVMValueRef *items, size_t count)
{
    LLVMMetadataRef *operands = spirv_allocate(r, count, sizeof *operands);
    for (size_t i = 0; i < count; i++)
        operands[i] = LLVMValueAsMetadata(items[i]);
    return LLVMMDNodeInContext2(r->context, operands, count);
}

void spirv_attach(struct spirv_reader *r, LLVMValueRef value, const char *kind, LLVMMetadataRef node)
{
    unsigned id = LLVMGetMDKindIDInContext(r->context, kind, strlen(kind));
    if (LLVMIsAInstruction(value))
        LLVMSetMetadata(value, id, LLVMMetadataAsValue(r->context, node));
    else
        LLVMGlobalSetMetadata(value, id, node);
}
