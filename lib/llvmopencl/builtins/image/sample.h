/* The reads that every overload of read_image comes down to. Coordinates are (x, y, z or layer, unused). */
#pragma once

#include "image.h"

float4 __weft_late_read_floats(image_info given, uint3 format, uint sampler, int4 at, uint axes);
uint4 __weft_late_read_integers(image_info given, uint3 format, uint sampler, int4 at, uint axes);
float4 __weft_late_sample_floats(image_info given, uint3 format, uint sampler, float4 at, uint axes);
uint4 __weft_late_sample_integers(image_info given, uint3 format, uint sampler, float4 at, uint axes);
