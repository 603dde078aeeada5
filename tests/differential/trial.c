#include "trial.h"

#include "arithmetic.h"
#include "reference.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const char data_marker[] = "\n// Launches. Contents are in hexadecimal, a byte at a time.\n";

static size_t add_memory(struct trial_launch *made, const struct launch *launch, int owner)
{
    const struct object *object = &program.objects[owner];
    struct memory *memory = &made->memories[made->memory_count];
    const uint8_t *after = final_contents(owner, &memory->size);
    snprintf(memory->name, sizeof memory->name, "%c_%d", object->space == GLOBAL ? 'G' : 'C', owner);
    memory->placement = launch->bindings[owner].placement;
    memory->unit = object->is_struct ? 1 : scalar_size(object->fields[0].type.scalar);
    memory->before = malloc(memory->size);
    fill_elements(object, contents_seed(launch, owner), memory->before, 0, memory->size / object->stride);
    if (!object->is_inexact)
        memory->after = memcpy(malloc(memory->size), after, memory->size);
    return made->memory_count++;
}

static void describe_launch(struct trial_launch *made, const struct launch *launch)
{
    size_t memory_numbers[MAX_OBJECTS] = {}; /* By owner, plus one. */
    made->range = launch->range;
    for (int i = 0; i < program.object_count; i++) {
        const struct object *object = &program.objects[i];
        if (!object->used || !object->is_argument)
            continue;
        struct argument *argument = &made->arguments[made->argument_count++];
        const struct binding *binding = &launch->bindings[i];
        snprintf(argument->name, sizeof argument->name, "%c_%d", " PLGC"[object->space], i);
        argument->size = (size_t)object->length * object->stride;
        if (object->space == LOCAL) {
            argument->kind = LOCAL_ARGUMENT;
        } else if (object->space == PRIVATE) {
            argument->value = malloc(argument->size);
            fill_elements(object, contents_seed(launch, i), argument->value, 0, 1);
        } else {
            if (!memory_numbers[binding->owner])
                memory_numbers[binding->owner] = 1 + add_memory(made, launch, binding->owner);
            argument->kind = BUFFER_ARGUMENT;
            argument->memory = memory_numbers[binding->owner] - 1;
            argument->offset = binding->offset;
        }
    }
    for (int i = 0; i < MAX_SCALAR_ARGUMENTS && program.variables[i].is_parameter; i++) {
        const struct variable *variable = &program.variables[i];
        if (!variable->used)
            continue;
        struct argument *argument = &made->arguments[made->argument_count++];
        snprintf(argument->name, sizeof argument->name, "%s%d", variable->name, i);
        argument->size = scalar_size(variable->type.scalar);
        argument->value = memcpy(malloc(argument->size), &launch->scalars[i], argument->size);
    }
}

bool make_trial(struct trial *trial)
{
    *trial = (struct trial){.exact_division = program.exact_division, .sub_group_size = program.sub_group_size};
    if (!link_program())
        return false;
    for (int i = 0; i < program.launch_count; i++) {
        if (run_reference(&program.launches[i]).kind != NO_FAULT) {
            free_trial(trial);
            return false;
        }
        describe_launch(&trial->launches[trial->launch_count++], &program.launches[i]);
    }
    size_t size;
    FILE *text = open_memstream(&trial->source, &size);
    print_program(text);
    fclose(text);
    return true;
}

void free_trial(struct trial *trial)
{
    for (struct trial_launch *launch = trial->launches; launch < trial->launches + trial->launch_count; launch++) {
        for (size_t i = 0; i < launch->memory_count; i++) {
            free(launch->memories[i].before);
            free(launch->memories[i].after);
        }
        for (size_t i = 0; i < launch->argument_count; i++)
            free(launch->arguments[i].value);
    }
    free(trial->source);
}

static void write_bytes(FILE *file, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fprintf(file, "%02x", bytes[i]);
    fputc('\n', file);
}

#define RANGE_FORMAT "// launch in %u dimensions, global %zu %zu %zu, local %zu %zu %zu, offset %zu %zu %zu\n"
#define THREE(prefix, array) prefix(array)[0], prefix(array)[1], prefix(array)[2]

