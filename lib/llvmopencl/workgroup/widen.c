/* widen: makes each region run every work-item, a tile at a time. */
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/runs.h"
#include "llvmopencl/workgroup/tiling.h"
#include "llvmopencl/workgroup/widener.h"

struct job {
    LLVMValueRef region;
    struct weft_flow *flow;
    struct weft_tile tile;
    LLVMValueRef first[3], end[3]; /* Of the ids. */
    bool is_fallback;
    struct weft_bound bound;
};

static LLVMValueRef declare_like(LLVMValueRef region, const char *name)
{
    unsigned count = LLVMCountParams(region) - PARAMETER_COUNT;
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(LLVMGetParam(region, PARAMETER_COUNT + i));
    return add_kernel_function(name, PARAMETER_COUNT, types, count);
}

/* This function's own parameters, for the tile that starts at `ids`. */
static LLVMValueRef *arguments_for(struct weft_tile tile, const LLVMValueRef ids[3])
{
    LLVMValueRef *arguments = TEMPORARY(LLVMValueRef, LLVMCountParams(current_function()));
    LLVMGetParams(current_function(), arguments);
    for (unsigned id = 0; id < 3; id++)
        arguments[PARAMETER_ID + id] = ids[id];
    arguments[PARAMETER_SLOT] = constant(index_type(), 0);
    arguments[PARAMETER_SLOTS] = constant(index_type(), tile_width(tile) * tile.rows);
    return arguments;
}

static void define_parameters(struct weft_widener *w, LLVMValueRef region, const LLVMValueRef ids[3])
{
    LLVMValueRef *arguments = arguments_for(w->tile, ids);
    for (unsigned i = 0; i < LLVMCountParams(region); i++) {
        struct weft_shape shape = shape_of(w->shapes, LLVMGetParam(region, i));
        struct weft_wide *wide = define_wide(w, LLVMGetParam(region, i));
        FOR_EACH_ROW (row, w, shape.by_row) {
            LLVMValueRef base = arguments[i];
            if (row)
                base =
                    build_exact_add(base, constant_like(base, i == PARAMETER_SLOT ? row * tile_width(w->tile) : row));
            wide->bases[row] = shape.stride ? build_resize(base, ir.i64, true) : base;
        }
    }
}

static bool divides_extent(unsigned size, unsigned id)
{
    unsigned extent = are_boxes_tiled() ? tiled_extent(id) : known_extent(id);
    return size == 1 || (extent && extent % size == 0);
}

static LLVMValueRef build_tail_mask(struct weft_widener *w, LLVMValueRef id, LLVMValueRef end)
{
    LLVMValueRef left =
        build_simple_intrinsic("llvm.smin", build_binary(LLVMSub, end, id), constant_like(id, w->tile.lanes));
    return build_compare(LLVMIntSLT, lane_sequence(w, ir.i32, 0, 1), build_splat(w, build_resize(left, ir.i32, true)));
}

static LLVMValueRef build_fallback(const struct job *job);

