/* Debug information, carried through passes that know nothing of it.
 *
 * Those passes copy instructions but not debug records, and may move a variable to a place of its own for each
 * work-item. So each variable is kept in memory, and its declaration travels as a call that takes its address. At the
 * end such a call stores the address in a stack slot, where the debugger is told to look for it. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/program/program.h"

#include <llvm-c/DebugInfo.h>
#include <uthash.h>

#define MARKER "weft.variable"

enum { DW_OP_DEREF = 0x06, DW_OP_PLUS_UCONST = 0x23 };
enum { VARIABLE_SCOPE, VARIABLE_NAME, VARIABLE_FILE, VARIABLE_TYPE }; /* Operands of a variable's description. */

static bool keeps_variables(const struct weft_unit *unit)
{
    return unit->kernel && unit->kernel->flags & WEFT_BUILD_DEBUG && unit->kernel->flags & WEFT_BUILD_OPT_DISABLE &&
           !(unit->spec.assumptions & WEFT_ANY_CHECK);
}

static unsigned marker_kind(const struct weft_unit *unit)
{
    return LLVMGetMDKindIDInContext(unit->context, MARKER, strlen(MARKER));
}

static bool calls(LLVMValueRef instruction, const char *prefix)
{
    return LLVMIsACallInst(instruction) && weft_has_prefix(weft_name_of(LLVMGetCalledValue(instruction)), prefix);
}

static void pin(LLVMValueRef pointer)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer))
            LLVMSetVolatile(user, true);
        else if (LLVMIsAGetElementPtrInst(user))
            pin(user);
    }
}

static void build_marker(struct weft_unit *unit, LLVMBuilderRef builder, struct weft_declaration declared)
{
    LLVMValueRef marker = LLVMGetNamedFunction(unit->module, MARKER);
    LLVMSetCurrentDebugLocation2(builder, declared.location);
    LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(marker), marker, &declared.address, 1, "");
    LLVMSetMetadata(call, marker_kind(unit), LLVMMetadataAsValue(unit->context, declared.variable));
}

static void mark_variables(struct weft_unit *unit, LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef marker)
{
    if (weft_has_prefix(weft_name_of(function), WEFT_KERNEL_BODY_PREFIX) && LLVMGetSubprogram(function))
        weft_llvm_rename_subprogram(LLVMGetSubprogram(function),
                                    weft_name_of(function) + strlen(WEFT_KERNEL_BODY_PREFIX));
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        for (struct weft_declaration found; weft_llvm_take_declaration(instruction, &found);) {
            /* A kernel only passes its arguments on to its body, which declares them again. */
            if (!found.address || LLVMTypeOf(found.address) != LLVMTypeOf(LLVMGetParam(marker, 0)) ||
                strcmp(weft_name_of(function), unit->kernel->name) == 0)
                continue;
            pin(found.address);
            LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, instruction);
            build_marker(unit, builder, found);
        }
        if (calls(instruction, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(instruction);
    }
}

/* Clang describes a local variable as a static one, but each thread has its own, so it is declared again. */
static void mark_local_variable(struct weft_unit *unit, LLVMBuilderRef builder, LLVMDIBuilderRef describer,
                                LLVMValueRef global, LLVMMetadataRef description)
{
    LLVMMetadataRef old = LLVMDIGlobalVariableExpressionGetVariable(description), scope = LLVMDIVariableGetScope(old);
    LLVMValueRef node = LLVMMetadataAsValue(unit->context, old), owner = nullptr;
    FOR_EACH_FUNCTION (function, unit->module)
        owner = LLVMGetSubprogram(function) == scope ? function : owner;
    if (!owner)
        return;
    unsigned length, line = LLVMDIVariableGetLine(old);
    const char *name = LLVMGetMDString(LLVMGetOperand(node, VARIABLE_NAME), &length);
    LLVMMetadataRef variable = LLVMDIBuilderCreateAutoVariable(
        describer, scope, name, length, LLVMDIVariableGetFile(old), line,
        LLVMValueAsMetadata(LLVMGetOperand(node, VARIABLE_TYPE)), false, LLVMDIFlagZero, 0);
    LLVMReplaceMDNodeOperandWith(node, VARIABLE_NAME, nullptr);
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(owner));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(builder, first);
    build_marker(unit, builder,
                 (struct weft_declaration){
                     LLVMConstAddrSpaceCast(global, LLVMPointerTypeInContext(unit->context, WEFT_SPACE_PRIVATE)),
                     variable, LLVMDIBuilderCreateDebugLocation(unit->context, line, 0, scope, nullptr)});
}

