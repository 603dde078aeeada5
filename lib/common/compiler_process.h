/* The weftc processes that work for this application. Any thread may call these, with no lock held. */
#pragma once

#include "common/module.h"

/* Tells the build of Weft that is in use. Returns false, with a line in the log, if weftc cannot be found. */
bool weft_find_compiler(struct weft_digest *identity, struct weft_bytes *log);

/* Sends a request to an idle process, or to a new one, and waits for the reply. A process that crashes, is killed or
 * passes its limits gives WEFT_REFUSED. */
enum weft_outcome weft_exchange_with_compiler(struct weft_span request, struct weft_bytes *reply,
                                              struct weft_bytes *log);

/* Lets the idle processes go. */
void weft_dismiss_compilers(void);
