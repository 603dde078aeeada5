/* cl_khr_kernel_clock. One counter serves every scope. */
#include "builtins.h"

#define DEFINE_CLOCK(scope)                                   \
    BUILTIN ulong clock_read_##scope(void)                    \
    {                                                         \
        return __builtin_readcyclecounter();                  \
    }                                                         \
    BUILTIN uint2 clock_read_hilo_##scope(void)               \
    {                                                         \
        return as_uint2((ulong)__builtin_readcyclecounter()); \
    }

DEFINE_CLOCK(device)
DEFINE_CLOCK(work_group)
DEFINE_CLOCK(sub_group)
