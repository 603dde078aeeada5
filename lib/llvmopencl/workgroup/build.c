#include "llvmopencl/workgroup/build.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct weft_workbench ir;

bool weft_run_on_workbench(struct weft_unit *unit, bool (*pass)(void))
{
    LLVMContextRef context = unit->context;
    ir = (struct weft_workbench){
        .unit = unit,
        .builder = LLVMCreateBuilderInContext(context),
        .layout = LLVMGetModuleDataLayout(unit->module),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, WEFT_SPACE_PRIVATE),
    };
    bool succeeded = pass();
    LLVMDisposeBuilder(ir.builder);
    weft_free_temporaries();
    return succeeded;
}

bool is_scalar_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind: return true;
    default: return false;
    }
}

bool is_constant_int(LLVMValueRef value, int64_t *result)
{
    if (!LLVMIsAConstantInt(value) || kind_of(value) != LLVMIntegerTypeKind || bits_of(value) > 64)
        return false;
    *result = LLVMConstIntGetSExtValue(value);
    return true;
}

const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

const char *callee_name(LLVMValueRef value)
{
    return opcode_of(value) == LLVMCall ? name_of(LLVMGetCalledValue(value)) : "";
}

bool is_conditional_branch(LLVMValueRef instruction)
{
    return opcode_of(instruction) == LLVMBr && LLVMIsConditional(instruction);
}

LLVMValueRef accessed_pointer(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return operand(instruction, 0);
    case LLVMStore: return operand(instruction, 1);
    default: return nullptr;
    }
}

LLVMTypeRef accessed_type(LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    return LLVMTypeOf(opcode == LLVMLoad ? instruction : operand(instruction, opcode != LLVMStore));
}

unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

bool is_plain_access(LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    return (opcode == LLVMLoad || opcode == LLVMStore) && !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

static LLVMAttributeRef find_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static bool is_pure_function(LLVMValueRef function)
{
    if (!LLVMIsAFunction(function) || has_attribute(function, LLVMAttributeFunctionIndex, "convergent"))
        return starts_with(name_of(function), "__weft_lanewise_");
    LLVMAttributeRef memory = find_attribute(function, LLVMAttributeFunctionIndex, "memory");
    return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

bool is_pure(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMCall: return is_pure_function(LLVMGetCalledValue(instruction));
    case LLVMLoad: return get_metadata(instruction, "invariant.load");
    case LLVMAlloca:
    case LLVMFence:
    case LLVMPHI:
    case LLVMVAArg: return false;
    default: return !accessed_pointer(instruction) && !LLVMIsATerminatorInst(instruction);
    }
}

bool is_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != block)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

struct weft_list users_of(LLVMValueRef value)
{
    struct weft_list users = {};
    struct weft_map seen = {};
    FOR_EACH_USE (use, value)
        if (weft_map_mark(&seen, LLVMGetUser(use)))
            weft_list_add(&users, LLVMGetUser(use));
    return users;
}

unsigned count_instructions(LLVMValueRef function)
{
    unsigned count = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        count++;
    return count;
}

unsigned read_terms(LLVMValueRef gep, struct weft_term **terms, int64_t *offset)
{
    unsigned count = 0, operands = LLVMGetNumOperands(gep);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    *terms = TEMPORARY(struct weft_term, operands);
    for (unsigned i = 1; i < operands; i++) {
        int64_t index = 0;
        bool is_constant = is_constant_int(operand(gep, i), &index);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += (int64_t)LLVMOffsetOfElement(ir.layout, type, index);
            type = LLVMStructGetTypeAtIndex(type, index);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (is_constant)
            *offset = (int64_t)((uint64_t)*offset + (uint64_t)index * size_of(type));
        else
            (*terms)[count++] = (struct weft_term){operand(gep, i), (int64_t)size_of(type)};
    }
    return count;
}

bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return find_attribute(function, index, name);
}

void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(ir.unit->context, kind, value));
}

void remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (LLVMIsACallInst(function))
        LLVMRemoveCallSiteEnumAttribute(function, index, kind);
    else
        LLVMRemoveEnumAttributeAtIndex(function, index, kind);
}

LLVMValueRef get_metadata(LLVMValueRef instruction, const char *kind)
{
    return LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(ir.unit->context, kind, strlen(kind)));
}

void set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node)
{
    LLVMContextRef context = ir.unit->context;
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind, strlen(kind)),
                    node ? node : LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, nullptr, 0)));
}

static LLVMValueRef without_overflow(LLVMValueRef result)
{
    if (LLVMIsAInstruction(result)) {
        LLVMSetNSW(result, true);
        LLVMSetNUW(result, true);
    }
    return result;
}

LLVMValueRef build_exact_add(LLVMValueRef a, LLVMValueRef b)
{
    if (LLVMIsNull(a) || LLVMIsNull(b))
        return LLVMIsNull(a) ? b : a;
    return without_overflow(build_binary(LLVMAdd, a, b));
}

