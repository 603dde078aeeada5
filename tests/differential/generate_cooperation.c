/* Statements in which work-items work together: barriers, atomics and collectives. */
#include "generator.h"

static struct scope *const scope = &generator.scope;

static bool can_synchronise(void)
{
    return scope->nesting.can_synchronise && !scope->some_have_returned;
}

static struct node *barrier(enum fence fence)
{
    struct node *node = make(S_BARRIER, no_type, nullptr, nullptr, nullptr);
    node->op = chance(15) ? FENCE_LOCAL | FENCE_GLOBAL : fence;
    return node;
}

static struct node *slot(const struct source *source, struct node *owner)
{
    return element(source, slot_of(source, owner, nullptr));
}

static struct node *member(void)
{
    return convert(int_type, use(scope->member));
}

/* Each work-item takes every member_count'th index below `length`. */
static struct node *cooperative_loop(int counter, unsigned length, struct node *body)
{
    return counted_loop(counter, use(scope->member), with_constant(LESS, use(counter), length),
                        binary(ADD, use(counter), use(scope->member_count)), body);
}

static void initialise_element(struct node *block, const struct source *source, struct node *index)
{
    const struct object *object = &program.objects[source->object];
    for (unsigned field = 0; field < object->field_count; field++) {
        for (unsigned i = 0; i < larger(object->fields[field].length, 1); i++) {
            struct node *place = element(source, clone(index));
            if (object->is_struct) {
                place->type = object->fields[field].type;
                place->child[0]->type = in_space(place->type, LOCAL);
                place->child[0]->op = field;
                place->child[1] = constant(int_type, i);
            }
            append(block, as_store(place, with_constant(ADD, use(scope->item), field + i)));
        }
    }
}

struct node *initialise_local_memory(void)
{
    struct node *block = SEQUENCE(nullptr);
    for (const struct source *source = scope->sources; source < scope->sources + scope->source_count; source++) {
        const struct plan *plan = &generator.plans[source->object];
        if (program.objects[source->object].space != LOCAL || plan->usage != OWNED)
            continue;
        for (unsigned i = 0; i < plan->slots; i++)
            initialise_element(block, source, slot_of(source, use(scope->member), constant(int_type, i)));
    }
    return block;
}

static struct node *publish(const struct source *source, struct node *place)
{
    struct plan *plan = &generator.plans[source->object];
    struct node *store = as_store(place, expression(place->type, VARYING, 1));
    plan->is_shared = true;
    return chance(20) ? when(guard(VARYING), store) : store;
}

static struct node *local_exchange(const struct source *source)
{
    struct node *block = SEQUENCE(publish(source, own_element(source)), barrier(FENCE_LOCAL));
    append(block, accumulate(neighbour(source, VARYING)));
    append(block, chance(60) ? nested(UNIFORM, 3) : nullptr);
    append(block, barrier(FENCE_LOCAL));
    generator.plans[source->object].is_shared = false;
    return block;
}

static struct node *global_exchange(void)
{
    const struct source *source = pick_source(OWNED, GLOBAL);
    if (!source || generator.dimensions > 1 || program.objects[source->object].qualifier == CONST)
        return nullptr;
    struct node *mirrored =
        binary(SUBTRACT, with_constant(SUBTRACT, convert(int_type, use(scope->member_count)), 1), member());
    struct node *other = binary(ADD, binary(SUBTRACT, convert(int_type, use(scope->item)), member()), mirrored);
    struct node *store = publish(source, slot(source, use(scope->item)));
    generator.plans[source->object].is_shared = false;
    return SEQUENCE(store, barrier(FENCE_GLOBAL), accumulate(slot(source, other)), barrier(FENCE_GLOBAL));
}

/* One work-item sets a variable for all, or any that wants to raises a flag: uniform, but only at run time. */
static struct node *agree(const struct source *source)
{
    int target = pick_target(UNIFORM);
    struct node *place = slot(source, constant(int_type, 0));
    bool is_vote = chance(40);
    struct node *value = is_vote ? constant(place->type, 0) : expression(place->type, VARYING, 1);
    struct node *block = SEQUENCE(when(with_constant(EQUAL, use(scope->member), 0), as_store(clone(place), value)),
                                  barrier(FENCE_LOCAL));
    if (is_vote)
        append(block, SEQUENCE(when(condition(VARYING, 1), as_store(clone(place), constant(place->type, 1))),
                               barrier(FENCE_LOCAL)));
    append(block, SEQUENCE(assignment(target, place), barrier(FENCE_LOCAL)));
    return block;
}

static struct node *add_into(const struct source *source, struct node *owner, struct node *value)
{
    struct node *place = slot(source, owner);
    return as_store(place, binary(ADD, clone(place), value));
}

