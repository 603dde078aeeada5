#include "arguments.h"
#include "guard.h"

#include <malloc.h>
#include <unistd.h>

static int run(void *context)
{
    const struct weftc_arguments *arguments = context;
    switch (arguments->action) {
    case WEFTC_SERVE: return weftc_serve();
    case WEFTC_LIST_PASSES: return weftc_list_passes();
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
    weftc_run_guarded(run, &arguments, arguments.action == WEFTC_SERVE ? STDIN_FILENO : -1);
}
