#include "llvmopencl/workgroup/runs.h"

#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 8, MAX_DEPTH = 8, MAX_OPEN = 16, MAX_FAMILY = 64 };

/* An address as a sum. Two with the same terms lie a known distance apart. */
struct sum {
    struct {
        LLVMValueRef value;
        uint64_t scale, extension;
    } terms[MAX_TERMS];
    uint64_t count;
};

struct member {
    LLVMValueRef access;
    int64_t offset;
    unsigned position;
};

/* Accesses with the same sum that nothing keeps apart. */
struct family {
    struct sum sum;
    struct member members[MAX_FAMILY];
    unsigned count;
};

struct reader {
    struct sum sum;
    uint64_t offset;
    bool stays_in_bounds;
};

static void add_term(struct reader *reader, LLVMValueRef value, uint64_t scale, LLVMOpcode extension)
{
    if (reader->sum.count < MAX_TERMS) {
        reader->sum.terms[reader->sum.count].value = value;
        reader->sum.terms[reader->sum.count].scale = scale;
        reader->sum.terms[reader->sum.count].extension = extension;
    }
    reader->sum.count++;
}

static void read_index(struct reader *reader, LLVMValueRef index, uint64_t scale, LLVMOpcode extension, unsigned depth)
{
    LLVMOpcode opcode = depth < MAX_DEPTH ? opcode_of(index) : 0;
    bool is_disjoint = opcode == LLVMOr && LLVMGetIsDisjoint(index);
    bool is_linear = is_disjoint;
    if (opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMShl)
        is_linear = !extension || (reader->stays_in_bounds && bits_of(index) == 32) ||
                    (extension == LLVMSExt ? LLVMGetNSW(index) : LLVMGetNUW(index));
    int64_t amount;
    if (is_constant_int(index, &amount)) {
        bool is_unsigned = extension == LLVMZExt && !(reader->stays_in_bounds && bits_of(index) == 32);
        reader->offset += scale * (is_unsigned ? LLVMConstIntGetZExtValue(index) : (uint64_t)amount);
    } else if ((opcode == LLVMSExt || opcode == LLVMZExt) && !extension) {
        reader->stays_in_bounds &= depth == 0;
        read_index(reader, operand(index, 0), scale, opcode == LLVMZExt && !LLVMGetNNeg(index) ? LLVMZExt : LLVMSExt,
                   depth + 1);
    } else if (is_linear && (opcode == LLVMAdd || is_disjoint)) {
        read_index(reader, operand(index, 0), scale, extension, depth + 1);
        read_index(reader, operand(index, 1), scale, extension, depth + 1);
    } else if (is_linear && is_constant_int(operand(index, 1), &amount) && amount >= 0 &&
               (opcode == LLVMMul || amount < 31)) {
        read_index(reader, operand(index, 0), opcode == LLVMMul ? scale * amount : scale << amount, extension,
                   depth + 1);
    } else {
        add_term(reader, index, scale, extension);
    }
}

static struct reader read_address(LLVMValueRef pointer)
{
    struct reader reader = {};
    for (; opcode_of(pointer) == LLVMGetElementPtr; pointer = operand(pointer, 0)) {
        struct weft_term *terms;
        int64_t offset = 0;
        unsigned count = read_terms(pointer, &terms, &offset);
        reader.offset += offset;
        for (unsigned i = 0; i < count; i++) {
            reader.stays_in_bounds = LLVMIsInBounds(pointer) && is_assumed(WEFT_ASSUME_SMALL_BUFFERS);
            read_index(&reader, terms[i].index, terms[i].scale, bits_of(terms[i].index) < 64 ? LLVMSExt : 0, 0);
        }
    }
    add_term(&reader, pointer, 1, 0);
    return reader;
}

