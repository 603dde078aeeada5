#include "llvmopencl/workgroup/samples.h"

#include "llvmopencl/workgroup/kernel.h"

#include <math.h>

enum { MAX_DEPTH = 24 };

/* For each sample, the value in the first and the last work-item of its row, sign-extended. */
struct series {
    bool is_known;
    int64_t ends[SAMPLES][2];
};

static int64_t as_signed(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t as_unsigned(int64_t value, unsigned bits)
{
    return (uint64_t)value << (64 - bits) >> (64 - bits);
}

/* Multiples of irrational numbers spread evenly, and do not fall in step with any period. */
static uint64_t pick(unsigned sample, unsigned dimension, uint64_t count)
{
    static const double steps[] = {0.6180339887, 0.4142135624, 0.7320508076};
    return (uint64_t)(fmod((sample + 0.5) * steps[dimension], 1) * (double)count);
}

static bool sample_parameter(const struct weft_shapes *shapes, LLVMValueRef value, struct series *series)
{
    for (unsigned id = 0; id < 3; id++) {
        unsigned dimension = dimension_of(id), extent = tiled_extent(id), local = ir.unit->spec.local_size[dimension];
        unsigned size = id ? 1 : tile_width(shapes->tile), tiles = (extent + shapes->tile.overlaps * (size - 1)) / size;
        unsigned groups = get_fact(FACT_ID_SPACE) == IDS_IN_RANGE ? 1 : local ? range_extent(dimension) / local : 0;
        bool is_id = value == LLVMGetParam(LLVMGetParamParent(value), PARAMETER_ID + id);
        if (!tiles ||
            (!is_id && (!groups || value != LLVMGetParam(LLVMGetParamParent(value), PARAMETER_GROUP + dimension))))
            continue;
        for (unsigned i = 0; i < SAMPLES; i++) {
            uint64_t place = pick(i, id, (uint64_t)tiles * (groups ? groups : 1));
            uint64_t first = place % tiles * size < extent - size ? place % tiles * size : extent - size;
            series->ends[i][0] = (int64_t)(is_id ? first : place / tiles);
            series->ends[i][1] = series->ends[i][0] + (is_id ? size - 1 : 0);
        }
        return true;
    }
    return false;
}

bool compare_integers(LLVMIntPredicate predicate, int64_t a, int64_t b)
{
    switch (predicate) {
    case LLVMIntEQ: return a == b;
    case LLVMIntNE: return a != b;
    case LLVMIntUGT: return (uint64_t)a > (uint64_t)b;
    case LLVMIntUGE: return (uint64_t)a >= (uint64_t)b;
    case LLVMIntULT: return (uint64_t)a < (uint64_t)b;
    case LLVMIntULE: return (uint64_t)a <= (uint64_t)b;
    case LLVMIntSGT: return a > b;
    case LLVMIntSGE: return a >= b;
    case LLVMIntSLT: return a < b;
    default: return a <= b;
    }
}

static bool evaluate(LLVMValueRef instruction, LLVMOpcode opcode, unsigned bits, const int64_t *in, uint64_t *result)
{
    uint64_t a = as_unsigned(in[0], bits), b = as_unsigned(in[1], bits);
    switch (opcode) {
    case LLVMAdd: *result = a + b; break;
    case LLVMSub: *result = a - b; break;
    case LLVMMul: *result = a * b; break;
    case LLVMAnd: *result = a & b; break;
    case LLVMOr: *result = a | b; break;
    case LLVMXor: *result = a ^ b; break;
    case LLVMShl: *result = a << (b & 63); break;
    case LLVMLShr: *result = a >> (b & 63); break;
    case LLVMAShr: *result = in[0] >> (b & 63); break;
    case LLVMUDiv: *result = b ? a / b : 0; break;
    case LLVMURem: *result = b ? a % b : 0; break;
    case LLVMSDiv: *result = in[1] > 0 ? in[0] / in[1] : 0; break;
    case LLVMSRem: *result = in[1] > 0 ? in[0] % in[1] : 0; break;
    case LLVMZExt: *result = a; break;
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMFreeze: *result = in[0]; break;
    case LLVMSelect: *result = in[0] ? in[1] : in[2]; break;
    case LLVMICmp: *result = compare_integers(LLVMGetICmpPredicate(instruction), in[0], in[1]); break;
    case LLVMCall: *result = compare_integers(extremum_predicate(instruction), in[0], in[1]) ? in[0] : in[1]; break;
    default: return false;
    }
    return true;
}

static const struct series *series_of(struct weft_samples *samples, LLVMValueRef value, unsigned depth);

static bool sample_instruction(struct weft_samples *samples, LLVMValueRef value, struct series *series, unsigned depth)
{
    LLVMOpcode opcode = opcode_of(value);
    unsigned count = LLVMGetNumOperands(value) - (opcode == LLVMCall);
    if (!count || count > 3 || opcode == LLVMPHI || (opcode == LLVMCall && !extremum_predicate(value)))
        return false;
    const struct series *inputs[3];
    for (unsigned i = 0; i < count; i++)
        if (!(inputs[i] = series_of(samples, operand(value, i), depth + 1)))
            return false;
    unsigned input_bits = bits_of(operand(value, 0)), bits = bits_of(value);
    for (unsigned i = 0; i < 2 * SAMPLES; i++) {
        int64_t in[3] = {};
        uint64_t result;
        for (unsigned j = 0; j < count; j++)
            in[j] = inputs[j]->ends[i / 2][i % 2];
        if (!evaluate(value, opcode, input_bits, in, &result))
            return false;
        series->ends[i / 2][i % 2] = as_signed(result, bits);
    }
    return true;
}

/* Null if it is not known. */
static const struct series *series_of(struct weft_samples *samples, LLVMValueRef value, unsigned depth)
{
    if (kind_of(value) != LLVMIntegerTypeKind || bits_of(value) > 64 || depth > MAX_DEPTH)
        return nullptr;
    struct series *series = weft_map_get(&samples->of_value, value);
    if (!series) {
        weft_map_set(&samples->of_value, value, series = TEMPORARY(struct series, 1));
        int64_t known;
        series->is_known = is_constant_int(value, &known);
        for (unsigned i = 0; series->is_known && i < SAMPLES; i++)
            series->ends[i][0] = series->ends[i][1] = known;
        if (LLVMIsAArgument(value))
            series->is_known = sample_parameter(samples->shapes, value, series);
        else if (LLVMIsAInstruction(value))
            series->is_known = sample_instruction(samples, value, series, depth);
    }
    return series->is_known ? series : nullptr;
}

static bool lies_between(int64_t value, const int64_t ends[2])
{
    return (ends[0] <= value && value <= ends[1]) || (ends[1] <= value && value <= ends[0]);
}

bool sample_guess(struct weft_samples *samples, LLVMValueRef guess, uint64_t *failures)
{
    const struct series *series = series_of(samples, guess, 0);
    if (!series)
        return false;
    const struct weft_shapes *shapes = samples->shapes;
    uint64_t span = (uint64_t)shape_of(shapes, guess).stride * (tile_width(shapes->tile) - 1);
    bool is_second = LLVMGetNumOperands(guess) > 1 && !shape_of(shapes, operand(guess, 0)).stride;
    const struct series *moving = series_of(samples, operand(guess, is_second), 0), *sought = nullptr;
    /* An equality that holds for one work-item shows at neither end. */
    if (opcode_of(guess) == LLVMICmp && LLVMGetICmpPredicate(guess) <= LLVMIntNE)
        sought = series_of(samples, operand(guess, !is_second), 0);
    for (unsigned i = 0; moving && i < SAMPLES; i++)
        if ((uint64_t)series->ends[i][1] - series->ends[i][0] != span ||
            (moving->ends[i][0] ^ moving->ends[i][1]) < 0 ||
            (sought && lies_between(sought->ends[i][0], moving->ends[i])))
            *failures |= UINT64_C(1) << i;
    return true;
}
