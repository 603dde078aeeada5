#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LLVMValueRef kernel_function(void)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, KERNEL_FUNCTION);
    if (!function)
        weft_give_up("this pass needs the function %s, which unpack-arguments makes", KERNEL_FUNCTION);
    return function;
}

uint64_t get_fact_of(LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length;
    return attribute ? strtoull(LLVMGetStringAttributeValue(attribute, &length), nullptr, 10) : 0;
}

void set_fact_of(LLVMValueRef function, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    LLVMAddTargetDependentFunctionAttr(function, name, text);
}

uint64_t get_fact(const char *name)
{
    return get_fact_of(kernel_function(), name);
}

void set_fact(const char *name, uint64_t value)
{
    set_fact_of(kernel_function(), name, value);
}

bool is_assumed(enum weft_assumption assumption)
{
    return ir.unit->spec.assumptions & assumption;
}

enum weft_effort effort(void)
{
    bool is_for_debugging = ir.unit->kernel && ir.unit->kernel->flags & WEFT_BUILD_OPT_DISABLE;
    return is_for_debugging ? WEFT_EFFORT_SCALAR : ir.unit->spec.effort;
}

LLVMTypeRef index_type(void)
{
    return is_assumed(WEFT_ASSUME_SMALL_RANGE) ? ir.i32 : ir.i64;
}

static void describe_pointer(LLVMValueRef function, unsigned index, uint64_t size, uint64_t alignment)
{
    add_attribute(function, index + 1, "align", alignment);
    if (size)
        add_attribute(function, index + 1, "dereferenceable", size);
}

LLVMValueRef add_kernel_function(const char *name, unsigned common, const LLVMTypeRef *extra, unsigned count)
{
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, common + count);
    for (unsigned i = 0; i < common + count; i++)
        types[i] = i < PARAMETER_ID ? ir.pointer : i < common ? index_type() : extra[i - common];
    LLVMValueRef function = LLVMAddFunction(
        ir.unit->module, name, LLVMFunctionType(LLVMVoidTypeInContext(ir.unit->context), types, common + count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    uint64_t block_size = ir.unit->kernel ? ir.unit->kernel->argument_block_size : 0;
    describe_pointer(function, PARAMETER_ARGUMENTS, block_size, WEFT_MAX_ALIGNMENT);
    describe_pointer(function, PARAMETER_LAUNCH, sizeof(struct weft_launch), alignof(struct weft_launch));
    describe_pointer(function, PARAMETER_BOX, sizeof(struct weft_box), alignof(struct weft_box));
    describe_pointer(function, PARAMETER_SCRATCH, 0, WEFT_MAX_ALIGNMENT);
    /* Without this, LLVM halves 512-bit vectors on processors that it thinks prefer that. */
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    /* Only with a frame pointer does LLVM align the stack, and keep spilled vectors within cache lines. */
    if (!ir.unit->for_gpu)
        LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
    return function;
}

LLVMValueRef parameter(unsigned index)
{
    return LLVMGetParam(current_function(), index);
}

LLVMValueRef rebuild_from_parameters(LLVMValueRef value)
{
    for (unsigned i = 0; LLVMIsAArgument(value); i++)
        if (value == LLVMGetParam(LLVMGetParamParent(value), i))
            return parameter(i);
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        LLVMSetOperand(copy, i, rebuild_from_parameters(operand(value, i)));
    LLVMInsertIntoBuilder(ir.builder, copy);
    return copy;
}

static const char *const dimension_facts[] = {"weft-dimension-0", "weft-dimension-1", "weft-dimension-2"};
static const char *const range_facts[] = {"weft-range-0", "weft-range-1", "weft-range-2"};

/* The fact holds the dimension's difference from the id, so that none means no change. */
unsigned dimension_of(unsigned id)
{
    return id ^ get_fact(dimension_facts[id]);
}

void swap_dimensions(unsigned id, unsigned other_id)
{
    unsigned dimension = dimension_of(id);
    set_fact(dimension_facts[id], id ^ dimension_of(other_id));
    set_fact(dimension_facts[other_id], other_id ^ dimension);
}

unsigned range_extent(unsigned dimension)
{
    unsigned reshaped = get_fact(range_facts[dimension]);
    return reshaped ? reshaped : ir.unit->spec.global_size[dimension];
}

bool may_change_range(void)
{
    return effort() == WEFT_EFFORT_FULL && get_fact(FACT_ID_SPACE) == IDS_IN_RANGE && index_type() == ir.i32 &&
           range_extent(0);
}

void set_range_extent(unsigned dimension, unsigned extent)
{
    set_fact(range_facts[dimension], extent);
}

unsigned tiled_extent(unsigned id)
{
    return get_fact(FACT_ID_SPACE) == IDS_IN_RANGE ? range_extent(dimension_of(id)) : known_extent(id);
}

bool are_boxes_tiled(void)
{
    return get_fact(FACT_ID_SPACE) == IDS_IN_RANGE && (!get_fact(FACT_NEEDS_GROUPS) || range_extent(0));
}

void limit_parameter(unsigned index, uint64_t limit)
{
    uint64_t zero = 0;
    LLVMAttributeRef range =
        LLVMCreateConstantRangeAttribute(ir.unit->context, LLVMGetEnumAttributeKindForName("range", strlen("range")),
                                         LLVMGetIntTypeWidth(index_type()), &zero, &limit);
    LLVMAddAttributeAtIndex(kernel_function(), index + 1, range);
}

bool is_barrier(LLVMValueRef instruction)
{
    return !strcmp(callee_name(instruction), BARRIER_FUNCTION);
}

bool has_barriers(void)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(ir.unit->module, BARRIER_FUNCTION);
    return barrier && LLVMGetFirstUse(barrier);
}

