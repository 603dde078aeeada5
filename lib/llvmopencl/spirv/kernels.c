/* Entry points. As with Clang, each kernel is a stub that carries the metadata and calls an ordinary function. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

struct spirv_entry_point {
    const uint32_t *words;
    struct spirv_entry_point *next;
};

struct spirv_mode {
    const uint32_t *words;
    struct spirv_mode *next;
};

static LLVMValueRef read_entry_point(struct spirv_reader *r)
{
    uint32_t model = spirv_word(r);
    if (model != SpvExecutionModelKernel)
        spirv_unsupported(r, "ExecutionModel", model);
    struct spirv_entry_point *entry_point = spirv_allocate(r, 1, sizeof *entry_point);
    entry_point->words = r->now.start;
    *r->last_entry_point = entry_point;
    r->last_entry_point = &entry_point->next;
    return spirv_skip(r);
}

/* A mode may name constants, which come later, so it is read with its kernel. */
static LLVMValueRef keep_mode(struct spirv_reader *r)
{
    struct spirv_entry *function = spirv_id(r);
    struct spirv_mode *mode = spirv_allocate(r, 1, sizeof *mode);
    *mode = (struct spirv_mode){r->now.start, function->modes};
    function->modes = mode;
    return spirv_skip(r);
}

static void attach_sizes(struct spirv_reader *r, LLVMValueRef kernel, const char *kind, unsigned count)
{
    LLVMValueRef sizes[3];
    for (unsigned i = 0; i < count; i++) {
        uint64_t size = r->now.opcode == SpvOpExecutionModeId ? spirv_constant_operand(r) : spirv_word(r);
        if (size == 0 || size > INT32_MAX)
            spirv_fail(r, "%s cannot be %llu", kind, (unsigned long long)size);
        sizes[i] = spirv_i32(r, size);
    }
    spirv_attach(r, kernel, kind, spirv_node(r, sizes, count));
}

static void attach_vector_hint(struct spirv_reader *r, LLVMValueRef kernel)
{
    LLVMTypeRef scalars[] = {r->i8,
                             LLVMInt16TypeInContext(r->context),
                             r->i32,
                             r->i64,
                             LLVMHalfTypeInContext(r->context),
                             LLVMFloatTypeInContext(r->context),
                             LLVMDoubleTypeInContext(r->context)};
    uint32_t hint = spirv_word(r), scalar = hint & UINT16_MAX, lanes = hint >> 16;
    if (scalar >= sizeof scalars / sizeof *scalars || lanes > SPIRV_MAX_LANES)
        spirv_fail(r, "%#x is not a vector type hint", hint);
    LLVMTypeRef type = lanes > 1 ? LLVMVectorType(scalars[scalar], lanes) : scalars[scalar];
    LLVMValueRef operands[] = {LLVMGetPoison(type), spirv_i32(r, spirv_is_integer(type))};
    spirv_attach(r, kernel, "vec_type_hint", spirv_node(r, operands, 2));
}

static void apply_mode(struct spirv_reader *r, LLVMValueRef kernel, const uint32_t *words)
{
    spirv_open(r, words);
    spirv_word(r);
    uint32_t mode = spirv_word(r);
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId: attach_sizes(r, kernel, "reqd_work_group_size", 3); break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId: attach_sizes(r, kernel, "work_group_size_hint", 3); break;
    case SpvExecutionModeSubgroupSize: attach_sizes(r, kernel, "intel_reqd_sub_group_size", 1); break;
    case SpvExecutionModeVecTypeHint: attach_vector_hint(r, kernel); break;
    case SpvExecutionModeContractionOff:        /* Only mad, and what the module marks, is ever contracted. */
    case SpvExecutionModeSubgroupsPerWorkgroup: /* These are promises about launches, which nothing relies on. */
    case SpvExecutionModeSubgroupsPerWorkgroupId:
    case SpvExecutionModeMaxWorkgroupSizeINTEL:
    case SpvExecutionModeMaxWorkDimINTEL:
    case SpvExecutionModeNoGlobalOffsetINTEL: break;
    default: spirv_unsupported(r, "ExecutionMode", mode);
    }
}

