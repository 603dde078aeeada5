/* The reads that every overload of read_image comes down to. Coordinates are (x, y, z or layer, unused). */
#pragma once

#include "image.h"

float4 __weft_late_read_floats(image_info given, uint3 format, uint sampler, int4 at, uint axes);
uint4 __weft_late_read_integers(image_info given, uint3 format, uint sampler, int4 at, uint axes);
float4 __weft_late_sample_floats(image_info given, uint3 format, uint sampler, float4 at, uint axes);
uint4 __weft_late_sample_integers(image_info given, uint3 format, uint sampler, float4 at, uint axes);
float4 __weft_late_sample_volume(image_info given, uint3 format, uint sampler, float4 at);

HELPER float4 sample_floats(image_info image, uint3 format, uint sampler, float4 at, uint axes)
{
    return axes & AXIS_Z ? __weft_late_sample_volume(image, format, sampler, at)
                         : __weft_late_sample_floats(image, format, sampler, at, axes);
}

HELPER uint4 sample_integers(image_info image, uint3 format, uint sampler, float4 at, uint axes)
{
    return __weft_late_sample_integers(image, format, sampler, at, axes);
}
