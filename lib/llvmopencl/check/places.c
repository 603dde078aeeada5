/* Follows a pointer back to its object, and computes its place there alongside it. */
#include "llvmopencl/check/parts.h"

#include <string.h>

static LLVMOpcode operation_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : opcode_of(value);
}

LLVMValueRef step_back(LLVMValueRef pointer)
{
    LLVMOpcode opcode = operation_of(pointer);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze ? operand(pointer, 0)
                                                                                              : nullptr;
}

LLVMValueRef strip_constant_offsets(LLVMValueRef pointer, int64_t *offset)
{
    for (; step_back(pointer); pointer = step_back(pointer)) {
        struct weft_term *terms;
        int64_t further = *offset;
        if (operation_of(pointer) == LLVMGetElementPtr && read_terms(pointer, &terms, &further))
            break;
        *offset = further;
    }
    return pointer;
}

static bool is_variable(const struct tracer *tracer, LLVMValueRef root)
{
    return !tracer->is_late && (LLVMIsAAllocaInst(root) || is_users_constant(root) || LLVMIsNull(root) ||
                                root == LLVMGetParam(kernel_function(), PARAMETER_ARGUMENTS));
}

struct origin origin_of(struct tracer *tracer, LLVMValueRef pointer)
{
    while (step_back(pointer))
        pointer = step_back(pointer);
    struct origin *origin = weft_map_get(&tracer->origins, pointer);
    if (origin)
        return *origin;
    weft_map_set(&tracer->origins, pointer, origin = TEMPORARY(struct origin, 1));
    struct weft_list sources = {};
    struct weft_map seen = {};
    weft_list_add(&sources, pointer);
    FOR_EACH (LLVMValueRef, source, sources) {
        if (!weft_map_mark(&seen, source))
            continue;
        if (step_back(source))
            weft_list_add(&sources, step_back(source));
        else if (LLVMIsAPHINode(source) || LLVMIsASelectInst(source))
            for (int i = opcode_of(source) == LLVMSelect; i < LLVMGetNumOperands(source); i++)
                weft_list_add(&sources, operand(source, i));
        origin->has_marks |= is_object_mark(source);
        origin->may_be_shared |= is_object_mark(source) && !get_metadata(source, UNSHARED_METADATA);
        origin->has_variables |= is_variable(tracer, source);
    }
    return *origin;
}

static struct place whole(uint64_t size, LLVMValueRef name)
{
    return (struct place){constant(ir.i64, 0), constant(ir.i64, (int64_t)size), name};
}

static struct place place_of_variable(struct tracer *tracer, LLVMValueRef root)
{
    if (LLVMIsNull(root))
        return whole(0, constant(ir.i64, WEFT_NAME_NULL));
    if (LLVMIsAArgument(root))
        return whole(ir.unit->kernel->argument_block_size, make_name("by-value argument", "", 0));
    const char *name = name_of(root), *dot = strchr(name, '.');
    if (LLVMIsAGlobalVariable(root)) {
        name = dot == name ? "" : dot ? dot + 1 : name;
        return whole(size_of(LLVMGlobalGetValueType(root)), make_name("constant", name, strlen(name)));
    }
    LLVMValueRef kept = weft_map_get(&tracer->private_names, root);
    return whole(size_of(LLVMGetAllocatedType(root)),
                 kept ? kept : make_name("private variable", name, strcspn(name, ".")));
}

static struct place place_of_root(struct tracer *tracer, LLVMValueRef root)
{
    if (is_variable(tracer, root))
        return place_of_variable(tracer, root);
    if (!is_object_mark(root)) {
        struct place anywhere = whole(WEFT_UNBOUNDED, constant(ir.i64, WEFT_NAME_UNKNOWN));
        anywhere.offset = constant(ir.i64, tracer->is_late ? 0 : WEFT_UNBOUNDED / 2);
        return anywhere;
    }
    struct place place = {operand(root, MARK_OFFSET), operand(root, MARK_SIZE), operand(root, MARK_NAME)};
    build_before(root);
    if (tracer->is_late)
        place.offset = build_binary(LLVMSub, build_number(operand(root, MARK_POINTER)), place.offset);
    return place;
}

/* The pointer itself stays out of this, so that a private array can still be turned into registers. */
static LLVMValueRef build_step(LLVMValueRef offset, LLVMValueRef step)
{
    struct weft_term *terms;
    int64_t bytes = 0;
    unsigned count = read_terms(step, &terms, &bytes);
    if (LLVMIsAInstruction(step))
        build_before(step);
    for (unsigned i = 0; i < count; i++)
        offset = build_binary(
            LLVMAdd, offset,
            build_binary(LLVMMul, build_resize(terms[i].index, ir.i64, true), constant(ir.i64, terms[i].scale)));
    return bytes ? build_binary(LLVMAdd, offset, constant(ir.i64, bytes)) : offset;
}

static void trace_phi(struct tracer *tracer, LLVMValueRef phi, struct place *place)
{
    build_before(phi);
    place->offset = LLVMBuildPhi(ir.builder, ir.i64, "");
    place->size = LLVMBuildPhi(ir.builder, ir.i64, "");
    place->name = LLVMBuildPhi(ir.builder, ir.i64, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        struct place incoming = place_of(tracer, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(place->offset, &incoming.offset, &from, 1);
        LLVMAddIncoming(place->size, &incoming.size, &from, 1);
        LLVMAddIncoming(place->name, &incoming.name, &from, 1);
    }
}

struct place place_of(struct tracer *tracer, LLVMValueRef pointer)
{
    struct place *place = weft_map_get(&tracer->places, pointer);
    if (place)
        return *place;
    place = TEMPORARY(struct place, 1);
    if (LLVMIsAPHINode(pointer)) {
        weft_map_set(&tracer->places, pointer, place);
        trace_phi(tracer, pointer, place);
    } else if (LLVMIsASelectInst(pointer)) {
        struct place a = place_of(tracer, operand(pointer, 1)), b = place_of(tracer, operand(pointer, 2));
        build_before(pointer);
        *place = build_chosen_place(operand(pointer, 0), a, b);
    } else if (step_back(pointer)) {
        *place = place_of(tracer, step_back(pointer));
        if (!tracer->is_late && operation_of(pointer) == LLVMGetElementPtr)
            place->offset = build_step(place->offset, pointer);
    } else {
        *place = place_of_root(tracer, pointer);
    }
    weft_map_set(&tracer->places, pointer, place);
    return *place;
}

struct place build_chosen_place(LLVMValueRef condition, struct place a, struct place b)
{
    return (struct place){build_select(condition, a.offset, b.offset), build_select(condition, a.size, b.size),
                          build_select(condition, a.name, b.name)};
}
