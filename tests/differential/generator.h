/* What the parts of the generator share. All of it is only a bias towards valid programs: repair has the last word. */
#pragma once

#include "arithmetic.h"
#include "generate.h"

/* How much a value may differ within a group. */
enum level { FORBIDDEN = -1, UNIFORM, PER_ROW, VARYING };

/* The kernel's scalar arguments. */
enum role {
    WIDTH,
    HEIGHT,
    ROW_PITCH,
    TOTAL,
    TRIPS,
    RADIUS,
    STRIDE,
    DIVISOR,
    ANYTHING,
    FACTOR,
    COLUMNS,
    ROWS,
    ROLE_COUNT
};

enum usage {
    INPUT,    /* Read anywhere. */
    OWNED,    /* Each work-item has its own slots, which others may read between barriers. */
    COUNTERS, /* Changed by one kind of atomic. */
    SCRATCH,  /* Private. */
    SHIFTED,  /* Written by all but the first few work-items, whose slots would lie before its start. */
    APPROXIMATE,
};

/* Ways to give each work-item slots of its own. */
enum layout { PLANAR, INTERLEAVED, REVERSED, XORED, ROTATED, SCATTERED, TRANSPOSED, WRAPPED };

struct plan {
    enum usage usage;
    enum layout layout;
    unsigned pitch, slots, key;
    bool is_shared; /* Between the barriers of an exchange: all read it and none writes. */
    enum operation atomic;
    bool has_checksum;
};

/* A way to reach an object: by name, or through a parameter. */
struct source {
    int object, variable;
};

struct variable_plan {
    enum level level;
    bool is_data;   /* Expressions may use it. */
    bool is_target; /* Statements may assign it. */
};

enum { MAX_NESTING = 5, MAX_CURSORS = 3 };

/* Copied on entry to a nested statement and restored on leaving it. */
struct nesting {
    int depth;
    enum level control;
    enum level break_level, continue_level; /* How divergent a jump may be. */
    bool can_synchronise, in_synchronised_loop;
    int counters[MAX_NESTING + 1], counter_count;
    struct node *label;
    enum level label_level;
    int stream; /* The counter of the grid-stride loop around, or NONE. */
};

struct scope {
    int function;
    int ids[3], local_ids[3];
    int parts[3];             /* Of a flat id. */
    int item, item_count;     /* Tells the work-items of the range apart. */
    int member, member_count; /* The same for those of a group. */
    int roles[ROLE_COUNT];
    struct source sources[MAX_OBJECTS];
    int source_count;
    int cursors[MAX_CURSORS], cursor_count; /* Pointers to memory that the work-item owns. */
    bool some_have_returned;
    struct nesting nesting;
};

struct generator {
    uint64_t random;
    uint64_t features;
    int budget; /* Statements left. */
    unsigned dimensions;
    size_t max_item, max_group; /* Bounds on scope.item and scope.member. */
    bool has_local_size, has_offset, has_huge_offset;
    struct type vector;            /* For ELEMENTWISE. */
    size_t plane[MAX_LAUNCHES][2]; /* The columns and rows of a flat range. */
    struct plan plans[MAX_OBJECTS];
    struct variable_plan variables[MAX_VARIABLES];
    struct scope scope;
};

extern struct generator generator;

static inline uint64_t random_bits(void)
{
    return mix(generator.random += 0x9e3779b97f4a7c15);
}

static inline int below(size_t limit)
{
    return (int)(random_bits() % limit);
}

static inline bool chance(int percent)
{
    return below(100) < percent;
}

static inline bool has(enum feature feature)
{
    return generator.features >> feature & 1;
}

#define ONE_OF(...) ((const int64_t[]){__VA_ARGS__}[below(COUNT(((const int64_t[]){__VA_ARGS__})))])

static const struct type int_type = {INT, 1, NO_SPACE}, uint_type = {UINT, 1, NO_SPACE}, no_type = {INT, 1, NO_SPACE};

/* generate_launches.c */
void generate_ranges(void);
void generate_scalar_arguments(void);
void generate_objects(void);

/* generate_expression.c */
struct type any_integer_type(void);
struct type any_type(void);
struct type index_type(void);
enum level any_level(void);
int add_variable(const char *name, struct type type, enum level level);
struct node *use(int variable);
struct node *builtin_id(enum id id, unsigned dimension);
struct node *role(enum role role);
struct node *reshaped(struct type type, struct node *value);
struct node *position(struct type type, enum level level);
struct node *guard(enum level level);
struct node *condition(enum level level, int depth);
struct node *expression(struct type type, enum level level, int depth);

/* generate_access.c */
/* With NO_SPACE, from any space. */
const struct source *pick_source(enum usage usage, enum space space);
int add_object(enum space space, enum usage usage, bool is_argument);
void add_private_arrays(void);
struct node *base_of(const struct source *source);
struct node *bounded(struct node *index, unsigned length);
struct node *slot_of(const struct source *source, struct node *owner, struct node *slot);
/* A load of the element, or of some field of it. as_store turns it round. */
struct node *element(const struct source *source, struct node *index);
struct node *as_store(struct node *load, struct node *value);
struct node *own_element(const struct source *source);
struct node *neighbour(const struct source *source, enum level level);
/* These return null if the scope has nothing suitable. */
struct node *any_load(enum level level);
struct node *any_writable(void);
struct node *own_pointer(struct type type);

/* generate_statement.c */
struct node *sequence(struct node *const *statements, size_t count);
#define SEQUENCE(...) sequence((struct node *[]){__VA_ARGS__}, COUNT(((struct node *[]){__VA_ARGS__})))
void append(struct node *block, struct node *statement);
struct node *assignment(int variable, struct node *value);
struct node *when(struct node *test, struct node *then);
struct node *counted_loop(int counter, struct node *first, struct node *test, struct node *next, struct node *body);
int pick_target(enum level level);
/* Mixes the value into some variable. */
struct node *accumulate(struct node *value);
/* Statements, one level deeper and under a condition of that level. */
struct node *nested(enum level level, int most);
struct node *statements(int most);

/* generate_cooperation.c */
struct node *initialise_local_memory(void);
struct node *synchronisation(void);
struct node *count_in(const struct source *source);
struct node *atomic_update(void);
struct node *collective(void);

/* generate_idioms.c */
/* As in imaging: ints made from bytes, which may or may not fit in 16 bits. */
struct node *pixel_arithmetic(enum level level, int depth);
struct node *filter_pixels(void);
/* The index times a float, as in resizing. */
struct node *rescaled(struct node *index);
struct node *resample(void);
/* A loop whose two bounds both follow the id. */
struct node *sliding_window(void);
struct node *read_transposed(void);
/* Sums of products, as in a convolution: work-items along one dimension share one operand, and the rest the other. */
struct node *contraction(void);
/* Of two arrays of vectors, which are added component by component until the end. */
struct node *dot_product(void);
struct node *scattered_sums(void);

/* generate_function.c */
/* A uint that depends on all of the value's bits. */
struct node *digest(struct node *value);
struct node *function_call(void);
struct node *function_exit(void);
