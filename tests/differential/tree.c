/* Building, editing and linking the tree. */
#include "tree.h"

#include "arithmetic.h"

#include <err.h>

struct program program;

const struct operation_info operations[] = {
    [ADD] = {"+", 2},
    [SUBTRACT] = {"-", 2},
    [MULTIPLY] = {"*", 2},
    [DIVIDE] = {"/", 2},
    [NEGATE] = {"-", 1},
    [REMAINDER] = {"%", 2},
    [SHIFT_LEFT] = {"<<", 2},
    [SHIFT_RIGHT] = {">>", 2},
    [BIT_AND] = {"&", 2},
    [BIT_OR] = {"|", 2},
    [BIT_XOR] = {"^", 2},
    [BIT_NOT] = {"~", 1},
    [MIN] = {"min", 2},
    [MAX] = {"max", 2},
    [CLAMP] = {"clamp", 3},
    [ABS] = {"abs", 1},
    [MUL_HI] = {"mul_hi", 2},
    [MUL24] = {"mul24", 2},
    [ROTATE] = {"rotate", 2},
    [POPCOUNT] = {"popcount", 1},
    [CLZ] = {"clz", 1},
    [ADD_SAT] = {"add_sat", 2},
    [SUB_SAT] = {"sub_sat", 2},
    [HADD] = {"hadd", 2},
    [BITSELECT] = {"bitselect", 3},
    [FMIN] = {"fmin", 2},
    [FMAX] = {"fmax", 2},
    [FABS] = {"fabs", 1},
    [FLOOR] = {"floor", 1},
    [CEIL] = {"ceil", 1},
    [TRUNC] = {"trunc", 1},
    [RINT] = {"rint", 1},
    [FMA] = {"fma", 3},
    [SQRT] = {"sqrt", 1},
    [LESS] = {"<", 2},
    [LESS_EQUAL] = {"<=", 2},
    [GREATER] = {">", 2},
    [GREATER_EQUAL] = {">=", 2},
    [EQUAL] = {"==", 2},
    [NOT_EQUAL] = {"!=", 2},
    [SELECT] = {"select", 3},
    [SHUFFLE] = {"shuffle", 2},
    [ANY] = {"any", 1},
    [ALL] = {"all", 1},
};

struct node *make(enum kind kind, struct type type, struct node *a, struct node *b, struct node *c)
{
    if (program.node_count == MAX_NODES)
        errx(2, "the generated program has more than %d nodes", MAX_NODES);
    struct node *node = &program.nodes[program.node_count++];
    *node = (struct node){.kind = kind, .type = type, .ref = NONE, .child = {a, b, c}};
    return node;
}

struct node *constant(struct type type, int64_t number)
{
    struct node *node = make(E_CONSTANT, type, nullptr, nullptr, nullptr);
    node->value = from_integer(type.scalar, number);
    return node;
}

struct node *convert(struct type type, struct node *operand)
{
    if (same_type(type, operand->type))
        return operand;
    if (operand->kind == E_CONSTANT && !is_real(operand->type.scalar))
        return constant(type, (int64_t)operand->value);
    if (operand->type.width == type.width)
        return make(E_CONVERT, type, operand, nullptr, nullptr);
    if (operand->type.width > 1)
        return convert(type, make(E_SWIZZLE, scalar_of(operand->type.scalar), operand, nullptr, nullptr));
    return make(E_VECTOR, type, convert(scalar_of(type.scalar), operand), nullptr, nullptr);
}

struct node *operate(enum operation op, struct node *a, struct node *b, struct node *c)
{
    struct type type = a->type;
    if (is_comparison(op))
        type.scalar = type.width > 1 ? signed_like(type.scalar) : INT;
    struct node *node =
        make(E_OPERATION, type, a, b ? convert(a->type, b) : nullptr, c ? convert(a->type, c) : nullptr);
    node->op = op;
    return node;
}

struct node *binary(enum operation op, struct node *a, struct node *b)
{
    return operate(op, a, b, nullptr);
}

struct node *with_constant(enum operation op, struct node *a, int64_t number)
{
    bool is_identity = (op == ADD && number == 0) || (op == MULTIPLY && number == 1);
    return is_identity ? a : binary(op, a, constant(a->type, number));
}

struct node *clone(const struct node *expression)
{
    if (!expression)
        return nullptr;
    struct node *copy = make(expression->kind, expression->type, nullptr, nullptr, nullptr);
    *copy = *expression;
    for (int i = 0; i < MAX_CHILDREN; i++)
        copy->child[i] = clone(expression->child[i]);
    return copy;
}

void replace(struct node *node, const struct node *by)
{
    struct node *next = node->next;
    *node = *by;
    node->next = next;
}

bool erase(struct node *node)
{
    if (is_statement(node)) {
        replace(node, &(struct node){.kind = S_EMPTY, .ref = NONE});
        return true;
    }
    if (node->type.space)
        return false;
    uint64_t value = is_nan(node->type.scalar, node->last_result) ? 0 : node->last_result;
    replace(node, &(struct node){.kind = E_CONSTANT, .type = node->type, .ref = NONE, .value = value});
    return true;
}

struct node *enclosing_loop(const struct node *node, bool or_switch)
{
    struct node *outer = node->parent;
    while (outer && outer->kind != S_LOOP && !(or_switch && outer->kind == S_SWITCH))
        outer = outer->parent;
    return outer;
}

static bool link_list(struct node *list, struct node *parent);

static bool link_function(struct function *function)
{
    if (function->used)
        return true;
    function->used = true;
    return link_list(function->body, nullptr);
}

static bool link_node(struct node *node)
{
    if (node->kind == E_ADDRESS || node->kind == S_COPY) {
        program.objects[node->ref].used = true;
    } else if (node->ref != NONE) {
        program.variables[node->ref].used = true;
        program.variables[node->ref].read |= node->kind == E_VARIABLE;
    }
    switch (node->kind) {
    case S_LOOP: node->loop_number = program.loop_count++; return true;
    case S_BREAK: return enclosing_loop(node, true);
    case S_CONTINUE: return enclosing_loop(node, false);
    case S_CASE: return node->parent && node->parent->kind == S_SWITCH;
    case S_CALL: return link_function(&program.functions[node->op]);
    default: return true;
    }
}

static bool link_list(struct node *list, struct node *parent)
{
    for (struct node *node = list; node; node = node->next) {
        node->parent = parent;
        node->linked = true;
        if (!link_node(node))
            return false;
        for (int i = 0; i < MAX_CHILDREN; i++)
            if (!link_list(node->child[i], node))
                return false;
    }
    return true;
}

bool link_program(void)
{
    for (int i = 0; i < program.node_count; i++)
        program.nodes[i].linked = false;
    for (int i = 0; i < program.variable_count; i++)
        program.variables[i].used = program.variables[i].read = false;
    for (int i = 0; i < program.object_count; i++)
        program.objects[i].used = false;
    for (int i = 0; i < program.function_count; i++)
        program.functions[i].used = false;
    program.loop_count = 0;
    if (!link_function(&program.functions[0]))
        return false;
    for (struct node *node = program.nodes; node < program.nodes + program.node_count; node++)
        if (node->linked && node->kind == S_GOTO && !(node->target->linked && node->target->kind == S_LABEL))
            erase(node);
    return true;
}

void drop_dead_assignments(void)
{
    for (bool changed = true; changed && link_program();) {
        changed = false;
        for (struct node *node = program.nodes; node < program.nodes + program.node_count; node++)
            if (node->linked && node->kind == S_ASSIGN && !program.variables[node->ref].read)
                changed = erase(node);
    }
}
