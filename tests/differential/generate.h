/* The seeded generator of programs. */
#pragma once

#include "tree.h"

/* Each program uses a random subset, since a feature that is always there hides the paths taken without it. */
#define FEATURES(X)                                                                                                   \
    X(BRANCHES, "branches", 80)                                                                                       \
    X(LOOPS, "loops", 70)                                                                                             \
    X(JUMPS, "jumps", 50) X(GOTOS, "gotos", 20) X(SWITCHES, "switches", 25) X(CALLS, "calls", 25)                     \
        X(TRAPS, "traps", 10) X(LOCAL_IDS, "local-ids", 35) X(BARRIERS, "barriers", 40)                               \
            X(EARLY_EXITS, "early-exits", 10) X(COLLECTIVES, "collectives", 10) X(SUB_GROUPS, "sub-groups", 15)       \
                X(ATOMICS, "atomics", 25) X(PRIVATE_ARRAYS, "private-arrays", 35) X(STRUCTS, "structs", 25)           \
                    X(POINTERS, "pointers", 25) X(VECTORS, "vectors", 35) X(REALS, "reals", 50)                       \
                        X(NARROW_TYPES, "narrow-types", 40) X(WIDE_TYPES, "wide-types", 40)                           \
                            X(DIVISION, "division", 40) X(BUILT_INS, "built-ins", 40) X(INEXACT, "inexact", 10)       \
                                X(OFFSETS, "offsets", 30) X(NON_UNIFORM, "non-uniform", 30) X(ALIASES, "aliases", 25) \
                                    X(GUARD_PAGES, "guard-pages", 85) X(HUGE_BUFFERS, "huge-buffers", 15)

enum feature {
#define ENUMERATE(feature, name, percent) feature,
    FEATURES(ENUMERATE) FEATURE_COUNT
};

struct generator_options {
    uint32_t excluded;                 /* A bit for each feature. */
    unsigned default_sub_group_size;   /* The device's. */
    uint32_t required_sub_group_sizes; /* The sum of those that a kernel may ask for. */
    bool has_exact_division;
};

/* Replaces the program with a valid one. */
void generate_program(uint64_t seed, const struct generator_options *options);
