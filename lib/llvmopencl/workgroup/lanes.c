#include "llvmopencl/workgroup/widener.h"

struct weft_wide *define_wide(struct weft_widener *w, LLVMValueRef value)
{
    struct weft_wide *wide = TEMPORARY(struct weft_wide, 1);
    wide->bases = TEMPORARY(LLVMValueRef, w->tile.rows);
    wide->vectors = TEMPORARY(LLVMValueRef, w->tile.rows * w->tile.parts);
    weft_map_set(&w->values, value, wide);
    return wide;
}

LLVMValueRef base_of(struct weft_widener *w, LLVMValueRef value, unsigned row)
{
    struct weft_wide *wide = weft_map_get(&w->values, value);
    return wide ? wide->bases[shape_of(w->shapes, value).by_row ? row : 0] : value;
}

LLVMValueRef long_base_of(struct weft_widener *w, LLVMValueRef value, unsigned row)
{
    return build_resize(base_of(w, value, row), ir.i64, true);
}

LLVMTypeRef wide_type(const struct weft_widener *w, LLVMTypeRef type)
{
    return is_scalar_type(type) ? LLVMVectorType(type, w->tile.lanes) : LLVMArrayType2(type, w->tile.lanes);
}

LLVMValueRef build_lane(LLVMValueRef wide, unsigned lane)
{
    return kind_of(wide) == LLVMVectorTypeKind ? LLVMBuildExtractElement(ir.builder, wide, constant(ir.i32, lane), "")
                                               : LLVMBuildExtractValue(ir.builder, wide, lane, "");
}

LLVMValueRef build_with_lane(LLVMValueRef wide, LLVMValueRef value, unsigned lane)
{
    return kind_of(wide) == LLVMVectorTypeKind
               ? LLVMBuildInsertElement(ir.builder, wide, value, constant(ir.i32, lane), "")
               : LLVMBuildInsertValue(ir.builder, wide, value, lane, "");
}

LLVMValueRef build_splat(const struct weft_widener *w, LLVMValueRef scalar)
{
    LLVMValueRef empty = LLVMGetPoison(wide_type(w, LLVMTypeOf(scalar))), wide = build_with_lane(empty, scalar, 0);
    if (kind_of(wide) == LLVMVectorTypeKind)
        return LLVMBuildShuffleVector(ir.builder, wide, empty, LLVMConstNull(wide_type(w, ir.i32)), "");
    for (unsigned lane = 1; lane < w->tile.lanes; lane++)
        wide = build_with_lane(wide, scalar, lane);
    return wide;
}

LLVMValueRef lane_sequence(const struct weft_widener *w, LLVMTypeRef type, int64_t first, int64_t step)
{
    LLVMValueRef *elements = TEMPORARY(LLVMValueRef, w->tile.lanes);
    for (unsigned lane = 0; lane < w->tile.lanes; lane++)
        elements[lane] = constant(type, first + lane * step);
    return LLVMConstVector(elements, w->tile.lanes);
}

static LLVMValueRef spread_base(struct weft_widener *w, LLVMValueRef value, int64_t stride, unsigned copy)
{
    LLVMValueRef base = base_of(w, value, copy / w->tile.parts);
    int64_t first = stride * (copy % w->tile.parts) * w->tile.lanes;
    if (!stride)
        return build_splat(w, base);
    if (kind_of(value) == LLVMPointerTypeKind)
        return build_offset(base, lane_sequence(w, ir.i64, first, stride));
    LLVMTypeRef type = LLVMTypeOf(value);
    return build_binary(LLVMAdd, build_splat(w, build_resize(base, type, true)), lane_sequence(w, type, first, stride));
}

LLVMValueRef vector_of(struct weft_widener *w, LLVMValueRef value, unsigned copy)
{
    struct weft_wide *wide = weft_map_get(&w->values, value);
    if (!wide)
        return build_splat(w, value);
    struct weft_shape shape = shape_of(w->shapes, value);
    if (!shape.by_row)
        copy %= w->tile.parts;
    if (shape.is_varying)
        return wide->vectors[copy];
    if (!shape.stride)
        copy -= copy % w->tile.parts;
    if (wide->made_in != current_block())
        wide->vectors = TEMPORARY(LLVMValueRef, w->tile.rows * w->tile.parts);
    wide->made_in = current_block();
    if (!wide->vectors[copy])
        wide->vectors[copy] = spread_base(w, value, shape.stride, copy);
    return wide->vectors[copy];
}

