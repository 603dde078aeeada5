/* Each variant of each kernel is a shared object of its own, so variables that they share cannot live in any of them.
 * They live in one block that the driver owns. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/program/graph.h"
#include "llvmopencl/program/program.h"
#include "llvmopencl/spirv/spirv.h"

#include <llvm-c/Target.h>

#define BLOCK_FUNCTION "__weft_program_variables"

/* The mark of a variable that moves to the block, and of a constant that holds the address of one. */
enum { IN_BLOCK = 1 };

struct lowering {
    struct weft_unit *unit;
    struct weft_graph graph;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef i8, i64;
    LLVMValueRef *variables;
    size_t count;
};

static unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static bool is_data(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value) && space_of(value) != WEFT_SPACE_LOCAL &&
           !weft_has_prefix(weft_name_of(value), "llvm.");
}

static bool is_in_block(struct lowering *lowering, LLVMValueRef value)
{
    return weft_graph_node(&lowering->graph, value)->mark == IN_BLOCK;
}

static void move_to_block(struct lowering *lowering, LLVMValueRef value);

static void move_targets(struct lowering *lowering, LLVMValueRef constant)
{
    if (is_data(constant))
        move_to_block(lowering, constant);
    else if (!LLVMIsAGlobalValue(constant))
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            move_targets(lowering, LLVMGetOperand(constant, i));
}

/* A constant that points at a variable is known only at run time, so it moves too. One that a variable points at must
 * have one address for all kernels, so it does as well. */
static void move_to_block(struct lowering *lowering, LLVMValueRef value)
{
    if (is_in_block(lowering, value))
        return;
    weft_graph_node(&lowering->graph, value)->mark = IN_BLOCK;
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_data(user) || (LLVMIsAConstant(user) && !LLVMIsAGlobalValue(user)))
            move_to_block(lowering, user);
    }
    if (is_data(value))
        move_targets(lowering, LLVMGetInitializer(value));
}

static void find_variables(struct lowering *lowering)
{
    size_t global_count = 0;
    FOR_EACH_GLOBAL (global, lowering->unit->module) {
        global_count++;
        if (is_data(global) && space_of(global) == WEFT_SPACE_GLOBAL && !LLVMIsGlobalConstant(global))
            move_to_block(lowering, global);
    }
    lowering->variables = weft_allocate(global_count, sizeof *lowering->variables);
    FOR_EACH_GLOBAL (global, lowering->unit->module)
        if (is_in_block(lowering, global))
            lowering->variables[lowering->count++] = global;
}

static void start_initializer(struct lowering *lowering)
{
    if (LLVMGetInsertBlock(lowering->builder))
        return;
    struct weft_unit *unit = lowering->unit;
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context), nullptr, 0, false);
    LLVMValueRef kernel = LLVMAddFunction(unit->module, WEFT_INITIALIZER_KERNEL, type);
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMPositionBuilderAtEnd(lowering->builder, LLVMAppendBasicBlockInContext(unit->context, kernel, ""));
}

static void initialize(struct lowering *lowering, LLVMValueRef variable, uint64_t offset, LLVMValueRef value)
{
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    start_initializer(lowering);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    LLVMValueRef index = LLVMConstInt(lowering->i64, offset, false);
    LLVMValueRef address = LLVMConstInBoundsGEP2(lowering->i8, variable, &index, 1);
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind) {
        LLVMSetAlignment(LLVMBuildStore(lowering->builder, value, address), 1);
    } else if (is_in_block(lowering, value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++) {
            uint64_t step = kind == LLVMStructTypeKind
                                ? LLVMOffsetOfElement(lowering->layout, type, i)
                                : i * LLVMABISizeOfType(lowering->layout, LLVMGetElementType(type));
            initialize(lowering, variable, offset + step, LLVMGetOperand(value, i));
        }
    } else {
        LLVMValueRef copy = LLVMAddGlobalInAddressSpace(lowering->unit->module, type, "", WEFT_SPACE_CONSTANT);
        LLVMSetInitializer(copy, value);
        LLVMSetGlobalConstant(copy, true);
        LLVMSetLinkage(copy, LLVMPrivateLinkage);
        LLVMValueRef size = LLVMConstInt(lowering->i64, LLVMABISizeOfType(lowering->layout, type), false);
        LLVMBuildMemCpy(lowering->builder, address, 1, copy, 1, size);
    }
}

static LLVMValueRef build_call(LLVMBuilderRef builder, LLVMValueRef callee)
{
    LLVMSetFunctionCallConv(callee, LLVMSPIRFUNCCallConv);
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, nullptr, 0, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

/* C++ for OpenCL lists these in the order in which they are to run. */
static void call_constructors(struct lowering *lowering)
{
    LLVMValueRef list = LLVMGetNamedGlobal(lowering->unit->module, "llvm.global_ctors");
    if (!list)
        return;
    LLVMValueRef entries = LLVMGetInitializer(list);
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        start_initializer(lowering);
        build_call(lowering->builder, LLVMGetAggregateElement(LLVMGetOperand(entries, i), 1));
    }
    LLVMDeleteGlobal(list);
}

