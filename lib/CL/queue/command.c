#include "CL/command.h"

#include <stdlib.h>
#include <string.h>

/* Most commands fit in the smallest size, so any spare one serves. Huge ones are not kept. */
enum { SMALLEST_CAPACITY = 896, LARGEST_SPARE = 16 << 10 };

void *weft_command_create(cl_command_queue queue, cl_command_type type, size_t size, size_t max_accesses)
{
    size_t accesses_at = (size + alignof(struct weft_access) - 1) & -alignof(struct weft_access);
    size_t capacity = accesses_at + max_accesses * sizeof(struct weft_access);
    struct weft_command *command = atomic_exchange(&queue->spare_command, nullptr);
    if (command && command->capacity >= capacity) {
        capacity = command->capacity;
    } else {
        free(command);
        capacity = capacity > SMALLEST_CAPACITY ? capacity : SMALLEST_CAPACITY;
        if (!(command = malloc(capacity)))
            return nullptr;
    }
    memset(command, 0, size);
    atomic_init(&command->refs, 1);
    command->type = type;
    command->capacity = capacity;
    command->accesses = (struct weft_access *)((char *)command + accesses_at);
    command->device = queue->device->driver;
    command->memory = command->device->memory;
    return command;
}

/* Returns true if that was the last reference, and only the command's memory is left. */
static bool let_go(struct weft_command *command)
{
    if (!command ||
        (atomic_load_explicit(&command->refs, memory_order_acquire) != 1 && atomic_fetch_sub(&command->refs, 1) != 1))
        return false;
    if (command->work.prepared && command->device->ops->discard)
        command->device->ops->discard(command->device, &command->work);
    for (size_t i = 0; i < command->access_count; i++)
        weft_release(command->accesses[i].mem);
    if (command->destroy)
        command->destroy(command);
    return true;
}

void weft_command_release(struct weft_command *command)
{
    if (let_go(command))
        free(command);
}

void weft_command_recycle(cl_command_queue queue, struct weft_command *command)
{
    if (let_go(command))
        free(command->capacity <= LARGEST_SPARE ? atomic_exchange(&queue->spare_command, command) : command);
}
