/* What real kernels do and random statements seldom would. The compiler has a transformation for each. */
#include "generator.h"

static struct scope *const scope = &generator.scope;

static struct node *byte_from_memory(enum level level)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    struct node *value = has(PIXELS) && input && chance(85) ? element(input, position(int_type, level))
                         : chance(85)                       ? any_load(level)
                                                            : nullptr;
    value = value ? reshaped(scalar_of(value->type.scalar), value) : expression(int_type, level, 0);
    return convert(int_type, scalar_size(value->type.scalar) == 1 ? value : convert(scalar_of(UCHAR), value));
}

struct node *pixel_arithmetic(enum level level, int depth)
{
    if (depth-- <= 0 || chance(15))
        return byte_from_memory(level);
    struct node *first = pixel_arithmetic(level, depth);
    switch (below(14)) {
    case 0: return with_constant(MULTIPLY, first, ONE_OF(2, 3, -2, 29, 77, 128, 129, 150, 257, 258));
    case 1: return with_constant(ONE_OF(SHIFT_RIGHT, SHIFT_RIGHT, DIVIDE), first, ONE_OF(1, 2, 3, 4, 8, 9, 17));
    case 2:
        return operate(CLAMP, first, constant(int_type, ONE_OF(0, -128)), constant(int_type, ONE_OF(255, 127, 40000)));
    case 3:
        return convert(int_type,
                       operate(ABS, binary(SUBTRACT, first, pixel_arithmetic(level, depth)), nullptr, nullptr));
    case 4: return with_constant(ONE_OF(ADD, BIT_AND, BIT_OR, BIT_XOR), first, ONE_OF(1, 15, 128, -16, 32512, -32640));
    case 5:
        return convert(int_type, binary(ONE_OF(MIN, MAX), convert(uint_type, first), pixel_arithmetic(level, depth)));
    case 6: {
        struct node *other = pixel_arithmetic(level, depth);
        if (chance(30))
            other = convert(uint_type, other);
        struct node *test = binary(ONE_OF(LESS, GREATER_EQUAL, EQUAL), other, clone(first));
        return make(E_CHOICE, int_type, test, first, pixel_arithmetic(level, 0));
    }
    case 7: return binary(ONE_OF(BIT_AND, BIT_OR, BIT_XOR), first, pixel_arithmetic(level, depth));
    default: return binary(ONE_OF(ADD, ADD, ADD, SUBTRACT, MIN, MAX, MULTIPLY), first, pixel_arithmetic(level, depth));
    }
}

struct node *filter_pixels(void)
{
    struct node *value = pixel_arithmetic(VARYING, 2 + below(2)), *place = any_writable();
    if (chance(40))
        value = with_constant(ONE_OF(SHIFT_RIGHT, DIVIDE), value, ONE_OF(1, 2, 3, 4, 5, 9));
    if (chance(40))
        value = operate(CLAMP, value, constant(int_type, 0), constant(int_type, 255));
    return place && chance(50) ? as_store(place, value) : accumulate(value);
}

struct node *rescaled(struct node *index)
{
    struct node *scale = constant(scalar_of(FLOAT), 0);
    scale->value = from_real(FLOAT, ONE_OF(10, 37, 50, 75, 100, 110, 150) / 100.0);
    return convert(index->type, binary(MULTIPLY, convert(scale->type, index), scale));
}

struct node *resample(void)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    if (!input)
        return nullptr;
    struct node *index = convert(index_type(), use(scope->ids[0]));
    if (chance(25))
        index = binary(ADD, index, convert(index->type, role(ONE_OF(RADIUS, TOTAL))));
    index = chance(40) ? rescaled(index) : with_constant(ONE_OF(DIVIDE, SHIFT_RIGHT), index, ONE_OF(1, 2, 3, 5));
    if (chance(40))
        index = binary(ADD, index, position(int_type, PER_ROW));
    return accumulate(digest(element(input, index)));
}

struct node *sliding_window(void)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    if (!input)
        return nullptr;
    struct type type = chance(85) ? index_type() : any_integer_type();
    int counter = add_variable("i", type, VARYING);
    struct node *centre = convert(type, chance(60) ? use(scope->ids[0]) : position(type, VARYING));
    struct node *first = binary(SUBTRACT, clone(centre), convert(type, role(RADIUS)));
    struct node *last = convert(type, binary(ADD, centre, convert(type, role(ONE_OF(RADIUS, TRIPS)))));
    if (chance(30))
        first = with_constant(MAX, first, 0);
    if (chance(30))
        last = binary(MIN, last, convert(type, role(WIDTH)));
    return counted_loop(counter, first, binary(ONE_OF(LESS, LESS_EQUAL), use(counter), last),
                        with_constant(ADD, use(counter), 1), accumulate(digest(element(input, use(counter)))));
}

struct node *read_transposed(void)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    if (!input || generator.dimensions == 1)
        return nullptr;
    struct type type = index_type();
    struct node *height = chance(50) ? builtin_id(GLOBAL_SIZE, 1) : constant(type, ONE_OF(5, 8, 17, 64));
    struct node *down = binary(MULTIPLY, convert(type, use(scope->ids[0])), convert(type, height));
    struct node *value = digest(element(input, binary(ADD, down, convert(type, use(scope->ids[1])))));
    /* With nothing along dimension 0, vectors would just run along dimension 1. */
    return SEQUENCE(accumulate(value), accumulate(digest(element(input, use(scope->item)))));
}

