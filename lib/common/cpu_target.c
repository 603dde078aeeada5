#include "common/cpu_target.h"

#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>

const struct weft_cpu_level weft_cpu_levels[] = {
    {"x86-64-v4", "avx512", "+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl", {512, 32, 16, true, true, true}},
    {"x86-64-v3", "avx2", "+avx2,+fma,+f16c,+bmi2", {256, 16, 8, false, true, true}},
    {"x86-64-v2", "sse4", "+sse4.2", {128, 16, 4, false, false, false}},
    {"x86-64", "sse2", "+sse2", {128, 16, 4, false, false, false}},
    {},
};

#define LEVEL_NAMES "native, avx512, avx2, sse4 or sse2"

static const struct weft_cpu_level *host_level(void)
{
    __builtin_cpu_init();
    return &weft_cpu_levels[__builtin_cpu_supports("x86-64-v4")   ? 0
                            : __builtin_cpu_supports("x86-64-v3") ? 1
                            : __builtin_cpu_supports("x86-64-v2") ? 2
                                                                  : 3];
}

/* The model and the feature bits. Registers that differ from core to core are left out. */
static struct weft_digest host_identity(void)
{
    unsigned words[14] = {host_level()->traits.vector_bits}, unused;
    __get_cpuid(0, &unused, &words[1], &unused, &unused);
    __get_cpuid(1, &words[2], &unused, &words[3], &words[4]);
    __get_cpuid_count(7, 0, &unused, &words[5], &words[6], &words[7]);
    __get_cpuid_count(7, 1, &words[8], &words[9], &words[10], &words[11]);
    __get_cpuid(0x80000001, &unused, &unused, &words[12], &words[13]);
    return weft_digest_of((struct weft_span){(const char *)words, sizeof words});
}

#elif defined __aarch64__
#include <sys/auxv.h>

const struct weft_cpu_level weft_cpu_levels[] = {
    {"generic", "neon", "+neon", {128, 32, 4, false, false, true}},
    {},
};

#define LEVEL_NAMES "native or neon"

static const struct weft_cpu_level *host_level(void)
{
    return weft_cpu_levels;
}

static struct weft_digest host_identity(void)
{
    return (struct weft_digest){getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
}

#else
#error "Weft has no instruction-set levels for this architecture"
#endif

const char *weft_select_cpu_target(const char *setting, struct weft_cpu_target *target)
{
    const struct weft_cpu_level *host = host_level();
    *target = (struct weft_cpu_target){"native", host->traits, host_identity()};
    if (!setting || !*setting || strcasecmp(setting, "native") == 0)
        return nullptr;
    for (const struct weft_cpu_level *level = weft_cpu_levels; level->name; level++) {
        if (strcasecmp(setting, level->name) != 0 && strcasecmp(setting, level->short_name) != 0)
            continue;
        if (level < host)
            return "this CPU lacks those instructions";
        *target = (struct weft_cpu_target){level->name, level->traits, weft_digest_of(weft_span_of_text(level->name))};
        return nullptr;
    }
    return "the target must be " LEVEL_NAMES;
}
