/* The launches of a program, and the arguments that they share. Later launches differ from the first in ways that
 * break what a variant may have assumed. */
#include "generator.h"

#include <string.h>

static size_t any_local_size(unsigned dimension, size_t room)
{
    size_t size = dimension ? ONE_OF(1, 1, 2, 2, 3, 4, 4, 5, 8, 8, 16)
                  : generator.dimensions == 1
                      ? ONE_OF(1, 2, 3, 7, 8, 16, 17, 32, 33, 64, 64, 100, 128, 256, 256, 1024, 4096)
                      : ONE_OF(1, 2, 3, 4, 4, 5, 8, 8, 8, 12, 16, 16, 32, 33, 64);
    return smaller(size, room);
}

static size_t any_offset(void)
{
    if (generator.has_huge_offset && chance(50))
        return ((size_t)1 << ONE_OF(15, 16, 31, 31, 32, 32, 40)) - below(40);
    return generator.has_offset ? ONE_OF(0, 1, 3, 8, 16, 21) : 0;
}

static struct range any_range(void)
{
    struct range range = {.dimensions = generator.dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
    size_t room = chance(has(CONTRACTIONS) ? 30 : 5) ? 8000 : chance(50) ? 1200 : 300;
    size_t group_room = smaller(room, generator.dimensions == 1 ? 4096 : 256);
    bool is_left_to_runtime = !generator.has_local_size && !has(SPELLED_IDS) && chance(50);
    for (unsigned d = 0; d < range.dimensions; d++) {
        range.local[d] = any_local_size(d, group_room);
        group_room /= range.local[d];
        room /= range.local[d];
    }
    for (unsigned d = 0; d < range.dimensions; d++) {
        size_t groups =
            1 + below(d + 1 < range.dimensions ? smaller(room, 6) : smaller(room, 4 + 200 / range.local[d]));
        room /= groups;
        range.global[d] = groups * range.local[d];
        if ((is_left_to_runtime || has(NON_UNIFORM)) && chance(70))
            range.global[d] -= below(range.local[d]);
        range.offset[d] = any_offset();
    }
    if (is_left_to_runtime)
        memset(range.local, 0, sizeof range.local);
    return range;
}

/* Whole planes, or as many work-items more as fill the last group. */
static void flatten(struct range *range, size_t plane[2])
{
    plane[0] = ONE_OF(1, 3, 7, 8, 13, 16, 16, 24, 32, 33, 64, 100, 128);
    plane[1] = ONE_OF(1, 2, 3, 4, 5, 8, 9, 16);
    range->global[0] = plane[0] * plane[1] * ONE_OF(1, 1, 2, 3, 4);
    if (!has(NON_UNIFORM) || chance(50))
        range->global[0] = round_up(range->global[0], range->local[0] ? range->local[0] : (size_t)ONE_OF(1, 1, 64));
}

void generate_ranges(void)
{
    generator.dimensions = has(FLAT_IDS)       ? 1
                           : has(CONTRACTIONS) ? ONE_OF(2, 3, 3)
                           : has(TRANSPOSES)   ? ONE_OF(2, 2, 3)
                                               : ONE_OF(1, 1, 1, 2, 2, 2, 3, 3);
    generator.has_offset = has(OFFSETS);
    generator.has_huge_offset = has(OFFSETS) && chance(30);
    generator.max_group = 1;
    program.launch_count = MAX_LAUNCHES;
    program.requires_local_size = chance(20);
    for (int i = 0; i < program.launch_count; i++) {
        struct range *range = &program.launches[i].range;
        bool is_new = i == 0 || (i == 3 && chance(60));
        *range = is_new ? any_range() : program.launches[0].range;
        if (is_new && has(FLAT_IDS))
            flatten(range, generator.plane[i]);
        program.launches[i].data_seed = random_bits();
        generator.max_group = larger(generator.max_group, volume(range->local));
        for (int d = 0; d < 3; d++)
            program.requires_local_size &= range->local[d] && range->local[d] == program.launches[0].range.local[d] &&
                                           range->global[d] % range->local[d] == 0;
    }
}

static int64_t value_for(enum role role, int launch)
{
    const struct range *range = &program.launches[launch].range;
    int64_t extent = (int64_t)range->global[role == HEIGHT];
    int64_t end = extent + (generator.has_huge_offset && chance(50) ? 0 : (int64_t)range->offset[role == HEIGHT]);
    switch (role) {
    case WIDTH:
    case HEIGHT: return chance(8) ? ONE_OF(0, -1, 1, INT32_MAX, INT32_MIN) : end - (chance(30) ? 0 : below(extent));
    case ROW_PITCH: return extent + ONE_OF(0, 0, 0, 1, 3);
    case TOTAL: return (int64_t)volume(range->global) * ONE_OF(1, 1, 2, 3) - below(volume(range->global));
    case TRIPS: return ONE_OF(0, 1, 2, 3, 4, 5, 8, 9);
    case RADIUS: return ONE_OF(0, 1, 1, 2);
    case STRIDE: return ONE_OF(0, 1, 1, 1, 2, 3, 4, 16);
    case DIVISOR: return ONE_OF(1, 2, 3, 7, 8, 10, 16, 37, 641, extent, INT32_MAX);
    case COLUMNS:
    case ROWS:
        return generator.plane[launch][0] ? (int64_t)generator.plane[launch][role == ROWS] : ONE_OF(1, 4, 5, 8, 16, 24);
    default: return chance(50) ? below(20) - 4 : (int64_t)random_bits();
    }
}

void generate_scalar_arguments(void)
{
    static const char *const names[] = {"width",  "height",  "pitch", "total",  "trips",  "radius",
                                        "stride", "divisor", "key",   "factor", "across", "down"};
    for (int role = 0; role < ROLE_COUNT; role++) {
        struct type type = role == ANYTHING || role == FACTOR ? any_type() : role == RADIUS ? int_type : index_type();
        type.width = 1;
        int variable = generator.scope.roles[role] = add_variable(names[role], type, UNIFORM);
        program.variables[variable].is_parameter = generator.variables[variable].is_data = true;
        for (int i = 0; i < program.launch_count; i++) {
            struct launch *launch = &program.launches[i];
            bool is_steady = i == 1 || (i == 2 && chance(50));
            launch->scalars[variable] =
                is_steady ? program.launches[0].scalars[variable] : from_integer(type.scalar, value_for(role, i));
        }
    }
    for (int i = 0; i < program.launch_count; i++) {
        const struct launch *launch = &program.launches[i];
        const size_t *global = launch->range.global;
        size_t items = launch->scalars[ROW_PITCH] * global[1] * global[2];
        generator.max_item =
            larger(generator.max_item, items + (generator.has_huge_offset ? 0 : launch->range.offset[0]));
    }
}

/* A second argument that some launches bind to the first one's buffer, whole or a plane further on. */
static void add_alias(int original)
{
    int alias = add_object(GLOBAL, OWNED, true);
    struct object *object = &program.objects[original];
    struct plan *plan = &generator.plans[original];
    object->qualifier = UNQUALIFIED;
    program.objects[alias] = *object;
    program.objects[alias].qualifier = chance(40) ? CONST : UNQUALIFIED;
    generator.plans[alias] = *plan;
    size_t plane = (size_t)plan->pitch * object->stride;
    bool has_planes = plan->layout != INTERLEAVED && plan->layout != WRAPPED && plane % 128 == 0;
    for (int i = 0; i < program.launch_count; i++)
        if (chance(i < 2 ? 20 : 70))
            program.launches[i].bindings[alias] =
                (struct binding){original, has_planes && chance(60) ? plane : 0, RUNTIME_MEMORY};
}

void generate_objects(void)
{
    int first_output = add_object(GLOBAL, OWNED, true);
    if (has(ALIASES))
        add_alias(first_output);
    for (int count = below(3); count > 0; count--)
        add_object(GLOBAL, OWNED, true);
    for (int count = 1 + below(3); count > 0; count--) {
        enum space space = chance(80) || has(PIXELS) || has(WINDOWS) || has(CONTRACTIONS) ? GLOBAL : CONSTANT;
        add_object(space, INPUT, space == GLOBAL || chance(50));
    }
    for (int count = has(BARRIERS) ? 1 + below(2) : 0; count > 0; count--)
        add_object(LOCAL, OWNED, chance(30));
    for (int count = has(ATOMICS) || has(SCATTERED_SUMS) ? 1 + below(2) : 0; count > 0; count--)
        add_object(GLOBAL, COUNTERS, true);
    if (has(ATOMICS) && has(BARRIERS))
        add_object(LOCAL, COUNTERS, chance(30));
    if (has(BRANCHES) && chance(40))
        add_object(GLOBAL, SHIFTED, true);
    if (has(INEXACT))
        add_object(GLOBAL, APPROXIMATE, true);
    if (has(STRUCTS) && chance(40))
        add_object(PRIVATE, SCRATCH, true);
}
