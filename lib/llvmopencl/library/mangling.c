#include "mangling.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VECTOR_TYPES = 8 };

struct text {
    const char *start;
    size_t length;
};

static bool split(const char *name, struct text *function, const char **parameters)
{
    if (strncmp(name, "_Z", 2) != 0 || !isdigit((unsigned char)name[2]))
        return false;
    char *start;
    size_t length = strtoul(name + 2, &start, 10);
    if (length >= strlen(start))
        return false;
    *function = (struct text){start, length};
    *parameters = start + length;
    return true;
}

bool weft_mangle_prefixed(const char *name, const char *prefix, char out[static WEFT_MAX_BUILTIN_NAME])
{
    struct text function;
    const char *parameters;
    return split(name, &function, &parameters) &&
           snprintf(out, WEFT_MAX_BUILTIN_NAME, "_Z%zu%s%s", strlen(prefix) + function.length, prefix, function.start) <
               WEFT_MAX_BUILTIN_NAME;
}

/* Returns the length of the scalar type at `at`, or 0. */
static size_t scalar_length(const char *at)
{
    if (strncmp(at, "Dh", 2) == 0)
        return 2;
    return *at && strchr("bcahstijlmfd", *at);
}

/* Reads a scalar, a vector, or a reference to an earlier vector, and gives the scalar type in it. */
static bool read_element(const char **at, struct text *vectors, size_t *vector_count, struct text *element)
{
    const char *type = *at;
    if (type[0] == 'S') {
        bool numbered = isdigit((unsigned char)type[1]);
        size_t index = numbered ? type[1] - '0' + 1 : 0;
        if (index >= *vector_count || type[1 + numbered] != '_')
            return false;
        *element = vectors[index];
        *at += 2 + numbered;
        return true;
    }
    bool is_vector = strncmp(type, "Dv", 2) == 0;
    if (is_vector) {
        type += 2 + strspn(type + 2, "0123456789");
        if (*type++ != '_' || *vector_count == MAX_VECTOR_TYPES)
            return false;
    }
    *element = (struct text){type, scalar_length(type)};
    if (is_vector)
        vectors[(*vector_count)++] = *element;
    *at = type + element->length;
    return element->length != 0;
}

/* A conversion has its result's width in its name, as in convert_int4_sat. */
static char *write_scalar_function(struct text function, char *out)
{
    char letters[WEFT_MAX_BUILTIN_NAME];
    bool is_conversion = strncmp(function.start, "convert_", strlen("convert_")) == 0;
    int length = 0;
    for (size_t i = 0; i < function.length; i++)
        if (!is_conversion || !isdigit((unsigned char)function.start[i]))
            letters[length++] = function.start[i];
    return out + sprintf(out, "_Z%d%.*s", length, length, letters);
}

bool weft_mangle_scalar(const char *name, char out[static WEFT_MAX_BUILTIN_NAME])
{
    struct text function, element, vectors[MAX_VECTOR_TYPES];
    const char *at;
    /* No part of the name grows, so `out` has room. */
    if (strlen(name) >= WEFT_MAX_BUILTIN_NAME || !split(name, &function, &at))
        return false;
    out = write_scalar_function(function, out);

    size_t vector_count = 0;
    while (*at) {
        bool is_pointer = *at == 'P';
        if (is_pointer) {
            size_t length = strncmp(at, "PU3AS", 5) == 0 && at[5] ? 6 : 1;
            out = mempcpy(out, at, length);
            at += length;
        }
        bool is_scalar = scalar_length(at) != 0;
        if (!read_element(&at, vectors, &vector_count, &element) || (is_pointer && (*at || is_scalar)))
            return false;
        out = mempcpy(out, element.start, element.length);
    }
    *out = '\0';
    return vector_count != 0;
}

unsigned weft_mangled_pointee_size(const char *name)
{
    const char *last = name + strlen(name) - 1;
    if (strchr("lmd", *last))
        return 8;
    if (strchr("ijf", *last))
        return 4;
    return strchr("st", *last) || last[-1] == 'D' ? 2 : 1;
}
