/* Hands SPIR-V to its reader, and applies the build options to the result. */
#include "llvmopencl/frontend/frontend.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/spirv/spirv.h"

#include <stdlib.h>

enum { CONSTANT_SIZE = 12 };

static void relax_maths(LLVMModuleRef module, uint32_t flags)
{
    const LLVMFastMathFlags finite = LLVMFastMathNoNaNs | LLVMFastMathNoInfs;
    LLVMFastMathFlags allowed = (flags & WEFT_BUILD_UNSAFE_MATH ? LLVMFastMathAll & ~finite : 0) |
                                (flags & WEFT_BUILD_FINITE_MATH ? finite : 0);
    if (!allowed)
        return;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (LLVMCanValueUseFastMathFlags(instruction))
                LLVMSetFastMathFlags(instruction, LLVMGetFastMathFlags(instruction) | allowed);
}

LLVMModuleRef weft_compile_spirv(struct weft_unit *unit, const struct weft_request *request,
                                 const struct weft_input *binary, const struct weft_options *options)
{
    const struct weft_input *given = weft_find_input(request, WEFT_INPUT_SPIRV_CONSTANTS);
    struct weft_reader reader = {.rest = given ? given->data : weft_span_of_text(nullptr)};
    size_t count = reader.rest.size / CONSTANT_SIZE;
    struct weft_spirv_constant *constants = weft_allocate(count, sizeof *constants);
    for (size_t i = 0; i < count; i++) {
        constants[i].id = weft_get_u32(&reader);
        constants[i].value = weft_get_u64(&reader);
    }
    char *error = nullptr;
    LLVMModuleRef module =
        weft_spirv_read(unit->context, binary->data.data, binary->data.size, constants, count, &error);
    free(constants);
    if (!module) {
        weft_unit_error(unit, "%s", error ? error : "the SPIR-V module cannot be read");
        free(error);
        return nullptr;
    }
    relax_maths(module, options->flags);
    /* The specification gives argument information only to programs made from source. */
    weft_make_portable(module, options->flags & ~WEFT_BUILD_ARGUMENT_INFO);
    return module;
}
