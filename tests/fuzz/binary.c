/* Program binaries. The input gets a correct checksum, since no mutation would get past it otherwise. */
#include "common/module.h"

static void open_binary(struct weft_bytes *binary)
{
    struct weft_bytes log = {};
    struct weft_module *module;
    if (weft_module_open(weft_span_of_bytes(binary), (struct weft_digest){}, &module, &log) == WEFT_DONE) {
        if (module->has_info) {
            weft_find_kernel(&module->info, "k");
            weft_put_program_info(&log, &module->info);
        }
        weft_digest_of(module->ir);
        weft_module_release(module);
    }
    weft_bytes_free(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct weft_bytes binary = {};
    weft_bytes_append(&binary, data, size);
    open_binary(&binary);
    weft_put_digest(&binary, weft_digest_of(weft_span_of_bytes(&binary)));
    open_binary(&binary);
    weft_bytes_free(&binary);

    /* The section on kernels alone, which mutations of a whole binary seldom reach. */
    struct weft_program_info info = {};
    weft_get_program_info(&(struct weft_reader){.rest = {(const char *)data, size}}, &info);
    weft_program_info_free(&info);
    return 0;
}
