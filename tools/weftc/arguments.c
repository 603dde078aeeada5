#include "arguments.h"

#include "common/kernel_abi.h"
#include "common/options.h"
#include "llvmopencl/gpu/gpu.h"

#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: weftc [OPTION]... FILE...\n"
    "Compiles and links OpenCL C, SPIR-V and Weft's program binaries. '-' is standard input.\n"
    "\n"
    "  -o FILE               write there; text goes to standard output otherwise.\n"
    "                        A name in .s or .ptx asks for assembly, and one in .ll for IR\n"
    "  --emit KIND           binary     for clCreateProgramWithBinary (the default with -o)\n"
    "                        info       kernels, arguments and variables\n"
    "                        portable   the LLVM IR that a binary holds\n"
    "                        ir, asm    a kernel's final LLVM IR or assembly\n"
    "                        so         a kernel's shared object\n"
    "                        none       only check (the default without -o)\n"
    "  -S                    the same as --emit asm\n"
    "  -c, --library         make an object or a library, to be linked later\n"
    "  -D, -U, -I, -W..., -w, -g, -cl-...\n"
    "                        build options, as for clBuildProgram\n"
    "  --options TEXT        build options in one string\n"
    "  --remarks             tell, by source line, how each kernel was vectorised\n"
    "\n"
    "What machine code is made for:\n"
    "  --kernel NAME         one kernel in place of all\n"
    "  --target NAME         native (the default), avx512, avx2, sse4, sse2, a CPU as LLVM names it,\n"
    "                        or a GPU such as sm_90, whose assembly is PTX\n"
    "  --effort LEVEL        quick, as for a first launch; full (the default), as for a hot kernel; or scalar\n"
    "  --local-size X[,Y,Z]  and --global-size: the sizes of the launch\n"
    "  --assume LIST         any of zero-offset, small-range, small-buffers, disjoint-buffers, uniform-groups,\n"
    "                        aligned-buffers; or all\n"
    "  --known OFFSET=VALUE  four bytes of the argument block; --emit info shows the offsets\n"
    "  --check LIST          with the checks of WEFT_CHECK: bounds, races or all. A binary then keeps its source\n"
    "                        lines for their reports\n"
    "\n"
    "For work on the compiler; a FILE may also be LLVM IR that ends in .ll:\n"
    "  --passes LIST         run only these passes or stages, Weft's or LLVM's, and print the IR\n"
    "  --stop-after NAME     print the IR after this pass or stage\n"
    "  --print-after-all     print the IR after every pass, to standard error\n"
    "  --time-passes         print the processor time of each pass\n"
    "  --verify              verify the IR after each pass; implied by --passes\n"
    "  --list-passes\n"
    "\n"
    "  --show-cache, --clear-cache, --help, --version\n"
    "\n"
    "The exit status is 0 for success, 1 if the build fails, and 2 for a mistake in the command line.\n";

static const char *const output_names[] = {"", "binary", "info", "portable", "ir", "asm", "so", "none", nullptr};
static const char *const effort_names[] = {"quick", "full", "scalar", nullptr};
/* In the order of their bits. */
static const char *const assumption_names[] = {"zero-offset",    "small-range",     "small-buffers", "disjoint-buffers",
                                               "uniform-groups", "aligned-buffers", "all",           nullptr};
static const char *const check_names[] = {"bounds", "races", "all", nullptr};

struct cursor {
    char **word, **end;
    const char *option, *value;
};

[[gnu::format(printf, 1, 2), noreturn]] static void refuse(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("weftc: ", stderr);
    vfprintf(stderr, format, values);
    fputs("\nTry 'weftc --help'.\n", stderr);
    va_end(values);
    exit(EXIT_USAGE);
}

/* Matches "NAME VALUE" and "NAME=VALUE". */
static bool takes_value(struct cursor *cursor, const char *name)
{
    if (!weft_has_prefix(*cursor->word, name))
        return false;
    const char *rest = *cursor->word + strlen(name);
    if (*rest && *rest != '=')
        return false;
    if (!*rest && ++cursor->word == cursor->end)
        refuse("%s needs a value", name);
    cursor->option = name;
    cursor->value = *rest ? rest + 1 : *cursor->word;
    return true;
}

static unsigned choose(const struct cursor *cursor, const char *text, size_t length, const char *const *names)
{
    for (unsigned i = 0; names[i]; i++)
        if (length && strlen(names[i]) == length && strncmp(text, names[i], length) == 0)
            return i;
    struct weft_bytes values = {};
    for (unsigned i = 0; names[i]; i++)
        weft_bytes_printf(&values, "%s%s", values.size ? ", " : "", names[i]);
    refuse("'%.*s' is not a value of %s, which takes: %s", (int)length, text, cursor->option, weft_bytes_text(&values));
}

