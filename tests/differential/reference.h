/* The reference: an interpreter of the tree that also proves each launch free of races and undefined behaviour.
 * That lets the generator and the shrinker be careless: whatever they get wrong is found here. */
#pragma once

#include "tree.h"

enum fault_kind {
    NO_FAULT,
    UNDEFINED_RESULT,
    EXPOSED_NAN, /* The bits of a NaN may vary. */
    OUT_OF_BOUNDS,
    UNINITIALISED,
    RACE,
    DIVERGENCE,
    TRAP_REACHED,
    TOO_SLOW,
};

struct fault {
    enum fault_kind kind;
    struct node *node;
    int object;    /* For faults of an access. */
    size_t length; /* For OUT_OF_BOUNDS: indices below this would have been valid. */
};

/* Runs a launch of the linked program. */
struct fault run_reference(const struct launch *launch);

/* The part of an owner's memory that the last launch used, as it left it. */
const uint8_t *final_contents(int owner, size_t *size);
/* Writes the first contents of `count` elements, starting at element `first`. */
void fill_elements(const struct object *object, uint64_t seed, uint8_t *bytes, size_t first, size_t count);
uint64_t contents_seed(const struct launch *launch, int object);

/* Edits the program until all its launches are valid. */
bool repair_program(void);
