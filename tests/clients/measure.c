#include "measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

cl_mem make_random_buffer(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * drand48() - 1);
    return make_buffer(CL_MEM_COPY_HOST_PTR, count * sizeof *values, values);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double best_time(void (*enqueue)(void))
{
    const char *seconds = getenv("CLIENT_SECONDS");
    double best = INFINITY, end = 0;
    do {
        double start = now();
        enqueue();
        OK(clFinish(queue));
        best = fmin(best, now() - start);
        if (end == 0)
            end = now() + (seconds ? strtod(seconds, nullptr) : 0);
    } while (now() < end);
    return best * 1e3;
}

bool report(const char *name, double milliseconds, bool is_right)
{
    if (is_right)
        printf("%s\t%.4g\n", name, milliseconds);
    else
        printf("%s\twrong\n", name);
    fflush(stdout);
    return is_right;
}
