/* The shape of one instruction's result, from those of its operands. strides.c builds what these rules promise. */
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

#include <stdlib.h>

enum { MAX_STRIDE = 1 << 22 };

static const struct weft_shape VARYING = {.is_varying = true};

struct rule {
    const struct weft_shapes *shapes;
    LLVMValueRef instruction;
    struct weft_shape a, b; /* Of the first two operands. */
    bool may_guess;
};

static unsigned smaller(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

bool is_widenable_access(LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode != LLVMLoad && opcode != LLVMStore)
        return false;
    /* No other thread sees local or private memory. */
    unsigned space = space_of(accessed_pointer(instruction));
    return is_plain_access(instruction) || space == WEFT_SPACE_LOCAL || space == WEFT_SPACE_PRIVATE;
}

bool has_side_effect(LLVMValueRef instruction)
{
    if (opcode_of(instruction) == LLVMStore)
        return !get_metadata(instruction, "weft.repeatable");
    return !is_pure(instruction) && !is_widenable_access(instruction) && !LLVMIsAPHINode(instruction) &&
           !is_check(instruction);
}

LLVMIntPredicate extremum_predicate(LLVMValueRef instruction)
{
    const char *name = callee_name(instruction);
    return starts_with(name, "llvm.smin.")   ? LLVMIntSLE
           : starts_with(name, "llvm.smax.") ? LLVMIntSGE
           : starts_with(name, "llvm.umin.") ? LLVMIntULE
           : starts_with(name, "llvm.umax.") ? LLVMIntUGE
                                             : 0;
}

struct weft_narrow_index read_narrow_index(LLVMValueRef index)
{
    LLVMOpcode opcode = opcode_of(index);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return (struct weft_narrow_index){operand(index, 0), opcode == LLVMSExt || LLVMGetNNeg(index), 1, 0};
    struct weft_narrow_index whole = {index, true, 1, 0};
    int64_t amount;
    bool adds = opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(index));
    if (!(adds || opcode == LLVMMul || opcode == LLVMShl) || bits_of(index) != 64 ||
        !is_constant_int(operand(index, 1), &amount) || amount < -MAX_STRIDE || amount > MAX_STRIDE ||
        (opcode == LLVMShl && (amount < 0 || amount > 20)))
        return whole;
    struct weft_narrow_index inner = read_narrow_index(operand(index, 0));
    int64_t factor = adds ? 1 : opcode == LLVMShl ? INT64_C(1) << amount : amount;
    inner.scale *= factor;
    inner.offset = inner.offset * factor + (adds ? amount : 0);
    return bits_of(inner.value) < 64 && llabs(inner.scale) <= MAX_STRIDE && llabs(inner.offset) <= MAX_STRIDE ? inner
                                                                                                              : whole;
}

bool stays_in_small_buffer(LLVMValueRef gep)
{
    return LLVMIsInBounds(gep) && (is_assumed(WEFT_ASSUME_SMALL_BUFFERS) || space_of(gep) == WEFT_SPACE_LOCAL);
}

static bool is_strided_in_bounds(const struct weft_shapes *shapes, LLVMValueRef gep, LLVMValueRef index)
{
    LLVMValueRef narrow = read_narrow_index(index).value;
    return stays_in_small_buffer(gep) && bits_of(narrow) == 32 && is_strided(shape_of(shapes, narrow));
}

static uint64_t span_of(const struct rule *rule, struct weft_shape shape)
{
    return (uint64_t)llabs(shape.stride) * (tile_width(rule->shapes->tile) - 1);
}

static struct weft_shape strided(const struct rule *rule, int64_t stride, bool is_exact, unsigned zero_bits)
{
    unsigned bits = bits_of(rule->instruction);
    struct weft_shape shape = {
        .is_exact = is_exact || bits == 64, .zero_bits = smaller(zero_bits, 63), .stride = stride};
    bool fits = bits > 1 && bits <= 64 && llabs(stride) <= MAX_STRIDE && !(span_of(rule, shape) >> (bits - 1));
    return fits ? shape : VARYING;
}

