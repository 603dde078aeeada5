/* The built-in library, as the rest of the compiler sees it. */
#pragma once

#include "llvmopencl/unit.h"

#include <stddef.h>

/* Defines the built-ins that the module declares, as internal functions, and leaves other declarations alone.
 * The module's calling conventions and address spaces must still be spir64's. */
bool weft_link_builtins(struct weft_unit *unit);

/* Whether weft_link_builtins() has a definition for this symbol. */
bool weft_is_builtin(const char *name, size_t length);

/* Turns calls to __weft_lanewise_ functions into the CPU's instructions or calls to SLEEF. */
bool weft_lower_lanewise(struct weft_unit *unit);
