/* A described workload, ready to be run on any runtime. */
#pragma once

#include "workload.h"

enum { MAX_BUFFERS = 16, MAX_ARGUMENTS = 12, MAX_LAUNCHES = 2048 };
enum element { BYTE, INT, FLOAT, DOUBLE };

struct buffer {
    enum element element;
    size_t count, size, image_width, image_height;
    void *initial, *answer;
    bool is_restored, is_checked;
    double tolerance;
};

struct launch {
    const char *kernel, *types;
    unsigned dimensions;
    struct range global, local;
    union argument {
        int32_t integer; /* Also the number of a buffer. */
        float single;
        double real;
    } arguments[MAX_ARGUMENTS];
};

struct plan {
    const char *name;
    int buffer_count, launch_count;
    struct buffer buffers[MAX_BUFFERS];
    struct launch launches[MAX_LAUNCHES];
};

/* Valid until the next call. */
const struct plan *make_plan(const struct workload *workload, int size);
/* Returns the index of the first wrong element, or the count. */
size_t find_wrong_element(const struct buffer *buffer, const void *found);
double element_value(const struct buffer *buffer, const void *array, size_t index);

/* Runs the plan in a new process on the runtime that `vendors` names, or with null on the loader's first. Returns the
 * best time in milliseconds, or NAN after saying what went wrong. */
double measure(const struct plan *plan, const char *vendors, bool on_gpu, double seconds);
