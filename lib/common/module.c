/* The program binary. doc/programs.md describes the format, which every later release must go on reading. */
#include "common/module.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "\x7fWeftCL\n"

enum { MAGIC_SIZE = sizeof MAGIC - 1, FORMAT_VERSION = 1, DIGEST_SIZE = 16 };
enum section { SECTION_IR = 1, SECTION_INFO = 2 };

void weft_put_binary(struct weft_bytes *binary, enum weft_module_kind kind, struct weft_span ir,
                     const struct weft_program_info *info, struct weft_digest compiler)
{
    weft_bytes_append(binary, MAGIC, MAGIC_SIZE);
    weft_put_u32(binary, FORMAT_VERSION);
    weft_put_u32(binary, kind);
    weft_put_u32(binary, SECTION_IR);
    weft_put_blob(binary, ir);
    if (info) {
        struct weft_bytes section = {};
        weft_put_digest(&section, compiler);
        weft_put_program_info(&section, info);
        weft_put_u32(binary, SECTION_INFO);
        weft_put_blob(binary, weft_span_of_bytes(&section));
        binary->failed |= section.failed;
        weft_bytes_free(&section);
    }
    weft_put_digest(binary, weft_digest_of(weft_span_of_bytes(binary)));
}

bool weft_looks_like_binary(struct weft_span binary)
{
    return binary.size >= MAGIC_SIZE && memcmp(binary.data, MAGIC, MAGIC_SIZE) == 0;
}

/* Information that cannot be read is left out, and made again from the IR. */
static void read_info(struct weft_module *module, struct weft_span section, struct weft_digest compiler)
{
    struct weft_reader reader = {.rest = section};
    if (module->kind != WEFT_MODULE_EXECUTABLE || !weft_digests_equal(weft_get_digest(&reader), compiler))
        return;
    weft_program_info_free(&module->info);
    module->info = (struct weft_program_info){};
    weft_get_program_info(&reader, &module->info);
    module->has_info = !reader.failed;
}

/* Returns what is wrong, or null. */
static const char *read_binary(struct weft_module *module, struct weft_digest compiler)
{
    struct weft_span binary = weft_span_of_bytes(&module->binary);
    if (!weft_looks_like_binary(binary))
        return "was not made by Weft";
    if (binary.size < MAGIC_SIZE + DIGEST_SIZE)
        return "is cut short";
    binary.size -= DIGEST_SIZE;
    module->digest = weft_get_digest(&(struct weft_reader){.rest = {binary.data + binary.size, DIGEST_SIZE}});
    if (!weft_digests_equal(module->digest, weft_digest_of(binary)))
        return "is damaged or cut short";

    struct weft_reader reader = {.rest = {binary.data + MAGIC_SIZE, binary.size - MAGIC_SIZE}};
    if (weft_get_u32(&reader) > FORMAT_VERSION)
        return "was made by a later release of Weft";
    uint32_t kind = weft_get_u32(&reader);
    if (kind != WEFT_MODULE_OBJECT && kind != WEFT_MODULE_LIBRARY && kind != WEFT_MODULE_EXECUTABLE)
        return "is of an unknown kind";
    module->kind = kind;
    while (reader.rest.size && !reader.failed) {
        uint32_t tag = weft_get_u32(&reader);
        struct weft_span section = weft_get_blob(&reader);
        if (tag == SECTION_IR)
            module->ir = section;
        else if (tag == SECTION_INFO)
            read_info(module, section, compiler);
    }
    return reader.failed || !module->ir.size ? "is malformed" : nullptr;
}

enum weft_outcome weft_module_open(struct weft_span binary, struct weft_digest compiler, struct weft_module **module,
                                   struct weft_bytes *log)
{
    struct weft_module *opened = calloc(1, sizeof *opened);
    if (!opened)
        return WEFT_OUT_OF_MEMORY;
    atomic_init(&opened->references, 1);
    weft_bytes_append(&opened->binary, binary.data, binary.size);
    if (opened->binary.failed) {
        weft_module_release(opened);
        return WEFT_OUT_OF_MEMORY;
    }
    const char *fault = read_binary(opened, compiler);
    if (fault) {
        weft_bytes_printf(log, "error: the program binary %s\n", fault);
        weft_module_release(opened);
        return WEFT_REFUSED;
    }
    *module = opened;
    return WEFT_DONE;
}

struct weft_module *weft_module_retain(struct weft_module *module)
{
    atomic_fetch_add(&module->references, 1);
    return module;
}

void weft_module_release(struct weft_module *module)
{
    if (!module || atomic_fetch_sub(&module->references, 1) > 1)
        return;
    weft_program_info_free(&module->info);
    weft_bytes_free(&module->binary);
    free(module);
}
