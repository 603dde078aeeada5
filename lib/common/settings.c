#include "common/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const names[WEFT_SETTING_COUNT] = {
    [WEFT_SETTING_DEVICES] = "WEFT_DEVICES",
    [WEFT_SETTING_THREADS] = "WEFT_THREADS",
    [WEFT_SETTING_CPU] = "WEFT_CPU",
    [WEFT_SETTING_EFFORT] = "WEFT_EFFORT",
    [WEFT_SETTING_CACHE_DIR] = "WEFT_CACHE_DIR",
    [WEFT_SETTING_LOG] = "WEFT_LOG",
    [WEFT_SETTING_TRACE] = "WEFT_TRACE",
    [WEFT_SETTING_CHECK] = "WEFT_CHECK",
};

static const char separators[] = ", \t\r\n\"'";

const char *weft_setting(enum weft_setting setting)
{
    const char *value = secure_getenv(names[setting]);
    return value && *value ? value : nullptr;
}

void weft_setting_refuse(enum weft_setting setting, const char *expected)
{
    fprintf(stderr, "weft: %s is '%s', but should be %s\n", names[setting], weft_setting(setting), expected);
}

int weft_next_word(const char **list, const char *const *words)
{
    const char *word = *list + strspn(*list, separators);
    size_t length = strcspn(word, separators);
    *list = word + length;
    if (!length)
        return WEFT_NO_MORE_WORDS;
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && !strncasecmp(word, words[i], length))
            return i;
    return WEFT_UNKNOWN_WORD;
}

unsigned weft_setting_words(enum weft_setting setting, const char *const *words)
{
    const char *list = weft_setting(setting);
    unsigned found = 0, unknown = 0;
    for (int index; list && (index = weft_next_word(&list, words)) != WEFT_NO_MORE_WORDS;) {
        if (index == WEFT_UNKNOWN_WORD)
            unknown++;
        else
            found |= 1u << index;
    }
    if (unknown) {
        char expected[256] = "made of these words:";
        for (size_t i = 0, used; words[i]; i++) {
            used = strlen(expected);
            snprintf(expected + used, sizeof expected - used, " %s", words[i]);
        }
        weft_setting_refuse(setting, expected);
    }
    return found;
}

unsigned weft_setting_number(enum weft_setting setting, unsigned limit)
{
    const char *value = weft_setting(setting);
    if (!value)
        return 0;
    char *end;
    long number = strtol(value + strspn(value, separators), &end, 10);
    if (number >= 1 && number <= limit && !end[strspn(end, separators)])
        return number;
    char expected[64];
    snprintf(expected, sizeof expected, "a number from 1 to %u", limit);
    weft_setting_refuse(setting, expected);
    return 0;
}
