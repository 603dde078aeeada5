#include "devices/cpu/code.h"

#include "common/log.h"
#include "common/settings.h"

#include <pthread.h>

static struct weft_cpu_target target;

static void read_target(void)
{
    const char *problem = weft_select_cpu_target(weft_setting(WEFT_SETTING_CPU), &target);
    if (problem)
        weft_log_line("WEFT_CPU is '%s': %s", weft_setting(WEFT_SETTING_CPU), problem);
}

const struct weft_cpu_target *weft_cpu_target(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_target);
    return &target;
}

static bool load_code(struct weft_device *, const struct weft_variant_request *request, struct weft_variant *variant,
                      struct weft_bytes *log)
{
    struct weft_cpu_code *cpu = (struct weft_cpu_code *)variant;
    if (!weft_load_cpu_variant(request, &target, &cpu->loaded, log))
        return false;
    cpu->code = *cpu->loaded.variant;
    variant->needs_groups = cpu->code.needs_groups;
    variant->rivals_possible = cpu->code.rivals;
    variant->was_cached = cpu->loaded.was_cached;
    return true;
}

static void unload_code(struct weft_variant *variant)
{
    weft_unload_cpu_variant(&((struct weft_cpu_code *)variant)->loaded);
}

cl_int weft_cpu_load(struct weft_device *, struct weft_module *module, struct weft_instance **instance)
{
    static const struct weft_code_loader loader = {sizeof(struct weft_cpu_code), load_code, unload_code};
    return weft_variants_load(&loader, module, instance);
}
