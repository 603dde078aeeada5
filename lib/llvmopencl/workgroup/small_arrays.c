/* A small private array that work-items index differently is faster as separate values and selects than as memory
 * and gathers. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

enum { MAX_ELEMENTS = 12, MAX_ACCESSES = 64 };

/* An access at byte first + step * index. */
struct place {
    LLVMValueRef access, index;
    int64_t first, step;
};

struct array {
    LLVMValueRef alloca;
    LLVMTypeRef element;
    struct weft_list indexed;
};

/* Fails unless every access is to a whole element, through at most one index that is not constant. */
static bool find_accesses(struct array *array, LLVMValueRef pointer, struct place place)
{
    int64_t size = (int64_t)size_of(array->element);
    struct weft_list users = users_of(pointer);
    FOR_EACH (LLVMValueRef, user, users) {
        struct place *next = TEMPORARY(struct place, 1);
        *next = place;
        if (opcode_of(user) == LLVMGetElementPtr) {
            struct weft_term *terms;
            unsigned count = read_terms(user, &terms, &next->first);
            if (count)
                *next = (struct place){nullptr, terms->index, next->first, terms->scale};
            if (count + !!place.index > 1 || !find_accesses(array, user, *next))
                return false;
        } else if (!is_plain_access(user) || accessed_type(user) != array->element || place.first % size ||
                   place.step % size) {
            return false;
        } else if (place.index) {
            next->access = user;
            weft_list_add(&array->indexed, next);
        }
    }
    return true;
}

static void choose_element(const struct array *array, const struct place *place)
{
    bool loads = opcode_of(place->access) == LLVMLoad;
    LLVMValueRef result = LLVMConstNull(array->element);
    build_before(place->access);
    LLVMValueRef index = build_resize(place->index, ir.i32, true);
    int64_t end = (int64_t)size_of(LLVMGetAllocatedType(array->alloca));
    for (int64_t offset = 0; offset < end; offset += (int64_t)size_of(array->element)) {
        if ((offset - place->first) % place->step)
            continue;
        LLVMValueRef address = build_constant_offset(array->alloca, offset), old = build_load(array->element, address);
        LLVMValueRef is_chosen =
            build_compare(LLVMIntEQ, index, constant(ir.i32, (offset - place->first) / place->step));
        if (loads)
            result = build_select(is_chosen, old, result);
        else
            build_store(build_select(is_chosen, operand(place->access, 0), old), address);
    }
    if (loads)
        LLVMReplaceAllUsesWith(place->access, result);
    LLVMInstructionEraseFromParent(place->access);
}

static bool is_worth_dissolving(struct array *array, const struct weft_shapes *shapes)
{
    array->element = LLVMGetAllocatedType(array->alloca);
    while (LLVMGetTypeKind(array->element) == LLVMArrayTypeKind)
        array->element = LLVMGetElementType(array->element);
    if (!is_scalar_type(array->element) || LLVMGetTypeKind(array->element) == LLVMPointerTypeKind ||
        size_of(LLVMGetAllocatedType(array->alloca)) > MAX_ELEMENTS * size_of(array->element) ||
        !find_accesses(array, array->alloca, (struct place){}))
        return false;
    unsigned varying = 0;
    FOR_EACH (struct place *, place, array->indexed) {
        if (!place->step)
            return false;
        varying += !is_uniform_in_row(shape_of(shapes, place->index));
    }
    return varying && 2 * varying >= array->indexed.count && array->indexed.count <= MAX_ACCESSES;
}

bool dissolve_small_array(void)
{
    LLVMValueRef kernel = kernel_function();
    struct weft_shapes *shapes = find_group_shapes(kernel, read_flow(kernel));
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(kernel)) {
        struct array array = {.alloca = instruction};
        if (opcode_of(instruction) != LLVMAlloca || !is_worth_dissolving(&array, shapes))
            continue;
        /* One access may be another's index, which must then be read afresh. */
        while (array.indexed.count) {
            choose_element(&array, array.indexed.items[0]);
            array.indexed.count = 0;
            find_accesses(&array, array.alloca, (struct place){});
        }
        return true;
    }
    return false;
}
