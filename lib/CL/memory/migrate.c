/* Commands that only say where bytes should be. Buffers migrate by the usual coherence. Shared allocations have one
 * copy, which hardware pages in on demand, so their commands are checked and ordered and nothing moves. */
#include "CL/command.h"
#include "CL/memory/allocation.h"
#include "CL/memory/map.h"
#include "CL/memory/mem_object.h"

static cl_int check_migration(cl_command_queue queue, cl_mem_migration_flags flags, size_t count, const void *list)
{
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return weft_fail(CL_INVALID_VALUE, "migration flags 0x%lx include unknown ones", (unsigned long)flags);
    if (!count || !list)
        return weft_fail(CL_INVALID_VALUE, "there is nothing to migrate");
    return weft_check_queue(queue);
}

static cl_int add_migration(struct weft_command *command, cl_context context, cl_mem mem, bool keep_contents)
{
    if (!weft_is(mem, WEFT_MEM))
        return weft_invalid(WEFT_MEM);
    char *address;
    cl_int err = weft_check_mem_context(mem, context);
    if (err == CL_SUCCESS)
        err = weft_mem_address(mem, command->memory, &address);
    if (err != CL_SUCCESS)
        return err;
    /* An image's range has gaps that may be a buffer's bytes, and a pipe is lost without its header. */
    keep_contents |= !weft_mem_is_buffer(mem) || mem->flags & CL_MEM_IMMUTABLE_EXT;
    weft_command_access(command, (struct weft_access){mem, 0, mem->size, keep_contents ? WEFT_READ : WEFT_WRITE});
    return CL_SUCCESS;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    cl_int err = check_migration(queue, flags, count, objects);
    if (err != CL_SUCCESS)
        return err;
    struct weft_command *command = weft_command_create(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, sizeof *command, count);
    if (!command)
        return weft_no_memory();
    if (flags & CL_MIGRATE_MEM_OBJECT_HOST)
        command->memory = &weft_host_memory;
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        err = add_migration(command, queue->context, objects[i], !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
    if (err != CL_SUCCESS) {
        weft_command_release(command);
        return err;
    }
    return weft_submit(queue, command, &(struct weft_enqueue){wait_count, waits, event, false});
}

static cl_int check_shared_range(const void *pointer, size_t size)
{
    if (!pointer || size > weft_room_at(pointer))
        return weft_fail(CL_INVALID_VALUE, "the pointer is null, or %zu bytes overrun its allocation", size);
    return CL_SUCCESS;
}

static cl_int submit_for_range(cl_command_queue queue, cl_command_type type, const void *pointer, size_t size,
                               const struct weft_enqueue *how)
{
    cl_int err = weft_check_queue(queue);
    if (err == CL_SUCCESS)
        err = check_shared_range(pointer, size);
    if (err != CL_SUCCESS)
        return err;
    struct weft_command *command = weft_command_create(queue, type, sizeof *command, 0);
    return command ? weft_submit(queue, command, how) : weft_no_memory();
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int err = check_migration(queue, flags, count, pointers);
    for (cl_uint i = 1; i < count && err == CL_SUCCESS; i++)
        err = check_shared_range(pointers[i], sizes ? sizes[i] : 0);
    if (err != CL_SUCCESS)
        return err;
    return submit_for_range(queue, CL_COMMAND_SVM_MIGRATE_MEM, pointers[0], sizes ? sizes[0] : 0,
                            &(struct weft_enqueue){wait_count, waits, event, false});
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer, size_t size,
                       cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    unsigned mode;
    cl_int err = size ? weft_read_map_flags(flags, &mode) : weft_fail(CL_INVALID_VALUE, "the region is empty");
    if (err != CL_SUCCESS)
        return err;
    return submit_for_range(queue, CL_COMMAND_SVM_MAP, pointer, size,
                            &(struct weft_enqueue){wait_count, waits, event, blocking});
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count, const cl_event *waits,
                         cl_event *event)
{
    return submit_for_range(queue, CL_COMMAND_SVM_UNMAP, pointer, 0,
                            &(struct weft_enqueue){wait_count, waits, event, false});
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size, cl_mem_migration_flags flags,
                                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int err = check_migration(queue, flags, 1, pointer);
    if (err != CL_SUCCESS)
        return err;
    return submit_for_range(queue, CL_COMMAND_MIGRATEMEM_INTEL, pointer, size,
                            &(struct weft_enqueue){wait_count, waits, event, false});
}

/* The extension defines no advice, and lets a device ignore any. */
cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *pointer, size_t size,
                               [[maybe_unused]] cl_mem_advice_intel advice, cl_uint wait_count, const cl_event *waits,
                               cl_event *event)
{
    return submit_for_range(queue, CL_COMMAND_MEMADVISE_INTEL, pointer, size,
                            &(struct weft_enqueue){wait_count, waits, event, false});
}
