/* Samplers. A kernel gets only their bits. */
#include "CL/context.h"
#include "CL/mem.h"
#include "CL/properties.h"
#include "CL/reply.h"

#include <stdlib.h>

/* The API's addressing modes are consecutive, and in the order of OpenCL C's. */
enum { ADDRESS_STEP = WEFT_SAMPLER_ADDRESS_CLAMP_TO_EDGE };

static void destroy_sampler(void *object)
{
    cl_sampler sampler = object;
    weft_release(sampler->context);
    free(sampler->properties);
    free(sampler);
}

static cl_sampler create_sampler(cl_context context, cl_properties normalized, cl_properties addressing,
                                 cl_properties filter, const cl_sampler_properties *properties, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (normalized > CL_TRUE || addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return weft_fail_null(error, CL_INVALID_VALUE, "a mode of the sampler is not a valid one");
    cl_sampler sampler = weft_object_create(sizeof *sampler, WEFT_SAMPLER, destroy_sampler);
    if (!sampler)
        return weft_null_with(error, weft_no_memory());
    sampler->context = weft_retain(context);
    sampler->bits = (normalized ? WEFT_SAMPLER_NORMALIZED : 0) | (addressing - CL_ADDRESS_NONE) * ADDRESS_STEP |
                    (filter == CL_FILTER_LINEAR ? WEFT_SAMPLER_FILTER_LINEAR : WEFT_SAMPLER_FILTER_NEAREST);
    return weft_created(sampler, weft_copy_properties(properties, &sampler->properties, &sampler->property_count),
                        error);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int *error)
{
    return create_sampler(context, normalized, addressing, filter, nullptr, error);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties, cl_int *error)
{
    static const cl_properties known[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                          CL_SAMPLER_FILTER_MODE, 0};
    cl_int err = weft_check_properties(properties, known, CL_INVALID_VALUE);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    return create_sampler(context, weft_property(properties, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                          weft_property(properties, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                          weft_property(properties, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), properties, error);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return weft_api_retain(sampler, WEFT_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return weft_api_release(sampler, WEFT_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(sampler, WEFT_SAMPLER))
        return weft_invalid(WEFT_SAMPLER);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    unsigned bits = sampler->bits;
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(sampler));
    case CL_SAMPLER_CONTEXT: return WEFT_REPLY(out, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS: return WEFT_REPLY(out, cl_bool, (bits & WEFT_SAMPLER_NORMALIZED) != 0);
    case CL_SAMPLER_ADDRESSING_MODE:
        return WEFT_REPLY(out, cl_addressing_mode, CL_ADDRESS_NONE + (bits & WEFT_SAMPLER_ADDRESS_MASK) / ADDRESS_STEP);
    case CL_SAMPLER_FILTER_MODE:
        return WEFT_REPLY(out, cl_filter_mode,
                          bits & WEFT_SAMPLER_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    case CL_SAMPLER_PROPERTIES:
        return weft_reply_bytes(out, sampler->properties, sampler->property_count * sizeof *sampler->properties);
    default: return weft_unknown_query(name);
    }
}
