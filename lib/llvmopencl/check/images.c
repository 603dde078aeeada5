/* watch-images: checks coordinates where no sampler gives a meaning to those outside the image. The library never
 * touches memory outside one, so such an access only has to be reported. */
#include "llvmopencl/check/parts.h"

#include "common/image.h"

#define PIXEL_FUNCTION "__weft_check_pixel"

/* The parameters of the functions in builtins/image/sample.h and store.h, and the bits of their `axes`. */
enum { IMAGE = 0, WRITE_AT = 2, SAMPLER = 2, READ_AT = 3, AXES = 4 };
enum { AXIS_Y = 1, AXIS_Z = 2 };
enum { PIXEL_IMAGE, PIXEL_COORDINATE, PIXEL_LIMIT, PIXEL_KIND };

static LLVMValueRef build_has_bits(LLVMValueRef value, int64_t bits)
{
    return LLVMBuildIsNotNull(ir.builder, build_binary(LLVMAnd, value, constant_like(value, bits)), "");
}

static LLVMValueRef build_pixel_index(LLVMValueRef coordinate, LLVMValueRef limit, LLVMValueRef sampler)
{
    if (kind_of(coordinate) == LLVMIntegerTypeKind)
        return coordinate;
    LLVMTypeRef real = LLVMTypeOf(coordinate);
    LLVMValueRef end = LLVMBuildSIToFP(ir.builder, limit, real, "");
    coordinate = build_select(build_has_bits(sampler, WEFT_SAMPLER_NORMALIZED), build_binary(LLVMFMul, coordinate, end),
                              coordinate);
    LLVMValueRef whole = build_simple_intrinsic("llvm.floor", coordinate, nullptr);
    whole = build_intrinsic("llvm.fptosi.sat", (LLVMTypeRef[]){ir.i32, real}, 2, &whole, 1);
    /* A filter is commonly asked for the very edge. */
    LLVMValueRef is_at_edge = build_binary(LLVMAnd, build_has_bits(sampler, WEFT_SAMPLER_FILTER_LINEAR),
                                           LLVMBuildFCmp(ir.builder, LLVMRealOEQ, coordinate, end, ""));
    return build_select(is_at_edge, constant(ir.i32, 0), whole);
}

static void watch_call(LLVMValueRef call, bool writes)
{
    static const uint32_t axis_kinds[] = {0, WEFT_SITE_AXIS_Y, WEFT_SITE_AXIS_Z};
    build_before(call);
    LLVMValueRef sampler = writes ? constant(ir.i32, WEFT_SAMPLER_ADDRESS_NONE) : operand(call, SAMPLER);
    LLVMValueRef axes = LLVMGetNumArgOperands(call) > AXES ? operand(call, AXES) : constant(ir.i32, AXIS_Y | AXIS_Z);
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef limit = build_load(
            ir.i32, build_constant_offset(operand(call, IMAGE), offsetof(struct weft_image, width) + 4 * axis));
        LLVMValueRef at =
            LLVMBuildExtractElement(ir.builder, operand(call, writes ? WRITE_AT : READ_AT), constant(ir.i32, axis), "");
        LLVMValueRef matters = LLVMBuildNot(ir.builder, build_has_bits(sampler, WEFT_SAMPLER_ADDRESS_MASK), "");
        if (axis)
            matters = build_binary(LLVMAnd, matters, build_has_bits(axes, axis == 1 ? AXIS_Y : AXIS_Z));
        at = build_select(matters, build_pixel_index(at, limit, sampler), constant(ir.i32, 0));
        LLVMValueRef operands[] = {
            operand(call, IMAGE), build_resize(at, ir.i64, true),
            build_number(build_select(matters, limit, constant(ir.i32, 1))),
            constant(ir.i32, WEFT_SITE_IMAGE | axis_kinds[axis] | (writes ? WEFT_SITE_WRITES : 0))};
        build_named_call(PIXEL_FUNCTION, nullptr, false, operands, 4);
    }
}

bool watch_images(void)
{
    if (!is_assumed(WEFT_CHECK_BOUNDS))
        return true;
    FOR_EACH_FUNCTION (function, ir.unit->module) {
        bool writes = starts_with(name_of(function), "__weft_late_write_");
        if (!writes && !starts_with(name_of(function), "__weft_late_read_") &&
            !starts_with(name_of(function), "__weft_late_sample_"))
            continue;
        struct weft_list calls = users_of(function);
        FOR_EACH (LLVMValueRef, call, calls)
            if (!starts_with(name_of(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))), "__weft_late_"))
                watch_call(call, writes);
    }
    return true;
}

void check_pixels(struct sites *sites)
{
    struct weft_list calls = calls_of(PIXEL_FUNCTION);
    FOR_EACH (LLVMValueRef, call, calls) {
        int64_t offset;
        int index = argument_at(operand(call, PIXEL_IMAGE), &offset);
        struct place place = {operand(call, PIXEL_COORDINATE), operand(call, PIXEL_LIMIT),
                              index < 0 ? make_name("captured image", "", 0)
                                        : constant(ir.i64, WEFT_NAME_FIRST_ARGUMENT + index)};
        struct site site = {call, .kind = LLVMConstIntGetZExtValue(operand(call, PIXEL_KIND))};
        build_before(call);
        build_check(nullptr, place, constant(ir.i64, 1), make_sites(sites, &site, 1));
        LLVMInstructionEraseFromParent(call);
    }
    drop_settled_checks();
}
