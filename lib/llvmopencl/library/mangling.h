/* The Itanium names of overloaded built-ins. */
#pragma once

#include <stddef.h>

enum { WEFT_MAX_BUILTIN_NAME = 256 };

/* Each writes a name to `out`, or returns false if `name` has no such counterpart. */

/* The same overload of the function whose name starts with `prefix` and goes on like this one's. */
bool weft_mangle_prefixed(const char *name, const char *prefix, char out[static WEFT_MAX_BUILTIN_NAME]);

/* The overload with each vector replaced by its element. */
bool weft_mangle_scalar(const char *name, char out[static WEFT_MAX_BUILTIN_NAME]);

/* The size of what the last parameter of a scalar overload points to. */
unsigned weft_mangled_pointee_size(const char *name);
