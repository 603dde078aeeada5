/* Statements and control flow. */
#include "generator.h"

static struct nesting *const nesting = &generator.scope.nesting;

static struct node *bare(enum kind kind)
{
    return make(kind, no_type, nullptr, nullptr, nullptr);
}

void append(struct node *block, struct node *statement)
{
    struct node **end = &block->child[0];
    while (*end)
        end = &(*end)->next;
    *end = statement;
}

struct node *sequence(struct node *const *statements, size_t count)
{
    struct node *block = bare(S_BLOCK);
    for (size_t i = 0; i < count; i++)
        append(block, statements[i]);
    return block;
}

struct node *assignment(int variable, struct node *value)
{
    struct node *node = make(S_ASSIGN, no_type, convert(program.variables[variable].type, value), nullptr, nullptr);
    node->ref = variable;
    return node;
}

struct node *when(struct node *test, struct node *then)
{
    return make(S_IF, no_type, test, then, nullptr);
}

struct node *counted_loop(int counter, struct node *first, struct node *test, struct node *next, struct node *body)
{
    return SEQUENCE(assignment(counter, first), make(S_LOOP, no_type, test, body, assignment(counter, next)));
}

int pick_target(enum level level)
{
    int chosen = NONE;
    for (int i = 0, seen = 0; i < program.variable_count; i++)
        if (generator.variables[i].is_target && generator.variables[i].level >= level &&
            program.variables[i].function == generator.scope.function && !below(++seen))
            chosen = i;
    return chosen;
}

struct node *accumulate(struct node *value)
{
    int target = pick_target(VARYING);
    struct node *old = use(target);
    if (chance(50))
        old = with_constant(MULTIPLY, old, 3);
    return assignment(target, binary(ADD, old, value));
}

static struct node *any_assignment(void)
{
    int target = pick_target(nesting->control);
    struct type type = program.variables[target].type;
    enum level level = chance(20) ? UNIFORM : generator.variables[target].level;
    if (type.width > 1 && chance(has(ELEMENTWISE) ? 4 : 25)) {
        struct node *node = make(S_ASSIGN, no_type, expression(scalar_of(type.scalar), level, 2), nullptr, nullptr);
        node->ref = target;
        node->flag = true;
        node->value = below(type.width);
        return node;
    }
    struct node *value = expression(type, level, below(4));
    return assignment(target, chance(60)
                                  ? binary(is_real(type.scalar) ? ADD : ONE_OF(ADD, ADD, BIT_XOR), use(target), value)
                                  : value);
}

static struct node *any_store(void)
{
    struct node *place = any_writable();
    if (!place)
        return nullptr;
    struct node *value = expression(place->type, chance(85) ? VARYING : UNIFORM, below(3));
    return as_store(place, chance(35) ? binary(ADD, clone(place), value) : value);
}

/* A load that is used only after its place has been overwritten. */
static struct node *exchange_with_memory(void)
{
    struct node *place = any_writable();
    if (!place)
        return nullptr;
    int held = add_variable("held", place->type, VARYING), target = pick_target(VARYING);
    struct node *swap =
        SEQUENCE(assignment(held, clone(place)), as_store(place, use(target)), assignment(target, use(held)));
    return chance(60) ? when(condition(VARYING, 0), swap) : swap;
}

/* All that get here store one value in one place. */
static struct node *raise_flag(void)
{
    const struct source *source = pick_source(OWNED, GLOBAL);
    const struct plan *plan = source ? &generator.plans[source->object] : nullptr;
    if (!plan || has(ALIASES) || plan->layout == INTERLEAVED || (plan->layout == PLANAR && plan->slots == 1))
        return nullptr;
    struct node *place = element(source, constant(int_type, (int64_t)plan->pitch * plan->slots + below(8)));
    return when(condition(VARYING, 1), as_store(place, constant(place->type, 1)));
}

static struct node *shifted_store(void)
{
    const struct source *source = pick_source(SHIFTED, GLOBAL);
    if (!source)
        return nullptr;
    unsigned shift = 1 + generator.plans[source->object].key % 11;
    struct node *item = convert(index_type(), use(generator.scope.item));
    struct node *index = with_constant(SUBTRACT, clone(item), shift), *test = with_constant(GREATER_EQUAL, item, shift);
    if (chance(30))
        test = binary(LESS, convert(uint_type, clone(index)),
                      with_constant(BIT_AND, convert(uint_type, role(TOTAL)), 0xffff));
    struct node *place = element(source, index);
    return when(test, as_store(place, binary(ADD, clone(place), expression(place->type, VARYING, 1))));
}

