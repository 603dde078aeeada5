#include "common/printf_record.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELD = 1 << 20 }; /* The largest width or precision. */

struct conversion {
    char flags[6];
    int width, precision; /* The precision is -1 if absent. */
    unsigned elements;    /* 1 without a vector specifier. */
    unsigned size;        /* What the length modifier says, or 0. */
    char specifier;
};

struct argument {
    enum weft_printf_kind kind;
    unsigned size, elements;
    const uint64_t *values;
};

struct printer {
    FILE *stream;
    const uint64_t *next, *end; /* The arguments not yet used. */
    weft_printf_strings *strings;
    void *context;
};

static bool take_argument(struct printer *printer, struct argument *argument)
{
    if (printer->next >= printer->end)
        return false;
    uint64_t tag = *printer->next++;
    *argument = (struct argument){tag & 0xff, tag >> 8 & 0xff, tag >> 16 & 0xff, printer->next};
    if (argument->elements > (size_t)(printer->end - printer->next))
        return false;
    printer->next += argument->elements;
    return true;
}

/* A number past MAX_FIELD comes back as some such number. */
static int parse_number(const char **text)
{
    int number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number > MAX_FIELD ? number : number * 10 + (**text - '0');
    return number;
}

static unsigned parse_length(const char **text)
{
    static const struct {
        const char *name;
        unsigned size;
    } modifiers[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}, {"j", 8}};
    for (size_t i = 0; i < sizeof modifiers / sizeof *modifiers; i++) {
        size_t length = strlen(modifiers[i].name);
        if (!strncmp(*text, modifiers[i].name, length)) {
            *text += length;
            return modifiers[i].size;
        }
    }
    return 0;
}

/* Reads what follows a '%', and returns its end. */
static const char *parse_conversion(const char *text, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1, .elements = 1};
    for (size_t count = 0; *text && strchr("-+ #0", *text); text++)
        if (!strchr(conversion->flags, *text))
            conversion->flags[count++] = *text;
    conversion->width = parse_number(&text);
    if (*text == '.') {
        text++;
        conversion->precision = parse_number(&text);
    }
    if (*text == 'v') {
        text++;
        conversion->elements = (unsigned)parse_number(&text);
    }
    conversion->size = parse_length(&text);
    conversion->specifier = *text;
    return *text ? text + 1 : text;
}

static bool suits(const struct conversion *conversion, const struct argument *argument)
{
    if (conversion->elements != argument->elements || conversion->width > MAX_FIELD ||
        conversion->precision > MAX_FIELD)
        return false;
    if (conversion->specifier == 's')
        return argument->kind == WEFT_PRINTF_POINTER;
    if (strchr("aAeEfFgG", conversion->specifier))
        return argument->kind == WEFT_PRINTF_FLOAT;
    return strchr("diouxXcp", conversion->specifier) && argument->kind != WEFT_PRINTF_FLOAT;
}

static void print_integer(FILE *stream, const char *format, const struct conversion *conversion, unsigned size,
                          uint64_t value)
{
    unsigned unused_bits = size && size < 8 ? 64 - size * 8 : 0;
    value <<= unused_bits;
    if (conversion->specifier == 'd' || conversion->specifier == 'i')
        fprintf(stream, format, conversion->width, conversion->precision, (long long)value >> unused_bits);
    else
        fprintf(stream, format, conversion->width, conversion->precision, (unsigned long long)value >> unused_bits);
}

static void print_element(const struct printer *printer, const struct conversion *conversion,
                          const struct argument *argument, uint64_t value)
{
    FILE *stream = printer->stream;
    char specifier = conversion->specifier, format[16];
    bool is_integer = strchr("diouxX", specifier);
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", specifier);
    if (is_integer) {
        unsigned size = conversion->size ? conversion->size : conversion->elements > 1 ? argument->size : 4;
        print_integer(stream, format, conversion, size, value);
    } else if (specifier == 'c') {
        fprintf(stream, format, conversion->width, -1, (int)(unsigned char)value);
    } else if (specifier == 'p') {
        char address[24];
        snprintf(address, sizeof address, "0x%llx", (unsigned long long)value);
        fprintf(stream, strchr(conversion->flags, '-') ? "%-*s" : "%*s", conversion->width, address);
    } else if (specifier == 's') {
        const char *text = value ? printer->strings(printer->context, value) : nullptr;
        fprintf(stream, format, conversion->width, conversion->precision, text ? text : "(null)");
    } else {
        double real;
        memcpy(&real, &value, sizeof real);
        fprintf(stream, format, conversion->width, conversion->precision, real);
    }
}

static bool print_conversion(struct printer *printer, const struct conversion *conversion)
{
    if (conversion->specifier == '%')
        return fputc('%', printer->stream) != EOF;
    struct argument argument;
    if (!conversion->specifier || !take_argument(printer, &argument) || !suits(conversion, &argument))
        return false;
    for (unsigned i = 0; i < argument.elements; i++) {
        if (i)
            fputc(',', printer->stream);
        print_element(printer, conversion, &argument, argument.values[i]);
    }
    return true;
}

static bool print_format(struct printer *printer, const char *format)
{
    bool valid = true;
    for (const char *percent; (percent = strchr(format, '%'));) {
        fwrite(format, 1, (size_t)(percent - format), printer->stream);
        struct conversion conversion;
        format = parse_conversion(percent + 1, &conversion);
        if (!print_conversion(printer, &conversion)) {
            fwrite(percent, 1, (size_t)(format - percent), printer->stream);
            valid = false;
        }
    }
    return fputs(format, printer->stream) != EOF && valid;
}

bool weft_printf_record(FILE *stream, const uint64_t *record, weft_printf_strings *strings, void *context)
{
    const char *format = record[WEFT_PRINTF_FORMAT] ? strings(context, record[WEFT_PRINTF_FORMAT]) : nullptr;
    locale_t plain = format ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain)
        return false;
    struct printer printer = {stream, record + WEFT_PRINTF_ARGUMENTS, record + record[WEFT_PRINTF_LENGTH], strings,
                              context};
    locale_t before = uselocale(plain);
    flockfile(stream);
    bool printed = print_format(&printer, format);
    funlockfile(stream);
    uselocale(before);
    freelocale(plain);
    return printed;
}
