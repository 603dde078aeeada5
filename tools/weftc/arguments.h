/* weftc's command line. */
#pragma once

#include "common/bytes.h"
#include "common/variant.h"

enum { EXIT_USAGE = 2 };

enum weftc_action { WEFTC_COMPILE, WEFTC_SERVE, WEFTC_LIST_PASSES, WEFTC_SHOW_CACHE, WEFTC_CLEAR_CACHE };

enum weftc_output {
    WEFTC_DEFAULT,
    WEFTC_BINARY,
    WEFTC_INFO,
    WEFTC_PORTABLE_IR,
    WEFTC_IR,
    WEFTC_ASSEMBLY,
    WEFTC_SHARED_OBJECT,
    WEFTC_NOTHING,
};

struct weftc_arguments {
    enum weftc_action action;
    const char **files;
    unsigned file_count;
    struct weft_bytes build_options;
    uint32_t module_kind; /* enum weft_module_kind */
    enum weftc_output output;
    const char *output_path, *kernel, *target, *passes, *stop_after;
    struct weft_variant_spec spec;
    bool wants_remarks, wants_timing, verifies, prints_after_all;
};

/* Exits after --help, --version or a mistake. */
void weftc_parse_arguments(int count, char **words, struct weftc_arguments *arguments);

/* Each returns the exit status. */
int weftc_compile(const struct weftc_arguments *arguments);
int weftc_list_passes(void);
int weftc_serve(void);
