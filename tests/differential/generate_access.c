/* Arrays in every address space, and the ways to index them without a race. */
#include "generator.h"

enum { MAX_BUFFER_BYTES = 1 << 20, MAX_CONSTANT_BYTES = 1 << 14, MAX_LOCAL_BYTES = 1 << 15, UNION_BYTES = 16 };

static void lay_out_struct(struct object *object)
{
    unsigned size = 0, alignment = 1;
    object->is_struct = true;
    object->field_count = 2 + below(MAX_FIELDS - 1);
    for (unsigned i = 0; i < object->field_count; i++) {
        struct field *field = &object->fields[i];
        field->type = any_type();
        if (field->type.width > 4 || (field->type.width == 3 && object->space != PRIVATE))
            field->type.width = 2;
        if (object->is_union)
            field->type = scalar_of(i ? below(DOUBLE + 1) : UINT);
        unsigned element_size = type_size(field->type);
        field->length = object->is_union ? UNION_BYTES / element_size : ONE_OF(0, 0, 0, 2, 3);
        field->offset = object->is_union ? 0 : round_up(size, element_size);
        size = field->offset + element_size * larger(field->length, 1);
        alignment = larger(alignment, element_size);
    }
    object->stride = round_up(size, alignment);
}

static void choose_elements(struct object *object, enum usage usage)
{
    struct type type = any_type();
    if (usage == COUNTERS)
        type = scalar_of(has(WIDE_TYPES) && chance(30) ? LONG + below(2) : INT + below(2));
    else if (usage == APPROXIMATE)
        type = vector_of(FLOAT, smaller(type.width, 4));
    else if (usage == INPUT && chance(has(PIXELS) ? 90 : has(NARROW_TYPES) ? 35 : 0))
        type = scalar_of(ONE_OF(UCHAR, UCHAR, UCHAR, CHAR));
    else if (usage == INPUT && has(CONTRACTIONS) && chance(70))
        type = scalar_of(FLOAT);
    /* A store of three components may also write a fourth. */
    if ((type.width == 3 && object->space != PRIVATE) || (object->space == LOCAL && type.width > 4))
        type.width = 2;
    object->field_count = 1;
    object->fields[0].type = type;
    object->stride = type_size(type);
    bool is_by_value = object->space == PRIVATE && object->is_argument;
    bool may_be_struct =
        usage != COUNTERS && usage != APPROXIMATE && (object->space != LOCAL || generator.max_group <= 128);
    if (is_by_value || (has(STRUCTS) && may_be_struct && chance(usage == SCRATCH ? 50 : 25))) {
        object->is_union = usage == SCRATCH && !is_by_value && chance(25);
        lay_out_struct(object);
    }
}

static void plan_ownership(struct plan *plan, const struct object *object)
{
    size_t owners = object->space == LOCAL ? generator.max_group : generator.max_item;
    plan->layout = chance(50) ? PLANAR : chance(40) ? INTERLEAVED : REVERSED + below(WRAPPED - REVERSED + 1);
    if (plan->layout == WRAPPED && owners > 256)
        plan->layout = PLANAR;
    plan->slots = plan->layout == INTERLEAVED ? ONE_OF(2, 2, 3, 4, 4, 8)
                  : plan->layout == WRAPPED   ? 1
                                              : ONE_OF(1, 1, 2, 3);
    plan->key = plan->layout == PLANAR ? ONE_OF(0, 0, 0, 1, 5) : 1 + below(40);
    plan->pitch = owners + (plan->layout == PLANAR ? plan->key : 0);
    if (plan->layout == XORED || plan->layout == SCATTERED || plan->layout == TRANSPOSED)
        for (plan->pitch = 64; plan->pitch < owners;)
            plan->pitch *= 2;
    if (plan->layout == WRAPPED)
        plan->pitch = 256;
    if (has(ALIASES) && object->space == GLOBAL)
        plan->pitch = round_up(plan->pitch, 128);
    if (object->space == LOCAL)
        plan->slots = larger(1, smaller(plan->slots, MAX_LOCAL_BYTES / plan->pitch / object->stride));
}

