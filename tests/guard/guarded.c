/* guarded MIB: a build that takes that much memory and never ends, under weftc's guard with limits a test can reach. */
#include "weftc/guard.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int build_forever(void *size)
{
    weftc_set_busy(true);
    if (size && mmap(nullptr, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
                     0) == MAP_FAILED)
        return EXIT_FAILURE;
    return pause();
}

int main(int argc, char **argv)
{
    size_t size = argc > 1 ? strtoul(argv[1], nullptr, 10) << 20 : 0;
    weftc_run_guarded(build_forever, (void *)size, -1, (struct weftc_limits){.seconds = size ? 60 : 1, .mib = 64});
}
