#include "CL/properties.h"

const cl_properties *weft_find_property(const cl_properties *list, cl_properties name)
{
    for (; list && *list; list += 2)
        if (*list == name)
            return list + 1;
    return nullptr;
}

cl_int weft_check_properties(const cl_properties *list, const cl_properties *known, cl_int refusal)
{
    for (const cl_properties *name = list; name && *name; name += 2) {
        const cl_properties *match = known;
        while (*match && *match != *name)
            match++;
        if (!*match || weft_find_property(list, *name) != name + 1)
            return weft_fail(refusal, "property 0x%lx is unknown here, or repeated", (unsigned long)*name);
    }
    return CL_SUCCESS;
}

cl_int weft_copy_properties(const cl_properties *list, cl_properties **copy, size_t *length)
{
    if (!list)
        return CL_SUCCESS;
    size_t count = 1;
    while (list[count - 1])
        count += 2;
    if (!(*copy = weft_duplicate(list, count * sizeof *list)))
        return weft_no_memory();
    *length = count;
    return CL_SUCCESS;
}
