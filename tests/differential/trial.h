/* A trial is all that is needed to test a runtime: source, launches, and each buffer before and after. It is made
 * from the program or read from a file, so a saved failure outlives changes to the generator. */
#pragma once

#include "tree.h"

enum { MAX_ARGUMENTS = MAX_OBJECTS + MAX_SCALAR_ARGUMENTS, MAX_NAME = 32 };

struct memory {
    char name[MAX_NAME];
    enum placement placement;
    size_t size, unit; /* The unit is the size of the numbers in it. */
    uint8_t *before;
    uint8_t *after; /* Null if the exact result is not specified. */
};

enum argument_kind { VALUE_ARGUMENT, LOCAL_ARGUMENT, BUFFER_ARGUMENT };

struct argument {
    char name[MAX_NAME];
    enum argument_kind kind;
    size_t size;
    uint8_t *value;
    size_t memory, offset;
};

struct trial_launch {
    struct range range;
    size_t memory_count, argument_count;
    struct memory memories[MAX_OBJECTS];
    struct argument arguments[MAX_ARGUMENTS];
};

struct trial {
    char *source;
    bool exact_division;
    size_t sub_group_size; /* That the results assume, or 0. */
    size_t launch_count;
    struct trial_launch launches[MAX_LAUNCHES];
};

/* Fails, leaving nothing to free, if the program is not valid. */
bool make_trial(struct trial *trial);
void free_trial(struct trial *trial);
/* The file is the kernel's source followed by comments, so a compiler can read it too. */
void write_trial(const struct trial *trial, FILE *file);
void read_trial(struct trial *trial, const char *path);
