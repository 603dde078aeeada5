/* Takes the current instruction's operands, checking each, and defines its result. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

#define MAX_NESTING 256

/* SPV_INTEL_long_composites lets a list of operands run on into further instructions. */
static bool continues_at(const struct spirv_reader *r, const uint32_t *words)
{
    if (words == r->words_end)
        return false;
    uint32_t next = *words & SpvOpCodeMask;
    switch (r->now.opcode) {
    case SpvOpTypeStruct: return next == SpvOpTypeStructContinuedINTEL;
    case SpvOpConstantComposite: return next == SpvOpConstantCompositeContinuedINTEL;
    case SpvOpSpecConstantComposite: return next == SpvOpSpecConstantCompositeContinuedINTEL;
    case SpvOpCompositeConstruct: return next == SpvOpCompositeConstructContinuedINTEL;
    default: return false;
    }
}

size_t spirv_remaining(const struct spirv_reader *r)
{
    size_t count = (size_t)(r->now.end - r->now.at);
    for (const uint32_t *words = r->now.end; continues_at(r, words); words += *words >> SpvWordCountShift)
        count += (*words >> SpvWordCountShift) - 1;
    return count;
}

bool spirv_more(struct spirv_reader *r)
{
    while (r->now.at == r->now.end && r->now.rule && continues_at(r, r->now.end)) {
        r->now.at = r->now.end + 1;
        r->now.end += *r->now.end >> SpvWordCountShift;
    }
    return r->now.at != r->now.end;
}

uint32_t spirv_word(struct spirv_reader *r)
{
    if (!spirv_more(r))
        spirv_fail(r, "it has too few operands");
    return *r->now.at++;
}

const char *spirv_string(struct spirv_reader *r)
{
    const char *text = (const char *)r->now.at;
    size_t room = (size_t)(r->now.end - r->now.at) * sizeof *r->now.at;
    size_t length = strnlen(text, room);
    if (length == room)
        spirv_fail(r, "a string has no end");
    r->now.at += length / sizeof *r->now.at + 1;
    return text;
}

LLVMValueRef spirv_skip(struct spirv_reader *r)
{
    r->now.at = r->now.end;
    return nullptr;
}

struct spirv_entry *spirv_id(struct spirv_reader *r)
{
    uint32_t id = spirv_word(r);
    if (id >= r->bound || !r->entries[id])
        spirv_fail(r, "%%%u is not defined", id);
    return r->entries[id];
}

static bool is_of_kind(const struct spirv_type *type, unsigned kinds)
{
    return (type->kind & kinds) ||
           ((kinds & SPIRV_OR_VECTOR) && type->kind == SPIRV_VECTOR && (type->element->kind & kinds));
}

void spirv_expect(struct spirv_reader *r, const struct spirv_type *type, unsigned kinds, const char *what)
{
    if (!is_of_kind(type, kinds))
        spirv_fail(r, "%s has the wrong type", what);
}

LLVMTypeRef spirv_result_type(struct spirv_reader *r, unsigned kinds)
{
    spirv_expect(r, r->now.type, kinds, "the result");
    return r->now.type->llvm;
}

const struct spirv_type *spirv_type_operand(struct spirv_reader *r, unsigned kinds)
{
    const struct spirv_entry *entry = spirv_id(r);
    if (!entry->type || entry->function)
        spirv_fail(r, "%%%u is not a type declared before it", entry->id);
    if (!is_of_kind(entry->type, kinds))
        spirv_fail(r, "%%%u is the wrong kind of type", entry->id);
    return entry->type;
}

struct spirv_entry *spirv_function_operand(struct spirv_reader *r)
{
    struct spirv_entry *entry = spirv_id(r);
    if (!entry->function)
        spirv_fail(r, "%%%u is not a function", entry->id);
    return entry;
}

