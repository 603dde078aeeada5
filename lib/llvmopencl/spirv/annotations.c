/* What a module says about itself and its ids: capabilities, extensions, names, decorations and linkage. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

#define MAX_ALIGNMENT (1u << 30)

static LLVMValueRef read_capability(struct spirv_reader *r)
{
    uint32_t capability = spirv_word(r);
    for (size_t i = 0; i < weft_spirv_capability_count; i++)
        if (weft_spirv_capabilities[i].value == capability)
            return nullptr;
    spirv_unsupported(r, "Capability", capability);
}

static LLVMValueRef read_extension(struct spirv_reader *r)
{
    const char *name = spirv_string(r);
    for (size_t i = 0; i < weft_spirv_extension_count; i++)
        if (strcmp(weft_spirv_extensions[i].name, name) == 0)
            return nullptr;
    spirv_fail(r, "extension %s is not supported", name);
}

static LLVMValueRef read_memory_model(struct spirv_reader *r)
{
    uint32_t addressing = spirv_word(r), model = spirv_word(r);
    if (addressing != SpvAddressingModelPhysical64)
        spirv_unsupported(r, "AddressingModel", addressing);
    if (model != SpvMemoryModelOpenCL)
        spirv_unsupported(r, "MemoryModel", model);
    r->has_memory_model = true;
    return nullptr;
}

static LLVMValueRef read_name(struct spirv_reader *r)
{
    struct spirv_entry *entry = spirv_id(r);
    entry->name = spirv_string(r);
    return nullptr;
}

static unsigned parameter_mark(uint32_t attribute)
{
    switch (attribute) {
    case SpvFunctionParameterAttributeZext: return SPIRV_MARK_ZERO_EXTEND;
    case SpvFunctionParameterAttributeSext: return SPIRV_MARK_SIGN_EXTEND;
    case SpvFunctionParameterAttributeByVal: return SPIRV_MARK_BY_VALUE;
    case SpvFunctionParameterAttributeSret: return SPIRV_MARK_STRUCT_RETURN;
    case SpvFunctionParameterAttributeNoAlias: return SPIRV_MARK_RESTRICT;
    case SpvFunctionParameterAttributeNoWrite: return SPIRV_MARK_NO_WRITE;
    default: return 0;
    }
}

static const uint32_t *literal(struct spirv_reader *r)
{
    spirv_word(r);
    return r->now.at - 1;
}

static LLVMValueRef read_decoration(struct spirv_reader *r)
{
    struct spirv_decorations *target = &spirv_id(r)->decorations;
    switch (spirv_word(r)) {
    case SpvDecorationCPacked: target->marks |= SPIRV_MARK_PACKED; break;
    case SpvDecorationConstant: target->marks |= SPIRV_MARK_CONSTANT; break;
    case SpvDecorationVolatile: target->marks |= SPIRV_MARK_VOLATILE; break;
    case SpvDecorationRestrict: target->marks |= SPIRV_MARK_RESTRICT; break;
    case SpvDecorationSaturatedConversion: target->marks |= SPIRV_MARK_SATURATED; break;
    case SpvDecorationNoSignedWrap: target->marks |= SPIRV_MARK_NO_SIGNED_WRAP; break;
    case SpvDecorationNoUnsignedWrap: target->marks |= SPIRV_MARK_NO_UNSIGNED_WRAP; break;
    case SpvDecorationFuncParamAttr: target->marks |= parameter_mark(spirv_word(r)); break;
    case SpvDecorationBuiltIn: target->built_in = literal(r); break;
    case SpvDecorationSpecId: target->spec_id = literal(r); break;
    case SpvDecorationFPRoundingMode: target->rounding = literal(r); break;
    case SpvDecorationFPFastMathMode: target->fast_math = literal(r); break;
    case SpvDecorationAlignment:
        target->alignment = literal(r);
        if (__builtin_popcount(*target->alignment) != 1 || *target->alignment > MAX_ALIGNMENT)
            spirv_fail(r, "%u is not an alignment", *target->alignment);
        break;
    case SpvDecorationLinkageAttributes:
        target->link_name = spirv_string(r);
        target->linkage = literal(r);
        break;
    case SpvDecorationHostAccessINTEL:
    case SpvDecorationHostAccessPreviewINTEL:
        spirv_word(r);
        target->host_name = spirv_string(r);
        break;
    default:
        /* The rest that the supported capabilities allow are hints. */
        return spirv_skip(r);
    }
    return nullptr;
}

