/* mark-aliases: sorts loads and stores by the object that they reach. Unlike noalias parameters, these marks hold
 * across barriers, and they outlive the move of local and private variables into scratch memory. */
#include "llvmopencl/workgroup/aliases.h"

#include "llvmopencl/check/check.h"
#include "llvmopencl/workgroup/kernel.h"

#include <stdio.h>
#include <string.h>

/* Objects past the limit share a scope, since each access lists all scopes but its own. */
enum { PRIVATE_SCOPE, BUFFERS_SCOPE, LOCAL_ARGUMENTS_SCOPE, FIRST_OBJECT_SCOPE, MAX_SCOPES = 40, MAX_STEPS = 200 };

static LLVMMetadataRef make_scope(unsigned number)
{
    LLVMContextRef context = ir.unit->context;
    char name[32];
    int length = snprintf(name, sizeof name, "object %u", number);
    LLVMMetadataRef domain = LLVMMDStringInContext2(context, "weft", strlen("weft"));
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, name, length),
                                LLVMMDNodeInContext2(context, &domain, 1)};
    return LLVMMDNodeInContext2(context, fields, 2);
}

static LLVMValueRef make_list(unsigned count, unsigned left_out, unsigned first)
{
    LLVMMetadataRef scopes[MAX_SCOPES];
    unsigned length = 0;
    for (unsigned i = first; i < first + count; i++)
        if (i != left_out)
            scopes[length++] = make_scope(i);
    return LLVMMetadataAsValue(ir.unit->context, LLVMMDNodeInContext2(ir.unit->context, scopes, length));
}

static LLVMValueRef own_scope(unsigned number)
{
    return make_list(1, MAX_SCOPES, number);
}

static bool is_cast_or_step(LLVMValueRef pointer)
{
    LLVMOpcode opcode = LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : opcode_of(pointer);
    return opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMFreeze ||
           is_object_mark(pointer);
}

static bool is_local_argument(LLVMValueRef pointer)
{
    return opcode_of(pointer) == LLVMGetElementPtr && opcode_of(operand(pointer, 0)) == LLVMAddrSpaceCast &&
           operand(operand(pointer, 0), 0) == LLVMGetParam(kernel_function(), PARAMETER_SCRATCH);
}

/* The kind of the argument that a pointer was loaded from. Any other place counts as a value. */
static enum weft_argument_kind argument_kind_of(LLVMValueRef pointer)
{
    if (opcode_of(pointer) != LLVMLoad)
        return WEFT_ARGUMENT_VALUE;
    struct weft_term *terms;
    int64_t offset = 0;
    LLVMValueRef block = operand(pointer, 0);
    while (opcode_of(block) == LLVMAddrSpaceCast ||
           (opcode_of(block) == LLVMGetElementPtr && !read_terms(block, &terms, &offset)))
        block = operand(block, 0);
    const struct weft_kernel_info *kernel = ir.unit->kernel;
    for (unsigned i = 0; block == LLVMGetParam(kernel_function(), PARAMETER_ARGUMENTS) && i < kernel->argument_count;
         i++)
        if ((uint64_t)offset - kernel->arguments[i].offset < kernel->arguments[i].size)
            return kernel->arguments[i].kind;
    return WEFT_ARGUMENT_VALUE;
}

static bool is_buffer_argument(LLVMValueRef pointer)
{
    enum weft_argument_kind kind = argument_kind_of(pointer);
    return kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT;
}

/* Whether this is a pointer that the driver never saw, into an allocation of unknown size. */
static bool is_unseen_pointer(LLVMValueRef value)
{
    LLVMOpcode opcode = opcode_of(value);
    if (kind_of(value) != LLVMPointerTypeKind || space_of(value) == WEFT_SPACE_LOCAL)
        return false;
    if (opcode == LLVMLoad)
        return argument_kind_of(value) == WEFT_ARGUMENT_VALUE;
    return opcode != LLVMAlloca && opcode != LLVMPHI && opcode != LLVMSelect && !is_cast_or_step(value);
}

/* The one object that a pointer may point into, or null. */
static LLVMValueRef find_object(LLVMValueRef pointer)
{
    struct weft_list sources = {};
    LLVMValueRef object = nullptr;
    weft_list_add(&sources, pointer);
    FOR_EACH (LLVMValueRef, source, sources) {
        if (sources.count > MAX_STEPS)
            return nullptr;
        LLVMOpcode opcode = opcode_of(source);
        if (is_cast_or_step(source) && !is_local_argument(source))
            weft_list_include(&sources, operand(source, 0));
        else if (opcode == LLVMPHI || opcode == LLVMSelect)
            for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(source); i++)
                weft_list_include(&sources, operand(source, i));
        else if (object)
            return nullptr;
        else
            object = source;
    }
    return object;
}

