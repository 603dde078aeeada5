#include "common/client.h"

#include "common/compiler_process.h"
#include "common/dependencies.h"
#include "common/log.h"
#include "common/sync.h"
#include "common/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void weft_answer_free(struct weft_answer *answer)
{
    if (answer->has_entry)
        weft_cache_close(&answer->entry);
    weft_bytes_free(&answer->message);
}

static bool find_in_cache(struct weft_answer *answer, struct weft_reply *reply)
{
    return weft_cache_read(&answer->entry, &answer->message) &&
           weft_read_reply(weft_span_of_bytes(&answer->message), reply) && weft_dependencies_hold(reply->dependencies);
}

static enum weft_outcome compile(const struct weft_request *request, struct weft_answer *answer,
                                 struct weft_reply *reply, struct weft_bytes *log)
{
    struct weft_bytes message = {};
    weft_put_request(&message, request);
    enum weft_outcome outcome = message.failed
                                    ? WEFT_OUT_OF_MEMORY
                                    : weft_exchange_with_compiler(weft_span_of_bytes(&message), &answer->message, log);
    weft_bytes_free(&message);
    if (outcome != WEFT_DONE)
        return outcome;
    if (!weft_read_reply(weft_span_of_bytes(&answer->message), reply)) {
        weft_bytes_printf(log, "error: the compiler's reply is malformed\n");
        return WEFT_REFUSED;
    }
    if (reply->succeeded && reply->is_repeatable)
        weft_cache_write(&answer->entry, weft_span_of_bytes(&answer->message));
    return WEFT_DONE;
}

/* `identifying` is the request as the cache knows it. Without `request`, only the cache is asked. */
static enum weft_outcome ask(const struct weft_request *identifying, const struct weft_request *request,
                             struct weft_answer *answer, struct weft_bytes *log)
{
    struct weft_bytes key = {};
    weft_put_request(&key, identifying);
    answer->has_entry = !key.failed;
    if (answer->has_entry)
        weft_cache_open(&answer->entry, weft_digest_of(weft_span_of_bytes(&key)));
    weft_bytes_free(&key);
    if (!answer->has_entry)
        return WEFT_OUT_OF_MEMORY;

    struct weft_reply reply;
    answer->was_cached =
        find_in_cache(answer, &reply) || (request && weft_cache_claim(&answer->entry) && find_in_cache(answer, &reply));
    if (!answer->was_cached && !request)
        return WEFT_REFUSED;
    enum weft_outcome outcome = answer->was_cached ? WEFT_DONE : compile(request, answer, &reply, log);
    if (outcome != WEFT_DONE)
        return outcome;
    weft_bytes_append(log, reply.log.data, reply.log.size);
    answer->product = reply.product;
    return reply.succeeded ? WEFT_DONE : WEFT_REFUSED;
}

enum weft_outcome weft_ask_for_code(const struct weft_variant_request *variant, uint32_t product, const char *target,
                                    struct weft_digest identity, struct weft_answer *answer, struct weft_bytes *log)
{
    struct weft_bytes kernel = {};
    weft_put_kernel_info(&kernel, variant->kernel);
    struct weft_input inputs[] = {
        {WEFT_INPUT_IR, nullptr, variant->module->ir},
        {WEFT_INPUT_KERNEL_INFO, nullptr, weft_span_of_bytes(&kernel)},
        {WEFT_INPUT_VARIANT_SPEC, nullptr, {(const char *)variant->spec, sizeof *variant->spec}},
    };
    struct weft_request request = {.product = product,
                                   .wants_remarks = variant->wants_remarks,
                                   .target = target,
                                   .inputs = inputs,
                                   .input_count = 3};
    enum weft_outcome outcome = kernel.failed ? WEFT_OUT_OF_MEMORY : WEFT_REFUSED;
    if (!kernel.failed && weft_find_compiler(&request.compiler, log)) {
        /* The key holds the module's digest in place of its IR, which may be large. */
        const struct weft_digest digests[] = {variant->module->digest, identity};
        struct weft_request identifying = request;
        identifying.inputs = (struct weft_input[]){
            {WEFT_INPUT_IR, nullptr, {(const char *)digests, sizeof digests}}, inputs[1], inputs[2]};
        outcome = ask(&identifying, variant->is_optional ? nullptr : &request, answer, log);
    }
    weft_bytes_free(&kernel);
    return outcome;
}

enum weft_outcome weft_ask_for_module(const struct weft_request *given, bool has_debug_information,
                                      struct weft_module **module, struct weft_bytes *log)
{
    WEFT_DEFER_CANCELLATION;
    uint64_t start = weft_now();
    struct weft_request request = *given;
    if (!weft_find_compiler(&request.compiler, log))
        return WEFT_REFUSED;
    char *folder = getcwd(nullptr, 0);
    if (!folder && errno == ENOMEM)
        return WEFT_OUT_OF_MEMORY;
    struct weft_bytes debug_path = {};
    const struct weft_input *source = weft_find_input(&request, WEFT_INPUT_SOURCE);
    if (source && has_debug_information)
        weft_cache_keep_source(source->data, &debug_path);
    request.folder = folder;
    request.debug_path = debug_path.data;
    /* Included files are checked where they are now, so the folder matters only to debug information. */
    struct weft_request identifying = request;
    identifying.folder = has_debug_information ? folder : nullptr;

    struct weft_answer answer = {};
    enum weft_outcome outcome = ask(&identifying, &request, &answer, log);
    if (outcome == WEFT_DONE)
        outcome = weft_module_open(answer.product, request.compiler, module, log);
    /* Information that this build made can have been left out only for lack of memory. */
    if (outcome == WEFT_DONE && request.product == WEFT_MODULE_EXECUTABLE && !(*module)->has_info) {
        weft_module_release(*module);
        *module = nullptr;
        outcome = WEFT_OUT_OF_MEMORY;
    }
    if (weft_tracing)
        weft_trace_slice(0, "build", "program", start, weft_now(), "\"cached\":%s",
                         answer.was_cached ? "true" : "false");
    weft_log(WEFT_LOG_BUILDS, "program %s in %.1f ms",
             outcome != WEFT_DONE ? "refused"
             : answer.was_cached  ? "read from the cache"
                                  : "compiled",
             (double)(weft_now() - start) * 1e-6);
    weft_answer_free(&answer);
    weft_bytes_free(&debug_path);
    free(folder);
    return outcome;
}
