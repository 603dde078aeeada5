/* How each thread of a grid starts: its arguments (unpack-for-gpu), and its place in the range (add-grid-entry). */
#include "common/gpu_abi.h"
#include "llvmopencl/gpu/passes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Nothing in parameter space is read in wider pieces. */
enum { PARAMETER_ALIGNMENT = 16 };

void weft_put_entry_name(struct weft_bytes *name, const char *kernel)
{
    weft_bytes_printf(name, "weft_");
    for (const unsigned char *letter = (const unsigned char *)kernel; *letter; letter++)
        weft_bytes_printf(name, isalnum(*letter) || *letter == '_' ? "%c" : "$%02x", *letter);
    if (name->failed)
        weft_give_up("the compiler ran out of memory");
}

/* Neighbouring accesses merge into one only where their alignment is known. */
static void tell_alignment(LLVMValueRef value, enum weft_argument_kind kind)
{
    enum { SHARED_MEMORY_BOUND = 1 << 24 };
    if (kind == WEFT_ARGUMENT_LOCAL) {
        build_before(value);
        LLVMValueRef possible_bits = constant(ir.i64, SHARED_MEMORY_BOUND - WEFT_MAX_ALIGNMENT);
        LLVMSetOperand(value, 1, build_binary(LLVMAnd, operand(value, 1), possible_bits));
    } else if ((kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT) &&
               is_assumed(WEFT_ASSUME_ALIGNED_BUFFERS)) {
        LLVMMetadataRef alignment = LLVMValueAsMetadata(constant(ir.i64, WEFT_WIDEST_ACCESS));
        set_metadata(value, "align",
                     LLVMMetadataAsValue(ir.unit->context, LLVMMDNodeInContext2(ir.unit->context, &alignment, 1)));
    }
}

bool unpack_for_gpu(void)
{
    if (!unpack_arguments())
        return false;
    set_fact(FACT_SCRATCH_FIXED, NULL_PAGE);
    LLVMValueRef call = LLVMGetPreviousInstruction(LLVMGetLastInstruction(current_block()));
    for (unsigned i = 0; i < ir.unit->kernel->argument_count; i++)
        tell_alignment(operand(call, i), ir.unit->kernel->arguments[i].kind);
    return true;
}

static void pass_by_value(LLVMValueRef entry, unsigned index, uint64_t size)
{
    LLVMContextRef context = ir.unit->context;
    static const char in_place[] = "nvvm.grid_constant";
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(entry, index + 1, LLVMCreateTypeAttribute(context, byval, LLVMArrayType2(ir.i8, size)));
    LLVMAddAttributeAtIndex(entry, index + 1, LLVMCreateStringAttribute(context, in_place, strlen(in_place), "", 0));
    add_attribute(entry, index + 1, "align", PARAMETER_ALIGNMENT);
}

/* The assembler then uses no more registers than such a group can have. */
static void bound_group(LLVMValueRef entry)
{
    const uint32_t *size = ir.unit->spec.local_size;
    char text[40];
    if (size[0])
        snprintf(text, sizeof text, "%u,%u,%u", size[0], size[1], size[2]);
    else
        snprintf(text, sizeof text, "%d", WEFT_MAX_GPU_GROUP_SIZE);
    LLVMAddTargetDependentFunctionAttr(entry, size[0] ? "nvvm.reqntid" : "nvvm.maxntid", text);
}

static LLVMValueRef declare_entry(void)
{
    struct weft_bytes name = {};
    weft_put_entry_name(&name, ir.unit->kernel->name);
    LLVMValueRef namesake = LLVMGetNamedFunction(ir.unit->module, name.data);
    if (namesake || (namesake = LLVMGetNamedGlobal(ir.unit->module, name.data)))
        LLVMSetValueName2(namesake, "", 0);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(ir.unit->context), (LLVMTypeRef[]){ir.pointer, ir.pointer}, 2, false);
    LLVMValueRef entry = LLVMAddFunction(ir.unit->module, name.data, type);
    weft_bytes_free(&name);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    add_attribute(entry, LLVMAttributeFunctionIndex, "convergent", 0);
    uint32_t block_size = ir.unit->kernel->argument_block_size;
    pass_by_value(entry, PARAMETER_ARGUMENTS, block_size ? block_size : 1);
    pass_by_value(entry, PARAMETER_LAUNCH, sizeof(struct weft_grid));
    bound_group(entry);
    return entry;
}

