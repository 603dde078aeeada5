/* The generated program as a tree, with the launches to run it on. There is one program at a time, and all its
 * pointers point into itself, so copying the struct out and back undoes any edit. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_NODES = 1 << 15,
    MAX_VARIABLES = 512,
    MAX_OBJECTS = 40,
    MAX_FUNCTIONS = 4,
    MAX_FIELDS = 4,
    MAX_LAUNCHES = 4,
    MAX_SCALAR_ARGUMENTS = 12, /* They are the program's first variables. */
    MAX_CHILDREN = 4,
    MAX_WIDTH = 16,
    NONE = -1,
};

enum scalar { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE };
enum space { NO_SPACE, PRIVATE, LOCAL, GLOBAL, CONSTANT, GENERIC };

/* With a space, a pointer to the scalar or vector. */
struct type {
    uint8_t scalar, width, space;
};

/* Each comment lists the children, then the other fields in use. */
enum kind {
    E_CONSTANT,  /* value, in every component */
    E_VARIABLE,  /* ref */
    E_ID,        /* op, value = dimension */
    E_OPERATION, /* operands; op, flag = signed arithmetic is done unsigned */
    E_CONVERT,   /* operand; flag = saturate */
    E_BITCAST,   /* operand */
    E_CHOICE,    /* condition, then, else */
    E_AND,       /* left, right */
    E_OR,        /* left, right */
    E_SWIZZLE,   /* vector; value = one nibble per component */
    E_VECTOR,    /* parts */
    E_ADDRESS,   /* element, for an array of structs; ref = object, op = field */
    E_OFFSET,    /* pointer, index */
    E_LOAD,      /* pointer, index; op = enum access */
    S_EMPTY,
    S_BLOCK,   /* statements */
    S_ASSIGN,  /* value; ref, flag = only component `value` */
    S_STORE,   /* pointer, index, value; op = enum access */
    S_COPY,    /* to, from; ref = array of structs */
    S_ATOMIC,  /* pointer, index, operand; op, value = enum atomic_style, ref = result, flag = keeps a checksum */
    S_INEXACT, /* pointer, index, x, y; op = formula */
    S_IF,      /* condition, then, else */
    S_SWITCH,  /* selector, statements */
    S_CASE,    /* value, flag = default */
    S_LOOP,    /* condition, statements, step; flag = tested at the end */
    S_BREAK,
    S_CONTINUE,
    S_LABEL,
    S_GOTO,       /* target */
    S_RETURN,     /* value, in a callee */
    S_CALL,       /* list of arguments; op = function, ref = result */
    S_BARRIER,    /* op = enum fence */
    S_COLLECTIVE, /* operand, lane; op, ref = result, flag = of the sub-group */
    S_TRAP,       /* Never reached. flag = as __builtin_unreachable */
};

enum id {
    GLOBAL_ID,
    GLOBAL_SIZE,
    GLOBAL_OFFSET,
    GLOBAL_LINEAR_ID,
    WORK_DIM,
    /* These need a local size. */
    LOCAL_ID,
    LOCAL_SIZE,
    ENQUEUED_LOCAL_SIZE,
    GROUP_ID,
    GROUP_COUNT,
    LOCAL_LINEAR_ID,
    SUB_GROUP_ID,
    SUB_GROUP_LOCAL_ID,
    SUB_GROUP_SIZE,
    SUB_GROUP_COUNT,
};

enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    NEGATE,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    BIT_NOT,
    MIN,
    MAX,
    CLAMP,
    ABS,
    MUL_HI,
    MUL24,
    ROTATE,
    POPCOUNT,
    CLZ,
    ADD_SAT,
    SUB_SAT,
    HADD,
    BITSELECT,
    FMIN,
    FMAX,
    FABS,
    FLOOR,
    CEIL,
    TRUNC,
    RINT,
    FMA,
    SQRT,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
    EQUAL,
    NOT_EQUAL,
    SELECT,
    SHUFFLE,
    ANY,
    ALL,
};

enum access { ELEMENT, VECTOR, BYTE };
enum fence { FENCE_LOCAL = 1, FENCE_GLOBAL = 2 };
enum atomic_style { ATOMIC_LEGACY, ATOMIC_C11, ATOMIC_EXCHANGE_LOOP };
enum { INEXACT_FORMULAS = 12 };

enum collective {
    REDUCE_ADD,
    REDUCE_MIN,
    REDUCE_MAX,
    INCLUSIVE_ADD,
    INCLUSIVE_MIN,
    INCLUSIVE_MAX,
    EXCLUSIVE_ADD,
    EXCLUSIVE_MIN,
    EXCLUSIVE_MAX,
    VOTE_ANY,
    VOTE_ALL,
    BROADCAST,
    LANE_SHUFFLE,
    LANE_SHUFFLE_XOR,
    BALLOT,
};

struct node {
    uint8_t kind, op;
    bool flag;
    uint8_t repairs;
    struct type type;
    int ref;
    uint64_t value;
    uint64_t last_result; /* The first component that the reference last computed here. */
    struct node *child[MAX_CHILDREN];
    struct node *next; /* In a list of statements or arguments. */
    struct node *target;
    /* Set by link_program. */
    struct node *parent;
    bool linked;
    int loop_number;
};

struct variable {
    struct type type;
    int function;
    bool is_parameter, is_restricted;
    const char *name;
    bool used, read; /* Set by link_program. */
};