static struct weft_shape guess(const struct rule *rule, struct weft_shape shape)
{
    shape.is_guess = !shape.is_varying;
    return rule->may_guess ? shape : VARYING;
}

static const struct weft_shape UNIFORM = {.is_exact = true};

/* Whether a row's values differ only below bit `bits`. */
static bool differs_below(const struct rule *rule, struct weft_shape shape, unsigned bits)
{
    return shape.stride > 0 && !(span_of(rule, shape) >> smaller(smaller(shape.zero_bits, bits), 62));
}

/* Whether a row is likely to lie between two multiples of `period`, which is 0 if not known. */
static bool likely_fits(const struct rule *rule, struct weft_shape shape, uint64_t period)
{
    uint64_t extent = span_of(rule, shape) + shape.stride;
    return shape.stride > 0 && (period % extent == 0 || period > 4 * extent);
}

static struct weft_shape infer_sum(const struct rule *rule, int64_t sign, bool is_exact)
{
    return strided(rule, rule->a.stride + sign * rule->b.stride, is_exact && rule->a.is_exact && rule->b.is_exact,
                   smaller(rule->a.zero_bits, rule->b.zero_bits));
}

static struct weft_shape infer_product(const struct rule *rule, int64_t factor)
{
    if (!factor || factor < -MAX_STRIDE || factor > MAX_STRIDE)
        return VARYING;
    return strided(rule, rule->a.stride * factor, LLVMGetNSW(rule->instruction) && rule->a.is_exact,
                   rule->a.zero_bits + __builtin_ctzll(factor));
}

/* Of the strided operand divided by `divisor`, which is 0 if not known. */
static struct weft_shape infer_quotient(const struct rule *rule, uint64_t divisor, bool is_shift)
{
    if (is_shift && divisor && differs_below(rule, rule->a, __builtin_ctzll(divisor)))
        return UNIFORM;
    if (is_shift && divisor && rule->a.stride % (int64_t)divisor == 0)
        return guess(rule, strided(rule, rule->a.stride / (int64_t)divisor, true, 0));
    return likely_fits(rule, rule->a, divisor) && (divisor || !is_shift) ? guess(rule, UNIFORM) : VARYING;
}

static struct weft_shape infer_bitwise(const struct rule *rule, struct weft_shape value, LLVMValueRef other)
{
    LLVMOpcode opcode = opcode_of(rule->instruction);
    struct weft_shape kept = strided(rule, value.stride, opcode == LLVMAnd, 0);
    int64_t known;
    /* An aligned index under xor has its own way into memory, which needs no guess. */
    if (!is_constant_int(other, &known))
        return value.stride > 0 && !(opcode == LLVMXor && value.zero_bits) ? guess(rule, kept) : VARYING;
    /* The run of low bits that pass through unchanged, and the run that `and` clears. */
    uint64_t passed = opcode == LLVMAnd ? known : ~known;
    unsigned passing = ~passed ? __builtin_ctzll(~passed) : 63, cleared = passed ? __builtin_ctzll(passed) : 63;
    kept.zero_bits = smaller(value.zero_bits, passing);
    if (differs_below(rule, value, passing))
        return kept;
    if (opcode != LLVMXor && differs_below(rule, value, cleared))
        return UNIFORM;
    if (passing && likely_fits(rule, value, UINT64_C(1) << passing))
        return guess(rule, kept);
    return opcode != LLVMXor && cleared && likely_fits(rule, value, UINT64_C(1) << cleared) ? guess(rule, UNIFORM)
                                                                                            : VARYING;
}

