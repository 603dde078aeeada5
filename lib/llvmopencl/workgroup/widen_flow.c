/* Control flow for a tile. Blocks run in the turns that the shapes give, each under the mask of the work-items that
 * have arrived. Masks and phis pass from block to block in variables, which mem2reg removes. */
#include "llvmopencl/workgroup/widener.h"

#include "llvmopencl/workgroup/loops.h"

#include <llvm-c/DebugInfo.h>

struct stop {
    LLVMBasicBlockRef entry;
    LLVMValueRef *arrivals; /* Variables that collect the mask, or null if another's mask serves. */
    LLVMValueRef *mask;
    bool may_be_empty;
    struct weft_list anchored;
};

struct walk {
    struct weft_widener *w;
    const struct weft_flow *flow;
    struct stop *stops;   /* By block index. */
    struct weft_map phis; /* Their variables, laid out as in struct weft_wide. */
    unsigned copies;
    const struct weft_block *unmasked; /* The header of a loop that all work-items are known to be in. */
};

static const struct weft_turn *turn_of(const struct walk *walk, const struct weft_block *block)
{
    return &walk->w->shapes->turns[block->index];
}

static bool loop_diverges(const struct walk *walk, const struct weft_loop *loop)
{
    const struct weft_list *before = &turn_of(walk, loop->header->anchor)->waiting;
    FOR_EACH (struct weft_block *, block, turn_of(walk, loop->header)->waiting)
        if (!weft_list_has(before, block))
            return true;
    /* An exit may already be awaited on behalf of an outer loop. */
    FOR_EACH (struct weft_block *, block, *before)
        FOR_EACH (struct weft_block *, predecessor, block->predecessors)
            if (loop_has(loop, predecessor))
                return true;
    return false;
}

static bool has_own_mask(const struct walk *walk, const struct weft_block *block)
{
    return is_header(block)
               ? loop_diverges(walk, block->loop)
               : !block->rejoins && (turn_of(walk, block)->waiting.count || turn_of(walk, block)->is_awaited);
}

static unsigned variable_count(const struct walk *walk, struct weft_shape shape)
{
    return (shape.by_row ? walk->w->tile.rows : 1) * (shape.is_varying ? walk->w->tile.parts : 1);
}

static LLVMValueRef *make_variables(LLVMValueRef initial, unsigned count)
{
    LLVMValueRef *variables = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        variables[i] = build_variable(LLVMTypeOf(initial));
        build_store(initial, variables[i]);
    }
    return variables;
}

/* Runs at the block's anchor, so that nothing is carried over from an earlier iteration. */
static void reset_variables(struct walk *walk, const struct weft_block *block)
{
    if (has_own_mask(walk, block))
        walk->stops[block->index].arrivals = make_variables(LLVMConstNull(wide_type(walk->w, ir.i1)), walk->copies);
    FOR_EACH_PHI (phi, block->ref) {
        struct weft_shape shape = shape_of(walk->w->shapes, phi);
        LLVMTypeRef type = LLVMTypeOf(phi);
        const struct weft_bundle *bundle = weft_map_get(&walk->w->bundles, phi);
        if (bundle)
            type = LLVMVectorType(type, walk->w->tile.lanes * bundle->count);
        else if (shape.is_varying)
            type = wide_type(walk->w, type);
        else if (shape.stride && kind_of(phi) == LLVMIntegerTypeKind)
            type = ir.i64;
        weft_map_set(&walk->phis, phi, make_variables(LLVMGetPoison(type), variable_count(walk, shape)));
    }
}

static void read_phi(struct walk *walk, LLVMValueRef phi)
{
    struct weft_shape shape = shape_of(walk->w->shapes, phi);
    const struct weft_bundle *bundle = weft_map_get(&walk->w->bundles, phi);
    if (bundle && phi != bundle->members[0])
        return;
    struct weft_wide *wide = define_wide(walk->w, phi);
    LLVMValueRef *variables = weft_map_get(&walk->phis, phi);
    LLVMValueRef *values = bundle ? bundle_vectors(walk->w, bundle) : shape.is_varying ? wide->vectors : wide->bases;
    for (unsigned i = 0; i < variable_count(walk, shape); i++)
        values[i] = read_variable(variables[i]);
    if (bundle)
        release_members(walk->w, bundle);
}

