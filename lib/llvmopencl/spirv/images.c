/* Reading, writing and querying images. */
#include "llvmopencl/spirv/reader.h"

/* SPIR-V numbers channel orders and types from 0, in OpenCL's order. */
#define FIRST_CHANNEL_ORDER 0x10B0
#define FIRST_CHANNEL_TYPE 0x10D0

struct spirv_argument spirv_image_argument(struct spirv_reader *r, struct spirv_value image)
{
    static const char *const accesses[] = {"ro", "wo", "rw"};
    return (struct spirv_argument)SPIRV_NAMED(
        image.llvm, spirv_format(r, "ocl_%s_%s", image.type->name, accesses[image.type->access]));
}

static LLVMValueRef read_sampled_image(struct spirv_reader *r)
{
    LLVMValueRef pair = LLVMGetUndef(spirv_result_type(r, SPIRV_SAMPLED_IMAGE));
    pair = LLVMBuildInsertValue(r->builder, pair, spirv_operand_of_type(r, r->now.type->element->llvm), 0, "");
    return LLVMBuildInsertValue(r->builder, pair, spirv_operand(r, SPIRV_SAMPLER).llvm, 1, "");
}

static struct spirv_value image_of(struct spirv_reader *r, struct spirv_value sampled)
{
    return (struct spirv_value){.llvm = LLVMBuildExtractValue(r->builder, sampled.llvm, 0, ""),
                                .type = sampled.type->element};
}

static LLVMValueRef read_image_of(struct spirv_reader *r)
{
    return image_of(r, spirv_operand(r, SPIRV_SAMPLED_IMAGE)).llvm;
}

/* OpenCL C takes 1, 2 or 4 coordinates; SPIR-V any number that is enough. */
static struct spirv_argument take_coordinates(struct spirv_reader *r, const struct spirv_type *image, unsigned kinds)
{
    LLVMValueRef given = spirv_operand(r, kinds).llvm;
    LLVMTypeRef type = LLVMTypeOf(given);
    unsigned needed = image->image.dimensions + image->image.is_arrayed, passed = needed == 3 ? 4 : needed;
    if (spirv_lanes(type) < needed || spirv_scalar_bits(r, type) != 32)
        spirv_fail(r, "the coordinates have the wrong type");
    if (spirv_lanes(type) == passed)
        return (struct spirv_argument)SPIRV_SIGNED(given);
    LLVMValueRef lanes[4];
    for (unsigned i = 0; i < passed; i++)
        lanes[i] = i < needed ? spirv_lane(r, given, i) : LLVMConstNull(spirv_scalar_of(type));
    return (struct spirv_argument)SPIRV_SIGNED(spirv_gather(r, lanes, passed));
}

static void take_level(struct spirv_reader *r)
{
    LLVMValueRef level = spirv_operand(r, SPIRV_INTEGER | SPIRV_FLOAT).llvm;
    if (!LLVMIsNull(level))
        spirv_fail(r, "mipmap levels are not supported");
}

/* Returns the suffix of the function for texels of this type, or null if the image's format decides their sign. */
static const char *take_image_operands(struct spirv_reader *r, LLVMTypeRef texel)
{
    const uint32_t known = SpvImageOperandsLodMask | SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                           SpvImageOperandsNontemporalMask;
    uint32_t mask = spirv_more(r) ? spirv_word(r) : 0;
    if (mask & ~known)
        spirv_fail(r, "image operands %#x are not supported", mask & ~known);
    if (mask & SpvImageOperandsLodMask)
        take_level(r);
    unsigned bits = spirv_scalar_bits(r, texel);
    if (bits != 32 && (bits != 16 || spirv_is_integer(texel)))
        spirv_fail(r, "the texel has the wrong type");
    if (!spirv_is_integer(texel))
        return bits == 16 ? "h" : "f";
    return mask & SpvImageOperandsZeroExtendMask ? "ui" : mask & SpvImageOperandsSignExtendMask ? "i" : nullptr;
}