LLVMValueRef build_blend(const struct weft_widener *w, LLVMValueRef mask, LLVMValueRef active, LLVMValueRef idle)
{
    if (!mask)
        return active;
    if (kind_of(active) == LLVMVectorTypeKind)
        return build_select(mask, active, idle);
    for (unsigned lane = 0; lane < w->tile.lanes; lane++) {
        LLVMValueRef chosen = build_select(build_lane(mask, lane), build_lane(active, lane), build_lane(idle, lane));
        idle = build_with_lane(idle, chosen, lane);
    }
    return idle;
}

LLVMValueRef build_shuffle(LLVMValueRef a, LLVMValueRef b, const int *indices, unsigned count)
{
    LLVMValueRef *elements = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = indices[i] < 0 ? LLVMGetPoison(ir.i32) : constant(ir.i32, indices[i]);
    return LLVMBuildShuffleVector(ir.builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)), LLVMConstVector(elements, count),
                                  "");
}

LLVMValueRef build_concatenation(const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned half = count > 2 ? 1U << (31 - __builtin_clz(count - 1)) : 1;
    LLVMValueRef low = build_concatenation(vectors, half), high = build_concatenation(vectors + half, count - half);
    unsigned each = LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    int *indices = TEMPORARY(int, 2 * half * each);
    for (unsigned i = 0; i < count * each; i++)
        indices[i] = (int)i;
    if (count < 2 * half)
        high = build_shuffle(high, nullptr, indices, half * each);
    return build_shuffle(low, high, indices, count * each);
}

LLVMValueRef build_slice(LLVMValueRef vector, unsigned first, unsigned count)
{
    int *indices = TEMPORARY(int, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)(first + i);
    return build_shuffle(vector, nullptr, indices, count);
}

LLVMValueRef build_permutation(const struct weft_widener *w, LLVMValueRef vector, LLVMValueRef sources)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (ir.unit->cpu.has_masked_memory && w->tile.lanes == 8 && size_of(type) == 32) {
        LLVMValueRef arguments[] = {LLVMBuildBitCast(ir.builder, vector, LLVMTypeOf(sources), ""), sources};
        return LLVMBuildBitCast(ir.builder, build_intrinsic("llvm.x86.avx2.permd", nullptr, 0, arguments, 2), type, "");
    }
    LLVMValueRef result = vector;
    for (unsigned lane = 0; lane < w->tile.lanes; lane++)
        result =
            build_with_lane(result, LLVMBuildExtractElement(ir.builder, vector, build_lane(sources, lane), ""), lane);
    return result;
}

LLVMValueRef mask_of(struct weft_widener *w, unsigned copy, bool by_row)
{
    if (!w->mask)
        return nullptr;
    LLVMValueRef mask = w->mask[copy];
    for (unsigned row = 1; !by_row && row < w->tile.rows; row++)
        mask = build_binary(LLVMOr, mask, w->mask[row * w->tile.parts + copy]);
    return mask;
}

LLVMValueRef build_mask_bits(LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMIntTypeInContext(ir.unit->context, LLVMGetVectorSize(LLVMTypeOf(mask)));
    return LLVMBuildBitCast(ir.builder, mask, type, "");
}

static LLVMValueRef combine_masks(LLVMOpcode opcode, const LLVMValueRef *masks, unsigned count)
{
    if (count == 1)
        return masks[0];
    return build_binary(opcode, combine_masks(opcode, masks, count / 2),
                        combine_masks(opcode, masks + count / 2, count - count / 2));
}

LLVMValueRef build_any(const LLVMValueRef *masks, unsigned count)
{
    return LLVMBuildIsNotNull(ir.builder, build_mask_bits(combine_masks(LLVMOr, masks, count)), "");
}

LLVMValueRef build_all(const LLVMValueRef *masks, unsigned count)
{
    LLVMValueRef bits = build_mask_bits(combine_masks(LLVMAnd, masks, count));
    return build_compare(LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)));
}

void test_guess(struct weft_widener *w, LLVMValueRef holds)
{
    LLVMBasicBlockRef onward = new_block("");
    build_likely_branch(LLVMBuildFreeze(ir.builder, holds, ""), onward, w->retreat);
    build_at_end(onward);
}

static LLVMValueRef element_address(LLVMValueRef array, LLVMValueRef index)
{
    return LLVMBuildGEP2(ir.builder, LLVMGetElementType(LLVMGetAllocatedType(array)), array, &index, 1, "");
}

