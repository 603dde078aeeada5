/* Type declarations. Structs become LLVM's literal structs, so that equal ones match across modules. */
#include "llvmopencl/spirv/reader.h"

#include <inttypes.h>

#define MAX_INTEGER_BITS 1024
#define MAX_DEPTH 255
#define MAX_PARTS (1u << 18)
#define MAX_SIZE (1ull << 40)
#define MAX_PARAMETERS 2048 /* A kernel's arguments fill their block before this. */

const struct spirv_type *spirv_pointee(struct spirv_reader *r, const struct spirv_type *pointer, unsigned kinds)
{
    if (!pointer->element)
        spirv_fail(r, "a forward pointer type is not declared before it");
    spirv_expect(r, pointer->element, kinds, "what a pointer points to");
    return pointer->element;
}

const struct spirv_type *spirv_member(struct spirv_reader *r, const struct spirv_type *composite, uint64_t index)
{
    spirv_expect(r, composite, SPIRV_COMPOSITE, "what is indexed");
    if (index >= composite->count)
        spirv_fail(r, "index %" PRIu64 " is past the end of a composite", index);
    return composite->kind == SPIRV_STRUCT ? composite->members[index] : composite->element;
}

enum weft_address_space spirv_address_space(struct spirv_reader *r, uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput: return WEFT_SPACE_PRIVATE;
    case SpvStorageClassCrossWorkgroup: return WEFT_SPACE_GLOBAL;
    case SpvStorageClassUniformConstant: return WEFT_SPACE_CONSTANT;
    case SpvStorageClassWorkgroup: return WEFT_SPACE_LOCAL;
    case SpvStorageClassGeneric: return WEFT_SPACE_GENERIC;
    default: spirv_unsupported(r, "StorageClass", storage_class);
    }
}

static struct spirv_type *new_type(struct spirv_reader *r)
{
    struct spirv_type *type = spirv_allocate(r, 1, sizeof *type);
    type->kind = r->now.rule->kinds;
    type->parts = 1;
    return type;
}

/* LLVM walks types recursively and without memory of shared parts, hence the limits. */
static void add_part(struct spirv_reader *r, struct spirv_type *whole, const struct spirv_type *part, uint64_t count)
{
    whole->parts += part->parts;
    if (whole->depth <= part->depth)
        whole->depth = part->depth + 1;
    if (whole->depth > MAX_DEPTH || whole->parts > MAX_PARTS)
        spirv_fail(r, "the type nests deeper than %d or has more than %u parts", MAX_DEPTH, MAX_PARTS);
    if (count > MAX_SIZE || (part->size && count > (MAX_SIZE - whole->size) / part->size))
        spirv_fail(r, "the type is larger than %llu bytes", MAX_SIZE);
    whole->size += part->size * count;
}

static LLVMValueRef declare(struct spirv_reader *r, struct spirv_type *type, LLVMTypeRef llvm)
{
    if (r->now.result->type)
        spirv_fail(r, "%%%u was declared to be a pointer type", r->now.result->id);
    type->llvm = llvm;
    if (type->kind & SPIRV_SIZED)
        type->size = LLVMABISizeOfType(r->layout, llvm);
    r->now.result->type = type;
    return nullptr;
}

static LLVMValueRef read_void(struct spirv_reader *r)
{
    return declare(r, new_type(r), r->void_type);
}

static LLVMValueRef read_bool(struct spirv_reader *r)
{
    return declare(r, new_type(r), r->i1);
}

static LLVMValueRef read_integer(struct spirv_reader *r)
{
    uint32_t bits = spirv_word(r);
    spirv_word(r); /* Signedness: in kernels each instruction has its own. */
    if (bits == 0 || bits > MAX_INTEGER_BITS)
        spirv_fail(r, "%u-bit integers are not supported", bits);
    return declare(r, new_type(r), LLVMIntTypeInContext(r->context, bits));
}