static const char *name_data_type(struct spirv_reader *r, const struct spirv_type *type, unsigned marks)
{
    if (!type)
        return "void";
    const struct spirv_type *scalar = type->kind == SPIRV_VECTOR ? type->element : type;
    if (scalar->kind & (SPIRV_INTEGER | SPIRV_FLOAT))
        return spirv_type_name(r, type->llvm, !(marks & SPIRV_MARK_ZERO_EXTEND));
    if (!(type->kind & (SPIRV_STRUCT | SPIRV_OPAQUE)))
        return "void";
    const char *name = type->name ? type->name : "";
    return spirv_format(r, "struct %s", weft_has_prefix(name, "struct.") ? name + strlen("struct.") : name);
}

static const char *name_argument_type(struct spirv_reader *r, const struct spirv_type *type, unsigned marks)
{
    switch (type->kind) {
    case SPIRV_IMAGE: return spirv_format(r, "%s_t", type->name);
    case SPIRV_SAMPLER: return "sampler_t";
    case SPIRV_QUEUE: return "queue_t";
    case SPIRV_PIPE: return "void";
    case SPIRV_POINTER:
        return spirv_format(r, "%s%s", name_data_type(r, type->element, 0), marks & SPIRV_MARK_BY_VALUE ? "" : "*");
    default: return name_data_type(r, type, marks);
    }
}

static const char *name_qualifiers(struct spirv_reader *r, const struct spirv_type *type, unsigned marks)
{
    if (type->kind != SPIRV_POINTER || (marks & SPIRV_MARK_BY_VALUE))
        return type->kind == SPIRV_PIPE ? "pipe" : "";
    bool is_const = (marks & SPIRV_MARK_NO_WRITE) || LLVMGetPointerAddressSpace(type->llvm) == WEFT_SPACE_CONSTANT;
    const char *words = spirv_format(r, "%s%s%s", marks & SPIRV_MARK_RESTRICT ? " restrict" : "",
                                     is_const ? " const" : "", marks & SPIRV_MARK_VOLATILE ? " volatile" : "");
    return *words ? words + 1 : words;
}

static enum weft_address_space argument_space(struct spirv_reader *r, const struct spirv_entry *parameter)
{
    const struct spirv_type *type = parameter->value.type;
    if (type->kind & (SPIRV_IMAGE | SPIRV_PIPE))
        return WEFT_SPACE_GLOBAL;
    if (type->kind != SPIRV_POINTER) {
        spirv_expect(r, type, SPIRV_NUMBERS | SPIRV_STRUCT | SPIRV_ARRAY | SPIRV_SAMPLER | SPIRV_QUEUE,
                     "a kernel's parameter");
        return WEFT_SPACE_PRIVATE;
    }
    enum weft_address_space space = LLVMGetPointerAddressSpace(type->llvm);
    bool is_by_value = parameter->decorations.marks & SPIRV_MARK_BY_VALUE;
    if (space == WEFT_SPACE_GENERIC || is_by_value != (space == WEFT_SPACE_PRIVATE))
        spirv_fail(r, "a kernel cannot take %%%u, a pointer of this storage class", parameter->id);
    return space;
}

static void describe_arguments(struct spirv_reader *r, LLVMValueRef kernel, const struct spirv_entry *function)
{
    enum { SPACE, ACCESS, TYPE, BASE_TYPE, QUALIFIERS, NAME, COLUMN_COUNT };
    static const char *const kinds[COLUMN_COUNT] = {"kernel_arg_addr_space", "kernel_arg_access_qual",
                                                    "kernel_arg_type",       "kernel_arg_base_type",
                                                    "kernel_arg_type_qual",  "kernel_arg_name"};
    static const char *const accesses[] = {"read_only", "write_only", "read_write"};
    size_t count = function->type->count;
    LLVMValueRef *columns[COLUMN_COUNT];
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        columns[column] = spirv_allocate(r, count, sizeof *columns[column]);
    for (size_t i = 0; i < count; i++) {
        const struct spirv_entry *parameter = function->parameters[i];
        const struct spirv_type *type = parameter->value.type;
        unsigned marks = parameter->decorations.marks;
        columns[SPACE][i] = spirv_i32(r, argument_space(r, parameter));
        columns[ACCESS][i] = spirv_text(r, type->kind & (SPIRV_IMAGE | SPIRV_PIPE) ? accesses[type->access] : "none");
        columns[TYPE][i] = columns[BASE_TYPE][i] = spirv_text(r, name_argument_type(r, type, marks));
        columns[QUALIFIERS][i] = spirv_text(r, name_qualifiers(r, type, marks));
        columns[NAME][i] = spirv_text(r, parameter->name ? parameter->name : "");
    }
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        spirv_attach(r, kernel, kinds[column], spirv_node(r, columns[column], count));
}

