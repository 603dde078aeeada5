/* Removes what a program, or one kernel of it, cannot reach. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/program/graph.h"
#include "llvmopencl/program/program.h"

#include <llvm-c/Comdat.h>

bool weft_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

const char *weft_name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMMetadataRef weft_metadata_of_global(LLVMValueRef global, const char *kind)
{
    unsigned wanted = LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(global)), kind, strlen(kind));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef found = nullptr;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            found = LLVMValueMetadataEntriesGetMetadata(entries, i);
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

static void erase(LLVMValueRef global)
{
    LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
    if (LLVMIsAFunction(global))
        LLVMDeleteFunction(global);
    else
        LLVMDeleteGlobal(global);
}

static bool keep_only_reached(struct weft_unit *unit, struct weft_graph *graph)
{
    FOR_EACH_FUNCTION (function, unit->module)
        if (!weft_graph_was_reached(graph, function))
            weft_llvm_delete_body(function);
    bool is_whole = !graph->has_unreadable_body && weft_llvm_finish_loading(unit->module);
    if (is_whole) {
        FOR_EACH_GLOBAL (global, unit->module)
            if (!weft_graph_was_reached(graph, global))
                erase(global);
        FOR_EACH_FUNCTION (function, unit->module)
            if (!weft_graph_was_reached(graph, function))
                erase(function);
    }
    weft_graph_free(graph);
    return is_whole || weft_unit_error(unit, "the program's IR cannot be read");
}

static void make_internal(LLVMValueRef global)
{
    LLVMSetComdat(global, nullptr);
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMPrivateLinkage &&
        LLVMGetLinkage(global) != LLVMAppendingLinkage) {
        LLVMSetVisibility(global, LLVMDefaultVisibility);
        LLVMSetLinkage(global, LLVMInternalLinkage);
    }
}

static bool is_program_variable(LLVMValueRef global)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == WEFT_SPACE_GLOBAL && !LLVMIsDeclaration(global) &&
           !LLVMIsGlobalConstant(global) && !weft_has_prefix(weft_name_of(global), "llvm.");
}

bool weft_drop_unused(struct weft_unit *unit)
{
    for (LLVMValueRef alias; (alias = LLVMGetFirstGlobalAlias(unit->module));) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        weft_llvm_delete_alias(alias);
    }
    struct weft_graph graph = {};
    FOR_EACH_FUNCTION (function, unit->module) {
        if (weft_is_kernel(function))
            weft_graph_reach_more(&graph, function);
        else
            make_internal(function);
    }
    FOR_EACH_GLOBAL (global, unit->module) {
        if (is_program_variable(global) || strcmp(weft_name_of(global), "llvm.global_ctors") == 0)
            weft_graph_reach_more(&graph, global);
        make_internal(global);
    }
    return keep_only_reached(unit, &graph);
}

bool weft_select_kernel(struct weft_unit *unit)
{
    LLVMValueRef kernel = unit->kernel ? LLVMGetNamedFunction(unit->module, unit->kernel->name) : nullptr;
    if (!kernel)
        return weft_unit_error(unit, "the program has no such kernel");
    struct weft_graph graph = {};
    weft_graph_reach(&graph, kernel);
    if (!keep_only_reached(unit, &graph))
        return false;
    FOR_EACH_FUNCTION (function, unit->module)
        make_internal(function);
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    return true;
}
