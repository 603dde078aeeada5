/* split-barriers: turns the kernel into a function that runs a whole group by calling its regions in turn.
 *
 * Usually all work-items go on to the same region. Where that cannot be proved, each records the region that is due
 * for it, and the earliest that is due for any runs next. So work-items that return early hold nobody up, and those
 * that leave a loop early wait for the rest. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/regions.h"

/* Values made since the shapes were found have none. */
static bool is_known_to(const struct weft_shapes *shapes, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || weft_map_get(&shapes->of_value, value);
}

/* i = first + step * iteration: in this form only the uniform part crosses barriers, and i keeps its shape. */
static void separate_induction(const struct weft_shapes *shapes, LLVMValueRef phi, const struct weft_loop *loop)
{
    LLVMValueRef next = incoming_from(phi, loop->latch->ref), first = incoming_from(phi, loop->header->anchor->ref);
    LLVMOpcode opcode = opcode_of(next);
    if (is_uniform(shape_of(shapes, phi)) || (opcode != LLVMAdd && opcode != LLVMGetElementPtr) ||
        LLVMGetNumOperands(next) != 2 || (kind_of(phi) != LLVMIntegerTypeKind && kind_of(phi) != LLVMPointerTypeKind))
        return;
    bool is_second = opcode == LLVMAdd && operand(next, 1) == phi;
    LLVMValueRef step = operand(next, !is_second);
    if (operand(next, is_second) != phi || !is_uniform(shape_of(shapes, step)) || !is_known_to(shapes, step) ||
        (opcode != LLVMAdd && LLVMTypeOf(step) != ir.i64))
        return;
    build_before(phi);
    LLVMValueRef distance = build_phi(constant_like(step, 0), loop->header->anchor->ref, nullptr, nullptr);
    build_before(next);
    LLVMValueRef further = build_binary(LLVMAdd, distance, step);
    LLVMAddIncoming(distance, &further, &loop->latch->ref, 1);
    LLVMValueRef body = phi;
    while (LLVMIsAPHINode(body))
        body = LLVMGetNextInstruction(body);
    build_before(body);
    LLVMReplaceAllUsesWith(
        phi, opcode == LLVMAdd ? build_binary(LLVMAdd, first, distance)
                               : LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(next), first, &distance, 1, ""));
}

static bool separate_inductions(LLVMValueRef function)
{
    struct weft_flow *flow = read_flow(function);
    struct weft_shapes *shapes = find_group_shapes(function, flow);
    struct weft_list loops = {};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (is_barrier(instruction))
            for (struct weft_loop *loop = block_of(flow, instruction)->loop; loop; loop = loop->parent)
                weft_list_include(&loops, loop);
    FOR_EACH (struct weft_loop *, loop, loops)
        FOR_EACH_INSTRUCTION (phi, loop->header->ref)
            if (LLVMIsAPHINode(phi))
                separate_induction(shapes, phi, loop);
    return weft_unit_run_llvm_on(ir.unit, function, "dce");
}

struct group {
    struct weft_regions *regions;
    LLVMBasicBlockRef *calls; /* By region. */
    LLVMBasicBlockRef choice;
    LLVMValueRef next, due;
};

static LLVMValueRef variable_of(struct weft_home *home)
{
    if (!home->variable)
        home->variable = build_variable(home->type);
    return home->variable;
}

static void call_region(struct group *group, const struct weft_region *region, const struct weft_outline *outline)
{
    struct weft_list arguments = {};
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        weft_list_add(&arguments, parameter(i));
    FOR_EACH (struct weft_home *, home, outline->inputs)
        weft_list_add(&arguments, read_variable(variable_of(home)));
    FOR_EACH (struct weft_home *, home, outline->outputs)
        weft_list_add(&arguments, variable_of(home));
    weft_list_add(&arguments, region->splits ? group->due : group->next);
    record_group_split(group->due, group->regions->all.count);
    build_call(outline->function, (LLVMValueRef *)arguments.items, arguments.count);
}