static LLVMValueRef read_decoration_with_id(struct spirv_reader *r)
{
    struct spirv_decorations *target = &spirv_id(r)->decorations;
    if (spirv_word(r) != SpvDecorationAlignmentId)
        return spirv_skip(r);
    /* The constant is declared later, so its literal is taken from the module's words. */
    const uint32_t *words = spirv_id(r)->words;
    uint32_t opcode = *words & SpvOpCodeMask;
    if ((opcode != SpvOpConstant && opcode != SpvOpSpecConstant) || *words >> SpvWordCountShift < 4 ||
        __builtin_popcount(words[3]) != 1 || words[3] > MAX_ALIGNMENT)
        spirv_fail(r, "%%%u is not an alignment", r->now.at[-1]);
    if (opcode != SpvOpConstant)
        spirv_fail(r, "an alignment that is a specialisation constant is not supported");
    target->alignment = &words[3];
    return nullptr;
}

#define INHERIT(field) target->field = group->field ? group->field : target->field

static LLVMValueRef read_group_decoration(struct spirv_reader *r)
{
    const struct spirv_decorations *group = &spirv_id(r)->decorations;
    while (spirv_more(r)) {
        struct spirv_decorations *target = &spirv_id(r)->decorations;
        target->marks |= group->marks;
        INHERIT(alignment);
        INHERIT(built_in);
        INHERIT(spec_id);
        INHERIT(rounding);
        INHERIT(fast_math);
        INHERIT(linkage);
        INHERIT(link_name);
        INHERIT(host_name);
    }
    return nullptr;
}

bool spirv_is_imported(const struct spirv_entry *entry)
{
    return entry->decorations.linkage && *entry->decorations.linkage == SpvLinkageTypeImport;
}

void spirv_claim_name(struct spirv_reader *r, const char *name)
{
    if (!*name || weft_has_prefix(name, "llvm."))
        spirv_fail(r, "\"%s\" cannot be a name for linking", name);
    if (LLVMGetNamedFunction(r->module, name) || LLVMGetNamedGlobal(r->module, name))
        spirv_fail(r, "the name %s is given twice", name);
}

void spirv_apply_linkage(struct spirv_reader *r, const struct spirv_entry *entry, LLVMValueRef global)
{
    const struct spirv_decorations *decorations = &entry->decorations;
    const char *name = decorations->link_name;
    if (decorations->linkage) {
        spirv_claim_name(r, name);
        if (*decorations->linkage == SpvLinkageTypeLinkOnceODR)
            LLVMSetLinkage(global, LLVMWeakODRLinkage); /* LLVM's linkonce would be dropped before a later link. */
        else if (*decorations->linkage != SpvLinkageTypeExport && *decorations->linkage != SpvLinkageTypeImport)
            spirv_unsupported(r, "LinkageType", *decorations->linkage);
    } else {
        /* The prefix keeps a name that is only for debugging from hiding a built-in function. */
        name = spirv_format(r, "spirv.%s", entry->name ? entry->name : "");
        LLVMSetLinkage(global, LLVMInternalLinkage);
    }
    LLVMSetValueName2(global, name, strlen(name));
}

#define IGNORE(op, where) SPIRV_RULE(op, spirv_skip, .place = (where))

const struct spirv_rule spirv_annotation_rules[] = {
    SPIRV_RULE(Capability, read_capability, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(Extension, read_extension, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(MemoryModel, read_memory_model, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(Name, read_name, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(Decorate, read_decoration, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(DecorateId, read_decoration_with_id, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(GroupDecorate, read_group_decoration, .place = SPIRV_IN_MODULE),
    IGNORE(DecorationGroup, SPIRV_IN_MODULE),
    IGNORE(DecorateString, SPIRV_IN_MODULE),
    IGNORE(MemberDecorate, SPIRV_IN_MODULE),
    IGNORE(MemberDecorateString, SPIRV_IN_MODULE),
    IGNORE(GroupMemberDecorate, SPIRV_IN_MODULE),
    IGNORE(MemberName, SPIRV_IN_MODULE),
    IGNORE(Source, SPIRV_IN_MODULE),
    IGNORE(SourceContinued, SPIRV_IN_MODULE),
    IGNORE(SourceExtension, SPIRV_IN_MODULE),
    IGNORE(ModuleProcessed, SPIRV_IN_MODULE),
    IGNORE(AliasDomainDeclINTEL, SPIRV_ANYWHERE),
    IGNORE(AliasScopeDeclINTEL, SPIRV_ANYWHERE),
    IGNORE(AliasScopeListDeclINTEL, SPIRV_ANYWHERE),
    IGNORE(Nop, SPIRV_ANYWHERE),
    {},
};