static struct node *tree_reduction(const struct source *source)
{
    int step = add_variable("step", index_type(), UNIFORM), half = 1;
    while ((size_t)half * 2 < generator.max_group)
        half *= 2;
    bool is_interleaved = chance(50), is_strided = is_interleaved && chance(40);
    struct node *own = use(scope->member), *active = binary(LESS, use(scope->member), use(step));
    if (is_strided)
        own = binary(MULTIPLY, with_constant(MULTIPLY, use(step), 2), own);
    struct node *partner = binary(ADD, use(step), clone(own));
    if (is_interleaved)
        active = with_constant(EQUAL, binary(REMAINDER, use(scope->member), with_constant(MULTIPLY, use(step), 2)), 0);
    struct node *has_partner = binary(LESS, clone(partner), use(scope->member_count));
    active = is_strided ? has_partner : make(E_AND, int_type, active, has_partner, nullptr);
    struct node *fold = when(active, add_into(source, own, slot(source, partner)));
    bool barrier_leads = chance(40);
    struct node *body = barrier_leads ? SEQUENCE(barrier(FENCE_LOCAL), fold) : SEQUENCE(fold, barrier(FENCE_LOCAL));
    struct node *loop =
        is_interleaved ? counted_loop(step, constant(int_type, 1), binary(LESS, use(step), use(scope->member_count)),
                                      with_constant(MULTIPLY, use(step), 2), body)
                       : counted_loop(step, constant(int_type, half), with_constant(GREATER, use(step), 0),
                                      with_constant(SHIFT_RIGHT, use(step), 1), body);
    return SEQUENCE(barrier_leads ? nullptr : barrier(FENCE_LOCAL), loop, accumulate(slot(source, use(scope->member))));
}

/* Between two barriers, only the first few work-items of each row have anything to do. */
static struct node *phase_for_some(const struct source *source)
{
    struct type type = index_type();
    int limit = add_variable("limit", type, UNIFORM), target = pick_target(UNIFORM);
    struct node *id = convert(type, use(scope->local_ids[0])), *place = own_element(source);
    struct node *test =
        chance(70) ? binary(LESS, id, use(limit)) : binary(ONE_OF(GREATER, GREATER_EQUAL), use(limit), id);
    struct node *work = as_store(place, binary(ADD, clone(place), expression(place->type, VARYING, 1)));
    struct node *first = chance(50) ? position(type, UNIFORM) : role(ONE_OF(TRIPS, WIDTH, DIVISOR, ANYTHING));
    return SEQUENCE(assignment(limit, first), barrier(FENCE_LOCAL), when(test, work),
                    assignment(limit, with_constant(SHIFT_RIGHT, use(limit), 1)), barrier(FENCE_LOCAL),
                    assignment(target, use(limit)), accumulate(own_element(source)));
}

static struct node *scan(const struct source *source)
{
    int step = add_variable("step", index_type(), UNIFORM);
    struct node *other = slot(source, binary(SUBTRACT, use(scope->member), use(step)));
    int held = add_variable("held", other->type, VARYING);
    struct node *reaches = binary(GREATER_EQUAL, use(scope->member), use(step)),
                *add = add_into(source, use(scope->member), use(held));
    /* In the first form `held` crosses the barrier without a value in some work-items. */
    struct node *body =
        chance(50) ? SEQUENCE(barrier(FENCE_LOCAL), when(reaches, assignment(held, other)), barrier(FENCE_LOCAL),
                              when(clone(reaches), add))
                   : SEQUENCE(barrier(FENCE_LOCAL),
                              assignment(held, make(E_CHOICE, other->type, reaches, other, constant(other->type, 0))),
                              barrier(FENCE_LOCAL), add);
    return SEQUENCE(counted_loop(step, constant(int_type, 1), binary(LESS, use(step), use(scope->member_count)),
                                 with_constant(SHIFT_LEFT, use(step), 1), body),
                    accumulate(slot(source, use(scope->member))));
}

static struct node *atomic_on(const struct source *source, struct node *index, struct node *operand)
{
    const struct plan *plan = &generator.plans[source->object];
    struct type type = program.objects[source->object].fields[0].type;
    struct node *node = make(S_ATOMIC, no_type, base_of(source), index, convert(type, operand));
    node->op = plan->atomic;
    node->flag = plan->has_checksum;
    node->value = !has(SCATTERED_SUMS) && chance(17) ? ATOMIC_EXCHANGE_LOOP : chance(60) ? ATOMIC_LEGACY : ATOMIC_C11;
    return node;
}

