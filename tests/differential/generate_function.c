/* The kernel and its callees: their variables, how they start and how their results become visible. */
#include "generator.h"
#include "reference.h"

const struct feature_info features[FEATURE_COUNT] = {
    [BRANCHES] = {"branches", 80},
    [LOOPS] = {"loops", 70},
    [JUMPS] = {"jumps", 50},
    [GOTOS] = {"gotos", 20},
    [SWITCHES] = {"switches", 25},
    [CALLS] = {"calls", 25},
    [TRAPS] = {"traps", 10},
    [LOCAL_IDS] = {"local-ids", 35},
    [BARRIERS] = {"barriers", 40},
    [EARLY_EXITS] = {"early-exits", 10},
    [COLLECTIVES] = {"collectives", 10},
    [SUB_GROUPS] = {"sub-groups", 15},
    [ATOMICS] = {"atomics", 25},
    [PRIVATE_ARRAYS] = {"private-arrays", 35},
    [STRUCTS] = {"structs", 25},
    [POINTERS] = {"pointers", 25},
    [VECTORS] = {"vectors", 35},
    [REALS] = {"reals", 50},
    [NARROW_TYPES] = {"narrow-types", 40},
    [WIDE_TYPES] = {"wide-types", 40},
    [DIVISION] = {"division", 40},
    [BUILT_INS] = {"built-ins", 40},
    [INEXACT] = {"inexact", 10},
    [OFFSETS] = {"offsets", 30},
    [NON_UNIFORM] = {"non-uniform", 30},
    [ALIASES] = {"aliases", 25},
    [GUARD_PAGES] = {"guard-pages", 85},
    [HUGE_BUFFERS] = {"huge-buffers", 15},
    [FLAT_IDS] = {"flat-ids", 15},
    [SPELLED_IDS] = {"spelled-ids", 15},
    [ELEMENTWISE] = {"elementwise", 12},
    [PIXELS] = {"pixels", 8},
    [WINDOWS] = {"windows", 10},
    [TRANSPOSES] = {"transposes", 8},
    [CONTRACTIONS] = {"contractions", 10},
    [SCATTERED_SUMS] = {"scattered-sums", 7},
};

struct generator generator;
static struct scope *const scope = &generator.scope;

/* What a later call needs to use a callee again. */
static struct callee {
    int caller;
    bool synchronises;
    struct node *arguments;
    int scalar_count; /* The first arguments, which differ between calls. */
} callees[MAX_FUNCTIONS];

static int define(struct node *block, const char *name, struct type type, enum level level, struct node *value)
{
    int variable = add_variable(name, type, level);
    append(block, assignment(variable, value));
    return variable;
}

static void define_ids(struct node *block)
{
    struct type type = index_type();
    for (unsigned d = 0; d < generator.dimensions; d++) {
        struct node *id = builtin_id(GLOBAL_ID, d);
        if (has(SPELLED_IDS) || (generator.has_local_size && !generator.has_offset && chance(25)))
            id = binary(ADD,
                        binary(MULTIPLY, convert(type, builtin_id(GROUP_ID, d)),
                               builtin_id(has(NON_UNIFORM) ? ENQUEUED_LOCAL_SIZE : LOCAL_SIZE, d)),
                        builtin_id(LOCAL_ID, d));
        scope->ids[d] = define(block, (const char *[]){"x", "y", "z"}[d], type, d ? PER_ROW : VARYING, id);
        if (generator.has_local_size)
            scope->local_ids[d] = define(block, (const char *[]){"lx", "ly", "lz"}[d], type, d ? PER_ROW : VARYING,
                                         builtin_id(LOCAL_ID, d));
    }
    if (!generator.has_local_size)
        return;
    struct node *member = use(scope->local_ids[generator.dimensions - 1]),
                *count = convert(type, builtin_id(LOCAL_SIZE, generator.dimensions - 1));
    for (unsigned d = generator.dimensions - 1; d-- > 0;) {
        member = binary(ADD, binary(MULTIPLY, member, builtin_id(LOCAL_SIZE, d)), use(scope->local_ids[d]));
        count = binary(MULTIPLY, count, builtin_id(LOCAL_SIZE, d));
    }
    scope->member = define(block, "member", type, VARYING, chance(15) ? builtin_id(LOCAL_LINEAR_ID, 0) : member);
    scope->member_count = define(block, "members", type, UNIFORM, count);
}

