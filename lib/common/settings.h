/* The environment variables that Weft reads. doc/settings.md describes them. */
#pragma once

#include <stddef.h>

enum weft_setting {
    WEFT_SETTING_DEVICES,
    WEFT_SETTING_THREADS,
    WEFT_SETTING_CPU,
    WEFT_SETTING_EFFORT,
    WEFT_SETTING_CACHE_DIR,
    WEFT_SETTING_LOG,
    WEFT_SETTING_TRACE,
    WEFT_SETTING_CHECK,
    WEFT_SETTING_COUNT,
};

/* The value, or null if it is unset or empty. A set-user-id process has none. */
const char *weft_setting(enum weft_setting setting);

/* Says on stderr that the value is wrong and what was `expected`. The caller goes on with the default. */
void weft_setting_refuse(enum weft_setting setting, const char *expected);

/* Reads the next word of a list that commas or white space separate, advancing *list. `words` ends with null.
 * Returns the word's index in it, whatever its case, or one of these. */
enum { WEFT_NO_MORE_WORDS = -1, WEFT_UNKNOWN_WORD = -2 };
int weft_next_word(const char **list, const char *const *words);

/* Bit n is set if the setting lists words[n]. Other words are refused. */
unsigned weft_setting_words(enum weft_setting setting, const char *const *words);

/* A whole number from 1 to `limit`, or 0 if the setting is unset or refused. */
unsigned weft_setting_number(enum weft_setting setting, unsigned limit);