/* Moves a vector to or, if `vector` is null, from its place in an array with an element for each work-item. */
static LLVMValueRef move_lanes(struct weft_widener *w, LLVMValueRef array, unsigned copy, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMGetElementType(LLVMGetAllocatedType(array));
    LLVMValueRef start = element_address(array, constant(ir.i32, copy * w->tile.lanes));
    if (!is_scalar_type(type) || LLVMSizeOfTypeInBits(ir.layout, type) == 8 * size_of(type)) {
        LLVMValueRef access = vector ? build_store(vector, start) : build_load(wide_type(w, type), start);
        LLVMSetAlignment(access, 1);
        return access;
    }
    LLVMValueRef result = LLVMGetPoison(wide_type(w, type));
    for (unsigned lane = 0; lane < w->tile.lanes; lane++) {
        LLVMValueRef address = element_address(array, constant(ir.i32, copy * w->tile.lanes + lane));
        if (vector)
            build_store(build_lane(vector, lane), address);
        else
            result = build_with_lane(result, build_load(type, address), lane);
    }
    return result;
}

static LLVMValueRef build_lane_array(const struct weft_widener *w, LLVMValueRef value)
{
    return build_variable(LLVMArrayType2(LLVMTypeOf(value), tile_width(w->tile) * w->tile.rows));
}

static LLVMValueRef build_active_bits(struct weft_widener *w)
{
    unsigned count = tile_width(w->tile) * w->tile.rows;
    LLVMTypeRef type = LLVMIntTypeInContext(ir.unit->context, count < 32 ? 32 : count);
    LLVMValueRef bits = LLVMConstNull(type);
    FOR_EACH_VECTOR (copy, w, true) {
        LLVMValueRef mask = w->mask ? w->mask[copy] : LLVMConstAllOnes(wide_type(w, ir.i1));
        LLVMValueRef part = build_resize(build_mask_bits(mask), type, false);
        bits = build_binary(LLVMOr, bits, build_binary(LLVMShl, part, constant(type, copy * w->tile.lanes)));
    }
    return bits;
}

LLVMValueRef build_for_lane(struct weft_widener *w, LLVMValueRef instruction, unsigned copy, unsigned lane)
{
    LLVMValueRef clone = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef input = operand(instruction, i);
        LLVMSetOperand(clone, i,
                       is_uniform_in_row(shape_of(w->shapes, input)) ? base_of(w, input, copy / w->tile.parts)
                                                                     : build_lane(vector_of(w, input, copy), lane));
    }
    LLVMInsertIntoBuilder(ir.builder, clone);
    return clone;
}

void repeat_for_lanes(struct weft_widener *w, LLVMValueRef instruction)
{
    unsigned count = LLVMGetNumOperands(instruction);
    LLVMValueRef *arrays = TEMPORARY(LLVMValueRef, count), *values = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef input = operand(instruction, i);
        if (is_uniform(shape_of(w->shapes, input)))
            continue;
        arrays[i] = build_lane_array(w, input);
        FOR_EACH_VECTOR (copy, w, true)
            move_lanes(w, arrays[i], copy, vector_of(w, input, copy));
    }
    LLVMValueRef results = LLVMGetFirstUse(instruction) ? build_lane_array(w, instruction) : nullptr;
    LLVMValueRef active = build_active_bits(w);
    LLVMBasicBlockRef before = current_block(), body = new_block("lane"), after = new_block("");
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, active, ""), body, after);

    build_at_end(body);
    LLVMValueRef left = build_phi(active, before, nullptr, nullptr);
    LLVMValueRef lane = build_resize(build_simple_intrinsic("llvm.cttz", left, constant(ir.i1, 1)), ir.i64, false);
    for (unsigned i = 0; i < count; i++)
        values[i] = arrays[i] ? build_load(LLVMTypeOf(operand(instruction, i)), element_address(arrays[i], lane))
                              : base_of(w, operand(instruction, i), 0);
    LLVMValueRef clone = build_clone(instruction);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(clone, i, values[i]);
    if (results)
        build_store(clone, element_address(results, lane));
    LLVMValueRef rest = build_binary(LLVMAnd, left, build_binary(LLVMSub, left, constant_like(left, 1)));
    LLVMAddIncoming(left, &rest, &body, 1);
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, rest, ""), body, after);

    build_at_end(after);
    struct weft_wide *wide = define_wide(w, instruction);
    FOR_EACH_VECTOR (copy, w, true)
        wide->vectors[copy] = results ? move_lanes(w, results, copy, nullptr) : nullptr;
}
