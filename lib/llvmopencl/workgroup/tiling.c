#include "llvmopencl/workgroup/tiling.h"

#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/samples.h"

#include <math.h>

/* Instructions after widening. A bigger tile must save enough to pay for its compile time and its place in the
 * instruction cache. */
enum { MAX_WIDENED_SIZE = 6000, QUICKLY_COMPILED = 1500 };
/* Threads share out whole tiles, so a small range of long work-items needs small ones. */
enum { FEWEST_TILES = 16 };
static const double WORTHWHILE = 0.95;
/* Scalar code that is chosen by mistake loses more than vector code does. */
static const double SCALAR_DOUBT = 1.2;

struct weft_tile single_vector(void)
{
    unsigned lanes = ir.unit->cpu.vector_bits / 32;
    while (lanes > 1 && tiled_extent(0) && lanes / 2 >= tiled_extent(0))
        lanes /= 2;
    return (struct weft_tile){get_fact(FACT_SUB_GROUP_SIZE) ? get_fact(FACT_SUB_GROUP_SIZE) : lanes, .parts = 1,
                              .rows = 1};
}

/* The share of work-items that whole tiles cover. */
static double coverage(struct weft_tile tile, bool uses_rows)
{
    unsigned sizes[] = {tile_width(tile), tile.rows};
    double share = 1;
    for (unsigned id = 0; id < 2; id++) {
        unsigned extent = tiled_extent(id);
        share *= extent ? (double)(extent - extent % sizes[id]) / extent : id && tile.rows > 1 && !uses_rows ? 0 : 1;
    }
    return share;
}

static bool depends_on_group(LLVMValueRef value, LLVMValueRef region, unsigned depth)
{
    for (int i = 0; depth && LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
        if (depends_on_group(operand(value, i), region, depth - 1))
            return true;
    return value == LLVMGetParam(region, PARAMETER_GROUP + dimension_of(0));
}

/* A guess about a comparison that cannot be sampled is taken to fail once in each row: of the group, or of the whole
 * range. */
static double share_of_wrong_guesses(const struct weft_shapes *shapes, LLVMValueRef region)
{
    enum { SEARCH_DEPTH = 4, MOST_BORDERS = 2 };
    double total = 0, worst = 0;
    struct weft_samples samples = {.shapes = shapes};
    uint64_t failures = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, region) {
        if (!shape_of(shapes, instruction).is_guess || sample_guess(&samples, instruction, &failures) ||
            (opcode_of(instruction) != LLVMICmp && !extremum_predicate(instruction)))
            continue;
        unsigned extent =
            depends_on_group(instruction, region, SEARCH_DEPTH) ? range_extent(dimension_of(0)) : tiled_extent(0);
        double share = extent ? (double)tile_width(shapes->tile) / extent : 0;
        total += share;
        worst = fmax(worst, share);
    }
    return fmin(1, fmin(total, MOST_BORDERS * worst) + share_of_samples(failures));
}

static unsigned smallest_element(LLVMValueRef region)
{
    unsigned size = 4;
    FOR_EACH_INSTRUCTION_IN (instruction, region)
        if (accessed_pointer(instruction) && size_of(accessed_type(instruction)) < size)
            size = size_of(accessed_type(instruction));
    return size;
}

struct candidate {
    struct weft_tile tile;
    double time;
    bool is_taken;
};

struct search {
    LLVMValueRef region;
    struct weft_flow *flow;
    struct weft_list candidates; /* One of each size. */
    struct weft_tile best;
    double best_time, fallback_time;
    bool is_repeatable;
};

/* The work that tiles do if those at the edges overlap their neighbours, as a multiple of what is needed. */
static double work_with_overlap(struct weft_tile tile)
{
    return (double)round_up(tiled_extent(0), tile_width(tile)) / tiled_extent(0) *
           (double)round_up(tiled_extent(1), tile.rows) / tiled_extent(1);
}

/* In doublings. */
static double distance_between(struct weft_tile a, struct weft_tile b)
{
    return fabs(log2((double)a.lanes / b.lanes)) / 2 + fabs(log2((double)tile_width(a) / tile_width(b))) +
           fabs(log2((double)a.rows / b.rows));
}

static void add_candidate(struct search *search, struct weft_tile tile, double time)
{
    struct candidate *candidate = nullptr;
    FOR_EACH (struct candidate *, known, search->candidates)
        candidate = distance_between(known->tile, tile) ? candidate : known;
    if (!candidate)
        weft_list_add(&search->candidates, candidate = TEMPORARY(struct candidate, 1));
    if (!candidate->time || time < candidate->time)
        *candidate = (struct candidate){.tile = tile, .time = time};
}

/* The model errs alike for tiles that are alike, so those near one already taken count as slower. */
static struct candidate *next_rival(const struct search *search)
{
    static const double LIKENESS = 1.2, HOPELESS = 1.7;
    struct candidate *next = nullptr;
    double least = HOPELESS * search->best_time;
    FOR_EACH (struct candidate *, candidate, search->candidates) {
        double time = candidate->time;
        FOR_EACH (struct candidate *, other, search->candidates)
            if (other->is_taken && distance_between(other->tile, candidate->tile) <= 1)
                time = LIKENESS * candidate->time;
        if (!candidate->is_taken && time < least) {
            next = candidate;
            least = time;
        }
    }
    return next;
}

