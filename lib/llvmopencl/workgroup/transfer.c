#include "llvmopencl/workgroup/transfer.h"

#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/caches.h"

enum { WIDEST_GAP = 4 }; /* In elements. Further apart, shuffles cost more than single loads. */

LLVMValueRef finish_access(const struct transfer *t, LLVMValueRef access)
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

bool has_masked_form(const struct transfer *t)
{
    return ir.unit->cpu.has_mask_registers || (ir.unit->cpu.has_masked_memory && t->size >= 4);
}

/* ---- One piece of memory ---- */

bool is_dense(const struct transfer *t)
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

void move_dense(struct transfer *t)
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

void move_rows(struct transfer *t)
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

void cut_bundle(struct transfer *t, LLVMValueRef whole)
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

void move_scattered(struct transfer *t)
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
