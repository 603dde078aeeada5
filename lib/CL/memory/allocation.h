/* Allocations that the application holds as pointers: SVM and USM. Each has one copy, so coherence ignores them. */
#pragma once

#include "CL/context.h"
#include "CL/mem.h"
#include "CL/memory/address_map.h"

enum { WEFT_NOT_USM = CL_MEM_TYPE_UNKNOWN_INTEL };

struct weft_allocation {
    struct weft_address_range range;
    size_t alignment; /* A power of two, or 0 for the default. */
    struct weft_memory *memory;
    enum weft_placement placement;
    cl_context context;  /* Held while the allocation lives, as is the device. */
    cl_device_id device; /* May be null. */
    cl_unified_shared_memory_type_intel usm_type;
    cl_mem_alloc_flags_intel usm_flags;
};

/* Checks the size and alignment, and allocates. Any power of two will do: SYCL passes on what its user asks for. */
cl_int weft_allocate(const struct weft_allocation *wanted, void **pointer);

/* Frees the allocation of this context that starts at `pointer`. */
cl_int weft_free_allocation(cl_context context, const void *pointer);

/* Copies out the allocation that holds `pointer`, if there is one. */
bool weft_find_allocation(const void *pointer, struct weft_allocation *allocation);

/* The bytes from `pointer` to the end of its allocation, or of the address space if it is in none. */
size_t weft_room_at(const void *pointer);
