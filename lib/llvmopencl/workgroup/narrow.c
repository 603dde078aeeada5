/* narrow-integers: arithmetic on bytes is done in int, as C asks, although it mostly stays within 16 bits. In that
 * width a vector holds twice as many work-items. */
#include "llvmopencl/workgroup/flow.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

/* Of an int that is computed from bytes in memory and from constants. */
struct value {
    int64_t low, high;
    LLVMValueRef instruction, narrow;
    struct value *web; /* What it is connected with is narrowed as a whole, or not at all. */
    int gain;
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool read_value(const struct weft_map *values, LLVMValueRef input, struct value *value)
{
    const struct value *known = weft_map_get(values, input);
    if (known)
        *value = *known;
    else if (is_constant_int(input, &value->low))
        value->high = value->low;
    else
        return false;
    return value->low >= INT16_MIN && value->high <= INT16_MAX;
}

static struct value between(int64_t a, int64_t b)
{
    return (struct value){.low = smaller(a, b), .high = larger(a, b)};
}

static struct value either(struct value a, struct value b)
{
    return between(smaller(a.low, b.low), larger(a.high, b.high));
}

static const struct value UNKNOWN = {.low = INT32_MIN, .high = INT32_MAX};

static struct value bound_call(LLVMValueRef call, struct value a, struct value b)
{
    bool is_natural = a.low >= 0 && b.low >= 0;
    switch (extremum_predicate(call)) {
    case LLVMIntSLE: return between(smaller(a.low, b.low), smaller(a.high, b.high));
    case LLVMIntSGE: return between(larger(a.low, b.low), larger(a.high, b.high));
    case LLVMIntULE: return is_natural ? between(0, smaller(a.high, b.high)) : either(a, b);
    case LLVMIntUGE: return either(a, b);
    default: return starts_with(callee_name(call), "llvm.abs.") ? between(0, larger(-a.low, a.high)) : UNKNOWN;
    }
}

static struct value bound_result(LLVMValueRef instruction, struct value a, struct value b)
{
    bool is_natural = a.low >= 0 && b.low >= 0, is_shift = b.low == b.high && b.low >= 0 && b.low < 16;
    switch (opcode_of(instruction)) {
    case LLVMAdd: return between(a.low + b.low, a.high + b.high);
    case LLVMSub: return between(a.low - b.high, a.high - b.low);
    case LLVMMul: return either(between(a.low * b.low, a.low * b.high), between(a.high * b.low, a.high * b.high));
    case LLVMShl: return is_shift ? between(a.low * (1 << b.low), a.high * (1 << b.low)) : UNKNOWN;
    case LLVMLShr: return is_shift && is_natural ? between(0, a.high >> b.low) : UNKNOWN;
    case LLVMAShr: return is_shift ? between(a.low >> b.low, a.high >> b.low) : UNKNOWN;
    case LLVMUDiv:
    case LLVMSDiv: return is_natural && b.low && b.low == b.high ? between(0, a.high / b.low) : UNKNOWN;
    case LLVMAnd: return b.low >= 0 ? between(0, b.high) : a.low >= 0 ? between(0, a.high) : UNKNOWN;
    case LLVMOr:
    case LLVMXor: return is_natural ? between(0, a.high + b.high) : UNKNOWN;
    case LLVMSelect:
    case LLVMPHI: return either(a, b);
    case LLVMCall: return bound_call(instruction, a, b);
    default: return UNKNOWN;
    }
}

/* Lists those operands that are ints, and returns how many. More than two are not followed. */
static unsigned list_ints(LLVMValueRef instruction, LLVMValueRef inputs[2])
{
    unsigned count = 0;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (LLVMTypeOf(operand(instruction, i)) == ir.i32 && count++ < 2)
            inputs[count - 1] = operand(instruction, i);
    return count > 2 ? 0 : count;
}

static bool bound(const struct weft_map *values, LLVMValueRef instruction, struct value *result)
{
    LLVMOpcode opcode = opcode_of(instruction);
    if (LLVMTypeOf(instruction) != ir.i32)
        return false;
    if ((opcode == LLVMZExt || opcode == LLVMSExt) && bits_of(operand(instruction, 0)) <= 8) {
        int64_t range = INT64_C(1) << bits_of(operand(instruction, 0));
        *result = opcode == LLVMZExt ? between(0, range - 1) : between(-range / 2, range / 2 - 1);
        return true;
    }
    LLVMValueRef inputs[2];
    unsigned count = list_ints(instruction, inputs);
    struct value a = {}, b = {};
    if (!count || !read_value(values, inputs[0], &a) || !read_value(values, inputs[count - 1], &b))
        return false;
    *result = bound_result(instruction, a, b);
    return result->low >= INT16_MIN && result->high <= INT16_MAX;
}

static struct value *web_of(struct value *value)
{
    while (value->web != value)
        value = value->web = value->web->web;
    return value;
}

/* A comparison or a cut to bytes can take the narrow values as they are. */
static bool takes_narrow(const struct weft_map *values, LLVMValueRef user)
{
    struct value unused;
    return weft_map_get(values, user) || (opcode_of(user) == LLVMTrunc && bits_of(user) <= 16) ||
           (opcode_of(user) == LLVMICmp && read_value(values, operand(user, 0), &unused) &&
            read_value(values, operand(user, 1), &unused));
}

static void weigh(const struct weft_map *values, struct value *value)
{
    bool is_needed_wide = false, is_loaded = opcode_of(operand(value->instruction, 0)) == LLVMLoad;
    FOR_EACH_USE (use, value->instruction)
        is_needed_wide |= !takes_narrow(values, LLVMGetUser(use));
    /* Without a byte from memory, the web may be arithmetic on ids, whose shapes are worth more. */
    value->gain = (LLVMIsACastInst(value->instruction) && !is_loaded ? -1 : 1) - 3 * is_needed_wide;
    for (int i = 0; i < LLVMGetNumOperands(value->instruction); i++) {
        struct value *input = weft_map_get(values, operand(value->instruction, i));
        if (input)
            web_of(input)->web = web_of(value);
    }
}

static LLVMValueRef build_narrow(LLVMValueRef instruction, LLVMTypeRef type, LLVMValueRef *inputs)
{
    LLVMOpcode opcode = opcode_of(instruction);
    if (LLVMIsACastInst(instruction))
        return build_resize(inputs[0], type, opcode == LLVMSExt);
    if (opcode == LLVMSelect)
        return build_select(inputs[0], inputs[1], inputs[2]);
    if (opcode == LLVMCall)
        return build_call(
            LLVMGetIntrinsicDeclaration(ir.unit->module, LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)), &type, 1),
            inputs, 2);
    if (opcode != LLVMPHI)
        return build_binary(opcode, inputs[0], inputs[1]);
    bool has_two = LLVMCountIncoming(instruction) > 1;
    return build_phi(inputs[0], LLVMGetIncomingBlock(instruction, 0), has_two ? inputs[1] : nullptr,
                     LLVMGetIncomingBlock(instruction, has_two));
}

