#include "CL/memory/content_size.h"

#include "CL/memory/storage.h"

#include <CL/cl_ext_pocl.h>
#include <endian.h>
#include <pthread.h>
#include <string.h>
#include <utlist.h>

static struct weft_lock links_lock;
WEFT_HOLD_ACROSS_FORK(&links_lock)

static void drop_counter(cl_mem buffer)
{
    cl_mem counter = buffer->content.counter;
    if (counter)
        DL_DELETE2(counter->content.counted, buffer, content.prev, content.next);
    buffer->content.counter = nullptr;
}

cl_int clSetContentSizeBufferPoCL(cl_mem buffer, cl_mem counter)
{
    if (!weft_is(buffer, WEFT_MEM) || !weft_is(counter, WEFT_MEM))
        return weft_invalid(WEFT_MEM);
    if (!weft_mem_is_buffer(buffer) || !weft_mem_is_buffer(counter))
        return weft_fail(CL_INVALID_VALUE, "only buffers can have or hold a content size");
    if (buffer->context != counter->context)
        return weft_fail(CL_INVALID_CONTEXT, "the two buffers belong to different contexts");
    if (counter->size < sizeof(uint64_t))
        return weft_fail(CL_INVALID_VALUE, "a content size takes 8 bytes, and its buffer has %zu", counter->size);
    weft_lock(&links_lock);
    drop_counter(buffer);
    DL_APPEND2(counter->content.counted, buffer, content.prev, content.next);
    buffer->content.counter = counter;
    buffer->content.was_linked = counter->content.was_linked = true;
    weft_unlock(&links_lock);
    return CL_SUCCESS;
}

void weft_unlink_content_size(cl_mem buffer)
{
    if (!buffer->content.was_linked)
        return;
    weft_lock(&links_lock);
    drop_counter(buffer);
    while (buffer->content.counted)
        drop_counter(buffer->content.counted);
    weft_unlock(&links_lock);
}

static cl_int read_count(cl_mem counter, uint64_t *count)
{
    char *address;
    struct weft_access access = {counter, 0, sizeof *count, WEFT_READ};
    cl_int err = weft_mem_address(counter, &weft_host_memory, &address);
    if (err == CL_SUCCESS)
        err = weft_make_range_coherent(&weft_host_memory, &access, access.size);
    if (err == CL_SUCCESS) {
        memcpy(count, address, sizeof *count);
        *count = le64toh(*count);
    }
    return err;
}

cl_int weft_clip_to_content(cl_mem buffer, size_t offset, size_t *size)
{
    weft_lock(&links_lock);
    cl_mem counter = buffer->content.counter;
    bool alive = counter && weft_try_retain(counter);
    weft_unlock(&links_lock);
    if (!alive)
        return CL_SUCCESS;
    uint64_t count;
    cl_int err = read_count(counter, &count);
    weft_release(counter);
    if (err == CL_SUCCESS && count < offset + *size)
        *size = count > offset ? count - offset : 0;
    return err;
}
