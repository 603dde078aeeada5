/* The host's memory as an allocator, and separate memories for CPU devices that ask for one. */
#pragma once

#include "devices/memory.h"

/* Host pages that the API layer must treat as another address space. They let migration be tested without a GPU. */
extern const struct weft_memory_ops weft_cpu_memory_ops;