/* Bit n stands for names[n], and the last name for all the others. */
static uint32_t parse_set(const struct cursor *cursor, const char *const *names)
{
    uint32_t set = 0;
    for (const char *text = cursor->value; *text; text += *text == ',') {
        size_t length = strcspn(text, ",");
        unsigned bit = choose(cursor, text, length, names);
        bool is_all = !names[bit + 1];
        set |= (1U << bit) - is_all;
        text += length;
    }
    return set;
}

static void parse_sizes(const struct cursor *cursor, uint32_t sizes[3])
{
    sizes[1] = sizes[2] = 1;
    const char *text = cursor->value;
    for (int i = 0; i < 3; i++) {
        char *end;
        unsigned long size = strtoul(text, &end, 10);
        if (size == 0 || size > UINT32_MAX || (*end && *end != ',' && *end != 'x'))
            break;
        sizes[i] = size;
        if (!*end)
            return;
        text = end + 1;
    }
    refuse("%s needs one to three positive sizes, such as 16,16", cursor->option);
}

static void parse_known_word(const struct cursor *cursor, struct weft_variant_spec *spec)
{
    char *middle, *end = nullptr;
    struct weft_known_word word = {.offset = strtoul(cursor->value, &middle, 0)};
    if (*middle == '=')
        word.value = strtoll(middle + 1, &end, 0);
    if (!end || end == middle + 1 || *end || word.offset % 4)
        refuse("--known needs a multiple of 4 and an integer, such as 16=1024");
    if (spec->known_word_count == WEFT_MAX_KNOWN_WORDS)
        refuse("--known may be given at most %d times", WEFT_MAX_KNOWN_WORDS);
    uint32_t at = spec->known_word_count++;
    for (; at > 0 && spec->known_words[at - 1].offset > word.offset; at--)
        spec->known_words[at] = spec->known_words[at - 1];
    spec->known_words[at] = word;
}

static bool parse_option_with_value(struct cursor *cursor, struct weftc_arguments *arguments)
{
    if (takes_value(cursor, "-o"))
        arguments->output_path = cursor->value;
    else if (weft_has_prefix(*cursor->word, "-o"))
        arguments->output_path = *cursor->word + strlen("-o");
    else if (takes_value(cursor, "--emit"))
        arguments->output = choose(cursor, cursor->value, strlen(cursor->value), output_names);
    else if (takes_value(cursor, "--options"))
        weft_bytes_printf(&arguments->build_options, " %s", cursor->value);
    else if (takes_value(cursor, "--kernel"))
        arguments->kernel = cursor->value;
    else if (takes_value(cursor, "--target"))
        arguments->target = cursor->value;
    else if (takes_value(cursor, "--effort"))
        arguments->spec.effort = choose(cursor, cursor->value, strlen(cursor->value), effort_names);
    else if (takes_value(cursor, "--local-size"))
        parse_sizes(cursor, arguments->spec.local_size);
    else if (takes_value(cursor, "--global-size"))
        parse_sizes(cursor, arguments->spec.global_size);
    else if (takes_value(cursor, "--assume"))
        arguments->spec.assumptions |= parse_set(cursor, assumption_names);
    else if (takes_value(cursor, "--check"))
        arguments->spec.assumptions |= parse_set(cursor, check_names) * WEFT_CHECK_BOUNDS;
    else if (takes_value(cursor, "--known"))
        parse_known_word(cursor, &arguments->spec);
    else if (takes_value(cursor, "--passes"))
        arguments->passes = cursor->value;
    else if (takes_value(cursor, "--stop-after"))
        arguments->stop_after = cursor->value;
    else
        return false;
    return true;
}

