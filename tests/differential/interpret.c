/* The reference's statements and its scheduler. Each work-item runs alone until it needs the others. */
#include "machine.h"

#include <setjmp.h>
#include <stdlib.h>

enum { MAX_STEPS_PER_ITEM = 20000, MAX_WORK_PER_LAUNCH = 6000000 };

struct machine machine;
static jmp_buf escape;
static struct fault raised;

void raise_fault(struct fault fault)
{
    raised = fault;
    longjmp(escape, 1);
}

void fail(enum fault_kind kind, struct node *node)
{
    raise_fault((struct fault){kind, node, NONE, 0});
}

static void assign(struct node *node)
{
    union value value;
    if (node->flag) {
        get_variable(node, &value);
        value.lane[node->value] = evaluate_scalar(node->child[0]);
    } else {
        evaluate(node->child[0], &value);
    }
    set_variable(machine.item, node->ref, &value);
}

static struct node *after(struct node *node);

static struct node *next_iteration(struct node *loop)
{
    machine.item->iterations[loop->loop_number]++;
    for (struct node *step = loop->child[2]; step; step = step->next)
        if (step->kind == S_ASSIGN)
            assign(step);
    return evaluate_scalar(loop->child[0]) ? loop->child[1] : after(loop);
}

/* The statement to run when `node` has ended. Every callee ends in a return. */
static struct node *after(struct node *node)
{
    if (node->next || !node->parent)
        return node->next;
    return node->parent->kind == S_LOOP ? next_iteration(node->parent) : after(node->parent);
}

static void enter(int function)
{
    struct item *item = machine.item;
    item->function = function;
    for (int i = 0; i < program.variable_count; i++)
        if (program.variables[i].function == function && !program.variables[i].is_parameter)
            item->variables[machine.variable_offsets[i]] = false;
    start_private_memory(function);
}

static struct node *call(struct node *node)
{
    struct item *item = machine.item;
    struct node *argument = node->child[0];
    for (int i = 0; argument; i++) {
        if (program.variables[i].function != node->op || !program.variables[i].is_parameter)
            continue;
        union value value;
        evaluate(argument, &value);
        set_variable(item, i, &value);
        argument = argument->next;
    }
    item->call_sites[node->op] = node;
    item->callers[node->op] = item->function;
    enter(node->op);
    return program.functions[node->op].body;
}

static struct node *leave(struct node *node)
{
    struct item *item = machine.item;
    struct node *site = item->call_sites[item->function];
    if (!site)
        return nullptr;
    union value value;
    evaluate(node->child[0], &value);
    set_variable(item, site->ref, &value);
    item->function = item->callers[item->function];
    return after(site);
}

static struct node *choose_case(struct node *node)
{
    uint64_t selector = evaluate_scalar(node->child[0]);
    struct node *fallback = nullptr;
    for (struct node *label = node->child[1]; label; label = label->next) {
        if (label->kind == S_CASE && label->flag)
            fallback = label;
        else if (label->kind == S_CASE && label->value == selector)
            return label;
    }
    return fallback ? fallback : after(node);
}

/* Returns the old value. */
static uint64_t update(struct node *node, struct pointer place, enum operation op, uint64_t operand, bool is_checked)
{
    struct type type = node->child[2]->type;
    unsigned use = FIRST_ATOMIC_USE << (op + (is_checked ? MAX + 1 : 0));
    bool result_is_used = node->ref != NONE;
    union value old;
    load(node, place, type, result_is_used ? READ : use, &old);
    store(node, place, type, result_is_used ? WRITE : use,
          &(union value){{combine(op, type.scalar, old.lane[0], operand)}});
    return old.lane[0];
}

/* What an atomic returns depends on the order, but the sum of new^2 - old^2 over all of them does not. It is kept in
 * element 0. */
static void run_atomic(struct node *node)
{
    enum scalar scalar = node->child[2]->type.scalar;
    uint64_t operand = evaluate_scalar(node->child[2]);
    uint64_t old = update(node, locate(node, scalar_of(scalar)), node->op, operand, node->flag);
    if (node->ref != NONE)
        set_variable(machine.item, node->ref, &(union value){{old}});
    if (node->flag) {
        uint64_t now = combine(node->op, scalar, old, operand);
        union value base;
        evaluate(node->child[0], &base);
        update(node, base.pointer, ADD, normalise(scalar, now * now - old * old), false);
    }
}

