/* Types, variables, index arithmetic, conditions and expressions. */
#include "generator.h"

#include <err.h>

struct type any_integer_type(void)
{
    if (has(NARROW_TYPES) && chance(35))
        return scalar_of(CHAR + below(4));
    return scalar_of(has(WIDE_TYPES) && chance(30) ? LONG + below(2) : INT + below(2));
}

struct type any_type(void)
{
    if (has(ELEMENTWISE) && chance(90))
        return generator.vector;
    struct type type = any_integer_type();
    if (has(REALS) && chance(45))
        type.scalar = has(WIDE_TYPES) && chance(30) ? DOUBLE : FLOAT;
    if (has(VECTORS) && chance(40))
        type.width = ONE_OF(2, 2, 3, 3, 4, 4, 4, 4, 8, 16);
    return type;
}

struct type index_type(void)
{
    return scalar_of(ONE_OF(INT, INT, INT, INT, UINT, UINT, ULONG, has(WIDE_TYPES) ? LONG : INT));
}

enum level any_level(void)
{
    return generator.dimensions > 1 && chance(15) ? PER_ROW : chance(35) ? UNIFORM : VARYING;
}

int add_variable(const char *name, struct type type, enum level level)
{
    if (program.variable_count == MAX_VARIABLES)
        errx(2, "the generated program has more than %d variables", MAX_VARIABLES);
    generator.variables[program.variable_count] = (struct variable_plan){.level = level};
    program.variables[program.variable_count] =
        (struct variable){.type = type, .function = generator.scope.function, .name = name};
    return program.variable_count++;
}

struct node *use(int variable)
{
    struct node *node = make(E_VARIABLE, program.variables[variable].type, nullptr, nullptr, nullptr);
    node->ref = variable;
    return node;
}

struct node *builtin_id(enum id id, unsigned dimension)
{
    struct node *node =
        make(E_ID, scalar_of(id == WORK_DIM || id >= SUB_GROUP_ID ? UINT : ULONG), nullptr, nullptr, nullptr);
    node->op = id;
    node->value = dimension;
    return node;
}

struct node *role(enum role role)
{
    if (generator.scope.roles[role] != NONE && chance(85))
        return use(generator.scope.roles[role]);
    struct node *fixed = constant(program.variables[role].type, 0);
    fixed->value = program.launches[0].scalars[role];
    return fixed;
}

static struct node *any_counter(enum level level)
{
    const struct nesting *nesting = &generator.scope.nesting;
    int counter = nesting->counter_count ? nesting->counters[below(nesting->counter_count)] : NONE;
    return counter != NONE && generator.variables[counter].level <= level ? use(counter) : nullptr;
}

static struct node *uniform_term(void)
{
    struct node *counter = any_counter(UNIFORM);
    unsigned dimension = below(generator.dimensions);
    if (counter && chance(60))
        return counter;
    if (generator.has_local_size && chance(25))
        return builtin_id(ONE_OF(GROUP_ID, GROUP_ID, GROUP_ID, LOCAL_SIZE, GROUP_COUNT, ENQUEUED_LOCAL_SIZE),
                          dimension);
    if (chance(10))
        return builtin_id(ONE_OF(GLOBAL_SIZE, GLOBAL_SIZE, WORK_DIM), chance(90) ? dimension : 2);
    return role(ONE_OF(TRIPS, RADIUS, STRIDE));
}

static struct node *coordinate(unsigned dimension)
{
    const struct scope *scope = &generator.scope;
    if (has(FLAT_IDS) && !scope->function && chance(85))
        return use(scope->parts[ONE_OF(0, 0, 1, 2)]);
    if (generator.has_local_size && chance(40))
        return use(scope->local_ids[dimension]);
    return chance(85) ? use(scope->ids[dimension]) : builtin_id(GLOBAL_ID, dimension);
}

static struct node *id_term(enum level level)
{
    const struct scope *scope = &generator.scope;
    if (level == UNIFORM || (level == PER_ROW && generator.dimensions == 1))
        return uniform_term();
    if (level == PER_ROW || (generator.dimensions > 1 && chance(15)))
        return coordinate(1 + below(generator.dimensions - 1));
    struct node *counter = any_counter(VARYING);
    if (counter && chance(30))
        return counter;
    if (has(SUB_GROUPS) && chance(15))
        return builtin_id(SUB_GROUP_ID + below(4), 0);
    if (generator.has_local_size && chance(10))
        return use(scope->member);
    return chance(30) ? use(scope->item) : coordinate(0);
}

