/* split-vectors: leaves the vectoriser one number for each value of a work-item. Vector types become their components,
 * copies of known size become loads and stores, and hints that it has no use for go. */
#include "llvmopencl/workgroup/kernel.h"

#include <string.h>

static unsigned alignment_of_argument(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef attribute =
        LLVMGetCallSiteEnumAttribute(call, index + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    /* guard-arithmetic leaves no alignment on other pointers, and needs none. */
    if (space_of(operand(call, index)) != WEFT_SPACE_PRIVATE)
        return 4;
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static void move_piece(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef index)
{
    LLVMValueRef value = operand(call, 1);
    if (LLVMIsAMemSetInst(call))
        value = build_binary(LLVMMul, build_resize(value, type, false), constant(type, 0x01010101));
    else
        value = build_load(type, LLVMBuildInBoundsGEP2(ir.builder, type, value, &index, 1, ""));
    build_store(value, LLVMBuildInBoundsGEP2(ir.builder, type, operand(call, 0), &index, 1, ""));
}

static void expand_copy(LLVMValueRef call)
{
    enum { MAX_UNROLLED = 32 };
    int64_t size;
    if (!is_constant_int(operand(call, 2), &size) || LLVMIsAMemMoveInst(call))
        return;
    uint64_t alignments = size | 4 | alignment_of_argument(call, 0);
    if (!LLVMIsAMemSetInst(call))
        alignments |= alignment_of_argument(call, 1);
    int64_t piece = (int64_t)(alignments & -alignments), count = size / piece;
    LLVMTypeRef type = LLVMIntTypeInContext(ir.unit->context, 8 * piece);
    build_before(call);
    if (count <= MAX_UNROLLED) {
        for (int64_t i = 0; i < count; i++)
            move_piece(call, type, constant(ir.i64, i));
    } else {
        LLVMBasicBlockRef head = split_before(call);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
        build_before(call); /* For its line. */
        LLVMPositionBuilderAtEnd(ir.builder, head);
        struct weft_counted_loop loop = begin_loop(constant(ir.i64, 0), constant(ir.i64, count), constant(ir.i64, 1));
        move_piece(call, type, loop.index);
        end_loop(loop);
        LLVMBuildBr(ir.builder, LLVMGetInstructionParent(call));
    }
    LLVMInstructionEraseFromParent(call);
}

static bool is_hint(LLVMValueRef instruction)
{
    static const char *const prefixes[] = {"llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias.",
                                           "llvm.prefetch", "llvm.invariant.end"};
    const char *name = callee_name(instruction);
    for (size_t i = 0; *name && i < sizeof prefixes / sizeof *prefixes; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void remove_hints(void)
{
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_hint(instruction))
            LLVMInstructionEraseFromParent(instruction);
}

bool expand_memory_intrinsics(void)
{
    remove_hints();
    struct weft_list copies = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (LLVMIsAMemIntrinsic(instruction))
            weft_list_add(&copies, instruction);
    FOR_EACH (LLVMValueRef, call, copies)
        expand_copy(call);
    return true;
}

static unsigned component_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef component_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static LLVMTypeRef integer_like(LLVMTypeRef type)
{
    return LLVMIntTypeInContext(ir.unit->context, LLVMSizeOfTypeInBits(ir.layout, type));
}

/* The bits of `source` from `first`, as many as fit `type`. */
static LLVMValueRef build_bit_field(LLVMValueRef source, unsigned first, LLVMTypeRef type)
{
    LLVMTypeRef from = integer_like(component_type(LLVMTypeOf(source))), to = integer_like(type);
    unsigned from_bits = LLVMGetIntTypeWidth(from), to_bits = LLVMGetIntTypeWidth(to);
    LLVMValueRef field = nullptr;
    for (unsigned i = first / from_bits; i * from_bits < first + to_bits; i++) {
        LLVMValueRef part = kind_of(source) == LLVMVectorTypeKind
                                ? LLVMBuildExtractElement(ir.builder, source, constant(ir.i32, i), "")
                                : source;
        part = LLVMBuildBitCast(ir.builder, part, from, "");
        if (i * from_bits < first)
            part = build_binary(LLVMLShr, part, constant(from, first - i * from_bits));
        part = build_resize(part, to, false);
        if (i * from_bits > first)
            part = build_binary(LLVMShl, part, constant(to, i * from_bits - first));
        field = field ? build_binary(LLVMOr, field, part) : part;
    }
    return LLVMBuildBitCast(ir.builder, field, type, "");
}

/* LLVM's scalarizer leaves casts that change the number of components. */
static void split_cast(LLVMValueRef cast)
{
    LLVMTypeRef type = LLVMTypeOf(cast), component = component_type(type);
    LLVMValueRef source = operand(cast, 0), result = LLVMGetPoison(type);
    if (component_count(type) == component_count(LLVMTypeOf(source)))
        return;
    build_before(cast);
    for (unsigned i = 0; i < component_count(type); i++) {
        LLVMValueRef field = build_bit_field(source, i * LLVMSizeOfTypeInBits(ir.layout, component), component);
        result = component == type ? field : LLVMBuildInsertElement(ir.builder, result, field, constant(ir.i32, i), "");
    }
    replace_instruction(cast, result);
}

/* Splitting vectors that fill a register gains only the overlap of their components' latencies. In a long kernel that
 * does not pay for code several times as long. */
static bool is_better_whole(void)
{
    enum { QUICK_LIMIT = 2000, FULL_LIMIT = 10000 };
    unsigned components = 0, in_full_registers = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        unsigned count = opcode_of(instruction) == LLVMInsertElement ? 1 : component_count(type);
        components += count;
        if (count > 1 && LLVMSizeOfTypeInBits(ir.layout, type) >= ir.unit->cpu.vector_bits)
            in_full_registers += count;
    }
    return components > (effort() == WEFT_EFFORT_FULL ? FULL_LIMIT : QUICK_LIMIT) &&
           in_full_registers >= 0.85 * components && !get_fact(FACT_SUB_GROUP_SIZE);
}

static bool has_lone_items(void)
{
    enum { FEWEST_LANES = 4 };
    double count = (double)tiled_extent(0) * tiled_extent(1) * tiled_extent(2);
    return count && count < FEWEST_LANES && !get_fact(FACT_SUB_GROUP_SIZE) && !is_long_kernel();
}

bool split_vectors(void)
{
    if (effort() == WEFT_EFFORT_SCALAR)
        return true;
    if (has_lone_items()) {
        weft_unit_remark(ir.unit, nullptr, "runs one work-item at a time: a group or range this small fills no vector");
        set_fact(FACT_SERIAL, true);
        return true;
    }
    if (is_better_whole()) {
        weft_unit_remark(ir.unit, nullptr, "runs one work-item at a time, since its own vectors fill the registers");
        set_fact(FACT_SERIAL, true);
        return true;
    }
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (opcode_of(instruction) == LLVMBitCast)
            split_cast(instruction);
    /* The functions that stay calls keep their vectors. */
    return weft_unit_run_llvm_on(ir.unit, kernel_function(), "scalarizer<load-store>,instsimplify,early-cse");
}
