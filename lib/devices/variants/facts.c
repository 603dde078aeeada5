#include "devices/variants/facts.h"

#include "common/image.h"

#include <stdlib.h>
#include <string.h>

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET_RELAXED(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

enum { WATCHES_PER_IMAGE = 7, LARGEST_WATCHED = 128, CALM_LAUNCHES = 8 };

static void watch(struct weft_history *history, uint32_t offset, uint32_t words, bool is_format)
{
    history->watches[history->watch_count++] =
        (struct weft_watch){.offset = offset, .words = words, .is_format = is_format};
}

static void watch_image(struct weft_history *history, uint32_t offset)
{
    watch(history, offset + offsetof(struct weft_image, row_pitch), 2, false);
    watch(history, offset + offsetof(struct weft_image, slice_pitch), 2, false);
    watch(history, offset + offsetof(struct weft_image, width), 2, false);
    watch(history, offset + offsetof(struct weft_image, depth), 1, false);
    watch(history, offset + offsetof(struct weft_image, pixel_size), 1, true);
    watch(history, offset + offsetof(struct weft_image, channel_order), 1, true);
    watch(history, offset + offsetof(struct weft_image, channel_type), 1, true);
}

/* Vectors and structs are watched a word at a time. */
static uint32_t count_fields(const struct weft_argument_info *argument)
{
    bool has_fields = argument->kind == WEFT_ARGUMENT_VALUE && argument->size > 8 && argument->size <= LARGEST_WATCHED;
    return has_fields && argument->offset % 4 == 0 ? argument->size / 4 : 0;
}

static void watch_fields(struct weft_history *history, const struct weft_argument_info *argument)
{
    for (uint32_t i = 0, count = count_fields(argument); i < count; i++) {
        watch(history, argument->offset + 4 * i, 1, false);
        history->watches[history->watch_count - 1].may_be_in_address = (i | 1) < count && argument->offset % 8 == 0;
    }
}

bool weft_history_init(struct weft_history *history, const struct weft_kernel_info *kernel)
{
    size_t capacity = 1;
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        capacity += kernel->arguments[i].kind == WEFT_ARGUMENT_IMAGE ? WATCHES_PER_IMAGE
                                                                     : 1 + count_fields(&kernel->arguments[i]);
    if (!(history->watches = malloc(capacity * sizeof *history->watches)))
        return false;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        if (argument->kind == WEFT_ARGUMENT_IMAGE)
            watch_image(history, argument->offset);
        else if (argument->kind == WEFT_ARGUMENT_SAMPLER)
            watch(history, argument->offset, 2, true);
        else if (argument->kind == WEFT_ARGUMENT_VALUE && (argument->size == 4 || argument->size == 8))
            watch(history, argument->offset, argument->size / 4, false);
        else
            watch_fields(history, argument);
    }
    return true;
}

static uint32_t word_at(const struct weft_kernel_work *work, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, work->arguments + offset, sizeof word);
    return word;
}

static uint64_t watched_value(const struct weft_watch *watch, const struct weft_kernel_work *work)
{
    return word_at(work, watch->offset) | (watch->words > 1 ? (uint64_t)word_at(work, watch->offset + 4) << 32 : 0);
}

static uint64_t size_digest(const struct weft_launch *launch)
{
    return launch->global_size[0] ^ launch->global_size[1] << 26 ^ launch->global_size[2] << 48;
}

static void observe(struct weft_history *history, struct weft_watch *watch, uint64_t value, uint64_t launch)
{
    if (RELAXED(watch->value) == value)
        return;
    SET_RELAXED(watch->value, value);
    SET_RELAXED(watch->changed_at_launch, launch);
    SET_RELAXED(watch->changed_at_ns, RELAXED(history->busy_ns));
}

void weft_history_observe(struct weft_history *history, const struct weft_kernel_work *work)
{
    uint64_t launch = RELAXED(history->launches);
    SET_RELAXED(history->launches, launch + 1);
    observe(history, &history->global_size, size_digest(&work->launch), launch);
    for (unsigned i = 0; i < history->watch_count; i++)
        observe(history, &history->watches[i], watched_value(&history->watches[i], work), launch);
}

static bool is_steady(const struct weft_history *history, const struct weft_watch *watch, uint64_t calm_ns)
{
    uint64_t changed = RELAXED(watch->changed_at_launch);
    return !calm_ns || !changed ||
           (RELAXED(history->launches) >= changed + CALM_LAUNCHES &&
            RELAXED(history->busy_ns) >= RELAXED(watch->changed_at_ns) + calm_ns);
}

bool weft_has_uniform_groups(const struct weft_launch *launch)
{
    bool is_uniform = true;
    for (int d = 0; d < 3; d++)
        is_uniform &= launch->group_count[d] * launch->local_size[d] == launch->global_size[d];
    return is_uniform;
}

