/* The reference's memory, with a record for each cell of who has used it, to find races. Groups run one after
 * another, so the record only has to tell this work-item, this group and the other groups apart. */
#include "machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct cell {
    unsigned group, epoch, item;
    /* Sets of enum use: since the last barrier by `item` and by the rest of its group, before that, and by others. */
    uint32_t mine, group_mates, earlier, other_groups;
};

/* The memory of an object that is not private. It grows as it is touched. */
struct region {
    uint8_t *bytes;
    struct cell *cells;
    size_t size, filled, grain;
};

static struct region regions[MAX_OBJECTS];
static size_t private_offsets[MAX_OBJECTS];
static uint8_t *initialisers[MAX_OBJECTS];

static uint64_t any_real(enum scalar scalar, uint64_t random)
{
    const double specials[] = {-0.0, 0, INFINITY, -1e30, 1e-40, 0x1p31, 0.5, 2.5};
    if (random % 32 == 0)
        return from_real(scalar, specials[(random >> 8) % COUNT(specials)]);
    return from_real(scalar, ldexp((double)(int64_t)random, (int)(random % 13) - 66));
}

static uint64_t first_value(enum pattern pattern, enum scalar scalar, uint64_t seed, size_t index)
{
    uint64_t random = mix(seed + index);
    switch (pattern) {
    case SMALL_VALUES: return from_integer(scalar, (int64_t)(random % 12));
    case ANY_VALUES: return is_real(scalar) ? any_real(scalar, random) : normalise(scalar, random);
    case ONE_VALUE: return from_integer(scalar, (int64_t)(seed % 5));
    case RAMP: return from_integer(scalar, (int64_t)index);
    case BROKEN_RAMP: return from_integer(scalar, (int64_t)(random % 24 ? index : (random >> 8) % 64));
    default: return from_integer(scalar, (int64_t)(mix(seed + index / 48) % 3));
    }
}

void fill_elements(const struct object *object, uint64_t seed, uint8_t *bytes, size_t first, size_t count)
{
    memset(bytes + first * object->stride, 0, count * object->stride);
    for (unsigned f = 0; f < (object->is_union ? 1 : object->field_count); f++) {
        const struct field *field = &object->fields[f];
        enum scalar scalar = field->type.scalar;
        size_t components = type_size(field->type) / scalar_size(scalar) * (field->length ? field->length : 1);
        for (size_t element = first; element < first + count; element++)
            for (size_t i = 0; i < components; i++)
                write_component(scalar, bytes + element * object->stride + field->offset, i,
                                first_value(object->pattern, scalar, seed + f, element * components + i));
    }
}

uint64_t contents_seed(const struct launch *launch, int object)
{
    return mix((program.objects[object].is_argument ? launch->data_seed : 1) * MAX_OBJECTS + object);
}

static void empty_region(struct region *region)
{
    free(region->bytes);
    free(region->cells);
    *region = (struct region){};
}

static struct region *region_of(struct pointer pointer, size_t size, size_t *offset)
{
    int owner = (int)pointer.object;
    *offset = pointer.offset;
    if (is_buffer(&program.objects[owner])) {
        *offset += machine.launch->bindings[owner].offset;
        owner = machine.launch->bindings[owner].owner;
    }
    const struct object *object = &program.objects[owner];
    struct region *region = &regions[owner];
    size_t end = round_up(*offset + size, object->stride);
    if (end > region->size)
        region->size = end;
    if (end <= region->filled)
        return region;

    size_t filled = round_up(end + end / 4, object->stride), old = region->filled;
    region->grain = object->space == LOCAL || object->is_struct ? 1 : scalar_size(object->fields[0].type.scalar);
    region->bytes = realloc(region->bytes, filled); // NOLINT(bugprone-suspicious-realloc-usage)
    region->cells = reallocarray(region->cells, filled / region->grain, sizeof *region->cells);
    if (!region->bytes || !region->cells)
        abort();
    memset(region->cells + old / region->grain, 0, (filled - old) / region->grain * sizeof *region->cells);
    fill_elements(object, contents_seed(machine.launch, owner), region->bytes, old / object->stride,
                  (filled - old) / object->stride);
    region->filled = filled;
    return region;
}

size_t start_memory(void)
{
    size_t private_size = 0, unused;
    for (int i = 0; i < program.object_count; i++)
        empty_region(&regions[i]);
    for (int i = 0; i < program.object_count; i++) {
        const struct object *object = &program.objects[i];
        if (object->used && is_buffer(object))
            region_of((struct pointer){.object = i}, 1, &unused);
        if (!object->used || object->space != PRIVATE)
            continue;
        private_offsets[i] = private_size;
        private_size += (size_t)object->length * object->stride;
        free(initialisers[i]);
        initialisers[i] = calloc(object->length, object->stride);
        fill_elements(object, contents_seed(machine.launch, i), initialisers[i], 0, object->length);
    }
    return private_size;
}

void start_local_memory(void)
{
    for (int i = 0; i < program.object_count; i++)
        if (program.objects[i].space == LOCAL && regions[i].cells)
            memset(regions[i].cells, 0, regions[i].size * sizeof(struct cell));
}

