#include "common/options.h"

#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\u00a0"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct plain_option {
    const char *name;
    uint32_t flags;
    bool reaches_clang;
} plain_options[] = {
    {"-cl-single-precision-constant", 0, true},
    {"-cl-fp32-correctly-rounded-divide-sqrt", 0, true},
    {"-cl-mad-enable", 0, true},
    {"-cl-no-signed-zeros", 0, true},
    {"-cl-unsafe-math-optimizations", WEFT_BUILD_UNSAFE_MATH, true},
    {"-cl-finite-math-only", WEFT_BUILD_FINITE_MATH, true},
    {"-cl-fast-relaxed-math", WEFT_BUILD_UNSAFE_MATH | WEFT_BUILD_FINITE_MATH, true},
    {"-w", 0, true},
    {"-cl-denorms-are-zero", WEFT_BUILD_DENORMS_ARE_ZERO, false},
    {"-cl-opt-disable", WEFT_BUILD_OPT_DISABLE, false},
    {"-cl-uniform-work-group-size", WEFT_BUILD_UNIFORM_GROUPS, false},
    {"-cl-kernel-arg-info", WEFT_BUILD_ARGUMENT_INFO, false},
    {"-g", WEFT_BUILD_DEBUG, false},
    {"-O0", WEFT_BUILD_OPT_DISABLE, false},
    {"-cl-no-signed-zeroes", 0, false}, /* Early specifications spell the link option so. */
    {"-cl-no-subgroup-ifp", 0, false},
    {"-cl-strict-aliasing", 0, false},
};

/* Tuning options of NVIDIA, Intel and AMD, which applications pass to any device. They change no result. */
static const char *const ignored_prefixes[] = {"-cl-nv-", "-nv-", "-cl-intel-", "-fbin-", "-fno-bin-"};

static const struct standard {
    const char *name, *clang_name;
    enum weft_language language;
    unsigned version;
} standards[] = {
    {"CL1.0", "CL1.0", WEFT_LANGUAGE_C, 100},           {"CL1.1", "CL1.1", WEFT_LANGUAGE_C, 110},
    {"CL1.2", "CL1.2", WEFT_LANGUAGE_C, 120},           {"CL2.0", "CL2.0", WEFT_LANGUAGE_C, 200},
    {"CL3.0", "CL3.0", WEFT_LANGUAGE_C, 300},           {"CL3.1", "CL3.0", WEFT_LANGUAGE_C, 310},
    {"CLC++", "CLC++1.0", WEFT_LANGUAGE_CXX, 200},      {"CLC++1.0", "CLC++1.0", WEFT_LANGUAGE_CXX, 200},
    {"CLC++2021", "CLC++2021", WEFT_LANGUAGE_CXX, 300},
};