static struct node *copy_struct(void)
{
    const struct source *source = pick_source(SCRATCH, PRIVATE);
    const struct object *object = source ? &program.objects[source->object] : nullptr;
    if (!object || !object->is_struct || object->length == 1)
        return nullptr;
    struct node *copy = bare(S_COPY);
    copy->ref = source->object;
    for (int i = 0; i < 2; i++)
        copy->child[i] = bounded(expression(int_type, any_level(), 1), object->length);
    return copy;
}

static struct node *inexact_store(void)
{
    const struct source *source = pick_source(APPROXIMATE, GLOBAL);
    if (!source)
        return nullptr;
    struct node *place = own_element(source), *store = as_store(place, expression(place->type, any_level(), 1));
    store->kind = S_INEXACT;
    store->op = below(INEXACT_FORMULAS);
    store->child[3] = expression(place->type, any_level(), 1);
    return store;
}

static struct node *move_cursor(void)
{
    if (!generator.scope.cursor_count)
        return nullptr;
    int cursor = generator.scope.cursors[below(generator.scope.cursor_count)];
    struct type type = program.variables[cursor].type;
    struct node *pointer = own_pointer(type);
    if (pointer && chance(50))
        pointer =
            make(E_CHOICE, type, condition(any_level(), 1), pointer, chance(50) ? use(cursor) : own_pointer(type));
    return pointer ? assignment(cursor, pointer) : nullptr;
}

static void diverge(enum level level)
{
    if (level > nesting->control)
        nesting->control = level;
    nesting->can_synchronise &= level == UNIFORM;
}

struct node *nested(enum level level, int most)
{
    struct nesting outer = *nesting;
    nesting->depth++;
    diverge(level);
    struct node *block = statements(most);
    *nesting = outer;
    return block;
}

static struct node *any_if(void)
{
    enum level level = any_level();
    struct node *test = condition(level, 2), *node = when(test, nested(level, 3));
    if (chance(45))
        node->child[2] = nested(level, 2);
    return node;
}

static struct node *any_switch(void)
{
    struct nesting outer = *nesting;
    enum level level = any_level();
    int count = 1 + below(5), spacing = ONE_OF(1, 1, 1, 2, 37), fallback = below(count + 2);
    struct node *selector = bounded(expression(int_type, level, 1), count + 1), *body = bare(S_BLOCK);
    nesting->break_level = level;
    for (int i = 0; i < count; i++) {
        struct node *label = bare(S_CASE);
        label->value = (uint64_t)i * spacing;
        label->flag = i == fallback;
        append(body, label);
        append(body, chance(85) ? nested(level, 2) : nullptr);
        append(body, chance(75) ? bare(S_BREAK) : nullptr);
    }
    *nesting = outer;
    return make(S_SWITCH, no_type, with_constant(MULTIPLY, selector, spacing), body->child[0], nullptr);
}

/* `level` is that of the loop's own test. Jumps may make it more divergent. */
static struct node *loop_body(int counter, enum level level)
{
    struct nesting outer = *nesting;
    if (has(JUMPS) && chance(nesting->can_synchronise ? 25 : 60))
        level = VARYING;
    diverge(level);
    nesting->break_level = nesting->continue_level = nesting->control;
    nesting->in_synchronised_loop |= nesting->can_synchronise;
    nesting->counters[nesting->counter_count++] = counter;
    struct node *body = nested(level, 4);
    *nesting = outer;
    return body;
}

static struct node *trip_count(struct type type, enum level level)
{
    if (chance(nesting->counter_count ? 0 : 8))
        return constant(type, ONE_OF(16, 17, 33));
    if (level == UNIFORM && chance(70))
        return convert(type, role(TRIPS));
    return convert(type, with_constant(BIT_AND, expression(int_type, level, 1), ONE_OF(1, 3, 3, 7)));
}

static struct node *any_loop(void)
{
    enum level level = chance(40) ? UNIFORM : any_level();
    struct type type = chance(85) ? index_type() : any_integer_type();
    int counter = add_variable("i", type, level);
    struct node *first = constant(type, 0), *limit = trip_count(type, level);
    struct node *test = binary(ONE_OF(LESS, LESS, LESS, LESS_EQUAL, NOT_EQUAL), use(counter), limit);
    struct node *next = with_constant(ADD, use(counter), test->op == NOT_EQUAL ? 1 : ONE_OF(1, 1, 1, 2, 3));
    switch (below(10)) {
    case 0: /* Downwards. */
        first = limit;
        test = with_constant(GREATER, use(counter), 0);
        next = with_constant(ONE_OF(SUBTRACT, SHIFT_RIGHT), use(counter), 1);
        break;
    case 1: /* A window. */
        first = operate(NEGATE, convert(type, role(RADIUS)), nullptr, nullptr);
        test = binary(LESS_EQUAL, use(counter), role(RADIUS));
        break;
    case 2: /* A row of a sparse matrix. */
        first = position(type, level);
        test = binary(LESS, use(counter), binary(ADD, clone(first), limit));
        break;
    case 3: test = make(E_AND, int_type, test, condition(level, 1), nullptr); break;
    default: break;
    }
    bool tests_last = test->op != NOT_EQUAL && first != limit && chance(15);
    struct node *loop = counted_loop(counter, first, test, next, loop_body(counter, level));
    loop->child[0]->next->flag = tests_last;
    /* The counter's last value differs between work-items that left at different times. */
    return chance(30) ? SEQUENCE(loop, accumulate(use(counter))) : loop;
}

