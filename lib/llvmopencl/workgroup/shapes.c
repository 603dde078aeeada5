/* Spreads shapes and divergence over a function until nothing changes. Control flow follows the partial linearisation
 * of Moll and Hack: only branches that diverge lose their form. */
#include "llvmopencl/workgroup/shapes.h"

#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/samples.h"

struct weft_shape shape_of(const struct weft_shapes *shapes, LLVMValueRef value)
{
    const struct weft_shape *shape = weft_map_get(&shapes->of_value, value);
    if (shape)
        return *shape;
    int64_t known = 1;
    is_constant_int(value, &known);
    return (struct weft_shape){.is_exact = true, .zero_bits = known ? __builtin_ctzll(known) : 63};
}

LLVMValueRef row_id_of(const struct weft_shapes *shapes)
{
    return LLVMGetParam(LLVMGetBasicBlockParent(shapes->flow->blocks[0]->ref), PARAMETER_ID + 1);
}

static struct weft_shape join(struct weft_shape a, struct weft_shape b)
{
    if (a.is_varying || b.is_varying || a.stride != b.stride)
        return (struct weft_shape){.is_varying = true, .by_row = a.by_row || b.by_row};
    return (struct weft_shape){.by_row = a.by_row || b.by_row,
                               .is_exact = a.is_exact && b.is_exact,
                               .is_guess = b.is_guess,
                               .zero_bits = a.zero_bits < b.zero_bits ? a.zero_bits : b.zero_bits,
                               .stride = a.stride};
}

static bool update_shape(struct weft_shapes *shapes, LLVMValueRef value, struct weft_shape shape)
{
    struct weft_shape *known = weft_map_get(&shapes->of_value, value);
    if (!known) {
        known = TEMPORARY(struct weft_shape, 1);
        *known = shape;
        weft_map_set(&shapes->of_value, value, known);
        return true;
    }
    struct weft_shape old = *known;
    *known = join(old, shape);
    return old.is_varying != known->is_varying || old.by_row != known->by_row || old.is_exact != known->is_exact ||
           old.zero_bits != known->zero_bits;
}

static struct weft_shape infer_phi(const struct weft_shapes *shapes, LLVMValueRef phi, const struct weft_turn *turn)
{
    if (turn->mixes)
        return (struct weft_shape){.is_varying = true, .by_row = shapes->tile.rows > 1};
    struct weft_shape shape = {.is_exact = true};
    bool is_first = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (LLVMIsAInstruction(value) && !weft_map_get(&shapes->of_value, value))
            continue;
        shape = is_first ? shape_of(shapes, value) : join(shape, shape_of(shapes, value));
        is_first = false;
    }
    shape.is_guess = false;
    return shape;
}

struct weft_block *next_turn(const struct weft_list *waiting, struct weft_block *const *targets, unsigned count)
{
    struct weft_block *next = waiting->count ? waiting->items[0] : nullptr;
    for (unsigned i = 0; i < count; i++)
        if (!next || targets[i]->index < next->index)
            next = targets[i];
    return next;
}

static bool raise(bool *flag, bool value)
{
    bool changes = value && !*flag;
    *flag |= value;
    return changes;
}

static bool wait_at(struct weft_shapes *shapes, struct weft_turn *turn, struct weft_block *block)
{
    if (!weft_list_include(&turn->waiting, block))
        return false;
    void **items = turn->waiting.items;
    for (unsigned i = turn->waiting.count - 1; i && ((struct weft_block *)items[i - 1])->index > block->index; i--) {
        items[i] = items[i - 1];
        items[i - 1] = block;
    }
    shapes->turns[block->index].is_awaited = true;
    return true;
}

/* Work-items leave `from` for `targets` at once. */
static bool pass_turn(struct weft_shapes *shapes, struct weft_block *from, struct weft_block *const *targets,
                      unsigned count, bool follows_effect)
{
    const struct weft_list *waiting = &shapes->turns[from->index].waiting;
    struct weft_block *next = next_turn(waiting, targets, count);
    if (!next)
        return false;
    struct weft_turn *turn = &shapes->turns[next->index];
    bool changed = raise(&turn->follows_effect, follows_effect);
    FOR_EACH (struct weft_block *, block, *waiting)
        if (block != next)
            changed |= wait_at(shapes, turn, block);
    for (unsigned i = 0; i < count; i++) {
        changed |= raise(&shapes->turns[targets[i]->index].mixes, weft_list_has(waiting, targets[i]));
        if (targets[i] != next)
            changed |= wait_at(shapes, turn, targets[i]);
    }
    return changed;
}