struct node *count_in(const struct source *source)
{
    const struct object *object = &program.objects[source->object];
    struct node *key = expression(int_type, any_level(), 1);
    /* Bins that are far apart compete for a place in a table of recent ones. */
    if (object->length > 1000 && chance(50))
        key = with_constant(SHIFT_LEFT, convert(uint_type, key), 10);
    struct node *bin = with_constant(ADD, bounded(key, object->length - 1), 1);
    return atomic_on(source, bin,
                     chance(35) ? constant(int_type, 1) : expression(object->fields[0].type, any_level(), 1));
}

struct node *atomic_update(void)
{
    const struct source *source = pick_source(OWNED, NO_SPACE);
    const struct object *object = source ? &program.objects[source->object] : nullptr;
    if (object && !object->is_struct && object->qualifier != CONST && object->fields[0].type.width == 1 &&
        (object->fields[0].type.scalar == INT || object->fields[0].type.scalar == UINT) && chance(25)) {
        struct node *index = slot_of(source, use(object->space == LOCAL ? scope->member : scope->item), nullptr);
        struct node *node = atomic_on(source, index, expression(int_type, any_level(), 1));
        node->flag = false;
        node->ref = add_variable("old", object->fields[0].type, VARYING);
        return SEQUENCE(node, accumulate(use(node->ref)));
    }
    source = pick_source(COUNTERS, LOCAL);
    if (!source || !generator.plans[source->object].is_shared)
        source = pick_source(COUNTERS, GLOBAL);
    return source ? count_in(source) : nullptr;
}

static struct node *histogram(void)
{
    const struct source *source = pick_source(COUNTERS, LOCAL);
    if (!source || generator.plans[source->object].is_shared)
        return nullptr;
    unsigned length = program.objects[source->object].length;
    int counter = add_variable("i", index_type(), VARYING);
    struct node *block = SEQUENCE(
        cooperative_loop(counter, length, as_store(element(source, use(counter)), constant(int_type, below(3)))),
        barrier(FENCE_LOCAL), count_in(source));
    generator.plans[source->object].is_shared = true;
    append(block, nested(UNIFORM, 3));
    generator.plans[source->object].is_shared = false;
    append(block,
           SEQUENCE(barrier(FENCE_LOCAL), cooperative_loop(counter, length, accumulate(element(source, use(counter)))),
                    barrier(FENCE_LOCAL)));
    return block;
}

struct node *synchronisation(void)
{
    const struct source *source = pick_source(OWNED, LOCAL);
    if (!can_synchronise())
        return nullptr;
    if (has(ATOMICS) && chance(30))
        return histogram();
    if (!source || generator.plans[source->object].is_shared || chance(15))
        return barrier(FENCE_LOCAL);
    switch (below(13)) {
    case 0: return global_exchange();
    case 1: return tree_reduction(source);
    case 2: return scan(source);
    case 3:
    case 4: return agree(source);
    case 5:
    case 6:
    case 7: return phase_for_some(source);
    default: return local_exchange(source);
    }
}

struct node *collective(void)
{
    if (!can_synchronise())
        return nullptr;
    struct node *node = make(S_COLLECTIVE, no_type, nullptr, nullptr, nullptr);
    node->flag = has(SUB_GROUPS) && (!has(COLLECTIVES) || chance(50));
    node->op = below(node->flag ? BALLOT + 1 : generator.dimensions == 1 ? BROADCAST + 1 : BROADCAST);
    if (node->flag && chance(25))
        node->op = LANE_SHUFFLE;
    bool is_vote = node->op == VOTE_ANY || node->op == VOTE_ALL || node->op == BALLOT;
    struct type type = index_type();
    if (node->op < VOTE_ANY && node->op % 3 == REDUCE_ADD)
        type.scalar = unsigned_like(type.scalar);
    node->child[0] = is_vote ? condition(any_level(), 1) : expression(type, any_level(), 1);
    if (node->op == LANE_SHUFFLE_XOR) {
        node->child[1] = constant(uint_type, 1 + below(program.sub_group_size - 1));
    } else if (node->op == BROADCAST || node->op == LANE_SHUFFLE) {
        struct node *lane = convert(uint_type, position(int_type, node->op == BROADCAST ? UNIFORM : any_level()));
        node->child[1] = binary(REMAINDER, lane, node->flag ? builtin_id(SUB_GROUP_SIZE, 0) : use(scope->member_count));
    }
    node->ref = add_variable("shared", is_vote ? uint_type : type, VARYING);
    struct node *block = SEQUENCE(node, accumulate(use(node->ref)));
    if (node->op == LANE_SHUFFLE_XOR)
        return when(with_constant(EQUAL, builtin_id(SUB_GROUP_SIZE, 0), program.sub_group_size), block);
    return node->flag && chance(25)
               ? when(with_constant(ONE_OF(BIT_AND, LESS, EQUAL), builtin_id(SUB_GROUP_ID, 0), 1), block)
               : block;
}
