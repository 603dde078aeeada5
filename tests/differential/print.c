/* Writes the linked tree as OpenCL C. */
#include "arithmetic.h"
#include "reference.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

static const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int",
                                           "uint", "long",  "ulong", "float",  "double"};
static const char *const space_names[] = {"", "private ", "local ", "global ", "constant ", ""};
static const char *const id_names[] = {
    "global_id",       "global_size",  "global_offset",       "global_linear_id", "work_dim",
    "local_id",        "local_size",   "enqueued_local_size", "group_id",         "num_groups",
    "local_linear_id", "sub_group_id", "sub_group_local_id",  "sub_group_size",   "num_sub_groups",
};
static const char *const collective_names[] = {
    "reduce_add",
    "reduce_min",
    "reduce_max",
    "scan_inclusive_add",
    "scan_inclusive_min",
    "scan_inclusive_max",
    "scan_exclusive_add",
    "scan_exclusive_min",
    "scan_exclusive_max",
    "any",
    "all",
    "broadcast",
    "shuffle",
    "shuffle_xor",
    "ballot",
};
static const char *const atomic_names[] = {
    [ADD] = "add",     [SUBTRACT] = "sub", [BIT_AND] = "and", [BIT_OR] = "or",
    [BIT_XOR] = "xor", [MIN] = "min",      [MAX] = "max",
};
static const char *const inexact_formulas[INEXACT_FORMULAS] = {
    "a * b + a",          "a * a - b * b", "mad(a, b, b)", "a / b",
    "sqrt(a) + rsqrt(b)", "exp(a)",        "log(a)",       "sin(a) * cos(b)",
    "pow(a, b)",          "atan2(a, b)",   "tanh(a)",      "native_exp(a) + native_recip(b)",
};

static FILE *out;
static int depth;

static void print_expression(const struct node *node, bool is_bare);

static void print_type(struct type type)
{
    fprintf(out, "%s%s", space_names[type.space], scalar_names[type.scalar]);
    if (type.width > 1)
        fprintf(out, "%d", type.width);
    if (type.space)
        fputs(" *", out);
}

/* %e an expression, %E one that needs no parentheses, %t a type, %v a variable, %o an object, %s text, %d an int,
 * %i the indentation. */
static void emit(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    for (; *format; format++) {
        if (*format != '%') {
            fputc(*format, out);
            continue;
        }
        int number;
        switch (*++format) {
        case 'e':
        case 'E': print_expression(va_arg(list, const struct node *), *format == 'E'); break;
        case 't': print_type(va_arg(list, struct type)); break;
        case 's': fputs(va_arg(list, const char *), out); break;
        case 'd': fprintf(out, "%d", va_arg(list, int)); break;
        case 'i': fprintf(out, "%*s", 4 * depth, ""); break;
        case 'v':
            number = va_arg(list, int);
            fprintf(out, "%s%d", program.variables[number].name, number);
            break;
        default:
            number = va_arg(list, int);
            fprintf(out, "%c_%d", toupper(*space_names[program.objects[number].space]), number);
        }
    }
    va_end(list);
}

static void print_number(enum scalar scalar, uint64_t bits)
{
    const char *suffix = (const char *[]){"", "", "", "", "", "u", "L", "UL", "f", ""}[scalar];
    if (scalar < INT)
        emit("(%t)", scalar_of(scalar));
    if (is_real(scalar) && isinf(to_real(scalar, bits)))
        emit("(%t)%sINFINITY", scalar_of(scalar), to_real(scalar, bits) < 0 ? "-" : "");
    else if (is_real(scalar))
        fprintf(out, "%a%s", to_real(scalar, bits), suffix);
    else if (!is_signed(scalar))
        fprintf(out, "%" PRIu64 "%s", bits, suffix);
    else if (bits == lowest(scalar))
        fprintf(out, "(%" PRId64 "%s - 1)", (int64_t)bits + 1, suffix);
    else
        fprintf(out, "%" PRId64 "%s", (int64_t)bits, suffix);
}

static void print_children(const struct node *node)
{
    for (int i = 0; i < MAX_CHILDREN && node->child[i]; i++)
        emit(i ? ", %E" : "(%E", node->child[i]);
    emit(")");
}

