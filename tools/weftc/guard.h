/* Whatever the input, weftc ends with a message: after a crash, past its limits, or when its client has gone. */
#pragma once

/* For one build. */
struct weftc_limits {
    unsigned seconds, mib;
};

/* Runs `work` on a large stack, and exits with its result. `client` is a socket, or -1. */
[[noreturn]] void weftc_run_guarded(int (*work)(void *argument), void *argument, int client,
                                    struct weftc_limits limits);

/* Marks the start and end of one build, to which the limits apply. */
void weftc_set_busy(bool is_busy);

unsigned long weftc_resident_mib(void);
