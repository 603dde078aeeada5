/* One call of printf in a kernel, as an array of 64-bit words, and its conversion to text. Records hold their own
 * length, so a device may put them end to end in a buffer. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum {
    WEFT_PRINTF_LENGTH, /* The number of words in the record. */
    WEFT_PRINTF_FORMAT, /* A device address. */
    /* For each argument, a tag and then a word for each element: a sign-extended integer, a double or an address. */
    WEFT_PRINTF_ARGUMENTS,
};

enum weft_printf_kind { WEFT_PRINTF_INTEGER, WEFT_PRINTF_FLOAT, WEFT_PRINTF_POINTER };

/* `size` is that of one element as the kernel passed it. */
static inline uint64_t weft_printf_tag(enum weft_printf_kind kind, unsigned size, unsigned elements)
{
    return (uint64_t)kind | (uint64_t)size << 8 | (uint64_t)elements << 16;
}

/* Gives the text at a device address, valid until the record is printed, or null if there is none. */
typedef const char *weft_printf_strings(void *context, uint64_t address);

/* Writes a record's text in one piece and in the C locale. A conversion that is invalid, or that does not suit its
 * argument, is written as it stands in the format, and the result is then false. */
bool weft_printf_record(FILE *stream, const uint64_t *record, weft_printf_strings *strings, void *context);