static LLVMValueRef read_float(struct spirv_reader *r)
{
    uint32_t bits = spirv_word(r);
    if (spirv_more(r))
        spirv_unsupported(r, "FPEncoding", spirv_word(r));
    switch (bits) {
    case 16: return declare(r, new_type(r), LLVMHalfTypeInContext(r->context));
    case 32: return declare(r, new_type(r), LLVMFloatTypeInContext(r->context));
    case 64: return declare(r, new_type(r), LLVMDoubleTypeInContext(r->context));
    default: spirv_fail(r, "%u-bit floating point is not supported", bits);
    }
}

static LLVMValueRef read_vector(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->element = spirv_type_operand(r, SPIRV_BOOL | SPIRV_INTEGER | SPIRV_FLOAT);
    type->count = spirv_word(r);
    if (type->count < 2 || type->count > SPIRV_MAX_LANES)
        spirv_fail(r, "vectors of %" PRIu64 " components are not supported", type->count);
    return declare(r, type, LLVMVectorType(type->element->llvm, type->count));
}

static LLVMValueRef read_array(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->element = spirv_type_operand(r, SPIRV_SIZED);
    type->count = r->now.opcode == SpvOpTypeRuntimeArray ? 0 : spirv_constant_operand(r);
    add_part(r, type, type->element, type->count);
    return declare(r, type, LLVMArrayType2(type->element->llvm, type->count));
}

static LLVMTypeRef *read_members(struct spirv_reader *r, struct spirv_type *type)
{
    type->count = spirv_remaining(r);
    type->members = spirv_allocate(r, type->count, sizeof *type->members);
    LLVMTypeRef *members = spirv_allocate(r, type->count, sizeof *members);
    for (size_t i = 0; i < type->count; i++) {
        type->members[i] = spirv_type_operand(r, SPIRV_SIZED);
        add_part(r, type, type->members[i], 1);
        members[i] = type->members[i]->llvm;
    }
    return members;
}

static LLVMValueRef read_struct(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->name = r->now.result->name;
    LLVMTypeRef *members = read_members(r, type);
    bool is_packed = r->now.result->decorations.marks & SPIRV_MARK_PACKED;
    return declare(r, type, LLVMStructTypeInContext(r->context, members, type->count, is_packed));
}

static LLVMValueRef read_opaque(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->name = spirv_string(r);
    return declare(r, type, r->void_type);
}

static LLVMValueRef read_function(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->element = spirv_type_operand(r, SPIRV_SIZED | SPIRV_VOID);
    if (spirv_remaining(r) > MAX_PARAMETERS)
        spirv_fail(r, "a function has more than %d parameters", MAX_PARAMETERS);
    LLVMTypeRef *parameters = read_members(r, type);
    return declare(r, type, LLVMFunctionType(type->element->llvm, parameters, type->count, false));
}

static LLVMValueRef read_forward_pointer(struct spirv_reader *r)
{
    r->now.result = spirv_id(r);
    if ((*r->now.result->words & SpvOpCodeMask) != SpvOpTypePointer)
        spirv_fail(r, "%%%u is not a pointer type", r->now.result->id);
    LLVMTypeRef llvm = LLVMPointerTypeInContext(r->context, spirv_address_space(r, spirv_word(r)));
    return r->now.result->type ? nullptr : declare(r, new_type(r), llvm);
}

static LLVMValueRef read_pointer(struct spirv_reader *r)
{
    LLVMTypeRef llvm = LLVMPointerTypeInContext(r->context, spirv_address_space(r, spirv_word(r)));
    const struct spirv_type *pointee = spirv_type_operand(r, SPIRV_ANY);
    if (!r->now.result->type)
        declare(r, new_type(r), llvm);
    struct spirv_type *type = (struct spirv_type *)r->now.result->type;
    if (type->llvm != llvm)
        spirv_fail(r, "its storage class is not that of its OpTypeForwardPointer");
    type->element = pointee;
    return nullptr;
}

