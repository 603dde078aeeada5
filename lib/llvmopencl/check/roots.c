/* Gives an object to the pointers that are derived from no variable: arguments, and those that were loaded from memory
 * or made from integers. The library's own pointers get none, and so are not checked. */
#include "llvmopencl/check/parts.h"

enum { MAX_DEPTH = 8, MAX_CANDIDATES = 32 };

struct roots {
    struct tracer *tracer;
    struct weft_map seen;
    struct weft_list locals;   /* Marks at the kernel's start. */
    struct weft_list privates; /* Variables whose address is stored somewhere. */
};

static LLVMValueRef kernel_parameter(unsigned index)
{
    return LLVMGetParam(kernel_function(), index);
}

int argument_at(LLVMValueRef address, int64_t *offset)
{
    *offset = 0;
    const struct weft_kernel_info *kernel = ir.unit->kernel;
    bool is_in_block = strip_constant_offsets(address, offset) == kernel_parameter(PARAMETER_ARGUMENTS);
    for (unsigned i = 0; is_in_block && i < kernel->argument_count; i++)
        if ((uint64_t)*offset - kernel->arguments[i].offset < kernel->arguments[i].size)
            return (int)i;
    return -1;
}

static bool is_local_argument(LLVMValueRef pointer)
{
    int64_t offset = 0;
    return opcode_of(pointer) == LLVMGetElementPtr &&
           strip_constant_offsets(operand(pointer, 0), &offset) == kernel_parameter(PARAMETER_SCRATCH);
}

/* The load from the argument block that gives this root, or null. */
static LLVMValueRef load_of(LLVMValueRef root)
{
    LLVMValueRef load = is_local_argument(root)           ? operand(root, 1)
                        : opcode_of(root) == LLVMIntToPtr ? operand(root, 0)
                                                          : root;
    return opcode_of(load) == LLVMLoad ? load : nullptr;
}

static bool is_librarys(LLVMValueRef root)
{
    if (!LLVMIsAInstruction(root))
        return root == kernel_parameter(PARAMETER_LAUNCH);
    LLVMValueRef load = load_of(root);
    if (!load)
        return starts_with(callee_name(root), "__weft_") && !is_object_mark(root);
    int64_t offset;
    int index = argument_at(operand(load, 0), &offset);
    if (index < 0)
        return is_librarys(strip_constant_offsets(operand(load, 0), &offset));
    enum weft_argument_kind kind = ir.unit->kernel->arguments[index].kind;
    return kind == WEFT_ARGUMENT_IMAGE || kind == WEFT_ARGUMENT_PIPE;
}

static LLVMValueRef build_argument_extent(int64_t offset, enum weft_extent_field field)
{
    LLVMValueRef at = constant(ir.i64, (offset / 8 * WEFT_EXTENT_FIELDS + field) * 8);
    return build_named_call(EXTENT_FUNCTION, ir.i64, true, &at, 1);
}

static struct place build_argument_place(int index, int64_t offset)
{
    bool is_local = ir.unit->kernel->arguments[index].kind == WEFT_ARGUMENT_LOCAL;
    return (struct place){is_local ? constant(ir.i64, 0) : build_argument_extent(offset, WEFT_EXTENT_OFFSET),
                          build_argument_extent(offset, WEFT_EXTENT_SIZE),
                          constant(ir.i64, WEFT_NAME_FIRST_ARGUMENT + index)};
}

static LLVMValueRef build_find(LLVMValueRef address, enum weft_extent_field field)
{
    return build_named_call(FIND_FUNCTION, ir.i64, true,
                            (LLVMValueRef[]){parameter(PARAMETER_LAUNCH), address, constant(ir.i64, field)}, 3);
}

/* The runtime knows buffers and allocations. Only the kernel knows where its local and private variables are. */
static struct place build_search(struct roots *roots, LLVMValueRef root, LLVMValueRef address)
{
    struct weft_list candidates = {};
    unsigned space = space_of(root);
    if (space == WEFT_SPACE_LOCAL || space == WEFT_SPACE_GENERIC)
        FOR_EACH (LLVMValueRef, mark, roots->locals)
            weft_list_add(&candidates, mark);
    if (space == WEFT_SPACE_PRIVATE || space == WEFT_SPACE_GENERIC)
        FOR_EACH (LLVMValueRef, variable, roots->privates)
            weft_list_add(&candidates, variable);
    if (candidates.count > MAX_CANDIDATES)
        candidates.count = 0;
    FOR_EACH (LLVMValueRef, candidate, candidates)
        place_of(roots->tracer, candidate);

    build_after(address);
    struct place found = {build_find(address, WEFT_EXTENT_OFFSET), build_find(address, WEFT_EXTENT_SIZE),
                          build_binary(LLVMOr, address, constant(ir.i64, (int64_t)WEFT_NAME_BY_ADDRESS))};
    /* The start of one variable may also be the end of another, so a pointer there is left unchecked. */
    struct place anywhere = {address, constant(ir.i64, WEFT_UNBOUNDED), constant(ir.i64, WEFT_NAME_UNKNOWN)};
    LLVMValueRef is_taken = constant(ir.i1, false);
    FOR_EACH (LLVMValueRef, candidate, candidates) {
        struct place place = place_of(roots->tracer, candidate);
        place.offset = build_binary(LLVMSub, address, build_number(candidate));
        LLVMValueRef is_inside = build_compare(LLVMIntULE, place.offset, place.size);
        found = build_chosen_place(is_inside, build_chosen_place(is_taken, anywhere, place), found);
        is_taken = build_binary(LLVMOr, is_taken, is_inside);
    }
    return found;
}

