/* inline: leaves one function, apart from noinline ones that know nothing of work-items. Then folds what the variant
 * knows of the argument block. */
#include "common/protocol.h"
#include "llvmopencl/workgroup/kernel.h"

#include <string.h>

static bool is_primitive(LLVMValueRef function)
{
    const char *name = name_of(function);
    return LLVMIsDeclaration(function) && starts_with(name, "__weft_") && !starts_with(name, "__weft_lanewise_");
}

static bool is_late(LLVMValueRef function)
{
    return starts_with(name_of(function), "__weft_late_") && !LLVMIsDeclaration(function);
}

static void mark_functions_that_use(LLVMValueRef value, struct weft_map *marked)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            user = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
        if (weft_map_mark(marked, user))
            mark_functions_that_use(user, marked);
    }
}

/* noalias would let LLVM keep a value across a barrier, where another work-item changes it. Buffers over host memory
 * need not be aligned as their types say. */
static void remove_promises(LLVMValueRef function_or_call, unsigned count)
{
    for (unsigned i = 1; i <= count; i++) {
        remove_attribute(function_or_call, i, "noalias");
        LLVMValueRef value = LLVMIsACallInst(function_or_call) ? operand(function_or_call, i - 1)
                                                               : LLVMGetParam(function_or_call, i - 1);
        if (kind_of(value) == LLVMPointerTypeKind && space_of(value) != WEFT_SPACE_PRIVATE)
            remove_attribute(function_or_call, i, "align");
    }
    remove_attribute(function_or_call, LLVMAttributeFunctionIndex, "optnone");
}

/* Inlining a function that is called from many places, itself called from many, could grow without bound. */
struct growth {
    const struct weft_map *knows_work_items;
    uint64_t largest_inlined;
    struct weft_map sizes;
};

static uint64_t inlined_size(struct growth *growth, LLVMValueRef function);

static bool is_too_large(struct growth *growth, LLVMValueRef function)
{
    LLVMUseRef use = LLVMGetFirstUse(function);
    return use && LLVMGetNextUse(use) && !weft_map_get(growth->knows_work_items, function) &&
           inlined_size(growth, function) > growth->largest_inlined;
}

static uint64_t inlined_size(struct growth *growth, LLVMValueRef function)
{
    uint64_t *size = weft_map_get(&growth->sizes, function);
    if (size)
        return *size;
    size = TEMPORARY(uint64_t, 1);
    weft_map_set(&growth->sizes, function, size);
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : nullptr;
        bool is_inlined = callee && !is_late(callee) && !is_too_large(growth, callee);
        *size += 1 + (is_inlined && *size < UINT32_MAX ? inlined_size(growth, callee) : 0);
    }
    return *size;
}

static struct growth limit_growth(const struct weft_map *knows_work_items)
{
    enum { QUICK_BUDGET = 25000, FULL_BUDGET = 150000, ALWAYS_SMALL = 100 };
    uint64_t budget = effort() == WEFT_EFFORT_FULL ? FULL_BUDGET : QUICK_BUDGET;
    for (uint64_t largest = budget;; largest /= 2) {
        struct growth growth = {knows_work_items, largest, {0}};
        if (inlined_size(&growth, kernel_function()) <= budget || largest / 2 < ALWAYS_SMALL)
            return growth;
    }
}

static void prepare_function(LLVMValueRef function, bool knows_work_items, bool is_large)
{
    bool stays = has_attribute(function, LLVMAttributeFunctionIndex, "noinline") && !knows_work_items &&
                 !has_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    remove_promises(function, LLVMCountParams(function));
    struct weft_list users = users_of(function);
    FOR_EACH (LLVMValueRef, call, users)
        if (LLVMIsACallInst(call)) {
            remove_promises(call, LLVMGetNumArgOperands(call));
            remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
        }
    if (is_late(function)) {
        remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
        add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0); /* Passes then spend no time on it. */
    } else if (is_large) {
        remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    } else if (!stays) {
        remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
}

static bool find_known_bytes(uint64_t offset, uint64_t size, uint64_t *bits)
{
    const struct weft_variant_spec *spec = &ir.unit->spec;
    uint64_t found = 0;
    *bits = 0;
    for (unsigned i = 0; i < spec->known_word_count; i++)
        for (uint64_t byte = 0; byte < 4; byte++) {
            uint64_t place = spec->known_words[i].offset + byte - offset;
            if (place < size) {
                *bits |= (uint64_t)(spec->known_words[i].value >> 8 * byte & 0xff) << 8 * place;
                found++;
            }
        }
    return found == size;
}