static struct node *affine(struct type type, enum level level)
{
    struct node *sum = convert(type, id_term(level));
    if (chance(10))
        sum = binary(SUBTRACT, convert(type, role(ONE_OF(WIDTH, TOTAL))), sum);
    else if (chance(30))
        sum = chance(70) ? with_constant(MULTIPLY, sum, ONE_OF(2, 2, 3, 4, 5, 8, 16))
                         : binary(MULTIPLY, sum, role(ONE_OF(STRIDE, ROW_PITCH, TRIPS)));
    for (int terms = below(3); terms > 0; terms--) {
        struct node *term = convert(type, id_term(level == UNIFORM || chance(60) ? UNIFORM
                                                  : chance(80)                   ? PER_ROW
                                                                                 : level));
        if (chance(40))
            term = binary(MULTIPLY, term, role(ONE_OF(ROW_PITCH, ROW_PITCH, STRIDE)));
        sum = binary(ADD, sum, term);
    }
    return chance(40) ? with_constant(ADD, sum, ONE_OF(1, 1, 2, 3, 7, -1, -1, -2)) : sum;
}

/* Passes through a type in which neighbouring work-items straddle the wrap. */
static struct node *wrapped(struct node *sum)
{
    struct type narrow = scalar_of(ONE_OF(UCHAR, UCHAR, CHAR, SHORT, USHORT, UINT, INT));
    struct type wide = narrow.scalar >= INT ? scalar_of(LONG) : sum->type;
    int64_t edge = (int64_t)highest(narrow.scalar) + 1, lead = 1 + below(40);
    struct node *inner = convert(narrow, with_constant(ADD, convert(chance(50) ? uint_type : wide, sum), edge - lead));
    struct node *outer = with_constant(SUBTRACT, convert(wide, inner), (int64_t)lowest(narrow.scalar));
    if (narrow.scalar >= INT)
        outer = with_constant(chance(50) ? REMAINDER : MIN, outer, ONE_OF(251, 1000));
    return convert(sum->type, outer);
}

static struct node *divisor(struct type type)
{
    return convert(type, chance(50) ? role(DIVISOR) : constant(type, ONE_OF(2, 3, 4, 5, 8, 16, 17, 64, 100)));
}

struct node *position(struct type type, enum level level)
{
    struct node *sum = affine(type, level), *load;
    if (chance(50))
        return sum;
    switch (below(12)) {
    case 0: sum = operate(CLAMP, sum, constant(type, 0), with_constant(SUBTRACT, role(ROW_PITCH), 1)); break;
    case 1: sum = chance(50) ? binary(MIN, sum, role(TOTAL)) : with_constant(MAX, sum, below(5)); break;
    case 2: sum = binary(REMAINDER, sum, chance(50) ? role(ROW_PITCH) : divisor(type)); break;
    case 3: sum = binary(DIVIDE, sum, divisor(type)); break;
    case 4: sum = with_constant(ONE_OF(SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT), sum, 1 + below(5)); break;
    case 5:
        sum = binary(BIT_XOR, sum, chance(50) ? uniform_term() : constant(type, ONE_OF(1, 2, 4, 7, 8, 16, 32)));
        break;
    case 6: sum = with_constant(BIT_AND, sum, ONE_OF(1, 3, 7, 15, 31, 63, 255, -2, -8, -16)); break;
    case 7: sum = with_constant(BIT_OR, sum, ONE_OF(1, 2, 8, 64)); break;
    case 8: sum = wrapped(sum); break;
    case 9: sum = convert(type, convert(any_integer_type(), sum)); break;
    case 10: sum = rescaled(sum); break;
    default:
        if ((load = any_load(level)))
            sum = convert(type, load);
    }
    return chance(35) ? binary(ADD, sum, affine(type, level < PER_ROW || chance(50) ? UNIFORM : PER_ROW)) : sum;
}

static struct node *comparison(struct node *a, struct node *b)
{
    enum operation op = ONE_OF(LESS, LESS, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL, GREATER_EQUAL, EQUAL, NOT_EQUAL);
    return chance(80) ? binary(op, a, b) : binary(op, convert(a->type, b), a);
}

