/* What a variant of a kernel may assume. The driver checks every assumption at each launch, and the whole struct,
 * zero-filled, is part of the cache key. A zeroed struct assumes nothing. */
#pragma once

#include <stdint.h>

enum { WEFT_MAX_KNOWN_WORDS = 64, WEFT_WIDEST_ACCESS = 16, WEFT_MAX_RIVALS = 3 };

/* The largest range end and buffer size that count as small. The slack covers lanes past the last work-item. */
#define WEFT_SMALL_LIMIT ((UINT64_C(1) << 31) - (UINT64_C(1) << 24))

enum weft_assumption {
    WEFT_ASSUME_ZERO_OFFSET = 1 << 0,
    WEFT_ASSUME_SMALL_RANGE = 1 << 1,   /* Offset plus global size is at most WEFT_SMALL_LIMIT in each dimension. */
    WEFT_ASSUME_SMALL_BUFFERS = 1 << 2, /* Each pointer argument is null or in an allocation known to be that small. */
    /* No pointer argument that the kernel may write through overlaps another pointer argument. */
    WEFT_ASSUME_DISJOINT_BUFFERS = 1 << 3,
    WEFT_ASSUME_UNIFORM_GROUPS = 1 << 4,  /* The local size equals the enqueued local size. */
    WEFT_ASSUME_ALIGNED_BUFFERS = 1 << 5, /* GPU: each pointer argument is a multiple of WEFT_WIDEST_ACCESS. */
    /* CPU: the launch carries what these checks need (checks.h). A launch that does is run by no variant without. */
    WEFT_CHECK_BOUNDS = 1 << 28,
    WEFT_CHECK_RACES = 1 << 29,
    WEFT_ANY_CHECK = WEFT_CHECK_BOUNDS | WEFT_CHECK_RACES,
};

enum weft_effort {
    WEFT_EFFORT_QUICK,  /* For a first launch: vectorised, and compiled in as little time as that allows. */
    WEFT_EFFORT_FULL,   /* For a kernel that has proved hot. */
    WEFT_EFFORT_SCALAR, /* One work-item at a time: the reference for tests, and for debugging. */
};

/* Four aligned bytes of the argument block whose value is known: a steady scalar, a sampler, an image's format. */
struct weft_known_word {
    uint32_t offset, value;
};

struct weft_variant_spec {
    uint32_t effort;         /* enum weft_effort */
    uint32_t assumptions;    /* enum weft_assumption */
    uint32_t local_size[3];  /* All 0 if not known. */
    uint32_t global_size[3]; /* All 0 if not known. */
    uint32_t rival;          /* 0 for the tiles that the compiler thinks best, and n for its nth other choice. */
    uint32_t known_word_count;
    struct weft_known_word known_words[WEFT_MAX_KNOWN_WORDS]; /* By rising offset. */
};
