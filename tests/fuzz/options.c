/* Build options: none but the allowed ones may reach Clang, and any quoted word must come through whole. */
#include "common/options.h"

#include <stdlib.h>
#include <string.h>

static void check_arguments(const struct weft_bytes *arguments)
{
    for (size_t at = 0; at < arguments->size; at += strlen(arguments->data + at) + 1) {
        const char *word = arguments->data + at;
        if (strcmp(word, "-D") == 0 || strcmp(word, "-U") == 0 || strcmp(word, "-I") == 0)
            at += sizeof "-D";
        else if (!weft_has_prefix(word, "-cl-") && !weft_has_prefix(word, "-W") && strcmp(word, "-w") != 0)
            abort();
        if (at >= arguments->size)
            abort();
    }
}

static void check_quoting(const char *word)
{
    struct weft_bytes text = {}, log = {};
    struct weft_options options = {};
    weft_bytes_printf(&text, "-I");
    weft_put_option_word(&text, word);
    if (weft_parse_options(text.data, false, &options, &log) != WEFT_DONE ||
        strcmp(options.clang_arguments.data + sizeof "-I", word) != 0)
        abort();
    weft_bytes_free(&options.clang_arguments);
    weft_bytes_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct weft_bytes log = {};
    struct weft_options options = {};
    if (weft_parse_options(text, size % 2, &options, &log) == WEFT_DONE)
        check_arguments(&options.clang_arguments);
    else if (!log.size)
        abort();
    if (*text)
        check_quoting(text);
    weft_bytes_free(&options.clang_arguments);
    weft_bytes_free(&log);
    free(text);
    return 0;
}
