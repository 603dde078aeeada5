#include "llvmopencl/workgroup/addresses.h"

#include "llvmopencl/workgroup/aliases.h"

static bool is_varying_step(struct weft_widener *w, LLVMValueRef pointer)
{
    return opcode_of(pointer) == LLVMGetElementPtr && shape_of(w->shapes, pointer).is_varying;
}

/* Leaves out the extension of a 32-bit index wherever that gives the same address. */
static LLVMValueRef build_index(struct weft_widener *w, LLVMValueRef index, unsigned copy, bool is_narrow)
{
    LLVMOpcode opcode = opcode_of(index);
    if (is_narrow && (opcode == LLVMSExt || opcode == LLVMZExt))
        return build_resize(vector_of(w, operand(index, 0), copy), wide_type(w, ir.i32), opcode == LLVMSExt);
    return build_resize(vector_of(w, index, copy), wide_type(w, is_narrow ? ir.i32 : ir.i64), true);
}

static bool extends_signed_int(LLVMValueRef index)
{
    struct weft_narrow_index narrow = read_narrow_index(index);
    return narrow.scale == 1 && !narrow.offset && bits_of(narrow.value) < 32U + narrow.is_signed;
}

/* Splits an index that extends `varying + uniform`. Accesses that differ only in the second then share the work of
 * taking the first apart. */
static bool split_sum(struct weft_widener *w, LLVMValueRef index, LLVMValueRef *varying, LLVMValueRef *uniform)
{
    LLVMValueRef sum = read_narrow_index(index).value;
    if (!extends_signed_int(index) || bits_of(sum) != 32 || opcode_of(sum) != LLVMAdd || !LLVMGetNSW(sum))
        return false;
    bool is_first = is_uniform_in_row(shape_of(w->shapes, operand(sum, 0)));
    *varying = operand(sum, is_first);
    *uniform = operand(sum, !is_first);
    return is_uniform_in_row(shape_of(w->shapes, *uniform));
}

/* Such as a strided value times a uniform one. */
static bool changes_evenly(const struct weft_shapes *shapes, LLVMValueRef value, unsigned depth)
{
    if (!shape_of(shapes, value).is_varying)
        return true;
    LLVMOpcode opcode = depth && bits_of(value) >= 32 ? opcode_of(value) : 0;
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return bits_of(operand(value, 0)) >= 32 && changes_evenly(shapes, operand(value, 0), depth - 1);
    bool adds = opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
    bool scales =
        ((opcode == LLVMMul || opcode == LLVMShl) && is_uniform_in_row(shape_of(shapes, operand(value, 1)))) ||
        (opcode == LLVMMul && is_uniform_in_row(shape_of(shapes, operand(value, 0))));
    return (adds || scales) && changes_evenly(shapes, operand(value, 0), depth - 1) &&
           changes_evenly(shapes, operand(value, 1), depth - 1);
}

struct weft_addresses read_addresses(struct weft_widener *w, LLVMValueRef access, unsigned copy)
{
    unsigned row = copy / w->tile.parts;
    LLVMValueRef pointer = accessed_pointer(access), uniform_bytes = constant(ir.i64, 0);
    bool is_small = is_assumed(WEFT_ASSUME_SMALL_BUFFERS) || space_of(pointer) == WEFT_SPACE_LOCAL;
    struct weft_list varying = {};
    int64_t offset = 0, scales = 8;
    for (; is_varying_step(w, pointer); pointer = operand(pointer, 0)) {
        struct weft_term *terms;
        unsigned count = read_terms(pointer, &terms, &offset);
        is_small &= LLVMIsInBounds(pointer);
        for (unsigned i = 0; i < count; i++) {
            if (!is_uniform_in_row(shape_of(w->shapes, terms[i].index))) {
                weft_list_add(&varying, &terms[i]);
                scales |= terms[i].scale;
                continue;
            }
            LLVMValueRef index = long_base_of(w, terms[i].index, row);
            uniform_bytes =
                build_binary(LLVMAdd, build_binary(LLVMMul, index, constant(ir.i64, terms[i].scale)), uniform_bytes);
        }
    }
    struct weft_shape root = shape_of(w->shapes, pointer);
    struct weft_addresses addresses = {.stride = root.stride, .scale = scales & -scales};
    offset += root.stride * (copy % w->tile.parts) * w->tile.lanes;
    addresses.base = root.is_varying ? vector_of(w, pointer, copy) : base_of(w, pointer, row);
    addresses.base = build_constant_offset(build_offset(addresses.base, uniform_bytes), offset);

