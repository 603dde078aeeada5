/* Takes a module through three passes: find every id, read the declarations, read the functions' bodies. */
#define SPV_ENABLE_UTILITY_CODE
#include "llvmopencl/spirv/reader.h"

#include "llvmopencl/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern inline void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

#define MAX_BOUND 4194303 /* SPIR-V's universal limit. */
#define OPCODE_COUNT 8192
#define DATA_LAYOUT "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"

struct spirv_allocation {
    struct spirv_allocation *next;
    alignas(max_align_t) char bytes[];
};

void spirv_fail(struct spirv_reader *r, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    char place[160] = "";
    if (r->now.start) {
        const char *name = spirv_name("Op", r->now.opcode);
        if (name)
            snprintf(place, sizeof place, "Op%s at word %td: ", name, r->now.start - r->words);
        else
            snprintf(place, sizeof place, "opcode %u at word %td: ", r->now.opcode, r->now.start - r->words);
    }
    if (asprintf(&r->error, "SPIR-V: %s%s", place, reason) < 0)
        r->error = nullptr;
    longjmp(r->failure, 1);
}

void spirv_unsupported(struct spirv_reader *r, const char *family, uint32_t value)
{
    const char *name = spirv_name(family, value);
    if (name)
        spirv_fail(r, "%s %s is not supported", family, name);
    spirv_fail(r, "%s %u is not supported", family, value);
}

void *spirv_allocate(struct spirv_reader *r, size_t count, size_t size)
{
    struct spirv_allocation *allocation = calloc(1, sizeof *allocation + count * size);
    if (!allocation)
        spirv_fail(r, "out of memory");
    allocation->next = r->allocations;
    r->allocations = allocation;
    return allocation->bytes;
}

