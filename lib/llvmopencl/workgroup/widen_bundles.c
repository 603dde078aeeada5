/* A bundle is one long vector for each vector of work-items: element n is component n % count of lane n / count. */
#include "llvmopencl/workgroup/widener.h"

LLVMValueRef *bundle_vectors(struct weft_widener *w, const struct weft_bundle *bundle)
{
    LLVMValueRef *vectors = weft_map_get(&w->values, bundle);
    if (!vectors)
        weft_map_set(&w->values, bundle, vectors = TEMPORARY(LLVMValueRef, w->tile.rows * w->tile.parts));
    return vectors;
}

LLVMValueRef build_repeats(LLVMValueRef vector, unsigned count)
{
    unsigned length = LLVMGetVectorSize(LLVMTypeOf(vector)) * count;
    int *indices = TEMPORARY(int, length);
    for (unsigned i = 0; i < length; i++)
        indices[i] = (int)(i / count);
    return build_shuffle(vector, nullptr, indices, length);
}

static LLVMValueRef join(struct weft_widener *w, const LLVMValueRef *values, unsigned count, unsigned copy)
{
    bool are_same = true, are_uniform = true;
    for (unsigned i = 0; i < count; i++) {
        are_same &= values[i] == values[0];
        are_uniform &= is_uniform_in_row(shape_of(w->shapes, values[i]));
    }
    if (are_same && !are_uniform)
        return build_repeats(vector_of(w, values[0], copy), count);
    LLVMValueRef vectors[MAX_RUN], source = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(values[0]), count));
    for (unsigned i = 0; i < count; i++)
        if (are_uniform)
            source = build_with_lane(source, base_of(w, values[i], copy / w->tile.parts), i);
        else
            vectors[i] = vector_of(w, values[i], copy);
    unsigned length = w->tile.lanes * count;
    int *indices = TEMPORARY(int, length);
    for (unsigned i = 0; i < length && !are_same; i++)
        indices[i] = (int)(are_uniform ? i % count : i % count * w->tile.lanes + i / count);
    return build_shuffle(are_uniform ? source : build_concatenation(vectors, count), nullptr, indices, length);
}

LLVMValueRef bundle_input(struct weft_widener *w, const struct weft_bundle *bundle, unsigned index, unsigned copy)
{
    LLVMValueRef values[MAX_RUN];
    const struct weft_bundle *input = read_inputs(&w->bundles, bundle, index, values);
    if (!input)
        return join(w, values, bundle->count, copy);
    return bundle_vectors(w, input)[shape_of(w->shapes, input->last).by_row ? copy : copy % w->tile.parts];
}

void release_members(struct weft_widener *w, const struct weft_bundle *bundle)
{
    int *indices = TEMPORARY(int, w->tile.lanes);
    for (unsigned i = 0; bundle->escapes && i < bundle->count; i++) {
        struct weft_wide *wide = define_wide(w, bundle->members[i]);
        for (unsigned lane = 0; lane < w->tile.lanes; lane++)
            indices[lane] = (int)(lane * bundle->count + i);
        FOR_EACH_VECTOR (copy, w, shape_of(w->shapes, bundle->last).by_row)
            wide->vectors[copy] = build_shuffle(bundle_vectors(w, bundle)[copy], nullptr, indices, w->tile.lanes);
    }
}

void widen_bundle(struct weft_widener *w, const struct weft_bundle *bundle)
{
    LLVMValueRef model = bundle->members[0];
    unsigned count = LLVMGetNumOperands(model) - (opcode_of(model) == LLVMCall);
    LLVMValueRef *inputs = TEMPORARY(LLVMValueRef, count);
    struct weft_widener longer = *w;
    longer.tile.lanes *= bundle->count;
    FOR_EACH_VECTOR (copy, w, shape_of(w->shapes, model).by_row) {
        for (unsigned i = 0; i < count; i++)
            inputs[i] = bundle_input(w, bundle, i, copy);
        bundle_vectors(w, bundle)[copy] = build_on_vectors(&longer, model, inputs, copy);
    }
    release_members(w, bundle);
}