static struct weft_tile choose_among_rivals(const struct search *search)
{
    struct weft_tile chosen = search->best;
    FOR_EACH (struct candidate *, candidate, search->candidates)
        candidate->is_taken = !distance_between(candidate->tile, chosen);
    struct candidate *rival;
    for (unsigned number = 1; number <= WEFT_MAX_RIVALS && (rival = next_rival(search)); number++) {
        rival->is_taken = true;
        chosen = number == ir.unit->spec.rival ? rival->tile : chosen;
        if (number > get_fact(FACT_RIVALS))
            set_fact(FACT_RIVALS, number);
    }
    return chosen;
}

static void consider(struct search *search, struct weft_tile tile)
{
    double share = !tile.is_whole ? 1 : coverage(tile, LLVMGetFirstUse(LLVMGetParam(search->region, PARAMETER_ID + 1))),
           work = 1;
    if (share < 0.5)
        return;
    tile.overlaps = share < 0.97 && search->is_repeatable && tiled_extent(0) && tiled_extent(1);
    if (tile.overlaps) {
        work = work_with_overlap(tile);
        share = 1;
    }
    const struct weft_shapes *shapes = find_shapes(search->region, search->flow, tile);
    struct weft_estimate estimate = estimate_tile(shapes);
    double wrong = share_of_wrong_guesses(shapes, search->region), time = estimate.time;
    if (tile.lanes == 1)
        time *= SCALAR_DOUBT;
    time = work * (share * (1 - wrong / 2) * time + (1 - share * (1 - wrong)) * search->fallback_time);
    add_candidate(search, tile, time);
    /* The first choice should arrive soon. A large tile gets its chance as a rival. */
    time *= 1 + fmax(0, estimate.size - QUICKLY_COMPILED) / MAX_WIDENED_SIZE;
    if (time < WORTHWHILE * search->best_time) {
        search->best = tile;
        search->best_time = time;
    }
    if (wrong > 0.1) {
        tile.may_guess = !tile.is_wary;
        tile.is_wary = true;
        consider(search, tile);
    }
}

static bool is_repeatable(LLVMValueRef region)
{
    FOR_EACH_INSTRUCTION_IN (instruction, region)
        if (!LLVMIsATerminatorInst(instruction) && has_side_effect(instruction))
            return false;
    return get_fact(FACT_ID_SPACE) != IDS_IN_RANGE || are_boxes_tiled();
}

struct weft_tile choose_tile(LLVMValueRef region, struct weft_flow *flow)
{
    struct weft_tile single = single_vector(), scalar = {.lanes = 1, .parts = 1, .rows = 1};
    if (get_fact(FACT_SUB_GROUP_SIZE))
        return single;
    if (effort() == WEFT_EFFORT_SCALAR || get_fact(FACT_SERIAL))
        return scalar;
    if (effort() == WEFT_EFFORT_QUICK || single.lanes == 1 || count_instructions(region) > MAX_WIDENED_SIZE / 2)
        return single;

    make_guesses_early(region, flow);
    double single_time = estimate_tile(find_shapes(region, flow, single)).time;
    struct search search = {region, flow, {}, single, INFINITY, single_time, is_repeatable(region)};
    consider(&search, single);
    /* The same vector that may guess is preferred to this one. */
    search.best_time /= WORTHWHILE * WORTHWHILE;
    unsigned most_items = get_fact(FACT_TILE_LIMIT) ? get_fact(FACT_TILE_LIMIT) : MAX_TILE;
    double items = (double)range_extent(0) * range_extent(1) * range_extent(2);
    if (items && get_fact(FACT_ID_SPACE) == IDS_IN_RANGE && !get_fact(FACT_COST))
        most_items = fmin(most_items, fmax(single.lanes, items / FEWEST_TILES));
    unsigned most_vectors = MAX_WIDENED_SIZE / count_instructions(region);
    unsigned smallest = smallest_element(region);
    unsigned widths[] = {single.lanes, single.lanes / 2, smallest < 4 ? 2 * single.lanes : 0,
                         smallest < 2 && single.lanes <= 8 ? 4 * single.lanes : 0};
    for (unsigned vectors = 1; vectors == 1 || (vectors <= most_vectors && vectors <= 16); vectors *= 2)
        for (unsigned rows = 1; rows <= vectors && rows <= 8; rows *= 2)
            for (unsigned i = 0; i < sizeof widths / sizeof *widths; i++)
                if (widths[i] >= 4 && widths[i] * vectors <= most_items && vectors / rows <= 8)
                    consider(&search,
                             (struct weft_tile){widths[i], vectors / rows, rows, .may_guess = true, .is_whole = true});
    consider(&search, scalar);
    return choose_among_rivals(&search);
}
