/* Images, samplers, events, queues and pipes are plain pointers by the time the library is linked, but OpenCL C has no
 * cast for them. So each conversion is declared as another name for one function that returns its argument. */
#pragma once

#include "builtins.h"

#define DECLARE_HANDLE(type) WEFT_PURE BUILTIN private void *unwrap(type handle) __asm__("__weft_handle")