    /* Each step within a small buffer is below 2^31 bytes. */
    bool is_narrow = is_small && varying.count <= addresses.scale && !root.stride;
    const struct weft_term *only = varying.count == 1 ? varying.items[0] : nullptr;
    if (only && only->scale == addresses.scale && (!root.stride || is_marked_private(access)))
        is_narrow |= extends_signed_int(only->index);
    enum { SEARCH_DEPTH = 6 };
    addresses.has_even_index = only && !root.stride && changes_evenly(w->shapes, only->index, SEARCH_DEPTH);
    LLVMValueRef rest, addend;
    if (only && only->scale == addresses.scale && !root.stride && split_sum(w, only->index, &rest, &addend)) {
        LLVMValueRef bytes = build_binary(LLVMMul, long_base_of(w, addend, row), constant(ir.i64, only->scale));
        addresses.base = build_offset(addresses.base, bytes);
        addresses.index = vector_of(w, rest, copy);
        return addresses;
    }
    FOR_EACH (struct weft_term *, term, varying) {
        LLVMValueRef index = build_index(w, term->index, copy, is_narrow);
        LLVMValueRef factor = constant(is_narrow ? ir.i32 : ir.i64, term->scale / addresses.scale);
        if (term->scale != addresses.scale)
            index = build_binary(LLVMMul, index, build_splat(w, factor));
        addresses.index = addresses.index ? build_binary(LLVMAdd, addresses.index, index) : index;
    }
    return addresses;
}

struct exchange {
    LLVMValueRef rising, gap;
    bool is_signed;
    int64_t offset;
};

static bool find_exchange(const struct weft_shapes *shapes, LLVMValueRef access, struct exchange *exchange)
{
    LLVMValueRef pointer = accessed_pointer(access);
    struct weft_term *terms;
    exchange->offset = 0;
    if (opcode_of(pointer) != LLVMGetElementPtr || !shape_of(shapes, pointer).is_varying ||
        !is_uniform_in_row(shape_of(shapes, operand(pointer, 0))) ||
        read_terms(pointer, &terms, &exchange->offset) != 1 || terms->scale != (int64_t)size_of(accessed_type(access)))
        return false;
    struct weft_narrow_index index = read_narrow_index(terms->index);
    if (index.scale != 1 || index.offset || opcode_of(index.value) != LLVMXor || bits_of(index.value) < 32)
        return false;
    bool is_second = is_uniform_in_row(shape_of(shapes, operand(index.value, 0)));
    exchange->rising = operand(index.value, is_second);
    exchange->gap = operand(index.value, !is_second);
    exchange->is_signed = index.is_signed;
    struct weft_shape rising = shape_of(shapes, exchange->rising);
    return rising.stride == 1 && rising.zero_bits >= __builtin_ctz(shapes->tile.lanes) &&
           is_uniform_in_row(shape_of(shapes, exchange->gap));
}

bool is_exchange(const struct weft_shapes *shapes, LLVMValueRef access)
{
    struct exchange exchange;
    return find_exchange(shapes, access, &exchange);
}

struct weft_addresses read_exchange(struct weft_widener *w, LLVMValueRef access, unsigned copy, LLVMValueRef *gap)
{
    struct exchange exchange = {};
    find_exchange(w->shapes, access, &exchange);
    unsigned row = copy / w->tile.parts, lanes = w->tile.lanes;
    int64_t size = (int64_t)size_of(accessed_type(access));
    LLVMValueRef whole_gap = base_of(w, exchange.gap, row);
    *gap = build_binary(LLVMAnd, build_resize(whole_gap, ir.i32, false), constant(ir.i32, lanes - 1));
    LLVMValueRef first = build_resize(base_of(w, exchange.rising, row), LLVMTypeOf(whole_gap), true);
    first = build_binary(LLVMAdd, first, constant_like(first, copy % w->tile.parts * lanes));
    first = build_binary(LLVMAnd, build_binary(LLVMXor, first, whole_gap), constant_like(first, -(int64_t)lanes));
    LLVMValueRef bytes = build_binary(LLVMMul, build_resize(first, ir.i64, exchange.is_signed), constant(ir.i64, size));
    LLVMValueRef base = build_offset(base_of(w, operand(accessed_pointer(access), 0), row), bytes);
    return (struct weft_addresses){.base = build_constant_offset(base, exchange.offset), .stride = size};
}

bool may_rise_evenly(const struct weft_shapes *shapes, LLVMValueRef pointer)
{
    enum { MAX_VALUES = 48 };
    struct weft_list values = {};
    bool meets_stride = false;
    weft_list_add(&values, pointer);
    FOR_EACH (LLVMValueRef, value, values) {
        struct weft_shape shape = shape_of(shapes, value);
        LLVMOpcode opcode = opcode_of(value);
        meets_stride |= is_strided(shape);
        if (!shape.is_varying || opcode == LLVMICmp || opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMLShr)
            continue;
        if (values.count > MAX_VALUES || kind_of(value) == LLVMFloatTypeKind || (!is_pure(value) && opcode != LLVMPHI))
            return false;
        for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(value); i++)
            weft_list_include(&values, operand(value, i));
    }
    return meets_stride;
}

