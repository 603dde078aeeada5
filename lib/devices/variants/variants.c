/* A kernel's variants form an array that only grows, so launches read it without a lock. The first launch that none
 * fits waits for a quick compile. Full compiles happen in the background, one at a time. */
#include "devices/variants/variants.h"

#include "common/log.h"
#include "common/settings.h"
#include "common/trace.h"
#include "devices/variants/facts.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    MAX_QUICK = 4, /* Specialised ones. Further kinds of launch share one that assumes nothing, until they are hot. */
    MAX_FULL = 16,
    MAX_VARIANTS = MAX_QUICK + MAX_FULL + 1,
    HOT_NS = 10 * 1000 * 1000,
    CALM_NS = 200 * 1000 * 1000,
    SHORTEST_LAP_NS = 10 * 1000, /* The times of shorter launches say little about their code. */
    /* Rivals are compiled only while background compiles have taken less than this, or this share of kernels' time. */
    FREE_COMPILING_NS = 250 * 1000 * 1000,
    BUSY_PER_COMPILING = 16,
    ADAPTIVE = -1,
};

struct weft_kernel_variants {
    struct variant_instance *instance;
    const struct weft_kernel_info *info;
    struct weft_history history;
    struct weft_variant *variants[MAX_VARIANTS];
    atomic_uint count;

    /* Guarded by `lock`. */
    unsigned quick_count;
    atomic_uint full_count; /* Failures included. */
    unsigned compiling_in;  /* The process generation in which a launch is compiling, or 0. */
    unsigned ordered_in;    /* Likewise for `order`. */
    struct weft_variant_spec order;
    struct weft_variant *challenged;          /* If the order is for a rival of this. */
    struct weft_kernel_variants *prev, *next; /* Among the orders. */
};

struct variant_instance {
    struct weft_instance base;
    const struct weft_code_loader *loader;
    atomic_uint references; /* The owner's, and one for each order. */
    atomic_bool is_unloaded;
    struct weft_module *module;
    size_t kernel_count;
    _Atomic(struct weft_kernel_variants *) kernels[]; /* Each is made at its first launch. */
};

static int pinned_effort = ADAPTIVE;
static unsigned pinned_rival;

static struct weft_lock lock;
static unsigned generation = 1; /* Rises in a child of fork(), where the threads that were compiling do not exist. */
static atomic_uint compiles_ended;
static struct weft_kernel_variants *orders;
static atomic_bool has_thread;
static uint64_t compiling_ns, contested_ns; /* In all: in the background, and in variants that could have rivals. */

static void take_lock(void)
{
    weft_lock(&lock);
}

static void drop_lock(void)
{
    weft_unlock(&lock);
}

static void reset_in_child(void)
{
    generation++;
    orders = nullptr;
    has_thread = false;
    drop_lock();
}

static void read_settings(void)
{
    enum { RIVAL = WEFT_EFFORT_SCALAR + 1 };
    static const char *const efforts[] = {[WEFT_EFFORT_QUICK] = "quick",
                                          [WEFT_EFFORT_FULL] = "full",
                                          [WEFT_EFFORT_SCALAR] = "scalar",
                                          [RIVAL] = "rival",
                                          nullptr};
    unsigned chosen = weft_setting_words(WEFT_SETTING_EFFORT, efforts);
    if (chosen & (chosen - 1))
        weft_setting_refuse(WEFT_SETTING_EFFORT, "only one of scalar, quick, full and rival");
    else if (chosen)
        pinned_effort = (pinned_rival = chosen == 1 << RIVAL) ? WEFT_EFFORT_FULL : __builtin_ctz(chosen);
    pthread_atfork(take_lock, drop_lock, reset_in_child);
}

void weft_variants_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
}

cl_int weft_variants_load(const struct weft_code_loader *loader, struct weft_module *module,
                          struct weft_instance **result)
{
    size_t count = (size_t)module->info.kernel_count + module->info.internal_kernel_count;
    struct variant_instance *instance = calloc(1, sizeof *instance + count * sizeof *instance->kernels);
    if (!instance)
        return CL_OUT_OF_HOST_MEMORY;
    instance->loader = loader;
    instance->references = 1;
    instance->module = weft_module_retain(module);
    instance->kernel_count = count;
    *result = &instance->base;
    return CL_SUCCESS;
}

static void free_variant(struct weft_variant *variant)
{
    if (!variant)
        return;
    for (unsigned i = 0; i < WEFT_MAX_RIVALS; i++)
        free_variant(variant->rivals[i]);
    variant->kernel->instance->loader->unload(variant);
    free(variant);
}

