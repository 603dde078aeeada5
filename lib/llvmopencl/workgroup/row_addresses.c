/* The address that a row of work-items starts at, as a sum of 64-bit terms: those that change least often first, and a
 * constant last. Neighbouring accesses and rows then share one register, and differ in a displacement. */
#include "llvmopencl/workgroup/widener.h"

#include <stdlib.h>

enum { MAX_TERMS = 12, MAX_DEPTH = 8, LARGEST_PEELED = 1 << 22 };

struct term {
    LLVMValueRef value; /* In the work-item's code, if it is one value there. */
    LLVMValueRef built;
    uint64_t scale;
    unsigned rank; /* The higher, the more often it changes. */
};

struct sum {
    const struct weft_shapes *shapes;
    struct weft_widener *w; /* Null if nothing is to be built. */
    unsigned row, depth_limit;
    bool may_wrap, has_wrapped; /* Whether it need be, and is, right only in its low 32 bits. */
    struct weft_list terms;
    uint64_t offset, row_step;
    bool has_uneven_rows; /* Otherwise each row adds row_step. */
};

static struct term *new_term(struct sum *sum, struct term model)
{
    struct term *term = TEMPORARY(struct term, 1);
    *term = model;
    weft_list_add(&sum->terms, term);
    for (void **at = &sum->terms.items[sum->terms.count - 1];
         at > sum->terms.items && ((struct term *)at[-1])->rank > model.rank; at--) {
        at[0] = at[-1];
        at[-1] = term;
    }
    return term;
}

static void add_term(struct sum *sum, LLVMValueRef value, uint64_t scale)
{
    const struct weft_shapes *shapes = sum->shapes;
    struct weft_shape shape = shape_of(shapes, value);
    bool is_row_id = value == row_id_of(shapes);
    sum->offset += is_row_id * sum->row * scale;
    sum->row_step += is_row_id * scale;
    sum->has_uneven_rows |= shape.by_row && !is_row_id;
    sum->has_wrapped |= !shape.is_exact;
    FOR_EACH (struct term *, term, sum->terms)
        if (term->value == value) {
            term->scale += scale;
            return;
        }
    const struct weft_loop *loop = LLVMIsAInstruction(value) ? block_of(shapes->flow, value)->loop : nullptr;
    new_term(sum, (struct term){value, sum->w ? long_base_of(sum->w, value, is_row_id ? 0 : sum->row) : nullptr, scale,
                                3 * (loop ? loop->depth : 0) + (shape.stride ? 2 : shape.by_row)});
}

/* Whether the instruction's result, sign-extended, is that of its first operand. */
static bool passes_on(const struct sum *sum, LLVMValueRef index, LLVMOpcode opcode)
{
    const struct weft_shapes *shapes = sum->shapes;
    bool is_unclamped =
        opcode == LLVMCall && shape_of(shapes, index).is_guess && shape_of(shapes, operand(index, 0)).stride;
    return (is_unclamped || opcode == LLVMSExt || (opcode == LLVMZExt && LLVMGetNNeg(index))) &&
           (shape_of(shapes, operand(index, 0)).is_exact || (sum->may_wrap && is_unclamped));
}

/* Adds the sign extension of an integer. */
static void add_index(struct sum *sum, LLVMValueRef index, uint64_t scale, unsigned depth)
{
    LLVMOpcode opcode = depth < sum->depth_limit && sum->terms.count < MAX_TERMS ? opcode_of(index) : 0;
    int64_t amount;
    bool adds = opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(index));
    bool scales = (opcode == LLVMMul || opcode == LLVMShl) && is_constant_int(operand(index, 1), &amount) &&
                  (opcode == LLVMMul || (amount >= 0 && amount < 31));
    bool wraps = (adds || scales) && opcode != LLVMOr && bits_of(index) < 64 && !LLVMGetNSW(index);
    if ((adds || scales) && (!wraps || (sum->may_wrap && bits_of(index) == 32))) {
        sum->has_wrapped |= wraps;
        add_index(sum, operand(index, 0),
                  adds                ? scale
                  : opcode == LLVMMul ? scale * amount
                                      : scale << amount,
                  depth + 1);
        if (adds)
            add_index(sum, operand(index, 1), opcode == LLVMSub ? -scale : scale, depth + 1);
    } else if (passes_on(sum, index, opcode)) {
        add_index(sum, operand(index, 0), scale, depth + 1);
    } else if (is_constant_int(index, &amount)) {
        sum->offset += scale * amount;
    } else {
        add_term(sum, index, scale);
    }
}