static struct node *strided_loop(void)
{
    const struct scope *scope = &generator.scope;
    if (nesting->stream != NONE)
        return nullptr;
    bool is_in_group = generator.has_local_size && chance(30);
    int counter = add_variable("i", index_type(), VARYING);
    struct node *limit =
        is_in_group ? with_constant(MIN, role(ROW_PITCH), (int64_t)generator.max_group * 3) : role(TOTAL);
    nesting->stream = is_in_group ? NONE : counter;
    struct node *body = loop_body(counter, VARYING);
    nesting->stream = NONE;
    return counted_loop(counter, use(is_in_group ? scope->member : scope->item), binary(LESS, use(counter), limit),
                        binary(ADD, use(counter), use(is_in_group ? scope->member_count : scope->item_count)), body);
}

static struct node *pointer_walk(void)
{
    const struct source *source = pick_source(INPUT, GLOBAL);
    if (!source || program.objects[source->object].is_struct)
        return nullptr;
    enum level level = any_level();
    struct type type = base_of(source)->type;
    int counter = add_variable("i", int_type, level), pointer = add_variable("p", type, VARYING);
    struct node *start =
        assignment(pointer, make(E_OFFSET, type, base_of(source), position(index_type(), any_level()), nullptr));
    struct node *read =
        accumulate(make(E_LOAD, in_space(type, NO_SPACE), use(pointer), constant(int_type, below(2)), nullptr));
    struct node *stride = chance(80) ? role(ONE_OF(STRIDE, ROW_PITCH)) : trip_count(int_type, VARYING);
    struct node *move = assignment(pointer, make(E_OFFSET, type, use(pointer), stride, nullptr));
    struct node *body = SEQUENCE(read, chance(25) ? when(condition(any_level(), 0), move) : move,
                                 chance(40) ? loop_body(counter, level) : nullptr);
    return SEQUENCE(start, counted_loop(counter, constant(int_type, 0),
                                        binary(LESS, use(counter), trip_count(int_type, level)),
                                        with_constant(ADD, use(counter), 1), body));
}

static struct node *jump_to(struct node *label)
{
    struct node *node = bare(S_GOTO);
    node->target = label;
    return node;
}

static struct node *any_jump(void)
{
    bool may_return = has(EARLY_EXITS) || generator.scope.some_have_returned ||
                      (!nesting->in_synchronised_loop && chance(has(BARRIERS) ? 20 : 100));
    enum kind kind = ONE_OF(S_BREAK, S_BREAK, S_CONTINUE, S_GOTO, S_GOTO, S_RETURN);
    enum level limit = kind == S_BREAK      ? nesting->break_level
                       : kind == S_CONTINUE ? nesting->continue_level
                       : kind == S_GOTO     ? nesting->label_level
                       : may_return         ? VARYING
                                            : UNIFORM;
    if (limit < nesting->control)
        return nullptr;
    enum level level = chance(70) ? limit : UNIFORM;
    if (kind == S_RETURN && (level > UNIFORM || nesting->control > UNIFORM) &&
        !(has(EARLY_EXITS) && !generator.scope.function))
        generator.scope.some_have_returned = true;
    struct node *test = condition(level, 1);
    /* A return that most work-items take would leave little to test. */
    if (kind == S_RETURN)
        test = make(E_AND, int_type, test, condition(level, 0), nullptr);
    struct node *before = chance(40) ? nested(level, 1) : nullptr;
    return when(test, SEQUENCE(before, kind == S_GOTO     ? jump_to(nesting->label)
                                       : kind == S_RETURN ? function_exit()
                                                          : bare(kind)));
}