/* The work-items of `mask` take an edge. */
static void take_edge(struct walk *walk, const struct weft_block *from, const struct weft_block *to, LLVMValueRef *mask)
{
    if (!to->ref)
        return;
    struct weft_widener *w = walk->w;
    bool joins_others = weft_list_has(&turn_of(walk, from)->waiting, to);
    FOR_EACH_PHI (phi, to->ref) {
        struct weft_shape shape = shape_of(w->shapes, phi);
        LLVMValueRef *variables = weft_map_get(&walk->phis, phi), input = incoming_from(phi, from->ref);
        const struct weft_bundle *bundle = weft_map_get(&w->bundles, phi);
        if (bundle ? phi != bundle->members[0] : LLVMIsUndef(input))
            continue;
        unsigned edge = 0;
        while (bundle && LLVMGetIncomingBlock(phi, edge) != from->ref)
            edge++;
        for (unsigned i = 0; i < variable_count(walk, shape); i++) {
            LLVMValueRef value = bundle             ? bundle_input(w, bundle, edge, i)
                                 : shape.is_varying ? vector_of(w, input, i)
                                                    : base_of(w, input, i);
            if (joins_others && mask)
                value = build_blend(w, bundle ? build_repeats(mask[i], bundle->count) : mask[i], value,
                                    read_variable(variables[i]));
            build_store(value, variables[i]);
        }
    }
    LLVMValueRef *arrivals = walk->stops[to->index].arrivals;
    for (unsigned i = 0; arrivals && i < walk->copies; i++) {
        LLVMValueRef lanes = mask ? mask[i] : LLVMConstAllOnes(wide_type(w, ir.i1));
        build_store(joins_others ? build_binary(LLVMOr, read_variable(arrivals[i]), lanes) : lanes, arrivals[i]);
    }
}

static LLVMBasicBlockRef entry_after(struct walk *walk, const struct weft_block *from,
                                     struct weft_block *const *targets, unsigned count)
{
    return walk->stops[next_turn(&turn_of(walk, from)->waiting, targets, count)->index].entry;
}

/* Moves on after the edges to `targets`, whose masks are `masks`, have been taken. */
static void move_on(struct walk *walk, const struct weft_block *from, struct weft_block *const *targets,
                    LLVMValueRef *const *masks, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const struct weft_block *header = targets[i];
        if (header->index > from->index || !walk->stops[header->index].arrivals || !masks[i])
            continue;
        LLVMBasicBlockRef otherwise = entry_after(walk, from, &targets[count - 1 - i], count - 1);
        LLVMBuildCondBr(ir.builder, build_any(masks[i], walk->copies), walk->stops[header->index].entry, otherwise);
        return;
    }
    LLVMBuildBr(ir.builder, entry_after(walk, from, targets, count));
}

static void split_lanes(struct walk *walk, const struct weft_block *block, LLVMValueRef condition)
{
    struct weft_widener *w = walk->w;
    struct weft_block *const *targets = (struct weft_block *const *)block->successors.items;
    LLVMValueRef *masks[2] = {TEMPORARY(LLVMValueRef, walk->copies), TEMPORARY(LLVMValueRef, walk->copies)};
    LLVMValueRef none = LLVMConstNull(wide_type(w, ir.i1));
    for (unsigned i = 0; i < walk->copies; i++) {
        /* An idle lane's condition may be poison, which a select keeps out of the mask and an `and` would not. */
        LLVMValueRef taken = vector_of(w, condition, i), active = w->mask ? w->mask[i] : nullptr;
        masks[0][i] = build_blend(w, active, taken, none);
        masks[1][i] = build_blend(w, active, LLVMBuildNot(ir.builder, taken, ""), none);
    }
    for (unsigned i = 0; i < 2; i++)
        take_edge(walk, block, targets[i], masks[i]);
    move_on(walk, block, targets, masks, 2);
}

static LLVMValueRef guess_condition(struct walk *walk, LLVMValueRef condition)
{
    struct weft_widener *w = walk->w;
    if (!shape_of(w->shapes, condition).is_varying) {
        LLVMValueRef first = base_of(w, condition, 0);
        for (unsigned row = 1; row < w->tile.rows; row++)
            test_guess(w, build_compare(LLVMIntEQ, base_of(w, condition, row), first));
        return first;
    }
    LLVMValueRef *lanes = TEMPORARY(LLVMValueRef, walk->copies);
    for (unsigned i = 0; i < walk->copies; i++)
        lanes[i] = vector_of(w, condition, i);
    LLVMValueRef all = build_all(lanes, walk->copies);
    test_guess(w, build_compare(LLVMIntEQ, all, build_any(lanes, walk->copies)));
    return all;
}

