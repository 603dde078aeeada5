/* Grows bundles upwards from runs of stores, then downwards from the runs of loads that are left, and keeps each
 * connected web of them that saves more shuffles than it costs. */
#include "llvmopencl/workgroup/bundles.h"

#include "llvmopencl/workgroup/widener.h"

#include <math.h>
#include <string.h>

enum { LOOP_WEIGHT = 16 };

struct finder {
    const struct weft_shapes *shapes;
    const struct weft_map *runs;
    struct weft_map bundles, positions;
    struct weft_list all;
};

static unsigned input_count(LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMLoad ? 0 : opcode == LLVMStore ? 1 : LLVMGetNumOperands(instruction) - (opcode == LLVMCall);
}

struct weft_bundle *read_inputs(const struct weft_map *bundles, const struct weft_bundle *bundle, unsigned index,
                                LLVMValueRef *inputs)
{
    LLVMValueRef first = bundle->members[0];
    inputs[0] = operand(first, index);
    for (unsigned i = 1; i < bundle->count; i++)
        inputs[i] = LLVMIsAPHINode(first) ? incoming_from(bundle->members[i], LLVMGetIncomingBlock(first, index))
                                          : operand(bundle->members[i], index);
    struct weft_bundle *input = weft_map_get(bundles, inputs[0]);
    return input && input->count == bundle->count && !memcmp(input->members, inputs, bundle->count * sizeof *inputs)
               ? input
               : nullptr;
}

static bool works_by_element(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (!opcode || !is_scalar_type(LLVMTypeOf(value)) || kind_of(value) == LLVMPointerTypeKind)
        return false;
    for (unsigned i = 0; i < input_count(value); i++)
        if (!is_scalar_type(LLVMTypeOf(operand(value, i))) || kind_of(operand(value, i)) == LLVMPointerTypeKind)
            return false;
    if (opcode == LLVMCall)
        return has_vector_form(value) && starts_with(callee_name(value), "llvm.");
    if (is_division(value))
        return bits_of(value) <= 32;
    return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsACmpInst(value) || opcode == LLVMSelect ||
           opcode == LLVMFNeg || opcode == LLVMFreeze || opcode == LLVMPHI;
}