LLVMValueRef weft_declare_variable_block(struct weft_unit *unit)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, BLOCK_FUNCTION);
    if (function)
        return function;
    LLVMTypeRef type = LLVMFunctionType(LLVMPointerTypeInContext(unit->context, WEFT_SPACE_GLOBAL), nullptr, 0, false);
    function = LLVMAddFunction(unit->module, BLOCK_FUNCTION, type);
    /* For "memory", 0 means none. */
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(attributes[i], strlen(attributes[i]));
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(unit->context, kind, 0));
    }
    return function;
}

static LLVMValueRef build_address(struct lowering *lowering, LLVMValueRef user, LLVMValueRef variable, uint64_t offset)
{
    /* A phi's operand has to be ready before any of its predecessors ends. */
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
    LLVMBuilderRef builder = lowering->builder;
    LLVMPositionBuilderBefore(builder, LLVMIsAPHINode(user) ? LLVMGetFirstInstruction(entry) : user);
    LLVMValueRef block = build_call(builder, weft_declare_variable_block(lowering->unit));
    LLVMValueRef index = LLVMConstInt(lowering->i64, offset, false);
    LLVMValueRef address = LLVMBuildInBoundsGEP2(builder, lowering->i8, block, &index, 1, "");
    return LLVMBuildPointerCast(builder, address, LLVMTypeOf(variable), "");
}

static void replace_variable(struct lowering *lowering, LLVMValueRef variable, uint64_t offset)
{
    /* Changing an operand changes the list of uses. */
    size_t count = 0;
    FOR_EACH_USE (use, variable)
        count++;
    LLVMValueRef *users = weft_allocate(count, sizeof *users);
    count = 0;
    FOR_EACH_USE (use, variable)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            users[count++] = LLVMGetUser(use);
    for (size_t u = 0; u < count; u++) {
        LLVMValueRef address = nullptr;
        for (int i = 0; i < LLVMGetNumOperands(users[u]); i++) {
            if (LLVMGetOperand(users[u], i) != variable)
                continue;
            address = address ? address : build_address(lowering, users[u], variable, offset);
            LLVMSetOperand(users[u], i, address);
        }
    }
    free(users);
}

static void list_variable(struct weft_unit *unit, const char *list, LLVMMetadataRef *fields, unsigned count)
{
    LLVMAddNamedMetadataOperand(unit->module, list,
                                LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, fields, count)));
}

static void place_variables(struct lowering *lowering)
{
    struct weft_unit *unit = lowering->unit;
    uint64_t end = 0;
    for (size_t i = 0; i < lowering->count; i++) {
        LLVMValueRef variable = lowering->variables[i];
        uint64_t alignment = LLVMPreferredAlignmentOfGlobal(lowering->layout, variable);
        uint64_t offset = (end + alignment - 1) / alignment * alignment;
        uint64_t size = LLVMABISizeOfType(lowering->layout, LLVMGlobalGetValueType(variable));
        end = offset + size;
        replace_variable(lowering, variable, offset);
        const char *name = weft_spirv_host_name(variable);
        name = name ? name : weft_name_of(variable);
        LLVMMetadataRef fields[] = {
            LLVMMDStringInContext2(unit->context, name, strlen(name)),
            LLVMValueAsMetadata(LLVMConstInt(lowering->i64, offset, false)),
            LLVMValueAsMetadata(LLVMConstInt(lowering->i64, size, false)),
            LLVMValueAsMetadata(LLVMConstInt(lowering->i64, alignment, false)),
        };
        list_variable(unit, WEFT_VARIABLES_METADATA, fields, 4);
        if ((fields[0] = weft_metadata_of_global(variable, "dbg")))
            list_variable(unit, WEFT_DESCRIBED_VARIABLES_METADATA, fields, 2);
    }
}

bool weft_lower_variables(struct weft_unit *unit)
{
    struct lowering lowering = {
        .unit = unit,
        .layout = LLVMGetModuleDataLayout(unit->module),
        .builder = LLVMCreateBuilderInContext(unit->context),
        .i8 = LLVMInt8TypeInContext(unit->context),
        .i64 = LLVMInt64TypeInContext(unit->context),
    };
    find_variables(&lowering);
    for (size_t i = 0; i < lowering.count; i++)
        initialize(&lowering, lowering.variables[i], 0, LLVMGetInitializer(lowering.variables[i]));
    call_constructors(&lowering);
    if (LLVMGetInsertBlock(lowering.builder))
        LLVMBuildRetVoid(lowering.builder);

    weft_llvm_expand_constant_users(lowering.variables, lowering.count);
    place_variables(&lowering);
    for (size_t i = 0; i < lowering.count; i++) {
        LLVMReplaceAllUsesWith(lowering.variables[i], LLVMGetPoison(LLVMTypeOf(lowering.variables[i])));
        LLVMDeleteGlobal(lowering.variables[i]);
    }
    free(lowering.variables);
    weft_graph_free(&lowering.graph);
    LLVMDisposeBuilder(lowering.builder);
    return true;
}