LLVMValueRef build_exact_multiply(LLVMValueRef a, LLVMValueRef b)
{
    if (LLVMIsNull(a) || b == constant_like(b, 1))
        return a;
    return without_overflow(build_binary(LLVMMul, a, b));
}

LLVMValueRef build_offset(LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMIsNull(bytes) ? pointer : LLVMBuildGEP2(ir.builder, ir.i8, pointer, &bytes, 1, "");
}

LLVMValueRef build_constant_offset(LLVMValueRef pointer, int64_t bytes)
{
    return build_offset(pointer, constant(ir.i64, bytes));
}

LLVMValueRef build_invariant_load(LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
    LLVMValueRef load = build_load(type, build_constant_offset(base, (int64_t)offset));
    set_metadata(load, "invariant.load", nullptr);
    return load;
}

LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef call = LLVMBuildCall2(ir.builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef *overloads, unsigned overload_count, LLVMValueRef *arguments,
                             unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(LLVMGetIntrinsicDeclaration(ir.unit->module, id, overloads, overload_count), arguments, count);
}

LLVMValueRef build_simple_intrinsic(const char *name, LLVMValueRef a, LLVMValueRef b)
{
    LLVMTypeRef type = LLVMTypeOf(a);
    return build_intrinsic(name, &type, 1, (LLVMValueRef[]){a, b}, b ? 2 : 1);
}

LLVMValueRef build_variable(LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir.unit->context);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function());
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef read_variable(LLVMValueRef variable)
{
    return build_load(LLVMGetAllocatedType(variable), variable);
}

LLVMValueRef build_phi(LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b, LLVMBasicBlockRef from_b)
{
    LLVMValueRef phi = LLVMBuildPhi(ir.builder, LLVMTypeOf(a), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){a, b}, (LLVMBasicBlockRef[]){from_a, from_b}, b ? 2 : 1);
    return phi;
}

void build_likely_branch(LLVMValueRef condition, LLVMBasicBlockRef usual, LLVMBasicBlockRef rare)
{
    LLVMContextRef context = ir.unit->context;
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, "branch_weights", strlen("branch_weights")),
                                 LLVMValueAsMetadata(constant(ir.i32, 200)), LLVMValueAsMetadata(constant(ir.i32, 1))};
    set_metadata(LLVMBuildCondBr(ir.builder, condition, usual, rare), "prof",
                 LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, 3)));
}

LLVMValueRef build_clone(LLVMValueRef instruction)
{
    LLVMValueRef clone = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(ir.builder, clone);
    return clone;
}

LLVMBasicBlockRef current_block(void)
{
    return LLVMGetInsertBlock(ir.builder);
}

LLVMValueRef current_function(void)
{
    return LLVMGetBasicBlockParent(current_block());
}

LLVMBasicBlockRef new_block(const char *name)
{
    return LLVMAppendBasicBlockInContext(ir.unit->context, current_function(), name);
}

void build_at_end(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ir.builder, block);
}

void build_before(LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(ir.builder, instruction);
    LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(instruction));
}

void build_at_start(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    if (!entry)
        entry = LLVMAppendBasicBlockInContext(ir.unit->context, function, "entry");
    LLVMPositionBuilder(ir.builder, entry, LLVMGetFirstInstruction(entry));
    LLVMSetCurrentDebugLocation2(ir.builder, nullptr);
}

/* The head moves and the tail stays, so that no phi has to learn of a new predecessor. */
LLVMBasicBlockRef split_before(LLVMValueRef instruction)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir.unit->context, tail, "");
    struct weft_list branches = users_of(LLVMBasicBlockAsValue(tail));
    FOR_EACH (LLVMValueRef, branch, branches)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (LLVMGetSuccessor(branch, i) == tail)
                LLVMSetSuccessor(branch, i, head);
    build_at_end(head);
    LLVMSetCurrentDebugLocation2(ir.builder, nullptr);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilderWithName(ir.builder, first, name_of(first));
    }
    LLVMBuildBr(ir.builder, tail);
    return head;
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

struct weft_counted_loop begin_loop(LLVMValueRef first, LLVMValueRef end, LLVMValueRef step)
{
    LLVMBasicBlockRef before = current_block(), body = new_block("loop");
    LLVMBuildBr(ir.builder, body);
    build_at_end(body);
    return (struct weft_counted_loop){build_phi(first, before, nullptr, nullptr), end, step};
}

void end_loop(struct weft_counted_loop loop)
{
    LLVMValueRef next = build_exact_add(loop.index, loop.step);
    LLVMBasicBlockRef latch = current_block(), after = new_block("");
    LLVMAddIncoming(loop.index, &next, &latch, 1);
    LLVMBuildCondBr(ir.builder, build_compare(LLVMIntSLT, next, loop.end), LLVMGetInstructionParent(loop.index), after);
    build_at_end(after);
}