/* Returns MAX_SCOPES if the access could reach anything. */
static unsigned find_scope(LLVMValueRef pointer, struct weft_list *objects)
{
    LLVMValueRef object = find_object(pointer);
    if (!object)
        return MAX_SCOPES;
    if (opcode_of(object) == LLVMAlloca)
        return PRIVATE_SCOPE;
    /* They lie close together, so the idle lanes of a store to one may rewrite the next. */
    if (is_local_argument(object))
        return LOCAL_ARGUMENTS_SCOPE;
    if (is_buffer_argument(object)) {
        if (!is_assumed(WEFT_ASSUME_DISJOINT_BUFFERS) && !get_metadata(object, "weft.restrict"))
            return BUFFERS_SCOPE;
    } else if (!LLVMIsAGlobalVariable(object)) {
        return MAX_SCOPES;
    }
    weft_list_include(objects, object);
    unsigned scope = FIRST_OBJECT_SCOPE;
    while (objects->items[scope - FIRST_OBJECT_SCOPE] != object && scope < MAX_SCOPES - 1)
        scope++;
    return scope;
}

bool mark_aliases(void)
{
    struct weft_list objects = {}, accesses[MAX_SCOPES + 1] = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_plain_access(instruction) || opcode_of(instruction) == LLVMAtomicRMW)
            weft_list_add(&accesses[find_scope(accessed_pointer(instruction), &objects)], instruction);
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function())
        if (is_unseen_pointer(instruction))
            ir.unit->spec.assumptions &= ~WEFT_ASSUME_SMALL_BUFFERS;
    unsigned count = FIRST_OBJECT_SCOPE + objects.count < MAX_SCOPES ? FIRST_OBJECT_SCOPE + objects.count : MAX_SCOPES;
    for (unsigned scope = 0; scope < count; scope++) {
        LLVMValueRef own = own_scope(scope), others = make_list(count, scope, 0);
        FOR_EACH (LLVMValueRef, access, accesses[scope]) {
            set_metadata(access, "alias.scope", own);
            set_metadata(access, "noalias", others);
        }
    }
    return true;
}

static bool excludes(LLVMValueRef access, LLVMValueRef other)
{
    LLVMValueRef excluded = get_metadata(access, "noalias"), scopes = get_metadata(other, "alias.scope");
    if (!excluded || !scopes || LLVMGetNumOperands(scopes) != 1)
        return false;
    for (int i = 0; i < LLVMGetNumOperands(excluded); i++)
        if (operand(excluded, i) == operand(scopes, 0))
            return true;
    return false;
}

bool may_alias(LLVMValueRef access, LLVMValueRef other)
{
    return !excludes(access, other) && !excludes(other, access);
}

void mark_repeatable_stores(LLVMValueRef region)
{
    struct weft_list scopes = {}, loads = {}; /* One load from each scope. */
    FOR_EACH_INSTRUCTION_IN (load, region)
        if (opcode_of(load) == LLVMLoad && !is_pure(load) &&
            weft_list_include(&scopes, get_metadata(load, "alias.scope")))
            weft_list_add(&loads, load);
    FOR_EACH_INSTRUCTION_IN (store, region) {
        bool is_repeatable = opcode_of(store) == LLVMStore && is_plain_access(store) && !is_marked_private(store);
        FOR_EACH (LLVMValueRef, load, loads)
            is_repeatable = is_repeatable && !may_alias(store, load);
        if (is_repeatable)
            set_metadata(store, "weft.repeatable", nullptr);
    }
}

void copy_alias_marks(LLVMValueRef from, LLVMValueRef to)
{
    static const char *const kinds[] = {"alias.scope", "noalias"};
    for (size_t i = 0; i < 2; i++)
        if (get_metadata(from, kinds[i]))
            set_metadata(to, kinds[i], get_metadata(from, kinds[i]));
}

void mark_as_private(LLVMValueRef access)
{
    set_metadata(access, "alias.scope", own_scope(PRIVATE_SCOPE));
}

bool is_marked_private(LLVMValueRef access)
{
    return get_metadata(access, "alias.scope") == own_scope(PRIVATE_SCOPE);
}
