#include "common/services.h"

#include "common/printf_record.h"
#include "common/sync.h"
#include "common/turns.h"

#include <setjmp.h>

static const char *host_string(void *, uint64_t address)
{
    return (const char *)(uintptr_t)address;
}

enum { FLOOD_CALLS = 100, FLOOD_NS = 10 * 1000 * 1000 };

static WEFT_THREAD_LOCAL struct {
    uint64_t since;
    unsigned calls;
    bool owes_flush;
} printing;

/* Flushing at once keeps what a kernel printed before it hung or crashed, which is when it matters most. Only a flood
 * is left to the stream's buffer, until the box ends. */
static int print(const uint64_t *record)
{
    WEFT_DEFER_CANCELLATION;
    uint64_t now = weft_now();
    if (now - printing.since > FLOOD_NS) {
        printing.since = now;
        printing.calls = 0;
    }
    bool printed = weft_printf_record(stdout, record, host_string, nullptr);
    printing.owes_flush = ++printing.calls > FLOOD_CALLS;
    return (printing.owes_flush || fflush(stdout) == 0) && printed ? 0 : -1;
}

static void finish_printing(void)
{
    if (!printing.owes_flush)
        return;
    WEFT_DEFER_CANCELLATION;
    fflush(stdout);
    printing.owes_flush = false;
}

/* A kernel's frames hold nothing that would need releasing. */
static thread_local jmp_buf *trap_exit;

static void trap(void)
{
    _longjmp(*trap_exit, 1);
}

WEFT_CALLS_VARIANT bool weft_run_entry(weft_cpu_entry *entry, const void *arguments, const struct weft_launch *launch,
                                       const struct weft_box *box, void *scratch)
{
    jmp_buf here;
    if (_setjmp(here)) {
        weft_turns_clean_up();
        finish_printing();
        return false;
    }
    trap_exit = &here;
    entry(arguments, launch, box, scratch);
    trap_exit = nullptr;
    finish_printing();
    return true;
}

const struct weft_kernel_services weft_basic_services = {
    .print = print, .run_in_turns = weft_turns_run, .claim = weft_turns_claim, .yield = weft_turns_yield, .trap = trap};