bool is_long_kernel(void)
{
    enum { LONG_KERNEL = 10000 };
    return count_instructions(kernel_function()) > LONG_KERNEL;
}

bool is_sub_group_operation(LLVMValueRef instruction)
{
    static const char *const prefixes[] = {"__weft_sub_group_barrier", "__weft_ballot", "__weft_shuffle_i",
                                           "__weft_reduce_", "__weft_scan_"};
    const char *name = callee_name(instruction);
    for (size_t i = 0; *name == '_' && i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

LLVMValueRef build_launch_field(size_t offset, unsigned dimension)
{
    LLVMValueRef field = build_invariant_load(ir.i64, parameter(PARAMETER_LAUNCH), offset + 8 * dimension);
    return build_resize(field, index_type(), false);
}

LLVMValueRef build_local_size(unsigned dimension)
{
    unsigned known = ir.unit->spec.local_size[dimension];
    return known ? constant(index_type(), known)
                 : build_launch_field(offsetof(struct weft_launch, local_size), dimension);
}

LLVMValueRef build_enqueued_local_size(unsigned dimension)
{
    return is_assumed(WEFT_ASSUME_UNIFORM_GROUPS)
               ? build_local_size(dimension)
               : build_launch_field(offsetof(struct weft_launch, enqueued_local_size), dimension);
}

LLVMValueRef build_box_edge(unsigned dimension, bool is_end)
{
    size_t offset = is_end ? offsetof(struct weft_box, end) : offsetof(struct weft_box, begin);
    return build_resize(build_invariant_load(ir.i64, parameter(PARAMETER_BOX), offset + 8 * dimension), index_type(),
                        false);
}

static unsigned known_group_size(void)
{
    const uint32_t *size = ir.unit->spec.local_size;
    return size[0] * size[1] * size[2];
}

static LLVMValueRef build_group_size(void)
{
    return build_exact_multiply(build_exact_multiply(build_local_size(0), build_local_size(1)), build_local_size(2));
}

unsigned known_extent(unsigned id)
{
    switch (get_fact(FACT_ID_SPACE)) {
    case IDS_IN_GROUP: return ir.unit->spec.local_size[dimension_of(id)];
    case IDS_FLAT: return id ? 1 : known_group_size();
    default: return 0;
    }
}

LLVMValueRef build_extent(unsigned id)
{
    if (get_fact(FACT_ID_SPACE) == IDS_FLAT)
        return id ? constant(index_type(), 1) : build_group_size();
    return build_local_size(dimension_of(id));
}

LLVMValueRef build_group_slot(void)
{
    LLVMValueRef slot = constant(index_type(), 0);
    for (unsigned id = 3; id-- > 0;)
        if (known_extent(id) != 1)
            slot = build_exact_add(build_exact_multiply(slot, build_extent(id)), parameter(PARAMETER_ID + id));
    return slot;
}

/* As kernel_abi.h says. The 16 keeps arrays from falling into the same cache sets. */
LLVMValueRef build_group_slot_count(void)
{
    LLVMValueRef padded = build_exact_add(build_group_size(), constant(index_type(), 63));
    return build_exact_add(build_binary(LLVMAnd, padded, constant(index_type(), -64)), constant(index_type(), 16));
}

uint64_t reserve_scratch(uint64_t size)
{
    uint64_t offset = get_fact(FACT_SCRATCH_FIXED);
    set_fact(FACT_SCRATCH_FIXED, offset + round_up(size, WEFT_MAX_ALIGNMENT));
    return offset;
}

uint64_t reserve_scratch_per_item(uint64_t size, uint64_t alignment)
{
    uint64_t offset = round_up(get_fact(FACT_SCRATCH_PER_ITEM), alignment);
    set_fact(FACT_SCRATCH_PER_ITEM, offset + size);
    return offset;
}

LLVMValueRef build_item_scratch(uint64_t offset)
{
    LLVMValueRef start = build_constant_offset(parameter(PARAMETER_SCRATCH), (int64_t)get_fact(FACT_SCRATCH_FIXED));
    LLVMValueRef slots = build_resize(build_group_slot_count(), ir.i64, false);
    return build_offset(start, build_binary(LLVMMul, slots, constant(ir.i64, (int64_t)offset)));
}
