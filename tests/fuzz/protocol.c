/* Messages between the runtime and weftc: whatever is accepted must be written back at the same size. */
#include "common/protocol.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct weft_span message = {(const char *)data, size};
    struct weft_bytes copy = {};
    struct weft_request request;
    if (weft_read_request(message, &request)) {
        weft_put_request(&copy, &request);
        /* A text ends at its first zero byte. */
        if (copy.size > size)
            abort();
    }
    free((void *)request.inputs);
    weft_bytes_free(&copy);

    struct weft_reply reply;
    if (weft_read_reply(message, &reply)) {
        weft_put_reply(&copy, &reply);
        if (copy.size != size)
            abort();
    }
    weft_bytes_free(&copy);
    return 0;
}
