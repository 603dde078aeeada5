/* Image formats are described by tables, not by branches, so that the code is short and folds to a few shifts when the
 * format is a constant. */
#pragma once

enum { AS_SIGNED = 1, AS_NORMALIZED = 2, AS_HALF = 4, AS_FLOAT = 8 };

/* Where each stored channel is in its 32-bit word, and how it is encoded. */
struct channel_type {
    uint4 shift, width;
    uint encoding;
};

enum { ZERO = 4, ONE };

struct channel_order {
    uchar4 stored_as; /* For red, green, blue and alpha: a stored channel, ZERO or ONE. */
    uchar4 holds;     /* For each stored channel: a colour. */
};

#define BYTES(encoding) {(uint4)(0, 8, 16, 24), (uint4)8, encoding}
#define SHORTS(encoding) {(uint4)(0, 16, 0, 16), (uint4)16, encoding}
#define WORDS(encoding) {(uint4)0, (uint4)32, encoding}
#define TYPE(name) [CLK_##name - CLK_SNORM_INT8]

static constant struct channel_type channel_types[] = {
    TYPE(SNORM_INT8) = BYTES(AS_NORMALIZED | AS_SIGNED),
    TYPE(SNORM_INT16) = SHORTS(AS_NORMALIZED | AS_SIGNED),
    TYPE(UNORM_INT8) = BYTES(AS_NORMALIZED),
    TYPE(UNORM_INT16) = SHORTS(AS_NORMALIZED),
    TYPE(UNORM_SHORT_565) = {(uint4)(11, 5, 0, 16), (uint4)(5, 6, 5, 1), AS_NORMALIZED},
    TYPE(UNORM_SHORT_555) = {(uint4)(10, 5, 0, 16), (uint4)(5, 5, 5, 1), AS_NORMALIZED},
    TYPE(UNORM_INT_101010) = {(uint4)(20, 10, 0, 30), (uint4)(10, 10, 10, 2), AS_NORMALIZED},
    TYPE(UNORM_INT_101010_2) = {(uint4)(22, 12, 2, 0), (uint4)(10, 10, 10, 2), AS_NORMALIZED},
    TYPE(SIGNED_INT8) = BYTES(AS_SIGNED),
    TYPE(SIGNED_INT16) = SHORTS(AS_SIGNED),
    TYPE(SIGNED_INT32) = WORDS(AS_SIGNED),
    TYPE(UNSIGNED_INT8) = BYTES(0),
    TYPE(UNSIGNED_INT16) = SHORTS(0),
    TYPE(UNSIGNED_INT32) = WORDS(0),
    TYPE(HALF_FLOAT) = SHORTS(AS_HALF),
    TYPE(FLOAT) = WORDS(AS_FLOAT),
};

#define ORDER(name) [CLK_##name - CLK_R]

static constant struct channel_order channel_orders[] = {
    ORDER(R) = {(uchar4)(0, ZERO, ZERO, ONE), (uchar4)(0, ZERO, ZERO, ZERO)},
    ORDER(A) = {(uchar4)(ZERO, ZERO, ZERO, 0), (uchar4)(3, ZERO, ZERO, ZERO)},
    ORDER(RG) = {(uchar4)(0, 1, ZERO, ONE), (uchar4)(0, 1, ZERO, ZERO)},
    ORDER(RA) = {(uchar4)(0, ZERO, ZERO, 1), (uchar4)(0, 3, ZERO, ZERO)},
    ORDER(RGB) = {(uchar4)(0, 1, 2, ONE), (uchar4)(0, 1, 2, ZERO)},
    ORDER(RGBA) = {(uchar4)(0, 1, 2, 3), (uchar4)(0, 1, 2, 3)},
    ORDER(BGRA) = {(uchar4)(2, 1, 0, 3), (uchar4)(2, 1, 0, 3)},
    ORDER(ARGB) = {(uchar4)(1, 2, 3, 0), (uchar4)(3, 0, 1, 2)},
    ORDER(ABGR) = {(uchar4)(3, 2, 1, 0), (uchar4)(3, 2, 1, 0)},
    ORDER(INTENSITY) = {(uchar4)(0, 0, 0, 0), (uchar4)(0, ZERO, ZERO, ZERO)},
    ORDER(LUMINANCE) = {(uchar4)(0, 0, 0, ONE), (uchar4)(0, ZERO, ZERO, ZERO)},
    ORDER(DEPTH) = {(uchar4)(0, ZERO, ZERO, ONE), (uchar4)(0, ZERO, ZERO, ZERO)},
    ORDER(sRGBA) = {(uchar4)(0, 1, 2, 3), (uchar4)(0, 1, 2, 3)},
    ORDER(sBGRA) = {(uchar4)(2, 1, 0, 3), (uchar4)(2, 1, 0, 3)},
};