static struct node *forward_gotos(void)
{
    struct nesting outer = *nesting;
    struct node *label = nesting->label = bare(S_LABEL);
    diverge(any_level());
    nesting->label_level = nesting->control;
    struct node *first = nested(UNIFORM, 2), *leave = when(condition(nesting->control, 1), jump_to(label));
    struct node *block = SEQUENCE(first, leave, nested(UNIFORM, 2), label);
    *nesting = outer;
    return block;
}

/* Into the middle of a loop, which makes it irreducible, or of a branch. */
static struct node *side_entry(void)
{
    enum level level = any_level();
    int counter = add_variable("i", int_type, level);
    struct node *label = bare(S_LABEL), *start = assignment(counter, constant(int_type, 0));
    struct node *enter = when(condition(level, 1), jump_to(label)), *before = nested(level, 2);
    struct node *body = SEQUENCE(before, label, nested(level, 2));
    struct node *test = binary(LESS, use(counter), trip_count(int_type, level));
    if (chance(30))
        return SEQUENCE(start, enter, when(test, body));
    return SEQUENCE(start, enter,
                    make(S_LOOP, no_type, test, body, assignment(counter, with_constant(ADD, use(counter), 1))));
}

static struct node *backward_gotos(void)
{
    int counter = add_variable("i", int_type, VARYING);
    struct node *labels[] = {bare(S_LABEL), bare(S_LABEL)},
                *block = SEQUENCE(assignment(counter, constant(int_type, 0)));
    for (int i = 0; i < 2; i++) {
        append(block, labels[i]);
        append(block, nested(VARYING, 2));
    }
    for (int i = below(2); i < 2; i++) {
        struct node *again =
            make(E_AND, int_type, with_constant(LESS, use(counter), 4), condition(any_level(), 1), nullptr);
        append(block, assignment(counter, with_constant(ADD, use(counter), 1)));
        append(block, when(again, jump_to(labels[below(2)])));
    }
    return block;
}

static struct node *untaken_trap(void)
{
    struct node *trap = bare(S_TRAP), *value = expression(int_type, any_level(), 1);
    trap->flag = chance(50);
    return when(with_constant(EQUAL, value, 123456789), trap);
}

enum { ALWAYS = FEATURE_COUNT };

static const struct {
    struct node *(*make)(void);
    int feature, weight;
    bool nests;
} statement_kinds[] = {
    {any_assignment, ALWAYS, 25, false},
    {any_store, ALWAYS, 20, false},
    {exchange_with_memory, ALWAYS, 4, false},
    {raise_flag, BRANCHES, 3, false},
    {shifted_store, BRANCHES, 10, false},
    {copy_struct, STRUCTS, 6, false},
    {inexact_store, INEXACT, 20, false},
    {move_cursor, POINTERS, 6, false},
    {atomic_update, ATOMICS, 15, false},
    {collective, SUB_GROUPS, 15, false},
    {collective, COLLECTIVES, 10, false},
    {untaken_trap, TRAPS, 4, false},
    {filter_pixels, PIXELS, 80, false},
    {resample, WINDOWS, 35, false},
    {sliding_window, WINDOWS, 35, false},
    {read_transposed, TRANSPOSES, 80, false},
    {contraction, CONTRACTIONS, 100, false},
    {dot_product, ELEMENTWISE, 15, false},
    {scattered_sums, SCATTERED_SUMS, 60, false},
    {any_if, BRANCHES, 22, true},
    {any_switch, SWITCHES, 8, true},
    {any_loop, LOOPS, 18, true},
    {strided_loop, LOOPS, 4, true},
    {pointer_walk, POINTERS, 4, true},
    {any_jump, JUMPS, 30, true},
    {forward_gotos, GOTOS, 4, true},
    {side_entry, GOTOS, 4, true},
    {backward_gotos, GOTOS, 2, true},
    {function_call, CALLS, 10, true},
    {synchronisation, BARRIERS, 35, true},
};

static struct node *any_statement(void)
{
    generator.budget--;
    for (;;) {
        size_t chosen = 0;
        bool may_nest = generator.budget > 0 && nesting->depth < MAX_NESTING && program.node_count < MAX_NODES / 2;
        for (size_t i = 0, total = 0; i < COUNT(statement_kinds); i++) {
            int feature = statement_kinds[i].feature, weight = statement_kinds[i].weight;
            if ((feature == ALWAYS || has(feature)) && (may_nest || !statement_kinds[i].nests) &&
                below(total += weight) < weight)
                chosen = i;
        }
        struct node *statement = statement_kinds[chosen].make();
        if (statement)
            return statement;
    }
}

struct node *statements(int most)
{
    struct node *block = SEQUENCE(any_statement());
    for (int count = nesting->depth ? below(most) : most; count > 0 && generator.budget > 0; count--)
        append(block, any_statement());
    return block;
}
