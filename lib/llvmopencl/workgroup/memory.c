/* Loads and stores for a tile, each by the cheapest means that its addresses allow. */
#include "llvmopencl/workgroup/addresses.h"
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/caches.h"
#include "llvmopencl/workgroup/loops.h"
#include "llvmopencl/workgroup/runs.h"

enum { WIDEST_GAP = 4 }; /* In elements. Further apart, shuffles cost more than single loads. */

/* One vector of work-items, each moving `count` neighbouring elements. */
struct transfer {
    struct weft_widener *w;
    LLVMValueRef access;
    bool loads;
    LLVMTypeRef type;
    int64_t size;
    unsigned count;
    struct weft_addresses addresses;
    LLVMValueRef mask;
    bool streams, may_rise_evenly, may_rise_slowly;
    bool is_bundle; /* Then `vectors` are the pieces of the bundle's one. */
    LLVMValueRef vectors[MAX_RUN];
};

static LLVMValueRef finish_access(const struct transfer *t, LLVMValueRef access)
{
    LLVMSetAlignment(access, 1);
    copy_alias_marks(t->access, access);
    return access;
}

static LLVMValueRef call_masked(const struct transfer *t, const char *name, LLVMTypeRef type, LLVMValueRef value,
                                LLVMValueRef pointer, LLVMValueRef mask)
{
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(pointer)};
    LLVMValueRef arguments[] = {value, pointer, mask, LLVMConstNull(type)};
    LLVMValueRef call = build_intrinsic(name, overloads, 2, arguments + !value, 3);
    copy_alias_marks(t->access, call);
    /* LLVM 22 folds a select of a masked load into a new load where the select stands, even past a store. */
    return starts_with(name, "llvm.masked.load") ? LLVMBuildFreeze(ir.builder, call, "") : call;
}

static bool has_masked_form(const struct transfer *t)
{
    return ir.unit->cpu.has_mask_registers || (ir.unit->cpu.has_masked_memory && t->size >= 4);
}

/* ---- One piece of memory ---- */

static bool is_dense(const struct transfer *t)
{
    int64_t stride = t->addresses.stride;
    if (t->addresses.index || kind_of(t->addresses.base) == LLVMVectorTypeKind || stride % t->size ||
        LLVMSizeOfTypeInBits(ir.layout, t->type) != 8 * (uint64_t)t->size ||
        (t->count * t->size == 16 && !t->mask && !t->is_bundle))
        return false;
    stride /= t->size;
    return stride == t->count || (stride == -1 && t->count == 1) ||
           (t->loads && !t->is_bundle && stride > t->count && stride <= WIDEST_GAP);
}

static void move_dense(struct transfer *t)
{
    unsigned lanes = t->w->tile.lanes;
    int step = (int)(t->addresses.stride / t->size), first = step < 0 ? (int)lanes - 1 : 0;
    /* With a mask, the gap after the last lane does no harm. */
    unsigned length = step < 0 ? lanes : t->mask ? lanes * step : (lanes - 1) * step + t->count;
    LLVMTypeRef type = LLVMVectorType(t->type, length);
    LLVMValueRef start = build_constant_offset(t->addresses.base, -first * t->size), mask = t->mask;
    int *sources = TEMPORARY(int, length), *owners = TEMPORARY(int, length);
    for (unsigned i = 0; i < length; i++) {
        unsigned lane = step < 0 ? first - i : i / step, element = step < 0 ? 0 : i % step;
        sources[i] = (int)(element * lanes + lane);
        owners[i] = (int)(element < t->count ? lane : lanes);
    }
    if (mask && step != 1)
        mask = build_shuffle(mask, LLVMConstNull(LLVMTypeOf(mask)), owners, length);
    if (!t->loads) {
        LLVMValueRef data = build_concatenation(t->vectors, t->count);
        data = step == 1 || t->is_bundle ? data : build_shuffle(data, nullptr, sources, length);
        if (mask)
            call_masked(t, "llvm.masked.store", type, data, start, mask);
        else if (t->streams && size_of(type) % (ir.unit->cpu.vector_bits / 8) == 0)
            build_streaming_store(t->access, data, start);
        else
            finish_access(t, build_store(data, start));
        return;
    }
    LLVMValueRef data = mask ? call_masked(t, "llvm.masked.load", type, nullptr, start, mask)
                             : finish_access(t, build_load(type, start));
    for (unsigned element = 0; element < t->count; element++) {
        for (unsigned lane = 0; lane < lanes; lane++)
            sources[lane] = t->is_bundle ? (int)(element * lanes + lane) : first + (int)lane * step + (int)element;
        t->vectors[element] = step == 1 ? data : build_shuffle(data, nullptr, sources, lanes);
    }
}

/* ---- An address for each lane ---- */

/* Within each 16 bytes, interleaves runs of `run` elements from the low or the high halves. */
static LLVMValueRef interleave(const struct transfer *t, LLVMValueRef a, LLVMValueRef b, unsigned run, bool high)
{
    unsigned lanes = t->w->tile.lanes;
    int *indices = TEMPORARY(int, lanes);
    for (unsigned i = 0; i < lanes; i++) {
        unsigned place = i % t->count, source = place / (2 * run) * run + place % run + high * t->count / 2;
        indices[i] = (int)(i - place + source + place / run % 2 * lanes);
    }
    return build_shuffle(a, b, indices, lanes);
}