static void run_tile(const struct job *job, const LLVMValueRef ids[3])
{
    struct weft_tile tile = job->tile;
    unsigned parameter_count = LLVMCountParams(job->region);
    if (tile.lanes == 1) {
        add_attribute(job->region, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        build_call(job->region, arguments_for(tile, ids), parameter_count);
        return;
    }
    struct weft_widener w = {
        .shapes = find_shapes(job->region, job->flow, tile), .tile = tile, .remarks = !job->is_fallback};
    w.runs = find_runs(w.shapes);
    w.bundles = find_bundles(w.shapes, &w.runs);
    define_parameters(&w, job->region, ids);
    if (!tile.is_whole) {
        LLVMValueRef mask =
            tile.overlaps || divides_extent(tile.lanes, 0) ? nullptr : build_tail_mask(&w, ids[0], job->end[0]);
        w.mask = mask ? &mask : nullptr;
        widen_body(&w);
        return;
    }
    w.retreat = new_block("retreat");
    unsigned sizes[] = {tile_width(tile), tile.rows};
    for (unsigned id = 0; id < 2; id++)
        if (!divides_extent(sizes[id], id) && !tile.overlaps)
            test_guess(&w, build_compare(LLVMIntSLE, build_exact_add(ids[id], constant_like(ids[id], sizes[id])),
                                         job->end[id]));
    widen_body(&w);
    if (!LLVMGetFirstUse(LLVMBasicBlockAsValue(w.retreat))) {
        LLVMDeleteBasicBlock(w.retreat);
        return;
    }
    LLVMBasicBlockRef after = new_block("");
    LLVMBuildBr(ir.builder, after);
    LLVMValueRef fallback = build_fallback(job);
    build_at_end(w.retreat);
    build_call(fallback, arguments_for(tile, ids), parameter_count);
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
}

static void run_tiles(const struct job *job)
{
    unsigned steps[] = {tile_width(job->tile), job->tile.rows, 1};
    struct weft_counted_loop loops[3] = {};
    LLVMValueRef ids[3];
    for (unsigned id = 3; id-- > 0;) {
        bool is_one_step = (known_extent(id) && known_extent(id) <= steps[id]) || (job->is_fallback && !job->end[id]);
        if (!is_one_step)
            loops[id] = begin_loop(job->first[id], job->end[id], constant(index_type(), steps[id]));
        ids[id] = is_one_step ? job->first[id] : loops[id].index;
        if (job->tile.overlaps && !divides_extent(steps[id], id))
            ids[id] =
                build_simple_intrinsic("llvm.smin", ids[id], constant(index_type(), tiled_extent(id) - steps[id]));
    }
    run_tile(job, ids);
    for (unsigned id = 0; id < 3; id++)
        if (loops[id].index)
            end_loop(loops[id]);
    LLVMBuildRetVoid(ir.builder);
}

static LLVMValueRef build_id_bound(const struct job *job, unsigned id, bool is_end)
{
    if (get_fact(FACT_ID_SPACE) == IDS_IN_RANGE)
        return build_box_edge(dimension_of(id), is_end);
    if (is_end && !id && job->bound.value)
        return build_bounded_end(job->bound, build_extent(id));
    return is_end ? build_extent(id) : constant(index_type(), 0);
}

/* A function that runs one tile of `job`, or what there is of it, without guessing. */
static LLVMValueRef build_fallback(const struct job *job)
{
    struct job fallback = {job->region, job->flow, single_vector(), .is_fallback = true};
    if (job->tile.lanes < fallback.tile.lanes)
        fallback.tile.lanes = job->tile.lanes;
    fallback.tile.overlaps = job->tile.overlaps;
    LLVMValueRef function = declare_like(job->region, "weft.fallback");
    add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
    build_at_start(function);
    unsigned sizes[] = {tile_width(job->tile), job->tile.rows, 1};
    for (unsigned id = 0; id < 3; id++) {
        LLVMValueRef first = fallback.first[id] = parameter(PARAMETER_ID + id);
        if (sizes[id] > 1)
            fallback.end[id] = build_simple_intrinsic(
                "llvm.smin", build_exact_add(first, constant_like(first, sizes[id])), build_id_bound(job, id, true));
    }
    run_tiles(&fallback);
    return function;
}

static bool is_same_for_all(LLVMValueRef region)
{
    for (unsigned i = PARAMETER_ID; i < PARAMETER_COUNT; i++)
        if ((i < PARAMETER_GROUP || i >= PARAMETER_SLOT) && LLVMGetFirstUse(LLVMGetParam(region, i)))
            return false;
    FOR_EACH_INSTRUCTION_IN (instruction, region)
        if (!is_pure(instruction) && !is_plain_access(instruction) && !LLVMIsAPHINode(instruction) &&
            !LLVMIsATerminatorInst(instruction) && !is_check(instruction))
            return false;
    return true;
}

static void note_tile(LLVMValueRef region, struct weft_tile tile)
{
    set_fact(FACT_TILE_WIDTH, tile_width(tile));
    set_fact(FACT_TILE_ROWS, tile.rows);
    remark_on_tile(region, tile);
}

static void widen_region(LLVMValueRef region)
{
    enum { WORTH_A_CALL = 1000 };
    if (is_same_for_all(region) && effort() != WEFT_EFFORT_SCALAR) {
        add_attribute(region, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        optimise_scalar_region(region);
        return;
    }
    struct job job = {.region = region, .flow = read_flow(region)};
    mark_repeatable_stores(region);
    job.tile = choose_tile(region, job.flow);
    if (effort() == WEFT_EFFORT_FULL)
        job.bound = find_bound(region);
    note_tile(region, job.tile);
    LLVMValueRef looped = declare_like(region, "weft.tiles");
    LLVMReplaceAllUsesWith(region, looped);
    if (count_instructions(region) < WORTH_A_CALL)
        add_attribute(looped, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    build_at_start(looped);
    for (unsigned id = 0; id < 3; id++) {
        job.first[id] = build_id_bound(&job, id, false);
        job.end[id] = build_id_bound(&job, id, true);
    }
    run_tiles(&job);
    if (LLVMGetFirstUse(region))
        optimise_scalar_region(region);
    else
        LLVMDeleteFunction(region);
}

bool widen_regions(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (starts_with(name_of(function), REGION_PREFIX))
            widen_region(function);
    return true;
}