static void run_store(struct node *node)
{
    struct type type = node->child[2]->type;
    union value value;
    evaluate(node->child[2], &value);
    refuse_nan(node->child[2], &value);
    if (node->kind == S_INEXACT) {
        evaluate(node->child[3], &value);
        refuse_nan(node->child[3], &value);
    }
    store(node, locate(node, type), type, WRITE, &value);
}

static struct pointer element_of(struct node *copy, struct node *index)
{
    const struct object *object = &program.objects[copy->ref];
    struct pointer first = {copy->ref, 0, 0, (int64_t)object->length * object->stride};
    return advance_pointer(copy, first, (int64_t)evaluate_scalar(index), object->stride, object->stride);
}

/* Returns the next statement. */
static struct node *step(struct node *node)
{
    struct item *item = machine.item;
    struct node **child = node->child;
    switch (node->kind) {
    case S_BLOCK: return child[0] ? child[0] : after(node);
    case S_ASSIGN: assign(node); break;
    case S_STORE:
    case S_INEXACT: run_store(node); break;
    case S_COPY:
        copy_private(element_of(node, child[0]), element_of(node, child[1]), program.objects[node->ref].stride);
        break;
    case S_ATOMIC: run_atomic(node); break;
    case S_IF: return evaluate_scalar(child[0]) ? child[1] : child[2] ? child[2] : after(node);
    case S_SWITCH: return choose_case(node);
    case S_LOOP:
        item->iterations[node->loop_number] = 0;
        return node->flag || evaluate_scalar(child[0]) ? child[1] : after(node);
    case S_BREAK: return after(enclosing_loop(node, true));
    case S_CONTINUE: return next_iteration(enclosing_loop(node, false));
    case S_GOTO: return node->target;
    case S_RETURN: return leave(node);
    case S_CALL: return call(node);
    case S_COLLECTIVE:
        item->offered = evaluate_scalar(child[0]);
        item->lane = child[1] ? evaluate_scalar(child[1]) : 0;
        [[fallthrough]];
    case S_BARRIER: item->waiting = true; return node;
    case S_TRAP: fail(TRAP_REACHED, node);
    default: break;
    }
    return after(node);
}

static void run_item(struct item *item)
{
    machine.item = item;
    while (item->at && !item->waiting) {
        if (++item->steps > MAX_STEPS_PER_ITEM || machine.work > MAX_WORK_PER_LAUNCH)
            fail(TOO_SLOW, item->at);
        item->at = step(item->at);
    }
}

/* Equal for work-items that wait at one statement through the same calls and in the same iterations. */
static uint64_t path_of(const struct item *item)
{
    uint64_t path = 0;
    int function = item->function;
    for (const struct node *at = item->at; at; at = item->call_sites[function], function = item->callers[function]) {
        path = mix(path + (at - program.nodes));
        for (const struct node *loop = enclosing_loop(at, false); loop; loop = enclosing_loop(loop, false))
            path = mix(path + item->iterations[loop->loop_number]);
    }
    return path;
}

static void run_scan(struct node *node, struct item *items, unsigned count)
{
    enum scalar scalar = node->child[0]->type.scalar;
    enum operation op = (enum operation[]){ADD, MIN, MAX}[node->op % 3];
    uint64_t total = op == ADD ? 0 : op == MIN ? highest(scalar) : lowest(scalar);
    for (unsigned i = 0; i < count; i++) {
        uint64_t before = total;
        total = combine(op, scalar, total, items[i].offered);
        set_variable(&items[i], node->ref, &(union value){{node->op >= EXCLUSIVE_ADD ? before : total}});
    }
    for (unsigned i = 0; i < count && node->op <= REDUCE_MAX; i++)
        set_variable(&items[i], node->ref, &(union value){{total}});
}

static void run_collective(struct node *node, struct item *items, unsigned count)
{
    if (node->op <= EXCLUSIVE_MAX) {
        run_scan(node, items, count);
        return;
    }
    unsigned votes = 0;
    uint64_t ballot = 0;
    for (unsigned i = 0; i < count; i++) {
        votes += items[i].offered != 0;
        ballot |= (uint64_t)(items[i].offered && i < 32) << i % 32;
    }
    for (unsigned i = 0; i < count; i++) {
        uint64_t lane = node->op == LANE_SHUFFLE_XOR ? items[i].lane ^ i : items[i].lane;
        if (lane >= count || (node->op == BROADCAST && lane != items[0].lane))
            fail(UNDEFINED_RESULT, node);
        uint64_t result = node->op == VOTE_ANY   ? votes > 0
                          : node->op == VOTE_ALL ? votes == count
                          : node->op == BALLOT   ? ballot
                                                 : items[lane].offered;
        set_variable(&items[i], node->ref, &(union value){{result}});
    }
}