static void free_kernel(struct weft_kernel_variants *kernel)
{
    if (!kernel)
        return;
    for (unsigned i = 0; i < kernel->count; i++)
        free_variant(kernel->variants[i]);
    free(kernel->history.watches);
    free(kernel);
}

static void release_instance(struct variant_instance *instance)
{
    if (--instance->references)
        return;
    for (size_t i = 0; i < instance->kernel_count; i++)
        free_kernel(instance->kernels[i]);
    weft_module_release(instance->module);
    free(instance);
}

void weft_variants_unload(struct weft_instance *base)
{
    struct variant_instance *instance = (struct variant_instance *)base;
    instance->is_unloaded = true;
    release_instance(instance);
}

static struct weft_kernel_variants *kernel_of(const struct weft_kernel_work *work)
{
    struct variant_instance *instance = (struct variant_instance *)work->instance;
    _Atomic(struct weft_kernel_variants *) *place = &instance->kernels[work->info - instance->module->info.kernels];
    struct weft_kernel_variants *existing = *place;
    if (existing)
        return existing;
    struct weft_kernel_variants *kernel = calloc(1, sizeof *kernel);
    if (kernel && weft_history_init(&kernel->history, work->info)) {
        kernel->instance = instance;
        kernel->info = work->info;
        if (atomic_compare_exchange_strong(place, &existing, kernel))
            return kernel;
    }
    free_kernel(kernel);
    return existing;
}

static void log_variant(const struct weft_variant *variant, uint64_t began, uint64_t ended)
{
    static const char *const efforts[] = {
        [WEFT_EFFORT_QUICK] = "quick", [WEFT_EFFORT_FULL] = "full", [WEFT_EFFORT_SCALAR] = "scalar"};
    const struct weft_variant_spec *spec = &variant->spec;
    if (weft_tracing)
        weft_trace_slice(0, "build", variant->kernel->info->name, began, ended, "\"effort\":\"%s\",\"cached\":%s",
                         efforts[spec->effort], variant->was_cached ? "true" : "false");
    weft_log(WEFT_LOG_BUILDS,
             "%s: %s variant %s in %u us: local size %ux%ux%u, global size %ux%ux%u, %u known words%s%s",
             variant->kernel->info->name, efforts[spec->effort], variant->was_cached ? "loaded" : "compiled",
             (unsigned)((ended - began) / 1000), spec->local_size[0], spec->local_size[1], spec->local_size[2],
             spec->global_size[0], spec->global_size[1], spec->global_size[2], spec->known_word_count,
             spec->assumptions & WEFT_ASSUME_DISJOINT_BUFFERS ? ", disjoint buffers" : "",
             spec->rival ? ", as a rival" : "");
}

/* With no lock held. */
static cl_int make_variant(struct weft_kernel_variants *kernel, const struct weft_variant_spec *spec, bool is_optional,
                           struct weft_variant **result)
{
    WEFT_DEFER_CANCELLATION;
    const struct weft_code_loader *loader = kernel->instance->loader;
    struct weft_variant *variant = calloc(1, loader->variant_size);
    if (!variant)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed");
    variant->spec = *spec;
    variant->kernel = kernel;
    variant->rank = weft_spec_rank(spec);
    struct weft_variant_request request = {.module = kernel->instance->module,
                                           .kernel = kernel->info,
                                           .spec = spec,
                                           .is_optional = is_optional,
                                           .wants_remarks = weft_logs(WEFT_LOG_REMARKS)};
    struct weft_bytes log = {};
    uint64_t began = weft_now();
    cl_int error = CL_SUCCESS;
    if (!loader->load(kernel->instance->base.device, &request, variant, &log))
        error = is_optional ? CL_OUT_OF_RESOURCES
                            : weft_fail(CL_OUT_OF_RESOURCES, "no code could be made for %s:\n%s", kernel->info->name,
                                        weft_bytes_text(&log));
    else if (log.size)
        weft_log(WEFT_LOG_REMARKS, "%s:\n%s", kernel->info->name, weft_bytes_text(&log));
    weft_bytes_free(&log);
    if (error) {
        free(variant);
        return error;
    }
    variant->load_ns = weft_now() - began;
    log_variant(variant, began, began + variant->load_ns);
    *result = variant->contest.champion = variant->original = variant;
    return CL_SUCCESS;
}

