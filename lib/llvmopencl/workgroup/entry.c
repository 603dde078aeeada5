/* add-entry: makes the function that runs a box, and the struct weft_cpu_variant that describes it. */
#include "llvmopencl/workgroup/kernel.h"

#include "common/kernel_abi.h"

#include <stdio.h>
#include <string.h>

static void call_kernel(const LLVMValueRef groups[3])
{
    LLVMValueRef arguments[PARAMETER_COUNT];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        arguments[i] = i < PARAMETER_ID ? parameter(i) : constant(index_type(), 0);
    if (groups)
        memcpy(&arguments[PARAMETER_GROUP], groups, 3 * sizeof *groups);
    build_call(kernel_function(), arguments, PARAMETER_COUNT);
}

static void call_if_present(const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.unit->module, name), arguments[PARAMETER_ID];
    if (!function)
        return;
    LLVMGetParams(current_function(), arguments);
    build_call(function, arguments, PARAMETER_ID);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

static void run_groups(void)
{
    struct weft_counted_loop loops[3];
    LLVMValueRef first[3], end[3], groups[3], one = constant(index_type(), 1);
    for (unsigned i = 0; i < 3; i++) {
        LLVMValueRef size = build_enqueued_local_size(i);
        first[i] = build_binary(LLVMUDiv, build_box_edge(i, false), size);
        LLVMValueRef last = build_binary(LLVMUDiv, build_binary(LLVMSub, build_box_edge(i, true), one), size);
        end[i] = build_exact_add(last, one);
    }
    for (unsigned i = 3; i-- > 0;) {
        loops[i] = begin_loop(first[dimension_of(i)], end[dimension_of(i)], one);
        groups[dimension_of(i)] = loops[i].index;
    }
    call_kernel(groups);
    for (unsigned i = 0; i < 3; i++)
        end_loop(loops[i]);
}

static LLVMValueRef fact_as_field(const char *name)
{
    return constant(ir.i64, (int64_t)get_fact(name));
}

static void describe_variant(LLVMValueRef entry)
{
    LLVMValueRef tile[3], range[3], order[3];
    for (unsigned id = 0; id < 3; id++) {
        order[id] = constant(ir.i64, dimension_of(id));
        range[id] = constant(ir.i64, are_boxes_tiled() ? range_extent(id) : 0);
        uint64_t size = id < 2 ? get_fact(id ? FACT_TILE_ROWS : FACT_TILE_WIDTH) : 1;
        tile[dimension_of(id)] = constant(ir.i64, size ? (int64_t)size : 1);
    }
    LLVMValueRef fields[] = {
        entry,
        constant(ir.i64, (int64_t)get_fact(FACT_SCRATCH_FIXED) + SCRATCH_MARGIN),
        fact_as_field(FACT_SCRATCH_PER_ITEM),
        fact_as_field(FACT_NEEDS_GROUPS),
        tile[0],
        tile[1],
        tile[2],
        fact_as_field(FACT_COST),
        range[0],
        range[1],
        range[2],
        fact_as_field(FACT_RIVALS),
        order[0],
        order[1],
        order[2],
    };
    static_assert(sizeof fields / sizeof *fields * 8 == sizeof(struct weft_cpu_variant), "a field is missing");
    LLVMValueRef value = LLVMConstStructInContext(ir.unit->context, fields, sizeof fields / sizeof *fields, false);
    LLVMValueRef variant = LLVMAddGlobal(ir.unit->module, LLVMTypeOf(value), WEFT_CPU_VARIANT_SYMBOL);
    LLVMSetInitializer(variant, value);
    LLVMSetGlobalConstant(variant, true);
}

bool add_entry(void)
{
    /* Profilers show this name. */
    size_t size = strlen(ir.unit->kernel->name) + sizeof ".box";
    char *name = TEMPORARY(char, size);
    snprintf(name, size, "%s.box", ir.unit->kernel->name);
    LLVMValueRef entry = add_kernel_function(name, PARAMETER_ID, nullptr, 0);
    build_at_start(entry);
    call_if_present(BEFORE_BOX_FUNCTION);
    if (get_fact(FACT_ID_SPACE) == IDS_IN_RANGE)
        call_kernel(nullptr);
    else
        run_groups();
    if (get_fact(FACT_STREAMS))
        build_intrinsic("llvm.x86.sse.sfence", nullptr, 0, nullptr, 0);
    call_if_present(AFTER_BOX_FUNCTION);
    LLVMBuildRetVoid(ir.builder);
    describe_variant(entry);
    LLVMSetLinkage(kernel_function(), LLVMInternalLinkage);
    add_attribute(kernel_function(), LLVMAttributeFunctionIndex, "alwaysinline", 0);
    return true;
}