static void print_wrapping(const struct node *node)
{
    struct type type = node->type, carrier = vector_of(unsigned_like(type.scalar), type.width);
    const struct node *left = node->op == NEGATE ? nullptr : node->child[0], *right = node->child[left != nullptr];
    bool is_vector = type.width > 1;
    if (!is_vector && type.scalar < INT)
        carrier.scalar = UINT;
    emit(is_vector ? "as_%t(" : "(%t)(", type);
    if (left)
        emit(is_vector ? "as_%t(%E) " : "(%t)%e ", carrier, left);
    emit(is_vector ? "%s as_%t(%E))" : "%s (%t)%e)", operations[node->op].name, carrier, right);
}

static void print_operation(const struct node *node, bool is_bare)
{
    const char *name = operations[node->op].name;
    if (node->flag) {
        print_wrapping(node);
    } else if (node->op == ABS) {
        emit("as_%t(abs(%E))", node->type, node->child[0]);
    } else if (isalpha(*name)) {
        emit("%s", name);
        print_children(node);
    } else {
        bool is_promoted = node->type.width == 1 && node->type.scalar < INT;
        emit(is_promoted ? "(%t)(" : is_bare ? "" : "(", node->type);
        if (node->child[1])
            emit("%e %s %e", node->child[0], name, node->child[1]);
        else
            emit("%s(%E)", name, node->child[0]);
        emit(is_bare && !is_promoted ? "" : ")");
    }
}

static void print_address(const struct node *node)
{
    const struct object *object = &program.objects[node->ref];
    const struct node *user = node->parent;
    bool is_subscripted = (user->kind == E_LOAD || user->kind == S_STORE) && user->op == ELEMENT;
    bool drops_qualifier = !is_subscripted && (object->qualifier == CONST || object->qualifier == VOLATILE);
    emit(drops_qualifier ? "((%t)" : "", node->type);
    if (!object->is_struct)
        emit("%o", node->ref);
    else
        emit(object->fields[node->op].length ? "%o[%E].f%d" : "(&%o[%E].f%d)", node->ref, node->child[0], node->op);
    emit(drops_qualifier ? ")" : "");
}

static void print_place(const struct node *node)
{
    if (node->op == BYTE)
        emit("((%t)%e)[%E]", in_space(scalar_of(UCHAR), node->child[0]->type.space), node->child[0], node->child[1]);
    else
        emit("%e[%E]", node->child[0], node->child[1]);
}

static void print_expression(const struct node *node, bool is_bare)
{
    struct node *const *child = node->child;
    struct type type = node->type;
    const char *open = is_bare ? "" : "(", *close = is_bare ? "" : ")";
    switch (node->kind) {
    case E_CONSTANT:
        emit(type.width > 1 ? "((%t)(" : "", type);
        print_number(type.scalar, node->value);
        emit(type.width > 1 ? "))" : "");
        break;
    case E_VARIABLE: emit("%v", node->ref); break;
    case E_ID: {
        bool has_dimension = node->op < GLOBAL_LINEAR_ID || (node->op >= LOCAL_ID && node->op < LOCAL_LINEAR_ID);
        emit(has_dimension ? "get_%s(%d)" : "get_%s()", id_names[node->op], (int)node->value);
        break;
    }
    case E_OPERATION: print_operation(node, is_bare); break;
    case E_CONVERT:
        if (type.space)
            emit("((%t)%e)", type, child[0]);
        else if (type.width > 1 || node->flag)
            emit("convert_%t%s(%E)", type, node->flag ? "_sat" : "", child[0]);
        else
            emit("(%t)%e", type, child[0]);
        break;
    case E_BITCAST: emit("as_%t(%E)", type, child[0]); break;
    case E_CHOICE:
        if (type.width == 1 && type.scalar < INT && !type.space)
            emit("(%t)(%e ? %e : %e)", type, child[0], child[1], child[2]);
        else
            emit("%s%e ? %e : %e%s", open, child[0], child[1], child[2], close);
        break;
    case E_AND:
    case E_OR: emit("%s%e %s %e%s", open, child[0], node->kind == E_AND ? "&&" : "||", child[1], close); break;
    case E_SWIZZLE:
        emit("%e.s", child[0]);
        for (unsigned i = 0; i < type.width; i++)
            fprintf(out, "%x", (unsigned)(node->value >> 4 * i & 15));
        break;
    case E_VECTOR:
        emit("((%t)", type);
        print_children(node);
        emit(")");
        break;
    case E_ADDRESS: print_address(node); break;
    case E_OFFSET: emit("%s%e + %e%s", open, child[0], child[1], close); break;
    default:
        if (node->op == VECTOR)
            emit("vload%d(%E, %E)", type.width, child[1], child[0]);
        else
            print_place(node);
    }
}

