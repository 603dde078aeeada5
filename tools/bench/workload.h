/* How a workload is described. Its function makes buffers and fills them, lists its launches, and then works out the
 * right answer in the same host arrays. Nothing here calls OpenCL, so one description serves every runtime.
 * The kernels are in kernels/NAME.cl. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct workload {
    const char *name;
    void (*describe)(int size);
    int sizes[2]; /* Small and large. */
};

/* Each list ends with an entry that has no name. */
extern const struct workload simulation_workloads[], graph_workloads[], algebra_workloads[], imaging_workloads[],
    inference_workloads[];

/* New buffers are zeroed. Their contents at the first call of launch are what the device starts from. */
float *floats(size_t count);
double *doubles(size_t count);
int32_t *ints(size_t count);
uint8_t *bytes(size_t count);
float *random_floats(size_t count, float low, float high);
int32_t *random_ints(size_t count, int limit);
uint8_t *random_bytes(size_t count);
/* Makes a buffer of floats an RGBA image. */
void as_image(const float *pixels, size_t width, size_t height);
int random_below(int limit);

struct range {
    size_t size[3];
};

#define RANGE(...) ((struct range){{__VA_ARGS__}})
#define ANY_LOCAL RANGE(0)

/* The global size is rounded up to whole groups. One letter for each argument: b a buffer, i an int, f a float,
 * d a double, l an int that counts bytes of local memory. */
void launch(const char *kernel, struct range global, struct range local, const char *types, ...);

/* The buffer now holds the right answer. A real may be off by `tolerance` times its own size plus the mean size, an
 * integer by `tolerance`. */
void expect(const void *buffer, double tolerance);
/* The kernels change the buffer, so it is put back before each run. `expect` implies this. */
void restore(const void *buffer);

#define FOR_INDEX(index, count) for (int index = 0; index < (count); index++)

static inline int min(int a, int b)
{
    return a < b ? a : b;
}

static inline int max(int a, int b)
{
    return a > b ? a : b;
}

/* The nearest index below `count`. */
static inline int inside(int index, int count)
{
    return min(max(index, 0), count - 1);
}
