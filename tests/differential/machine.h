/* The state that the parts of the reference interpreter share. */
#pragma once

#include "arithmetic.h"
#include "reference.h"

/* All in bytes from the start of the object. Valid accesses lie in [begin, end). */
struct pointer {
    int64_t object, offset, begin, end;
};

union value {
    uint64_t lane[MAX_WIDTH];
    struct pointer pointer;
};

struct item {
    unsigned number; /* The linear local id. */
    size_t local_id[3];
    struct node *at; /* The next statement, or null once the kernel has returned. */
    bool waiting;
    int function;
    struct node *call_sites[MAX_FUNCTIONS];
    int callers[MAX_FUNCTIONS];
    unsigned steps;
    uint64_t *variables;  /* At machine.variable_offsets: whether it has a value, then the value. */
    uint64_t *iterations; /* By loop number. */
    uint8_t *private_bytes, *private_written;
    uint64_t offered, lane; /* The operands of the collective that it waits at. */
};

struct machine {
    const struct launch *launch;
    size_t enqueued_size[3], local_size[3], group_id[3];
    unsigned group_number, group_size;
    unsigned local_epoch, global_epoch; /* Advanced by each barrier that orders that memory. */
    size_t variable_offsets[MAX_VARIABLES];
    uint64_t work;
    struct item *item; /* The one that is running. */
};

extern struct machine machine;

/* interpret.c */
[[noreturn]] void raise_fault(struct fault fault);
[[noreturn]] void fail(enum fault_kind kind, struct node *node);

/* evaluate.c */
void evaluate(struct node *node, union value *result);
uint64_t evaluate_scalar(struct node *node);
void set_variable(struct item *item, int variable, const union value *value);
void get_variable(struct node *node, union value *value);
void refuse_nan(struct node *node, const union value *value);

/* memory.c */
enum use { READ = 1, WRITE = 2, FIRST_ATOMIC_USE = 4 };

/* Returns the private bytes that each work-item needs. */
size_t start_memory(void);
void start_local_memory(void);
void start_private_memory(int function);
/* Moves a pointer by `index` steps of `stride` bytes and checks that `size` bytes are there. */
struct pointer advance_pointer(struct node *node, struct pointer pointer, int64_t index, size_t stride, size_t size);
void load(struct node *node, struct pointer pointer, struct type type, unsigned use, union value *value);
void store(struct node *node, struct pointer pointer, struct type type, unsigned use, const union value *value);
void copy_private(struct pointer to, struct pointer from, size_t size);
/* The place that an E_LOAD, S_STORE, S_ATOMIC or S_INEXACT names. */
struct pointer locate(struct node *node, struct type type);
