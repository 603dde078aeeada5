/* Loads and stores for a tile, as transfers. */
#include "llvmopencl/workgroup/caches.h"
#include "llvmopencl/workgroup/loops.h"
#include "llvmopencl/workgroup/transfer.h"

/* Two 32-bit neighbours move as a double, which goes between memory and vector registers directly. */
static void move_pairs(struct transfer *t)
{
    unsigned lanes = t->w->tile.lanes;
    struct transfer pairs = *t;
    pairs.size = 8;
    pairs.count = 1;
    pairs.type = LLVMDoubleTypeInContext(ir.unit->context);
    int *indices = TEMPORARY(int, 2 * lanes);
    if (!t->loads) {
        for (unsigned i = 0; i < 2 * lanes; i++)
            indices[i] = (int)(i / 2 + i % 2 * lanes);
        LLVMValueRef both = build_shuffle(t->vectors[0], t->vectors[1], indices, 2 * lanes);
        pairs.vectors[0] =
            LLVMBuildBitCast(ir.builder, LLVMBuildFreeze(ir.builder, both, ""), wide_type(t->w, pairs.type), "");
    }
    move_hopefully(&pairs);
    for (unsigned element = 0; t->loads && element < 2; element++) {
        for (unsigned lane = 0; lane < lanes; lane++)
            indices[lane] = (int)(2 * lane + element);
        LLVMValueRef both = LLVMBuildBitCast(ir.builder, pairs.vectors[0], LLVMVectorType(t->type, 2 * lanes), "");
        t->vectors[element] = build_shuffle(both, nullptr, indices, lanes);
    }
}

/* Neighbours that fit one integer move as one. */
static void move_packed(struct transfer *t)
{
    struct weft_widener *w = t->w;
    struct transfer packed = *t;
    packed.size = t->size * t->count;
    packed.count = 1;
    packed.type = LLVMIntTypeInContext(ir.unit->context, 8 * packed.size);
    LLVMTypeRef narrow = wide_type(w, LLVMIntTypeInContext(ir.unit->context, 8 * t->size)),
                wide = wide_type(w, packed.type);
    if (t->loads)
        move_hopefully(&packed);
    for (unsigned i = 0; i < t->count; i++) {
        LLVMValueRef shift = build_splat(w, constant(packed.type, 8 * t->size * i));
        if (t->loads) {
            LLVMValueRef bits = build_resize(build_binary(LLVMLShr, packed.vectors[0], shift), narrow, false);
            t->vectors[i] = LLVMBuildBitCast(ir.builder, bits, wide_type(w, t->type), "");
            continue;
        }
        /* One undefined element must not spoil its neighbours. */
        LLVMValueRef bits = LLVMBuildBitCast(ir.builder, LLVMBuildFreeze(ir.builder, t->vectors[i], ""), narrow, "");
        bits = build_binary(LLVMShl, build_resize(bits, wide, false), shift);
        packed.vectors[0] = i ? build_binary(LLVMOr, packed.vectors[0], bits) : bits;
    }
    if (!t->loads)
        move_hopefully(&packed);
}

/* Of the work-items that store to one address, the last prevails. */
static void store_last(struct transfer *t)
{
    LLVMValueRef bits = build_mask_bits(t->mask ? t->mask : LLVMConstAllOnes(wide_type(t->w, ir.i1)));
    LLVMBasicBlockRef some = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, bits, ""), some, after);
    build_at_end(some);
    LLVMValueRef lane = constant(ir.i32, t->w->tile.lanes - 1);
    if (t->mask) {
        LLVMValueRef above = build_simple_intrinsic("llvm.ctlz", build_resize(bits, ir.i64, false), constant(ir.i1, 1));
        lane = build_binary(LLVMSub, constant(ir.i64, 63), above);
    }
    finish_access(t, build_store(LLVMBuildExtractElement(ir.builder, t->vectors[0], lane, ""), t->addresses.base));
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
}

static void remark_on(const struct transfer *t)
{
    if (is_dense(t) || t->count > 1)
        return;
    const char *what = t->loads ? "load is a gather" : "store is a scatter";
    if (t->addresses.index || !t->addresses.stride)
        weft_unit_remark(ir.unit, t->access,
                         "this %s: its address does not rise evenly from one work-item to the next; "
                         "it is fastest when the index is the work-item's id plus something that all share",
                         what);
    else
        weft_unit_remark(ir.unit, t->access,
                         "this %s: neighbouring work-items are %lld bytes apart; it is fastest "
                         "when they use neighbouring elements",
                         what, (long long)t->addresses.stride);
}

