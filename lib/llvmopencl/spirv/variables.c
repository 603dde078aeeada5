/* Variables: of functions, of the program, and built in. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

#define HOST_NAME "weft.host_name"

enum built_in_shape { SIZE_PER_DIMENSION, ONE_SIZE, ONE_UINT, MASK };

static const struct {
    SpvBuiltIn built_in;
    enum built_in_shape shape;
    const char *function;
} built_ins[] = {
    {SpvBuiltInGlobalInvocationId, SIZE_PER_DIMENSION, "get_global_id"},
    {SpvBuiltInGlobalSize, SIZE_PER_DIMENSION, "get_global_size"},
    {SpvBuiltInGlobalOffset, SIZE_PER_DIMENSION, "get_global_offset"},
    {SpvBuiltInLocalInvocationId, SIZE_PER_DIMENSION, "get_local_id"},
    {SpvBuiltInWorkgroupSize, SIZE_PER_DIMENSION, "get_local_size"},
    {SpvBuiltInEnqueuedWorkgroupSize, SIZE_PER_DIMENSION, "get_enqueued_local_size"},
    {SpvBuiltInWorkgroupId, SIZE_PER_DIMENSION, "get_group_id"},
    {SpvBuiltInNumWorkgroups, SIZE_PER_DIMENSION, "get_num_groups"},
    {SpvBuiltInGlobalLinearId, ONE_SIZE, "get_global_linear_id"},
    {SpvBuiltInLocalInvocationIndex, ONE_SIZE, "get_local_linear_id"},
    {SpvBuiltInWorkDim, ONE_UINT, "get_work_dim"},
    {SpvBuiltInSubgroupSize, ONE_UINT, "get_sub_group_size"},
    {SpvBuiltInSubgroupMaxSize, ONE_UINT, "get_max_sub_group_size"},
    {SpvBuiltInNumSubgroups, ONE_UINT, "get_num_sub_groups"},
    {SpvBuiltInNumEnqueuedSubgroups, ONE_UINT, "get_enqueued_num_sub_groups"},
    {SpvBuiltInSubgroupId, ONE_UINT, "get_sub_group_id"},
    {SpvBuiltInSubgroupLocalInvocationId, ONE_UINT, "get_sub_group_local_id"},
    {SpvBuiltInSubgroupEqMask, MASK, "get_sub_group_eq_mask"},
    {SpvBuiltInSubgroupGeMask, MASK, "get_sub_group_ge_mask"},
    {SpvBuiltInSubgroupGtMask, MASK, "get_sub_group_gt_mask"},
    {SpvBuiltInSubgroupLeMask, MASK, "get_sub_group_le_mask"},
    {SpvBuiltInSubgroupLtMask, MASK, "get_sub_group_lt_mask"},
};

static LLVMValueRef query(struct spirv_reader *r, enum built_in_shape shape, const char *function)
{
    if (shape != SIZE_PER_DIMENSION) {
        LLVMTypeRef type = shape == ONE_SIZE ? r->i64 : shape == ONE_UINT ? r->i32 : LLVMVectorType(r->i32, 4);
        return spirv_built_in(r, type, function, nullptr, 0);
    }
    LLVMValueRef sizes[3];
    for (unsigned i = 0; i < 3; i++)
        sizes[i] = SPIRV_BUILT_IN(r, r->i64, function, SPIRV_UNSIGNED(spirv_i32(r, i)));
    return spirv_gather(r, sizes, 3);
}

/* A private copy, because DPC++ casts and indexes the pointer. It dissolves into the calls that are used. */
static LLVMValueRef built_in_variable(struct spirv_reader *r, uint32_t built_in, const struct spirv_type *type)
{
    spirv_expect(r, type, SPIRV_INTEGERS, "a built-in variable");
    for (size_t i = 0; i < sizeof built_ins / sizeof *built_ins; i++) {
        if (built_ins[i].built_in != built_in)
            continue;
        LLVMValueRef value = query(r, built_ins[i].shape, built_ins[i].function);
        return spirv_in_memory(r, spirv_resize(r, value, type->llvm, false));
    }
    spirv_unsupported(r, "BuiltIn", built_in);
}