static void locate_global(struct weft_unit *unit, LLVMValueRef global, LLVMMetadataRef description,
                          LLVMMetadataRef expression)
{
    enum { EXPRESSION_OPERAND = 1 };
    LLVMValueRef node = LLVMMetadataAsValue(unit->context, description);
    LLVMReplaceMDNodeOperandWith(node, EXPRESSION_OPERAND, expression);
    if (global)
        LLVMGlobalAddDebugInfo(global, LLVMValueAsMetadata(node));
}

/* The kernel leaves the address of their block where the debugger is told to look. */
static void locate_program_variables(struct weft_unit *unit, LLVMBuilderRef builder, LLVMDIBuilderRef describer)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(unit->module, WEFT_DESCRIBED_VARIABLES_METADATA);
    if (!count)
        return;
    LLVMValueRef find = weft_declare_variable_block(unit),
                 kernel = LLVMGetNamedFunction(unit->module, unit->kernel->name);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
    LLVMSetCurrentDebugLocation2(builder, nullptr);
    LLVMValueRef block = LLVMBuildCall2(builder, LLVMGlobalGetValueType(find), find, nullptr, 0, "");
    LLVMValueRef slot = LLVMAddGlobal(unit->module, LLVMTypeOf(block), "weft.variable_block");
    LLVMSetInitializer(slot, LLVMConstNull(LLVMTypeOf(block)));
    LLVMSetVolatile(LLVMBuildStore(builder, block, slot), true);
    LLVMValueRef *variables = weft_allocate(count, sizeof *variables);
    LLVMGetNamedMetadataOperands(unit->module, WEFT_DESCRIBED_VARIABLES_METADATA, variables);
    for (unsigned i = 0; i < count; i++) {
        uint64_t steps[] = {DW_OP_DEREF, DW_OP_PLUS_UCONST, LLVMConstIntGetZExtValue(LLVMGetOperand(variables[i], 1))};
        locate_global(unit, slot, LLVMValueAsMetadata(LLVMGetOperand(variables[i], 0)),
                      LLVMDIBuilderCreateExpression(describer, steps, 3));
    }
    free(variables);
}

static void mark_globals(struct weft_unit *unit, LLVMBuilderRef builder)
{
    LLVMDIBuilderRef describer = LLVMCreateDIBuilder(unit->module);
    FOR_EACH_GLOBAL (global, unit->module) {
        LLVMMetadataRef description = weft_metadata_of_global(global, "dbg");
        /* Clang's expression names an address space, which a CPU's debugger cannot follow. */
        if (description && LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != WEFT_SPACE_LOCAL)
            locate_global(unit, nullptr, description, LLVMDIBuilderCreateExpression(describer, nullptr, 0));
        else if (description)
            mark_local_variable(unit, builder, describer, global, description);
    }
    locate_program_variables(unit, builder, describer);
    LLVMDisposeDIBuilder(describer);
}

bool weft_mark_variables(struct weft_unit *unit)
{
    if (!keeps_variables(unit))
        return true;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(unit->context, WEFT_SPACE_PRIVATE);
    LLVMValueRef marker = LLVMAddFunction(unit->module, MARKER,
                                          LLVMFunctionType(LLVMVoidTypeInContext(unit->context), &pointer, 1, false));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    FOR_EACH_FUNCTION (function, unit->module)
        mark_variables(unit, builder, function, marker);
    mark_globals(unit, builder);
    LLVMDisposeBuilder(builder);
    return true;
}

static void repeat_markers(LLVMBuilderRef builder, LLVMValueRef function)
{
    struct weft_bytes list = {};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (calls(instruction, MARKER) &&
            (LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)) || LLVMIsConstant(LLVMGetOperand(instruction, 0))))
            weft_bytes_append(&list, &instruction, sizeof instruction);
    const LLVMValueRef *markers = (const LLVMValueRef *)list.data;
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        if (!calls(instruction, "__weft_barrier"))
            continue;
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
        for (size_t i = 0; i < list.size / sizeof *markers; i++) {
            LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(markers[i]));
            LLVMInsertIntoBuilder(builder, LLVMInstructionClone(markers[i]));
        }
    }
    weft_bytes_free(&list);
}