static unsigned count_addresses(LLVMValueRef number, unsigned depth)
{
    unsigned count = opcode_of(number) == LLVMPtrToInt;
    for (int i = 0; depth && LLVMIsABinaryOperator(number) && i < 2; i++)
        count += count_addresses(operand(number, i), depth - 1);
    return count;
}

/* The cast of the pointer that this number was made from by adding to it or aligning it, or null. */
static LLVMValueRef find_cast(LLVMValueRef number, unsigned depth)
{
    LLVMOpcode opcode = opcode_of(number);
    if (opcode == LLVMPtrToInt || !depth)
        return opcode == LLVMPtrToInt && bits_of(number) == 64 ? number : nullptr;
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMAnd && opcode != LLVMOr)
        return nullptr;
    LLVMValueRef cast = find_cast(operand(number, 0), depth - 1);
    return cast || opcode == LLVMSub ? cast : find_cast(operand(number, 1), depth - 1);
}

static void visit(struct roots *roots, LLVMValueRef pointer);

static struct place build_root_place(struct roots *roots, LLVMValueRef root, LLVMValueRef *address)
{
    int64_t offset;
    int index = load_of(root) ? argument_at(operand(load_of(root), 0), &offset) : -1;
    if (index >= 0 && offset % 8 == 0) {
        build_after(root);
        return build_argument_place(index, offset);
    }
    bool has_one_address = opcode_of(root) == LLVMIntToPtr && count_addresses(operand(root, 0), MAX_DEPTH) == 1;
    LLVMValueRef cast = has_one_address ? find_cast(operand(root, 0), MAX_DEPTH) : nullptr;
    if (!cast) {
        build_after(root);
        return build_search(roots, root, *address = build_number(root));
    }
    visit(roots, operand(cast, 0));
    struct place place = place_of(roots->tracer, operand(cast, 0));
    build_after(root);
    place.offset = build_binary(LLVMAdd, place.offset, build_binary(LLVMSub, operand(root, 0), cast));
    return place;
}

static bool is_unshared(LLVMValueRef root)
{
    int64_t offset;
    int index = opcode_of(root) == LLVMLoad ? argument_at(operand(root, 0), &offset) : -1;
    const struct weft_argument_info *argument = index < 0 ? nullptr : &ir.unit->kernel->arguments[index];
    return space_of(root) == WEFT_SPACE_PRIVATE || space_of(root) == WEFT_SPACE_CONSTANT ||
           (argument && argument->kind == WEFT_ARGUMENT_GLOBAL && !argument->may_write &&
            is_assumed(WEFT_ASSUME_DISJOINT_BUFFERS));
}

static LLVMValueRef mark_root(struct roots *roots, LLVMValueRef root)
{
    LLVMValueRef address = nullptr, mark = build_object_mark(root, build_root_place(roots, root, &address));
    LLVMReplaceAllUsesWith(root, mark);
    LLVMSetOperand(mark, MARK_POINTER, root);
    if (address)
        LLVMSetOperand(address, 0, root);
    if (is_unshared(root))
        set_metadata(mark, UNSHARED_METADATA, nullptr);
    return mark;
}

static void visit(struct roots *roots, LLVMValueRef pointer)
{
    while (step_back(pointer))
        pointer = step_back(pointer);
    if (!LLVMIsAInstruction(pointer) || !weft_map_mark(&roots->seen, pointer))
        return;
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer))
        for (int i = opcode_of(pointer) == LLVMSelect; i < LLVMGetNumOperands(pointer); i++)
            visit(roots, operand(pointer, i));
    else if (!LLVMIsAAllocaInst(pointer) && !is_object_mark(pointer) && !is_librarys(pointer))
        mark_root(roots, pointer);
}

static bool escapes(LLVMValueRef variable)
{
    struct weft_list pointers = {};
    struct weft_map seen = {};
    weft_list_add(&pointers, variable);
    FOR_EACH (LLVMValueRef, pointer, pointers)
        FOR_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (opcode_of(user) == LLVMPtrToInt || (opcode_of(user) == LLVMStore && operand(user, 0) == pointer))
                return true;
            if ((step_back(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) && weft_map_mark(&seen, user))
                weft_list_add(&pointers, user);
        }
    return false;
}

/* Inlining has left the marks of local variables where their functions began. */
static void find_candidates(struct roots *roots)
{
    struct weft_map marked = {};
    struct weft_list arguments = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        if (opcode_of(instruction) == LLVMAlloca && escapes(instruction))
            weft_list_add(&roots->privates, instruction);
        if (is_local_argument(instruction) && load_of(instruction))
            weft_list_add(&arguments, instruction);
        if (is_object_mark(instruction) && LLVMIsAGlobalVariable(operand(instruction, MARK_POINTER)) &&
            weft_map_mark(&marked, operand(instruction, MARK_POINTER))) {
            build_at_start(kernel_function());
            weft_list_add(&roots->locals, build_clone(instruction));
        }
    }
    FOR_EACH (LLVMValueRef, argument, arguments)
        weft_list_add(&roots->locals, mark_root(roots, argument));
}

void mark_roots(struct tracer *tracer, struct weft_list accesses)
{
    struct roots roots = {.tracer = tracer};
    find_candidates(&roots);
    FOR_EACH (struct access *, access, accesses)
        visit(&roots, pointer_of(access));
}
