/* Running a kernel over an array of the test's. */
#pragma once

#include "fixture.h"

/* Passes a copy of `data` as the first argument, runs a one-dimensional range, and copies the result back. A
 * `local_size` of 0 leaves the choice to Weft. */
void launch_on(cl_kernel kernel, size_t global_size, size_t local_size, void *data, size_t size);

/* The same for the kernel named "test" in OpenCL C 3.0 source, which has no other argument. */
void run_source(const char *source, size_t global_size, size_t local_size, void *data, size_t size);

/* Turns its argument, OpenCL C without directives, into a string. */
#define SOURCE(...) #__VA_ARGS__