int add_object(enum space space, enum usage usage, bool is_argument)
{
    int number = program.object_count++;
    struct object *object = &program.objects[number];
    struct plan *plan = &generator.plans[number];
    *object = (struct object){.space = space, .function = generator.scope.function, .is_argument = is_argument};
    *plan = (struct plan){.usage = usage, .has_checksum = !has(SCATTERED_SUMS) && chance(50)};
    plan->atomic = ONE_OF(ADD, ADD, ADD, ADD, SUBTRACT, MIN, MAX, BIT_AND, BIT_OR, BIT_XOR);
    choose_elements(object, usage);
    object->pattern = chance(50) ? ONE_OF(SMALL_VALUES, ANY_VALUES) : below(RUNS + 1);
    object->is_inexact = usage == APPROXIMATE;
    if (usage == OWNED || usage == APPROXIMATE || usage == SHIFTED)
        plan_ownership(plan, object);

    if (usage == COUNTERS)
        object->length =
            space == GLOBAL && has(SCATTERED_SUMS) && chance(50) ? ONE_OF(257, 5000, 16385) : ONE_OF(2, 3, 5, 17, 65);
    else if (space == LOCAL)
        object->length = plan->pitch * plan->slots;
    else if (!is_argument)
        object->length = object->is_struct ? ONE_OF(1, 2, 3, 4) : ONE_OF(2, 3, 4, 4, 5, 8, 9, 16, 33);
    else if (space == PRIVATE)
        object->length = 1;
    else
        object->length = larger((space == CONSTANT ? MAX_CONSTANT_BYTES : MAX_BUFFER_BYTES) / object->stride,
                                (size_t)plan->pitch * (plan->slots + 1));
    if (usage == SCRATCH && !object->is_struct && object->stride <= 8 && chance(4))
        object->length = 1100 / object->stride;
    if (space == LOCAL && is_argument && chance(40))
        object->qualifier = chance(70) ? RESTRICT : VOLATILE;
    object->has_initialiser =
        !is_argument && (space == CONSTANT || (space == PRIVATE && (object->is_struct || chance(30))));
    if (space == GLOBAL && usage != COUNTERS)
        object->qualifier = chance(3)                      ? VOLATILE
                            : chance(15)                   ? RESTRICT
                            : usage == INPUT && chance(60) ? CONST
                                                           : UNQUALIFIED;

    for (int i = 0; i < program.launch_count; i++) {
        enum placement placement = ONE_OF(RUNTIME_MEMORY, BEFORE_GUARD_PAGE, BEFORE_GUARD_PAGE, AFTER_GUARD_PAGE);
        if (has(HUGE_BUFFERS) && space == GLOBAL && chance(20))
            placement = IN_HUGE_BUFFER;
        program.launches[i].bindings[number] =
            (struct binding){number, 0, has(GUARD_PAGES) ? placement : RUNTIME_MEMORY};
    }
    generator.scope.sources[generator.scope.source_count++] = (struct source){number, NONE};
    return number;
}

void add_private_arrays(void)
{
    for (int count = has(PRIVATE_ARRAYS) ? 1 + below(2) : 0; count > 0; count--)
        add_object(PRIVATE, SCRATCH, false);
}

const struct source *pick_source(enum usage usage, enum space space)
{
    const struct source *chosen = nullptr;
    for (int i = 0, seen = 0; i < generator.scope.source_count; i++) {
        const struct source *source = &generator.scope.sources[i];
        if (generator.plans[source->object].usage == usage &&
            (!space || program.objects[source->object].space == space) && !below(++seen))
            chosen = source;
    }
    return chosen;
}

static struct node *address_of(int number, unsigned field, struct node *index)
{
    const struct object *object = &program.objects[number];
    struct node *node = make(E_ADDRESS, in_space(object->fields[field].type, object->space), index, nullptr, nullptr);
    node->ref = number;
    node->op = field;
    return node;
}

struct node *base_of(const struct source *source)
{
    return source->variable != NONE ? use(source->variable) : address_of(source->object, 0, nullptr);
}

struct node *bounded(struct node *index, unsigned length)
{
    if (length == 1 || chance(15))
        return constant(int_type, below(length));
    if ((length & (length - 1)) == 0 && chance(70))
        return with_constant(BIT_AND, index, length - 1);
    return with_constant(REMAINDER, convert(uint_type, index), length);
}

static struct node *small_index(unsigned length, enum level level)
{
    const struct nesting *nesting = &generator.scope.nesting;
    int counter = nesting->counter_count ? nesting->counters[below(nesting->counter_count)] : NONE;
    if (counter != NONE && generator.variables[counter].level <= level && chance(50))
        return bounded(use(counter), length);
    return chance(25) ? constant(int_type, below(length))
                      : bounded(expression(index_type(), below(level + 1), 0), length);
}