/* Returns the flat id as its parts put it together again. */
static struct node *split_flat_id(struct node *block, struct node *id)
{
    struct type type = id->type;
    int columns = define(block, "columns", type, UNIFORM, role(COLUMNS)),
        rows = define(block, "rows", type, UNIFORM, role(ROWS));
    struct node *line = binary(DIVIDE, clone(id), use(columns));
    struct node *column = chance(75) ? binary(REMAINDER, clone(id), use(columns))
                                     : binary(SUBTRACT, clone(id), binary(MULTIPLY, clone(line), use(columns)));
    scope->parts[0] = define(block, "column", type, VARYING, column);
    bool has_layers = chance(60);
    scope->parts[2] = scope->parts[1] =
        define(block, "row", type, VARYING, has_layers ? binary(REMAINDER, clone(line), use(rows)) : line);
    struct node *whole = use(scope->parts[1]);
    if (has_layers) {
        scope->parts[2] = define(block, "layer", type, VARYING,
                                 chance(50) ? binary(DIVIDE, line, use(rows))
                                            : binary(DIVIDE, clone(id), binary(MULTIPLY, use(columns), use(rows))));
        whole = binary(ADD, binary(MULTIPLY, use(scope->parts[2]), use(rows)), whole);
    }
    return binary(ADD, binary(MULTIPLY, whole, use(columns)), use(scope->parts[0]));
}

static void define_item(struct node *block)
{
    struct type type = program.variables[scope->ids[0]].type;
    struct node *item = nullptr, *count = nullptr;
    bool by_columns = chance(has(TRANSPOSES) ? 50 : 10),
         keeps_offset = generator.dimensions == 1 && !generator.has_huge_offset && chance(50);
    for (unsigned i = 0; i < generator.dimensions; i++) {
        unsigned d = by_columns ? i : generator.dimensions - 1 - i;
        struct node *id = use(scope->ids[d]);
        struct node *extent =
            convert(type, d == 0 && chance(50) ? use(scope->roles[ROW_PITCH]) : builtin_id(GLOBAL_SIZE, d));
        if (generator.has_offset && !keeps_offset)
            id = binary(SUBTRACT, id, builtin_id(GLOBAL_OFFSET, d));
        item = item ? binary(ADD, binary(MULTIPLY, item, clone(extent)), id) : id;
        count = count ? binary(MULTIPLY, count, extent) : extent;
    }
    if (has(FLAT_IDS)) {
        struct node *joined = split_flat_id(block, item);
        item = chance(50) ? joined : item;
    }
    scope->item = define(block, "item", type, VARYING, chance(8) ? builtin_id(GLOBAL_LINEAR_ID, 0) : item);
    scope->item_count = define(block, "items", type, UNIFORM, count);
}

static void initialise_private_arrays(struct node *block, int first_source)
{
    for (const struct source *source = scope->sources + first_source; source < scope->sources + scope->source_count;
         source++) {
        const struct object *object = &program.objects[source->object];
        if (object->has_initialiser)
            continue;
        int counter = add_variable("i", int_type, UNIFORM);
        struct node *value = binary(ADD, use(counter), position(int_type, chance(30) ? UNIFORM : PER_ROW));
        append(block,
               counted_loop(counter, constant(int_type, 0), with_constant(LESS, use(counter), object->length),
                            with_constant(ADD, use(counter), 1), as_store(element(source, use(counter)), value)));
    }
}

static void define_data(struct node *block)
{
    for (int i = 0, count = 1 + below(generator.budget > 8 ? 6 : 3); i < count; i++) {
        enum level level = i ? any_level() : VARYING;
        struct type type = any_type();
        int variable = define(block,
                              level == VARYING   ? "v"
                              : level == UNIFORM ? "u"
                                                 : "r",
                              type, level, expression(type, chance(40) ? UNIFORM : level, 0));
        generator.variables[variable].is_data = generator.variables[variable].is_target = true;
    }
    int first_source = scope->source_count;
    add_private_arrays();
    initialise_private_arrays(block, first_source);
    for (int i = 0; i < MAX_CURSORS && has(POINTERS); i++) {
        const struct object *object = &program.objects[scope->sources[below(scope->source_count)].object];
        struct type type = in_space(object->fields[0].type, chance(40) ? GENERIC : object->space);
        struct node *pointer = own_pointer(type);
        if (pointer)
            scope->cursors[scope->cursor_count++] = define(block, "p", type, VARYING, pointer);
    }
}

struct node *digest(struct node *value)
{
    struct type bits = vector_of(unsigned_like(value->type.scalar), value->type.width);
    if (is_real(value->type.scalar))
        value = make(E_BITCAST, bits, value, nullptr, nullptr);
    struct node *sum = nullptr;
    for (unsigned i = 0; i < bits.width; i++) {
        struct node *part = clone(value);
        if (bits.width > 1) {
            part = make(E_SWIZZLE, scalar_of(value->type.scalar), part, nullptr, nullptr);
            part->value = i;
        }
        if (scalar_size(bits.scalar) == 8)
            part = binary(BIT_XOR, part, with_constant(SHIFT_RIGHT, clone(part), 32));
        sum = sum ? binary(ADD, with_constant(MULTIPLY, sum, 3), part) : convert(uint_type, part);
    }
    return sum;
}

