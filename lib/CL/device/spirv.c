/* The device queries about SPIR-V. */
#include "CL/device/capabilities.h"
#include "common/spirv_environment.h"

enum { VERSION_COUNT = WEFT_SPIRV_LAST_MINOR_VERSION + 1 };

static bool is_met(unsigned family, const char *needs)
{
    return !needs || weft_has_extension(family, needs);
}

static void list_answer(struct weft_bytes *answer, unsigned family, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_IL_VERSION:
        for (int minor = 0; minor < VERSION_COUNT; minor++)
            weft_bytes_printf(answer, "%sSPIR-V_1.%d", minor ? " " : "", minor);
        weft_bytes_append(answer, "", 1);
        break;
    case CL_DEVICE_ILS_WITH_VERSION:
        for (int minor = 0; minor < VERSION_COUNT; minor++)
            weft_bytes_append(answer, &(cl_name_version){CL_MAKE_VERSION(1, minor, 0), "SPIR-V"},
                              sizeof(cl_name_version));
        break;
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
        weft_bytes_append(answer, weft_spirv_instruction_sets, weft_spirv_instruction_set_count * sizeof(char *));
        break;
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
        for (size_t i = 0; i < weft_spirv_extension_count; i++)
            if (is_met(family, weft_spirv_extensions[i].needs))
                weft_bytes_append(answer, &weft_spirv_extensions[i].name, sizeof(char *));
        break;
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR:
        for (size_t i = 0; i < weft_spirv_capability_count; i++)
            if (is_met(family, weft_spirv_capabilities[i].needs))
                weft_bytes_append(answer, &weft_spirv_capabilities[i].value, sizeof(cl_uint));
        break;
    }
}

cl_int weft_reply_spirv(const struct weft_reply *out, unsigned family, cl_device_info name)
{
    struct weft_bytes answer = {};
    list_answer(&answer, family, name);
    cl_int error = answer.failed ? weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed")
                                 : weft_reply_bytes(out, answer.data, answer.size);
    weft_bytes_free(&answer);
    return error;
}