struct node *slot_of(const struct source *source, struct node *owner, struct node *slot)
{
    const struct plan *plan = &generator.plans[source->object];
    struct type type = chance(70) ? owner->type : index_type();
    owner = convert(type, owner);
    switch (plan->layout) {
    case PLANAR: owner = with_constant(ADD, owner, plan->key); break;
    case INTERLEAVED:
        owner = with_constant(MULTIPLY, owner, plan->slots);
        return slot ? binary(ADD, owner, slot) : owner;
    case REVERSED: owner = binary(SUBTRACT, constant(type, plan->pitch - 1), owner); break;
    case XORED: owner = with_constant(BIT_XOR, owner, plan->key); break;
    case ROTATED: owner = with_constant(REMAINDER, with_constant(ADD, owner, plan->key), plan->pitch); break;
    case SCATTERED:
        owner = with_constant(BIT_AND, with_constant(MULTIPLY, owner, plan->key | 1), plan->pitch - 1);
        break;
    case TRANSPOSED: {
        int64_t columns = 2 << plan->key % 5;
        struct node *column =
            with_constant(MULTIPLY, with_constant(REMAINDER, clone(owner), columns), plan->pitch / columns);
        owner = binary(ADD, column, with_constant(DIVIDE, owner, columns));
        break;
    }
    case WRAPPED: return convert(scalar_of(UCHAR), with_constant(ADD, owner, 256 - plan->key));
    }
    return slot && plan->slots > 1 ? binary(ADD, owner, with_constant(MULTIPLY, convert(type, slot), plan->pitch))
                                   : owner;
}

static struct node *load_at(struct node *pointer, struct node *index)
{
    return make(E_LOAD, in_space(pointer->type, NO_SPACE), pointer, index, nullptr);
}

static struct node *field_of(const struct source *source, struct node *index, enum level level)
{
    const struct object *object = &program.objects[source->object];
    if (!object->is_struct)
        return load_at(base_of(source), index);
    unsigned field = below(object->field_count);
    return load_at(address_of(source->object, field, index),
                   small_index(larger(object->fields[field].length, 1), level));
}

struct node *element(const struct source *source, struct node *index)
{
    return field_of(source, index, UNIFORM);
}

struct node *as_store(struct node *load, struct node *value)
{
    struct node *store = make(S_STORE, no_type, load->child[0], load->child[1], convert(load->type, value));
    store->op = load->op;
    return store;
}

static bool is_scalar_array(const struct source *source)
{
    const struct object *object = &program.objects[source->object];
    return !object->is_struct && object->fields[0].type.width == 1;
}

/* vloadN, from the start of the array or from an offset pointer. */
static struct node *packed(const struct source *source, unsigned width, struct node *offset, struct node *index)
{
    struct node *base = base_of(source);
    struct node *load = load_at(offset ? make(E_OFFSET, base->type, base, offset, nullptr) : base, index);
    load->op = VECTOR;
    load->type.width = width;
    return load;
}

static struct node *byte_of(const struct source *source, struct node *index)
{
    struct node *load = make(E_LOAD, scalar_of(UCHAR), base_of(source), index, nullptr);
    load->op = BYTE;
    return load;
}

static struct node *owner_in(const struct source *source)
{
    const struct scope *scope = &generator.scope;
    const struct plan *plan = &generator.plans[source->object];
    if (program.objects[source->object].space == LOCAL)
        return use(scope->member);
    bool can_stream = plan->layout == INTERLEAVED || (plan->layout == PLANAR && plan->slots == 1 && !has(ALIASES));
    return use(scope->nesting.stream != NONE && can_stream ? scope->nesting.stream : scope->item);
}

struct node *own_element(const struct source *source)
{
    const struct plan *plan = &generator.plans[source->object];
    bool fills_vector = plan->layout == INTERLEAVED && plan->slots > 1 && (plan->slots <= 4 || plan->slots == 8);
    if (has(VECTORS) && fills_vector && plan->usage == OWNED && is_scalar_array(source) && chance(50))
        return packed(source, plan->slots, nullptr, owner_in(source));
    struct node *slot = small_index(plan->slots, VARYING);
    return field_of(source, slot_of(source, owner_in(source), slot), VARYING);
}

/* One of `count` work-items, given which of them this one is. */
static struct node *other_member(struct node *self, struct node *count, enum level level)
{
    struct type type = int_type;
    self = convert(type, self);
    count = convert(type, count);
    struct node *last = with_constant(SUBTRACT, clone(count), 1);
    switch (level == VARYING ? below(7) : 6) {
    case 0: return binary(SUBTRACT, last, self);
    case 1: return binary(REMAINDER, with_constant(ADD, self, ONE_OF(1, 1, 3, 8, 16)), count);
    case 2: return binary(MIN, with_constant(BIT_XOR, self, 1 << below(6)), last);
    case 3: return operate(CLAMP, with_constant(ADD, self, ONE_OF(-1, 1, -4, 2)), constant(type, 0), last);
    case 4: return with_constant(ONE_OF(DIVIDE, REMAINDER), self, ONE_OF(2, 4, 8, 16));
    default: return chance(25) ? last : binary(REMAINDER, convert(uint_type, position(type, level)), count);
    }
}