/* Transposes each square of 16-byte rows, two or four on a side. */
static void transpose(struct transfer *t)
{
    LLVMValueRef *v = t->vectors, pairs[4];
    for (unsigned i = 0; i < t->count; i++)
        pairs[i] = interleave(t, v[i & 2], v[(i & 2) + 1], 1, i & 1);
    for (unsigned i = 0; i < t->count; i++)
        v[i] = t->count == 2 ? pairs[i] : interleave(t, pairs[i / 2], pairs[i / 2 + 2], 2, i & 1);
}

static void move_rows(struct transfer *t)
{
    LLVMValueRef *addresses = build_lane_addresses(t->w, t->addresses, t->mask);
    unsigned squares = t->w->tile.lanes / t->count;
    if (t->loads) {
        LLVMValueRef *rows = TEMPORARY(LLVMValueRef, squares);
        for (unsigned i = 0; i < t->count; i++) {
            for (unsigned square = 0; square < squares; square++)
                rows[square] =
                    finish_access(t, build_load(LLVMVectorType(t->type, t->count), addresses[square * t->count + i]));
            t->vectors[i] = build_concatenation(rows, squares);
        }
    }
    transpose(t);
    for (unsigned lane = 0; !t->loads && lane < t->w->tile.lanes; lane++)
        finish_access(t, build_store(build_slice(t->vectors[lane % t->count], lane - lane % t->count, t->count),
                                     addresses[lane]));
}

static void cut_bundle(struct transfer *t, LLVMValueRef whole)
{
    for (unsigned i = 0; i < t->count; i++)
        t->vectors[i] = build_slice(whole, i * t->w->tile.lanes, t->w->tile.lanes);
}

static void move_items(struct transfer *t)
{
    unsigned lanes = t->w->tile.lanes;
    LLVMValueRef *addresses = build_lane_addresses(t->w, t->addresses, t->mask),
                 *items = TEMPORARY(LLVMValueRef, lanes);
    LLVMValueRef whole = t->loads ? nullptr : build_concatenation(t->vectors, t->count);
    for (unsigned lane = 0; lane < lanes; lane++)
        items[lane] =
            finish_access(t, t->loads ? build_load(LLVMVectorType(t->type, t->count), addresses[lane])
                                      : build_store(build_slice(whole, lane * t->count, t->count), addresses[lane]));
    if (t->loads)
        cut_bundle(t, build_concatenation(items, lanes));
}

static bool prefers_gather(const struct transfer *t)
{
    if (t->size < 4 || t->count > 1 || !ir.unit->cpu.has_masked_memory)
        return false;
    bool is_regular = !t->addresses.index && kind_of(t->addresses.base) != LLVMVectorTypeKind;
    /* Before AVX-512, a gather instruction only saves the work of masking, and compile time. */
    bool is_fast = ir.unit->cpu.has_mask_registers;
    return (t->loads || is_fast) && (t->mask || (is_fast && !is_regular) || effort() != WEFT_EFFORT_FULL);
}

static void move_scattered(struct transfer *t)
{
    struct weft_widener *w = t->w;
    LLVMTypeRef type = wide_type(w, t->type);
    if (t->is_bundle) {
        move_items(t);
    } else if (t->count > 1 && t->count * t->size == 16) {
        move_rows(t);
    } else if (prefers_gather(t)) {
        LLVMValueRef mask = t->mask ? t->mask : LLVMConstAllOnes(wide_type(w, ir.i1));
        t->vectors[0] = call_masked(t, t->loads ? "llvm.masked.gather" : "llvm.masked.scatter", type,
                                    t->loads ? nullptr : t->vectors[0], build_address_vector(w, t->addresses), mask);
    } else {
        LLVMValueRef *addresses = build_lane_addresses(w, t->addresses, t->mask);
        for (unsigned lane = 0; lane < w->tile.lanes; lane++)
            for (unsigned i = 0; i < t->count; i++) {
                LLVMValueRef address = build_constant_offset(addresses[lane], i * t->size);
                if (t->loads)
                    t->vectors[i] = build_with_lane(lane ? t->vectors[i] : LLVMGetPoison(type),
                                                    finish_access(t, build_load(t->type, address)), lane);
                else
                    finish_access(t, build_store(build_lane(t->vectors[i], lane), address));
            }
    }
}

/* ---- Choosing ---- */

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

static void move(struct transfer *t)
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
static void move_hopefully(struct transfer *t)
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

static bool suits_window(const struct transfer *t)
{
    return t->may_rise_slowly && t->loads && t->count == 1 && !t->mask && t->addresses.index && !t->addresses.stride &&
           t->addresses.scale == t->size && kind_of(t->addresses.base) != LLVMVectorTypeKind && t->size == 4 &&
           ir.unit->cpu.has_masked_memory && 32 * t->w->tile.lanes == ir.unit->cpu.vector_bits;
}

/* If all lanes read from the one vector that starts at the first lane's element, a permutation does. */
static void load_from_window(struct transfer *t)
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
