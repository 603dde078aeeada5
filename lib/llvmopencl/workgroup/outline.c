/* Copies a region into a function of its own, which reads homes at its start and writes them as it leaves. */
#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/regions.h"

struct copier {
    struct weft_regions *regions;
    struct weft_region *region;
    struct weft_outline outline;
    struct weft_map copies;     /* Of values and blocks. */
    LLVMBasicBlockRef preamble; /* Where values from other regions are fetched. */
    LLVMBasicBlockRef last;
};

static bool is_phi_of(LLVMValueRef value, const struct weft_region *region)
{
    return LLVMIsAPHINode(value) && start_of(region) && LLVMGetInstructionParent(value) == start_of(region)->ref;
}

static bool is_made_here(const struct copier *copier, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && region_of(copier->regions, value) == copier->region &&
           !is_phi_of(value, copier->region);
}

static void list_uniform_homes(struct copier *copier)
{
    FOR_EACH (LLVMValueRef, value, copier->region->live)
        if (home_of(copier->regions, value)->is_uniform)
            weft_list_add(&copier->outline.inputs, home_of(copier->regions, value));
    FOR_EACH (struct weft_region *, target, copier->region->targets)
        FOR_EACH (LLVMValueRef, value, target->live)
            if (home_of(copier->regions, value)->is_uniform &&
                (is_made_here(copier, value) || is_phi_of(value, target)))
                weft_list_include(&copier->outline.outputs, home_of(copier->regions, value));
}

static LLVMValueRef parameter_for(const struct weft_list *homes, const struct weft_home *home, unsigned first)
{
    unsigned i = 0;
    while (homes->items[i] != home)
        i++;
    return parameter(first + i);
}

static LLVMValueRef build_item_address(LLVMTypeRef type, uint64_t offset)
{
    LLVMValueRef slot = build_resize(build_group_slot(), ir.i64, true);
    return LLVMBuildGEP2(ir.builder, type, build_item_scratch(offset), &slot, 1, "");
}

static LLVMValueRef as_item_access(LLVMValueRef access)
{
    mark_as_private(access);
    LLVMSetAlignment(access, 1);
    return access;
}

static LLVMValueRef read_home(struct copier *copier, LLVMValueRef value)
{
    struct weft_home *home = home_of(copier->regions, value);
    if (home->is_uniform)
        return parameter_for(&copier->outline.inputs, home, PARAMETER_COUNT);
    LLVMValueRef kept = as_item_access(build_load(home->type, build_item_address(home->type, home->offset)));
    return home->type == LLVMTypeOf(value) ? kept : build_compare(LLVMIntSLT, kept, constant_like(kept, 0));
}

static void write_home(struct copier *copier, struct weft_home *home, LLVMValueRef value)
{
    if (home->is_uniform) {
        unsigned first = PARAMETER_COUNT + copier->outline.inputs.count;
        set_metadata(build_store(value, parameter_for(&copier->outline.outputs, home, first)), "weft.repeatable",
                     nullptr);
        return;
    }
    if (home->type != LLVMTypeOf(value))
        value = build_resize(value, home->type, true);
    as_item_access(build_store(value, build_item_address(home->type, home->offset)));
}

static LLVMValueRef copy_of(struct copier *copier, LLVMValueRef value);

static LLVMValueRef copy_instruction(struct copier *copier, LLVMValueRef instruction)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!LLVMValueIsBasicBlock(operand(instruction, i)))
            LLVMSetOperand(copy, i, copy_of(copier, operand(instruction, i)));
    LLVMInsertIntoBuilder(ir.builder, copy);
    return copy;
}

static LLVMValueRef copy_of(struct copier *copier, LLVMValueRef value)
{
    LLVMValueRef copy = weft_map_get(&copier->copies, value);
    if (copy || !LLVMIsAInstruction(value))
        return copy ? copy : value;
    LLVMBasicBlockRef here = current_block();
    build_at_end(copier->preamble);
    copy = home_of(copier->regions, value) ? read_home(copier, value) : copy_instruction(copier, value);
    weft_map_set(&copier->copies, value, copy);
    build_at_end(here);
    return copy;
}

static void record_next(struct copier *copier, const struct weft_region *target)
{
    LLVMValueRef number = constant(ir.i32, target->number);
    LLVMValueRef next = LLVMGetLastParam(copier->outline.function);
    if (copier->region->splits)
        set_metadata(build_store(constant(ir.i8, 1), build_constant_offset(next, target->number)), "weft.repeatable",
                     nullptr);
    else if (copier->region->targets.count > 1)
        set_metadata(build_store(number, next), "weft.repeatable", nullptr);
    if (copier->region->splits || copier->region->is_partial || target->is_partial)
        as_item_access(build_store(number, build_item_address(ir.i32, copier->regions->due_offset)));
}

