/* A rough model of a processor that runs a tile: its throughput, the latency of chains, and its registers. */
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/addresses.h"
#include "llvmopencl/workgroup/loops.h"
#include "llvmopencl/workgroup/runs.h"
#include "llvmopencl/workgroup/tiling.h"
#include "llvmopencl/workgroup/widener.h"

#include <math.h>
#include <stdlib.h>

enum {
    OPERATIONS_PER_CYCLE = 3,
    ASSUMED_ITERATIONS = 24,
    REORDER_WINDOW = 80, /* Operations among which the processor finds independent ones. */
    TILE_OVERHEAD = 6,
    GUESS_TEST = 6,
    CACHE_MISS = 10,
    EVICTION = 12,
    CARRIED_SPILL = 7, /* A load and a store in each iteration, and the moves that come with them. */
    SPARE_REGISTERS = 3,
    GATHER_LATENCY = 50,
    MISPREDICTION = 12,
    SHORT_LIFE = 4, /* In instructions. A value that is used so soon is not the one to be spilled. */
};

struct note {
    double depth, carried; /* Latency since the top of its loop, and since a varying phi there (or below 0). */
    unsigned position, last_use;
};

/* One loop's own blocks, or the blocks outside all loops. */
struct level {
    double operations, longest_chain, recurrence, inner_time;
    double live_registers, most_registers, carried_registers;
};

struct model {
    const struct weft_shapes *shapes;
    struct weft_map notes, runs, bundles;
    struct level *levels; /* By the header's index; the entry block's stands for no loop. */
};

static bool is_scalar_tile(const struct model *model)
{
    return model->shapes->tile.lanes == 1;
}

static double copies_of(const struct model *model, LLVMValueRef value)
{
    struct weft_shape shape = shape_of(model->shapes, value);
    return (shape.by_row ? model->shapes->tile.rows : 1) * (shape.is_varying ? model->shapes->tile.parts : 1);
}

static double registers_for(const struct model *model, LLVMValueRef value)
{
    LLVMTypeRef type = accessed_pointer(value) ? accessed_type(value) : LLVMTypeOf(value);
    const struct weft_bundle *bundle = weft_map_get(&model->bundles, value);
    double bits = is_scalar_type(type) && type != ir.i1 ? 8.0 * size_of(type) : 32;
    return fmax(bundle ? 1.0 / bundle->count : 1, bits * model->shapes->tile.lanes / ir.unit->cpu.vector_bits);
}

/* Work-items that are a multiple of 4 KiB apart fall into one set of the first-level cache, which has few ways. */
static double share_evicted(struct weft_tile tile, uint64_t stride)
{
    enum { FREE_WAYS = 7, SET_PERIOD = 4096 };
    double sets = SET_PERIOD / fmin(SET_PERIOD, (double)(stride & -stride));
    return stride ? fmax(0, 1 - FREE_WAYS * sets / tile_width(tile)) : 0;
}

static double cost_of_access(const struct model *model, LLVMValueRef access, bool is_masked)
{
    struct weft_tile tile = model->shapes->tile;
    struct weft_shape address = shape_of(model->shapes, accessed_pointer(access));
    const struct weft_run *run = weft_map_get(&model->runs, access);
    uint64_t size = size_of(accessed_type(access)), stride = llabs(address.stride), count = run ? run->count : 1;
    bool stores = opcode_of(access) == LLVMStore;
    double registers = registers_for(model, access);
    if (count == 1 && is_exchange(model->shapes, access))
        return registers * (6 + 4 * is_masked);
    if (count == 1 && !is_masked)
        count = count_adjacent_rows(model->shapes, access);
    bool is_bundled = weft_map_get(&model->bundles, access);
    if (stride == size * (is_bundled ? count : 1)) {
        /* Each row is a stream of its own, and a part of a cache line costs as much as all of it. */
        bool is_far = space_of(accessed_pointer(access)) == WEFT_SPACE_GLOBAL;
        double lines = ceil((double)size * tile_width(tile) / 64);
        return registers * (1 + stores + is_masked * (stores ? 4 : 1)) + is_far * (3 * lines + 2) / tile.parts;
    }
    if (stride && stride <= 4 * size && (!stores || stride == count * size))
        return registers * (2 + is_masked) * stride / size / sqrt(count);
    return tile.lanes *
               (is_masked            ? 6.0
                : address.is_varying ? 3.5
                                     : 2.0) *
               (stores ? 1.3 : 1) / count +
           2 * (count > 1 && !is_bundled) + EVICTION * share_evicted(tile, stride) / (run ? 1 : count);
}

