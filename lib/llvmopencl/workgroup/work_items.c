/* lower-work-items: chooses what the id parameters count, and computes ids and sizes from them. */
#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"

#include <string.h>

#define FIELD(name) offsetof(struct weft_launch, name)

static bool is_called(const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name);
    return function && LLVMGetFirstUse(function);
}

static unsigned sub_group_size(void)
{
    unsigned required = ir.unit->kernel->required_sub_group_size;
    return required ? required : ir.unit->cpu.sub_group_size;
}

static bool uses_local_memory(void)
{
    FOR_EACH_GLOBAL (global, ir.unit->module)
        if (space_of(global) == WEFT_SPACE_LOCAL && LLVMGetFirstUse(global))
            return true;
    return LLVMGetFirstUse(LLVMGetParam(kernel_function(), PARAMETER_SCRATCH)) ||
           is_called("__weft_collective_scratch");
}

static bool uses_sub_groups(void)
{
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_sub_group_operation(instruction))
            return true;
    return false;
}

/* These are atomic only while the whole group runs on one thread. */
static bool has_group_atomics(void)
{
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (LLVMIsAtomic(instruction) && LLVMIsAtomicSingleThread(instruction))
            return true;
    return false;
}

static LLVMValueRef before_casts(LLVMValueRef value)
{
    while (LLVMIsACastInst(value))
        value = operand(value, 0);
    return value;
}

static bool is_query(LLVMValueRef value, const char *name, unsigned dimension)
{
    value = before_casts(value);
    return !strcmp(callee_name(value), name) && operand(value, 0) == constant_like(operand(value, 0), dimension);
}

static bool is_group_start(LLVMValueRef value, unsigned dimension)
{
    value = before_casts(value);
    LLVMOpcode opcode = opcode_of(value);
    if (opcode != LLVMMul && opcode != LLVMShl)
        return false;
    bool is_second = opcode == LLVMMul && is_query(operand(value, 1), "__weft_group_id", dimension);
    int64_t factor, size = ir.unit->spec.local_size[dimension];
    LLVMValueRef other = operand(value, !is_second);
    return is_query(operand(value, is_second), "__weft_group_id", dimension) &&
           (is_constant_int(other, &factor) ? factor == (opcode == LLVMMul ? size : __builtin_ctzll(size))
                                            : is_query(other, "__weft_local_size", dimension));
}

static bool only_makes_global_id(LLVMValueRef value, unsigned dimension)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_sum = false;
        for (unsigned i = 0; i < 2 && opcode_of(user) == LLVMAdd; i++)
            is_sum |= is_group_start(operand(user, i), dimension) &&
                      is_query(operand(user, !i), "__weft_local_id", dimension);
        if (!is_sum &&
            !((LLVMIsACastInst(user) || is_group_start(user, dimension)) && only_makes_global_id(user, dimension)))
            return false;
    }
    return true;
}

/* As kernels from CUDA do: get_group_id(0) * get_local_size(0) + get_local_id(0). LLVM folds that into one id. */
static bool only_spells_global_ids(void)
{
    const uint32_t *size = ir.unit->spec.local_size;
    FOR_EACH_INSTRUCTION_IN (call, kernel_function())
        for (unsigned dimension = 0; dimension < 3 && opcode_of(call) == LLVMCall; dimension++)
            if ((is_query(call, "__weft_group_id", dimension) || is_query(call, "__weft_local_id", dimension)) &&
                !only_makes_global_id(call, dimension))
                return false;
    return is_power_of_two(size[0] * size[1] * size[2]);
}

static enum weft_id_space choose_id_space(void)
{
    const uint32_t *size = ir.unit->spec.local_size;
    bool is_one_row = size[1] == 1 && size[2] == 1;
    if (ir.unit->for_gpu)
        return IDS_IN_GROUP;
    if (uses_sub_groups()) {
        set_fact(FACT_SUB_GROUP_SIZE, sub_group_size());
        return is_one_row || (size[0] && size[0] % sub_group_size() == 0) ? IDS_IN_GROUP : IDS_FLAT;
    }
    unsigned lanes = ir.unit->cpu.vector_bits / 32;
    bool has_short_rows = size[0] && size[0] < 4 && size[1] < lanes;
    if (has_barriers() || uses_local_memory() || has_group_atomics() || is_long_kernel() ||
        is_assumed(WEFT_CHECK_RACES))
        return has_short_rows && !is_one_row ? IDS_FLAT : IDS_IN_GROUP;
    /* The driver cuts a box where the partial groups start, which need not be the edge of a tile. */
    if (!is_assumed(WEFT_ASSUME_UNIFORM_GROUPS) &&
        (is_called("__weft_local_size") || is_called("__weft_enqueued_local_size") || is_called("__weft_group_count")))
        return IDS_IN_GROUP;
    bool sees_groups = is_called("__weft_local_id") || is_called("__weft_group_id");
    bool can_pack_groups = !ir.unit->kernel->uses_sub_groups && size[0] && is_assumed(WEFT_ASSUME_UNIFORM_GROUPS) &&
                           (size[0] < lanes || (range_extent(0) && only_spells_global_ids()));
    return sees_groups && !can_pack_groups ? IDS_IN_GROUP : IDS_IN_RANGE;
}

static LLVMValueRef build_global_size(unsigned dimension)
{
    unsigned known = ir.unit->spec.global_size[dimension];
    return known ? constant(index_type(), known) : build_launch_field(FIELD(global_size), dimension);
}