static bool is_same_operation(LLVMValueRef a, LLVMValueRef b)
{
    LLVMOpcode opcode = opcode_of(a);
    if (opcode != opcode_of(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        LLVMGetInstructionParent(a) != LLVMGetInstructionParent(b) ||
        (opcode != LLVMLoad && LLVMTypeOf(operand(a, 0)) != LLVMTypeOf(operand(b, 0))) ||
        (LLVMCanValueUseFastMathFlags(a) && LLVMGetFastMathFlags(a) != LLVMGetFastMathFlags(b)))
        return false;
    switch (opcode) {
    case LLVMICmp: return LLVMGetICmpPredicate(a) == LLVMGetICmpPredicate(b);
    case LLVMFCmp: return LLVMGetFCmpPredicate(a) == LLVMGetFCmpPredicate(b);
    case LLVMZExt:
    case LLVMUIToFP: return LLVMGetNNeg(a) == LLVMGetNNeg(b);
    case LLVMCall:
        return LLVMGetCalledValue(a) == LLVMGetCalledValue(b) &&
               (!has_flag_argument(a) || operand(a, 1) == operand(b, 1));
    default: return true;
    }
}

static uintptr_t position_of(const struct finder *finder, LLVMValueRef instruction)
{
    return (uintptr_t)weft_map_get(&finder->positions, instruction);
}

static struct weft_bundle *try_bundle(struct finder *finder, const LLVMValueRef *values, unsigned count)
{
    const struct weft_run *run = weft_map_get(finder->runs, values[0]);
    if (run ? run->count != count || memcmp(run->members, values, count * sizeof *values) != 0
            : !works_by_element(values[0]))
        return nullptr;
    LLVMValueRef last = values[0];
    for (unsigned i = 0; i < count; i++) {
        struct weft_shape shape = shape_of(finder->shapes, values[i]);
        if (!shape.is_varying || shape.by_row != shape_of(finder->shapes, values[0]).by_row ||
            weft_map_get(&finder->bundles, values[i]) || !is_same_operation(values[0], values[i]))
            return nullptr;
        for (unsigned j = 0; j < i; j++)
            if (values[j] == values[i])
                return nullptr;
        last = position_of(finder, values[i]) > position_of(finder, last) ? values[i] : last;
    }
    struct weft_bundle *bundle = TEMPORARY(struct weft_bundle, 1);
    *bundle = (struct weft_bundle){.count = count, .last = run ? run->members[run->leader] : last, .web = bundle};
    for (unsigned i = 0; i < count; i++)
        weft_map_set(&finder->bundles, bundle->members[i] = values[i], bundle);
    weft_list_add(&finder->all, bundle);
    return bundle;
}

static struct weft_bundle *web_of(struct weft_bundle *bundle)
{
    while (bundle->web != bundle)
        bundle = bundle->web = bundle->web->web;
    return bundle;
}

static double weight_of(const struct finder *finder, LLVMValueRef instruction)
{
    const struct weft_loop *loop = block_of(finder->shapes->flow, instruction)->loop;
    return pow(LOOP_WEIGHT, loop ? loop->depth : 0) *
           (shape_of(finder->shapes, instruction).by_row ? finder->shapes->tile.rows : 1);
}

/* In shuffles for each member, to make a bundle from separate values. */
static double cost_of_joining(const struct finder *finder, const LLVMValueRef *values, unsigned count)
{
    double cost = 0;
    for (unsigned i = 0; i < count; i++) {
        bool differs = values[i] != values[0];
        if (!is_uniform_in_row(shape_of(finder->shapes, values[i])))
            cost = fmax(cost, (1 + differs) * (LLVMIsAInstruction(values[i]) ? weight_of(finder, values[i]) : 1));
        else if (differs && LLVMIsAInstruction(values[i]) && opcode_of(values[i]) != LLVMLoad)
            cost = fmax(cost, weight_of(finder, values[i]) / 2);
    }
    return cost;
}

static void grow(struct finder *finder, struct weft_bundle *bundle)
{
    LLVMValueRef model = bundle->members[0], inputs[MAX_RUN];
    double weight = weight_of(finder, model);
    if (accessed_pointer(model))
        bundle->gain += 2 * weight;
    else if (bits_of(model) > 1 && bits_of(model) < 32)
        bundle->gain += weight / 2;
    else if (LLVMIsAPHINode(model) && finder->shapes->turns[block_of(finder->shapes->flow, model)->index].mixes)
        bundle->gain -= weight / 2;
    for (unsigned i = 0; i < input_count(model); i++) {
        struct weft_bundle *input = read_inputs(&finder->bundles, bundle, i, inputs);
        if (input || (input = try_bundle(finder, inputs, bundle->count)))
            web_of(input)->web = web_of(bundle);
        else
            bundle->gain -= cost_of_joining(finder, inputs, bundle->count);
    }
}

/* Whether a bundle's members, all computed at the place of `last`, would be ready for `user`. */
static bool comes_after(const struct finder *finder, LLVMValueRef user, LLVMValueRef last)
{
    return LLVMIsAPHINode(user) || position_of(finder, user) > position_of(finder, last);
}

static bool takes_whole(const struct finder *finder, LLVMValueRef user, LLVMValueRef value)
{
    const struct weft_bundle *bundle = weft_map_get(&finder->bundles, user);
    LLVMValueRef inputs[MAX_RUN];
    for (unsigned i = 0; bundle && i < input_count(user); i++)
        if (!read_inputs(&finder->bundles, bundle, i, inputs))
            for (unsigned member = 0; member < bundle->count; member++)
                if (inputs[member] == value)
                    return false;
    return bundle;
}

static void find_escapes(const struct finder *finder, struct weft_bundle *bundle)
{
    for (unsigned i = 0; i < bundle->count; i++)
        FOR_EACH_USE (use, bundle->members[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (takes_whole(finder, user, bundle->members[i]))
                continue;
            bundle->escapes = true;
            if (!comes_after(finder, user, bundle->last))
                bundle->gain = -INFINITY;
        }
    bundle->gain -= 2 * bundle->escapes * weight_of(finder, bundle->last);
}

/* The only user of `member` that does to it what `model` does to its operand `index`, or null. */
static LLVMValueRef find_twin(LLVMValueRef member, LLVMValueRef model, unsigned index)
{
    LLVMValueRef twin = nullptr;
    FOR_EACH_USE (use, member) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_same_operation(model, user) || operand(user, index) != member)
            continue;
        if (twin && twin != user)
            return nullptr;
        twin = user;
    }
    return twin;
}