struct node *neighbour(const struct source *source, enum level level)
{
    const struct scope *scope = &generator.scope;
    struct node *owner = other_member(use(scope->member), use(scope->member_count), level);
    return field_of(source, slot_of(source, owner, small_index(generator.plans[source->object].slots, level)), level);
}

static struct node *private_element(const struct source *source, enum level level)
{
    const struct object *object = &program.objects[source->object];
    if (has(VECTORS) && is_scalar_array(source) && object->length >= 4 && chance(20))
        return packed(source, ONE_OF(2, 3, 4), small_index(object->length - 3, level), constant(int_type, 0));
    if (has(NARROW_TYPES) && is_scalar_array(source) && !is_real(object->fields[0].type.scalar) && chance(10))
        return byte_of(source, small_index(object->length * object->stride, level));
    return field_of(source, small_index(object->length, level), level);
}

static struct node *input_element(const struct source *source, enum level level)
{
    const struct object *object = &program.objects[source->object];
    if (!object->is_argument)
        return field_of(source, small_index(object->length, level), level);
    struct node *index = position(index_type(), level);
    if (has(VECTORS) && is_scalar_array(source) && chance(25))
        return chance(50) ? packed(source, ONE_OF(2, 3, 4, 4, 8), nullptr, index)
                          : packed(source, ONE_OF(2, 3, 4), index, constant(int_type, below(2)));
    if (has(NARROW_TYPES) && is_scalar_array(source) && chance(5))
        return byte_of(source, index);
    struct node *load = field_of(source, index, level);
    if (chance(85))
        return load;
    struct node *inside = binary(LESS, clone(index), role(ONE_OF(ROW_PITCH, TOTAL)));
    inside = make(E_AND, int_type, with_constant(GREATER_EQUAL, clone(index), 0), inside, nullptr);
    return make(E_CHOICE, load->type, inside, load, constant(load->type, 0));
}

static struct node *cursor_element(void)
{
    const struct scope *scope = &generator.scope;
    return load_at(use(scope->cursors[below(scope->cursor_count)]), constant(int_type, 0));
}

struct node *any_load(enum level level)
{
    const struct source *source;
    if ((source = pick_source(OWNED, LOCAL)) && generator.plans[source->object].is_shared && chance(60))
        return neighbour(source, level);
    if (level == VARYING && generator.scope.cursor_count && chance(15))
        return cursor_element();
    if (level == VARYING && (source = pick_source(SCRATCH, PRIVATE)) && chance(40))
        return private_element(source, level);
    if (level == VARYING && (source = pick_source(OWNED, NO_SPACE)) && chance(has(ALIASES) ? 50 : 20))
        return own_element(source);
    return (source = pick_source(INPUT, NO_SPACE)) ? input_element(source, level) : nullptr;
}

static bool is_writable(const struct source *source)
{
    return source && program.objects[source->object].qualifier != CONST && !generator.plans[source->object].is_shared;
}

struct node *any_writable(void)
{
    const struct source *source = pick_source(SCRATCH, PRIVATE);
    if (generator.scope.cursor_count && chance(20))
        return cursor_element();
    if (source && chance(50))
        return private_element(source, VARYING);
    return is_writable(source = pick_source(OWNED, NO_SPACE)) ? own_element(source) : nullptr;
}

struct node *own_pointer(struct type type)
{
    const struct source *source = nullptr;
    for (int i = 0, seen = 0; i < generator.scope.source_count; i++) {
        const struct source *candidate = &generator.scope.sources[i];
        const struct object *object = &program.objects[candidate->object];
        enum usage usage = generator.plans[candidate->object].usage;
        if ((usage == OWNED || usage == SCRATCH) && is_writable(candidate) && !object->is_struct &&
            same_type(in_space(object->fields[0].type, type.space), type) &&
            (type.space == GENERIC || type.space == object->space) && !below(++seen))
            source = candidate;
    }
    if (!source)
        return nullptr;
    const struct object *object = &program.objects[source->object];
    struct node *base = base_of(source);
    struct node *index =
        object->space == PRIVATE
            ? small_index(object->length, VARYING)
            : slot_of(source, owner_in(source), small_index(generator.plans[source->object].slots, VARYING));
    return convert(type, make(E_OFFSET, base->type, base, index, nullptr));
}
