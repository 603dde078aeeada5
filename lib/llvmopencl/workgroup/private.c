/* lay-out-private: moves private arrays into scratch memory, which has room where a thread's stack may not.
 *
 * Where every access is in sight, work-items' arrays are interleaved, so that one index is one vector access. */
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"

#include <string.h>

struct array {
    LLVMValueRef alloca;
    struct weft_list pointers, accesses;
    uint64_t granule; /* Bytes of one work-item that stay together, or 0 if the whole array must. */
    uint64_t offset;
};

static bool joins_pointers(LLVMValueRef value)
{
    return opcode_of(value) == LLVMPHI || opcode_of(value) == LLVMSelect;
}

static bool can_interleave(struct array *array)
{
    struct weft_map known = {};
    weft_map_mark(&known, array->alloca);
    weft_list_add(&array->pointers, array->alloca);
    FOR_EACH (LLVMValueRef, pointer, array->pointers) {
        struct weft_list users = users_of(pointer);
        FOR_EACH (LLVMValueRef, user, users) {
            LLVMOpcode opcode = opcode_of(user);
            if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || joins_pointers(user)) {
                if (weft_map_mark(&known, user))
                    weft_list_add(&array->pointers, user);
                continue;
            }
            if (opcode != LLVMLoad && (opcode != LLVMStore || operand(user, 0) == pointer))
                return false;
            uint64_t size = size_of(accessed_type(user));
            if (!is_scalar_type(accessed_type(user)) || !is_power_of_two(size) || LLVMGetAlignment(user) < size)
                return false;
            array->granule = size > array->granule ? size : array->granule;
            weft_list_add(&array->accesses, user);
        }
    }
    FOR_EACH (LLVMValueRef, pointer, array->pointers)
        for (int i = opcode_of(pointer) == LLVMSelect; joins_pointers(pointer) && i < LLVMGetNumOperands(pointer); i++)
            if (!weft_map_get(&known, operand(pointer, i)))
                return false;
    return array->granule;
}

/* The distance of a pointer from its array's start, as an i32. */
static LLVMValueRef distance_of(struct weft_map *distances, LLVMValueRef pointer)
{
    LLVMValueRef distance = weft_map_get(distances, pointer);
    if (distance)
        return distance;
    if (opcode_of(pointer) == LLVMPHI) {
        build_before(pointer);
        distance = LLVMBuildPhi(ir.builder, ir.i32, "");
        weft_map_set(distances, pointer, distance);
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
            LLVMValueRef incoming = distance_of(distances, LLVMGetIncomingValue(pointer, i));
            LLVMAddIncoming(distance, &incoming, (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(pointer, i)}, 1);
        }
        return distance;
    }
    if (opcode_of(pointer) == LLVMSelect) {
        LLVMValueRef a = distance_of(distances, operand(pointer, 1)), b = distance_of(distances, operand(pointer, 2));
        build_before(pointer);
        distance = build_select(operand(pointer, 0), a, b);
    } else {
        distance = distance_of(distances, operand(pointer, 0));
    }
    if (opcode_of(pointer) == LLVMGetElementPtr) {
        struct weft_term *terms;
        int64_t offset = 0;
        unsigned count = read_terms(pointer, &terms, &offset);
        build_before(pointer);
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef index = build_resize(terms[i].index, ir.i32, true);
            distance = build_binary(LLVMAdd, distance, build_binary(LLVMMul, index, constant(ir.i32, terms[i].scale)));
        }
        distance = build_binary(LLVMAdd, distance, constant(ir.i32, offset));
    }
    weft_map_set(distances, pointer, distance);
    return distance;
}

struct place {
    LLVMValueRef start, slot, slots;
};

static void interleave(const struct array *array, struct place place)
{
    struct weft_map distances = {};
    weft_map_set(&distances, array->alloca, constant(ir.i32, 0));
    LLVMValueRef granule = constant(ir.i64, (int64_t)array->granule);
    LLVMValueRef own = build_offset(place.start, build_binary(LLVMMul, place.slot, granule));
    FOR_EACH (LLVMValueRef, access, array->accesses) {
        LLVMValueRef distance = distance_of(&distances, accessed_pointer(access));
        build_before(access);
        LLVMValueRef within = constant(ir.i32, 0);
        if (size_of(accessed_type(access)) < array->granule) {
            within = build_binary(LLVMAnd, distance, constant(ir.i32, (int64_t)array->granule - 1));
            distance = build_binary(LLVMAnd, distance, constant(ir.i32, -(int64_t)array->granule));
        }
        /* 32-bit offsets make the faster gathers. */
        bool is_small = size_of(LLVMGetAllocatedType(array->alloca)) < INT32_MAX / (2 * WEFT_MAX_GROUP_SIZE);
        LLVMTypeRef type = is_small ? ir.i32 : ir.i64;
        LLVMValueRef row =
            build_binary(LLVMMul, build_resize(distance, type, false), build_resize(place.slots, type, false));
        LLVMValueRef offset = build_binary(LLVMAdd, row, build_resize(within, type, false));
        LLVMSetOperand(access, opcode_of(access) == LLVMStore, build_offset(own, build_resize(offset, ir.i64, true)));
        LLVMSetAlignment(access, size_of(accessed_type(access)));
        mark_as_private(access);
        if (!has_barriers() && opcode_of(access) == LLVMStore)
            set_metadata(access, "weft.repeatable", nullptr);
    }
}