/* Built-in variables, literal samplers and what is derived from them take instructions, so each function has a copy. */
static void compute_again(struct spirv_reader *r, const struct spirv_entry *entry)
{
    if (++r->nesting > MAX_NESTING)
        spirv_fail(r, "constant expressions nest deeper than %d", MAX_NESTING);
    struct spirv_instruction user = r->now;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(r->builder);
    LLVMPositionBuilderAtEnd(r->builder, r->prologue);
    spirv_open(r, entry->words);
    spirv_select_rule(r, r->now.opcode);
    spirv_apply(r);
    LLVMPositionBuilderAtEnd(r->builder, block);
    r->now = user;
    r->nesting--;
}

/* Some producers order blocks so that a use comes before its definition. */
static struct spirv_value stand_in_for(struct spirv_reader *r, struct spirv_entry *entry)
{
    if (!entry->owner || !spirv_has_result_type(*entry->words & SpvOpCodeMask))
        spirv_fail(r, "%%%u is not a value defined before it", entry->id);
    struct spirv_instruction user = r->now;
    spirv_open(r, entry->words);
    LLVMTypeRef llvm = spirv_result_type(r, SPIRV_SIZED);
    const struct spirv_type *type = r->now.type;
    r->now = user;

    if (!entry->stand_in) {
        LLVMBasicBlockRef block = LLVMGetInsertBlock(r->builder);
        LLVMPositionBuilderAtEnd(r->builder, r->prologue);
        entry->stand_in = LLVMBuildFreeze(r->builder, LLVMGetPoison(llvm), "");
        LLVMPositionBuilderAtEnd(r->builder, block);
        entry->next_stand_in = r->stand_ins;
        r->stand_ins = entry;
    }
    return (struct spirv_value){.llvm = entry->stand_in, .type = type, .origin = entry->stand_in};
}

struct spirv_value spirv_operand(struct spirv_reader *r, unsigned kinds)
{
    struct spirv_entry *entry = spirv_id(r);
    if (entry->owner && entry->owner != r->function)
        spirv_fail(r, "%%%u belongs to another function", entry->id);
    if (entry->computed_in && entry->computed_in != LLVMGetBasicBlockParent(r->prologue))
        compute_again(r, entry);
    struct spirv_value value = entry->value.llvm ? entry->value : stand_in_for(r, entry);
    if (!is_of_kind(value.type, kinds))
        spirv_fail(r, "%%%u has the wrong type", entry->id);
    return value;
}

LLVMValueRef spirv_operand_of_type(struct spirv_reader *r, LLVMTypeRef type)
{
    struct spirv_value value = spirv_operand(r, SPIRV_SIZED);
    if (value.type->llvm != type)
        spirv_fail(r, "%%%u has the wrong type", r->now.at[-1]);
    return value.llvm;
}

LLVMValueRef spirv_integer_operand(struct spirv_reader *r, LLVMTypeRef type)
{
    return spirv_resize(r, spirv_operand(r, SPIRV_INTEGER).llvm, type, false);
}

LLVMValueRef spirv_pointer_operand(struct spirv_reader *r, enum weft_address_space space)
{
    return spirv_to_space(r, spirv_operand(r, SPIRV_POINTER).origin, space);
}

uint64_t spirv_constant_operand(struct spirv_reader *r)
{
    LLVMValueRef value = spirv_operand(r, SPIRV_INTEGER).llvm;
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        spirv_fail(r, "%%%u is not an integer constant", r->now.at[-1]);
    return LLVMConstIntGetZExtValue(value);
}

void spirv_define(struct spirv_reader *r, LLVMValueRef value)
{
    if (LLVMTypeOf(value) != r->now.type->llvm)
        spirv_fail(r, "the result has the wrong type");
    struct spirv_entry *entry = r->now.result;
    entry->value = (struct spirv_value){value, r->now.type, value, entry->decorations.marks & SPIRV_MARK_VOLATILE};
    entry->computed_in = entry->owner || LLVMIsConstant(value) ? nullptr : LLVMGetBasicBlockParent(r->prologue);
}

void spirv_define_pointer(struct spirv_reader *r, LLVMValueRef origin, bool is_volatile)
{
    spirv_define(r, spirv_to_space(r, origin, LLVMGetPointerAddressSpace(spirv_result_type(r, SPIRV_POINTER))));
    r->now.result->value.origin = origin;
    r->now.result->value.is_volatile |= is_volatile;
}