struct parser {
    const char *rest;
    struct weft_bytes word;
    struct weft_options *options;
    struct weft_bytes *log;
    bool enables_link_options;
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Text copied from a web page may have no-break spaces among them. */
static size_t length_of_spaces(const char *text)
{
    size_t length = strspn(text, SPACES);
    while (weft_has_prefix(text + length, NO_BREAK_SPACE)) {
        length += strlen(NO_BREAK_SPACE);
        length += strspn(text + length, SPACES);
    }
    return length;
}

/* The length of the character constant, such as 'a' or '\n', that `text` starts with, or 0. */
static size_t character_constant_length(const char *text)
{
    size_t end = text[0] == '\'' && text[1] == '\\' ? 3 : 2;
    return text[0] == '\'' && strnlen(text, end) == end && text[end] == '\'' ? end + 1 : 0;
}

/* Splits as a shell would, with allowances for text that was never meant for one: a backslash escapes only quotes,
 * spaces and itself; character constants and a lone apostrophe stay; and in a macro definition, spaces inside
 * parentheses do not end the word. Returns false if a double quote is left open. */
static bool read_word(struct parser *parser, bool is_definition)
{
    const char *text = parser->rest + length_of_spaces(parser->rest);
    is_definition |= weft_has_prefix(text, "-D");
    parser->word.size = 0;
    weft_bytes_extend(&parser->word, 0);
    char quote = 0;
    for (long depth = 0; *text; text++) {
        size_t length = 1;
        if (*text == '\\' && quote != '\'' && is_one_of(text[1], quote ? "\"\\" : "\"'\\ ")) {
            text++;
        } else if (quote) {
            if (*text == quote) {
                quote = 0;
                continue;
            }
        } else if (is_definition && character_constant_length(text)) {
            length = character_constant_length(text);
        } else if (*text == '"' || (*text == '\'' && strchr(text + 1, '\''))) {
            quote = *text;
            continue;
        } else if (length_of_spaces(text)) {
            length = length_of_spaces(text);
            const char *next = text + length;
            if (depth <= 0 || !*next || (next[0] == '-' && is_one_of(next[1], "DIUWcw")))
                break;
        } else if (is_definition) {
            depth += (*text == '(') - (*text == ')');
        }
        weft_bytes_append(&parser->word, text, length);
        text += length - 1;
    }
    parser->rest = text;
    if (quote)
        weft_bytes_printf(parser->log, "error: a quotation mark in the options is not closed\n");
    return !quote;
}

void weft_put_option_word(struct weft_bytes *text, const char *word)
{
    weft_bytes_printf(text, " \"");
    for (; *word; word++)
        weft_bytes_printf(text, "%s%c", is_one_of(*word, "\"\\") ? "\\" : "", *word);
    weft_bytes_printf(text, "\"");
}

static bool pass_on(struct parser *parser, const char *argument)
{
    weft_bytes_append(&parser->options->clang_arguments, argument, strlen(argument) + 1);
    return true;
}

/* -D, -U or -I, with its value in the same word or the next. */
static bool parse_preprocessor_option(struct parser *parser)
{
    const char option[] = {'-', parser->word.data[1], 0};
    size_t skipped = parser->word.size > 2 ? 2 : 0;
    if (!skipped && !read_word(parser, option[1] == 'D'))
        return false;
    const char *value = weft_bytes_text(&parser->word) + skipped;
    if (!*value || (!skipped && *value == '-' && option[1] != 'I')) {
        weft_bytes_printf(parser->log, "error: the option %s lacks its %s\n", option,
                          option[1] == 'I' ? "folder" : "macro name");
        return false;
    }
    return pass_on(parser, option) && pass_on(parser, value);
}

static bool parse_standard(struct parser *parser, const char *name)
{
    for (size_t i = 0; i < COUNT(standards); i++) {
        if (strcasecmp(name, standards[i].name) == 0) {
            parser->options->language = standards[i].language;
            parser->options->language_version = standards[i].version;
            parser->options->standard = standards[i].clang_name;
            return true;
        }
    }
    weft_bytes_printf(parser->log, "error: -cl-std names '%s', but must name one of", name);
    for (size_t i = 0; i < COUNT(standards); i++)
        weft_bytes_printf(parser->log, " %s%s", standards[i].name, i + 1 < COUNT(standards) ? "," : "\n");
    return false;
}

static bool is_warning_option(const char *word)
{
    return weft_has_prefix(word, "-W") && word[2] &&
           !word[2 + strspn(word + 2, "abcdefghijklmnopqrstuvwxyz0123456789+-=#")];
}

static bool parse_word(struct parser *parser, bool is_link)
{
    struct weft_options *options = parser->options;
    const char *word = weft_bytes_text(&parser->word);
    if (!*word)
        return true;
    for (size_t i = 0; i < COUNT(plain_options); i++) {
        if (strcmp(word, plain_options[i].name) == 0) {
            options->flags |= plain_options[i].flags;
            return !plain_options[i].reaches_clang || pass_on(parser, word);
        }
    }
    for (size_t i = 0; i < COUNT(ignored_prefixes); i++)
        if (weft_has_prefix(word, ignored_prefixes[i]))
            return true;
    if (weft_has_prefix(word, "-O") && (!word[2] || (is_one_of(word[2], "123") && !word[3])))
        return options->asks_for_optimisation = true;
    if (word[0] == '-' && is_one_of(word[1], "DUI"))
        return parse_preprocessor_option(parser);
    if (weft_has_prefix(word, "-cl-std="))
        return parse_standard(parser, word + strlen("-cl-std="));
    if (is_warning_option(word)) {
        options->warnings_are_errors |= strcmp(word, "-Werror") == 0;
        return pass_on(parser, word);
    }
    if (is_link && strcmp(word, "-create-library") == 0)
        return options->creates_library = true;
    if (is_link && strcmp(word, "-enable-link-options") == 0)
        return parser->enables_link_options = true;
    weft_bytes_printf(parser->log, "error: '%s' is not a %s option%s\n", word, is_link ? "link" : "build",
                      word[0] == '-' ? "" : "; a value that holds spaces needs quotation marks");
    return false;
}

static void note_typography(const char *text, struct weft_bytes *log)
{
    static const char *const marks[] = {"\u2013", "\u2014", "\u2212", "\u2018", "\u2019", "\u201c", "\u201d"};
    for (size_t i = 0; i < COUNT(marks); i++)
        if (strstr(text, marks[i]))
            weft_bytes_printf(log, "note: %s is typographic; type a plain hyphen or quotation mark\n", marks[i]);
}

enum weft_outcome weft_parse_options(const char *text, bool is_link, struct weft_options *options,
                                     struct weft_bytes *log)
{
    struct parser parser = {.rest = text ? text : "", .options = options, .log = log};
    if (weft_has_prefix(parser.rest, BYTE_ORDER_MARK))
        parser.rest += strlen(BYTE_ORDER_MARK);
    options->standard = "CL1.2";
    bool is_valid = true;
    while (is_valid && *parser.rest && !parser.word.failed)
        is_valid = read_word(&parser, false) && (parser.word.failed || parse_word(&parser, is_link));
    if (!is_valid)
        note_typography(text, log);
    if (is_valid && parser.enables_link_options && !options->creates_library) {
        weft_bytes_printf(log, "error: -enable-link-options needs -create-library\n");
        is_valid = false;
    }
    bool lacked_memory = parser.word.failed || options->clang_arguments.failed;
    weft_bytes_free(&parser.word);
    return lacked_memory ? WEFT_OUT_OF_MEMORY : is_valid ? WEFT_DONE : WEFT_REFUSED;
}
