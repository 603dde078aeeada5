/* Reads what the runtime needs to know from a program's IR and from the metadata that Clang puts on kernels. */
#include "common/image.h"
#include "common/kernel_abi.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/program/graph.h"
#include "llvmopencl/program/program.h"

#include <inttypes.h>
#include <llvm-c/Target.h>

enum { MAX_ARGUMENT_BLOCK_SIZE = 1 << 20 };

/* The operands of a metadata node. */
struct fields {
    LLVMValueRef *values;
    unsigned count;
};

static struct fields fields_of(LLVMValueRef node)
{
    struct fields fields = {.count = node ? LLVMGetMDNodeNumOperands(node) : 0};
    fields.values = weft_allocate(fields.count, sizeof *fields.values);
    if (node)
        LLVMGetMDNodeOperands(node, fields.values);
    return fields;
}

/* Returns null if the kernel has no such metadata. */
static LLVMValueRef find_metadata(struct weft_unit *unit, LLVMValueRef kernel, const char *name)
{
    unsigned kind = LLVMGetMDKindIDInContext(unit->context, name, strlen(name));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    LLVMValueRef node = nullptr;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            node = LLVMMetadataAsValue(unit->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

static LLVMValueRef field(struct fields fields, unsigned index)
{
    return index < fields.count ? fields.values[index] : nullptr;
}

static char *copy_field(struct fields fields, unsigned index)
{
    unsigned length = 0;
    const char *text = field(fields, index) ? LLVMGetMDString(field(fields, index), &length) : "";
    return weft_copy_text(text, length);
}

static uint64_t number_field(struct fields fields, unsigned index)
{
    return LLVMIsAConstantInt(field(fields, index)) ? LLVMConstIntGetZExtValue(field(fields, index)) : 0;
}

static LLVMAttributeRef find_attribute(LLVMValueRef function, unsigned parameter, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, parameter + 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static enum weft_argument_kind classify(LLVMTypeRef type, const char *base_type, uint32_t qualifiers)
{
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return WEFT_ARGUMENT_VALUE;
    if (qualifiers & WEFT_QUALIFIER_PIPE)
        return WEFT_ARGUMENT_PIPE;
    switch (LLVMGetPointerAddressSpace(type)) {
    case WEFT_SPACE_CONSTANT: return WEFT_ARGUMENT_CONSTANT;
    case WEFT_SPACE_LOCAL: return WEFT_ARGUMENT_LOCAL;
    case WEFT_SPACE_PRIVATE:
        if (weft_has_prefix(base_type, "image"))
            return WEFT_ARGUMENT_IMAGE;
        if (strcmp(base_type, "sampler_t") == 0)
            return WEFT_ARGUMENT_SAMPLER;
        return strcmp(base_type, "queue_t") == 0 ? WEFT_ARGUMENT_QUEUE : WEFT_ARGUMENT_GLOBAL;
    default: return WEFT_ARGUMENT_GLOBAL;
    }
}

static uint32_t parse_qualifiers(const char *text)
{
    return (strstr(text, "const") ? WEFT_QUALIFIER_CONST : 0) |
           (strstr(text, "restrict") ? WEFT_QUALIFIER_RESTRICT : 0) |
           (strstr(text, "volatile") ? WEFT_QUALIFIER_VOLATILE : 0) | (strstr(text, "pipe") ? WEFT_QUALIFIER_PIPE : 0);
}

static enum weft_access_qualifier parse_access(const char *text)
{
    if (strcmp(text, "read_only") == 0)
        return WEFT_ACCESS_READ;
    if (strcmp(text, "write_only") == 0)
        return WEFT_ACCESS_WRITE;
    return strcmp(text, "read_write") == 0 ? WEFT_ACCESS_READ_WRITE : WEFT_ACCESS_NONE;
}

static bool may_write(const struct weft_argument_info *argument, LLVMValueRef parameter)
{
    switch (argument->kind) {
    case WEFT_ARGUMENT_GLOBAL: return weft_may_write_through(parameter);
    case WEFT_ARGUMENT_IMAGE: return argument->access != WEFT_ACCESS_READ;
    case WEFT_ARGUMENT_LOCAL:
    case WEFT_ARGUMENT_PIPE: return true;
    default: return false;
    }
}

static uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static bool reflect_arguments(struct weft_unit *unit, LLVMValueRef function, struct weft_kernel_info *kernel)
{
    enum { NAME, TYPE, BASE_TYPE, QUALIFIERS, ACCESS, COLUMNS };
    static const char *const column_names[] = {"kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type",
                                               "kernel_arg_type_qual", "kernel_arg_access_qual"};
    struct fields columns[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        columns[c] = fields_of(find_metadata(unit, function, column_names[c]));

    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    kernel->argument_count = LLVMCountParams(function);
    kernel->arguments = weft_allocate(kernel->argument_count, sizeof *kernel->arguments);
    uint64_t end = 0;
    for (unsigned i = 0; i < kernel->argument_count; i++) {
        char *row[COLUMNS];
        for (int c = 0; c < COLUMNS; c++)
            row[c] = copy_field(columns[c], i);
        LLVMAttributeRef by_value = find_attribute(function, i, "byval"), stated = find_attribute(function, i, "align");
        LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(function, i));

        struct weft_argument_info *argument = &kernel->arguments[i];
        argument->name = row[NAME];
        argument->type_name = row[TYPE];
        argument->qualifiers = parse_qualifiers(row[QUALIFIERS]);
        argument->access = parse_access(row[ACCESS]);
        argument->kind = by_value ? WEFT_ARGUMENT_VALUE : classify(type, row[BASE_TYPE], argument->qualifiers);
        argument->may_write = may_write(argument, LLVMGetParam(function, i));
        uint64_t size =
            argument->kind == WEFT_ARGUMENT_IMAGE ? sizeof(struct weft_image) : LLVMABISizeOfType(layout, type);
        uint64_t alignment =
            by_value && stated ? LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(layout, type);
        alignment = alignment < 4 ? 4 : alignment > WEFT_MAX_ALIGNMENT ? WEFT_MAX_ALIGNMENT : alignment;
        argument->offset = end = round_up(end, alignment);
        argument->size = size;
        end += size;
        for (int c = BASE_TYPE; c < COLUMNS; c++)
            free(row[c]);
    }
    for (int c = 0; c < COLUMNS; c++)
        free(columns[c].values);
    kernel->argument_block_size = round_up(end, 4);
    return end <= MAX_ARGUMENT_BLOCK_SIZE ||
           weft_unit_error(unit, "the arguments of '%s' take %" PRIu64 " bytes, and the limit is %d", kernel->name, end,
                           MAX_ARGUMENT_BLOCK_SIZE);
}

static void put_type_hint(struct weft_bytes *text, struct fields hint)
{
    LLVMTypeRef type = LLVMTypeOf(hint.values[0]);
    unsigned width = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
    type = width ? LLVMGetElementType(type) : type;
    const char *name = "double";
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) {
        unsigned bits = LLVMGetIntTypeWidth(type);
        name = bits == 8 ? "uchar" : bits == 16 ? "ushort" : bits == 32 ? "uint" : "ulong";
        bool is_signed = number_field(hint, 1);
        name += is_signed;
    } else if (LLVMGetTypeKind(type) != LLVMDoubleTypeKind) {
        name = LLVMGetTypeKind(type) == LLVMHalfTypeKind ? "half" : "float";
    }
    weft_bytes_printf(text, "%s%.0u", name, width);
}

static void reflect_attributes(struct weft_unit *unit, LLVMValueRef function, struct weft_kernel_info *kernel)
{
    enum { REQUIRED_SIZE, SIZE_HINT, TYPE_HINT, SUB_GROUP_SIZE, COUNT };
    static const char *const names[] = {"reqd_work_group_size", "work_group_size_hint", "vec_type_hint",
                                        "intel_reqd_sub_group_size"};
    struct weft_bytes text = {};
    for (int a = 0; a < COUNT; a++) {
        struct fields fields = fields_of(find_metadata(unit, function, names[a]));
        if (fields.count) {
            weft_bytes_printf(&text, "%s%s(", text.size ? " " : "", names[a]);
            if (a == TYPE_HINT)
                put_type_hint(&text, fields);
            for (unsigned i = 0; a != TYPE_HINT && i < fields.count; i++)
                weft_bytes_printf(&text, "%s%" PRIu64, i ? "," : "", number_field(fields, i));
            weft_bytes_printf(&text, ")");
        }
        for (unsigned i = 0; a == REQUIRED_SIZE && i < 3; i++)
            kernel->required_local_size[i] = number_field(fields, i);
        if (a == SUB_GROUP_SIZE)
            kernel->required_sub_group_size = number_field(fields, 0);
        free(fields.values);
    }
    kernel->attributes = weft_copy_text(text.data, text.size);
    weft_bytes_free(&text);

    LLVMAttributeRef flags = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, WEFT_FLAGS_ATTRIBUTE,
                                                           strlen(WEFT_FLAGS_ATTRIBUTE));
    unsigned length;
    kernel->flags = flags ? strtoul(LLVMGetStringAttributeValue(flags, &length), nullptr, 10) : 0;
}

static bool concerns_sub_groups(const char *callee)
{
    static const char *const primitives[] = {"__weft_ballot", "__weft_shuffle_", "__weft_reduce_", "__weft_scan_"};
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
        if (weft_has_prefix(callee, primitives[i]))
            return true;
    return strstr(callee, "sub_group");
}

static bool concerns_enqueue(const char *callee)
{
    return weft_has_prefix(callee, "__enqueue_kernel_") || weft_has_prefix(callee, "__get_kernel_") ||
           strstr(callee, "ocl_clkevent") || strstr(callee, "get_default_queue") || strstr(callee, "create_user_event");
}

static void reflect_uses(struct weft_unit *unit, struct weft_node *reached, struct weft_kernel_info *kernel)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    for (; reached; reached = reached->next_reached) {
        LLVMValueRef value = reached->value;
        if (LLVMIsAFunction(value) && LLVMIsDeclaration(value)) {
            kernel->uses_sub_groups |= concerns_sub_groups(weft_name_of(value));
            kernel->enqueues |= concerns_enqueue(weft_name_of(value));
        } else if (LLVMIsAGlobalVariable(value) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == WEFT_SPACE_LOCAL) {
            kernel->local_memory_size += LLVMABISizeOfType(layout, LLVMGlobalGetValueType(value));
        }
    }
}

