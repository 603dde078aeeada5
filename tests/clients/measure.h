/* What the clients written in C share. doc/applications.md says what a client does and prints. */
#pragma once

#include "support/fixture.h"

/* Fills `values` with numbers from -1 to 1, and returns a buffer that holds a copy. */
cl_mem make_random_buffer(float *values, size_t count);

/* Returns the shortest time, in milliseconds, that `enqueue` and the queue took. */
double best_time(void (*enqueue)(void));

/* Returns `is_right`. */
bool report(const char *name, double milliseconds, bool is_right);