static SpvAccessQualifier read_access(struct spirv_reader *r)
{
    uint32_t access = spirv_word(r);
    if (access > SpvAccessQualifierReadWrite)
        spirv_unsupported(r, "AccessQualifier", access);
    return access;
}

static LLVMValueRef read_image(struct spirv_reader *r)
{
    static const char *const shapes[] = {
        [SpvDim1D] = "1d", [SpvDim2D] = "2d", [SpvDim3D] = "3d", [SpvDimBuffer] = "1d_buffer"};
    struct spirv_type *type = new_type(r);
    spirv_type_operand(r, SPIRV_VOID | SPIRV_INTEGER | SPIRV_FLOAT);
    uint32_t dim = spirv_word(r);
    if (dim > SpvDimBuffer || !shapes[dim])
        spirv_unsupported(r, "Dim", dim);
    bool is_depth = type->image.is_depth = spirv_word(r) == 1;
    bool is_arrayed = type->image.is_arrayed = spirv_word(r);
    bool is_multisampled = spirv_word(r);
    spirv_word(r); /* Whether it is sampled, and its format: neither is known until it is used. */
    spirv_word(r);
    type->access = spirv_more(r) ? read_access(r) : SpvAccessQualifierReadOnly;
    if (is_multisampled || (is_depth && dim != SpvDim2D) || (is_arrayed && dim > SpvDim2D))
        spirv_fail(r, "this kind of image is not supported");

    type->image.dimensions = dim == SpvDimBuffer ? 1 : dim + 1;
    type->name = spirv_format(r, "image%s%s%s", shapes[dim], is_arrayed ? "_array" : "", is_depth ? "_depth" : "");
    return declare(r, type, r->handle);
}

static LLVMValueRef read_sampled_image(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->element = spirv_type_operand(r, SPIRV_IMAGE);
    LLVMTypeRef pair[] = {type->element->llvm, r->handle};
    return declare(r, type, LLVMStructTypeInContext(r->context, pair, 2, false));
}

static LLVMValueRef read_pipe(struct spirv_reader *r)
{
    struct spirv_type *type = new_type(r);
    type->access = read_access(r);
    return declare(r, type, r->handle);
}

static LLVMValueRef read_handle(struct spirv_reader *r)
{
    return declare(r, new_type(r), r->handle);
}

#define TYPE(op, function, kind) SPIRV_RULE(Type##op, function, .place = SPIRV_IN_MODULE, .kinds = (kind))

const struct spirv_rule spirv_type_rules[] = {
    TYPE(Void, read_void, SPIRV_VOID),
    TYPE(Bool, read_bool, SPIRV_BOOL),
    TYPE(Int, read_integer, SPIRV_INTEGER),
    TYPE(Float, read_float, SPIRV_FLOAT),
    TYPE(Vector, read_vector, SPIRV_VECTOR),
    TYPE(Array, read_array, SPIRV_ARRAY),
    TYPE(RuntimeArray, read_array, SPIRV_ARRAY),
    TYPE(Struct, read_struct, SPIRV_STRUCT),
    TYPE(Opaque, read_opaque, SPIRV_OPAQUE),
    TYPE(Function, read_function, SPIRV_FUNCTION),
    TYPE(ForwardPointer, read_forward_pointer, SPIRV_POINTER),
    TYPE(Pointer, read_pointer, SPIRV_POINTER),
    TYPE(Image, read_image, SPIRV_IMAGE),
    TYPE(SampledImage, read_sampled_image, SPIRV_SAMPLED_IMAGE),
    TYPE(Pipe, read_pipe, SPIRV_PIPE),
    TYPE(Sampler, read_handle, SPIRV_SAMPLER),
    TYPE(Event, read_handle, SPIRV_EVENT),
    TYPE(DeviceEvent, read_handle, SPIRV_DEVICE_EVENT),
    TYPE(ReserveId, read_handle, SPIRV_RESERVE_ID),
    TYPE(Queue, read_handle, SPIRV_QUEUE),
    {},
};
