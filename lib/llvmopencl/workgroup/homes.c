/* Decides what becomes of each value that outlives its region: recomputed, kept once, or kept for each work-item. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/regions.h"

enum { MAX_RECOMPUTED = 40, NOT_RECOMPUTED = MAX_RECOMPUTED + 1 };

struct recomputation {
    unsigned cost; /* In instructions. */
};

static bool is_cheap(LLVMValueRef instruction)
{
    LLVMTypeKind kind = kind_of(instruction);
    int64_t divisor;
    if (is_division(instruction))
        return is_constant_int(operand(instruction, 1), &divisor);
    return is_pure(instruction) && (opcode_of(instruction) != LLVMCall || extremum_predicate(instruction)) &&
           (kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind || opcode_of(instruction) == LLVMLoad);
}

/* Recomputing keeps a value's shape, which a trip through memory would lose. */
static struct recomputation plan_recomputation(struct weft_regions *regions, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value))
        return (struct recomputation){};
    struct recomputation *plan = weft_map_get(&regions->recomputed, value);
    if (plan)
        return *plan;
    plan = TEMPORARY(struct recomputation, 1);
    plan->cost = is_cheap(value) && depth < MAX_RECOMPUTED ? 1 : NOT_RECOMPUTED;
    bool is_same_for_all = is_uniform(shape_of(regions->shapes, value));
    for (int i = 0; plan->cost < NOT_RECOMPUTED && i < LLVMGetNumOperands(value); i++) {
        struct recomputation input = plan_recomputation(regions, operand(value, i), depth + 1);
        if (input.cost >= NOT_RECOMPUTED && !is_same_for_all &&
            is_uniform(shape_of(regions->shapes, operand(value, i))))
            input.cost = 0;
        plan->cost += input.cost;
    }
    weft_map_set(&regions->recomputed, value, plan);
    return *plan;
}

bool is_recomputed(struct weft_regions *regions, LLVMValueRef value)
{
    return plan_recomputation(regions, value, 0).cost < NOT_RECOMPUTED;
}

struct weft_home *home_of(const struct weft_regions *regions, LLVMValueRef value)
{
    struct weft_home *home = weft_map_get(&regions->homes, value);
    while (home && home->merged_into)
        home = home->merged_into;
    return home;
}

static bool keep_alive(struct weft_regions *regions, LLVMValueRef value, struct weft_region *region)
{
    struct weft_home *home = home_of(regions, value);
    if (!home) {
        home = TEMPORARY(struct weft_home, 1);
        home->type = LLVMTypeOf(value);
        home->is_uniform = is_uniform(shape_of(regions->shapes, value));
        weft_map_set(&regions->homes, value, home);
    }
    if (!weft_list_include(&home->regions, region))
        return false;
    weft_list_add(&region->live, value);
    return true;
}

static void note_use(struct weft_regions *regions, LLVMValueRef value, struct weft_region *user)
{
    if (!LLVMIsAInstruction(value) || region_of(regions, value) == user)
        return;
    if (is_recomputed(regions, value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            note_use(regions, operand(value, i), user);
        return;
    }
    struct weft_list pending = {};
    weft_list_add(&pending, user);
    FOR_EACH (struct weft_region *, region, pending)
        if (region != region_of(regions, value) && keep_alive(regions, value, region))
            FOR_EACH (struct weft_region *, source, region->sources)
                weft_list_add(&pending, source);
}

static void note_uses_by(struct weft_regions *regions, LLVMValueRef user, struct weft_region *region)
{
    if (LLVMIsAPHINode(user) && LLVMGetInstructionParent(user) == start_of(region)->ref)
        keep_alive(regions, user, region);
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        if (LLVMIsAPHINode(user)) {
            struct weft_block *from = weft_map_get(&regions->flow->by_ref, LLVMGetIncomingBlock(user, i));
            region = regions->of_block[from->index];
        }
        note_use(regions, operand(user, i), region);
    }
}

/* A phi that shares a home with an incoming value costs no copy. */
static void share_homes(struct weft_home *home, struct weft_home *other)
{
    if (!other || other == home || home->is_uniform || other->is_uniform)
        return;
    FOR_EACH (struct weft_region *, region, other->regions)
        if (weft_list_has(&home->regions, region))
            return;
    FOR_EACH (struct weft_region *, region, other->regions)
        weft_list_add(&home->regions, region);
    other->merged_into = home;
}

void find_homes(struct weft_regions *regions)
{
    for (unsigned i = 0; i < regions->flow->count; i++)
        FOR_EACH_INSTRUCTION (instruction, regions->flow->blocks[i]->ref)
            note_uses_by(regions, instruction, regions->of_block[i]);
    FOR_EACH (struct weft_region *, region, regions->all)
        if (start_of(region))
            FOR_EACH_PHI (phi, start_of(region)->ref)
                for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
                    share_homes(home_of(regions, phi), home_of(regions, LLVMGetIncomingValue(phi, i)));

    struct weft_map placed = {};
    FOR_EACH (struct weft_region *, region, regions->all)
        FOR_EACH (LLVMValueRef, value, region->live) {
            struct weft_home *home = home_of(regions, value);
            if (home->is_uniform || !weft_map_mark(&placed, home))
                continue;
            /* Vectors of single bits are slow to store. */
            if (home->type == ir.i1)
                home->type = ir.i32;
            home->offset = reserve_scratch_per_item(size_of(home->type), 1);
        }
    if (regions->tracks_items)
        regions->due_offset = reserve_scratch_per_item(4, 1);
}
