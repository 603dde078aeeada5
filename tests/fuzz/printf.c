/* printf's formats and records. The input is a format, a zero byte, and the words of the arguments. */
#include "common/printf_record.h"

#include <stdlib.h>
#include <string.h>

/* Each word may become a field a million characters wide. */
enum { FORMAT_ADDRESS = 1, MAX_WORDS = 64 };

static const char *string_at(void *format, uint64_t address)
{
    return address == FORMAT_ADDRESS ? format : address % 2 ? "%n%s text" : nullptr;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *format = strndup((const char *)data, size);
    size_t length = strlen(format), words = (size - length - (length < size)) / sizeof(uint64_t);
    words = words < MAX_WORDS ? words : MAX_WORDS;
    uint64_t *record = calloc(WEFT_PRINTF_ARGUMENTS + words, sizeof *record);
    record[WEFT_PRINTF_LENGTH] = WEFT_PRINTF_ARGUMENTS + words;
    record[WEFT_PRINTF_FORMAT] = FORMAT_ADDRESS;
    memcpy(record + WEFT_PRINTF_ARGUMENTS, data + size - words * sizeof *record, words * sizeof *record);

    char *text;
    size_t text_size;
    FILE *stream = open_memstream(&text, &text_size);
    bool is_valid = weft_printf_record(stream, record, string_at, format);
    fclose(stream);
    /* What comes before the first conversion is copied, and a format without one is valid. */
    size_t plain = strcspn(format, "%");
    if (strncmp(text, format, plain) != 0 || (plain == length && (!is_valid || text_size != length)))
        abort();
    free(text);
    free(record);
    free(format);
    return 0;
}
