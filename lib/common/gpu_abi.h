/* What PTX kernels and the driver that launches them agree on. Both C and OpenCL C include this file. */
#pragma once

enum { WEFT_WARP_SIZE = 32, WEFT_MAX_GPU_GROUP_SIZE = 1024 };

/* On a GPU a launch's `services` is an array of 64-bit words in its memory, which the driver reads afterwards. */
enum {
    WEFT_REPORT_TRAPPED,
    WEFT_REPORT_LENGTH, /* Of all the records that work-items wanted to add, also those that did not fit. */
    /* Records of printf (printf_record.h), end to end. If one did not fit, a length of 0 stands in its place. */
    WEFT_REPORT_RECORDS,
    WEFT_REPORT_CAPACITY = 1 << 23,
};

#ifndef __OPENCL_C_VERSION__
#include "common/bytes.h"
#include "common/kernel_abi.h"

/* A kernel's second parameter; the first is the argument block. One grid runs a box of equal groups. */
struct weft_grid {
    struct weft_launch launch;
    uint64_t first_group[3]; /* The first is 0 if the range is small and its groups are uniform. */
};

/* A compiled variant. */
struct weft_ptx {
    const char *text, *entry;
    uint64_t shared_bytes; /* The start of dynamic shared memory that it uses. Local arguments go after this. */
    bool reports;          /* It needs `services`. */
};

void weft_put_ptx(struct weft_bytes *product, const struct weft_ptx *ptx);
/* The result points into the product. */
bool weft_read_ptx(struct weft_span product, struct weft_ptx *ptx);
#endif