static bool visit_branch(struct weft_shapes *shapes, struct weft_block *block, bool follows_effect)
{
    struct weft_turn *turn = &shapes->turns[block->index];
    struct weft_block *const *targets = (struct weft_block *const *)block->successors.items;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    bool changed = false;
    if (is_conditional_branch(branch) && targets[0] != targets[1]) {
        struct weft_shape shape = shape_of(shapes, LLVMGetCondition(branch));
        bool is_likely_uniform = is_uniform_in_row(shape) || get_metadata(branch, "weft.coherent");
        bool may_guess = shapes->tile.may_guess && !follows_effect && is_likely_uniform && !turn->waiting.count;
        changed = raise(&turn->diverges, !is_uniform(shape) && !may_guess);
        turn->guesses_branch = !is_uniform(shape) && !turn->diverges;
        shapes->has_guesses |= turn->guesses_branch;
    }
    if (turn->diverges)
        changed |= pass_turn(shapes, block, targets, 2, follows_effect);
    else
        for (unsigned i = 0; i < block->successors.count; i++)
            changed |= pass_turn(shapes, block, &targets[i], 1, follows_effect);
    /* A block that no work-item wants may be skipped, and a loop ends when none goes round again. */
    return changed | pass_turn(shapes, block, nullptr, 0, follows_effect);
}

static bool visit_block(struct weft_shapes *shapes, struct weft_block *block)
{
    const struct weft_turn *turn = &shapes->turns[block->index];
    bool changed = false, follows_effect = turn->follows_effect;
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        if (LLVMIsATerminatorInst(instruction))
            break;
        bool may_guess = shapes->tile.may_guess && (!follows_effect || shapes->is_hopeful) &&
                         weft_map_get(&shapes->steering, instruction);
        struct weft_shape shape = LLVMIsAPHINode(instruction) ? infer_phi(shapes, instruction, turn)
                                                              : infer_shape(shapes, instruction, may_guess);
        changed |= update_shape(shapes, instruction, shape);
        shapes->has_guesses |= shape_of(shapes, instruction).is_guess;
        follows_effect |= shapes->tile.may_guess && has_side_effect(instruction);
    }
    return changed | visit_branch(shapes, block, follows_effect);
}

/* A loop's end, a counter that sweeps past the ids, or an index that sweeps over rows, splits nearly every tile at some
 * point: after much work. */
static bool is_bound_to_split(const struct weft_shapes *trial, LLVMValueRef value)
{
    const struct weft_block *block = block_of(trial->flow, value);
    if (!block->loop || !shape_of(trial, value).is_guess)
        return false;
    int64_t period = 0;
    if (is_division(value))
        return !is_constant_int(operand(value, 1), &period) || period % tile_width(trial->tile);
    if (opcode_of(value) != LLVMICmp ||
        shape_of(trial, operand(value, 0)).stride == shape_of(trial, operand(value, 1)).stride)
        return false;
    LLVMValueRef bound = operand(value, is_strided(shape_of(trial, operand(value, 0))));
    if (LLVMIsAInstruction(bound) && block_of(trial->flow, bound)->loop)
        return true;
    FOR_EACH_USE (use, value) {
        const struct weft_block *user = block_of(trial->flow, LLVMGetUser(use));
        FOR_EACH (struct weft_block *, successor, user->successors)
            if (is_conditional_branch(LLVMGetUser(use)) && user->loop && !loop_has(user->loop, successor))
                return true;
    }
    return false;
}

static bool is_often_wrong(struct weft_samples *samples, LLVMValueRef value)
{
    uint64_t failures = 0;
    return shape_of(samples->shapes, value).is_guess && sample_guess(samples, value, &failures) &&
           share_of_samples(failures) > (samples->shapes->tile.is_wary ? 0.05 : 0.6);
}

/* Guesses pay only for the values that addresses and branches depend on, and, once a `trial` shows it, only where the
 * address or branch comes out the better for them. */
