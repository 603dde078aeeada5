/* The names of SPIR-V's enumerants, for messages. The build takes them from spirv.h. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

static const struct {
    const char *family, *name;
    uint32_t value;
} names[] = {
#include "spirv_names.inc"
};

const char *spirv_name(const char *family, uint32_t value)
{
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].value == value && strcmp(names[i].family, family) == 0)
            return names[i].name;
    return nullptr;
}
