/* The one list of extensions and OpenCL C features. Device queries and the compiler's macros derive from it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum weft_extension_flag {
    WEFT_ON_CPU = 1 << 0,
    WEFT_ON_GPU = 1 << 1,
    WEFT_IN_LANGUAGE = 1 << 2, /* OpenCL C sees a macro of this name. */
    WEFT_FEATURE = 1 << 3,     /* An optional feature of OpenCL C 3.0, rather than an extension. */
    WEFT_OF_PLATFORM = 1 << 4, /* Only the platform lists it. */
    WEFT_UNLISTED = 1 << 5, /* No query lists it: the Khronos conformance suite refuses cl_khr_ names that it lacks. */
};

struct weft_extension {
    const char *name;
    uint32_t version; /* A cl_version. */
    unsigned flags;
};

/* Ended by a null name. */
extern const struct weft_extension weft_extensions[];

/* `family` is WEFT_ON_CPU or WEFT_ON_GPU. */
bool weft_has_extension(unsigned family, const char *name);

/* What devices report, in the form of __OPENCL_VERSION__. */
enum { WEFT_OPENCL_VERSION = 310 };