static void narrow(const struct weft_map *values, struct value *value)
{
    LLVMTypeRef type = LLVMInt16TypeInContext(ir.unit->context);
    LLVMValueRef instruction = value->instruction, inputs[3] = {};
    build_before(instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        const struct value *input = weft_map_get(values, inputs[i] = operand(instruction, i));
        if (LLVMTypeOf(inputs[i]) == ir.i32)
            inputs[i] = input ? input->narrow : build_resize(inputs[i], type, true);
    }
    value->narrow = build_narrow(instruction, type, inputs);
}

static void replace_wide(const struct value *value)
{
    LLVMValueRef place = value->instruction;
    while (LLVMIsAPHINode(place))
        place = LLVMGetNextInstruction(place);
    build_before(place);
    LLVMReplaceAllUsesWith(value->instruction, build_resize(value->narrow, ir.i32, true));
}

bool narrow_integers(void)
{
    if (effort() != WEFT_EFFORT_FULL || get_fact(FACT_SUB_GROUP_SIZE))
        return true;
    struct weft_flow *flow = read_flow(kernel_function());
    struct weft_map values = {};
    struct weft_list all = {}, chosen = {};
    for (unsigned i = 0; i < flow->count; i++)
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref) {
            struct value range;
            if (!bound(&values, instruction, &range))
                continue;
            struct value *value = TEMPORARY(struct value, 1);
            *value = (struct value){range.low, range.high, instruction, .web = value};
            weft_map_set(&values, instruction, value);
            weft_list_add(&all, value);
        }
    FOR_EACH (struct value *, value, all)
        weigh(&values, value);
    FOR_EACH (struct value *, value, all)
        if (web_of(value) != value)
            web_of(value)->gain += value->gain;
    FOR_EACH (struct value *, value, all)
        if (web_of(value)->gain > 2)
            weft_list_add(&chosen, value);
    FOR_EACH (struct value *, value, chosen)
        narrow(&values, value);
    FOR_EACH (struct value *, value, chosen)
        replace_wide(value);
    return weft_unit_run_llvm_on(ir.unit, kernel_function(), "dce");
}
