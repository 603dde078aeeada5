/* The one writer of answers to clGet*Info queries. */
#pragma once

#include "CL/object.h"

/* The query's last three parameters, in their order. */
struct weft_reply {
    size_t capacity;
    void *value;
    size_t *size;
};

cl_int weft_reply_bytes(const struct weft_reply *out, const void *bytes, size_t size);

/* Null is taken as the empty string. */
cl_int weft_reply_string(const struct weft_reply *out, const char *text);

/* Sets the size and checks the capacity, for an answer that the caller writes if out->value is not null. */
cl_int weft_reply_reserve(const struct weft_reply *out, size_t size);

#define WEFT_REPLY(out, type, ...) weft_reply_bytes(out, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

#define weft_unknown_query(name) weft_fail(CL_INVALID_VALUE, "there is no query 0x%x", (unsigned)(name))