static LLVMValueRef build_term(const struct term *term)
{
    return build_binary(LLVMMul, term->built, constant(ir.i64, (int64_t)term->scale));
}

/* Makes one term of a sum that is right in its low 32 bits. It is signed, because an idle first lane may lie below
 * zero. An index into a small buffer is too far from 2^31 for a small offset to have wrapped it. */
static void cut(struct sum *sum)
{
    int64_t offset = (int32_t)sum->offset, peeled = llabs(offset) <= LARGEST_PEELED ? offset : 0;
    struct term whole = {.built = constant(ir.i64, offset - peeled), .scale = 1};
    FOR_EACH (struct term *, term, sum->terms) {
        whole.built = build_binary(LLVMAdd, whole.built, build_term(term));
        whole.rank = term->rank;
    }
    whole.built = build_resize(build_resize(whole.built, ir.i32, true), ir.i64, true);
    sum->terms.count = 0;
    sum->offset = peeled;
    new_term(sum, whole);
}

static void add_step(struct sum *sum, LLVMValueRef gep, struct weft_term step)
{
    struct weft_narrow_index narrow = read_narrow_index(step.index);
    if (!stays_in_small_buffer(gep) || bits_of(narrow.value) != 32) {
        add_index(sum, step.index, step.scale, 0);
        return;
    }
    struct sum index = {sum->shapes, sum->w, sum->row, sum->depth_limit, .may_wrap = true};
    add_index(&index, narrow.value, 1, 0);
    if (index.has_wrapped && sum->w)
        cut(&index);
    uint64_t scale = (uint64_t)narrow.scale * step.scale;
    sum->offset += (uint64_t)narrow.offset * step.scale + index.offset * scale;
    sum->row_step += (int32_t)index.row_step * scale;
    sum->has_uneven_rows |= index.has_uneven_rows;
    FOR_EACH (struct term *, term, index.terms)
        new_term(sum, *term)->scale *= scale;
}

/* Returns the pointer that the sum is an offset from. */
static LLVMValueRef read_sum(struct sum *sum, LLVMValueRef gep)
{
    sum->depth_limit = effort() == WEFT_EFFORT_FULL ? MAX_DEPTH : 0;
    unsigned links = 0;
    do {
        struct weft_term *steps;
        int64_t offset = 0;
        for (unsigned i = read_terms(gep, &steps, &offset); i-- > 0;)
            add_step(sum, gep, steps[i]);
        sum->offset += offset;
        gep = operand(gep, 0);
    } while (opcode_of(gep) == LLVMGetElementPtr && ++links < sum->depth_limit);
    return gep;
}

LLVMValueRef build_row_address(struct weft_widener *w, LLVMValueRef gep, unsigned row)
{
    struct sum sum = {.shapes = w->shapes, .w = w, .row = row};
    LLVMValueRef address = base_of(w, read_sum(&sum, gep), row);
    FOR_EACH (struct term *, term, sum.terms)
        address = build_offset(address, build_term(term));
    return build_constant_offset(address, (int64_t)sum.offset);
}

unsigned count_adjacent_rows(const struct weft_shapes *shapes, LLVMValueRef access)
{
    LLVMValueRef pointer = accessed_pointer(access);
    struct weft_shape shape = shape_of(shapes, pointer);
    uint64_t size = size_of(accessed_type(access)), count = 16 / size;
    if ((size != 4 && size != 8) || shapes->tile.rows % count || shapes->tile.lanes < 4 || !shape.by_row ||
        shape.is_varying || llabs(shape.stride) <= 16 || opcode_of(pointer) != LLVMGetElementPtr)
        return 1;
    struct sum sum = {.shapes = shapes};
    bool is_even = !shape_of(shapes, read_sum(&sum, pointer)).by_row && !sum.has_uneven_rows;
    return is_even && sum.row_step == size ? count : 1;
}
