#include "llvmopencl/workgroup/caches.h"

#include "llvmopencl/workgroup/aliases.h"
#include "llvmopencl/workgroup/loops.h"

enum { CACHE_LINE = 64, LARGER_THAN_CACHE = 24 << 20, SHORTEST_STREAM = 1024, STEPS_AHEAD = 6 };

bool should_stream(const struct weft_shapes *shapes, LLVMValueRef store, uint64_t size)
{
    const uint32_t range[] = {range_extent(0), range_extent(1), range_extent(2)};
    if (!shapes->tile.is_whole || get_fact(FACT_ID_SPACE) != IDS_IN_RANGE || !ir.unit->cpu.has_masked_memory ||
        space_of(accessed_pointer(store)) != WEFT_SPACE_GLOBAL ||
        (double)range[0] * range[1] * range[2] * size < LARGER_THAN_CACHE ||
        range[dimension_of(0)] * size < SHORTEST_STREAM || block_of(shapes->flow, store)->loop ||
        shapes->turns[block_of(shapes->flow, store)->index].waiting.count)
        return false;
    FOR_EACH_INSTRUCTION_IN (other, LLVMGetBasicBlockParent(LLVMGetInstructionParent(store))) {
        if (is_pure(other) || LLVMIsAPHINode(other) || LLVMIsATerminatorInst(other))
            continue;
        /* Streaming stores are not ordered by the fences that atomics use. */
        if (!is_plain_access(other) || (opcode_of(other) == LLVMLoad && may_alias(other, store)))
            return false;
    }
    return true;
}

static LLVMValueRef build_marked_store(LLVMValueRef model, LLVMValueRef data, LLVMValueRef address)
{
    LLVMValueRef store = build_store(data, address);
    LLVMSetAlignment(store, 1);
    copy_alias_marks(model, store);
    return store;
}

void build_streaming_store(LLVMValueRef model, LLVMValueRef data, LLVMValueRef address)
{
    unsigned alignment = ir.unit->cpu.vector_bits / 8;
    LLVMBasicBlockRef aligned = new_block(""), unaligned = new_block(""), after = new_block("");
    LLVMValueRef excess =
        build_binary(LLVMAnd, LLVMBuildPtrToInt(ir.builder, address, ir.i64, ""), constant(ir.i64, alignment - 1));
    build_likely_branch(LLVMBuildIsNull(ir.builder, excess, ""), aligned, unaligned);
    build_at_end(aligned);
    LLVMValueRef store = build_marked_store(model, data, address);
    LLVMMetadataRef one = LLVMValueAsMetadata(constant(ir.i32, 1));
    LLVMSetAlignment(store, alignment);
    set_metadata(store, "nontemporal",
                 LLVMMetadataAsValue(ir.unit->context, LLVMMDNodeInContext2(ir.unit->context, &one, 1)));
    LLVMBuildBr(ir.builder, after);
    build_at_end(unaligned);
    /* Or LLVM would merge the two stores. */
    LLVMSetVolatile(build_marked_store(model, data, address), true);
    LLVMBuildBr(ir.builder, after);
    build_at_end(after);
    set_fact(FACT_STREAMS, true);
}

void build_prefetch(const struct weft_widener *w, LLVMValueRef access, struct weft_addresses row)
{
    const struct weft_flow *flow = w->shapes->flow;
    struct weft_step step = step_in_loop(flow, block_of(flow, access)->loop, accessed_pointer(access));
    LLVMValueRef distance = constant(ir.i64, step.amount);
    if (step.kind == STEP_STEADY) {
        LLVMValueRef here = LLVMBuildPtrToInt(ir.builder, row.base, ir.i64, ""), last = build_variable(ir.i64);
        distance = build_binary(LLVMSub, here, LLVMBuildFreeze(ir.builder, read_variable(last), ""));
        build_store(here, last);
    }
    LLVMValueRef ahead = build_offset(row.base, build_binary(LLVMMul, distance, constant(ir.i64, STEPS_AHEAD)));
    LLVMTypeRef type = LLVMTypeOf(ahead);
    for (int64_t offset = 0; offset < row.stride * tile_width(w->tile); offset += CACHE_LINE) {
        LLVMValueRef for_reading = constant(ir.i32, 0), nearest_cache = constant(ir.i32, 3),
                     of_data = constant(ir.i32, 1);
        build_intrinsic("llvm.prefetch", &type, 1,
                        (LLVMValueRef[]){build_constant_offset(ahead, offset), for_reading, nearest_cache, of_data}, 4);
    }
}