/* For operations on one strided and one uniform operand. */
static struct weft_shape infer_mixed(const struct rule *rule)
{
    LLVMValueRef instruction = rule->instruction;
    LLVMOpcode opcode = opcode_of(instruction);
    bool is_first = rule->a.stride;
    struct weft_shape value = is_first ? rule->a : rule->b;
    int64_t known = 0;
    bool is_known = is_first && is_constant_int(operand(instruction, 1), &known);
    bool is_valid_shift = is_known && known >= 0 && known < 62;
    switch (opcode) {
    case LLVMMul: return infer_product(rule, known);
    case LLVMShl: return is_valid_shift ? infer_product(rule, INT64_C(1) << known) : VARYING;
    case LLVMLShr:
    case LLVMAShr: return is_valid_shift ? infer_quotient(rule, UINT64_C(1) << known, true) : VARYING;
    case LLVMUDiv:
    case LLVMSDiv: return is_first && known >= 0 ? infer_quotient(rule, known, false) : VARYING;
    case LLVMURem:
    case LLVMSRem:
        return is_first && known >= 0 && likely_fits(rule, value, known)
                   ? guess(rule, strided(rule, value.stride, true, 0))
                   : VARYING;
    case LLVMXor:
        if (is_known && known == -1)
            return strided(rule, -value.stride, value.is_exact, 0);
        [[fallthrough]];
    case LLVMOr:
    case LLVMAnd: return infer_bitwise(rule, value, operand(instruction, is_first));
    case LLVMICmp: return guess(rule, UNIFORM);
    default: return extremum_predicate(instruction) ? guess(rule, strided(rule, value.stride, true, 0)) : VARYING;
    }
}

static struct weft_shape infer_address(const struct rule *rule)
{
    struct weft_term *terms;
    int64_t offset = 0, stride = rule->a.stride;
    unsigned count = read_terms(rule->instruction, &terms, &offset);
    for (unsigned i = 0; i < count; i++) {
        struct weft_shape index = shape_of(rule->shapes, terms[i].index);
        if (is_strided_in_bounds(rule->shapes, rule->instruction, terms[i].index)) {
            struct weft_narrow_index narrow = read_narrow_index(terms[i].index);
            index.stride = shape_of(rule->shapes, narrow.value).stride * narrow.scale;
        } else if (index.is_varying || !index.is_exact) {
            return VARYING;
        }
        if (llabs(index.stride) > MAX_STRIDE || (index.stride && terms[i].scale > MAX_STRIDE))
            return VARYING;
        stride += index.stride * terms[i].scale;
    }
    return rule->a.is_varying ? VARYING : strided(rule, stride, true, 0);
}

static struct weft_shape infer_select(const struct rule *rule)
{
    struct weft_shape first = rule->b, second = shape_of(rule->shapes, operand(rule->instruction, 2));
    if (!is_uniform_in_row(rule->a))
        return VARYING;
    if (first.stride == second.stride)
        return strided(rule, first.stride, first.is_exact && second.is_exact,
                       smaller(first.zero_bits, second.zero_bits));
    /* An index that gives way to a fixed one at a border. */
    struct weft_shape usual = first.stride ? first : second;
    return first.stride && second.stride ? VARYING : guess(rule, strided(rule, usual.stride, usual.is_exact, 0));
}

static bool compares_as_signed(LLVMValueRef comparison)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    return bits_of(operand(comparison, 0)) <= 32 &&
           (predicate <= LLVMIntNE || predicate >= LLVMIntSGT || LLVMGetICmpSameSign(comparison));
}