static void print_atomic_result(enum operation op, struct type type)
{
    struct type carrier = scalar_of(unsigned_like(type.scalar));
    if (op == MIN || op == MAX)
        emit("%s(old, operand)", operations[op].name);
    else
        emit("(%t)((%t)old %s (%t)operand)", type, carrier, operations[op].name, carrier);
}

static void print_atomic(const struct node *node)
{
    struct type pointer = node->child[0]->type, type = node->child[2]->type;
    const char *family = scalar_size(type.scalar) == 8 ? "atom" : "atomic";
    const struct node *operand = node->child[2];
    emit("%i{\n");
    depth++;
    emit("%i%tplace = %e + %e;\n%i%t operand = %E, old", pointer, node->child[0], node->child[1], type, operand);
    if (node->value == ATOMIC_EXCHANGE_LOOP) {
        emit(" = 0, seen;\n%iwhile ((seen = %s_cmpxchg(place, old, ", family);
        print_atomic_result(node->op, type);
        emit(")) != old)\n%i    old = seen;\n");
    } else if (node->value == ATOMIC_C11) {
        emit(" = atomic_fetch_%s_explicit((%satomic_%t *)place, operand, memory_order_relaxed, memory_scope_%s);\n",
             atomic_names[node->op], space_names[pointer.space], type,
             pointer.space == LOCAL ? "work_group" : "device");
    } else if (node->op <= SUBTRACT && operand->kind == E_CONSTANT && operand->value == 1) {
        emit(" = %s_%s(place);\n", family, node->op == ADD ? "inc" : "dec");
    } else {
        emit(" = %s_%s(place, operand);\n", family, atomic_names[node->op]);
    }
    if (node->ref != NONE)
        emit("%i%v = old;\n", node->ref);
    if (node->flag) {
        emit("%i%t before = old, after = ", scalar_of(unsigned_like(type.scalar)));
        print_atomic_result(node->op, type);
        emit(";\n%i%s_add(%E, (%t)(after * after - before * before));\n", family, node->child[0], type);
    }
    depth--;
    emit("%i}\n");
}

static void print_assignment(const struct node *node)
{
    emit("%v", node->ref);
    if (node->flag)
        fprintf(out, ".s%x", (unsigned)node->value);
    emit(" = %E", node->child[0]);
}

static void print_collective(const struct node *node)
{
    bool is_vote = node->op == VOTE_ANY || node->op == VOTE_ALL;
    emit("%i%v = %s_group_%s", node->ref, node->flag ? "sub" : "work", collective_names[node->op]);
    print_children(node);
    emit(is_vote ? " != 0;\n" : node->op == BALLOT ? ".x;\n" : ";\n");
}

static void print_statements(const struct node *list);

static void print_body(const struct node *list)
{
    emit("{\n");
    depth++;
    print_statements(list);
    depth--;
    emit("%i}");
}

static void print_loop(const struct node *node)
{
    emit(node->flag ? "%ido " : "%ifor (; %E;", node->child[0]);
    if (node->flag) {
        print_body(node->child[1]);
        emit(" while (");
    }
    int steps = 0;
    for (const struct node *step = node->child[2]; step; step = step->next) {
        if (step->kind != S_ASSIGN)
            continue;
        emit(steps++ ? ", " : node->flag ? "" : " ");
        print_assignment(step);
    }
    emit(!node->flag ? ") " : steps ? ", %E);" : "%E);", node->child[0]);
    if (!node->flag)
        print_body(node->child[1]);
    emit("\n");
}