static void find_steering_values(struct weft_shapes *shapes, LLVMValueRef function, const struct weft_shapes *trial)
{
    struct weft_list values = {};
    struct weft_samples samples = {.shapes = trial};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (accessed_pointer(instruction))
            weft_list_add(&values, accessed_pointer(instruction));
        else if (is_conditional_branch(instruction))
            weft_list_add(&values, LLVMGetCondition(instruction));
    FOR_EACH (LLVMValueRef, value, values) {
        if (!LLVMIsAInstruction(value) ||
            (trial && (shape_of(trial, value).is_varying || is_bound_to_split(trial, value) ||
                       is_often_wrong(&samples, value))) ||
            !weft_map_mark(&shapes->steering, value))
            continue;
        bool stays_in_bounds =
            opcode_of(value) == LLVMGetElementPtr && LLVMIsInBounds(value) && is_assumed(WEFT_ASSUME_SMALL_BUFFERS);
        for (int i = 0; i < LLVMGetNumOperands(value); i++) {
            LLVMValueRef input = operand(value, i);
            if (stays_in_bounds && i > 0 && bits_of(read_narrow_index(input).value) == 32)
                input = read_narrow_index(input).value;
            if (kind_of(input) == LLVMIntegerTypeKind || kind_of(input) == LLVMPointerTypeKind)
                weft_list_add(&values, input);
        }
    }
}

unsigned tile_alignment(struct weft_tile tile, unsigned id)
{
    /* Groups that are packed together start anywhere. */
    if (get_fact(FACT_ID_SPACE) == IDS_IN_RANGE && !are_boxes_tiled())
        return 1;
    unsigned bits = (id ? tile.rows : tile_width(tile)) | (tile.overlaps ? tiled_extent(id) : 0);
    return bits & -bits;
}

static void shape_parameters(struct weft_shapes *shapes, LLVMValueRef function)
{
    unsigned width = tile_width(shapes->tile);
    bool has_rows = shapes->tile.rows > 1;
    struct weft_shape along = {.is_exact = true, .stride = width > 1}, across = {.is_exact = true, .by_row = has_rows};
    if (!shapes->spans_group)
        along.zero_bits = __builtin_ctz(tile_alignment(shapes->tile, 0));
    update_shape(shapes, LLVMGetParam(function, PARAMETER_ID), along);
    update_shape(shapes, LLVMGetParam(function, PARAMETER_ID + 1), across);
    if (shapes->spans_group)
        update_shape(shapes, LLVMGetParam(function, PARAMETER_ID + 2), across);
    along.by_row = has_rows;
    along.zero_bits = shapes->spans_group ? 0 : __builtin_ctz(width);
    update_shape(shapes, LLVMGetParam(function, PARAMETER_SLOT), along);
}

static struct weft_shapes *analyse(LLVMValueRef function, struct weft_shapes start, const struct weft_shapes *trial)
{
    struct weft_shapes *shapes = TEMPORARY(struct weft_shapes, 1);
    *shapes = start;
    shapes->turns = TEMPORARY(struct weft_turn, shapes->flow->count + 1);
    shape_parameters(shapes, function);
    if (shapes->tile.may_guess)
        find_steering_values(shapes, function, trial);
    for (bool changed = true; changed;) {
        changed = shapes->has_guesses = false;
        for (unsigned i = 0; i < shapes->flow->count; i++)
            changed |= visit_block(shapes, shapes->flow->blocks[i]);
    }
    return shapes;
}

struct weft_shapes *find_shapes(LLVMValueRef function, struct weft_flow *flow, struct weft_tile tile)
{
    struct weft_shapes start = {.flow = flow, .tile = tile}, *trial = analyse(function, start, nullptr);
    return trial->has_guesses ? analyse(function, start, trial) : trial;
}

struct weft_shapes *find_hoped_shapes(LLVMValueRef function, struct weft_flow *flow, struct weft_tile tile)
{
    tile.may_guess = true;
    struct weft_shapes start = {.flow = flow, .tile = tile, .is_hopeful = true};
    return analyse(function, start, analyse(function, start, nullptr));
}

struct weft_shapes *find_group_shapes(LLVMValueRef function, struct weft_flow *flow)
{
    return analyse(
        function,
        (struct weft_shapes){.flow = flow, .tile = {.lanes = MAX_TILE, .parts = 1, .rows = 2}, .spans_group = true},
        nullptr);
}