static void align(struct spirv_reader *r, LLVMValueRef variable, const struct spirv_type *type)
{
    const uint32_t *asked = r->now.result->decorations.alignment;
    unsigned natural = LLVMABIAlignmentOfType(r->layout, type->llvm);
    LLVMSetAlignment(variable, asked && *asked > natural ? *asked : natural);
}

static LLVMValueRef function_variable(struct spirv_reader *r, const struct spirv_type *type, LLVMValueRef initializer)
{
    LLVMValueRef variable = spirv_variable(r, type->llvm);
    align(r, variable, type);
    if (!initializer)
        return variable;
    if (!(type->kind & (SPIRV_ARRAY | SPIRV_STRUCT)) || !LLVMIsConstant(initializer)) {
        LLVMBuildStore(r->builder, initializer, variable);
        return variable;
    }
    /* LLVM would store an aggregate one element at a time. */
    LLVMValueRef size = LLVMConstInt(r->i64, type->size, false);
    if (LLVMIsNull(initializer) || LLVMIsUndef(initializer)) {
        LLVMBuildMemSet(r->builder, variable, LLVMConstNull(r->i8), size, LLVMGetAlignment(variable));
        return variable;
    }
    LLVMValueRef original = spirv_constant_data(r, initializer);
    align(r, original, type);
    LLVMBuildMemCpy(r->builder, variable, LLVMGetAlignment(variable), original, LLVMGetAlignment(original), size);
    return variable;
}

static LLVMValueRef program_variable(struct spirv_reader *r, const struct spirv_type *type,
                                     enum weft_address_space space, LLVMValueRef initializer)
{
    const struct spirv_entry *entry = r->now.result;
    bool is_constant = space == WEFT_SPACE_CONSTANT || (entry->decorations.marks & SPIRV_MARK_CONSTANT);
    if (space == WEFT_SPACE_GENERIC || (space == WEFT_SPACE_PRIVATE && !is_constant))
        spirv_fail(r, "a variable outside a function cannot have this storage class");
    if (initializer && !LLVMIsConstant(initializer))
        spirv_fail(r, "its initializer is not known at build time");

    LLVMValueRef variable = LLVMAddGlobalInAddressSpace(r->module, type->llvm, "", space);
    spirv_apply_linkage(r, entry, variable);
    align(r, variable, type);
    if (space == WEFT_SPACE_LOCAL) {
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetInitializer(variable, LLVMGetUndef(type->llvm));
        return variable;
    }
    LLVMSetGlobalConstant(variable, is_constant && !entry->decorations.host_name);
    if (!spirv_is_imported(entry))
        LLVMSetInitializer(variable, initializer ? initializer : LLVMConstNull(type->llvm));
    if (entry->decorations.host_name) {
        LLVMValueRef name = spirv_text(r, entry->decorations.host_name);
        spirv_attach(r, variable, HOST_NAME, spirv_node(r, &name, 1));
        LLVMSetExternallyInitialized(variable, true);
    }
    return variable;
}

const char *weft_spirv_host_name(LLVMValueRef variable)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(variable));
    unsigned kind = LLVMGetMDKindIDInContext(context, HOST_NAME, strlen(HOST_NAME)), name_length = 0;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    const char *name = nullptr;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            name = LLVMGetMDString(LLVMGetOperand(node, 0), &name_length);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return name;
}

static LLVMValueRef read_variable(struct spirv_reader *r)
{
    const struct spirv_entry *entry = r->now.result;
    enum weft_address_space space = spirv_address_space(r, spirv_word(r));
    if (space != LLVMGetPointerAddressSpace(spirv_result_type(r, SPIRV_POINTER)))
        spirv_fail(r, "its storage class is not that of its type");
    const struct spirv_type *type = spirv_pointee(r, r->now.type, SPIRV_SIZED);
    LLVMValueRef initializer = spirv_more(r) ? spirv_operand_of_type(r, type->llvm) : nullptr;

    LLVMValueRef variable;
    if (entry->decorations.built_in)
        variable = built_in_variable(r, *entry->decorations.built_in, type);
    else if (entry->owner && space == WEFT_SPACE_PRIVATE)
        variable = function_variable(r, type, initializer);
    else
        variable = program_variable(r, type, space, initializer);
    spirv_define_pointer(r, variable, false);
    return nullptr;
}

const struct spirv_rule spirv_variable_rules[] = {
    SPIRV_RULE(Variable, read_variable, .place = SPIRV_ANYWHERE),
    {},
};
