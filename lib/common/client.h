/* Answers to requests: from the cache, or else from the compiler process.
 * Any thread may call these, with no lock held. They block while the compiler works, and append to `log`. */
#pragma once

#include "common/cache.h"
#include "common/loader.h"
#include "common/protocol.h"

/* Starts zeroed, and is to be freed whatever the outcome. */
struct weft_answer {
    struct weft_bytes message;
    struct weft_span product; /* At the start of the message, and of entry.file if that is open. */
    struct weft_cache_entry entry;
    bool has_entry, was_cached;
};

/* Asks for the machine code of a kernel. `target` names the target to the compiler, and `identity` to the cache. */
enum weft_outcome weft_ask_for_code(const struct weft_variant_request *variant, uint32_t product, const char *target,
                                    struct weft_digest identity, struct weft_answer *answer, struct weft_bytes *log);
void weft_answer_free(struct weft_answer *answer);

/* Asks for a program binary. This fills in the request's folder, debug path and compiler. */
enum weft_outcome weft_ask_for_module(const struct weft_request *given, bool has_debug_information,
                                      struct weft_module **module, struct weft_bytes *log);