/* The lanes of a[id ^ gap] are those of one vector in another order. */
static void move_exchanged(struct transfer *t, LLVMValueRef gap)
{
    struct weft_widener *w = t->w;
    LLVMValueRef partners = build_binary(LLVMXor, lane_sequence(w, ir.i32, 0, 1), build_splat(w, gap));
    if (t->mask) {
        LLVMValueRef lanes = build_permutation(w, build_resize(t->mask, wide_type(w, ir.i32), true), partners);
        t->mask = build_compare(LLVMIntSLT, lanes, LLVMConstNull(LLVMTypeOf(lanes)));
    }
    if (t->loads)
        move(t);
    t->vectors[0] = build_permutation(w, t->vectors[0], partners);
    if (!t->loads)
        move(t);
}

static void widen_run(struct weft_widener *w, const struct weft_run *run)
{
    LLVMValueRef access = run->members[run->leader];
    struct transfer t = {w, access, opcode_of(access) == LLVMLoad, accessed_type(access), .count = run->count};
    t.size = (int64_t)size_of(t.type);
    t.streams = !t.loads && should_stream(w->shapes, access, t.size * t.count);
    t.may_rise_evenly = effort() == WEFT_EFFORT_FULL && may_rise_evenly(w->shapes, accessed_pointer(access));
    t.may_rise_slowly = effort() == WEFT_EFFORT_FULL && may_rise_slowly(w->shapes, accessed_pointer(access));
    const struct weft_bundle *bundle = weft_map_get(&w->bundles, access);
    t.is_bundle = bundle;
    struct weft_wide *results[MAX_RUN];
    bool by_row = false, is_one_address = is_uniform_in_row(shape_of(w->shapes, accessed_pointer(access)));
    for (unsigned i = 0; i < run->count; i++) {
        results[i] = define_wide(w, run->members[i]);
        by_row |= shape_of(w->shapes, run->members[i]).by_row;
    }
    FOR_EACH_VECTOR (copy, w, by_row) {
        LLVMValueRef gap = nullptr;
        t.addresses = t.count == 1 && is_exchange(w->shapes, access) ? read_exchange(w, access, copy, &gap)
                                                                     : read_addresses(w, access, copy);
        t.addresses.base = build_constant_offset(t.addresses.base, -t.size * run->leader);
        t.mask = mask_of(w, copy, by_row);
        if (bundle && !t.loads)
            cut_bundle(&t, bundle_input(w, bundle, 0, copy));
        for (unsigned i = 0; !bundle && !t.loads && i < run->count; i++)
            t.vectors[i] =
                LLVMBuildBitCast(ir.builder, vector_of(w, operand(run->members[i], 0), copy), wide_type(w, t.type), "");
        if (w->remarks && !copy && !is_one_address)
            remark_on(&t);
        if (copy % w->tile.parts == 0 && t.addresses.stride == t.size * t.count && !t.addresses.index &&
            w->tile.is_whole && leaps(w->shapes->flow, access))
            build_prefetch(w, access, t.addresses);
        if (gap)
            move_exchanged(&t, gap);
        else if (is_one_address && !t.loads)
            store_last(&t);
        else if (!bundle && t.count == 2 && t.size == 4 && !is_dense(&t))
            move_pairs(&t);
        else if (!bundle && t.count > 1 && t.count != 3 && t.size < 4)
            move_packed(&t);
        else if (suits_window(&t))
            load_from_window(&t);
        else
            move_hopefully(&t);
        if (bundle && t.loads)
            bundle_vectors(w, bundle)[copy] = build_concatenation(t.vectors, t.count);
        for (unsigned i = 0; !bundle && t.loads && i < run->count; i++)
            results[i]->vectors[copy] =
                LLVMBuildBitCast(ir.builder, t.vectors[i], wide_type(w, LLVMTypeOf(run->members[i])), "");
    }
    if (bundle)
        release_members(w, bundle);
}

/* Rows that lie side by side in memory move together, as the members of a run do. */
static void widen_columns(struct weft_widener *w, LLVMValueRef access, unsigned count)
{
    struct transfer t = {w, access, opcode_of(access) == LLVMLoad, accessed_type(access), .count = count};
    struct weft_wide *result = define_wide(w, access);
    FOR_EACH_VECTOR (copy, w, true) {
        if (copy / w->tile.parts % count)
            continue;
        t.addresses = read_addresses(w, access, copy);
        for (unsigned i = 0; !t.loads && i < count; i++)
            t.vectors[i] = vector_of(w, operand(access, 0), copy + i * w->tile.parts);
        move_rows(&t);
        for (unsigned i = 0; t.loads && i < count; i++)
            result->vectors[copy + i * w->tile.parts] = t.vectors[i];
    }
}

void widen_access(struct weft_widener *w, LLVMValueRef instruction)
{
    const struct weft_run alone = {{instruction}, 1, 0}, *run = weft_map_get(&w->runs, instruction);
    unsigned rows = run || w->mask ? 1 : count_adjacent_rows(w->shapes, instruction);
    if (!run)
        run = &alone;
    if (rows > 1)
        widen_columns(w, instruction, rows);
    else if (run->members[run->leader] == instruction)
        widen_run(w, run);
}