/* Lets the work-items past the barrier or collective that `leader` waits at. */
static void meet(struct item *leader, struct item *items, unsigned count)
{
    struct node *node = leader->at;
    uint64_t path = path_of(leader);
    for (unsigned i = 0; i < count; i++)
        if (items[i].at ? path_of(&items[i]) != path : !(program.may_leave_barriers && node->kind == S_BARRIER))
            fail(DIVERGENCE, node);
    if (!machine.launch->range.local[0])
        fail(DIVERGENCE, node);
    if (node->kind == S_COLLECTIVE) {
        run_collective(node, items, count);
    } else {
        machine.local_epoch += (node->op & FENCE_LOCAL) != 0;
        machine.global_epoch += (node->op & FENCE_GLOBAL) != 0;
    }
    for (machine.item = items; machine.item < items + count; machine.item++) {
        machine.item->waiting = false;
        if (machine.item->at)
            machine.item->at = after(node);
    }
}

static void run_group(struct item *items)
{
    unsigned size = machine.group_size, lanes = program.sub_group_size;
    for (;;) {
        struct item *leader = nullptr;
        for (struct item *item = items; item < items + size; item++) {
            run_item(item);
            if (item->at && (!leader || (item->at->flag && !leader->at->flag)))
                leader = item;
        }
        if (!leader)
            return;
        unsigned first = leader->at->flag ? leader->number / lanes * lanes : 0;
        meet(leader, items + first, leader->at->flag ? smaller(lanes, size - first) : size);
    }
}

static void start_group(struct item *items)
{
    const struct range *range = &machine.launch->range;
    size_t rest = machine.group_number, *size = machine.local_size;
    for (int d = 0; d < 3; d++) {
        size_t enqueued = machine.enqueued_size[d], count = round_up(range->global[d], enqueued) / enqueued;
        machine.group_id[d] = rest % count;
        rest /= count;
        size[d] = smaller(enqueued, range->global[d] - machine.group_id[d] * enqueued);
    }
    machine.group_size = volume(size);
    machine.local_epoch++;
    machine.global_epoch++;
    start_local_memory();
    for (unsigned i = 0; i < machine.group_size; i++) {
        struct item *item = machine.item = &items[i];
        item->number = i;
        item->local_id[0] = i % size[0];
        item->local_id[1] = i / size[0] % size[1];
        item->local_id[2] = i / size[0] / size[1];
        item->at = program.functions[0].body;
        item->steps = 0;
        enter(0);
        for (int k = 0; k < MAX_SCALAR_ARGUMENTS && program.variables[k].is_parameter; k++)
            set_variable(item, k, &(union value){{machine.launch->scalars[k]}});
    }
}

/* One allocation holds the work-items and all that they point to. */
static struct item *allocate_items(size_t count)
{
    size_t words = 0, private_size = round_up(start_memory(), sizeof(uint64_t));
    for (int i = 0; i < program.variable_count; i++) {
        struct type type = program.variables[i].type;
        machine.variable_offsets[i] = words;
        words += 1 + (type.space ? sizeof(struct pointer) / sizeof(uint64_t) : type.width);
    }
    size_t frame_size = (words + program.loop_count) * sizeof(uint64_t) + 2 * private_size;
    struct item *items = calloc(count, sizeof *items + frame_size);
    for (size_t i = 0; i < count; i++) {
        items[i].variables = (uint64_t *)(items + count) + i * frame_size / sizeof(uint64_t);
        items[i].iterations = items[i].variables + words;
        items[i].private_bytes = (uint8_t *)(items[i].iterations + program.loop_count);
        items[i].private_written = items[i].private_bytes + private_size;
    }
    return items;
}

static void run_groups(struct item *items, size_t group_count)
{
    if (setjmp(escape))
        return;
    for (; machine.group_number < group_count; machine.group_number++) {
        start_group(items);
        run_group(items);
    }
}

struct fault run_reference(const struct launch *launch)
{
    machine = (struct machine){.launch = launch};
    size_t group_size = 1, group_count = 1;
    for (int d = 0; d < 3; d++) {
        /* With no local size, no two work-items can rely on being in one group. */
        size_t size = machine.enqueued_size[d] = launch->range.local[0] ? launch->range.local[d] : 1;
        group_size *= size;
        group_count *= round_up(launch->range.global[d], size) / size;
    }
    struct item *items = allocate_items(group_size);
    raised = (struct fault){NO_FAULT, nullptr, NONE, 0};
    run_groups(items, group_count);
    free(items);
    return raised;
}
