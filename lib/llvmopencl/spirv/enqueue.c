/* Device-side enqueue, in the form that Clang gives to blocks. */
#include "llvmopencl/spirv/reader.h"

#include <inttypes.h>

/* A block literal begins with its size, its alignment and a function pointer. SPIR-V's parameter follows, at an
 * offset that suits any type. */
#define PARAMETER_OFFSET 128
#define MAX_PARAMETER_SIZE (1u << 20)

struct block {
    LLVMValueRef kernel, literal; /* Generic pointers. */
    size_t local_count;
};

static LLVMTypeRef range_type(struct spirv_reader *r)
{
    LLVMTypeRef sizes = LLVMArrayType2(r->i64, 3);
    return LLVMStructTypeInContext(r->context, (LLVMTypeRef[]){r->i32, sizes, sizes, sizes}, 4, false);
}

static LLVMValueRef offset_by(struct spirv_reader *r, LLVMValueRef pointer, uint32_t bytes)
{
    LLVMValueRef offset = spirv_i32(r, bytes);
    return LLVMBuildInBoundsGEP2(r->builder, r->i8, pointer, &offset, 1, "");
}

static LLVMValueRef add_block_kernel(struct spirv_reader *r, const struct spirv_entry *invoke)
{
    const struct spirv_type *type = invoke->type;
    spirv_expect(r, type->element, SPIRV_VOID, "the enqueued function's result");
    if (type->count == 0)
        spirv_fail(r, "the enqueued function has no parameter");
    LLVMTypeRef *parameters = spirv_allocate(r, type->count, sizeof *parameters);
    for (size_t i = 0; i < type->count; i++) {
        spirv_expect(r, type->members[i], SPIRV_POINTER, "a parameter of the enqueued function");
        parameters[i] = LLVMPointerTypeInContext(r->context, i ? WEFT_SPACE_LOCAL : WEFT_SPACE_GENERIC);
    }
    /* Named after the module too, so that the blocks of two linked modules stay apart. */
    const char *name = spirv_format(r, "__spirv_%016" PRIx64 "_%u_block_invoke_kernel", r->digest.low, invoke->id);
    spirv_claim_name(r, name);
    LLVMValueRef kernel = spirv_add_function(r, name, LLVMFunctionType(r->void_type, parameters, type->count, false));
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);

    LLVMBasicBlockRef block = LLVMGetInsertBlock(r->builder);
    LLVMMetadataRef location = r->location;
    spirv_set_location(r, nullptr);
    LLVMPositionBuilderAtEnd(r->builder, LLVMAppendBasicBlockInContext(r->context, kernel, ""));
    LLVMValueRef *arguments = spirv_allocate(r, type->count, sizeof *arguments);
    LLVMGetParams(kernel, arguments);
    arguments[0] = offset_by(r, arguments[0], PARAMETER_OFFSET);
    for (size_t i = 0; i < type->count; i++)
        arguments[i] = spirv_to_space(r, arguments[i], LLVMGetPointerAddressSpace(type->members[i]->llvm));
    spirv_call(r, invoke->function, arguments, type->count);
    LLVMBuildRetVoid(r->builder);
    LLVMPositionBuilderAtEnd(r->builder, block);
    spirv_set_location(r, location);
    return kernel;
}

/* Takes the function, and its parameter's address, size and alignment. */
static struct block take_block(struct spirv_reader *r)
{
    struct spirv_entry *invoke = spirv_function_operand(r);
    LLVMValueRef parameter = spirv_operand(r, SPIRV_POINTER).origin;
    uint64_t size = spirv_constant_operand(r), alignment = spirv_constant_operand(r);
    if (size > MAX_PARAMETER_SIZE || alignment > PARAMETER_OFFSET)
        spirv_fail(r, "a parameter of more than %u bytes, or aligned to more than %d, is not supported",
                   MAX_PARAMETER_SIZE, PARAMETER_OFFSET);
    if (!invoke->block_kernel)
        invoke->block_kernel = add_block_kernel(r, invoke);

    LLVMValueRef literal = spirv_variable(r, LLVMArrayType2(r->i8, PARAMETER_OFFSET + size));
    LLVMSetAlignment(literal, PARAMETER_OFFSET);
    LLVMBuildStore(r->builder, spirv_i32(r, PARAMETER_OFFSET + size), literal);
    LLVMBuildStore(r->builder, spirv_i32(r, PARAMETER_OFFSET), offset_by(r, literal, sizeof(uint32_t)));
    LLVMBuildMemCpy(r->builder, offset_by(r, literal, PARAMETER_OFFSET), PARAMETER_OFFSET, parameter, 1,
                    LLVMConstInt(r->i64, size, false));
    return (struct block){spirv_to_space(r, invoke->block_kernel, WEFT_SPACE_GENERIC),
                          spirv_to_space(r, literal, WEFT_SPACE_GENERIC), invoke->type->count - 1};
}