const char *spirv_format(struct spirv_reader *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = spirv_allocate(r, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static void describe_result(uint32_t opcode, bool *has_result, bool *has_type)
{
    SpvHasResultAndType((SpvOp)opcode, has_result, has_type);
    if (opcode == SpvOpArithmeticFenceEXT)
        *has_result = *has_type = true;
    /* It only adds operands to the instruction before it. */
    if (opcode == SpvOpCompositeConstructContinuedINTEL)
        *has_result = *has_type = false;
}

bool spirv_has_result_type(uint32_t opcode)
{
    bool has_result, has_type;
    describe_result(opcode, &has_result, &has_type);
    return has_type;
}

static void place_cursor(struct spirv_reader *r, const uint32_t *words)
{
    size_t count = *words >> SpvWordCountShift;
    r->now = (struct spirv_instruction){.start = words, .at = words + 1, .opcode = *words & SpvOpCodeMask};
    if (count == 0)
        spirv_fail(r, "its word count is 0");
    if (count > (size_t)(r->words_end - words))
        spirv_fail(r, "the module ends inside it");
    r->now.end = words + count;
}

void spirv_select_rule(struct spirv_reader *r, uint32_t opcode)
{
    r->now.rule = opcode < OPCODE_COUNT ? r->rules[opcode] : nullptr;
    if (!r->now.rule)
        spirv_fail(r, "this instruction is not supported");
    r->now.opcode = opcode;
}

void spirv_open(struct spirv_reader *r, const uint32_t *words)
{
    place_cursor(r, words);
    bool has_result, has_type;
    describe_result(r->now.opcode, &has_result, &has_type);
    if (has_type)
        r->now.type = spirv_type_operand(r, SPIRV_ANY);
    if (has_result)
        r->now.result = spirv_id(r);
}

void spirv_apply(struct spirv_reader *r)
{
    LLVMValueRef result = r->now.rule->read(r);
    if (r->now.at != r->now.end)
        spirv_fail(r, "it has too many operands");
    if (result && r->now.type)
        spirv_define(r, result);
}

static void index_rules(struct spirv_reader *r)
{
    static const struct spirv_rule *const tables[] = {
        spirv_annotation_rules, spirv_type_rules,      spirv_constant_rules, spirv_variable_rules,
        spirv_kernel_rules,     spirv_flow_rules,      spirv_memory_rules,   spirv_arithmetic_rules,
        spirv_conversion_rules, spirv_composite_rules, spirv_extended_rules, spirv_atomic_rules,
        spirv_group_rules,      spirv_image_rules,     spirv_pipe_rules,     spirv_enqueue_rules,
        spirv_line_rules,
    };
    r->rules = spirv_allocate(r, OPCODE_COUNT, sizeof *r->rules);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const struct spirv_rule *rule = tables[i]; rule->read; rule++)
            r->rules[rule->opcode] = rule;
}

static void read_header(struct spirv_reader *r, const void *binary, size_t size)
{
    const char *fault = weft_spirv_check_header((struct weft_span){binary, size});
    if (fault)
        spirv_fail(r, "%s", fault);
    uint32_t *words = memcpy(spirv_allocate(r, size, 1), binary, size);
    r->words = words;
    r->words_end = words + size / sizeof *words;
    r->digest = weft_digest_of((struct weft_span){binary, size});
    r->bound = words[3];
    if (r->bound > MAX_BOUND)
        spirv_fail(r, "the module's id bound, %u, is past the limit of %u", r->bound, MAX_BOUND);
    r->entries = spirv_allocate(r, r->bound, sizeof *r->entries);
}

static struct spirv_entry *add_entry(struct spirv_reader *r, struct spirv_entry *owner)
{
    uint32_t id = spirv_word(r);
    if (id == 0 || id >= r->bound)
        spirv_fail(r, "%%%u is outside the module's id bound", id);
    if (r->entries[id])
        spirv_fail(r, "%%%u is defined twice", id);
    struct spirv_entry *entry = r->entries[id] = spirv_allocate(r, 1, sizeof *entry);
    entry->id = id;
    entry->words = r->now.start;
    entry->owner = owner;
    return entry;
}

static void find_ids(struct spirv_reader *r)
{
    struct spirv_entry *function = nullptr;
    for (const uint32_t *words = r->words + WEFT_SPIRV_HEADER_WORDS; words < r->words_end; words = r->now.end) {
        place_cursor(r, words);
        bool has_result, has_type;
        describe_result(r->now.opcode, &has_result, &has_type);
        if (has_type)
            spirv_word(r);
        struct spirv_entry *entry = has_result ? add_entry(r, function) : nullptr;
        if (r->now.opcode == SpvOpFunction && function)
            spirv_fail(r, "the function before it has no OpFunctionEnd");
        if (r->now.opcode == SpvOpFunction || r->now.opcode == SpvOpFunctionEnd)
            function = entry;
    }
    if (function)
        spirv_fail(r, "the module ends inside a function");
}

/* From inside a function, to its OpFunctionEnd. */
static void pass_over_body(struct spirv_reader *r)
{
    while (r->now.opcode != SpvOpFunctionEnd)
        place_cursor(r, r->now.end);
}

static void read_declarations(struct spirv_reader *r)
{
    LLVMValueRef scratch = LLVMAddFunction(r->module, "", LLVMFunctionType(r->void_type, nullptr, 0, false));
    r->prologue = LLVMAppendBasicBlockInContext(r->context, scratch, "");
    LLVMPositionBuilderAtEnd(r->builder, r->prologue);

    for (const uint32_t *words = r->words + WEFT_SPIRV_HEADER_WORDS; words < r->words_end; words = r->now.end) {
        spirv_open(r, words);
        if (r->now.opcode == SpvOpFunction) {
            spirv_declare_function(r);
            pass_over_body(r);
            continue;
        }
        spirv_select_rule(r, r->now.opcode);
        if (r->now.rule->place == SPIRV_IN_BLOCK)
            spirv_fail(r, "it stands outside a function");
        spirv_apply(r);
    }
    r->now.start = nullptr;
    if (!r->has_memory_model)
        spirv_fail(r, "the module has no OpMemoryModel");
}

static void read_bodies(struct spirv_reader *r)
{
    for (const uint32_t *words = r->words + WEFT_SPIRV_HEADER_WORDS; words < r->words_end; words = r->now.end) {
        place_cursor(r, words);
        if (r->now.opcode == SpvOpFunction) {
            spirv_open(r, words);
            spirv_read_function(r);
            pass_over_body(r);
        }
    }
}

static void remove_unused(struct spirv_reader *r, LLVMValueRef scratch)
{
    LLVMClearInsertionPosition(r->builder);
    LLVMDeleteFunction(scratch);
    FOR_EACH_FUNCTION (function, r->module)
        if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
}

/* Leaves to LLVM the rules that span instructions, such as that a definition dominates its uses. */
static void verify(struct spirv_reader *r)
{
    char *message = nullptr, copy[600];
    bool is_broken = LLVMVerifyModule(r->module, LLVMReturnStatusAction, &message);
    snprintf(copy, sizeof copy, "%s", message);
    LLVMDisposeMessage(message);
    r->now.start = nullptr;
    if (is_broken)
        spirv_fail(r, "the module is not well formed: %s", copy);
}

static bool read_module(struct spirv_reader *r, const void *binary, size_t size)
{
    if (setjmp(r->failure))
        return false;
    read_header(r, binary, size);
    index_rules(r);
    find_ids(r);
    read_declarations(r);
    LLVMBasicBlockRef scratch = r->prologue;
    read_bodies(r);
    r->prologue = scratch;
    spirv_add_kernels(r);
    remove_unused(r, LLVMGetBasicBlockParent(scratch));
    spirv_finish_lines(r);
    LLVMDIBuilderFinalize(r->debug_builder);
    verify(r);
    return true;
}

LLVMModuleRef weft_spirv_read(LLVMContextRef context, const void *binary, size_t size,
                              const struct weft_spirv_constant *constants, size_t constant_count, char **error)
{
    struct spirv_reader r = {
        .context = context,
        .module = LLVMModuleCreateWithNameInContext("spirv", context),
        .builder = LLVMCreateBuilderInContext(context),
        .void_type = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .handle = LLVMPointerTypeInContext(context, WEFT_SPACE_PRIVATE),
        .constants = constants,
        .constant_count = constant_count,
        .last_entry_point = &r.entry_points,
    };
    LLVMSetTarget(r.module, "spir64-unknown-unknown");
    LLVMSetDataLayout(r.module, DATA_LAYOUT);
    r.debug_builder = LLVMCreateDIBuilder(r.module);
    r.layout = LLVMGetModuleDataLayout(r.module);

    bool is_read = read_module(&r, binary, size);

    LLVMDisposeDIBuilder(r.debug_builder);
    LLVMDisposeBuilder(r.builder);
    while (r.allocations) {
        struct spirv_allocation *next = r.allocations->next;
        free(r.allocations);
        r.allocations = next;
    }
    *error = r.error;
    if (is_read)
        return r.module;
    LLVMDisposeModule(r.module);
    return nullptr;
}
