/* The seeded generator of programs. */
#pragma once

#include "tree.h"

/* Each program uses a random subset, since a feature that is always there hides the paths taken without it. */
enum feature {
    BRANCHES,
    LOOPS,
    JUMPS,
    GOTOS,
    SWITCHES,
    CALLS,
    TRAPS,
    LOCAL_IDS,
    BARRIERS,
    EARLY_EXITS,
    COLLECTIVES,
    SUB_GROUPS,
    ATOMICS,
    PRIVATE_ARRAYS,
    STRUCTS,
    POINTERS,
    VECTORS,
    REALS,
    NARROW_TYPES,
    WIDE_TYPES,
    DIVISION,
    BUILT_INS,
    INEXACT,
    OFFSETS,
    NON_UNIFORM,
    ALIASES,
    GUARD_PAGES,
    HUGE_BUFFERS,
    FLAT_IDS,    /* One dimension, which the kernel splits into three by division. */
    SPELLED_IDS, /* Groups serve only to work out the global id. */
    ELEMENTWISE, /* Nearly all data has one vector type, whose components seldom meet. */
    PIXELS,      /* Inputs are bytes. */
    WINDOWS,     /* Work-items read what their neighbours do. */
    TRANSPOSES,  /* Some arrays are in the order of rows and some in that of columns. */
    CONTRACTIONS,
    SCATTERED_SUMS, /* Global atomics whose results nothing reads. */
    FEATURE_COUNT,
};

static inline uint64_t bit_of(enum feature feature)
{
    return UINT64_C(1) << feature;
}

extern const struct feature_info {
    const char *name;
    int percent; /* Of programs. */
} features[FEATURE_COUNT];

struct generator_options {
    uint64_t included, excluded;       /* A bit for each feature. */
    unsigned default_sub_group_size;   /* The device's. */
    uint32_t required_sub_group_sizes; /* The sum of those that a kernel may ask for. */
    bool has_exact_division;
};

/* Replaces the program with a valid one. */
void generate_program(uint64_t seed, const struct generator_options *options);