struct node *guard(enum level level)
{
    struct node *subject = id_term(level);
    struct type type = chance(75) ? subject->type : chance(70) ? index_type() : any_integer_type();
    subject = chance(80) ? convert(type, subject) : position(type, level);
    if (chance(8))
        return with_constant(EQUAL, binary(REMAINDER, subject, divisor(type)), ONE_OF(0, 0, 0, 1));
    if (chance(6)) { /* Both sides move in step, and either may wrap. */
        struct node *other = convert(type, binary(ADD, clone(subject), convert(type, uniform_term())));
        return comparison(chance(50) ? wrapped(subject) : convert(type, with_constant(SUBTRACT, subject, below(20))),
                          other);
    }
    if (chance(15))
        subject = with_constant(ONE_OF(ADD, SUBTRACT), subject, 1 + below(9));
    struct node *limit = chance(45)   ? role(level == PER_ROW ? HEIGHT : ONE_OF(WIDTH, WIDTH, TOTAL))
                         : chance(30) ? id_term(level == VARYING && chance(30) ? PER_ROW : UNIFORM)
                                      : constant(type, ONE_OF(0, 0, 1, 1, 2, 3, 5, 8, 15, 16, 17, 32, 40, 64, -1));
    return comparison(subject, chance(15) ? with_constant(SUBTRACT, convert(type, limit), 1) : limit);
}

struct node *condition(enum level level, int depth)
{
    if (depth > 0 && chance(25)) {
        struct node *left = condition(chance(70) ? level : below(level + 1), depth - 1);
        return make(chance(60) ? E_AND : E_OR, int_type, left,
                    condition(chance(70) ? level : below(level + 1), depth - 1), nullptr);
    }
    if (chance(45))
        return guard(level);
    struct type type = has(ELEMENTWISE) ? any_integer_type() : any_type();
    if (chance(50)) {
        struct node *bits =
            with_constant(BIT_AND, expression(any_integer_type(), level, depth), ONE_OF(1, 2, 3, 4, 7, 12));
        return with_constant(ONE_OF(EQUAL, NOT_EQUAL, NOT_EQUAL), bits, 0);
    }
    struct node *left = expression(type, level, depth), *test = comparison(left, expression(type, level, 0));
    if (type.width == 1)
        return test;
    struct node *vote = make(E_OPERATION, int_type, test, nullptr, nullptr);
    vote->op = ONE_OF(ANY, ALL);
    return vote;
}

static struct node *any_constant(struct type type)
{
    struct node *node = constant(type, below(12) - 2);
    if (is_real(type.scalar) && chance(60))
        node->value = from_real(type.scalar, (below(2000) - 1000) / (double)ONE_OF(3, 4, 7, 1000));
    else if (!is_real(type.scalar) && chance(25))
        node->value = normalise(type.scalar, chance(60) ? random_bits() : highest(type.scalar) + below(3) - 1);
    return node;
}

static struct node *swizzle(struct node *vector, unsigned width)
{
    struct node *node = make(E_SWIZZLE, vector_of(vector->type.scalar, width), vector, nullptr, nullptr);
    for (unsigned i = 0; i < width; i++)
        node->value |= (uint64_t)below(vector->type.width) << 4 * i;
    return node;
}

struct node *reshaped(struct type type, struct node *value)
{
    return convert(type, value->type.width > 1 && value->type.width != type.width ? swizzle(value, type.width) : value);
}

static struct node *any_variable(struct type type, enum level level)
{
    int chosen = NONE, weights = 0;
    for (int i = 0; i < program.variable_count; i++) {
        const struct variable_plan *plan = &generator.variables[i];
        if (!plan->is_data || plan->level > level || program.variables[i].function != generator.scope.function)
            continue;
        int weight = (plan->is_target ? 8 : 1) * (same_type(program.variables[i].type, type) ? 4 : 1) *
                     (plan->level == level ? 2 : 1);
        if (below(weights += weight) < weight)
            chosen = i;
    }
    return chosen == NONE ? any_constant(type) : use(chosen);
}

/* The same for the whole group, though no compiler can tell. */
static struct node *seemingly_varying(void)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    if (input && program.objects[input->object].pattern == ONE_VALUE)
        return element(input, use(generator.scope.item));
    if (generator.has_local_size && chance(50))
        return binary(DIVIDE, binary(SUBTRACT, builtin_id(GLOBAL_ID, 0), builtin_id(GLOBAL_OFFSET, 0)),
                      builtin_id(ENQUEUED_LOCAL_SIZE, 0));
    return binary(ADD, with_constant(SHIFT_RIGHT, use(generator.scope.item), 20), uniform_term());
}

static struct node *leaf(struct type type, enum level level)
{
    struct node *load;
    if (chance(15))
        return any_constant(type);
    if (level == UNIFORM && chance(10))
        return reshaped(type, seemingly_varying());
    if (chance(30) && (load = any_load(level)))
        return reshaped(type, load);
    return reshaped(type, chance(20) ? id_term(level) : any_variable(type, level));
}

