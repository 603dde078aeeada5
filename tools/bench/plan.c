#include "plan.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

static struct plan plan;

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        err(1, "%s", plan.name);
    return memory;
}

static void *add_buffer(enum element element, size_t count, size_t element_size)
{
    if (plan.buffer_count == MAX_BUFFERS || plan.launch_count)
        errx(1, "%s makes too many buffers, or one after a launch", plan.name);
    struct buffer *buffer = &plan.buffers[plan.buffer_count++];
    *buffer = (struct buffer){.element = element, .count = count, .size = count * element_size};
    return buffer->answer = allocate(buffer->size);
}

static struct buffer *buffer_at(const void *array)
{
    for (int i = 0; i < plan.buffer_count; i++)
        if (plan.buffers[i].answer == array)
            return &plan.buffers[i];
    errx(1, "%s names a buffer that it did not make", plan.name);
}

float *floats(size_t count)
{
    return add_buffer(FLOAT, count, sizeof(float));
}

double *doubles(size_t count)
{
    return add_buffer(DOUBLE, count, sizeof(double));
}

int32_t *ints(size_t count)
{
    return add_buffer(INT, count, sizeof(int32_t));
}

uint8_t *bytes(size_t count)
{
    return add_buffer(BYTE, count, 1);
}

int random_below(int limit)
{
    return (int)(drand48() * limit);
}

float *random_floats(size_t count, float low, float high)
{
    float *array = floats(count);
    for (size_t i = 0; i < count; i++)
        array[i] = low + (high - low) * (float)drand48();
    return array;
}

int32_t *random_ints(size_t count, int limit)
{
    int32_t *array = ints(count);
    for (size_t i = 0; i < count; i++)
        array[i] = random_below(limit);
    return array;
}

uint8_t *random_bytes(size_t count)
{
    uint8_t *array = bytes(count);
    for (size_t i = 0; i < count; i++)
        array[i] = random_below(256);
    return array;
}

void as_image(const float *pixels, size_t width, size_t height)
{
    buffer_at(pixels)->image_width = width;
    buffer_at(pixels)->image_height = height;
}

void launch(const char *kernel, struct range global, struct range local, const char *types, ...)
{
    if (plan.launch_count == MAX_LAUNCHES || strlen(types) > MAX_ARGUMENTS)
        errx(1, "%s has too many launches or arguments", plan.name);
    for (struct buffer *buffer = plan.buffers; buffer < plan.buffers + plan.buffer_count; buffer++)
        if (!buffer->initial)
            buffer->initial = memcpy(allocate(buffer->size), buffer->answer, buffer->size);

    struct launch *made = &plan.launches[plan.launch_count++];
    *made = (struct launch){.kernel = kernel, .types = types, .global = global, .local = local};
    for (; made->dimensions < 3 && global.size[made->dimensions]; made->dimensions++) {
        size_t *size = &made->global.size[made->dimensions], group = local.size[made->dimensions];
        if (group)
            *size = (*size + group - 1) / group * group;
    }
    va_list list;
    va_start(list, types);
    for (union argument *argument = made->arguments; *types; types++, argument++) {
        switch (*types) {
        case 'b': argument->integer = (int32_t)(buffer_at(va_arg(list, void *)) - plan.buffers); break;
        case 'f': argument->single = (float)va_arg(list, double); break;
        case 'd': argument->real = va_arg(list, double); break;
        default: argument->integer = va_arg(list, int);
        }
    }
    va_end(list);
}

void restore(const void *buffer)
{
    buffer_at(buffer)->is_restored = true;
}

void expect(const void *buffer, double tolerance)
{
    restore(buffer);
    buffer_at(buffer)->is_checked = true;
    buffer_at(buffer)->tolerance = tolerance;
}

const struct plan *make_plan(const struct workload *workload, int size)
{
    for (int i = 0; i < plan.buffer_count; i++) {
        free(plan.buffers[i].initial);
        free(plan.buffers[i].answer);
    }
    plan.name = workload->name;
    plan.buffer_count = plan.launch_count = 0;
    srand48(size);
    workload->describe(size);
    return &plan;
}

double element_value(const struct buffer *buffer, const void *array, size_t index)
{
    switch (buffer->element) {
    case BYTE: return ((const uint8_t *)array)[index];
    case INT: return ((const int32_t *)array)[index];
    case FLOAT: return ((const float *)array)[index];
    default: return ((const double *)array)[index];
    }
}

size_t find_wrong_element(const struct buffer *buffer, const void *found)
{
    double total = 0;
    for (size_t i = 0; i < buffer->count; i++)
        total += fabs(element_value(buffer, buffer->answer, i));
    double mean = total / (double)buffer->count;
    for (size_t i = 0; i < buffer->count; i++) {
        double answer = element_value(buffer, buffer->answer, i);
        double allowed = buffer->tolerance * (buffer->element >= FLOAT ? fabs(answer) + mean : 1);
        if (!(fabs(element_value(buffer, found, i) - answer) <= allowed))
            return i;
    }
    return buffer->count;
}