static LLVMValueRef build_register(const char *family, unsigned dimension)
{
    char name[48];
    snprintf(name, sizeof name, "llvm.nvvm.read.ptx.sreg.%s.%c", family, "xyz"[dimension]);
    return build_resize(build_intrinsic(name, nullptr, 0, nullptr, 0), index_type(), false);
}

static LLVMValueRef build_group_id(unsigned dimension)
{
    enum { MAX_GRID_HEIGHT = 65535 };
    uint32_t global_size = ir.unit->spec.global_size[dimension];
    bool fits_one_grid = is_assumed(WEFT_ASSUME_SMALL_RANGE) && is_assumed(WEFT_ASSUME_UNIFORM_GROUPS) &&
                         (!dimension || (global_size && global_size <= MAX_GRID_HEIGHT));
    LLVMValueRef in_grid = build_register("ctaid", dimension);
    return fits_one_grid
               ? in_grid
               : build_exact_add(build_launch_field(offsetof(struct weft_grid, first_group), dimension), in_grid);
}

static LLVMValueRef build_shared_memory(void)
{
    LLVMValueRef shared =
        LLVMAddGlobalInAddressSpace(ir.unit->module, LLVMArrayType2(ir.i8, 0), "__weft_shared", WEFT_SPACE_LOCAL);
    LLVMSetAlignment(shared, WEFT_MAX_ALIGNMENT);
    return LLVMConstAddrSpaceCast(shared, ir.pointer);
}

static bool reads_services(LLVMValueRef kernel)
{
    struct weft_list users = users_of(LLVMGetParam(kernel, PARAMETER_LAUNCH));
    FOR_EACH (LLVMValueRef, user, users) {
        struct weft_term *terms;
        int64_t offset = 0;
        if (opcode_of(user) == LLVMGetElementPtr && !read_terms(user, &terms, &offset) &&
            offset == offsetof(struct weft_launch, services))
            return true;
    }
    return false;
}

bool add_grid_entry(void)
{
    LLVMValueRef kernel = kernel_function(), entry = declare_entry();
    bool uses_shared_memory = LLVMGetFirstUse(LLVMGetParam(kernel, PARAMETER_SCRATCH));
    set_fact_of(entry, FACT_SHARED_BYTES, uses_shared_memory ? get_fact(FACT_SCRATCH_FIXED) : 0);
    set_fact_of(entry, FACT_REPORTS, reads_services(kernel));

    build_at_start(entry);
    LLVMValueRef arguments[PARAMETER_COUNT];
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        arguments[i] = i <= PARAMETER_LAUNCH ? parameter(i) : LLVMConstNull(LLVMTypeOf(LLVMGetParam(kernel, i)));
    arguments[PARAMETER_BOX] = parameter(PARAMETER_LAUNCH); /* Never read, but it must be readable. */
    arguments[PARAMETER_SCRATCH] = build_shared_memory();
    for (unsigned i = 0; i < 3; i++) {
        arguments[PARAMETER_ID + i] = build_register("tid", i);
        arguments[PARAMETER_GROUP + i] = build_group_id(i);
    }
    remove_attribute(kernel, PARAMETER_ARGUMENTS + 1, "align");
    add_attribute(kernel, LLVMAttributeFunctionIndex, "convergent", 0);
    add_attribute(kernel, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMSetLinkage(kernel, LLVMInternalLinkage);
    build_call(kernel, arguments, PARAMETER_COUNT);
    LLVMBuildRetVoid(ir.builder);
    return true;
}