/* Some producers pass the range's address, as Clang does. */
static LLVMValueRef take_range(struct spirv_reader *r)
{
    struct spirv_value range = spirv_operand(r, SPIRV_STRUCT | SPIRV_POINTER);
    if (range.type->kind == SPIRV_POINTER)
        return spirv_in_memory(r, LLVMBuildLoad2(r->builder, range_type(r), range.origin, ""));
    if (range.type->llvm != range_type(r))
        spirv_fail(r, "%%%u is not an ND range", r->now.at[-1]);
    return spirv_in_memory(r, range.llvm);
}

static LLVMValueRef build_range(struct spirv_reader *r, unsigned dimensions, const LLVMValueRef *offset_global_local)
{
    LLVMValueRef range = spirv_variable(r, range_type(r));
    const char *name = dimensions == 1 ? "_Z10ndrange_1Dmmm" : spirv_format(r, "_Z10ndrange_%uDPKmS0_S0_", dimensions);
    LLVMValueRef call = SPIRV_CALL(r, r->void_type, name, range, offset_global_local[0], offset_global_local[1],
                                   offset_global_local[2]);
    LLVMAddCallSiteAttribute(call, 1, spirv_type_attribute(r, "sret", range_type(r)));
    return range;
}

static LLVMValueRef read_build_range(struct spirv_reader *r)
{
    struct spirv_value global = spirv_operand(r, SPIRV_INTEGER | SPIRV_ARRAY);
    uint64_t dimensions = global.type->kind == SPIRV_ARRAY ? global.type->count : 1;
    LLVMTypeRef type = dimensions == 1 ? r->i64 : LLVMArrayType2(r->i64, dimensions);
    if (dimensions == 0 || dimensions > 3 || global.type->llvm != type)
        spirv_fail(r, "the global size has the wrong type");
    LLVMValueRef local = spirv_operand_of_type(r, type), offset = spirv_operand_of_type(r, type);
    LLVMValueRef sizes[] = {offset, global.llvm, local};
    for (unsigned i = 0; dimensions > 1 && i < 3; i++)
        sizes[i] = spirv_in_memory(r, sizes[i]);
    return LLVMBuildLoad2(r->builder, range_type(r), build_range(r, dimensions, sizes), "");
}

/* A producer that follows Clang gives the address of each size. */
static LLVMValueRef take_local_size(struct spirv_reader *r)
{
    struct spirv_value size = spirv_operand(r, SPIRV_INTEGER | SPIRV_POINTER);
    if (size.type->kind == SPIRV_POINTER)
        size.llvm = LLVMBuildLoad2(r->builder, spirv_pointee(r, size.type, SPIRV_INTEGER)->llvm, size.origin, "");
    return spirv_resize(r, size.llvm, r->i64, false);
}

static LLVMValueRef read_enqueue_kernel(struct spirv_reader *r)
{
    LLVMValueRef queue = spirv_operand(r, SPIRV_QUEUE).llvm, flags = spirv_integer_operand(r, r->i32);
    LLVMValueRef range = take_range(r), wait_count = spirv_integer_operand(r, r->i32);
    LLVMValueRef waits = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    LLVMValueRef event = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    struct block block = take_block(r);
    if (!block.local_count)
        return SPIRV_CALL(r, r->i32, "__enqueue_kernel_basic_events", queue, flags, range, wait_count, waits, event,
                          block.kernel, block.literal);
    LLVMValueRef sizes = spirv_variable(r, LLVMArrayType2(r->i64, block.local_count));
    for (uint32_t i = 0; i < block.local_count; i++) {
        LLVMValueRef size = take_local_size(r);
        LLVMBuildStore(r->builder, size, offset_by(r, sizes, i * sizeof(uint64_t)));
    }
    return SPIRV_CALL(r, r->i32, "__enqueue_kernel_events_varargs", queue, flags, range, wait_count, waits, event,
                      block.kernel, block.literal, spirv_i32(r, block.local_count), sizes);
}

static LLVMValueRef read_enqueue_marker(struct spirv_reader *r)
{
    LLVMValueRef queue = spirv_operand(r, SPIRV_QUEUE).llvm, wait_count = spirv_integer_operand(r, r->i32);
    struct spirv_argument waits = {.pointee = r->handle, .type_name = "ocl_clkevent"};
    struct spirv_argument event = waits;
    waits.is_const = true;
    waits.value = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    event.value = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    return SPIRV_BUILT_IN(r, r->i32, "enqueue_marker", SPIRV_NAMED(queue, "ocl_queue"), SPIRV_UNSIGNED(wait_count),
                          waits, event);
}