static cl_int add_variant(struct weft_kernel_variants *kernel, const struct weft_variant_spec *spec, bool is_optional,
                          struct weft_variant **result)
{
    cl_int error = make_variant(kernel, spec, is_optional, result);
    if (error)
        return error;
    take_lock();
    (*result)->index = kernel->count;
    kernel->variants[kernel->count] = *result;
    kernel->count++;
    drop_lock();
    return CL_SUCCESS;
}

static void add_rival(struct weft_variant *original, const struct weft_variant_spec *spec)
{
    struct weft_variant *rival;
    if (make_variant(original->kernel, spec, false, &rival))
        return;
    rival->index = original->index;
    rival->original = original;
    original->rivals[spec->rival - 1] = rival;
    weft_contest_challenge(&original->contest, rival);
}

static struct weft_variant *best_from(const struct weft_kernel_variants *kernel, unsigned first,
                                      struct weft_variant *best, const struct weft_kernel_work *work)
{
    for (unsigned i = kernel->count; i-- > first;) {
        struct weft_variant *variant = kernel->variants[i];
        if ((!best || variant->rank > best->rank) && weft_spec_holds(&variant->spec, variant->needs_groups, work))
            best = variant;
    }
    return best;
}

static struct weft_variant *find_exactly(const struct weft_kernel_variants *kernel,
                                         const struct weft_variant_spec *spec)
{
    for (unsigned i = kernel->count; i--;)
        if (!memcmp(&kernel->variants[i]->spec, spec, sizeof *spec))
            return kernel->variants[i];
    return nullptr;
}

/* With the lock held: a variant that will do, or else null and the one to compile. */
static struct weft_variant *find_or_specify(const struct weft_kernel_variants *kernel,
                                            const struct weft_kernel_work *work, struct weft_variant_spec *spec)
{
    *spec = (struct weft_variant_spec){.effort = pinned_effort == ADAPTIVE ? WEFT_EFFORT_QUICK : pinned_effort,
                                       .assumptions = work->buffer_facts & WEFT_ANY_CHECK};
    if (pinned_effort == WEFT_EFFORT_FULL && kernel->count < MAX_VARIANTS - 1) {
        weft_spec_steady(spec, &kernel->history, work, 0);
        spec->rival = pinned_rival;
        return find_exactly(kernel, spec);
    }
    if (spec->effort == WEFT_EFFORT_QUICK && kernel->quick_count < MAX_QUICK)
        weft_spec_basic(spec, &kernel->history, work);
    return best_from(kernel, 0, nullptr, work);
}

static bool may_improve(const struct weft_kernel_variants *kernel)
{
    return pinned_effort == ADAPTIVE && !(kernel->info->flags & WEFT_BUILD_OPT_DISABLE);
}

static void specify_better(const struct weft_kernel_variants *kernel, const struct weft_kernel_work *work,
                           struct weft_variant_spec *spec)
{
    weft_spec_steady(spec, &kernel->history, work, (uint64_t)CALM_NS << kernel->full_count / 2);
}

/* A kernel that was hot in an earlier run starts at full speed, which is all that a short run will see. */
static bool recall_full_variant(struct weft_kernel_variants *kernel, const struct weft_kernel_work *work,
                                struct weft_variant **variant)
{
    struct weft_variant_spec spec;
    specify_better(kernel, work, &spec);
    return may_improve(kernel) && !kernel->count && add_variant(kernel, &spec, true, variant) == CL_SUCCESS;
}

static cl_int compile_for_launch(struct weft_kernel_variants *kernel, const struct weft_kernel_work *work,
                                 struct weft_variant **variant)
{
    struct weft_variant_spec spec;
    take_lock();
    while (!(*variant = find_or_specify(kernel, work, &spec)) && kernel->compiling_in == generation) {
        unsigned ended = compiles_ended;
        drop_lock();
        weft_sleep_on(&compiles_ended, ended, 0);
        take_lock();
    }
    if (*variant) {
        drop_lock();
        return CL_SUCCESS;
    }
    kernel->compiling_in = generation;
    drop_lock();
    bool is_recalled = recall_full_variant(kernel, work, variant);
    cl_int error = is_recalled ? CL_SUCCESS : add_variant(kernel, &spec, false, variant);
    take_lock();
    kernel->full_count += is_recalled;
    kernel->quick_count += !is_recalled && !error;
    kernel->compiling_in = 0;
    compiles_ended++;
    drop_lock();
    weft_wake_all(&compiles_ended);
    return error;
}

