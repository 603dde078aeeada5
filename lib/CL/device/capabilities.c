#include "CL/device/capabilities.h"

#include "common/bytes.h"
#include "common/extensions.h"

#include <stdio.h>

static bool is_selected(const struct weft_extension *row, unsigned wanted, unsigned unwanted)
{
    return (row->flags & (wanted | unwanted | WEFT_UNLISTED)) == wanted;
}

static cl_int reply_and_free(const struct weft_reply *out, struct weft_bytes *answer, size_t terminator)
{
    cl_int error =
        answer->failed ? weft_no_memory() : weft_reply_bytes(out, weft_bytes_text(answer), answer->size + terminator);
    weft_bytes_free(answer);
    return error;
}

cl_int weft_reply_extension_names(const struct weft_reply *out, unsigned wanted, unsigned unwanted)
{
    struct weft_bytes answer = {};
    for (const struct weft_extension *row = weft_extensions; row->name; row++)
        if (is_selected(row, wanted, unwanted))
            weft_bytes_printf(&answer, "%s%s", answer.size ? " " : "", row->name);
    return reply_and_free(out, &answer, 1);
}

cl_int weft_reply_extension_versions(const struct weft_reply *out, unsigned wanted, unsigned unwanted)
{
    struct weft_bytes answer = {};
    for (const struct weft_extension *row = weft_extensions; row->name; row++) {
        if (!is_selected(row, wanted, unwanted))
            continue;
        cl_name_version entry = {.version = row->version};
        snprintf(entry.name, sizeof entry.name, "%s", row->name);
        weft_bytes_append(&answer, &entry, sizeof entry);
    }
    return reply_and_free(out, &answer, 0);
}
