/* Chooses the means of a transfer, by its mask and its addresses. */
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/transfer.h"

/* No other thread sees scratch memory, so a store there may write back what it read. */
static bool may_blend(const struct transfer *t)
{
    return t->count == 1 && t->addresses.stride == t->size &&
           (space_of(t->addresses.base) == WEFT_SPACE_LOCAL || is_marked_private(t->access));
}

static void move_partly(struct transfer *t)
{
    if (t->loads || !may_blend(t)) {
        (has_masked_form(t) ? move_dense : move_scattered)(t);
        return;
    }
    LLVMBasicBlockRef some = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, build_any(&t->mask, 1), some, after);
    build_at_end(some);
    LLVMValueRef old = finish_access(t, build_load(LLVMTypeOf(t->vectors[0]), t->addresses.base));
    finish_access(
        t, build_store(build_select(t->mask, t->vectors[0], LLVMBuildFreeze(ir.builder, old, "")), t->addresses.base));
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
}

/* Ends the second of two ways to make a transfer. The first ended in `other_end`. */
static void merge_transfers(struct transfer *t, const struct transfer *other, LLVMBasicBlockRef other_end,
                            LLVMBasicBlockRef after)
{
    LLVMBasicBlockRef end = current_block();
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
    for (unsigned i = 0; t->loads && i < t->count; i++)
        t->vectors[i] = build_phi(other->vectors[i], other_end, t->vectors[i], end);
}

static void load_if_any(struct transfer *t)
{
    struct transfer none = *t;
    for (unsigned i = 0; i < t->count; i++)
        none.vectors[i] = LLVMConstNull(wide_type(t->w, t->type));
    LLVMBasicBlockRef before = current_block(), some = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, build_any(&t->mask, 1), some, after);
    build_at_end(some);
    move_scattered(t);
    merge_transfers(t, &none, before, after);
}

/* More than is wanted can be read, if it lies in the same page as what is. */
static LLVMValueRef build_page_test(LLVMValueRef address, int64_t size)
{
    enum { SMALLEST_PAGE = 4096 };
    LLVMValueRef start = LLVMBuildFreeze(ir.builder, LLVMBuildPtrToInt(ir.builder, address, ir.i64, ""), "");
    return build_compare(LLVMIntSLE, build_binary(LLVMAnd, start, constant(ir.i64, SMALLEST_PAGE - 1)),
                         constant(ir.i64, SMALLEST_PAGE - size));
}

static LLVMValueRef build_whole_test(const struct transfer *t)
{
    LLVMValueRef all = build_all(&t->mask, 1);
    if (!t->loads || t->addresses.stride < 0 || !is_dense(t))
        return all;
    LLVMValueRef fits = build_page_test(t->addresses.base, t->addresses.stride * t->w->tile.lanes);
    return build_binary(LLVMOr, all, build_binary(LLVMAnd, build_any(&t->mask, 1), fits));
}

/* Masked stores are slow before AVX-512, and small elements have no masked accesses at all. */
static void move_with_test(struct transfer *t)
{
    struct transfer whole = *t;
    LLVMBasicBlockRef all = new_block(""), some = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, build_whole_test(t), all, some);
    build_at_end(all);
    whole.mask = nullptr;
    (is_dense(&whole) ? move_dense : move_scattered)(&whole);
    all = current_block();
    LLVMBuildBr(ir.builder, after);
    build_at_end(some);
    (!is_dense(t) ? move_scattered : has_masked_form(t) || !t->loads ? move_partly : load_if_any)(t);
    merge_transfers(t, &whole, all, after);
}

void move(struct transfer *t)
{
    bool masks_well = ir.unit->cpu.has_mask_registers || (has_masked_form(t) && t->loads && t->count == 1);
    if (!is_dense(t))
        (t->mask && effort() == WEFT_EFFORT_FULL && !ir.unit->cpu.has_mask_registers ? move_with_test
                                                                                     : move_scattered)(t);
    else if (!t->mask || masks_well)
        move_dense(t);
    else if (!t->loads && may_blend(t))
        move_partly(t);
    else
        move_with_test(t);
}

/* An index that comes from ids alone, however it is bent at borders, mostly rises evenly. */
void move_hopefully(struct transfer *t)
{
    struct transfer dense = *t;
    dense.addresses.stride = t->size * t->count;
    if (!t->may_rise_evenly || !t->addresses.index || t->addresses.stride ||
        dense.addresses.stride % t->addresses.scale || kind_of(t->addresses.base) == LLVMVectorTypeKind) {
        move(t);
        return;
    }
    LLVMBasicBlockRef even = new_block(""), uneven = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, build_evenness_test(t->w, &dense.addresses, t->mask), even, uneven);
    build_at_end(even);
    move(&dense);
    even = current_block();
    LLVMBuildBr(ir.builder, after);
    build_at_end(uneven);
    move(t);
    merge_transfers(t, &dense, even, after);
}

bool suits_window(const struct transfer *t)
{
    return t->may_rise_slowly && t->loads && t->count == 1 && !t->mask && t->addresses.index && !t->addresses.stride &&
           t->addresses.scale == t->size && kind_of(t->addresses.base) != LLVMVectorTypeKind && t->size == 4 &&
           ir.unit->cpu.has_masked_memory && 32 * t->w->tile.lanes == ir.unit->cpu.vector_bits;
}

/* If all lanes read from the one vector that starts at the first lane's element, a permutation does. */
void load_from_window(struct transfer *t)
{
    struct weft_widener *w = t->w;
    struct transfer window = *t;
    LLVMValueRef first = build_lane(t->addresses.index, 0), lanes = build_splat(w, constant_like(first, w->tile.lanes));
    LLVMValueRef places = build_binary(LLVMSub, t->addresses.index, build_splat(w, first));
    LLVMValueRef start = build_offset(
        t->addresses.base, build_binary(LLVMMul, build_resize(first, ir.i64, true), constant(ir.i64, t->size)));
    LLVMValueRef are_near = build_compare(LLVMIntULT, places, lanes);
    LLVMValueRef fits = build_binary(LLVMAnd, build_all(&are_near, 1), build_page_test(start, t->size * w->tile.lanes));
    LLVMBasicBlockRef near = new_block(""), far = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, fits, near, far);
    build_at_end(near);
    window.vectors[0] = build_permutation(w, finish_access(t, build_load(wide_type(w, t->type), start)),
                                          build_resize(places, wide_type(w, ir.i32), false));
    LLVMBuildBr(ir.builder, after);
    build_at_end(far);
    move(t);
    merge_transfers(t, &window, near, after);
}