static uint32_t true_assumptions(const struct weft_kernel_work *work)
{
    const struct weft_launch *launch = &work->launch;
    bool is_small = true;
    for (int d = 0; d < 3; d++)
        is_small &= launch->global_offset[d] + launch->global_size[d] <= WEFT_SMALL_LIMIT;
    bool has_offset = launch->global_offset[0] | launch->global_offset[1] | launch->global_offset[2];
    return work->buffer_facts | (has_offset ? 0 : WEFT_ASSUME_ZERO_OFFSET) | (is_small ? WEFT_ASSUME_SMALL_RANGE : 0) |
           (weft_has_uniform_groups(launch) ? WEFT_ASSUME_UNIFORM_GROUPS : 0);
}

static void describe_range(struct weft_variant_spec *spec, enum weft_effort effort, const struct weft_kernel_work *work)
{
    *spec = (struct weft_variant_spec){.effort = effort, .assumptions = true_assumptions(work)};
    for (int d = 0; d < 3 && spec->assumptions & WEFT_ASSUME_UNIFORM_GROUPS; d++)
        spec->local_size[d] = work->launch.local_size[d];
}

/* Addresses differ from run to run, so a variant that knew one would never be found in the cache. */
static bool looks_like_address(const struct weft_watch *watch, const struct weft_kernel_work *work)
{
    enum { LOWEST_MAPPED = 0x5000, HIGHEST_MAPPED = 0xffff }; /* Their upper halves, on Linux. */
    uint32_t upper = watch->may_be_in_address ? word_at(work, watch->offset | 4) : 0;
    return upper >= LOWEST_MAPPED && upper <= HIGHEST_MAPPED;
}

static void learn(struct weft_variant_spec *spec, const struct weft_watch *watch, const struct weft_kernel_work *work)
{
    if (spec->known_word_count + watch->words > WEFT_MAX_KNOWN_WORDS || looks_like_address(watch, work))
        return;
    for (uint32_t offset = watch->offset; offset < watch->offset + 4 * watch->words; offset += 4)
        spec->known_words[spec->known_word_count++] = (struct weft_known_word){offset, word_at(work, offset)};
}

void weft_spec_basic(struct weft_variant_spec *spec, const struct weft_history *history,
                     const struct weft_kernel_work *work)
{
    describe_range(spec, WEFT_EFFORT_QUICK, work);
    /* Races need not be looked for in a buffer that is only read. */
    if (!(spec->assumptions & WEFT_CHECK_RACES))
        spec->assumptions &= ~WEFT_ASSUME_DISJOINT_BUFFERS;
    for (unsigned i = 0; i < history->watch_count; i++)
        if (history->watches[i].is_format)
            learn(spec, &history->watches[i], work);
}

void weft_spec_steady(struct weft_variant_spec *spec, const struct weft_history *history,
                      const struct weft_kernel_work *work, uint64_t calm_ns)
{
    describe_range(spec, WEFT_EFFORT_FULL, work);
    if (spec->assumptions & WEFT_ASSUME_SMALL_RANGE && is_steady(history, &history->global_size, calm_ns))
        for (int d = 0; d < 3; d++)
            spec->global_size[d] = work->launch.global_size[d];
    for (unsigned i = 0; i < history->watch_count; i++)
        if (history->watches[i].is_format || is_steady(history, &history->watches[i], calm_ns))
            learn(spec, &history->watches[i], work);
}

static bool size_holds(const uint32_t known[3], const uint64_t actual[3])
{
    return !known[0] || (known[0] == actual[0] && known[1] == actual[1] && known[2] == actual[2]);
}

bool weft_spec_holds(const struct weft_variant_spec *spec, bool needs_groups, const struct weft_kernel_work *work)
{
    if (!size_holds(spec->global_size, work->launch.global_size) ||
        (needs_groups && !size_holds(spec->local_size, work->launch.local_size)))
        return false;
    for (uint32_t i = 0; i < spec->known_word_count; i++)
        if (word_at(work, spec->known_words[i].offset) != spec->known_words[i].value)
            return false;
    return !(spec->assumptions & ~true_assumptions(work));
}

unsigned weft_spec_rank(const struct weft_variant_spec *spec)
{
    unsigned knowledge = __builtin_popcount(spec->assumptions) + !!spec->global_size[0] + spec->known_word_count;
    /* The local size shapes the whole of the code, so it counts for more than everything else that can be known. */
    return (!!spec->local_size[0] * 2 + (spec->effort == WEFT_EFFORT_FULL)) * 2 * WEFT_MAX_KNOWN_WORDS + knowledge;
}
