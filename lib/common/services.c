#include "common/services.h"

#include "common/printf_record.h"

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

const struct weft_kernel_services weft_basic_services = {.print = print};