static bool are_ready_in_time(const struct finder *finder, const LLVMValueRef *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        FOR_EACH_USE (use, values[i])
            for (unsigned j = 0; j < count; j++)
                if (!comes_after(finder, LLVMGetUser(use), values[j]))
                    return false;
    return true;
}

/* Follows a bundle for as long as its members fare alike: as far as a dot product's sum, for instance. */
static void grow_downwards(struct finder *finder, const struct weft_bundle *bundle)
{
    FOR_EACH_USE (use, bundle->members[0]) {
        LLVMValueRef model = LLVMGetUser(use), users[MAX_RUN];
        if (!works_by_element(model))
            continue;
        unsigned index = 0, count = 0;
        while (operand(model, index) != bundle->members[0])
            index++;
        while (count < bundle->count && (users[count] = find_twin(bundle->members[count], model, index)))
            count++;
        if (count == bundle->count && are_ready_in_time(finder, users, count))
            try_bundle(finder, users, count);
    }
}

static void grow_from(struct finder *finder, const struct weft_list *seeds, LLVMOpcode opcode)
{
    unsigned first = finder->all.count;
    FOR_EACH (struct weft_run *, run, *seeds)
        if (opcode_of(run->members[0]) == opcode)
            try_bundle(finder, run->members, run->count);
    for (unsigned i = first; opcode == LLVMLoad && i < finder->all.count; i++)
        grow_downwards(finder, finder->all.items[i]);
    for (unsigned i = first; i < finder->all.count; i++)
        grow(finder, finder->all.items[i]);
}

struct weft_map find_bundles(const struct weft_shapes *shapes, const struct weft_map *runs)
{
    struct finder finder = {.shapes = shapes, .runs = runs};
    struct weft_map kept = {};
    if (effort() != WEFT_EFFORT_FULL || !runs->count || shapes->tile.lanes == 1)
        return kept;
    struct weft_list seeds = {};
    uintptr_t position = 0;
    for (unsigned i = 0; i < shapes->flow->count; i++)
        FOR_EACH_INSTRUCTION (instruction, shapes->flow->blocks[i]->ref) {
            weft_map_set(&finder.positions, instruction, (void *)++position);
            struct weft_run *run = weft_map_get(runs, instruction);
            if (run && run->members[0] == instruction && is_power_of_two(run->count) &&
                !is_uniform_in_row(shape_of(shapes, accessed_pointer(instruction))))
                weft_list_add(&seeds, run);
        }
    grow_from(&finder, &seeds, LLVMStore);
    grow_from(&finder, &seeds, LLVMLoad);
    FOR_EACH (struct weft_bundle *, bundle, finder.all)
        find_escapes(&finder, bundle);
    FOR_EACH (struct weft_bundle *, bundle, finder.all)
        if (web_of(bundle) != bundle)
            web_of(bundle)->gain += bundle->gain;
    FOR_EACH (struct weft_bundle *, bundle, finder.all)
        for (unsigned i = 0; web_of(bundle)->gain > 2 && i < bundle->count; i++)
            weft_map_set(&kept, bundle->members[i], bundle);
    return kept;
}
