/* The bytes behind memory objects: one copy for each memory that has used them, and a record of which are current. */
#pragma once

#include "CL/context.h"
#include "CL/mem.h"
#include "CL/memory/address_map.h"
#include "CL/memory/validity.h"
#include "common/sync.h"

struct weft_copy {
    struct weft_address_range range; /* Listed if the owner has a device address. */
    struct weft_storage *storage;
    struct weft_memory *memory;
    _Atomic(char *) address; /* Null until first use. */
};

struct weft_storage {
    cl_mem owner;
    bool has_device_address;
    bool is_shared;             /* It wraps SVM, so that its one copy serves every memory. */
    struct weft_memory *pinner; /* Allocates the host's copy, where that speeds up transfers. */

    struct weft_lock lock; /* Guards allocation and the mappings. */
    struct weft_mapping *mappings;

    struct weft_lock moving;       /* Guards the validity, and is held while bytes move. */
    struct weft_validity validity; /* Only with several copies. */

    size_t copy_count;
    struct weft_copy copies[]; /* The host's first. */
};

/* Gives storage to a new object whose context, flags, size and host pointer are set. `contents`, if not null, become
 * its first `content_size` bytes. */
cl_int weft_storage_create(cl_mem owner, const void *contents, size_t content_size);
void weft_storage_destroy(struct weft_storage *storage);

/* Gives a new storage a device address, by which weft_find_addressed_buffer() finds its owner. */
cl_int weft_storage_list_addresses(struct weft_storage *storage);

size_t weft_storage_copy_index(const struct weft_storage *storage, const struct weft_memory *memory);

/* The memory that allocates what the host and every device of the context must all reach. */
struct weft_memory *weft_shared_allocator(cl_context context);

/* weft_make_coherent() for one access, of whose range only the first `meaningful` bytes are worth moving. */
cl_int weft_make_range_coherent(struct weft_memory *memory, const struct weft_access *access, size_t meaningful);