/* The initializer and the kernels made of blocks have no source form, and so no metadata on their arguments. */
static bool is_internal(struct weft_unit *unit, LLVMValueRef kernel)
{
    return !find_metadata(unit, kernel, "kernel_arg_addr_space");
}

static bool reflect_kernels(struct weft_unit *unit, struct weft_program_info *program)
{
    FOR_EACH_FUNCTION (function, unit->module)
        if (weft_is_kernel(function))
            ++*(is_internal(unit, function) ? &program->internal_kernel_count : &program->kernel_count);
    program->kernels = weft_allocate(program->kernel_count + program->internal_kernel_count, sizeof *program->kernels);
    struct weft_kernel_info *next[] = {program->kernels, program->kernels + program->kernel_count};
    struct weft_graph graph = {};
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!weft_is_kernel(function))
            continue;
        struct weft_kernel_info *kernel = next[is_internal(unit, function)]++;
        kernel->name = weft_copy_text(weft_name_of(function), strlen(weft_name_of(function)));
        reflect_attributes(unit, function, kernel);
        reflect_arguments(unit, function, kernel);
        reflect_uses(unit, weft_graph_reach(&graph, function), kernel);
    }
    weft_graph_free(&graph);
    return !unit->has_failed;
}

static void reflect_variables(struct weft_unit *unit, struct weft_program_info *program)
{
    program->variable_count = LLVMGetNamedMetadataNumOperands(unit->module, WEFT_VARIABLES_METADATA);
    program->variables = weft_allocate(program->variable_count, sizeof *program->variables);
    program->variables_alignment = WEFT_MAX_ALIGNMENT;
    LLVMValueRef *nodes = weft_allocate(program->variable_count, sizeof *nodes);
    LLVMGetNamedMetadataOperands(unit->module, WEFT_VARIABLES_METADATA, nodes);
    for (uint32_t i = 0; i < program->variable_count; i++) {
        struct fields fields = fields_of(nodes[i]);
        struct weft_variable_info *variable = &program->variables[i];
        *variable =
            (struct weft_variable_info){copy_field(fields, 0), number_field(fields, 1), number_field(fields, 2)};
        program->variables_size = variable->offset + variable->size;
        if (number_field(fields, 3) > program->variables_alignment)
            program->variables_alignment = number_field(fields, 3);
        free(fields.values);
    }
    free(nodes);
}

bool weft_reflect(struct weft_unit *unit, struct weft_program_info *program)
{
    reflect_variables(unit, program);
    return reflect_kernels(unit, program);
}