static LLVMValueRef read_block_query(struct spirv_reader *r)
{
    struct block block = take_block(r);
    return SPIRV_CALL(r, r->i32, r->now.rule->name, block.kernel, block.literal);
}

static LLVMValueRef read_range_query(struct spirv_reader *r)
{
    LLVMValueRef range = take_range(r);
    struct block block = take_block(r);
    return SPIRV_CALL(r, r->i32, r->now.rule->name, range, block.kernel, block.literal);
}

#define WORK_GROUP_SIZE "__get_kernel_work_group_size_impl"
#define SUB_GROUP_COUNT "__get_kernel_sub_group_count_for_ndrange_impl"
#define SUB_GROUP_SIZE "__get_kernel_max_sub_group_size_for_ndrange_impl"

/* OpenCL C has neither query; both follow from a range of one work-group of the largest size. */
static LLVMValueRef read_largest_group_query(struct spirv_reader *r)
{
    LLVMBuilderRef b = r->builder;
    LLVMValueRef wanted = r->now.opcode == SpvOpGetKernelMaxNumSubgroups ? nullptr : spirv_integer_operand(r, r->i32);
    struct block block = take_block(r);
    LLVMValueRef largest =
        spirv_resize(r, SPIRV_CALL(r, r->i32, WORK_GROUP_SIZE, block.kernel, block.literal), r->i64, false);
    LLVMValueRef range = build_range(r, 1, (LLVMValueRef[]){LLVMConstNull(r->i64), largest, largest});
    LLVMValueRef most = SPIRV_CALL(r, r->i32, SUB_GROUP_COUNT, range, block.kernel, block.literal);
    if (!wanted)
        return most;
    LLVMValueRef size =
        LLVMBuildMul(b, wanted, SPIRV_CALL(r, r->i32, SUB_GROUP_SIZE, range, block.kernel, block.literal), "");
    return LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULE, wanted, most, ""), size, spirv_i32(r, 0), "");
}

static LLVMValueRef read_event_operation(struct spirv_reader *r)
{
    struct spirv_argument arguments[3] = {SPIRV_NAMED(spirv_operand(r, SPIRV_DEVICE_EVENT).llvm, "ocl_clkevent")};
    size_t count = r->now.rule->variant;
    if (count > 1)
        arguments[1].value = spirv_integer_operand(r, r->i32);
    if (count > 2)
        arguments[2] =
            (struct spirv_argument){.value = spirv_pointer_operand(r, WEFT_SPACE_GLOBAL), .pointee = r->void_type};
    return spirv_built_in(r, r->now.type ? r->i1 : r->void_type, r->now.rule->name, arguments, count);
}

static LLVMValueRef read_handle_source(struct spirv_reader *r)
{
    return spirv_built_in(r, spirv_result_type(r, r->now.rule->kinds), r->now.rule->name, nullptr, 0);
}

#define EVENT(op, function, operands) SPIRV_RULE(op, read_event_operation, .name = (function), .variant = (operands))

const struct spirv_rule spirv_enqueue_rules[] = {
    SPIRV_RULE(BuildNDRange, read_build_range),
    SPIRV_RULE(EnqueueKernel, read_enqueue_kernel),
    SPIRV_RULE(EnqueueMarker, read_enqueue_marker),
    SPIRV_RULE(GetKernelWorkGroupSize, read_block_query, .name = WORK_GROUP_SIZE),
    SPIRV_RULE(GetKernelPreferredWorkGroupSizeMultiple, read_block_query,
               .name = "__get_kernel_preferred_work_group_size_multiple_impl"),
    SPIRV_RULE(GetKernelNDrangeSubGroupCount, read_range_query, .name = SUB_GROUP_COUNT),
    SPIRV_RULE(GetKernelNDrangeMaxSubGroupSize, read_range_query, .name = SUB_GROUP_SIZE),
    SPIRV_RULE(GetKernelMaxNumSubgroups, read_largest_group_query),
    SPIRV_RULE(GetKernelLocalSizeForSubgroupCount, read_largest_group_query),
    SPIRV_RULE(GetDefaultQueue, read_handle_source, .name = "get_default_queue", .kinds = SPIRV_QUEUE),
    SPIRV_RULE(CreateUserEvent, read_handle_source, .name = "create_user_event", .kinds = SPIRV_DEVICE_EVENT),
    EVENT(RetainEvent, "retain_event", 1),
    EVENT(ReleaseEvent, "release_event", 1),
    EVENT(IsValidEvent, "is_valid_event", 1),
    EVENT(SetUserEventStatus, "set_user_event_status", 2),
    EVENT(CaptureEventProfilingInfo, "capture_event_profiling_info", 3),
    {},
};
