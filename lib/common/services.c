#include "common/services.h"

#include "common/printf_record.h"
#include "common/turns.h"

#include <setjmp.h>

static const char *host_string(void *context, uint64_t address)
{
    (void)context;
    return (const char *)(uintptr_t)address;
}

/* Flushing at once keeps what a kernel printed before it hung or crashed, which is when it matters most. */
static int print(const uint64_t *record)
{
    bool printed = weft_printf_record(stdout, record, host_string, NULL);
    return fflush(stdout) == 0 && printed ? 0 : -1;
}

/* A kernel's frames hold nothing that would need releasing. */
static _Thread_local jmp_buf *trap_exit;

static void trap(void)
{
    _longjmp(*trap_exit, 1);
}

bool weft_run_entry(weft_cpu_entry *entry, const void *arguments, const struct weft_launch *launch,
                    const struct weft_box *box, void *scratch)
{
    jmp_buf here;
    if (_setjmp(here)) {
        weft_turns_clean_up();
        return false;
    }
    trap_exit = &here;
    entry(arguments, launch, box, scratch);
    trap_exit = NULL;
    return true;
}

const struct weft_kernel_services weft_basic_services = {
    .print = print, .run_in_turns = weft_turns_run, .claim = weft_turns_claim, .yield = weft_turns_yield, .trap = trap};