static void print_statement(const struct node *node)
{
    struct node *const *child = node->child;
    switch (node->kind) {
    case S_BLOCK: print_statements(child[0]); break;
    case S_ASSIGN:
        emit("%i");
        print_assignment(node);
        emit(";\n");
        break;
    case S_STORE:
        emit(node->op == VECTOR ? "%ivstore%d(%E, %E, %E);\n" : "%i", child[2]->type.width, child[2], child[1],
             child[0]);
        if (node->op != VECTOR) {
            print_place(node);
            emit(" = %E;\n", child[2]);
        }
        break;
    case S_COPY: emit("%i%o[%E] = %o[%E];\n", node->ref, child[0], node->ref, child[1]); break;
    case S_ATOMIC: print_atomic(node); break;
    case S_INEXACT:
        emit("%i{\n#pragma OPENCL FP_CONTRACT ON\n%i    %t a = %E, b = %E;\n%i    %e[%E] = %s;\n%i}\n", child[2]->type,
             child[2], child[3], child[0], child[1], inexact_formulas[node->op]);
        break;
    case S_IF:
    case S_SWITCH:
        emit("%i%s (%E) ", node->kind == S_IF ? "if" : "switch", child[0]);
        print_body(child[1]);
        if (child[2] && (child[2]->kind != S_EMPTY || child[2]->next)) {
            emit(" else ");
            print_body(child[2]);
        }
        emit("\n");
        break;
    case S_CASE: emit(node->flag ? "%idefault:;\n" : "%icase %d:;\n", (int)node->value); break;
    case S_LOOP: print_loop(node); break;
    case S_BREAK: emit("%ibreak;\n"); break;
    case S_CONTINUE: emit("%icontinue;\n"); break;
    case S_LABEL: emit("%ilabel%d:;\n", (int)(node - program.nodes)); break;
    case S_GOTO: emit("%igoto label%d;\n", (int)(node->target - program.nodes)); break;
    case S_RETURN: emit(child[0] ? "%ireturn %E;\n" : "%ireturn;\n", child[0]); break;
    case S_CALL:
        emit("%i%v = function%d(", node->ref, node->op);
        for (const struct node *argument = child[0]; argument; argument = argument->next)
            emit(argument->next ? "%E, " : "%E", argument);
        emit(");\n");
        break;
    case S_BARRIER:
        emit("%ibarrier(%s%s%s);\n", node->op & FENCE_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "",
             node->op == (FENCE_LOCAL | FENCE_GLOBAL) ? " | " : "",
             node->op & FENCE_GLOBAL ? "CLK_GLOBAL_MEM_FENCE" : "");
        break;
    case S_COLLECTIVE: print_collective(node); break;
    case S_TRAP: emit("%i__builtin_%s();\n", node->flag ? "unreachable" : "trap"); break;
    default: break;
    }
}

static void print_statements(const struct node *list)
{
    for (; list; list = list->next)
        print_statement(list);
}

static void print_field_value(const struct field *field, const uint8_t *bytes)
{
    emit(field->length ? "{" : "");
    for (unsigned i = 0; i < (field->length ? field->length : 1); i++) {
        emit(i ? ", " : "");
        emit(field->type.width > 1 ? "(%t)(" : "", field->type);
        for (unsigned k = 0; k < field->type.width; k++) {
            emit(k ? ", " : "");
            print_number(field->type.scalar,
                         read_component(field->type.scalar, bytes + (size_t)i * type_size(field->type), k));
        }
        emit(field->type.width > 1 ? ")" : "");
    }
    emit(field->length ? "}" : "");
}

static void print_initialiser(int number)
{
    const struct object *object = &program.objects[number];
    uint8_t *bytes = calloc(object->length, object->stride);
    fill_elements(object, contents_seed(nullptr, number), bytes, 0, object->length);
    for (unsigned i = 0; i < object->length; i++) {
        emit("%s%s", i ? ", " : " = {", object->is_struct ? "{" : "");
        for (unsigned f = 0; f < (object->is_union ? 1 : object->field_count); f++) {
            emit(f ? ", " : "");
            print_field_value(&object->fields[f], bytes + (size_t)i * object->stride + object->fields[f].offset);
        }
        emit(object->is_struct ? "}" : "");
    }
    emit("}");
    free(bytes);
}

