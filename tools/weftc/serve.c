/* weftc as the runtime's compiler process. Standard input is the socket. */
#include "arguments.h"
#include "guard.h"
#include "llvmopencl/build.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* It leaves when it is idle or has grown large; the runtime starts another when it needs one. */
enum { IDLE_MILLISECONDS = 5000, KEPT_MIB = 512 };

static bool answer(const struct weft_request *request)
{
    struct weft_unit unit = {};
    weft_unit_create(&unit);
    LLVMContextSetDiscardValueNames(unit.context, true);
    struct weft_influences influences = {};
    struct weft_bytes product = {}, message = {};
    weftc_set_busy(true);
    bool succeeded = weft_make_product(&unit, request, &influences, &product);
    weftc_set_busy(false);
    struct weft_reply reply = {
        .succeeded = succeeded,
        .is_repeatable = !influences.reads_clock,
        .product = weft_span_of_bytes(&product),
        .log = weft_span_of_bytes(&unit.log),
        .dependencies = weft_span_of_bytes(&influences.dependencies),
    };
    weft_put_reply(&message, &reply);
    if (message.failed || product.failed || influences.dependencies.failed)
        weft_give_up("the compiler ran out of memory");
    bool was_sent = weft_send_message(STDIN_FILENO, weft_span_of_bytes(&message));
    weft_bytes_free(&message);
    weft_bytes_free(&product);
    weft_bytes_free(&influences.dependencies);
    weft_unit_destroy(&unit);
    return was_sent;
}

/* Where memory ends before the compiler's limit does, the kernel is to kill the compiler, not the application. */
static void offer_to_die_first(void)
{
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    weft_write_file(file, weft_span_of_text("1000"));
    close(file);
}

int weftc_serve(void)
{
    offer_to_die_first();
    for (bool goes_on = true; goes_on; goes_on = goes_on && weftc_resident_mib() < KEPT_MIB) {
        struct weft_bytes message = {};
        struct weft_request request;
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, IDLE_MILLISECONDS) <= 0 ||
            !weft_receive_message(STDIN_FILENO, &message))
            break;
        if (!weft_read_request(weft_span_of_bytes(&message), &request))
            weft_give_up("the compiler got a malformed request; it and the library may be from different builds");
        goes_on = answer(&request);
        free((void *)request.inputs);
        weft_bytes_free(&message);
    }
    return EXIT_SUCCESS;
}