static int by_offset(const void *a, const void *b)
{
    const struct member *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/* The most of `available` neighbours that memory.c can move at once. */
static unsigned run_length(const struct weft_shapes *shapes, LLVMValueRef access, unsigned available)
{
    uint64_t size = size_of(accessed_type(access));
    int64_t stride = shape_of(shapes, accessed_pointer(access)).stride;
    if (available >= 3 && stride == 3 * (int64_t)size)
        return 3;
    unsigned length = size < 4 ? 8 / size : shapes->tile.lanes < 4 ? 1 : 16 / size;
    while (length > available)
        length /= 2;
    return length;
}

static void close_family(const struct weft_shapes *shapes, struct family *family, struct weft_map *runs)
{
    struct member *members = family->members;
    int64_t size = (int64_t)size_of(accessed_type(members[0].access));
    bool loads = opcode_of(members[0].access) == LLVMLoad;
    qsort(members, family->count, sizeof *members, by_offset);
    for (unsigned first = 0, length; first < family->count; first += length) {
        length = 1;
        while (first + length < family->count &&
               members[first + length].offset == members[first].offset + length * size)
            length++;
        length = run_length(shapes, members[first].access, length);
        struct weft_run *run = TEMPORARY(struct weft_run, 1);
        for (run->count = 0; length > 1 && run->count < length; run->count++) {
            const struct member *member = &members[first + run->count];
            run->members[run->count] = member->access;
            if ((member->position < members[first + run->leader].position) == loads)
                run->leader = run->count;
            weft_map_set(runs, member->access, run);
        }
    }
}

static bool may_join_run(const struct weft_shapes *shapes, LLVMValueRef instruction)
{
    if (!is_plain_access(instruction))
        return false;
    LLVMTypeRef type = accessed_type(instruction);
    struct weft_shape shape = shape_of(shapes, accessed_pointer(instruction));
    return is_scalar_type(type) && LLVMGetTypeKind(type) != LLVMPointerTypeKind && size_of(type) <= 8 &&
           LLVMSizeOfTypeInBits(ir.layout, type) == 8 * size_of(type) &&
           (shape.is_varying || (uint64_t)llabs(shape.stride) > size_of(type));
}

static bool is_same_sum(const struct sum *a, const struct sum *b)
{
    unsigned matched = 0; /* A bit for each term of b. */
    for (unsigned i = 0; i < a->count; i++)
        for (unsigned j = 0; j < b->count; j++)
            if (!(matched >> j & 1) && !memcmp(&a->terms[i], &b->terms[j], sizeof *a->terms)) {
                matched |= 1U << j;
                break;
            }
    return a->count == b->count && matched == (1U << b->count) - 1;
}

static bool accepts(const struct family *family, LLVMValueRef access, const struct reader *address)
{
    LLVMValueRef model = family->members[0].access;
    int64_t size = (int64_t)size_of(accessed_type(model));
    if (family->count == MAX_FAMILY || opcode_of(model) != opcode_of(access) ||
        size != (int64_t)size_of(accessed_type(access)) || !is_same_sum(&family->sum, &address->sum))
        return false;
    for (unsigned i = 0; i < family->count; i++)
        if (family->members[i].offset - address->offset + size - 1 < 2 * (uint64_t)size - 1)
            return false;
    return true;
}

static bool keeps_apart(LLVMValueRef instruction, const struct family *family)
{
    LLVMValueRef model = family->members[0].access;
    if (!is_plain_access(instruction))
        return !is_check(instruction) || opcode_of(model) == LLVMLoad;
    return (opcode_of(instruction) == LLVMStore || opcode_of(model) == LLVMStore) && may_alias(instruction, model);
}

static void find_runs_in(const struct weft_shapes *shapes, LLVMBasicBlockRef block, struct weft_map *runs)
{
    struct family open[MAX_OPEN];
    unsigned open_count = 0, position = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (is_pure(instruction) && opcode_of(instruction) != LLVMLoad)
            continue;
        struct reader address = {.sum.count = MAX_TERMS + 1};
        if (may_join_run(shapes, instruction))
            address = read_address(accessed_pointer(instruction));
        struct member member = {instruction, (int64_t)address.offset, position++};
        bool is_placed = address.sum.count > MAX_TERMS;
        for (unsigned i = 0; i < open_count; i++) {
            if (!is_placed && accepts(&open[i], instruction, &address)) {
                open[i].members[open[i].count++] = member;
                is_placed = true;
            } else if (keeps_apart(instruction, &open[i]) || (i == 0 && open_count == MAX_OPEN)) {
                close_family(shapes, &open[i], runs);
                open_count--;
                memmove(&open[i], &open[i + 1], (open_count - i) * sizeof *open);
                i--;
            }
        }
        if (!is_placed)
            open[open_count++] = (struct family){address.sum, {member}, 1};
    }
}

struct weft_map find_runs(const struct weft_shapes *shapes)
{
    struct weft_map runs = {};
    for (unsigned i = 0; i < shapes->flow->count; i++)
        find_runs_in(shapes, shapes->flow->blocks[i]->ref, &runs);
    return runs;
}