static enum operation any_operation(struct type type)
{
    if (is_real(type.scalar)) {
        if (has(DIVISION) && (type.scalar == DOUBLE || program.exact_division) && chance(20))
            return ONE_OF(DIVIDE, DIVIDE, SQRT);
        return has(BUILT_INS) && chance(30) ? FMIN + below(FMA - FMIN + 1)
                                            : ONE_OF(ADD, ADD, SUBTRACT, MULTIPLY, MULTIPLY, NEGATE);
    }
    if (has(DIVISION) && chance(20))
        return ONE_OF(DIVIDE, REMAINDER);
    if (has(BUILT_INS) && chance(30)) {
        enum operation op = MIN + below(BITSELECT - MIN + 1);
        return op == MUL24 && scalar_size(type.scalar) != 4 ? MIN : op;
    }
    return ONE_OF(ADD, ADD, ADD, SUBTRACT, SUBTRACT, MULTIPLY, MULTIPLY, BIT_XOR, BIT_XOR, BIT_AND, BIT_OR, SHIFT_LEFT,
                  SHIFT_RIGHT, NEGATE, BIT_NOT);
}

/* The divisor is zero in just the work-items that skip the division. */
static struct node *guarded_division(struct type type, enum level level, int depth)
{
    struct node *by = with_constant(BIT_AND, leaf(type, chance(50) ? level : UNIFORM), ONE_OF(1, 3, 7, -1));
    struct node *quotient = binary(ONE_OF(DIVIDE, REMAINDER), expression(type, level, depth), by);
    return make(E_CHOICE, type, with_constant(NOT_EQUAL, clone(by), 0), quotient, leaf(type, level));
}

static struct node *vector_expression(struct type type, enum level level, int depth)
{
    struct node *node = make(E_OPERATION, type, nullptr, nullptr, nullptr);
    if (chance(50)) {
        unsigned parts = type.width > 4 ? ONE_OF(2, 4) : type.width;
        node->kind = E_VECTOR;
        for (unsigned i = 0; i < parts; i++)
            node->child[i] = expression(vector_of(type.scalar, type.width / parts), level, depth / 2);
        return node;
    }
    node->child[0] = expression(type, level, depth);
    if (type.width != 3 && chance(30)) {
        node->op = SHUFFLE;
        node->child[1] = leaf(vector_of(unsigned_like(type.scalar), type.width), level);
    } else {
        node->op = SELECT;
        node->child[1] = leaf(type, level);
        struct node *left = leaf(type, level);
        node->child[2] = comparison(left, leaf(type, level));
    }
    return node;
}

static struct node *reinterpretation(struct type type, enum level level, int depth)
{
    enum scalar other = is_real(type.scalar) || !has(REALS) ? unsigned_like(type.scalar) : FLOAT;
    if (has(VECTORS))
        other = below(DOUBLE + 1);
    unsigned width = type_size(type) / scalar_size(other);
    if (type.width == 3 || width < 1 || width > (has(VECTORS) ? MAX_WIDTH : 1))
        return leaf(type, level);
    return make(E_BITCAST, type, expression(vector_of(other, width), level, depth), nullptr, nullptr);
}

struct node *expression(struct type type, enum level level, int depth)
{
    if (depth-- <= 0 || chance(15) || program.node_count > MAX_NODES / 2)
        return leaf(type, level);
    if (type.width > 1 && chance(has(ELEMENTWISE) ? 5 : 30))
        return vector_expression(type, level, depth);
    if (chance(10)) {
        struct node *test = condition(chance(70) ? level : UNIFORM, depth), *then = expression(type, level, depth);
        return make(E_CHOICE, type, test, then, expression(type, level, depth));
    }
    if (chance(10))
        return reshaped(type, chance(75) ? expression(any_type(), level, depth) : condition(level, depth));
    if (has(NARROW_TYPES) && type.width == 1 && chance(12))
        return convert(type, pixel_arithmetic(level, 1 + below(3)));
    if (has(BUILT_INS) && chance(6))
        return reinterpretation(type, level, depth);
    if (has(DIVISION) && type.width == 1 && !is_real(type.scalar) && chance(10))
        return guarded_division(type, level, depth);
    enum operation op = any_operation(type);
    struct node *operands[3] = {};
    for (unsigned i = 0; i < operations[op].arity; i++)
        operands[i] = expression(type, i && chance(30) ? UNIFORM : level, depth);
    return operate(op, operands[0], operands[1], operands[2]);
}
