/* libFuzzer's entry point. Any input must give a module or a message. */
#include "fuzz.h"

#include "common/spirv_environment.h"
#include "llvmopencl/spirv/spirv.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct weft_spirv_constant constant = {.id = 1, .value = 9};
    weft_spirv_constant_size((struct weft_span){(const char *)data, size}, constant.id);

    LLVMContextRef context = LLVMContextCreate();
    char *error;
    LLVMModuleRef module = weft_spirv_read(context, data, size, &constant, 1, &error);
    if (!module == !error)
        abort();
    free(error);
    LLVMContextDispose(context);
    return 0;
}