static void fold_argument_load(LLVMValueRef load, uint64_t offset)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    uint64_t bits;
    set_metadata(load, "invariant.load", nullptr);
    if (!is_scalar_type(type) || size_of(type) > 8 || !find_known_bytes(offset, size_of(type), &bits))
        return;
    LLVMValueRef value = constant(LLVMIntTypeInContext(ir.unit->context, bits_of(load)), (int64_t)bits);
    replace_instruction(load, kind_of(load) == LLVMPointerTypeKind ? LLVMConstIntToPtr(value, type)
                                                                   : LLVMConstBitCast(value, type));
}

static void fold_arguments(LLVMValueRef pointer, int64_t offset)
{
    struct weft_list users = users_of(pointer);
    FOR_EACH (LLVMValueRef, user, users) {
        struct weft_term *terms;
        int64_t further = offset;
        if (opcode_of(user) == LLVMLoad && is_plain_access(user))
            fold_argument_load(user, offset);
        else if (opcode_of(user) == LLVMAddrSpaceCast ||
                 (opcode_of(user) == LLVMGetElementPtr && !read_terms(user, &terms, &further)))
            fold_arguments(user, further);
    }
}

/* The inliner copies only what constant arguments leave reachable, which for an image read is a small part. */
static bool inline_late_functions(LLVMValueRef arguments)
{
    struct weft_list late = {};
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (is_late(function))
            weft_list_add(&late, function);
    if (!late.count)
        return true;
    if (!weft_unit_run_llvm(ir.unit, "function(instsimplify)"))
        return false;
    FOR_EACH (LLVMValueRef, function, late) {
        remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    if (!weft_unit_run_llvm(ir.unit, "always-inline,globaldce"))
        return false;
    fold_arguments(arguments, 0);
    return true;
}

/* Once inlined, its arrays move to scratch memory. On the stack they might overflow it. */
static bool has_large_frame(LLVMValueRef function)
{
    enum { LARGEST_FRAME = 32 << 10 };
    uint64_t size = 0;
    FOR_EACH_INSTRUCTION_IN (instruction, function)
        if (opcode_of(instruction) == LLVMAlloca &&
            (operand(instruction, 0) != constant_like(operand(instruction, 0), 1) ||
             (size += size_of(LLVMGetAllocatedType(instruction))) > LARGEST_FRAME))
            return true;
    return false;
}

bool inline_everything(void)
{
    struct weft_map knows_work_items = {};
    LLVMValueRef kernel = kernel_function();
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (is_primitive(function))
            mark_functions_that_use(function, &knows_work_items);
    FOR_EACH_GLOBAL (global, ir.unit->module) {
        if (space_of(global) == WEFT_SPACE_LOCAL)
            mark_functions_that_use(global, &knows_work_items);
        if (!LLVMIsDeclaration(global) && !starts_with(name_of(global), "llvm."))
            LLVMSetLinkage(global, LLVMInternalLinkage);
    }
    if (!weft_unit_run_llvm(ir.unit, "function(sroa)"))
        return false;
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (has_large_frame(function) && weft_map_mark(&knows_work_items, function))
            mark_functions_that_use(function, &knows_work_items);
    struct growth growth = limit_growth(&knows_work_items);
    if (inlined_size(&growth, kernel) > WEFT_MAX_INSTRUCTIONS)
        return weft_unit_error(ir.unit, "with its calls inlined, the kernel passes the limit of %d instructions",
                               WEFT_MAX_INSTRUCTIONS);
    FOR_EACH_FUNCTION (function, ir.unit->module)
        if (!LLVMIsDeclaration(function) && function != kernel)
            prepare_function(function, weft_map_get(&knows_work_items, function), is_too_large(&growth, function));
    if (!weft_unit_run_llvm(ir.unit, "always-inline,globaldce,function(sroa)"))
        return false;
    fold_arguments(LLVMGetParam(kernel, PARAMETER_ARGUMENTS), 0);
    return inline_late_functions(LLVMGetParam(kernel, PARAMETER_ARGUMENTS)) &&
           weft_unit_run_llvm(ir.unit, "function(sccp,simplifycfg,early-cse)");
}
