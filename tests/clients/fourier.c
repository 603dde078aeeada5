/* Transforms a million points in batches of several lengths, and checks a sample against the definition. */
#include "fourier.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { POINTS = 1 << 20, SAMPLES_PER_TRANSFORM = 4 };

static float complex input[POINTS], output[POINTS];

static double complex coefficient(const float complex *signal, size_t length, size_t frequency)
{
    double complex sum = 0, phase = 1, turn = cexp(-2 * M_PI * I * (double)frequency / (double)length);
    for (size_t i = 0; i < length; i++, phase *= turn)
        sum += signal[i] * phase;
    return sum;
}

int main(void)
{
    OK(open_context(nullptr));
    cl_mem from = make_random_buffer((float *)input, 2 * POINTS), to = make_buffer(0, sizeof output, nullptr);
    bool is_all_right = true;
    static const size_t lengths[] = {1024, 1000, 2401, POINTS};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        size_t length = lengths[i], batch = POINTS / length;
        plan_transform(length, batch, &from, &to);
        double milliseconds = best_time(enqueue_transform);
        drop_transform();
        read_buffer(to, sizeof output, output);
        bool is_right = true;
        for (size_t point = 123; point < length * batch; point += length / SAMPLES_PER_TRANSFORM + 1) {
            size_t frequency = point % length;
            double complex expected = coefficient(input + point - frequency, length, frequency);
            is_right &= cabs(output[point] - expected) < 1e-3 * sqrt((double)length);
        }
        char name[32];
        snprintf(name, sizeof name, "length %zu", length);
        is_all_right &= report(name, milliseconds, is_right);
    }
    return !is_all_right;
}