static bool is_aggregate(const struct spirv_type *type)
{
    return type->kind & (SPIRV_STRUCT | SPIRV_ARRAY);
}

/* Clang passes a kernel its structs by address. */
static LLVMValueRef add_stub(struct spirv_reader *r, const char *name, const struct spirv_entry *function)
{
    const struct spirv_type *type = function->type;
    LLVMTypeRef *parameters = spirv_allocate(r, type->count, sizeof *parameters);
    for (size_t i = 0; i < type->count; i++)
        parameters[i] = is_aggregate(type->members[i]) ? LLVMPointerTypeInContext(r->context, WEFT_SPACE_PRIVATE)
                                                       : type->members[i]->llvm;
    LLVMValueRef kernel = spirv_add_function(r, name, LLVMFunctionType(r->void_type, parameters, type->count, false));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->context, kernel, ""));

    LLVMValueRef *arguments = spirv_allocate(r, type->count, sizeof *arguments);
    for (unsigned i = 0; i < type->count; i++) {
        arguments[i] = LLVMGetParam(kernel, i);
        unsigned count = LLVMGetAttributeCountAtIndex(function->function, i + 1);
        LLVMAttributeRef *attributes = spirv_allocate(r, count + 2, sizeof *attributes);
        LLVMGetAttributesAtIndex(function->function, i + 1, attributes);
        if (is_aggregate(type->members[i])) {
            LLVMTypeRef aggregate = type->members[i]->llvm;
            attributes[count++] = spirv_type_attribute(r, "byval", aggregate);
            attributes[count++] = spirv_attribute(r, "align", LLVMABIAlignmentOfType(r->layout, aggregate));
            arguments[i] = LLVMBuildLoad2(r->builder, aggregate, arguments[i], "");
        }
        while (count)
            LLVMAddAttributeAtIndex(kernel, i + 1, attributes[--count]);
    }
    spirv_call(r, function->function, arguments, type->count);
    LLVMBuildRetVoid(r->builder);
    return kernel;
}

/* Producers export a kernel's body under the kernel's own name. Returns the linkage that the kernel inherits. */
static LLVMLinkage take_name_from_body(struct spirv_reader *r, const char *name)
{
    LLVMValueRef body = LLVMGetNamedFunction(r->module, name);
    if (!body || LLVMIsDeclaration(body) || LLVMGetFunctionCallConv(body) == LLVMSPIRKERNELCallConv)
        return LLVMExternalLinkage;
    /* The name under which Clang calls one kernel from another. */
    const char *new_name = spirv_format(r, "__clang_ocl_kern_imp_%s", name);
    LLVMSetValueName2(body, new_name, strlen(new_name));
    return LLVMGetLinkage(body) == LLVMWeakODRLinkage ? LLVMWeakODRLinkage : LLVMExternalLinkage;
}

static void add_kernel(struct spirv_reader *r, const uint32_t *words)
{
    spirv_open(r, words);
    spirv_word(r);
    const struct spirv_entry *function = spirv_function_operand(r);
    const char *name = spirv_string(r);
    /* Producers list the kernels of blocks too. Those take their literal's address, which only a kernel can give. */
    if (function->type->count &&
        function->type->members[0]->llvm == LLVMPointerTypeInContext(r->context, WEFT_SPACE_GENERIC))
        return;
    if (function->type->element->kind != SPIRV_VOID)
        spirv_fail(r, "kernel %s returns a value", name);

    LLVMLinkage linkage = take_name_from_body(r, name);
    spirv_claim_name(r, name);
    LLVMValueRef kernel = add_stub(r, name, function);
    LLVMSetLinkage(kernel, linkage);
    describe_arguments(r, kernel, function);
    for (const struct spirv_mode *mode = function->modes; mode; mode = mode->next)
        apply_mode(r, kernel, mode->words);
}

void spirv_add_kernels(struct spirv_reader *r)
{
    for (const struct spirv_entry_point *entry_point = r->entry_points; entry_point; entry_point = entry_point->next)
        add_kernel(r, entry_point->words);
}

const struct spirv_rule spirv_kernel_rules[] = {
    SPIRV_RULE(EntryPoint, read_entry_point, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(ExecutionMode, keep_mode, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(ExecutionModeId, keep_mode, .place = SPIRV_IN_MODULE),
    {},
};