enum pattern { SMALL_VALUES, ANY_VALUES, ONE_VALUE, RAMP, BROKEN_RAMP, RUNS };
enum qualifier { UNQUALIFIED, CONST, VOLATILE, RESTRICT };

struct field {
    struct type type;
    unsigned length; /* 0: not an array. */
    unsigned offset;
};

/* An array of scalars, vectors, structs or unions. */
struct object {
    enum space space;
    int function;
    unsigned length; /* Of a buffer, the most that may be used: its real size is what the launch touches. */
    unsigned field_count, stride;
    struct field fields[MAX_FIELDS];
    bool is_struct, is_union;
    bool is_argument;     /* A private one is a struct passed by value. */
    bool has_initialiser; /* A private or program-scope one. */
    bool is_inexact;      /* Written by S_INEXACT alone, so only compared between variants. */
    enum qualifier qualifier;
    enum pattern pattern;
    bool used; /* Set by link_program. */
};

struct function {
    struct node *body;
    struct type result;
    bool never_inline;
    bool used; /* Set by link_program. */
};

/* A huge buffer is past 2 GiB, though only its start is mapped. */
enum placement { RUNTIME_MEMORY, BEFORE_GUARD_PAGE, AFTER_GUARD_PAGE, IN_HUGE_BUFFER };

/* Where a buffer argument lives: in the memory of object `owner`, itself unless it is an alias. */
struct binding {
    int owner;
    size_t offset;
    enum placement placement;
};

struct range {
    unsigned dimensions;
    size_t offset[3], global[3];
    size_t local[3]; /* All 0: left to the runtime. */
};

struct launch {
    struct range range;
    uint64_t data_seed;
    uint64_t scalars[MAX_SCALAR_ARGUMENTS];
    struct binding bindings[MAX_OBJECTS];
};

struct program {
    int node_count, variable_count, object_count, function_count, launch_count;
    int loop_count;          /* Set by link_program. */
    unsigned sub_group_size; /* 0 if sub-groups are not used. */
    bool requires_sub_group_size, requires_local_size;
    bool exact_division;                      /* Built with -cl-fp32-correctly-rounded-divide-sqrt. */
    bool may_leave_barriers;                  /* Barriers do not wait for work-items that have returned, as on GPUs. */
    struct function functions[MAX_FUNCTIONS]; /* The kernel is first. */
    struct variable variables[MAX_VARIABLES];
    struct object objects[MAX_OBJECTS];
    struct launch launches[MAX_LAUNCHES];
    struct node nodes[MAX_NODES];
};

extern struct program program;

struct operation_info {
    const char *name;
    unsigned arity;
};

extern const struct operation_info operations[];

static inline struct type vector_of(enum scalar scalar, unsigned width)
{
    return (struct type){scalar, width, NO_SPACE};
}

static inline struct type scalar_of(enum scalar scalar)
{
    return vector_of(scalar, 1);
}

static inline struct type in_space(struct type type, enum space space)
{
    return (struct type){type.scalar, type.width, space};
}

static inline bool same_type(struct type a, struct type b)
{
    return a.scalar == b.scalar && a.width == b.width && a.space == b.space;
}

static inline bool is_real(enum scalar scalar)
{
    return scalar >= FLOAT;
}

static inline bool is_signed(enum scalar scalar)
{
    return !is_real(scalar) && scalar % 2 == 0;
}

static inline unsigned scalar_size(enum scalar scalar)
{
    return is_real(scalar) ? 4u << (scalar - FLOAT) : 1u << (scalar / 2);
}

static inline enum scalar signed_like(enum scalar scalar)
{
    return 2 * __builtin_ctz(scalar_size(scalar));
}

static inline enum scalar unsigned_like(enum scalar scalar)
{
    return signed_like(scalar) + 1;
}

static inline unsigned type_size(struct type type)
{
    return scalar_size(type.scalar) * (type.width == 3 ? 4 : type.width);
}

static inline bool is_comparison(enum operation op)
{
    return op >= LESS && op <= NOT_EQUAL;
}

static inline bool is_statement(const struct node *node)
{
    return node->kind >= S_EMPTY;
}

static inline bool is_buffer(const struct object *object)
{
    return object->is_argument && (object->space == GLOBAL || object->space == CONSTANT);
}

static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t volume(const size_t sizes[3])
{
    return sizes[0] * sizes[1] * sizes[2];
}

static inline uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* tree.c */
struct node *make(enum kind kind, struct type type, struct node *a, struct node *b, struct node *c);
struct node *constant(struct type type, int64_t number);
struct node *convert(struct type type, struct node *operand);
/* Converts the later operands to the type of the first. */
struct node *operate(enum operation op, struct node *a, struct node *b, struct node *c);
struct node *binary(enum operation op, struct node *a, struct node *b);
struct node *with_constant(enum operation op, struct node *a, int64_t number);
struct node *clone(const struct node *expression);
/* Puts a copy of `by` in the place of `node`. */
void replace(struct node *node, const struct node *by);
/* Empties a statement, or makes an expression constant. Fails on pointers. */
bool erase(struct node *node);
/* Sets parents and marks what is used. Fails if the program would not compile. */
bool link_program(void);
void drop_dead_assignments(void);
/* The loop, or with `or_switch` the loop or switch, that most closely holds the node. */
struct node *enclosing_loop(const struct node *node, bool or_switch);

/* print.c */
void print_program(FILE *file);
