/* Accesses that the processor's caches need help with. */
#pragma once

#include "llvmopencl/workgroup/addresses.h"

/* Whether a store of `size` bytes for each work-item fills more than a cache holds, with nothing read back. */
bool should_stream(const struct weft_shapes *shapes, LLVMValueRef store, uint64_t size);
/* Stores without reading the cache line first, if the address allows. */
void build_streaming_store(LLVMValueRef model, LLVMValueRef data, LLVMValueRef address);
/* For an access that leaps: fetches the row that it will want a few iterations later. */
void build_prefetch(const struct weft_widener *w, LLVMValueRef access, struct weft_addresses row);