/* A digest would take such a variable apart. */
static bool is_stored_whole(int variable)
{
    return has(ELEMENTWISE) && generator.variables[variable].is_target && !program.variables[variable].function &&
           same_type(program.variables[variable].type, generator.vector);
}

/* Depends on the function's variables, and on some of its memory. */
static struct node *digest_of_state(void)
{
    struct node *sum = has(ELEMENTWISE) ? constant(uint_type, 1) : nullptr;
    for (int i = 0; i < program.variable_count; i++)
        if (generator.variables[i].is_target && program.variables[i].function == scope->function && !is_stored_whole(i))
            sum = sum ? binary(ADD, with_constant(MULTIPLY, sum, 31), digest(use(i))) : digest(use(i));
    for (int i = 0; i < 3 && (has(PRIVATE_ARRAYS) || has(BARRIERS)); i++) {
        struct node *place = any_writable();
        if (place && place->type.width <= 4)
            sum = binary(ADD, sum, digest(place));
    }
    return sum;
}

struct node *function_exit(void)
{
    struct type type = program.functions[scope->function].result;
    return make(S_RETURN, no_type, scope->function ? expression(type, any_level(), 1) : nullptr, nullptr, nullptr);
}

static int add_parameter(struct node *arguments, const char *name, enum level level, struct node *value)
{
    int variable = add_variable(name, value->type, level);
    program.variables[variable].is_parameter = true;
    append(arguments, value);
    program.variables[variable].is_restricted = value->type.space && !has(ALIASES) && chance(30);
    return variable;
}

static struct nesting outermost(bool can_synchronise)
{
    return (struct nesting){.break_level = FORBIDDEN,
                            .continue_level = FORBIDDEN,
                            .label_level = FORBIDDEN,
                            .can_synchronise = can_synchronise,
                            .stream = NONE};
}

static void receive_context(struct node *arguments, const struct scope *caller)
{
    scope->item = add_parameter(arguments, "item", VARYING, use(caller->item));
    scope->item_count = add_parameter(arguments, "items", UNIFORM, use(caller->item_count));
    for (int i = 0; i < ROLE_COUNT; i++)
        scope->roles[i] = caller->roles[i] != NONE && chance(25)
                              ? add_parameter(arguments, program.variables[i].name, UNIFORM, use(caller->roles[i]))
                              : NONE;
    for (const struct source *source = caller->sources; source < caller->sources + caller->source_count; source++)
        if (!program.objects[source->object].is_struct && (!scope->source_count || chance(70)))
            scope->sources[scope->source_count++] =
                (struct source){source->object, add_parameter(arguments, "array", UNIFORM, base_of(source))};
}

static int generate_callee(void)
{
    struct scope caller = *scope;
    int function = program.function_count++, budget = generator.budget;
    struct callee *callee = &callees[function];
    struct node *arguments = SEQUENCE(nullptr), *body = SEQUENCE(nullptr);
    *callee =
        (struct callee){caller.function, caller.nesting.can_synchronise && !caller.some_have_returned && chance(70),
                        nullptr, 1 + below(3)};
    *scope = (struct scope){.function = function, .nesting = outermost(callee->synchronises)};
    program.functions[function] = (struct function){body, any_type(), chance(25), false};
    for (int i = 0; i < callee->scalar_count; i++) {
        enum level level = any_level();
        struct node *placeholder = constant(any_type(), 0);
        placeholder->op = level;
        int parameter = add_parameter(arguments, "a", level, placeholder);
        generator.variables[parameter].is_data = generator.variables[parameter].is_target = true;
    }
    receive_context(arguments, &caller);
    callee->arguments = arguments->child[0];
    define_ids(body);
    generator.budget = 2 + below(budget);
    budget -= generator.budget / 2;
    define_data(body);
    append(body, statements(4));
    append(body,
           make(S_RETURN, no_type, convert(program.functions[function].result, digest_of_state()), nullptr, nullptr));
    generator.budget = budget;
    *scope = caller;
    return function;
}

