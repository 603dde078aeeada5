/* Makes one of Weft's requests to the C library fail. The library's own links to those functions are redirected, so the
 * loader and the sanitizers keep theirs. */
#pragma once

#include <stdatomic.h>

/* `requests` counts them, and the one whose number is `failing_request` fails. */
extern atomic_long requests, failing_request;

/* For memory, threads and writes, and `with_files` also for opening, reading, renaming and loading. */
void install_faults(bool with_files);