static double cost_of_arithmetic(LLVMValueRef instruction, bool is_vector)
{
    const char *name = callee_name(instruction);
    LLVMOpcode opcode = opcode_of(instruction);
    if (starts_with(name, "__weft_lanewise_"))
        return 50;
    if (opcode == LLVMFDiv || starts_with(name, "llvm.sqrt"))
        return 10;
    if (is_division(instruction))
        return !is_vector ? 12 : bits_of(instruction) > 32 ? 100 : LLVMIsConstant(operand(instruction, 1)) ? 8 : 36;
    if (opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMFreeze || opcode == LLVMPHI)
        return 0;
    return opcode == LLVMMul && is_vector ? 2 : 1;
}

/* What diverges in a vector is a branch that scalar code may mispredict, unless it only counts iterations. */
static double cost_of_scalar_branch(const struct model *model, LLVMValueRef branch)
{
    const struct weft_flow *flow = model->shapes->flow;
    const struct weft_loop *loop = block_of(flow, branch)->loop;
    LLVMValueRef condition = LLVMGetCondition(branch);
    bool is_regular = opcode_of(condition) == LLVMICmp;
    for (unsigned i = 0; is_regular && i < 2; i++)
        is_regular = loop ? step_in_loop(flow, loop, operand(condition, i)).kind != STEP_IRREGULAR
                          : opcode_of(operand(condition, i)) != LLVMLoad;
    return is_regular ? 1 : MISPREDICTION;
}

static double cost_of(const struct model *model, LLVMValueRef instruction, const struct weft_turn *turn)
{
    struct weft_tile tile = model->shapes->tile;
    struct weft_shape shape = shape_of(model->shapes, instruction);
    double copies = copies_of(model, instruction);
    if (is_conditional_branch(instruction) && is_scalar_tile(model))
        return cost_of_scalar_branch(model, instruction);
    if (LLVMIsATerminatorInst(instruction))
        return turn->diverges ? 3 + 1.5 * tile.parts * tile.rows : is_conditional_branch(instruction);
    /* The blends at a loop's exit happen in each iteration. */
    if (LLVMIsAPHINode(instruction))
        return turn->mixes * (LLVMCountIncoming(instruction) == 1 ? ASSUMED_ITERATIONS : 1) * copies *
               registers_for(model, instruction);
    if (is_check(instruction))
        return shape_of(model->shapes, operand(instruction, 0)).is_varying ? 6 * copies
                                                                           : 1 + (shape.by_row ? tile.rows : 0);
    if (!shape.is_varying)
        return copies * ((is_scalar_tile(model) ? 0.8 : 0.5) * cost_of_arithmetic(instruction, false) +
                         GUESS_TEST * shape.is_guess +
                         (is_scalar_tile(model) && leaps(model->shapes->flow, instruction)) * CACHE_MISS);
    if (is_widenable_access(instruction))
        return copies * cost_of_access(model, instruction, turn->waiting.count);
    if (is_foldable_atomic(model->shapes, instruction))
        return 10 + copies;
    if (!is_pure(instruction))
        return copies * tile.lanes * (turn->waiting.count ? 6 : 4);
    bool is_index = kind_of(instruction) == LLVMIntegerTypeKind && LLVMIsACastInst(instruction) &&
                    LLVMGetFirstUse(instruction) &&
                    opcode_of(LLVMGetUser(LLVMGetFirstUse(instruction))) == LLVMGetElementPtr;
    return is_index ? 0 : copies * registers_for(model, instruction) * cost_of_arithmetic(instruction, true);
}

static double latency_of(const struct model *model, LLVMValueRef instruction)
{
    if (opcode_of(instruction) == LLVMLoad && shape_of(model->shapes, operand(instruction, 0)).is_varying)
        return GATHER_LATENCY;
    double cost = cost_of_arithmetic(instruction, false);
    bool is_real = LLVMCanValueUseFastMathFlags(instruction) && opcode_of(instruction) != LLVMSelect;
    return !cost ? 0
                 : cost + (opcode_of(instruction) == LLVMLoad             ? 6
                           : is_real || opcode_of(instruction) == LLVMMul ? 3
                                                                          : 0);
}

static struct level *level_of(const struct model *model, const struct weft_loop *loop)
{
    return &model->levels[loop ? loop->header->index : 0];
}

/* Values from outside a loop can be read from memory at little cost, so only a loop's own count. */
static struct note *note_within(const struct model *model, LLVMValueRef value, const struct weft_block *block)
{
    bool is_own = LLVMIsAInstruction(value) && block_of(model->shapes->flow, value)->loop == block->loop;
    return is_own ? weft_map_get(&model->notes, value) : nullptr;
}

static bool is_carried(const struct model *model, LLVMValueRef phi)
{
    const struct weft_flow *flow = model->shapes->flow;
    return is_scalar_tile(model) ? step_in_loop(flow, block_of(flow, phi)->loop, phi).kind == STEP_IRREGULAR
                                 : shape_of(model->shapes, phi).is_varying;
}

