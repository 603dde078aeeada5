/* mark-objects: notes the program's own variables before the library joins it, and before any optimisation can blur
 * their edges. A function that calls one of the checker's is inlined whatever its size, as for any primitive. */
#include "llvmopencl/check/parts.h"

#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/program/program.h"

#include <string.h>

#define KEEP_FUNCTION "__weft_check_keep"
#define INLINE_FUNCTION "__weft_check_inline"
#define USERS_METADATA "weft.users"

static bool holds_pointers(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        if (holds_pointers(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return kind == LLVMPointerTypeKind || (kind == LLVMArrayTypeKind && holds_pointers(LLVMGetElementType(type)));
}

static bool is_address_taken(LLVMValueRef variable)
{
    FOR_EACH_USE (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_whole_access = accessed_pointer(user) == variable &&
                               size_of(accessed_type(user)) <= size_of(LLVMGetAllocatedType(variable));
        if (!is_whole_access && !starts_with(callee_name(user), "llvm.lifetime."))
            return true;
    }
    return false;
}

/* Left alone, SROA would drop an access that it can see to be outside the variable. One that holds pointers is left to
 * it all the same, since those can be traced only once they are out of memory. */
static void keep_private_variable(LLVMValueRef variable)
{
    if (!is_assumed(WEFT_CHECK_BOUNDS) || holds_pointers(LLVMGetAllocatedType(variable)) || !is_address_taken(variable))
        return;
    LLVMValueRef next = variable;
    while (opcode_of(next) == LLVMAlloca)
        next = LLVMGetNextInstruction(next);
    build_before(next);
    const char *name = name_of(variable);
    LLVMValueRef operands[] = {variable, make_name("private variable", name, strcspn(name, "."))};
    build_named_call(KEEP_FUNCTION, nullptr, false, operands, 2);
}

static void prepare_function(LLVMValueRef function)
{
    bool touches_memory = false;
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        /* For a debugger, pointers would be kept in memory, where they cannot be traced. */
        while (weft_llvm_take_declaration(instruction, &(struct weft_declaration){})) {
        }
        LLVMValueRef pointer = accessed_pointer(instruction);
        touches_memory |= pointer && opcode_of(pointer) != LLVMAlloca;
        for (unsigned i = 0; opcode_of(instruction) == LLVMCall && i < LLVMGetNumArgOperands(instruction); i++)
            touches_memory |=
                kind_of(operand(instruction, i)) == LLVMPointerTypeKind && !LLVMIsAAllocaInst(operand(instruction, i));
    }
    FOR_EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function))
        if (opcode_of(instruction) == LLVMAlloca)
            keep_private_variable(instruction);
    if (touches_memory) {
        build_before(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
        build_named_call(INLINE_FUNCTION, nullptr, false, nullptr, 0);
    }
}

static void mark_local_variable(LLVMValueRef variable)
{
    const char *name = name_of(variable), *dot = strchr(name, '.');
    name = dot ? dot + 1 : name; /* Clang puts the kernel's name in front. */
    struct place place = {constant(ir.i64, 0), constant(ir.i64, (int64_t)size_of(LLVMGlobalGetValueType(variable))),
                          make_name("local variable", name, strcspn(name, "."))};
    weft_llvm_expand_constant_users(&variable, 1);
    struct weft_map marks = {};
    struct weft_list users = users_of(variable);
    FOR_EACH (LLVMValueRef, user, users) {
        if (!LLVMIsAInstruction(user))
            continue;
        LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
        if (!weft_map_get(&marks, function)) {
            build_at_start(function);
            weft_map_set(&marks, function, build_object_mark(variable, place));
        }
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (operand(user, i) == variable)
                LLVMSetOperand(user, i, weft_map_get(&marks, function));
    }
}

/* lower-variables has made each use of one an offset from the block's address. */
static void mark_program_variables(void)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(ir.unit->module, WEFT_VARIABLES_METADATA);
    LLVMValueRef *variables = TEMPORARY(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(ir.unit->module, WEFT_VARIABLES_METADATA, variables);
    struct weft_map by_offset = {};
    for (unsigned i = 0; i < count; i++)
        weft_map_set(&by_offset, operand(variables[i], 1), variables[i]);
    struct weft_list calls = calls_of("__weft_program_variables");
    FOR_EACH (LLVMValueRef, call, calls) {
        LLVMValueRef address = LLVMGetFirstUse(call) ? LLVMGetUser(LLVMGetFirstUse(call)) : call;
        LLVMValueRef variable =
            opcode_of(address) == LLVMGetElementPtr ? weft_map_get(&by_offset, operand(address, 1)) : nullptr;
        if (!variable)
            continue;
        unsigned length;
        const char *name = LLVMGetMDString(operand(variable, 0), &length);
        build_after(address);
        LLVMValueRef mark =
            build_object_mark(address, (struct place){constant(ir.i64, 0), operand(variable, 2),
                                                      make_name("program-scope variable", name, length)});
        LLVMReplaceAllUsesWith(address, mark);
        LLVMSetOperand(mark, MARK_POINTER, address);
    }
}

static unsigned users_kind(void)
{
    return LLVMGetMDKindIDInContext(ir.unit->context, USERS_METADATA, strlen(USERS_METADATA));
}

static bool mark_objects(void)
{
    struct weft_list globals = {};
    FOR_EACH_GLOBAL (global, ir.unit->module)
        weft_list_add(&globals, global);
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (!LLVMIsDeclaration(function))
            prepare_function(function);
    FOR_EACH (LLVMValueRef, global, globals)
        if (space_of(global) == WEFT_SPACE_LOCAL)
            mark_local_variable(global);
        else
            LLVMGlobalSetMetadata(global, users_kind(), LLVMMDNodeInContext2(ir.unit->context, nullptr, 0));
    mark_program_variables();
    return true;
}

bool weft_mark_objects(struct weft_unit *unit)
{
    return !(unit->spec.assumptions & WEFT_ANY_CHECK) || weft_run_on_workbench(unit, mark_objects);
}

bool is_users_constant(LLVMValueRef value)
{
    return LLVMIsAGlobalVariable(value) && weft_metadata_of_global(value, USERS_METADATA);
}

struct weft_map release_private_variables(void)
{
    struct weft_map names = {};
    struct weft_list keeps = calls_of(KEEP_FUNCTION), inlines = calls_of(INLINE_FUNCTION);
    FOR_EACH (LLVMValueRef, call, keeps) {
        weft_map_set(&names, operand(call, 0), operand(call, 1));
        LLVMInstructionEraseFromParent(call);
    }
    FOR_EACH (LLVMValueRef, call, inlines)
        LLVMInstructionEraseFromParent(call);
    return names;
}