/* The long lines come last, so that the head of the file tells a reader all that matters. */
void write_trial(const struct trial *trial, FILE *file)
{
    const struct trial_launch *end = trial->launches + trial->launch_count;
    fprintf(file, "%s%s// exact division %d, sub-group size %zu\n", trial->source, data_marker, trial->exact_division,
            trial->sub_group_size);
    for (const struct trial_launch *launch = trial->launches; launch < end; launch++) {
        const struct range *range = &launch->range;
        fprintf(file, RANGE_FORMAT, range->dimensions, THREE(, range->global), THREE(, range->local),
                THREE(, range->offset));
        for (const struct memory *memory = launch->memories; memory < launch->memories + launch->memory_count; memory++)
            fprintf(file, "//   memory %s of %zu bytes, unit %zu, placement %u\n", memory->name, memory->size,
                    memory->unit, memory->placement);
        for (const struct argument *argument = launch->arguments; argument < launch->arguments + launch->argument_count;
             argument++) {
            if (argument->kind == BUFFER_ARGUMENT) {
                fprintf(file, "//   buffer %s in memory %zu from byte %zu\n", argument->name, argument->memory,
                        argument->offset);
            } else if (argument->kind == LOCAL_ARGUMENT) {
                fprintf(file, "//   local %s of %zu bytes\n", argument->name, argument->size);
            } else {
                fprintf(file, "//   value %s of %zu bytes ", argument->name, argument->size);
                write_bytes(file, argument->value, argument->size);
            }
        }
    }
    for (size_t i = 0; i < trial->launch_count; i++) {
        for (size_t k = 0; k < trial->launches[i].memory_count; k++) {
            const struct memory *memory = &trial->launches[i].memories[k];
            for (int side = 0; side < (memory->after ? 2 : 1); side++) {
                fprintf(file, "// %s launch %zu, memory %zu ", side ? "after" : "before", i, k);
                write_bytes(file, side ? memory->after : memory->before, memory->size);
            }
        }
    }
}

/* The bytes are the line's last word. */
static uint8_t *read_bytes(const char *line, size_t size)
{
    const char *digits = strrchr(line, ' ') + 1;
    if (!size || strspn(digits, "0123456789abcdef") != 2 * size)
        errx(2, "a line of the trial does not end in %zu bytes: %.60s", size, line);
    uint8_t *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, nullptr, 16);
    return bytes;
}

// NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
static bool read_launch_line(struct trial_launch *launch, const char *line)
{
    if (launch->memory_count == MAX_OBJECTS || launch->argument_count == MAX_ARGUMENTS)
        return false;
    struct memory *memory = &launch->memories[launch->memory_count];
    struct argument *argument = &launch->arguments[launch->argument_count];
    if (sscanf(line, "// memory %31s of %zu bytes, unit %zu, placement %u", memory->name, &memory->size, &memory->unit,
               &memory->placement) == 4)
        return ++launch->memory_count;
    launch->argument_count++;
    if (sscanf(line, "// value %31s of %zu", argument->name, &argument->size) == 2)
        return (argument->value = read_bytes(line, argument->size));
    argument->kind = LOCAL_ARGUMENT;
    if (sscanf(line, "// local %31s of %zu", argument->name, &argument->size) == 2)
        return true;
    argument->kind = BUFFER_ARGUMENT;
    return sscanf(line, "// buffer %31s in memory %zu from byte %zu", argument->name, &argument->memory,
                  &argument->offset) == 3 &&
           argument->memory < launch->memory_count;
}

static bool read_line(struct trial *trial, const char *line)
{
    struct range range;
    char side[8];
    size_t launch, number;
    int exact_division;
    if (sscanf(line, "// exact division %d, sub-group size %zu", &exact_division, &trial->sub_group_size) == 2) {
        trial->exact_division = exact_division;
        return true;
    }
    if (sscanf(line, RANGE_FORMAT, &range.dimensions, THREE(&, range.global), THREE(&, range.local),
               THREE(&, range.offset)) == 10 &&
        trial->launch_count < MAX_LAUNCHES) {
        trial->launches[trial->launch_count++].range = range;
        return true;
    }
    if (sscanf(line, "// %7s launch %zu, memory %zu", side, &launch, &number) == 3 && launch < trial->launch_count &&
        number < trial->launches[launch].memory_count) {
        struct memory *memory = &trial->launches[launch].memories[number];
        *(strcmp(side, "after") == 0 ? &memory->after : &memory->before) = read_bytes(line, memory->size);
        return true;
    }
    return trial->launch_count && read_launch_line(&trial->launches[trial->launch_count - 1], line);
}
// NOLINTEND(bugprone-unchecked-string-to-number-conversion)

void read_trial(struct trial *trial, const char *path)
{
    *trial = (struct trial){};
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&trial->source, &capacity, 0, file) < 0)
        err(2, "cannot read %s", path);
    fclose(file);
    char *data = strstr(trial->source, data_marker), *rest;
    if (!data)
        errx(2, "%s is not a saved trial", path);
    *data = 0;
    for (char *line = strtok_r(data + strlen(data_marker), "\n", &rest); line; line = strtok_r(nullptr, "\n", &rest))
        if (!read_line(trial, line))
            errx(2, "%s: cannot understand: %.60s", path, line);
}