static void widen_branch(struct walk *walk, const struct weft_block *block)
{
    struct weft_widener *w = walk->w;
    struct weft_block *const *targets = (struct weft_block *const *)block->successors.items;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    if (turn_of(walk, block)->diverges) {
        split_lanes(walk, block, LLVMGetCondition(branch));
        return;
    }
    LLVMBasicBlockRef edges[2] = {current_block()};
    if (is_conditional_branch(branch) && targets[0] != targets[1]) {
        LLVMValueRef condition = LLVMGetCondition(branch);
        condition = turn_of(walk, block)->guesses_branch ? guess_condition(walk, condition) : base_of(w, condition, 0);
        edges[0] = new_block("");
        edges[1] = new_block("");
        LLVMBuildCondBr(ir.builder, condition, edges[0], edges[1]);
    }
    for (unsigned i = 0; i < 2 && edges[i]; i++) {
        build_at_end(edges[i]);
        take_edge(walk, block, targets[i], w->mask);
        move_on(walk, block, &targets[i], &w->mask, 1);
    }
}

/* Whether a block should be skipped when no work-item wants it: for safety, or because that saves enough. */
static bool needs_guard(const struct walk *walk, const struct weft_block *block)
{
    enum { WORTH_SKIPPING = 12 };
    const struct weft_shapes *shapes = walk->w->shapes;
    unsigned work = 0;
    for (unsigned i = block->index; i <= block->last_dominated; i++) {
        const struct weft_block *part = walk->flow->blocks[i];
        if (is_header(part) || (part->successors.count > 1 && !turn_of(walk, part)->diverges))
            return true;
        FOR_EACH_INSTRUCTION (instruction, part->ref) {
            if (LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction))
                continue;
            bool is_call = opcode_of(instruction) == LLVMCall && !LLVMGetIntrinsicID(LLVMGetCalledValue(instruction));
            if (!is_pure(instruction) || is_call || is_division(instruction) ||
                shape_of(shapes, instruction).is_guess || ++work > WORTH_SKIPPING)
                return true;
        }
    }
    return false;
}

static void enter_block(struct walk *walk, const struct weft_block *block)
{
    struct stop *stop = &walk->stops[block->index];
    const struct weft_turn *turn = turn_of(walk, block);
    LLVMMoveBasicBlockAfter(stop->entry, LLVMGetLastBasicBlock(current_function()));
    build_at_end(stop->entry);
    if (block == walk->unmasked) {
        stop->mask = nullptr;
        stop->may_be_empty = false;
    } else if (stop->arrivals) {
        stop->mask = TEMPORARY(LLVMValueRef, walk->copies);
        for (unsigned i = 0; i < walk->copies; i++)
            stop->mask[i] = read_variable(stop->arrivals[i]);
        stop->may_be_empty = !is_header(block);
    } else if (block->anchor) {
        stop->mask = walk->stops[block->anchor->index].mask;
        stop->may_be_empty = walk->stops[block->anchor->index].may_be_empty;
    }
    /* With nobody waiting elsewhere, everybody is here. */
    if (!turn->waiting.count) {
        stop->mask = walk->stops[0].mask;
        stop->may_be_empty = false;
    }
    bool turns_rare = block->is_rare && !block->anchor->is_rare;
    if (stop->may_be_empty && (turns_rare || needs_guard(walk, block))) {
        LLVMBasicBlockRef body = new_block("");
        LLVMValueRef is_wanted = build_any(stop->mask, walk->copies);
        if (turns_rare)
            build_likely_branch(LLVMBuildNot(ir.builder, is_wanted, ""), entry_after(walk, block, nullptr, 0), body);
        else
            LLVMBuildCondBr(ir.builder, is_wanted, body, entry_after(walk, block, nullptr, 0));
        build_at_end(body);
        stop->may_be_empty = false;
    }
    walk->w->mask = stop->mask;
}

