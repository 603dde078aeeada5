#include "common/reflection.h"

#include "common/range.h"

#include <stdlib.h>
#include <string.h>

/* No item of a list is stored in fewer bytes. */
enum { SMALLEST_ITEM = 25 };

static const struct weft_kernel_info *find_among(const struct weft_program_info *program, uint32_t first,
                                                 uint32_t count, const char *name)
{
    for (uint32_t i = first; i < first + count; i++)
        if (strcmp(program->kernels[i].name, name) == 0)
            return &program->kernels[i];
    return nullptr;
}

const struct weft_kernel_info *weft_find_kernel(const struct weft_program_info *program, const char *name)
{
    return find_among(program, 0, program->kernel_count, name);
}

const struct weft_kernel_info *weft_find_internal_kernel(const struct weft_program_info *program, const char *name)
{
    return find_among(program, program->kernel_count, program->internal_kernel_count, name);
}

const struct weft_variable_info *weft_find_variable(const struct weft_program_info *program, const char *name)
{
    for (uint32_t i = 0; i < program->variable_count; i++)
        if (strcmp(program->variables[i].name, name) == 0)
            return &program->variables[i];
    return nullptr;
}

void weft_put_kernel_info(struct weft_bytes *bytes, const struct weft_kernel_info *kernel)
{
    weft_put_text(bytes, kernel->name);
    weft_put_text(bytes, kernel->attributes);
    weft_put_u32(bytes, kernel->argument_block_size);
    for (int i = 0; i < 3; i++)
        weft_put_u32(bytes, kernel->required_local_size[i]);
    weft_put_u32(bytes, kernel->required_sub_group_size);
    weft_put_u64(bytes, kernel->local_memory_size);
    weft_put_u32(bytes, kernel->flags);
    weft_put_u32(bytes, kernel->uses_sub_groups | kernel->enqueues << 1);
    weft_put_u32(bytes, kernel->argument_count);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        weft_put_u32(bytes, argument->kind);
        weft_put_u32(bytes, argument->offset);
        weft_put_u32(bytes, argument->size);
        weft_put_u32(bytes, argument->may_write);
        weft_put_u32(bytes, argument->access);
        weft_put_u32(bytes, argument->qualifiers);
        weft_put_text(bytes, argument->name);
        weft_put_text(bytes, argument->type_name);
    }
}

void weft_put_program_info(struct weft_bytes *bytes, const struct weft_program_info *program)
{
    weft_put_u32(bytes, program->kernel_count + program->internal_kernel_count);
    weft_put_u32(bytes, program->internal_kernel_count);
    for (uint32_t i = 0; i < program->kernel_count + program->internal_kernel_count; i++)
        weft_put_kernel_info(bytes, &program->kernels[i]);
    weft_put_u64(bytes, program->variables_size);
    weft_put_u64(bytes, program->variables_alignment);
    weft_put_u32(bytes, program->variable_count);
    for (uint32_t i = 0; i < program->variable_count; i++) {
        weft_put_text(bytes, program->variables[i].name);
        weft_put_u64(bytes, program->variables[i].offset);
        weft_put_u64(bytes, program->variables[i].size);
    }
}

static char *get_own_text(struct weft_reader *reader)
{
    char *text = strdup(weft_get_text(reader));
    reader->failed |= !text;
    return text;
}

/* Reads a count, and allocates that many zeroed items. */
static void *get_list(struct weft_reader *reader, uint32_t *count, size_t item_size)
{
    uint32_t wanted = weft_get_count(reader, SMALLEST_ITEM);
    void *items = calloc(wanted ? wanted : 1, item_size);
    reader->failed |= !items;
    *count = items ? wanted : 0;
    return items;
}

static uint32_t get_at_most(struct weft_reader *reader, uint32_t limit)
{
    uint32_t value = weft_get_u32(reader);
    reader->failed |= value > limit;
    return reader->failed ? 0 : value;
}

void weft_get_kernel_info(struct weft_reader *reader, struct weft_kernel_info *kernel)
{
    kernel->name = get_own_text(reader);
    kernel->attributes = get_own_text(reader);
    kernel->argument_block_size = weft_get_u32(reader);
    for (int i = 0; i < 3; i++)
        kernel->required_local_size[i] = weft_get_u32(reader);
    kernel->required_sub_group_size = weft_get_u32(reader);
    kernel->local_memory_size = weft_get_u64(reader);
    kernel->flags = weft_get_u32(reader);
    uint32_t uses = weft_get_u32(reader);
    kernel->uses_sub_groups = uses & 1;
    kernel->enqueues = uses & 2;
    kernel->arguments = get_list(reader, &kernel->argument_count, sizeof *kernel->arguments);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        struct weft_argument_info *argument = &kernel->arguments[i];
        argument->kind = get_at_most(reader, WEFT_ARGUMENT_QUEUE);
        argument->offset = weft_get_u32(reader);
        argument->size = weft_get_u32(reader);
        argument->may_write = weft_get_u32(reader);
        argument->access = get_at_most(reader, WEFT_ACCESS_READ_WRITE);
        argument->qualifiers = weft_get_u32(reader);
        argument->name = get_own_text(reader);
        argument->type_name = get_own_text(reader);
        reader->failed |= !weft_range_fits(argument->offset, argument->size, kernel->argument_block_size);
    }
}

void weft_get_program_info(struct weft_reader *reader, struct weft_program_info *program)
{
    uint32_t total;
    program->kernels = get_list(reader, &total, sizeof *program->kernels);
    program->internal_kernel_count = get_at_most(reader, total);
    program->kernel_count = total - program->internal_kernel_count;
    for (uint32_t i = 0; i < total; i++)
        weft_get_kernel_info(reader, &program->kernels[i]);
    program->variables_size = weft_get_u64(reader);
    program->variables_alignment = weft_get_u64(reader);
    program->variables = get_list(reader, &program->variable_count, sizeof *program->variables);
    for (uint32_t i = 0; i < program->variable_count; i++) {
        struct weft_variable_info *variable = &program->variables[i];
        variable->name = get_own_text(reader);
        variable->offset = weft_get_u64(reader);
        variable->size = weft_get_u64(reader);
        reader->failed |= !weft_range_fits(variable->offset, variable->size, program->variables_size);
    }
}

void weft_kernel_info_free(struct weft_kernel_info *kernel)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        free(kernel->arguments[i].name);
        free(kernel->arguments[i].type_name);
    }
    free(kernel->arguments);
    free(kernel->attributes);
    free(kernel->name);
}

void weft_program_info_free(struct weft_program_info *program)
{
    for (uint32_t i = 0; i < program->kernel_count + program->internal_kernel_count; i++)
        weft_kernel_info_free(&program->kernels[i]);
    for (uint32_t i = 0; i < program->variable_count; i++)
        free(program->variables[i].name);
    free(program->kernels);
    free(program->variables);
}
