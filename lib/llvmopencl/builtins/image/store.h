/* The writes that every overload of write_image comes down to. Coordinates are (x, y, z or layer, unused). */
#pragma once

#include "image.h"

void __weft_write_floats(image_info image, int4 at, float4 colour);
void __weft_write_signed(image_info image, int4 at, int4 colour);
void __weft_write_unsigned(image_info image, int4 at, uint4 colour);
void __weft_write_integers(image_info image, int4 at, int4 colour); /* For SPIR-V: the format gives the sign. */