static void widen_block(struct walk *walk, const struct weft_block *block)
{
    enter_block(walk, block);
    FOR_EACH (struct weft_block *, anchored, walk->stops[block->index].anchored)
        reset_variables(walk, anchored);
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(instruction));
        if (LLVMIsAPHINode(instruction))
            read_phi(walk, instruction);
        else if (!LLVMIsATerminatorInst(instruction))
            widen_instruction(walk->w, instruction);
    }
}

/* A loop such as `for (i = id; i < n; i += size)`, which work-items leave together but for the last iteration. */
static bool diverges_rarely(const struct walk *walk, const struct weft_loop *loop)
{
    const struct weft_shapes *shapes = walk->w->shapes;
    if (!shapes->tile.is_whole || !turn_of(walk, loop->latch)->diverges || !is_innermost(walk->flow, loop))
        return false;
    FOR_EACH_BLOCK_OF (i, loop)
        FOR_EACH (struct weft_block *, successor, walk->flow->blocks[i]->successors)
            if (!loop_has(loop, successor) && i != loop->latch->index)
                return false;
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->ref));
    return opcode_of(condition) == LLVMICmp && !shape_of(shapes, operand(condition, 0)).is_varying &&
           !shape_of(shapes, operand(condition, 1)).is_varying;
}

/* Writes a copy of the loop that runs without a mask, for as long as every work-item goes round. */
static void widen_unmasked_loop(struct walk *walk, const struct weft_loop *loop)
{
    struct weft_widener *w = walk->w;
    struct stop *header = &walk->stops[loop->header->index];
    LLVMValueRef *arrivals = header->arrivals, *lanes = TEMPORARY(LLVMValueRef, walk->copies);
    LLVMBasicBlockRef masked = new_block("");
    build_at_end(header->entry);
    for (unsigned i = 0; i < walk->copies; i++)
        lanes[i] = read_variable(arrivals[i]);
    header->entry = new_block("");
    LLVMBuildCondBr(ir.builder, build_all(lanes, walk->copies), header->entry, masked);

    walk->unmasked = loop->header;
    FOR_EACH_BLOCK_OF (i, loop) {
        widen_block(walk, walk->flow->blocks[i]);
        if (i != loop->latch->index)
            widen_branch(walk, walk->flow->blocks[i]);
    }
    walk->unmasked = nullptr;
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->ref));
    for (unsigned i = 0; i < walk->copies; i++) {
        lanes[i] = vector_of(w, condition, i);
        if (loop->latch->successors.items[0] != loop->header)
            lanes[i] = LLVMBuildNot(ir.builder, lanes[i], "");
    }
    LLVMBasicBlockRef again = new_block(""), apart = new_block("");
    LLVMBuildCondBr(ir.builder, build_all(lanes, walk->copies), again, apart);
    build_at_end(again);
    take_edge(walk, loop->latch, loop->header, nullptr);
    LLVMBuildBr(ir.builder, header->entry);

    FOR_EACH_BLOCK_OF (i, loop)
        walk->stops[i].entry = i == loop->header->index ? masked : new_block("");
    build_at_end(apart);
    widen_branch(walk, loop->latch);
}

void widen_body(struct weft_widener *w)
{
    const struct weft_flow *flow = w->shapes->flow;
    struct walk walk = {w, flow, TEMPORARY(struct stop, flow->count + 1), .copies = w->tile.rows * w->tile.parts};
    for (unsigned i = 0; i <= flow->count; i++) {
        walk.stops[i].entry = new_block("");
        if (flow->blocks[i]->anchor)
            weft_list_add(&walk.stops[flow->blocks[i]->anchor->index].anchored, flow->blocks[i]);
    }
    walk.stops[0].mask = w->mask;
    LLVMBuildBr(ir.builder, walk.stops[0].entry);
    for (unsigned i = 0; i < flow->count; i++) {
        const struct weft_block *block = flow->blocks[i];
        if (is_header(block) && diverges_rarely(&walk, block->loop))
            widen_unmasked_loop(&walk, block->loop);
        widen_block(&walk, block);
        widen_branch(&walk, block);
    }
    LLVMMoveBasicBlockAfter(walk.stops[flow->count].entry, LLVMGetLastBasicBlock(current_function()));
    build_at_end(walk.stops[flow->count].entry);
    LLVMSetCurrentDebugLocation2(ir.builder, nullptr);
}