static LLVMBasicBlockRef build_exit(struct copier *copier, const struct weft_block *from, struct weft_region *target)
{
    LLVMBasicBlockRef here = current_block(), exit = new_block("exit");
    build_at_end(exit);
    FOR_EACH (LLVMValueRef, value, target->live) {
        struct weft_home *home = home_of(copier->regions, value);
        LLVMValueRef source = is_phi_of(value, target) ? incoming_from(value, from->ref) : value;
        if (is_made_here(copier, source) || home_of(copier->regions, source) != home)
            write_home(copier, home, copy_of(copier, source));
    }
    record_next(copier, target);
    LLVMBuildBr(ir.builder, copier->last);
    build_at_end(here);
    return exit;
}

static void copy_block(struct copier *copier, const struct weft_block *block)
{
    build_at_end(weft_map_get(&copier->copies, block->ref));
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        if (LLVMIsATerminatorInst(instruction) || is_phi_of(instruction, copier->region))
            continue;
        weft_map_set(&copier->copies, instruction,
                     LLVMIsAPHINode(instruction) ? LLVMBuildPhi(ir.builder, LLVMTypeOf(instruction), "")
                                                 : copy_instruction(copier, instruction));
    }
    LLVMBasicBlockRef targets[2];
    for (unsigned i = 0; i < block->successors.count; i++) {
        const struct weft_block *successor = block->successors.items[i];
        targets[i] = starts_region(copier->regions, successor)
                         ? build_exit(copier, block, copier->regions->of_block[successor->index])
                         : weft_map_get(&copier->copies, successor->ref);
    }
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    branch = opcode_of(branch) == LLVMBr ? copy_instruction(copier, branch) : LLVMBuildBr(ir.builder, targets[0]);
    for (unsigned i = 0; i < block->successors.count; i++)
        LLVMSetSuccessor(branch, i, targets[i]);
}

static void fill_phis(struct copier *copier, const struct weft_block *block)
{
    FOR_EACH_PHI (phi, block->ref)
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef value = copy_of(copier, LLVMGetIncomingValue(phi, i));
            LLVMBasicBlockRef from = weft_map_get(&copier->copies, LLVMGetIncomingBlock(phi, i));
            LLVMAddIncoming(weft_map_get(&copier->copies, phi), &value, &from, 1);
        }
}

static void declare_region(struct copier *copier)
{
    const struct weft_outline *outline = &copier->outline;
    unsigned count = outline->inputs.count + outline->outputs.count + 1;
    LLVMTypeRef *types = TEMPORARY(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = i < outline->inputs.count ? ((struct weft_home *)outline->inputs.items[i])->type : ir.pointer;
    LLVMValueRef function = add_kernel_function(REGION_PREFIX, PARAMETER_COUNT, types, count);
    for (unsigned i = outline->inputs.count; i < count; i++)
        add_attribute(function, PARAMETER_COUNT + i + 1, "noalias", 0);
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        weft_map_set(&copier->copies, LLVMGetParam(kernel_function(), i), LLVMGetParam(function, i));
    copier->outline.function = function;
}

static void build_entry(struct copier *copier)
{
    if (!copier->region->is_partial) {
        LLVMBuildBr(ir.builder, copier->preamble);
        return;
    }
    LLVMValueRef due = as_item_access(build_load(ir.i32, build_item_address(ir.i32, copier->regions->due_offset)));
    LLVMValueRef is_due = build_compare(LLVMIntEQ, due, constant(ir.i32, copier->region->number));
    set_metadata(LLVMBuildCondBr(ir.builder, is_due, copier->preamble, copier->last), "weft.coherent", nullptr);
}

struct weft_outline outline_region(struct weft_regions *regions, struct weft_region *region)
{
    struct copier copier = {.regions = regions, .region = region};
    list_uniform_homes(&copier);
    declare_region(&copier);
    build_at_start(copier.outline.function);
    copier.preamble = new_block("preamble");
    FOR_EACH (struct weft_block *, block, region->blocks)
        weft_map_set(&copier.copies, block->ref, new_block(""));
    copier.last = new_block("last");
    build_entry(&copier);
    FOR_EACH (struct weft_block *, block, region->blocks)
        copy_block(&copier, block);
    FOR_EACH (struct weft_block *, block, region->blocks)
        if (block != start_of(region))
            fill_phis(&copier, block);
    build_at_end(copier.preamble);
    LLVMBuildBr(ir.builder, weft_map_get(&copier.copies, start_of(region)->ref));
    build_at_end(copier.last);
    LLVMBuildRetVoid(ir.builder);
    return copier.outline;
}
