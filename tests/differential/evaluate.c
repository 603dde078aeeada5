/* The reference's expressions. */
#include "machine.h"

#include <string.h>

static size_t value_size(struct type type)
{
    return type.space ? sizeof(struct pointer) : type.width * sizeof(uint64_t);
}

void set_variable(struct item *item, int variable, const union value *value)
{
    uint64_t *slot = item->variables + machine.variable_offsets[variable];
    slot[0] = true;
    memcpy(slot + 1, value, value_size(program.variables[variable].type));
}

void get_variable(struct node *node, union value *value)
{
    const uint64_t *slot = machine.item->variables + machine.variable_offsets[node->ref];
    if (!slot[0])
        fail(UNINITIALISED, node);
    memcpy(value, slot + 1, value_size(program.variables[node->ref].type));
}

void refuse_nan(struct node *node, const union value *value)
{
    for (unsigned i = 0; i < node->type.width; i++)
        if (is_nan(node->type.scalar, value->lane[i]))
            fail(EXPOSED_NAN, node);
}

static size_t position(unsigned dimension)
{
    return machine.group_id[dimension] * machine.enqueued_size[dimension] + machine.item->local_id[dimension];
}

static uint64_t evaluate_id(struct node *node)
{
    const struct range *range = &machine.launch->range;
    unsigned d = node->value, number = machine.item->number, lanes = program.sub_group_size;
    if (node->op >= LOCAL_ID && !range->local[0])
        fail(UNDEFINED_RESULT, node);
    switch (node->op) {
    case GLOBAL_ID: return range->offset[d] + position(d);
    case GLOBAL_SIZE: return range->global[d];
    case GLOBAL_OFFSET: return range->offset[d];
    case GLOBAL_LINEAR_ID: return (position(2) * range->global[1] + position(1)) * range->global[0] + position(0);
    case WORK_DIM: return range->dimensions;
    case LOCAL_ID: return machine.item->local_id[d];
    case LOCAL_SIZE: return machine.local_size[d];
    case ENQUEUED_LOCAL_SIZE: return range->local[d];
    case GROUP_ID: return machine.group_id[d];
    case GROUP_COUNT: return round_up(range->global[d], range->local[d]) / range->local[d];
    case LOCAL_LINEAR_ID: return number;
    case SUB_GROUP_ID: return number / lanes;
    case SUB_GROUP_LOCAL_ID: return number % lanes;
    case SUB_GROUP_SIZE: return smaller(lanes, machine.group_size - number / lanes * lanes);
    default: return round_up(machine.group_size, lanes) / lanes;
    }
}

static void evaluate_operation(struct node *node, union value *result)
{
    struct type type = node->child[0]->type;
    unsigned arity = operations[node->op].arity;
    union value in[3];
    evaluate(node->child[0], &in[0]);
    for (unsigned i = 1; i < arity; i++)
        evaluate(node->child[i], &in[i]);
    if (node->op == ANY || node->op == ALL) {
        unsigned set = 0;
        for (unsigned i = 0; i < type.width; i++)
            set += (int64_t)in[0].lane[i] < 0;
        result->lane[0] = node->op == ANY ? set > 0 : set == type.width;
        return;
    }
    for (unsigned i = 0; i < node->type.width; i++) {
        uint64_t operands[3] = {};
        for (unsigned k = 0; k < arity; k++)
            operands[k] = in[k].lane[i];
        if (node->op == SHUFFLE)
            result->lane[i] = in[0].lane[operands[1] % type.width];
        else if (!compute(node->op, type, node->flag, operands, &result->lane[i]))
            fail(UNDEFINED_RESULT, node);
    }
}

static void evaluate_bitcast(struct node *node, union value *result)
{
    struct node *operand = node->child[0];
    uint8_t bytes[sizeof *result];
    evaluate(operand, result);
    refuse_nan(operand, result);
    for (unsigned i = 0; i < operand->type.width; i++)
        write_component(operand->type.scalar, bytes, i, result->lane[i]);
    for (unsigned i = 0; i < node->type.width; i++) {
        result->lane[i] = read_component(node->type.scalar, bytes, i);
        if (is_nan(node->type.scalar, result->lane[i]))
            fail(UNDEFINED_RESULT, node);
    }
}

static void evaluate_vector(struct node *node, union value *result)
{
    unsigned filled = 0;
    for (int i = 0; i < MAX_CHILDREN && node->child[i]; i++) {
        union value part;
        evaluate(node->child[i], &part);
        memcpy(result->lane + filled, part.lane, value_size(node->child[i]->type));
        filled += node->child[i]->type.width;
    }
    while (filled < node->type.width)
        result->lane[filled++] = result->lane[0];
}

static struct pointer evaluate_address(struct node *node)
{
    const struct object *object = &program.objects[node->ref];
    struct pointer pointer = {node->ref, 0, 0, (int64_t)object->length * object->stride};
    if (!object->is_struct)
        return pointer;
    const struct field *field = &object->fields[node->op];
    pointer = advance_pointer(node, pointer, (int64_t)evaluate_scalar(node->child[0]), object->stride, object->stride);
    pointer.begin = pointer.offset += field->offset;
    pointer.end = pointer.begin + (int64_t)type_size(field->type) * (field->length ? field->length : 1);
    return pointer;
}

void evaluate(struct node *node, union value *result)
{
    struct node **child = node->child;
    union value operand;
    machine.work++;
    switch (node->kind) {
    case E_CONSTANT:
        for (unsigned i = 0; i < node->type.width; i++)
            result->lane[i] = node->value;
        break;
    case E_VARIABLE: get_variable(node, result); break;
    case E_ID: result->lane[0] = evaluate_id(node); break;
    case E_OPERATION: evaluate_operation(node, result); break;
    case E_CONVERT:
        evaluate(child[0], result);
        for (unsigned i = 0; i < node->type.width && !node->type.space; i++)
            if (!compute_conversion(node->type.scalar, child[0]->type.scalar, node->flag, result->lane[i],
                                    &result->lane[i]))
                fail(UNDEFINED_RESULT, node);
        break;
    case E_BITCAST: evaluate_bitcast(node, result); break;
    case E_CHOICE: evaluate(child[evaluate_scalar(child[0]) ? 1 : 2], result); break;
    case E_AND: result->lane[0] = evaluate_scalar(child[0]) && evaluate_scalar(child[1]); break;
    case E_OR: result->lane[0] = evaluate_scalar(child[0]) || evaluate_scalar(child[1]); break;
    case E_SWIZZLE:
        evaluate(child[0], &operand);
        for (unsigned i = 0; i < node->type.width; i++)
            result->lane[i] = operand.lane[node->value >> 4 * i & 15];
        break;
    case E_VECTOR: evaluate_vector(node, result); break;
    case E_ADDRESS: result->pointer = evaluate_address(node); break;
    case E_OFFSET:
        evaluate(child[0], &operand);
        result->pointer =
            advance_pointer(node, operand.pointer, (int64_t)evaluate_scalar(child[1]), type_size(node->type), 0);
        break;
    default: load(node, locate(node, node->type), node->type, READ, result); break;
    }
    node->last_result = result->lane[0];
}

uint64_t evaluate_scalar(struct node *node)
{
    union value value;
    evaluate(node, &value);
    return value.lane[0];
}