static void trace_chains(struct model *model, const struct weft_block *block, unsigned *position)
{
    struct level *level = level_of(model, block->loop);
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        struct note *note = TEMPORARY(struct note, 1);
        bool starts = LLVMIsAPHINode(instruction) && is_header(block);
        *note = (struct note){0, starts && is_carried(model, instruction) ? 0 : -INFINITY, *position, *position};
        for (int i = 0; i < LLVMGetNumOperands(instruction) && !starts; i++) {
            struct note *input = note_within(model, operand(instruction, i), block);
            if (!input)
                continue;
            input->last_use = *position;
            note->depth = fmax(note->depth, input->depth + latency_of(model, instruction));
            note->carried = fmax(note->carried, input->carried + latency_of(model, instruction));
        }
        level->longest_chain = fmax(level->longest_chain, note->depth);
        weft_map_set(&model->notes, instruction, note);
        ++*position;
    }
    if (block->loop && block->loop->latch == block)
        FOR_EACH_PHI (phi, block->loop->header->ref) {
            struct note *next = note_within(model, incoming_from(phi, block->ref), block);
            if (next) {
                next->last_use = *position - 1;
                level->recurrence = fmax(level->recurrence, next->carried);
            }
        }
}

static double registers_of(const struct model *model, LLVMValueRef value)
{
    struct weft_shape shape = shape_of(model->shapes, value);
    if (!shape.is_varying || kind_of(value) == LLVMPointerTypeKind || kind_of(value) == LLVMVoidTypeKind)
        return shape.by_row && opcode_of(value) == LLVMLoad;
    return copies_of(model, value) * registers_for(model, value);
}

static double share_spilled(double live)
{
    double excess = live - (ir.unit->cpu.vector_registers - 1);
    return excess > 0 ? excess / live : 0;
}

static void add_costs(struct model *model, const struct weft_block *block, double *freed)
{
    const struct weft_turn *turn = &model->shapes->turns[block->index];
    struct weft_tile tile = model->shapes->tile;
    struct level *level = level_of(model, block->loop);
    /* The more work-items run together, and the more ways they have gone, the more of them idle. */
    double waste = pow(1 + 0.06 * log2(tile.rows * tile_width(tile)), fmin(turn->waiting.count, 4));
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        const struct note *note = weft_map_get(&model->notes, instruction);
        double own = registers_of(model, instruction);
        freed[note->last_use] += own;
        level->live_registers += own - freed[note->position];
        double live = level->live_registers + (turn->waiting.count ? 3 * tile.parts : 0); /* With the masks. */
        level->most_registers = fmax(level->most_registers, live);
        if (LLVMIsAPHINode(instruction) && is_header(block)) {
            level->carried_registers += own;
            own = 0;
        }
        double spills = (note->last_use - note->position > SHORT_LIFE ? 2.5 : 1) * own * share_spilled(live);
        level->operations += !block->is_rare * waste * (cost_of(model, instruction, turn) + spills);
    }
}

static double time_of(const struct level *level)
{
    double operations =
        level->operations + CARRIED_SPILL * level->carried_registers * share_spilled(level->most_registers);
    double overlapped = level->longest_chain * fmin(1, operations / REORDER_WINDOW);
    /* Once what a loop carries fills the registers, LLVM spills far more than it must. */
    operations *=
        1 + share_spilled(level->carried_registers + SPARE_REGISTERS) + share_spilled(level->most_registers) / 3;
    /* Neither limit is reached while the other is near. */
    return hypot(operations / OPERATIONS_PER_CYCLE, fmax(level->recurrence, overlapped)) + level->inner_time;
}

struct weft_estimate estimate_tile(const struct weft_shapes *shapes)
{
    const struct weft_flow *flow = shapes->flow;
    struct model model = {.shapes = shapes, .runs = find_runs(shapes), .levels = TEMPORARY(struct level, flow->count)};
    model.bundles = find_bundles(shapes, &model.runs);
    unsigned count = 0;
    for (unsigned i = 0; i < flow->count; i++)
        trace_chains(&model, flow->blocks[i], &count);
    double *freed = TEMPORARY(double, count);
    model.levels[0].operations = TILE_OVERHEAD;
    for (unsigned i = 0; i < flow->count; i++) {
        const struct weft_loop *loop = flow->blocks[i]->loop;
        add_costs(&model, flow->blocks[i], freed);
        if (loop && loop->latch->index == i)
            level_of(&model, loop->parent)->inner_time += ASSUMED_ITERATIONS * time_of(level_of(&model, loop));
    }
    struct weft_estimate estimate = {.time =
                                         time_of(&model.levels[0]) / (shapes->tile.rows * tile_width(shapes->tile))};
    for (unsigned i = 0; i < flow->count; i++)
        estimate.size += model.levels[i].operations;
    return estimate;
}