/* No operand is varying, and one is strided. */
static struct weft_shape infer_strided(const struct rule *rule)
{
    LLVMValueRef instruction = rule->instruction;
    struct weft_shape a = rule->a;
    switch (opcode_of(instruction)) {
    case LLVMAdd: return infer_sum(rule, 1, LLVMGetNSW(instruction));
    case LLVMSub: return infer_sum(rule, -1, LLVMGetNSW(instruction));
    case LLVMOr:
        if (LLVMGetIsDisjoint(instruction))
            return infer_sum(rule, 1, true);
        break;
    case LLVMTrunc: return strided(rule, a.stride, LLVMGetNSW(instruction) && a.is_exact, a.zero_bits);
    case LLVMSExt:
    case LLVMZExt: {
        struct weft_shape wider = strided(rule, a.stride, true, a.zero_bits);
        bool is_signed = opcode_of(instruction) == LLVMSExt || LLVMGetNNeg(instruction);
        return is_signed && a.is_exact ? wider : guess(rule, wider);
    }
    case LLVMFreeze:
    case LLVMAddrSpaceCast: return strided(rule, a.stride, a.is_exact, a.zero_bits);
    case LLVMSelect: return infer_select(rule);
    case LLVMICmp:
        if (a.stride == rule->b.stride && kind_of(operand(instruction, 0)) == LLVMIntegerTypeKind)
            return compares_as_signed(instruction) && a.is_exact && rule->b.is_exact ? UNIFORM : guess(rule, UNIFORM);
        break;
    default: break;
    }
    bool is_mixed = LLVMGetNumOperands(instruction) > 1 && !a.stride != !rule->b.stride &&
                    kind_of(operand(instruction, 0)) == LLVMIntegerTypeKind;
    return is_mixed ? infer_mixed(rule) : VARYING;
}

static unsigned uniform_zero_bits(const struct rule *rule)
{
    int64_t amount = 0;
    switch (opcode_of(rule->instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr: return smaller(rule->a.zero_bits, rule->b.zero_bits);
    case LLVMMul: return smaller(rule->a.zero_bits + rule->b.zero_bits, 63);
    case LLVMShl:
        is_constant_int(operand(rule->instruction, 1), &amount);
        return smaller(rule->a.zero_bits + (amount & 63), 63);
    case LLVMAnd: return rule->a.zero_bits > rule->b.zero_bits ? rule->a.zero_bits : rule->b.zero_bits;
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc: return rule->a.zero_bits;
    default: return 0;
    }
}

/* Whether the instruction divides the row's id by a multiple of the tile's rows. */
static bool merges_rows(const struct weft_shapes *shapes, LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    bool shifts = opcode == LLVMLShr || opcode == LLVMAShr;
    int64_t amount;
    if ((!shifts && opcode != LLVMUDiv && opcode != LLVMSDiv) || shapes->spans_group ||
        operand(instruction, 0) != row_id_of(shapes) || !is_constant_int(operand(instruction, 1), &amount))
        return false;
    unsigned rows = shapes->tile.rows;
    return tile_alignment(shapes->tile, 1) == rows && (shifts ? amount >= __builtin_ctz(rows) : amount % rows == 0);
}

struct weft_shape infer_shape(const struct weft_shapes *shapes, LLVMValueRef instruction, bool may_guess)
{
    struct rule rule = {shapes, instruction, UNIFORM, UNIFORM, may_guess};
    bool by_row = false, any_varying = false, any_strided = false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        struct weft_shape shape = shape_of(shapes, operand(instruction, i));
        by_row |= shape.by_row;
        any_varying |= shape.is_varying;
        any_strided |= shape.stride != 0;
        if (i < 2)
            *(i ? &rule.b : &rule.a) = shape;
    }
    struct weft_shape shape = UNIFORM;
    LLVMOpcode opcode = opcode_of(instruction);
    bool is_alone = tile_width(shapes->tile) == 1;
    if (!is_pure(instruction) && !is_widenable_access(instruction) && opcode != LLVMFence && !is_check(instruction) &&
        !is_alone)
        return (struct weft_shape){.is_varying = true, .by_row = shapes->tile.rows > 1};
    if (!any_varying && !any_strided)
        shape.zero_bits = uniform_zero_bits(&rule);
    else if (!is_scalar_type(LLVMTypeOf(instruction)) || opcode == LLVMLoad)
        shape = VARYING;
    else if (opcode == LLVMGetElementPtr)
        shape = infer_address(&rule);
    else
        shape = any_varying ? VARYING : infer_strided(&rule);
    shape.by_row = by_row && !merges_rows(shapes, instruction);
    return shape;
}
