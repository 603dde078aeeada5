/* On the CPU a trap leaves the kernel through the runtime, which fails the command. */
#include "builtins.h"
#include "common/services.h"

__attribute__((noinline)) void __weft_call_trap(global const struct weft_kernel_services *services)
{
    services->trap();
}

void __weft_trap(void)
{
    __weft_call_trap(__weft_services());
}
