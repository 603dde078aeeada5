/* What every file of the built-in library shares. doc/builtins.md explains how the library is linked.
 *
 * Once a file defines one overload of a built-in, Clang hides the others from the rest of that file, and converts
 * arguments to fit. So define an overload before the code that calls it, or call it from another file. */
#pragma once

#include "primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* A vector overload that is not defined is made by applying the scalar one, or COMPONENT(name) if there is one, to
 * each component. Scalar arguments are repeated, and a last argument that points to a vector is stepped through. */
#define COMPONENT(name) PASTE(__component_, name)
/* These take the place of `name` in calls that may be approximate, and in calls that never see a NaN. */
#define RELAXED(name) PASTE(__relaxed_, name)
#define WITHOUT_NANS(name) PASTE(__without_nans_, name)

/* Each of these expands to F(item, ...) for every item. */
#define EACH_SIGNED(F, ...) F(char, __VA_ARGS__) F(short, __VA_ARGS__) F(int, __VA_ARGS__) F(long, __VA_ARGS__)
#define EACH_UNSIGNED(F, ...) F(uchar, __VA_ARGS__) F(ushort, __VA_ARGS__) F(uint, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define EACH_INTEGER(F, ...) EACH_SIGNED(F, __VA_ARGS__) EACH_UNSIGNED(F, __VA_ARGS__)
#define EACH_FLOAT(F, ...) F(float, __VA_ARGS__) F(double, __VA_ARGS__) F(half, __VA_ARGS__)
#define EACH_TYPE(F, ...) EACH_INTEGER(F, __VA_ARGS__) EACH_FLOAT(F, __VA_ARGS__)
#define EACH_VECTOR_WIDTH(F, ...) \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define EACH_WIDTH(F, ...) F(, __VA_ARGS__) EACH_VECTOR_WIDTH(F, __VA_ARGS__)
#define EACH_WRITABLE_SPACE(F, ...) \
    F(__private, __VA_ARGS__) F(__global, __VA_ARGS__) F(__local, __VA_ARGS__) F(__generic, __VA_ARGS__)
#define EACH_SPACE(F, ...) EACH_WRITABLE_SPACE(F, __VA_ARGS__) F(__constant, __VA_ARGS__)

#define BITS(T) ((int)sizeof(T) * 8)
#define AS(T, value) __builtin_astype((value), T)

/* The integer types as wide as the scalar type T. */
#define SIGNED(T) PASTE(SIGNED_, T)
#define UNSIGNED(T) PASTE(u, SIGNED(T))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

/* Limits of an integer type. */
#define IS_SIGNED(T) ((T)(-1) < 0)
#define HIGHEST(T) ((T)(ULONG_MAX >> (64 - BITS(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~HIGHEST(T))
