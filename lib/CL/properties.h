/* Lists of names and values that end with a 0. A null list is an empty one. */
#pragma once

#include "CL/object.h"

/* Returns `refusal` if a name is repeated or is not in `known`, which ends with 0. */
cl_int weft_check_properties(const cl_properties *list, const cl_properties *known, cl_int refusal);

/* The place of the name's value, or null. */
const cl_properties *weft_find_property(const cl_properties *list, cl_properties name);

static inline cl_properties weft_property(const cl_properties *list, cl_properties name, cl_properties otherwise)
{
    const cl_properties *value = weft_find_property(list, name);
    return value ? *value : otherwise;
}

/* Keeps a list for the query that returns it. `length` counts the final 0, and is 0 for a null list. */
cl_int weft_copy_properties(const cl_properties *list, cl_properties **copy, size_t *length);
