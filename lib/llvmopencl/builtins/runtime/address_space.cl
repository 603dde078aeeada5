/* Questions about generic pointers. */
#include "builtins.h"

#define DEFINE_CAST(space, number)                                                \
    space void *__to_##space(generic void *pointer)                               \
    {                                                                             \
        return __weft_space_of(pointer) == number ? (space void *)pointer : NULL; \
    }

DEFINE_CAST(global, WEFT_IN_GLOBAL)
DEFINE_CAST(local, WEFT_IN_LOCAL)
DEFINE_CAST(private, WEFT_IN_PRIVATE)

BUILTIN cl_mem_fence_flags get_fence(generic const void *pointer)
{
    return __weft_space_of(pointer) == WEFT_IN_LOCAL ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void *pointer)
{
    return get_fence((generic const void *)pointer);
}