void start_private_memory(int function)
{
    for (int i = 0; i < program.object_count; i++) {
        const struct object *object = &program.objects[i];
        if (!object->used || object->space != PRIVATE || object->function != function)
            continue;
        size_t size = (size_t)object->length * object->stride;
        memcpy(machine.item->private_bytes + private_offsets[i], initialisers[i], size);
        memset(machine.item->private_written + private_offsets[i], object->has_initialiser || object->is_argument,
               size);
    }
}

const uint8_t *final_contents(int owner, size_t *size)
{
    *size = regions[owner].size;
    return regions[owner].bytes;
}

struct pointer advance_pointer(struct node *node, struct pointer pointer, int64_t index, size_t stride, size_t size)
{
    __int128 offset = pointer.offset + (__int128)index * stride;
    if (offset < pointer.begin || offset + size > pointer.end)
        raise_fault((struct fault){OUT_OF_BOUNDS, node, (int)pointer.object, (pointer.end - pointer.offset) / stride});
    pointer.offset = (int64_t)offset;
    /* Even a pointer that is never followed must stay within its buffer. */
    size_t unused;
    if (is_buffer(&program.objects[pointer.object]))
        region_of(pointer, size, &unused);
    return pointer;
}

struct pointer locate(struct node *node, struct type type)
{
    union value base;
    evaluate(node->child[0], &base);
    size_t size = scalar_size(type.scalar) * type.width;
    bool is_packed = (node->kind == E_LOAD || node->kind == S_STORE) && node->op == VECTOR;
    int64_t index = (int64_t)evaluate_scalar(node->child[1]);
    return advance_pointer(node, base.pointer, index, is_packed ? size : type_size(type), size);
}

static void record_use(struct node *node, struct cell *cell, bool is_local, unsigned use, bool changes)
{
    unsigned epoch = is_local ? machine.local_epoch : machine.global_epoch;
    if (cell->item != machine.item->number || cell->epoch != epoch) {
        cell->group_mates |= cell->mine;
        cell->mine = 0;
    }
    if (cell->epoch != epoch) {
        cell->earlier |= cell->group_mates;
        cell->group_mates = 0;
    }
    if (cell->group != machine.group_number) {
        cell->other_groups |= cell->earlier;
        cell->earlier = 0;
    }
    if (is_local && use != WRITE && !(cell->mine | cell->group_mates | cell->earlier))
        fail(UNINITIALISED, node);
    /* Reads commute, as do atomics of one kind and stores of one value, such as a flag that many work-items raise. */
    uint32_t others = cell->group_mates | cell->other_groups;
    if ((others & ~use) || (others && use == WRITE && changes))
        fail(RACE, node);
    cell->group = machine.group_number;
    cell->epoch = epoch;
    cell->item = machine.item->number;
    cell->mine |= use;
}

/* `incoming` holds the bytes of a store, and is null for a load. */
static uint8_t *reach(struct node *node, struct pointer pointer, size_t size, unsigned use, const uint8_t *incoming)
{
    const struct object *object = &program.objects[pointer.object];
    if (incoming && object->qualifier == CONST)
        fail(RACE, node);
    if (object->space == PRIVATE) {
        size_t offset = private_offsets[pointer.object] + pointer.offset;
        if (incoming)
            memset(machine.item->private_written + offset, true, size);
        else if (memchr(machine.item->private_written + offset, false, size))
            raise_fault((struct fault){UNINITIALISED, node, (int)pointer.object, 0});
        return machine.item->private_bytes + offset;
    }
    size_t offset;
    struct region *region = region_of(pointer, size, &offset);
    bool changes = incoming && (object->is_inexact || memcmp(incoming, region->bytes + offset, size) != 0);
    for (size_t i = offset / region->grain; i <= (offset + size - 1) / region->grain; i++)
        record_use(node, &region->cells[i], object->space == LOCAL, use, changes);
    return region->bytes + offset;
}

void load(struct node *node, struct pointer pointer, struct type type, unsigned use, union value *value)
{
    const uint8_t *bytes = reach(node, pointer, (size_t)scalar_size(type.scalar) * type.width, use, nullptr);
    for (unsigned i = 0; i < type.width; i++) {
        value->lane[i] = read_component(type.scalar, bytes, i);
        if (is_nan(type.scalar, value->lane[i]))
            fail(UNDEFINED_RESULT, node);
    }
}

void store(struct node *node, struct pointer pointer, struct type type, unsigned use, const union value *value)
{
    uint8_t bytes[sizeof *value];
    size_t size = (size_t)scalar_size(type.scalar) * type.width;
    for (unsigned i = 0; i < type.width; i++)
        write_component(type.scalar, bytes, i, value->lane[i]);
    memcpy(reach(node, pointer, size, use, bytes), bytes, size);
}

void copy_private(struct pointer to, struct pointer from, size_t size)
{
    size_t target = private_offsets[to.object] + to.offset, source = private_offsets[from.object] + from.offset;
    memmove(machine.item->private_bytes + target, machine.item->private_bytes + source, size);
    memmove(machine.item->private_written + target, machine.item->private_written + source, size);
}
