/* The addresses that one vector of work-items passes to a load or store. */
#pragma once

#include "llvmopencl/workgroup/widener.h"

/* Lane n's is base + n * stride + index[n] * scale, where `base` is a pointer, or a vector of them, and `index` is a
 * vector of signed integers or null. */
struct weft_addresses {
    LLVMValueRef base, index;
    int64_t stride, scale;
    bool has_even_index; /* It changes by the same amount from each lane to the next, modulo 2^32. */
};

struct weft_addresses read_addresses(struct weft_widener *w, LLVMValueRef access, unsigned copy);
/* Whether the access is to p[i ^ gap], where only i differs along a row, and rises by one from a multiple of the lanes.
 */
bool is_exchange(const struct weft_shapes *shapes, LLVMValueRef access);
/* Returns the addresses in rising order. Lane n's own is that of lane n ^ *gap. */
struct weft_addresses read_exchange(struct weft_widener *w, LLVMValueRef access, unsigned copy, LLVMValueRef *gap);
/* Whether a varying pointer is made from a strided value by operations that often leave it strided. */
bool may_rise_evenly(const struct weft_shapes *shapes, LLVMValueRef pointer);
/* Whether a varying pointer is made from an id that is scaled, as when an image is enlarged. */
bool may_rise_slowly(const struct weft_shapes *shapes, LLVMValueRef pointer);
/* Returns whether the active lanes' indices give the stride that `addresses` names, and takes the index out of it. */
LLVMValueRef build_evenness_test(struct weft_widener *w, struct weft_addresses *addresses, LLVMValueRef mask);
LLVMValueRef build_address_vector(struct weft_widener *w, struct weft_addresses addresses);
/* One pointer for each lane. Idle lanes get one to scratch memory that nothing uses. */
LLVMValueRef *build_lane_addresses(struct weft_widener *w, struct weft_addresses addresses, LLVMValueRef mask);