static void print_element_type(int number)
{
    const struct object *object = &program.objects[number];
    emit("%s%s",
         object->qualifier == CONST      ? "const "
         : object->qualifier == VOLATILE ? "volatile "
                                         : "",
         object->space == PRIVATE ? "" : space_names[object->space]);
    if (object->is_struct)
        emit("%o_type", number);
    else
        emit("%t", object->fields[0].type);
}

static void print_definition(int number)
{
    const struct object *object = &program.objects[number];
    emit("%i");
    print_element_type(number);
    emit(" %o[%d]", number, object->length);
    if (object->has_initialiser)
        print_initialiser(number);
    emit(";\n");
}

static void print_struct(int number)
{
    const struct object *object = &program.objects[number];
    emit("typedef %s {", object->is_union ? "union" : "struct");
    for (unsigned f = 0; f < object->field_count; f++)
        emit(object->fields[f].length ? " %t f%d[%d];" : " %t f%d;", object->fields[f].type, f,
             object->fields[f].length);
    emit(" } %o_type;\n", number);
}

/* The kernel takes its objects, then its scalars, leaving out those that it does not use. */
static void print_signature(int function)
{
    const size_t *local = program.launches[0].range.local;
    int count = 0;
    if (function) {
        emit("%s%t function%d(", program.functions[function].never_inline ? "__attribute__((noinline)) " : "",
             program.functions[function].result, function);
    } else {
        if (program.requires_local_size)
            emit("__attribute__((reqd_work_group_size(%d, %d, %d)))\n", (int)local[0], (int)local[1], (int)local[2]);
        if (program.requires_sub_group_size)
            emit("__attribute__((intel_reqd_sub_group_size(%d)))\n", program.sub_group_size);
        emit("kernel void test(");
    }
    for (int i = 0; i < program.object_count && !function; i++) {
        const struct object *object = &program.objects[i];
        if (!object->used || !object->is_argument)
            continue;
        emit(count++ ? ", " : "");
        print_element_type(i);
        emit(object->space == PRIVATE ? " %o_value" : object->qualifier == RESTRICT ? " *restrict %o" : " *%o", i);
    }
    for (int i = 0; i < program.variable_count; i++) {
        const struct variable *variable = &program.variables[i];
        if (variable->function == function && variable->is_parameter && (function || variable->used))
            emit("%s%t %s%v", count++ ? ", " : "", variable->type, variable->is_restricted ? "restrict " : "", i);
    }
    emit(count ? ")\n" : "void)\n");
}

static void print_function(int function)
{
    emit("\n");
    print_signature(function);
    emit("{\n");
    depth = 1;
    for (int i = 0; i < program.object_count; i++) {
        const struct object *object = &program.objects[i];
        if (!object->used || object->function != function || object->space == CONSTANT)
            continue;
        if (!object->is_argument)
            print_definition(i);
        else if (object->space == PRIVATE)
            emit("%iprivate %o_type *%o = &%o_value;\n", i, i, i);
    }
    for (int i = 0; i < program.variable_count; i++) {
        const struct variable *variable = &program.variables[i];
        if (variable->used && variable->function == function && !variable->is_parameter)
            emit(variable->type.space ? "%i%t%v;\n" : "%i%t %v;\n", variable->type, i);
    }
    print_statements(program.functions[function].body);
    depth = 0;
    emit("}\n");
}

void print_program(FILE *file)
{
    out = file;
    emit("#pragma OPENCL FP_CONTRACT OFF\n");
    for (int i = 0; i < program.object_count; i++) {
        const struct object *object = &program.objects[i];
        if (object->used && object->is_struct)
            print_struct(i);
        if (object->used && object->space == CONSTANT && !object->is_argument)
            print_definition(i);
    }
    /* A function calls only those made after it. */
    for (int i = program.function_count - 1; i >= 0; i--)
        if (program.functions[i].used)
            print_function(i);
}
