#include "arguments.h"
#include "common/cache.h"
#include "common/protocol.h"
#include "guard.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int shrink_and_show_cache(uint64_t limit)
{
    struct weft_bytes path = {};
    const char *fault = weft_cache_locate(&path);
    if (fault) {
        fprintf(stderr, "weftc: the cache '%s' is not used: %s\n", weft_bytes_text(&path), fault);
        return EXIT_FAILURE;
    }
    struct weft_cache_usage usage = weft_cache_shrink(limit);
    printf("%s: %" PRIu64 " entries, %.1f of %d MiB\n", path.data, usage.entries, (double)usage.bytes / (1 << 20),
           WEFT_CACHE_MIB);
    return usage.bytes <= limit ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(void *context)
{
    const struct weftc_arguments *arguments = context;
    switch (arguments->action) {
    case WEFTC_SERVE: return weftc_serve();
    case WEFTC_LIST_PASSES: return weftc_list_passes();
    case WEFTC_SHOW_CACHE: return shrink_and_show_cache(UINT64_MAX);
    case WEFTC_CLEAR_CACHE: return shrink_and_show_cache(0);
    default: weftc_set_busy(true); return weftc_compile(arguments);
    }
}

int main(int count, char **words)
{
    /* One heap, grown in large steps and not trimmed between builds, saves hundreds of system calls. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    struct weftc_arguments arguments;
    weftc_parse_arguments(count, words, &arguments);
    weftc_run_guarded(run, &arguments, arguments.action == WEFTC_SERVE ? STDIN_FILENO : -1,
                      (struct weftc_limits){WEFT_MAX_COMPILER_SECONDS, WEFT_MAX_COMPILER_MIB});
}