bool weft_mark_variables_again(struct weft_unit *unit)
{
    if (!keeps_variables(unit))
        return true;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    FOR_EACH_FUNCTION (function, unit->module)
        repeat_markers(builder, function);
    LLVMDisposeBuilder(builder);
    return true;
}

/* Code with no place would be counted to the line before it. Line 0 says that it is the compiler's own. It takes the
 * scope of the last store, since a debugger that steps through an inlined function stops wherever that has a gap. */
static void place_own_code(struct weft_unit *unit, LLVMValueRef function, LLVMMetadataRef subprogram)
{
    LLVMMetadataRef scope = subprogram, inlined_at = nullptr;
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        if (location && LLVMIsAStoreInst(instruction)) {
            scope = LLVMDILocationGetScope(location);
            inlined_at = LLVMDILocationGetInlinedAt(location);
        } else if (!location) {
            LLVMInstructionSetDebugLoc(instruction,
                                       LLVMDIBuilderCreateDebugLocation(unit->context, 0, 0, scope, inlined_at));
        }
    }
}

/* The functions that the passes made have no subprogram. One takes over that of the kernel, whose code it now holds. */
static void adopt_subprogram(struct weft_unit *unit, LLVMValueRef function)
{
    LLVMMetadataRef own = LLVMGetSubprogram(function);
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMMetadataRef subprogram = weft_llvm_outermost_subprogram(instruction);
        if (subprogram && !own) {
            own = subprogram;
            weft_llvm_rename_subprogram(own, weft_name_of(function));
            LLVMSetSubprogram(function, own);
        }
        if (subprogram != own)
            LLVMInstructionSetDebugLoc(instruction, nullptr);
    }
    if (own)
        place_own_code(unit, function, own);
}

/* One for each copy of a variable that inlining made. */
struct slot {
    struct slot_key {
        LLVMMetadataRef variable, inlined_at;
    } key;
    LLVMValueRef address;
    UT_hash_handle hh;
};

static void declare_variables(struct weft_unit *unit, LLVMValueRef function)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMDIBuilderRef describer = LLVMCreateDIBuilder(unit->module);
    LLVMMetadataRef indirect = LLVMDIBuilderCreateExpression(describer, (uint64_t[]){DW_OP_DEREF}, 1);
    struct slot *slots = nullptr, *slot;
    FOR_EACH_INSTRUCTION_IN (marker, function) {
        if (!calls(marker, MARKER))
            continue;
        LLVMValueRef address = LLVMGetOperand(marker, 0), variable = LLVMGetMetadata(marker, marker_kind(unit));
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(marker);
        if (variable && location && LLVMDILocationGetLine(location)) {
            struct slot_key key = {LLVMValueAsMetadata(variable), LLVMDILocationGetInlinedAt(location)};
            HASH_FIND(hh, slots, &key, sizeof key, slot);
            if (!slot) {
                LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
                LLVMPositionBuilderBefore(builder, first);
                slot = weft_allocate(1, sizeof *slot);
                *slot = (struct slot){.key = key, .address = LLVMBuildAlloca(builder, LLVMTypeOf(address), "")};
                HASH_ADD(hh, slots, key, sizeof key, slot);
                LLVMDIBuilderInsertDeclareRecordBefore(describer, slot->address, key.variable, indirect, location,
                                                       first);
            }
            LLVMPositionBuilderBefore(builder, marker);
            LLVMSetCurrentDebugLocation2(builder, nullptr);
            LLVMBuildStore(builder, address, slot->address);
        }
        LLVMInstructionEraseFromParent(marker);
    }
    slot = slots;
    HASH_CLEAR(hh, slots);
    for (struct slot *next; slot; slot = next) {
        next = slot->hh.next;
        free(slot);
    }
    LLVMDisposeDIBuilder(describer);
    LLVMDisposeBuilder(builder);
}

bool weft_finish_debug_information(struct weft_unit *unit)
{
    if (!unit->kernel || !(unit->kernel->flags & WEFT_BUILD_DEBUG)) {
        LLVMStripModuleDebugInfo(unit->module);
        return true;
    }
    FOR_EACH_FUNCTION (function, unit->module) {
        declare_variables(unit, function);
        adopt_subprogram(unit, function);
    }
    return true;
}