static LLVMValueRef read_texel(struct spirv_reader *r)
{
    LLVMTypeRef type = spirv_result_type(r, SPIRV_NUMBERS), scalar = spirv_scalar_of(type);
    bool is_sampled = r->now.opcode == SpvOpImageSampleExplicitLod;
    struct spirv_value source = spirv_operand(r, is_sampled ? SPIRV_SAMPLED_IMAGE : SPIRV_IMAGE);
    struct spirv_value image = is_sampled ? image_of(r, source) : source;
    struct spirv_argument arguments[3] = {spirv_image_argument(r, image)};
    size_t count = 1;
    if (is_sampled)
        arguments[count++] =
            (struct spirv_argument)SPIRV_NAMED(LLVMBuildExtractValue(r->builder, source.llvm, 1, ""), "ocl_sampler");
    arguments[count++] = take_coordinates(r, image.type, is_sampled ? SPIRV_NUMBERS : SPIRV_INTEGERS);
    const char *suffix = take_image_operands(r, type);
    const char *name = spirv_format(r, "read_image%s", suffix ? suffix : "i"); /* Either one extends by the format. */
    if (image.type->image.is_depth)
        return spirv_splat(r, spirv_built_in(r, scalar, name, arguments, count), type);
    LLVMValueRef texel = spirv_built_in(r, LLVMVectorType(scalar, 4), name, arguments, count);
    return spirv_lanes(type) == 1 ? spirv_lane(r, texel, 0) : texel;
}

static LLVMValueRef write_texel(struct spirv_reader *r)
{
    struct spirv_value image = spirv_operand(r, SPIRV_IMAGE);
    struct spirv_argument coordinates = take_coordinates(r, image.type, SPIRV_INTEGERS);
    LLVMValueRef texel = spirv_operand(r, SPIRV_NUMBERS).llvm;
    const char *suffix = take_image_operands(r, LLVMTypeOf(texel));
    if (image.type->image.is_depth)
        texel = spirv_lane(r, texel, 0);
    const char *name = suffix ? spirv_format(r, "write_image%s", suffix) : "__write_image_integers";
    return SPIRV_BUILT_IN(r, r->void_type, name, spirv_image_argument(r, image), coordinates,
                          {.value = texel, .is_unsigned = suffix && *suffix == 'u'});
}

static LLVMValueRef read_size(struct spirv_reader *r)
{
    static const char *const extents[] = {"get_image_width", "get_image_height", "get_image_depth"};
    LLVMTypeRef scalar = spirv_scalar_of(spirv_result_type(r, SPIRV_INTEGERS));
    struct spirv_value image = spirv_operand(r, SPIRV_IMAGE);
    if (r->now.opcode == SpvOpImageQuerySizeLod)
        take_level(r);
    struct spirv_argument argument = spirv_image_argument(r, image);
    LLVMValueRef sizes[3];
    unsigned count = 0;
    for (; count < image.type->image.dimensions; count++)
        sizes[count] = spirv_resize(r, SPIRV_BUILT_IN(r, r->i32, extents[count], argument), scalar, false);
    if (image.type->image.is_arrayed)
        sizes[count++] = spirv_resize(r, SPIRV_BUILT_IN(r, r->i64, "get_image_array_size", argument), scalar, false);
    return spirv_gather(r, sizes, count);
}

static LLVMValueRef read_format(struct spirv_reader *r)
{
    struct spirv_argument image = spirv_image_argument(r, spirv_operand(r, SPIRV_IMAGE));
    LLVMValueRef value = SPIRV_BUILT_IN(r, r->i32, r->now.rule->name, image);
    return spirv_resize(r, LLVMBuildSub(r->builder, value, spirv_i32(r, r->now.rule->variant), ""),
                        spirv_result_type(r, SPIRV_INTEGER), false);
}

/* Every image has one level and one sample. */
static LLVMValueRef read_count(struct spirv_reader *r)
{
    spirv_operand(r, SPIRV_IMAGE);
    return LLVMConstInt(spirv_result_type(r, SPIRV_INTEGER), 1, false);
}

const struct spirv_rule spirv_image_rules[] = {
    SPIRV_RULE(SampledImage, read_sampled_image),
    SPIRV_RULE(Image, read_image_of),
    SPIRV_RULE(ImageSampleExplicitLod, read_texel),
    SPIRV_RULE(ImageRead, read_texel),
    SPIRV_RULE(ImageFetch, read_texel),
    SPIRV_RULE(ImageWrite, write_texel),
    SPIRV_RULE(ImageQuerySize, read_size),
    SPIRV_RULE(ImageQuerySizeLod, read_size),
    SPIRV_RULE(ImageQueryOrder, read_format, .name = "get_image_channel_order", .variant = FIRST_CHANNEL_ORDER),
    SPIRV_RULE(ImageQueryFormat, read_format, .name = "get_image_channel_data_type", .variant = FIRST_CHANNEL_TYPE),
    SPIRV_RULE(ImageQueryLevels, read_count),
    SPIRV_RULE(ImageQuerySamples, read_count),
    {},
};
