/* Checks that accesses stay inside their objects. */
#include "llvmopencl/check/parts.h"

enum { MAX_CLUSTER = 64, MAX_SPREAD = 1 << 24 };

/* A copy of no bytes may point anywhere. */
static LLVMValueRef allow_empty_copy(struct place *place, LLVMValueRef length)
{
    if (LLVMIsConstant(length))
        return length;
    LLVMValueRef is_empty = LLVMBuildIsNull(ir.builder, length, ""), one = constant(ir.i64, 1);
    *place = build_chosen_place(is_empty, (struct place){constant(ir.i64, 0), one, place->name}, *place);
    return build_select(is_empty, one, length);
}

static bool is_surely_inside(struct place place, LLVMValueRef length)
{
    return LLVMIsConstant(place.offset) && LLVMIsConstant(place.size) && LLVMIsConstant(length) &&
           build_compare(LLVMIntULT, place.offset, build_room(place.size, length)) == constant(ir.i1, true);
}

void check_bounds_as_written(struct tracer *tracer, struct sites *sites, struct weft_list accesses)
{
    FOR_EACH (struct access *, access, accesses) {
        struct origin origin = origin_of(tracer, pointer_of(access));
        bool waits_for_optimisation = !skips_bad_accesses() && !LLVMIsAMemIntrinsic(access->instruction);
        if (!origin.has_variables && (!origin.has_marks || waits_for_optimisation))
            continue;
        struct place place = place_of(tracer, pointer_of(access));
        build_before(access->instruction);
        if (is_surely_inside(place, access->length))
            continue;
        LLVMValueRef length = allow_empty_copy(&place, access->length);
        if (skips_bad_accesses())
            run_only_if(access->instruction, build_compare(LLVMIntULT, place.offset, build_room(place.size, length)));
        build_check(nullptr, place, length,
                    make_sites(sites, &(struct site){access->instruction, .kind = access->kind}, 1));
    }
}

/* Accesses of one block that lie constant distances apart. One check before the first covers them all. */
struct cluster {
    const struct access *members[MAX_CLUSTER];
    int64_t offsets[MAX_CLUSTER];
    unsigned count;
};

static void check_cluster(struct tracer *tracer, struct sites *sites, const struct cluster *cluster)
{
    struct site members[MAX_CLUSTER];
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (unsigned i = 0; i < cluster->count; i++) {
        const struct access *access = cluster->members[i];
        members[i] = (struct site){access->instruction, access->kind, 0, LLVMConstIntGetZExtValue(access->length)};
        low = cluster->offsets[i] < low ? cluster->offsets[i] : low;
        high = cluster->offsets[i] + members[i].length > high ? cluster->offsets[i] + members[i].length : high;
    }
    for (unsigned i = 0; i < cluster->count; i++)
        members[i].offset = cluster->offsets[i] - low;
    LLVMValueRef pointer = pointer_of(cluster->members[0]);
    struct place place = place_of(tracer, pointer);
    build_before(cluster->members[0]->instruction);
    LLVMValueRef origin = build_binary(LLVMAdd, place.offset, constant(ir.i64, cluster->offsets[0] - low));
    place.offset = pointer;
    build_check(origin, place, constant(ir.i64, high - low), make_sites(sites, members, cluster->count));
}

static bool can_join(const struct cluster *cluster, const struct access *access, int64_t offset)
{
    return cluster->count < MAX_CLUSTER && (uint64_t)offset - cluster->offsets[0] + MAX_SPREAD < 2 * MAX_SPREAD &&
           LLVMGetInstructionParent(cluster->members[0]->instruction) == LLVMGetInstructionParent(access->instruction);
}

void check_bounds_as_optimised(struct sites *sites)
{
    struct tracer tracer = {.is_late = true};
    struct weft_list accesses = list_accesses(), clusters = {};
    struct weft_map by_base = {};
    FOR_EACH (struct access *, access, accesses) {
        if (LLVMIsAMemIntrinsic(access->instruction) || !origin_of(&tracer, pointer_of(access)).has_marks)
            continue;
        int64_t offset = 0;
        LLVMValueRef base = strip_constant_offsets(pointer_of(access), &offset);
        struct cluster *cluster = weft_map_get(&by_base, base);
        if (!cluster || !can_join(cluster, access, offset)) {
            weft_map_set(&by_base, base, cluster = TEMPORARY(struct cluster, 1));
            weft_list_add(&clusters, cluster);
        }
        cluster->members[cluster->count] = access;
        cluster->offsets[cluster->count++] = offset;
    }
    FOR_EACH (struct cluster *, cluster, clusters)
        check_cluster(&tracer, sites, cluster);
}
