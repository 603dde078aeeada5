/* Memory objects as the rest of the API layer sees them. Bytes belong to a storage, which has one copy for each memory
 * that has used it; sub-buffers, tensor views and images over other objects are views of their parent's storage. */
#pragma once

#include "CL/object.h"
#include "common/image.h"
#include "devices/memory.h"

enum { WEFT_MAX_PIPE_PACKET = 1 << 20 };

struct weft_storage;

struct _cl_mem {
    struct weft_object object;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;    /* Of an image: up to the end of its last pixel. */
    void *host_ptr; /* With CL_MEM_USE_HOST_PTR. */
    cl_mem parent;  /* Of a view. Otherwise this object owns the storage. */
    struct weft_storage *storage;
    size_t origin; /* Where this object starts in the storage. */
    cl_mem_properties *properties;
    size_t property_count;
    union {
        struct weft_image image; /* With `data` 0. */
        struct {
            cl_uint packet_size, max_packets;
        } pipe;
    };

    /* cl_pocl_content_size, guarded by a lock in content_size.c. These links hold no reference. */
    struct {
        _Atomic(cl_mem) counter; /* The buffer that counts this one's meaningful bytes. */
        cl_mem counted;          /* A list of the buffers that this one counts for. */
        cl_mem prev, next;
        atomic_bool was_linked;
    } content;
};

struct _cl_sampler {
    struct weft_object object;
    cl_context context;
    uint64_t bits; /* What a kernel gets. */
    cl_sampler_properties *properties;
    size_t property_count;
};

enum weft_access_mode {
    WEFT_READ = 1 << 0,  /* Needs the range's contents, as does any write that may leave some of it alone. */
    WEFT_WRITE = 1 << 1, /* Alone, it promises to replace every byte. */
};

/* A command's use of a range of a memory object. The command holds a reference to `mem`. */
struct weft_access {
    cl_mem mem;
    size_t offset, size;
    unsigned mode;
};

static inline bool weft_mem_is_buffer(cl_mem mem)
{
    return mem->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool weft_mem_is_image(cl_mem mem)
{
    return mem->type != CL_MEM_OBJECT_BUFFER && mem->type != CL_MEM_OBJECT_PIPE;
}

/* A kernel's use of the whole of `mem`. `may_write` is what the kernel's code allows. */
struct weft_access weft_kernel_access(cl_mem mem, bool may_write);

/* The object's address in `memory`, which never changes. The first call for a memory allocates. */
cl_int weft_mem_address(cl_mem mem, struct weft_memory *memory, char **address);

/* Moves to `memory` the stale bytes that the accesses read, and records their writes. Call it, with no lock held, when
 * a command's dependencies are met and before it starts. It blocks while bytes move. */
cl_int weft_make_coherent(struct weft_memory *memory, const struct weft_access *accesses, size_t count);

/* The buffer with a fixed device address that holds `address` in `memory`, with a new internal reference, or null. */
cl_mem weft_find_addressed_buffer(cl_context context, struct weft_memory *memory, const void *address);

/* The size of the SVM or USM allocation that holds `pointer`, or 0 if there is none. `base` gets its start. */
size_t weft_allocation_extent(const void *pointer, const char **base);
