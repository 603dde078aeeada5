/* How the ICD loader and applications find the entry points. */
#pragma once

#include "CL/object.h"

#define WEFT_EXPORT [[gnu::visibility("default")]]

/* For both ends of a call through a pointer whose type differs from the callee's in ways that the ABI ignores. */
#ifdef __clang__
#define WEFT_CALLS_LOOSELY __attribute__((no_sanitize("function", "address")))
#else
#define WEFT_CALLS_LOOSELY __attribute__((no_sanitize("address")))
#endif

typedef void weft_function(void);

/* The loader's table, which every object points to. */
extern weft_function *weft_dispatch[];

/* Fills the table. Called once, before the platform is handed out. */
void weft_dispatch_init(void);
