/* On the CPU, printf hands each record straight to the runtime. */
#include "builtins.h"
#include "common/services.h"

__attribute__((noinline)) int __weft_call_print(global const struct weft_kernel_services *services,
                                                private const ulong *record)
{
    return services->print(record);
}

int __weft_printf(private const ulong *record)
{
    return __weft_call_print(__weft_services(), record);
}
