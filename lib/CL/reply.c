#include "CL/reply.h"

#include <string.h>

cl_int weft_reply_reserve(const struct weft_reply *out, size_t size)
{
    if (out->value && out->capacity < size)
        return weft_fail(CL_INVALID_VALUE, "the answer takes %zu bytes, but there is room for %zu", size,
                         out->capacity);
    if (out->size)
        *out->size = size;
    return CL_SUCCESS;
}

cl_int weft_reply_bytes(const struct weft_reply *out, const void *bytes, size_t size)
{
    cl_int error = weft_reply_reserve(out, size);
    if (!error && out->value && size)
        memcpy(out->value, bytes, size);
    return error;
}

cl_int weft_reply_string(const struct weft_reply *out, const char *text)
{
    return text ? weft_reply_bytes(out, text, strlen(text) + 1) : weft_reply_bytes(out, "", 1);
}
