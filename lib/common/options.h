/* Build options. Only those named here reach Clang, so that none can load a plugin or write a file. */
#pragma once

#include "common/module.h"

enum weft_language { WEFT_LANGUAGE_C, WEFT_LANGUAGE_CXX };

struct weft_options {
    struct weft_bytes clang_arguments; /* Each ends with a zero byte. */
    uint32_t flags;                    /* enum weft_build_flag */
    enum weft_language language;
    unsigned language_version; /* As __OPENCL_C_VERSION__ has it, or 0 if no option names one. */
    const char *standard;      /* As Clang names it. */
    bool warnings_are_errors;
    bool asks_for_optimisation; /* By -O1 or higher, which otherwise is only the default. */
    bool creates_library;
};

/* `is_link` tells clLinkProgram's options from those of a compilation. `text` may be null.
 * Fills a zeroed struct, whose clang_arguments the caller frees whatever the outcome. */
enum weft_outcome weft_parse_options(const char *text, bool is_link, struct weft_options *options,
                                     struct weft_bytes *log);

/* Appends `word` in such a way that it is parsed as one word, whatever it holds. */
void weft_put_option_word(struct weft_bytes *text, const char *word);
