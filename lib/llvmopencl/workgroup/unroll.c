/* Chooses the loops that LLVM unrolls. Its own rules know nothing of lanes. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/loops.h"
#include "llvmopencl/workgroup/tiling.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* In instructions once unrolled. A private array whose every index is constant lives in registers. */
enum { SMALL_LOOP = 320, LOOP_OVER_ARRAY = 4000, WHOLE_KERNEL = 12000 };

struct summary {
    uint64_t size;
    bool indexes_array, has_barrier, stays_loop;
};

static void ask_for(const struct weft_loop *loop, const char *request, unsigned count)
{
    LLVMContextRef context = ir.unit->context;
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, request, strlen(request)),
                                LLVMValueAsMetadata(constant(ir.i32, count))};
    LLVMMetadataRef self = LLVMTemporaryMDNode(context, nullptr, 0);
    LLVMMetadataRef parts[] = {self, LLVMMDNodeInContext2(context, fields, count ? 2 : 1)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, parts, 2);
    LLVMMetadataReplaceAllUsesWith(self, node);
    set_metadata(LLVMGetBasicBlockTerminator(loop->latch->ref), "llvm.loop", LLVMMetadataAsValue(context, node));
}

static bool indexes_array(LLVMValueRef instruction)
{
    LLVMValueRef pointer = accessed_pointer(instruction);
    while (pointer && opcode_of(pointer) == LLVMGetElementPtr)
        pointer = operand(pointer, 0);
    return pointer && (opcode_of(pointer) == LLVMAlloca || (LLVMIsAPHINode(pointer) && !space_of(pointer)));
}

/* Each work-item reads a row of its own: several iterations together can load pieces of rows and transpose them. */
static unsigned row_walk_length(const struct weft_shapes *shapes, const struct weft_loop *loop)
{
    if (!is_innermost(shapes->flow, loop) || shapes->turns[loop->latch->index].diverges)
        return 0;
    FOR_EACH_INSTRUCTION (instruction, loop->header->ref) {
        if (!is_plain_access(instruction))
            continue;
        int64_t size = (int64_t)size_of(accessed_type(instruction));
        struct weft_shape shape = shape_of(shapes, accessed_pointer(instruction));
        struct weft_step step = step_in_loop(shapes->flow, loop, accessed_pointer(instruction));
        if ((shape.is_varying || llabs(shape.stride) > size) && step.kind == STEP_KNOWN && step.amount == size)
            return 4;
    }
    return 0;
}

static void plan_loop(const struct weft_shapes *shapes, const struct weft_loop *loop, unsigned iterations,
                      struct summary *summary, uint64_t *total, bool is_last_round)
{
    uint64_t size = summary->size * iterations;
    uint64_t limit = summary->indexes_array                        ? LOOP_OVER_ARRAY
                     : summary->stays_loop || summary->has_barrier ? 0
                                                                   : SMALL_LOOP;
    if (iterations && size <= limit && *total + size <= WHOLE_KERNEL) {
        ask_for(loop, "llvm.loop.unroll.full", 0);
        *total += size - summary->size;
        summary->size = size;
        return;
    }
    unsigned count = is_last_round && loop->header == loop->latch && summary->size < SMALL_LOOP / 4
                         ? row_walk_length(shapes, loop)
                         : 0;
    ask_for(loop, count ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable", count);
    summary->stays_loop = true;
    summary->indexes_array = false;
}

bool plan_unrolling(bool is_last_round)
{
    LLVMValueRef kernel = kernel_function();
    struct weft_flow *flow = read_flow(kernel);
    struct weft_list headers = {};
    for (unsigned i = 0; i < flow->count; i++)
        if (is_header(flow->blocks[i]))
            weft_list_add(&headers, flow->blocks[i]->ref);
    if (!headers.count)
        return false;
    unsigned *iterations = TEMPORARY(unsigned, headers.count);
    weft_llvm_count_iterations(kernel, (LLVMBasicBlockRef *)headers.items, iterations, headers.count);
    struct weft_shapes *shapes =
        find_shapes(kernel, flow, (struct weft_tile){single_vector().lanes, 1, 1, .may_guess = true, .is_whole = true});
    struct summary *summaries = TEMPORARY(struct summary, flow->count);
    uint64_t total = count_instructions(kernel);
    for (unsigned i = flow->count, loops_left = headers.count; i-- > 0;) {
        const struct weft_loop *loop = flow->blocks[i]->loop;
        if (!loop)
            continue;
        struct summary *summary = &summaries[loop->header->index];
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref) {
            summary->size +=
                !LLVMIsAPHINode(instruction) && !LLVMIsACastInst(instruction) && !LLVMIsATerminatorInst(instruction);
            summary->indexes_array |= indexes_array(instruction);
            summary->has_barrier |= is_barrier(instruction);
        }
        if (loop->header->index != i)
            continue;
        summary->indexes_array &= !summary->has_barrier;
        plan_loop(shapes, loop, iterations[--loops_left], summary, &total, is_last_round);
        struct summary *outer = &summaries[loop->parent ? loop->parent->header->index : 0];
        *outer = (struct summary){outer->size + summary->size, outer->indexes_array || summary->indexes_array,
                                  outer->has_barrier || summary->has_barrier, outer->stays_loop || summary->stays_loop};
    }
    return true;
}
