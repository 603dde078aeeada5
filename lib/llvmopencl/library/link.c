/* Finds the built-ins that a module declares in the embedded archive, and links the pieces that hold them. */
#include "archive.h"
#include "components.h"
#include "library.h"
#include "llvmopencl/ir.h"
#include "mangling.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#include <string.h>

extern const struct weft_archive weft_builtin_archive;

/* Versions of a built-in for calls that carry these fast-math flags, best first. */
static const struct {
    const char *prefix;
    LLVMFastMathFlags flags;
} versions[] = {
    {"__relaxed_", LLVMFastMathApproxFunc | LLVMFastMathNoNaNs | LLVMFastMathNoInfs},
    {"__without_nans_", LLVMFastMathNoNaNs},
};

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

static const struct weft_archive_entry *find(const char *name, unsigned layers)
{
    const struct weft_archive *archive = &weft_builtin_archive;
    const char *data = weft_archive_data(archive);
    uint32_t low = 0;
    for (uint32_t high = archive->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(data + archive->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct weft_archive_entry *found = nullptr;
    for (; low < archive->count && strcmp(data + archive->entries[low].name, name) == 0; low++)
        if (archive->entries[low].layer & layers)
            found = &archive->entries[low];
    return found;
}

/* Names the function from which the vector overload `name` can be made. */
static bool find_scalar(const char *name, unsigned layers, char out[static WEFT_MAX_BUILTIN_NAME])
{
    char scalar[WEFT_MAX_BUILTIN_NAME];
    if (!weft_mangle_scalar(name, scalar))
        return false;
    if (weft_mangle_prefixed(scalar, "__component_", out) && find(out, layers))
        return true;
    memcpy(out, scalar, sizeof scalar);
    return find(out, layers);
}

static bool is_available(const char *name, unsigned layers)
{
    char scalar[WEFT_MAX_BUILTIN_NAME];
    return find(name, layers) || find_scalar(name, layers, scalar);
}

bool weft_is_builtin(const char *name, size_t length)
{
    char terminated[WEFT_MAX_BUILTIN_NAME] = {};
    if (length >= sizeof terminated)
        return false;
    memcpy(terminated, name, length);
    return is_available(terminated, ~0U);
}

static unsigned layers_of(const struct weft_unit *unit)
{
    const char *target = unit->machine ? LLVMGetTargetName(LLVMGetTargetMachineTarget(unit->machine)) : "";
    if (strcmp(target, "nvptx64") == 0)
        return WEFT_LAYER_COMMON | WEFT_LAYER_NVPTX;
    return WEFT_LAYER_COMMON | WEFT_LAYER_CPU | (unit->cpu.has_mask_registers ? WEFT_LAYER_AVX512 : 0);
}

static LLVMValueRef declare(LLVMModuleRef module, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (!function) {
        function = LLVMAddFunction(module, name, type);
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    }
    return function;
}

static LLVMValueRef call_at(LLVMUseRef use)
{
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    return call && LLVMGetCalledValue(call) == LLVMGetUsedValue(use) ? call : nullptr;
}

static void choose_versions(LLVMModuleRef module, LLVMValueRef function, unsigned layers)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = call_at(use);
        if (!call || !LLVMCanValueUseFastMathFlags(call))
            continue;
        for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
            char name[WEFT_MAX_BUILTIN_NAME];
            if ((LLVMGetFastMathFlags(call) & versions[i].flags) == versions[i].flags &&
                weft_mangle_prefixed(name_of(function), versions[i].prefix, name) && is_available(name, layers)) {
                LLVMValueRef version = declare(module, name, LLVMGlobalGetValueType(function));
                LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, version);
                break;
            }
        }
    }
}