static void set_due(struct group *group, const struct weft_region *region, bool is_due)
{
    build_store(constant(ir.i8, is_due), build_constant_offset(group->due, region->number));
}

static LLVMBasicBlockRef way_to(struct group *group, const struct weft_region *from, const struct weft_region *to)
{
    if (!from->is_partial)
        return group->calls[to->number];
    LLVMBasicBlockRef here = current_block(), way = new_block("");
    build_at_end(way);
    set_due(group, to, true);
    LLVMBuildBr(ir.builder, group->choice);
    build_at_end(here);
    return way;
}

static void leave_region(struct group *group, const struct weft_region *region)
{
    if (region->splits) {
        LLVMBuildBr(ir.builder, group->choice);
        return;
    }
    /* A region with no way out never ends. */
    LLVMBasicBlockRef first = region->targets.count ? way_to(group, region, region->targets.items[0]) : current_block();
    LLVMValueRef branch = LLVMBuildSwitch(ir.builder, read_variable(group->next), first, region->targets.count);
    for (unsigned i = 1; i < region->targets.count; i++) {
        const struct weft_region *target = region->targets.items[i];
        LLVMAddCase(branch, constant(ir.i32, target->number), way_to(group, region, target));
    }
}

static void build_choice(struct group *group)
{
    build_at_end(group->choice);
    FOR_EACH (struct weft_region *, region, group->regions->all) {
        if (!start_of(region))
            break;
        LLVMValueRef flag = build_load(ir.i8, build_constant_offset(group->due, region->number));
        LLVMBasicBlockRef chosen = new_block(""), later = new_block("");
        LLVMBuildCondBr(ir.builder, LLVMBuildIsNotNull(ir.builder, flag, ""), chosen, later);
        build_at_end(chosen);
        set_due(group, region, false);
        LLVMBuildBr(ir.builder, group->calls[region->number]);
        build_at_end(later);
    }
    LLVMBuildRetVoid(ir.builder);
}

static void build_group(struct weft_regions *regions, const struct weft_outline *outlines)
{
    struct group group = {.regions = regions, .calls = TEMPORARY(LLVMBasicBlockRef, regions->all.count)};
    build_at_start(kernel_function());
    FOR_EACH (struct weft_region *, region, regions->all)
        group.calls[region->number] = new_block("region");
    group.next = build_variable(ir.i32);
    build_store(constant(ir.i32, 0), group.next);
    if (regions->tracks_items) {
        group.choice = new_block("choice");
        group.due = build_variable(LLVMArrayType2(ir.i8, regions->all.count));
        FOR_EACH (struct weft_region *, region, regions->all)
            set_due(&group, region, false);
    }
    LLVMBuildBr(ir.builder, group.calls[0]);
    FOR_EACH (struct weft_region *, region, regions->all) {
        build_at_end(group.calls[region->number]);
        if (!start_of(region)) {
            LLVMBuildRetVoid(ir.builder);
            break;
        }
        call_region(&group, region, &outlines[region->number]);
        leave_region(&group, region);
    }
    if (regions->tracks_items)
        build_choice(&group);
}

bool split_barriers(void)
{
    LLVMValueRef kernel = kernel_function();
    if (has_barriers() && !separate_inductions(kernel))
        return false;
    struct weft_regions *regions = find_regions(kernel);
    find_homes(regions);
    struct weft_outline *outlines = TEMPORARY(struct weft_outline, regions->all.count);
    FOR_EACH (struct weft_region *, region, regions->all)
        if (start_of(region))
            outlines[region->number] = outline_region(regions, region);
    if (regions->tracks_items)
        weft_unit_remark(ir.unit, nullptr,
                         "not every work-item is sure to reach the same barriers, so each is tracked: "
                         "keep returns and loop bounds that depend on ids away from barriers");
    weft_llvm_delete_body(kernel);
    build_group(regions, outlines);
    return weft_unit_run_llvm(ir.unit, "function(adce,sink,loop-simplify,lcssa)");
}
