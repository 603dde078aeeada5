/* Makes a generated program valid. Each fault gets the smallest cure that may work, and then removal, so most
 * arithmetic stays as bare as people write it and the compiler is free to assume what the language lets it. */
#include "arithmetic.h"
#include "reference.h"

enum { MAX_REPAIRS = 300, MAX_REPAIRS_PER_NODE = 2, LONGEST_CONFINED_RANGE = 4099 };

static bool cure_operation(struct node *node)
{
    struct node **child = node->child;
    switch (node->op) {
    case ADD:
    case SUBTRACT:
    case MULTIPLY:
    case NEGATE: node->flag = true; return true;
    case MUL24: node->op = MULTIPLY; return true;
    case DIVIDE:
    case REMAINDER: child[1] = with_constant(node->repairs % 2 ? BIT_OR : MAX, child[1], 1); return true;
    case CLAMP: child[2] = binary(MAX, child[2], clone(child[1])); return true;
    default: return false;
    }
}

static bool confine_index(struct node *node, size_t length)
{
    if (!length || node->kind == S_COPY)
        return false;
    struct node **index = &node->child[node->kind == E_ADDRESS ? 0 : 1];
    struct type type = (*index)->type;
    int64_t limit = (int64_t)smaller(smaller(length, LONGEST_CONFINED_RANGE), highest(type.scalar));
    if ((node - program.nodes) % 2)
        *index = operate(CLAMP, *index, constant(type, 0), constant(type, limit - 1));
    else
        *index = with_constant(REMAINDER, convert(scalar_of(unsigned_like(type.scalar)), *index), limit);
    return true;
}

static bool cure(struct fault fault)
{
    struct node *node = fault.node;
    if (++node->repairs > MAX_REPAIRS_PER_NODE)
        return false;
    switch (fault.kind) {
    case UNDEFINED_RESULT:
        if (node->kind == E_CONVERT)
            node->flag = true;
        return node->kind == E_CONVERT || (node->kind == E_OPERATION && cure_operation(node));
    case EXPOSED_NAN: {
        struct node *operand = clone(node);
        operand->next = nullptr;
        replace(node, with_constant(FMAX, operand, -1000000));
        return true;
    }
    case OUT_OF_BOUNDS: return confine_index(node, fault.length);
    case UNINITIALISED:
        if (fault.object != NONE)
            program.objects[fault.object].has_initialiser = true;
        return fault.object != NONE;
    default: return false;
    }
}

static bool remove_cause(struct fault fault)
{
    struct node *node = fault.kind == TOO_SLOW ? enclosing_loop(fault.node, false) : fault.node;
    while (node && !erase(node))
        node = node->parent;
    return node;
}

bool repair_program(void)
{
    /* A repair changes what every launch computes, so all must pass in a row. The last to fail goes first. */
    for (int launch = 0, passed = 0, repairs = 0; repairs < MAX_REPAIRS && link_program();) {
        struct fault fault = run_reference(&program.launches[launch]);
        if (fault.kind == NO_FAULT) {
            if (++passed == program.launch_count)
                return true;
            launch = (launch + 1) % program.launch_count;
            continue;
        }
        if (!cure(fault) && !remove_cause(fault))
            return false;
        passed = 0;
        repairs++;
    }
    return false;
}