static bool link_piece(struct weft_unit *unit, const struct weft_archive_entry *entry, unsigned layers)
{
    const char *bitcode = weft_archive_data(&weft_builtin_archive) + entry->piece;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, entry->piece_size, "built-ins", false);
    LLVMModuleRef piece;
    if (LLVMGetBitcodeModuleInContext2(unit->context, buffer, &piece))
        return false;
    LLVMSetTarget(piece, LLVMGetTarget(unit->module));
    LLVMSetModuleDataLayout(piece, LLVMGetModuleDataLayout(unit->module));
    /* A neighbour in the piece must not displace the module's own definition, nor the target's. */
    FOR_EACH_FUNCTION (function, piece) {
        if (LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage)
            continue;
        LLVMValueRef namesake = LLVMGetNamedFunction(unit->module, name_of(function));
        if (namesake && (!LLVMIsDeclaration(namesake) || find(name_of(function), layers)->piece != entry->piece))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    return !LLVMLinkModules2(unit->module, piece);
}

static void synthesise(LLVMModuleRef module, LLVMValueRef function, unsigned layers)
{
    char name[WEFT_MAX_BUILTIN_NAME];
    LLVMTypeRef type = weft_component_type(LLVMGlobalGetValueType(function));
    if (!type || !find_scalar(name_of(function), layers, name))
        return;
    LLVMValueRef scalar = declare(module, name, type);
    if (LLVMGlobalGetValueType(scalar) != type)
        return;
    weft_define_by_component(function, scalar);
    LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    unsigned inline_kind = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(LLVMGetModuleContext(module), inline_kind, 0));
}

/* The library's definitions of these are for machines without the instruction. */
static bool use_fma_instruction(LLVMModuleRef module, LLVMValueRef function)
{
    const char *name = name_of(function);
    if (strcmp(name, "__weft_fused_f32") != 0 && strcmp(name, "__weft_fused_f64") != 0)
        return false;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    FOR_EACH_USE (use, function)
        if (call_at(use))
            LLVMSetInstructionCallConv(call_at(use), LLVMCCallConv);
    unsigned fma = LLVMLookupIntrinsicID("llvm.fma", strlen("llvm.fma"));
    LLVMReplaceAllUsesWith(function, LLVMGetIntrinsicDeclaration(module, fma, &type, 1));
    return true;
}

static bool is_wanted(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function);
}

static LLVMValueRef next_function(LLVMModuleRef module, LLVMValueRef previous)
{
    return previous ? LLVMGetNextFunction(previous) : LLVMGetFirstFunction(module);
}

/* Linking replaces declarations by definitions at the module's end, and adds there what those call. So one walk meets
 * everything, provided it holds on only to functions that stay. */
static bool define_declarations(struct weft_unit *unit, unsigned layers, bool has_fma)
{
    for (LLVMValueRef settled = nullptr, function; (function = next_function(unit->module, settled));) {
        const struct weft_archive_entry *entry =
            LLVMIsDeclaration(function) ? find(name_of(function), layers) : nullptr;
        if (entry && (!LLVMGetFirstUse(function) || (has_fma && use_fma_instruction(unit->module, function)))) {
            LLVMDeleteFunction(function);
        } else if (entry) {
            if (!link_piece(unit, entry, layers))
                return weft_unit_error(unit, "cannot link the built-in %s",
                                       weft_archive_data(&weft_builtin_archive) + entry->name);
        } else {
            if (is_wanted(function))
                synthesise(unit->module, function, layers);
            settled = function;
        }
    }
    return true;
}

bool weft_link_builtins(struct weft_unit *unit)
{
    unsigned layers = layers_of(unit);
    bool has_fma = (layers & WEFT_LAYER_NVPTX) || unit->cpu.has_fma;
    FOR_EACH_FUNCTION (function, unit->module)
        if (is_wanted(function))
            choose_versions(unit->module, function, layers);
    if (!define_declarations(unit, layers, has_fma))
        return false;
    FOR_EACH_FUNCTION (function, unit->module)
        if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage && is_available(name_of(function), layers))
            LLVMSetLinkage(function, LLVMInternalLinkage);

    return true;
}