struct node *function_call(void)
{
    int function = 1 + below(MAX_FUNCTIONS - 1);
    if (function >= program.function_count)
        function = generate_callee();
    const struct callee *callee = &callees[function];
    if (callee->caller != scope->function ||
        (callee->synchronises && (!scope->nesting.can_synchronise || scope->some_have_returned)))
        return nullptr;
    struct node *call = make(S_CALL, no_type, nullptr, nullptr, nullptr);
    int index = 0;
    for (const struct node *model = callee->arguments; model; model = model->next) {
        struct node *argument = index++ < callee->scalar_count ? expression(model->type, model->op, 1) : clone(model);
        argument->next = nullptr;
        append(call, argument);
    }
    call->op = function;
    call->ref = add_variable("result", program.functions[function].result, VARYING);
    return SEQUENCE(call, accumulate(use(call->ref)));
}

/* `if (x >= width || y >= height) return`, or the opposite test around all the rest. */
static struct node *behind_guard(struct node *rest)
{
    bool returns = chance(50);
    struct node *test = nullptr;
    for (unsigned d = 0; d < smaller(generator.dimensions, 2); d++) {
        struct node *part = chance(25) ? guard(d ? PER_ROW : VARYING)
                                       : binary(returns ? GREATER_EQUAL : LESS, use(scope->ids[d]), role(WIDTH + d));
        test = test ? make(returns ? E_OR : E_AND, int_type, test, part, nullptr) : part;
    }
    return returns ? SEQUENCE(when(test, function_exit()), rest) : when(test, rest);
}

static struct node *store_result(struct node *value)
{
    struct source results = {add_object(GLOBAL, OWNED, true), NONE};
    program.objects[results.object] = (struct object){.space = GLOBAL,
                                                      .length = generator.max_item,
                                                      .field_count = 1,
                                                      .stride = type_size(value->type),
                                                      .fields = {{value->type, 0, 0}},
                                                      .is_argument = true};
    return as_store(element(&results, use(scope->item)), value);
}

static void generate_kernel(void)
{
    struct node *body = SEQUENCE(nullptr), *rest = SEQUENCE(nullptr);
    bool synchronises = has(BARRIERS) || has(COLLECTIVES) || has(SUB_GROUPS);
    program.function_count = 1;
    program.functions[0].body = body;
    scope->nesting = outermost(synchronises);
    generate_scalar_arguments();
    generate_objects();
    define_ids(body);
    define_item(body);
    append(rest, initialise_local_memory());
    define_data(rest);
    append(rest, statements(generator.budget));

    append(rest, store_result(convert(uint_type, digest_of_state())));
    for (int i = 0; i < program.variable_count; i++)
        if (is_stored_whole(i))
            append(rest, store_result(use(i)));
    append(body, (!synchronises || has(EARLY_EXITS)) && chance(45) ? behind_guard(rest) : rest);
}

static void choose_features(const struct generator_options *options)
{
    for (int i = 0; i < FEATURE_COUNT; i++)
        generator.features |= chance(features[i].percent) ? bit_of(i) : 0;
    generator.features = (generator.features | options->included) & ~options->excluded;
    /* These shapes mean something only in kernels without the features that would hide them. */
    const uint64_t groups = bit_of(LOCAL_IDS) | bit_of(BARRIERS) | bit_of(COLLECTIVES) | bit_of(SUB_GROUPS);
    if (has(SPELLED_IDS) || ((has(FLAT_IDS) || has(CONTRACTIONS) || has(TRANSPOSES)) && chance(75)))
        generator.features &= ~(bit_of(OFFSETS) | (chance(85) ? groups : 0));
    generator.vector =
        vector_of(ONE_OF(FLOAT, FLOAT, FLOAT, UCHAR, UCHAR, INT, UINT, SHORT, DOUBLE), ONE_OF(2, 4, 4, 4, 8));
    generator.has_local_size = has(LOCAL_IDS) || has(BARRIERS) || has(COLLECTIVES) || has(SUB_GROUPS);
    generator.budget = ONE_OF(1, 2, 3, 4, 6, 6, 8, 8, 12, 12, 16, 24, 40);
    if ((has(CONTRACTIONS) || has(TRANSPOSES)) && chance(70))
        generator.budget = 1 + below(3);
    program.exact_division = options->has_exact_division && has(DIVISION) && chance(50);
    program.may_leave_barriers = has(EARLY_EXITS);
    unsigned size = 4 << below(4);
    program.requires_sub_group_size = has(SUB_GROUPS) && (options->required_sub_group_sizes & size) && chance(50);
    if (has(SUB_GROUPS))
        program.sub_group_size = program.requires_sub_group_size ? size : options->default_sub_group_size;
}

void generate_program(uint64_t seed, const struct generator_options *options)
{
    uint64_t random = mix(seed);
    do {
        program = (struct program){};
        generator = (struct generator){.random = random};
        choose_features(options);
        generate_ranges();
        generate_kernel();
        drop_dead_assignments();
        random = random_bits();
    } while (!repair_program());
    drop_dead_assignments();
}
