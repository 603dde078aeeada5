/* The objects that a checked launch's pointers lead to. */
#include "CL/check/check.h"

#include "CL/mem.h"
#include "common/extensions.h"
#include "common/settings.h"
#include "common/variant.h"

#include <pthread.h>
#include <string.h>

enum { NULL_PAGES = 1 << 16 };

static uint32_t wanted;

static void read_setting(void)
{
    static const char *const words[] = {"bounds", "races", "all", nullptr};
    static const uint32_t checks[] = {WEFT_CHECK_BOUNDS, WEFT_CHECK_RACES, WEFT_ANY_CHECK};
    unsigned chosen = weft_setting_words(WEFT_SETTING_CHECK, words);
    for (unsigned i = 0; words[i]; i++)
        wanted |= chosen >> i & 1 ? checks[i] : 0;
}

uint32_t weft_wanted_checks(const struct weft_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return device->family == WEFT_ON_CPU ? wanted : 0;
}

size_t weft_checks_size(const struct weft_device *device, const struct weft_kernel_info *kernel)
{
    size_t words = kernel->argument_block_size / 8 + 1;
    return weft_wanted_checks(device) ? sizeof(struct weft_launch_checks) + words * 8 * WEFT_EXTENT_FIELDS : 0;
}

static uint64_t word_at(const struct weft_kernel_work *work, size_t offset)
{
    uint64_t word;
    memcpy(&word, work->arguments + offset, sizeof word);
    return word;
}

static struct weft_extent find_allocation(const struct weft_launch_checks *checks, uint64_t address)
{
    const char *pointer = (const char *)(uintptr_t)address;
    char *start = nullptr;
    size_t size = weft_allocation_extent(pointer, (const char **)&start);
    struct weft_memory *memory = checks->work->instance->device->memory;
    cl_mem mem = size ? nullptr : weft_find_addressed_buffer(checks->context, memory, pointer);
    if (mem && weft_mem_address(mem, memory, &start) == CL_SUCCESS)
        size = mem->size;
    weft_release(mem);
    return (struct weft_extent){(uintptr_t)start, size, WEFT_NAME_UNKNOWN};
}

/* A pointer at the start of one object may as well be the end of another, so it gets the room of both. */
static void include(struct weft_extent *found, struct weft_extent other, uint64_t address)
{
    if (!other.size || address - other.start > other.size)
        return;
    if (!found->size) {
        *found = other;
        return;
    }
    uint64_t end = found->start + found->size, other_end = other.start + other.size;
    found->start = other.start < found->start ? other.start : found->start;
    found->size = (other_end > end ? other_end : end) - found->start;
}

static struct weft_extent find_outside_arguments(const struct weft_launch_checks *checks, uint64_t address)
{
    if (address < NULL_PAGES)
        return (struct weft_extent){0, 0, WEFT_NAME_NULL};
    struct weft_extent found = find_allocation(checks, address);
    if (!found.size || found.start == address)
        include(&found, find_allocation(checks, address - 1), address);
    const struct weft_program_info *program = &checks->work->instance->module->info;
    uint64_t block = (uintptr_t)checks->work->launch.program_variables;
    for (uint32_t i = 0; address - block <= program->variables_size && i < program->variable_count; i++)
        include(
            &found,
            (struct weft_extent){block + program->variables[i].offset, program->variables[i].size, WEFT_NAME_UNKNOWN},
            address);
    /* With system SVM, any of the application's memory may be used. */
    return found.size ? found : (struct weft_extent){0, WEFT_UNBOUNDED, WEFT_NAME_UNKNOWN};
}

struct weft_extent weft_find_extent(const struct weft_launch_checks *checks, uint64_t address)
{
    const struct weft_launch_checks *first = checks->first;
    const struct weft_kernel_info *info = first->work->info;
    struct weft_extent found = {};
    for (uint32_t i = 0; i < info->argument_count; i++) {
        const struct weft_argument_info *argument = &info->arguments[i];
        const uint64_t *extent = first->extents[argument->offset / 8];
        if ((argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT) &&
            extent[WEFT_EXTENT_SIZE] != WEFT_UNBOUNDED)
            include(&found,
                    (struct weft_extent){word_at(first->work, argument->offset) - extent[WEFT_EXTENT_OFFSET],
                                         extent[WEFT_EXTENT_SIZE], WEFT_NAME_FIRST_ARGUMENT + i},
                    address);
    }
    struct weft_extent outside = find_outside_arguments(checks, address);
    /* Past the end of an argument may lie memory that only the application knows. */
    if (!found.size || (outside.size == WEFT_UNBOUNDED && address == found.start + found.size))
        return outside;
    if (outside.size != WEFT_UNBOUNDED)
        include(&found, outside, address);
    return found;
}

static void set_extent(struct weft_launch_checks *checks, size_t at, uint64_t offset, uint64_t size)
{
    checks->extents[at / 8][WEFT_EXTENT_OFFSET] = offset;
    checks->extents[at / 8][WEFT_EXTENT_SIZE] = size;
}

void weft_begin_checks(void *room, struct weft_kernel_work *work, cl_context context)
{
    struct weft_launch_checks *checks = room;
    const struct weft_launch_checks *parent = (const struct weft_launch_checks *)work->launch.checks;
    *checks = (struct weft_launch_checks){weft_check_services, parent ? parent->context : context, work,
                                          parent ? parent->first : checks};
    checks->for_kernel.extents = (const uint64_t (*)[WEFT_EXTENT_FIELDS])checks->extents;
    work->launch.checks = &checks->for_kernel;
    work->buffer_facts |= weft_wanted_checks(work->instance->device);
    for (uint32_t i = 0; i < work->info->argument_count; i++) {
        const struct weft_argument_info *argument = &work->info->arguments[i];
        /* A struct may hold pointers, and an integer may be one. */
        for (size_t at = (argument->offset + 7) & ~7U; at + 8 <= argument->offset + argument->size; at += 8) {
            uint64_t word = word_at(work, at);
            struct weft_extent extent = argument->kind == WEFT_ARGUMENT_LOCAL ? (struct weft_extent){word, word, 0}
                                                                              : find_outside_arguments(checks, word);
            set_extent(checks, at, word - extent.start, extent.size);
        }
    }
}

void weft_check_buffer(struct weft_kernel_work *work, const struct weft_argument_info *argument, size_t size)
{
    set_extent((struct weft_launch_checks *)work->launch.checks, argument->offset, 0, size);
}
