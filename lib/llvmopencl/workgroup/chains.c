/* sort-chains: code that advances more sums side by side than there are registers, as a register-blocked matrix product
 * does, spills at every step. This runs the sums in batches that fit, and loads their inputs again for each batch. */
#include "llvmopencl/workgroup/kernel.h"

enum { LONGEST_STRETCH = 4000, MOST_RESULTS = 128, SMALLEST_BATCH = 4 };

struct step {
    LLVMValueRef instruction, copy; /* The second is what the current batch uses. */
    bool is_placed, is_needed, is_result;
    unsigned last_use;
};

/* Instructions of one block, between which nothing writes to memory. */
struct stretch {
    struct step *steps;
    unsigned count;
    struct weft_map by_value;
};

static unsigned registers_for(LLVMValueRef value)
{
    unsigned bits = ir.unit->cpu.vector_bits;
    return kind_of(value) == LLVMVectorTypeKind ? (bits_of(value) + bits - 1) / bits : 0;
}

/* A load, or the broadcast of one. */
static bool is_repeated(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMShuffleVector && opcode_of(operand(value, 0)) == LLVMInsertElement)
        return LLVMIsUndef(operand(value, 1)) && is_repeated(operand(value, 0));
    if (opcode == LLVMInsertElement)
        return LLVMIsUndef(operand(value, 0)) && is_repeated(operand(value, 1));
    return opcode == LLVMLoad;
}

static struct step *step_of(const struct stretch *stretch, LLVMValueRef value)
{
    return weft_map_get(&stretch->by_value, value);
}

/* Marks what the results from `first` to `end` need, and returns the most registers that this keeps busy. */
static unsigned plan_batch(struct stretch *stretch, const struct weft_list *results, unsigned first, unsigned end)
{
    for (unsigned i = 0; i < stretch->count; i++)
        stretch->steps[i].is_needed = false;
    for (unsigned i = first; i < end; i++) {
        struct step *result = results->items[i];
        result->is_needed = !result->is_placed;
        result->last_use = stretch->count;
    }
    unsigned live = 0, most = 0;
    for (unsigned i = stretch->count; i-- > 0;) {
        struct step *step = &stretch->steps[i];
        if (step->is_needed && step->last_use == stretch->count)
            live += registers_for(step->instruction);
    }
    for (unsigned i = stretch->count; i-- > 0;) {
        struct step *step = &stretch->steps[i];
        if (!step->is_needed)
            continue;
        most = live > most ? live : most;
        live -= registers_for(step->instruction);
        for (int j = 0; j < LLVMGetNumOperands(step->instruction); j++) {
            struct step *input = step_of(stretch, operand(step->instruction, j));
            if (!input || input->is_needed || (input->is_placed && !is_repeated(input->instruction)))
                continue;
            input->is_needed = true;
            input->last_use = i;
            live += registers_for(input->instruction);
        }
    }
    return most;
}

static void place_batch(struct stretch *stretch)
{
    for (unsigned i = 0; i < stretch->count; i++) {
        struct step *step = &stretch->steps[i];
        if (!step->is_needed)
            continue;
        step->copy = LLVMInstructionClone(step->instruction);
        for (int j = 0; j < LLVMGetNumOperands(step->copy); j++) {
            const struct step *input = step_of(stretch, operand(step->copy, j));
            if (input)
                LLVMSetOperand(step->copy, j, input->copy);
        }
        LLVMInsertIntoBuilder(ir.builder, step->copy);
        step->is_placed = true;
    }
}

/* Or the code generator would merge the loads again. */
static void build_partition(void)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ir.unit->context), nullptr, 0, false);
    static const char clobbers[] = "~{memory}";
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, clobbers, sizeof clobbers - 1, true, false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(ir.builder, type, nothing, nullptr, 0, "");
}

static struct weft_list find_results(struct stretch *stretch)
{
    struct weft_list results = {};
    for (unsigned i = 0; i < stretch->count; i++) {
        struct step *step = &stretch->steps[i];
        FOR_EACH_USE (use, step->instruction)
            step->is_result |= !step_of(stretch, LLVMGetUser(use));
        if (step->is_result)
            weft_list_add(&results, step);
    }
    return results;
}

static unsigned count_sums(const struct weft_list *results, unsigned first, unsigned end)
{
    unsigned count = 0;
    for (unsigned i = first; i < end; i++)
        count += registers_for(((struct step *)results->items[i])->instruction);
    return count;
}

static void sort_stretch(struct stretch *stretch, LLVMValueRef after)
{
    unsigned registers = ir.unit->cpu.vector_registers;
    struct weft_list results = find_results(stretch);
    unsigned sums = count_sums(&results, 0, results.count);
    if (results.count > MOST_RESULTS || sums < registers - 3 || stretch->count < 4 * sums ||
        plan_batch(stretch, &results, 0, results.count) <= registers)
        return;
    unsigned batch = registers / 2;
    build_before(after);
    for (unsigned first = 0, end = 0; first < results.count; first = end) {
        while (end < results.count &&
               (count_sums(&results, first, end) < batch || count_sums(&results, end, results.count) < SMALLEST_BATCH))
            end++;
        if (first)
            build_partition();
        plan_batch(stretch, &results, first, end);
        place_batch(stretch);
    }
    for (unsigned i = stretch->count; i-- > 0;) {
        const struct step *step = &stretch->steps[i];
        replace_instruction(step->instruction, step->copy ? step->copy : LLVMGetPoison(LLVMTypeOf(step->instruction)));
    }
}

static bool can_move(LLVMValueRef instruction)
{
    return kind_of(instruction) != LLVMVoidTypeKind &&
           (is_pure(instruction) || (opcode_of(instruction) == LLVMLoad && is_plain_access(instruction)));
}

static void sort_block(LLVMBasicBlockRef block)
{
    struct weft_list movable = {};
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (can_move(instruction)) {
            weft_list_add(&movable, instruction);
            continue;
        }
        if (movable.count >= 2 * ir.unit->cpu.vector_registers && movable.count <= LONGEST_STRETCH) {
            struct stretch stretch = {.steps = TEMPORARY(struct step, movable.count)};
            FOR_EACH (LLVMValueRef, value, movable) {
                stretch.steps[stretch.count].instruction = value;
                weft_map_set(&stretch.by_value, value, &stretch.steps[stretch.count++]);
            }
            sort_stretch(&stretch, instruction);
        }
        movable.count = 0;
    }
}

bool sort_chains(void)
{
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_BLOCK (block, function)
            if (effort() == WEFT_EFFORT_FULL)
                sort_block(block);
    return true;
}
