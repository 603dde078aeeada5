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

enum { DW_OP_DEREF = 0x06 };

static bool keeps_variables(const struct weft_unit *unit)
{
    return unit->kernel && unit->kernel->flags & WEFT_BUILD_DEBUG && unit->kernel->flags & WEFT_BUILD_OPT_DISABLE;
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
            LLVMSetCurrentDebugLocation2(builder, found.location);
            LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(marker), marker, &found.address, 1, "");
            LLVMSetMetadata(call, marker_kind(unit), LLVMMetadataAsValue(unit->context, found.variable));
        }
        if (calls(instruction, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(instruction);
    }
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
    LLVMDisposeBuilder(builder);
    return true;
}

static void repeat_markers(LLVMBuilderRef builder, LLVMValueRef function)
{
    struct weft_bytes list = {0};
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (calls(instruction, MARKER) && LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)))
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
            LLVMInstructionSetDebugLoc(instruction, NULL);
    }
    /* Code with no place would be counted to the line before it. Line 0 says that it is the compiler's own. */
    LLVMMetadataRef nowhere = own ? LLVMDIBuilderCreateDebugLocation(unit->context, 0, 0, own, NULL) : NULL;
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (!LLVMInstructionGetDebugLoc(instruction))
            LLVMInstructionSetDebugLoc(instruction, nowhere);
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
    struct slot *slots = NULL, *slot;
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
            LLVMSetCurrentDebugLocation2(builder, NULL);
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