bool may_rise_slowly(const struct weft_shapes *shapes, LLVMValueRef pointer)
{
    enum { MAX_VALUES = 32 };
    struct weft_list values = {};
    bool is_scaled = false;
    weft_list_add(&values, pointer);
    FOR_EACH (LLVMValueRef, value, values) {
        LLVMOpcode opcode = opcode_of(value);
        if (!shape_of(shapes, value).is_varying)
            continue;
        /* A product of integers, such as a row's number and the width, leaps. */
        if (values.count > MAX_VALUES || !is_pure(value) || opcode == LLVMMul || opcode == LLVMShl)
            return false;
        is_scaled |= opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMLShr || opcode == LLVMAShr ||
                     kind_of(value) == LLVMFloatTypeKind;
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            weft_list_include(&values, operand(value, i));
    }
    return is_scaled;
}

LLVMValueRef build_evenness_test(struct weft_widener *w, struct weft_addresses *addresses, LLVMValueRef mask)
{
    LLVMValueRef index = LLVMBuildFreeze(ir.builder, addresses->index, ""), first = build_lane(index, 0);
    int64_t step = addresses->stride / addresses->scale;
    LLVMValueRef even = build_binary(LLVMAdd, build_splat(w, first), lane_sequence(w, LLVMTypeOf(first), 0, step));
    LLVMValueRef matches = build_compare(LLVMIntEQ, index, even);
    matches = build_blend(w, mask, matches, LLVMConstAllOnes(LLVMTypeOf(matches)));
    LLVMValueRef stays =
        build_compare(LLVMIntSLT, first, build_binary(LLVMAdd, first, constant_like(first, step * w->tile.lanes)));
    LLVMValueRef bytes = build_binary(LLVMMul, build_resize(first, ir.i64, true), constant(ir.i64, addresses->scale));
    addresses->base = build_offset(addresses->base, bytes);
    addresses->index = nullptr;
    return build_binary(LLVMAnd, build_all(&matches, 1), stays);
}

LLVMValueRef build_address_vector(struct weft_widener *w, struct weft_addresses addresses)
{
    LLVMValueRef base = addresses.base, index = addresses.index;
    if (!index && kind_of(base) == LLVMVectorTypeKind)
        return base;
    if (!index)
        return LLVMBuildGEP2(ir.builder, ir.i8, base, (LLVMValueRef[]){lane_sequence(w, ir.i32, 0, addresses.stride)},
                             1, "");
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(index));
    if (addresses.stride % addresses.scale)
        base = build_offset(base, lane_sequence(w, ir.i64, 0, addresses.stride));
    else if (addresses.stride)
        index = build_binary(LLVMAdd, index, lane_sequence(w, type, 0, addresses.stride / addresses.scale));
    return LLVMBuildGEP2(ir.builder, LLVMIntTypeInContext(ir.unit->context, 8 * addresses.scale), base, &index, 1, "");
}

LLVMValueRef *build_lane_addresses(struct weft_widener *w, struct weft_addresses addresses, LLVMValueRef mask)
{
    LLVMValueRef *lanes = TEMPORARY(LLVMValueRef, w->tile.lanes), vector = nullptr;
    if (mask || kind_of(addresses.base) == LLVMVectorTypeKind) {
        vector = build_address_vector(w, addresses);
        LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(vector));
        LLVMValueRef unused = LLVMBuildPointerCast(ir.builder, parameter(PARAMETER_SCRATCH), type, "");
        vector = build_blend(w, mask, vector, build_splat(w, unused));
    }
    /* An addition is cheaper than taking an element out of a vector. */
    LLVMValueRef index = nullptr, step = nullptr;
    if (!vector && addresses.index && addresses.has_even_index && bits_of(addresses.index) == 32 * w->tile.lanes)
        step = build_binary(LLVMSub, build_lane(addresses.index, 1), build_lane(addresses.index, 0));
    for (unsigned lane = 0; lane < w->tile.lanes; lane++) {
        lanes[lane] =
            vector ? build_lane(vector, lane) : build_constant_offset(addresses.base, lane * addresses.stride);
        if (!vector && addresses.index) {
            index = step && lane ? build_binary(LLVMAdd, index, step) : build_lane(addresses.index, lane);
            lanes[lane] = build_offset(lanes[lane], build_binary(LLVMMul, build_resize(index, ir.i64, true),
                                                                 constant(ir.i64, addresses.scale)));
        }
    }
    return lanes;
}