static uint64_t alignment_of(const struct array *array)
{
    return array->granule ? array->granule : LLVMGetAlignment(array->alloca);
}

static uint64_t padded_size(const struct array *array)
{
    return round_up(size_of(LLVMGetAllocatedType(array->alloca)), alignment_of(array));
}

/* Large arrays get few slots, to bound the memory of a tile. */
static uint64_t limit_tile_size(uint64_t array_size)
{
    enum { LARGE_ARRAY = 1024, FEW_SLOTS = 32 };
    if (array_size < LARGE_ARRAY)
        return MAX_TILE;
    set_fact(FACT_TILE_LIMIT, FEW_SLOTS);
    return FEW_SLOTS;
}

/* Without barriers an array lives only while its tile runs. */
static struct place build_place(const struct array *array)
{
    if (has_barriers())
        return (struct place){build_item_scratch(array->offset), build_resize(build_group_slot(), ir.i64, true),
                              build_group_slot_count()};
    return (struct place){build_constant_offset(parameter(PARAMETER_SCRATCH), (int64_t)array->offset),
                          build_resize(parameter(PARAMETER_SLOT), ir.i64, true), parameter(PARAMETER_SLOTS)};
}

static void move_array(const struct array *array)
{
    build_at_start(kernel_function());
    struct place place = build_place(array);
    if (array->granule) {
        interleave(array, place);
        return;
    }
    LLVMValueRef size = constant(ir.i64, (int64_t)padded_size(array));
    if (alignment_of(array) > WEFT_MAX_ALIGNMENT) {
        LLVMValueRef lack = LLVMBuildNeg(ir.builder, LLVMBuildPtrToInt(ir.builder, place.start, ir.i64, ""), "");
        LLVMValueRef mask = constant(ir.i64, (int64_t)alignment_of(array) - 1);
        place.start = build_offset(place.start, build_binary(LLVMAnd, lack, mask));
    }
    replace_instruction(array->alloca, build_offset(place.start, build_binary(LLVMMul, place.slot, size)));
}

/* Private memory lies in one piece of scratch, with local variables before it and local arguments after. */
static void lower_space_queries(uint64_t private_start)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, "__weft_space_of");
    struct weft_list calls = function ? users_of(function) : (struct weft_list){};
    FOR_EACH (LLVMValueRef, call, calls) {
        build_before(call);
        LLVMValueRef pointer = LLVMBuildPtrToInt(ir.builder, operand(call, 0), ir.i64, "");
        LLVMValueRef scratch = LLVMBuildPtrToInt(ir.builder, parameter(PARAMETER_SCRATCH), ir.i64, "");
        LLVMValueRef block = LLVMBuildPtrToInt(ir.builder, parameter(PARAMETER_ARGUMENTS), ir.i64, "");
        LLVMValueRef offset = build_binary(LLVMSub, pointer, scratch);
        LLVMValueRef end =
            LLVMBuildPtrToInt(ir.builder, build_item_scratch(get_fact(FACT_SCRATCH_PER_ITEM)), ir.i64, "");
        LLVMValueRef is_private =
            build_binary(LLVMAnd, build_compare(LLVMIntUGE, offset, constant(ir.i64, (int64_t)private_start)),
                         build_compare(LLVMIntULT, offset, build_binary(LLVMSub, end, scratch)));
        is_private = build_binary(LLVMOr, is_private,
                                  build_compare(LLVMIntULT, build_binary(LLVMSub, pointer, block),
                                                constant(ir.i64, ir.unit->kernel->argument_block_size)));
        LLVMValueRef size =
            build_invariant_load(ir.i64, parameter(PARAMETER_LAUNCH), offsetof(struct weft_launch, scratch_size));
        LLVMValueRef space =
            build_select(build_compare(LLVMIntULT, offset, size), constant_like(call, WEFT_SPACE_LOCAL),
                         constant_like(call, WEFT_SPACE_GLOBAL));
        replace_instruction(call, build_select(is_private, constant_like(call, WEFT_SPACE_PRIVATE), space));
    }
}

bool lay_out_private_memory(void)
{
    struct weft_list arrays = {};
    uint64_t private_start = get_fact(FACT_SCRATCH_FIXED);
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (opcode_of(instruction) != LLVMAlloca)
            continue;
        if (operand(instruction, 0) != constant_like(operand(instruction, 0), 1))
            return weft_unit_error(ir.unit, "the kernel has a private array whose length is not constant");
        struct array *array = TEMPORARY(struct array, 1);
        array->alloca = instruction;
        if (effort() == WEFT_EFFORT_SCALAR || !can_interleave(array))
            array->granule = 0;
        uint64_t size = padded_size(array) + (alignment_of(array) > WEFT_MAX_ALIGNMENT ? alignment_of(array) : 0);
        array->offset = has_barriers() ? reserve_scratch_per_item(size, alignment_of(array))
                                       : reserve_scratch(size * limit_tile_size(size));
        weft_list_add(&arrays, array);
    }
    FOR_EACH (struct array *, array, arrays)
        move_array(array);
    lower_space_queries(private_start);
    return !arrays.count || weft_unit_run_llvm(ir.unit, "function(adce,instsimplify,early-cse,lcssa)");
}