cl_int weft_variants_choose(const struct weft_kernel_work *work, struct weft_variant **variant)
{
    struct weft_kernel_variants *kernel = kernel_of(work);
    if (!kernel)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed");
    weft_history_observe(&kernel->history, work);
    *variant = pinned_effort == WEFT_EFFORT_FULL ? nullptr : best_from(kernel, 0, nullptr, work);
    return *variant ? CL_SUCCESS : compile_for_launch(kernel, work, variant);
}

struct weft_variant *weft_variants_latest(struct weft_variant *chosen, const struct weft_kernel_work *work)
{
    return best_from(chosen->kernel, chosen->index + 1, chosen, work);
}

static void *fill_orders(void *unused)
{
    take_lock();
    for (struct weft_kernel_variants *kernel; (kernel = orders);) {
        DL_DELETE(orders, kernel);
        drop_lock();
        struct variant_instance *instance = kernel->instance;
        uint64_t began = weft_now();
        if (!instance->is_unloaded && kernel->challenged)
            add_rival(kernel->challenged, &kernel->order);
        else if (!instance->is_unloaded)
            add_variant(kernel, &kernel->order, false, &(struct weft_variant *){nullptr});
        take_lock();
        compiling_ns += weft_now() - began;
        /* What ran meanwhile says nothing about the need for yet another. */
        for (unsigned i = 0; i < kernel->count; i++)
            kernel->variants[i]->heat_ns = 0;
        kernel->ordered_in = 0;
        drop_lock();
        release_instance(instance);
        take_lock();
    }
    has_thread = false;
    drop_lock();
    return unused;
}

/* With the lock held. */
static bool place_order(struct weft_kernel_variants *kernel, const struct weft_variant_spec *spec,
                        struct weft_variant *challenged)
{
    if (kernel->ordered_in == generation ||
        (!has_thread && !(has_thread = weft_start_thread("weft-optimise", 0, fill_orders, nullptr))))
        return false;
    kernel->order = *spec;
    kernel->challenged = challenged;
    kernel->ordered_in = generation;
    kernel->instance->references++;
    DL_APPEND(orders, kernel);
    return true;
}

static void order_better(struct weft_variant *variant, const struct weft_kernel_work *work)
{
    struct weft_kernel_variants *kernel = variant->kernel;
    struct weft_variant_spec spec;
    specify_better(kernel, work, &spec);
    take_lock();
    if (kernel->full_count < MAX_FULL && weft_spec_rank(&spec) > weft_variants_latest(variant, work)->rank)
        kernel->full_count += place_order(kernel, &spec, nullptr);
    drop_lock();
}

static void order_rival(struct weft_variant *original, uint64_t busy_ns)
{
    struct weft_variant_spec spec = original->spec;
    take_lock();
    contested_ns += busy_ns;
    spec.rival = original->rivals_ordered + 1;
    if (!has_thread && spec.rival <= original->rivals_possible && !original->contest.challenger &&
        compiling_ns + original->load_ns <= FREE_COMPILING_NS + contested_ns / BUSY_PER_COMPILING)
        original->rivals_ordered += place_order(original->kernel, &spec, original);
    drop_lock();
}

/* Losing an update to another thread matters less than an atomic instruction on every launch. */
static uint64_t add_roughly(_Atomic uint64_t *total, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(total, memory_order_relaxed) + amount;
    atomic_store_explicit(total, sum, memory_order_relaxed);
    return sum;
}

void weft_variants_credit(struct weft_variant *variant, const struct weft_kernel_work *work, uint64_t busy_ns)
{
    struct weft_kernel_variants *kernel = variant->kernel;
    add_roughly(&kernel->history.busy_ns, busy_ns);
    if (add_roughly(&variant->heat_ns, busy_ns) < (uint64_t)HOT_NS << kernel->full_count / 2)
        return;
    variant->heat_ns = 0;
    if (may_improve(kernel))
        order_better(variant, work);
}

/* A compile in the background would spoil the timing. */
struct weft_variant *weft_variants_entrant(struct weft_variant *variant)
{
    return has_thread ? variant->contest.champion : weft_contest_entrant(&variant->contest);
}

void weft_variants_time_entrant(struct weft_variant *entrant, uint64_t busy_ns)
{
    struct weft_variant *original = entrant->original;
    if (original->contest.challenger) {
        if (!has_thread)
            weft_contest_time_lap(&original->contest, entrant, busy_ns);
    } else if (busy_ns >= SHORTEST_LAP_NS && original->rivals_ordered < original->rivals_possible &&
               may_improve(original->kernel) && add_roughly(&original->unrivalled_ns, busy_ns) >= HOT_NS) {
        order_rival(original, atomic_exchange(&original->unrivalled_ns, 0));
    }
}