/* An operand of a contraction. It depends on the counter, and on the ids in the set `dimensions`. */
static struct node *factor(struct type type, int counter, unsigned dimensions, int offset)
{
    const struct source *input = pick_source(INPUT, GLOBAL);
    struct node *index = chance(50) ? use(counter) : binary(MULTIPLY, use(counter), convert(int_type, role(ROW_PITCH)));
    for (unsigned d = 0; d < generator.dimensions; d++) {
        if (!(dimensions >> d & 1))
            continue;
        struct node *id = convert(int_type, use(has(FLAT_IDS) && !scope->function ? scope->parts[d] : scope->ids[d]));
        index = binary(ADD, index, d ? binary(MULTIPLY, id, convert(int_type, role(ONE_OF(ROW_PITCH, TRIPS)))) : id);
    }
    index = with_constant(ADD, index, offset);
    return reshaped(type, input ? element(input, index) : index);
}

struct node *contraction(void)
{
    struct type type = scalar_of(ONE_OF(FLOAT, FLOAT, FLOAT, DOUBLE, UINT));
    bool is_blocked = program.variable_count < 40 && chance(20); /* It has more sums than there are registers. */
    unsigned weights = ONE_OF(2, 4, 4, 4, 6, 0);
    int counter = add_variable("i", int_type, UNIFORM), shared = add_variable("sample", type, VARYING);
    struct node *before = SEQUENCE(nullptr), *after = SEQUENCE(nullptr);
    struct node *body = SEQUENCE(assignment(shared, factor(type, counter, 7 & ~weights, 0)));
    for (int sums = is_blocked ? ONE_OF(13, 16, 20) : ONE_OF(1, 1, 2, 3); sums > 0; sums--) {
        int sum = add_variable("sum", type, VARYING);
        struct node *weight = factor(type, counter, weights, sums - 1);
        append(before, assignment(sum, chance(50) ? constant(type, 0) : expression(type, any_level(), 0)));
        append(body,
               assignment(sum, is_real(type.scalar) ? operate(FMA, use(shared), weight, use(sum))
                                                    : binary(ADD, binary(MULTIPLY, weight, use(shared)), use(sum))));
        append(after, accumulate(is_real(type.scalar) ? digest(use(sum)) : use(sum)));
    }
    if (chance(is_blocked ? 10 : 50)) {
        struct node *column = binary(ADD, convert(int_type, use(scope->ids[0])), use(counter));
        body = when(chance(50) ? binary(LESS, column, convert(int_type, role(WIDTH)))
                               : with_constant(GREATER, factor(int_type, counter, 1, 0), 0),
                    body);
    }
    struct node *trips = is_blocked   ? constant(int_type, ONE_OF(4, 8))
                         : chance(50) ? convert(int_type, role(TRIPS))
                                      : constant(int_type, ONE_OF(3, 9, 17, 33));
    return SEQUENCE(before,
                    counted_loop(counter, constant(int_type, 0), binary(LESS, use(counter), trips),
                                 with_constant(ADD, use(counter), 1), body),
                    after);
}

static struct node *sum_of_components(int variable)
{
    struct type type = program.variables[variable].type;
    struct node *sum = nullptr;
    for (unsigned i = 0; i < type.width; i++) {
        struct node *part = make(E_SWIZZLE, scalar_of(type.scalar), use(variable), nullptr, nullptr);
        part->value = i;
        sum = sum ? binary(ADD, sum, part) : part;
    }
    return sum;
}

struct node *dot_product(void)
{
    struct type type = generator.vector;
    int counter = add_variable("i", int_type, UNIFORM), sum = add_variable("sum", type, VARYING);
    struct node *row = factor(type, counter, 7, 0), *column = factor(type, counter, ONE_OF(0, 0, 1, 7), 0);
    struct node *term = binary(is_real(type.scalar) || chance(70) ? MULTIPLY : ONE_OF(DIVIDE, MIN), row, column);
    struct node *step = assignment(sum, binary(ADD, use(sum), term));
    if (chance(20))
        step = when(condition(VARYING, 0), step);
    return SEQUENCE(assignment(sum, constant(type, 0)),
                    counted_loop(counter, constant(int_type, 0),
                                 binary(LESS, use(counter), convert(int_type, role(TRIPS))),
                                 with_constant(ADD, use(counter), 1), step),
                    accumulate(digest(sum_of_components(sum))));
}

/* The loop ends when the data says so, so that no compiler can tell that the kernel is short. */
struct node *scattered_sums(void)
{
    const struct source *counters = pick_source(COUNTERS, GLOBAL);
    if (!counters)
        return nullptr;
    int rest = add_variable("rest", uint_type, VARYING);
    struct node *first = with_constant(BIT_AND, expression(uint_type, VARYING, 1), ONE_OF(3, 15, 0x1111));
    struct node *body = SEQUENCE(accumulate(use(rest)), count_in(counters),
                                 chance(40) ? count_in(pick_source(COUNTERS, GLOBAL)) : nullptr);
    return counted_loop(rest, first, with_constant(NOT_EQUAL, use(rest), 0),
                        binary(BIT_AND, use(rest), with_constant(SUBTRACT, use(rest), 1)), body);
}
