/* A tally is a direct-mapped table in a thread's scratch memory, of global addresses and what is still to be added to
 * each. Histograms and other scattered sums then fight over a cache line once for each box, not for each work-item. */
#include "llvmopencl/workgroup/deferral.h"
#include "llvmopencl/workgroup/widener.h"

#define TALLY_MARK "weft.tally"

/* Arrays of addresses, shares, and the slots in use, and then the number of those. */
enum { SLOTS = 4096, SHARES = 8 * SLOTS, USED = SHARES + 8 * SLOTS, USED_COUNT = USED + 4 * SLOTS };

static LLVMValueRef build_field(uint64_t offset, LLVMTypeRef type, LLVMValueRef index)
{
    return LLVMBuildGEP2(ir.builder, type, build_constant_offset(parameter(PARAMETER_SCRATCH), (int64_t)offset), &index,
                         index != nullptr, "");
}

static void pay_out(LLVMValueRef model, LLVMValueRef address, LLVMValueRef share)
{
    LLVMBuildAtomicRMW(ir.builder, LLVMGetAtomicRMWBinOp(model),
                       LLVMBuildIntToPtr(ir.builder, address, LLVMTypeOf(operand(model, 0)), ""), share,
                       LLVMAtomicOrderingMonotonic, false);
}

uint64_t add_tally(LLVMValueRef model)
{
    uint64_t tally = reserve_scratch(USED_COUNT + 4);
    LLVMValueRef zero = constant(ir.i32, 0);
    build_at_end_of(BEFORE_BOX_FUNCTION);
    struct weft_counted_loop loop = begin_loop(zero, constant(ir.i32, SHARES / 64), constant(ir.i32, 1));
    LLVMTypeRef line = LLVMVectorType(ir.i64, 8);
    build_store(LLVMConstNull(line), build_field(tally, line, loop.index));
    end_loop(loop);
    build_store(zero, build_field(tally + USED_COUNT, ir.i32, nullptr));
    LLVMBuildRetVoid(ir.builder);

    build_at_end_of(AFTER_BOX_FUNCTION);
    LLVMValueRef count = build_load(ir.i32, build_field(tally + USED_COUNT, ir.i32, nullptr));
    LLVMBasicBlockRef some = new_block(""), after = new_block("");
    LLVMBuildCondBr(ir.builder, build_compare(LLVMIntEQ, count, zero), after, some);
    build_at_end(some);
    loop = begin_loop(zero, count, constant(ir.i32, 1));
    LLVMValueRef slot = build_load(ir.i32, build_field(tally + USED, ir.i32, loop.index));
    pay_out(model, build_load(ir.i64, build_field(tally, ir.i64, slot)),
            build_load(LLVMTypeOf(model), build_field(tally + SHARES, LLVMTypeOf(model), slot)));
    end_loop(loop);
    LLVMBuildBr(ir.builder, after);
    LLVMMoveBasicBlockAfter(after, current_block());
    build_at_end(after);
    LLVMBuildRetVoid(ir.builder);
    return tally;
}

void assign_to_tally(LLVMValueRef atomic, uint64_t tally)
{
    LLVMMetadataRef offset = LLVMValueAsMetadata(constant(ir.i64, (int64_t)tally));
    set_metadata(atomic, TALLY_MARK,
                 LLVMMetadataAsValue(ir.unit->context, LLVMMDNodeInContext2(ir.unit->context, &offset, 1)));
}

/* The first address to want a slot keeps it. The others are updated at once. */
static void use_tally(LLVMValueRef atomic)
{
    uint64_t tally = LLVMConstIntGetZExtValue(operand(get_metadata(atomic, TALLY_MARK), 0));
    LLVMTypeRef type = LLVMTypeOf(atomic);
    LLVMAtomicRMWBinOp fold = LLVMGetAtomicRMWBinOp(atomic);
    LLVMBasicBlockRef head = split_before(atomic), after = LLVMGetInstructionParent(atomic);
    LLVMBasicBlockRef own = new_block(""), other = new_block(""), vacant = new_block(""), taken = new_block("");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(head);
    LLVMValueRef address = LLVMBuildPtrToInt(ir.builder, operand(atomic, 0), ir.i64, ""), given = operand(atomic, 1);
    LLVMValueRef element = build_binary(LLVMLShr, address, constant(ir.i64, __builtin_ctzll(size_of(type))));
    LLVMValueRef slot = build_binary(LLVMAnd, element, constant(ir.i64, SLOTS - 1));
    LLVMValueRef owner = build_load(ir.i64, build_field(tally, ir.i64, slot));
    LLVMValueRef share = build_field(tally + SHARES, type, slot);
    LLVMBuildCondBr(ir.builder, build_compare(LLVMIntEQ, owner, address), own, other);

    build_at_end(own);
    build_store(
        build_fold(fold == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : fold, build_load(type, share), given),
        share);
    LLVMBuildBr(ir.builder, after);

    build_at_end(other);
    LLVMBuildCondBr(ir.builder, LLVMBuildIsNull(ir.builder, owner, ""), vacant, taken);
    build_at_end(taken);
    pay_out(atomic, address, given);
    LLVMBuildBr(ir.builder, after);

    build_at_end(vacant);
    LLVMValueRef counter = build_field(tally + USED_COUNT, ir.i32, nullptr), count = build_load(ir.i32, counter);
    build_store(build_resize(slot, ir.i32, false), build_field(tally + USED, ir.i32, count));
    build_store(build_exact_add(count, constant(ir.i32, 1)), counter);
    build_store(address, build_field(tally, ir.i64, slot));
    build_store(given, share);
    LLVMBuildBr(ir.builder, after);
    replace_instruction(atomic, LLVMGetPoison(type));
}

bool use_tallies(void)
{
    struct weft_list atomics = {};
    FOR_EACH_FUNCTION (function, ir.unit->module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (opcode_of(instruction) == LLVMAtomicRMW && get_metadata(instruction, TALLY_MARK))
                weft_list_add(&atomics, instruction);
    FOR_EACH (LLVMValueRef, atomic, atomics)
        use_tally(atomic);
    return true;
}
