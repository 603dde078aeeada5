#include "common/gpu_abi.h"

void weft_put_ptx(struct weft_bytes *product, const struct weft_ptx *ptx)
{
    weft_put_text(product, ptx->text);
    weft_put_text(product, ptx->entry);
    weft_put_u64(product, ptx->shared_bytes);
    weft_put_u32(product, ptx->reports);
}

bool weft_read_ptx(struct weft_span product, struct weft_ptx *ptx)
{
    struct weft_reader reader = {.rest = product};
    ptx->text = weft_get_text(&reader);
    ptx->entry = weft_get_text(&reader);
    ptx->shared_bytes = weft_get_u64(&reader);
    ptx->reports = weft_get_u32(&reader);
    return !reader.failed;
}