static LLVMValueRef build_global_offset(unsigned dimension)
{
    return is_assumed(WEFT_ASSUME_ZERO_OFFSET) ? constant(index_type(), 0)
                                               : build_launch_field(FIELD(global_offset), dimension);
}

static LLVMValueRef build_group_count(unsigned dimension)
{
    const struct weft_variant_spec *spec = &ir.unit->spec;
    if (spec->global_size[dimension] && spec->local_size[dimension] && is_assumed(WEFT_ASSUME_UNIFORM_GROUPS))
        return constant(index_type(), spec->global_size[dimension] / spec->local_size[dimension]);
    return build_launch_field(FIELD(group_count), dimension);
}

static LLVMValueRef build_local_id(unsigned dimension)
{
    if (ir.unit->spec.local_size[dimension] == 1)
        return constant(index_type(), 0);
    LLVMValueRef id = parameter(PARAMETER_ID + dimension);
    switch (get_fact(FACT_ID_SPACE)) {
    case IDS_IN_GROUP: return id;
    case IDS_FLAT:
        id = parameter(PARAMETER_ID);
        for (unsigned inner = 0; inner < dimension; inner++)
            id = build_binary(LLVMUDiv, id, build_local_size(inner));
        break;
    }
    return build_binary(LLVMURem, id, build_local_size(dimension));
}

static LLVMValueRef build_group_id(unsigned dimension)
{
    if (ir.unit->spec.global_size[dimension] == 1)
        return constant(index_type(), 0);
    if (get_fact(FACT_ID_SPACE) == IDS_IN_RANGE)
        return build_binary(LLVMUDiv, parameter(PARAMETER_ID + dimension), build_local_size(dimension));
    return parameter(PARAMETER_GROUP + dimension);
}

LLVMValueRef build_global_id(unsigned dimension)
{
    LLVMValueRef position = parameter(PARAMETER_ID + dimension);
    if (ir.unit->spec.global_size[dimension] == 1)
        position = constant(index_type(), 0);
    else if (get_fact(FACT_ID_SPACE) != IDS_IN_RANGE)
        position =
            build_exact_add(build_exact_multiply(build_group_id(dimension), build_enqueued_local_size(dimension)),
                            build_local_id(dimension));
    LLVMValueRef offset = build_global_offset(dimension);
    return index_type() == ir.i32 ? build_exact_add(offset, position) : build_binary(LLVMAdd, offset, position);
}

static const struct {
    const char *name;
    LLVMValueRef (*build)(unsigned dimension);
    bool depends_on_groups;
} queries[] = {
    {"__weft_global_id", build_global_id, false},
    {"__weft_global_offset", build_global_offset, false},
    {"__weft_global_size", build_global_size, false},
    {"__weft_local_id", build_local_id, true},
    {"__weft_group_id", build_group_id, true},
    {"__weft_local_size", build_local_size, true},
    {"__weft_enqueued_local_size", build_enqueued_local_size, true},
    {"__weft_group_count", build_group_count, true},
};

static LLVMValueRef build_query(LLVMValueRef call)
{
    const char *name = callee_name(call);
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        if (strcmp(name, queries[i].name) != 0)
            continue;
        if (queries[i].depends_on_groups)
            set_fact(FACT_NEEDS_GROUPS, true);
        int64_t dimension;
        if (!is_constant_int(operand(call, 0), &dimension))
            weft_give_up("%s needs a constant dimension", name);
        LLVMValueRef wide = build_resize(queries[i].build(dimension), ir.i64, false);
        if (opcode_of(wide) == LLVMZExt)
            LLVMSetNNeg(wide, true);
        return wide;
    }
    LLVMValueRef launch = parameter(PARAMETER_LAUNCH);
    if (!strcmp(name, "__weft_work_dim"))
        return build_resize(build_invariant_load(ir.i64, launch, FIELD(work_dim)), ir.i32, false);
    if (!strcmp(name, "__weft_program_variables"))
        return build_invariant_load(LLVMTypeOf(call), launch, FIELD(program_variables));
    if (!strcmp(name, "__weft_services"))
        return build_invariant_load(LLVMTypeOf(call), launch, FIELD(services));
    if (!strcmp(name, "__weft_sub_group_size"))
        return constant(ir.i32, sub_group_size());
    return nullptr;
}

static void limit_ids(void)
{
    const struct weft_variant_spec *spec = &ir.unit->spec;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t range = spec->global_size[i]     ? spec->global_size[i]
                         : index_type() == ir.i32 ? WEFT_SMALL_LIMIT
                                                  : INT64_MAX;
        uint64_t extent = known_extent(i) ? known_extent(i) : WEFT_MAX_GROUP_SIZE;
        uint64_t step = spec->local_size[i] ? spec->local_size[i] : 1;
        limit_parameter(PARAMETER_ID + i, get_fact(FACT_ID_SPACE) == IDS_IN_RANGE ? range : extent);
        limit_parameter(PARAMETER_GROUP + i, (range - 1) / step + 1);
    }
}

bool lower_work_items(void)
{
    enum weft_id_space space = choose_id_space();
    set_fact(FACT_ID_SPACE, space);
    set_fact(FACT_NEEDS_GROUPS, space != IDS_IN_RANGE);
    limit_ids();
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (!starts_with(callee_name(instruction), "__weft_"))
            continue;
        build_before(instruction);
        LLVMValueRef answer = build_query(instruction);
        if (answer)
            replace_instruction(instruction, answer);
    }
    return true;
}
