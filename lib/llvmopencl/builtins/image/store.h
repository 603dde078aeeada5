/* The writes that every overload of write_image comes down to. Coordinates are (x, y, z or layer, unused). */
#pragma once

#include "image.h"

void __weft_late_write_floats(image_info given, uint3 format, int4 at, float4 colour);
void __weft_late_write_signed(image_info given, uint3 format, int4 at, int4 colour);
void __weft_late_write_unsigned(image_info given, uint3 format, int4 at, uint4 colour);
void __weft_late_write_integers(image_info given, uint3 format, int4 at,
                                int4 colour); /* For SPIR-V: the format gives the sign. */
