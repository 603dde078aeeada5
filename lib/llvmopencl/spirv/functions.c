/* Functions: their declarations, their bodies and calls to them. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

static void add_attribute(struct spirv_reader *r, LLVMValueRef function, unsigned index, const char *name)
{
    LLVMAddAttributeAtIndex(function, index, spirv_attribute(r, name, 0));
}

/* Index 0 is the result, whose attributes decorate the function. */
static void describe_parameter(struct spirv_reader *r, LLVMValueRef function, unsigned index)
{
    const struct spirv_decorations *decorations = &r->now.result->decorations;
    const struct spirv_type *type = r->now.type;
    unsigned marks = decorations->marks;
    if ((type->kind & (SPIRV_BOOL | SPIRV_INTEGER)) && (marks & (SPIRV_MARK_ZERO_EXTEND | SPIRV_MARK_SIGN_EXTEND)))
        add_attribute(r, function, index, marks & SPIRV_MARK_SIGN_EXTEND ? "signext" : "zeroext");
    if (type->kind != SPIRV_POINTER || index == 0)
        return;

    unsigned alignment = decorations->alignment ? *decorations->alignment : 0;
    if (marks & (SPIRV_MARK_BY_VALUE | SPIRV_MARK_STRUCT_RETURN)) {
        LLVMTypeRef pointee = spirv_pointee(r, type, SPIRV_SIZED)->llvm;
        LLVMAddAttributeAtIndex(function, index,
                                spirv_type_attribute(r, marks & SPIRV_MARK_BY_VALUE ? "byval" : "sret", pointee));
        if (!alignment)
            alignment = LLVMABIAlignmentOfType(r->layout, pointee);
    }
    if (alignment)
        LLVMAddAttributeAtIndex(function, index, spirv_attribute(r, "align", alignment));
    if (marks & SPIRV_MARK_RESTRICT)
        add_attribute(r, function, index, "noalias");
    if (marks & SPIRV_MARK_NO_WRITE)
        add_attribute(r, function, index, "readonly");
}

/* Moves to the next instruction that is not debug information. */
static void open_next(struct spirv_reader *r)
{
    do
        spirv_open(r, r->now.end);
    while (r->now.opcode == SpvOpLine || r->now.opcode == SpvOpNoLine || r->now.opcode == SpvOpExtInst);
}

void spirv_declare_function(struct spirv_reader *r)
{
    struct spirv_entry *entry = r->now.result;
    spirv_word(r); /* Function control: hints, and everything is inlined anyway. */
    const struct spirv_type *type = spirv_type_operand(r, SPIRV_FUNCTION);
    if (LLVMGetReturnType(type->llvm) != spirv_result_type(r, SPIRV_SIZED | SPIRV_VOID))
        spirv_fail(r, "its result type is not that of its function type");

    entry->type = type;
    entry->function = spirv_add_function(r, "", type->llvm);
    spirv_apply_linkage(r, entry, entry->function);
    describe_parameter(r, entry->function, 0);
    entry->parameters = spirv_allocate(r, type->count, sizeof *entry->parameters);
    for (unsigned i = 0; i < type->count; i++) {
        open_next(r);
        if (r->now.opcode != SpvOpFunctionParameter)
            spirv_fail(r, "function %%%u has too few parameters", entry->id);
        spirv_result_type(r, SPIRV_SIZED);
        spirv_define(r, LLVMGetParam(entry->function, i));
        describe_parameter(r, entry->function, i + 1);
        entry->parameters[i] = r->now.result;
    }
}

static void resolve_stand_ins(struct spirv_reader *r)
{
    /* One may stand for another, so all learn their values before any is replaced. */
    for (struct spirv_entry *entry = r->stand_ins; entry; entry = entry->next_stand_in) {
        if (!entry->value.llvm)
            spirv_fail(r, "%%%u is used but has no value", entry->id);
        LLVMSetOperand(entry->stand_in, 0, entry->value.llvm);
    }
    for (struct spirv_entry *entry = r->stand_ins; entry; entry = entry->next_stand_in) {
        LLVMValueRef value = LLVMGetOperand(entry->stand_in, 0);
        if (value == entry->stand_in)
            spirv_fail(r, "%%%u is defined by itself", entry->id);
        LLVMReplaceAllUsesWith(entry->stand_in, value);
        LLVMInstructionEraseFromParent(entry->stand_in);
    }
}

static void read_blocks(struct spirv_reader *r)
{
    for (; r->now.opcode != SpvOpFunctionEnd; spirv_open(r, r->now.end)) {
        spirv_select_rule(r, r->now.opcode);
        if (r->now.rule->place == SPIRV_IN_MODULE)
            spirv_fail(r, "it stands inside a function");
        bool is_free = r->now.opcode == SpvOpLabel || r->now.opcode == SpvOpLine || r->now.opcode == SpvOpNoLine ||
                       r->now.opcode == SpvOpExtInst;
        if (!r->label && !is_free)
            spirv_fail(r, "it stands outside a block");
        spirv_apply(r);
    }
    if (r->label)
        spirv_fail(r, "block %%%u has no terminator", r->label->id);
}

void spirv_read_function(struct spirv_reader *r)
{
    struct spirv_entry *entry = r->now.result;
    if (spirv_supply_assert_handler(r, entry))
        return;
    if (entry->type->count)
        spirv_open(r, entry->parameters[entry->type->count - 1]->words);
    open_next(r);
    bool has_body = r->now.opcode != SpvOpFunctionEnd;
    if (has_body == spirv_is_imported(entry))
        spirv_fail(r, has_body ? "imported function %%%u has a body" : "function %%%u has no body and is not imported",
                   entry->id);
    if (!has_body)
        return;

    r->function = entry;
    r->prologue = LLVMAppendBasicBlockInContext(r->context, entry->function, "");
    r->first_block = nullptr;
    r->stand_ins = r->phis = nullptr;
    LLVMPositionBuilderAtEnd(r->builder, r->prologue);
    read_blocks(r);

    spirv_set_location(r, nullptr);
    struct spirv_instruction end = r->now;
    spirv_finish_phis(r);
    r->now = end;
    resolve_stand_ins(r);
    LLVMPositionBuilderAtEnd(r->builder, r->prologue);
    LLVMBuildBr(r->builder, r->first_block);
    r->function = nullptr;
}

LLVMValueRef spirv_read_call(struct spirv_reader *r)
{
    const struct spirv_entry *callee = spirv_function_operand(r);
    LLVMValueRef *arguments = spirv_allocate(r, callee->type->count, sizeof *arguments);
    for (size_t i = 0; i < callee->type->count; i++)
        arguments[i] = spirv_operand_of_type(r, callee->type->members[i]->llvm);
    return spirv_call(r, callee->function, arguments, callee->type->count);
}