static bool parse_switch(const char *word, struct weftc_arguments *arguments)
{
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        exit(fputs(usage, stdout) < 0);
    else if (strcmp(word, "--version") == 0)
        exit(puts("weftc " WEFT_VERSION " (LLVM " LLVM_VERSION_STRING ")") < 0);
    else if (strcmp(word, "--serve") == 0)
        arguments->action = WEFTC_SERVE;
    else if (strcmp(word, "--list-passes") == 0)
        arguments->action = WEFTC_LIST_PASSES;
    else if (strcmp(word, "--show-cache") == 0)
        arguments->action = WEFTC_SHOW_CACHE;
    else if (strcmp(word, "--clear-cache") == 0)
        arguments->action = WEFTC_CLEAR_CACHE;
    else if (strcmp(word, "-S") == 0)
        arguments->output = WEFTC_ASSEMBLY;
    else if (strcmp(word, "-c") == 0)
        arguments->module_kind = WEFT_MODULE_OBJECT;
    else if (strcmp(word, "--library") == 0)
        arguments->module_kind = WEFT_MODULE_LIBRARY;
    else if (strcmp(word, "--remarks") == 0)
        arguments->wants_remarks = true;
    else if (strcmp(word, "--time-passes") == 0)
        arguments->wants_timing = true;
    else if (strcmp(word, "--verify") == 0)
        arguments->verifies = true;
    else if (strcmp(word, "--print-after-all") == 0)
        arguments->prints_after_all = true;
    else
        return false;
    return true;
}

static void take_build_option(struct cursor *cursor, struct weft_bytes *options)
{
    const char *word = *cursor->word;
    weft_put_option_word(options, word);
    if (strlen(word) == 2 && strchr("DUI", word[1]) && cursor->word + 1 < cursor->end)
        weft_put_option_word(options, *++cursor->word);
}

static enum weftc_output default_output(const struct weftc_arguments *arguments)
{
    if (arguments->passes || arguments->stop_after)
        return WEFTC_IR;
    if (!arguments->output_path)
        return WEFTC_NOTHING;
    const char *suffix = strrchr(arguments->output_path, '.');
    if (suffix && (!strcmp(suffix, ".s") || !strcmp(suffix, ".ptx")))
        return WEFTC_ASSEMBLY;
    return suffix && !strcmp(suffix, ".ll") ? WEFTC_IR : WEFTC_BINARY;
}

static void complete(struct weftc_arguments *arguments)
{
    if (!arguments->file_count)
        refuse("no input file");
    struct weft_options options = {};
    struct weft_bytes log = {};
    if (weft_parse_options(weft_bytes_text(&arguments->build_options), false, &options, &log) != WEFT_DONE)
        refuse("%.*s", (int)strcspn(weft_bytes_text(&log), "\n"), weft_bytes_text(&log));
    weft_bytes_free(&options.clang_arguments);

    const uint32_t *local = arguments->spec.local_size;
    if ((double)local[0] * local[1] * local[2] > WEFT_MAX_GROUP_SIZE)
        refuse("--local-size may give at most %d work-items", WEFT_MAX_GROUP_SIZE);
    if (arguments->output == WEFTC_DEFAULT)
        arguments->output = default_output(arguments);
    if (!arguments->output_path && (arguments->output == WEFTC_BINARY || arguments->output == WEFTC_SHARED_OBJECT))
        refuse("--emit %s needs -o", output_names[arguments->output]);
    bool needs_executable = arguments->output != WEFTC_BINARY && arguments->output != WEFTC_PORTABLE_IR &&
                            arguments->output != WEFTC_NOTHING && !arguments->passes;
    if (needs_executable && arguments->module_kind != WEFT_MODULE_EXECUTABLE)
        refuse("--emit %s needs a linked program, so it cannot go with -c or --library",
               output_names[arguments->output]);
    if ((arguments->spec.assumptions & WEFT_ANY_CHECK || arguments->wants_remarks) &&
        weft_is_gpu_target(arguments->target))
        refuse("%s is only for CPU targets", arguments->wants_remarks ? "--remarks" : "--check");
    arguments->verifies |= arguments->passes != nullptr;
}

void weftc_parse_arguments(int count, char **words, struct weftc_arguments *arguments)
{
    *arguments = (struct weftc_arguments){
        .files = weft_allocate(count, sizeof *arguments->files),
        .module_kind = WEFT_MODULE_EXECUTABLE,
        .target = "native",
        .spec.effort = WEFT_EFFORT_FULL,
    };
    bool takes_options = true;
    for (struct cursor cursor = {.word = words + 1, .end = words + count}; cursor.word < cursor.end; cursor.word++) {
        const char *word = *cursor.word;
        if (!takes_options || word[0] != '-' || !word[1])
            arguments->files[arguments->file_count++] = word;
        else if (strcmp(word, "--") == 0)
            takes_options = false;
        else if (parse_switch(word, arguments) || parse_option_with_value(&cursor, arguments))
            continue;
        else if (word[1] == '-')
            refuse("unknown option '%s'", word);
        else
            take_build_option(&cursor, &arguments->build_options);
    }
    if (arguments->action == WEFTC_COMPILE)
        complete(arguments);
}
