/* Words what a check found, and tells the application once for each site. */
#include "CL/check/check.h"

#include "CL/deferred.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct weft_lock lock;
WEFT_HOLD_ACROSS_FORK(&lock)

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Takes over `key`. */
static bool is_first_time(struct weft_instance *instance, struct weft_bytes *key)
{
    weft_lock(&lock);
    char **kept = key->failed ? nullptr : (char **)tsearch(key->data, &instance->reported_sites, compare_texts);
    bool was_added = kept && *kept == key->data;
    weft_unlock(&lock);
    if (!was_added)
        weft_bytes_free(key);
    return was_added || !kept;
}

void weft_forget_reports(struct weft_instance *instance)
{
    tdestroy(instance->reported_sites, free);
}

struct notification {
    struct weft_deferred call;
    cl_context context;
    char text[];
};

static void notify(struct weft_deferred *call)
{
    struct notification *notification = (struct notification *)call;
    weft_context_notify(notification->context, notification->text);
    weft_release(notification->context);
    free(notification);
}

/* Frees the text. */
static void send(cl_context context, struct weft_bytes *text)
{
    weft_log_line("%s", weft_bytes_text(text));
    struct notification *notification =
        context->notify && weft_deferred_prepare() ? malloc(sizeof *notification + text->size + 1) : nullptr;
    if (notification) {
        *notification = (struct notification){{.run = notify}, weft_retain(context)};
        memcpy(notification->text, weft_bytes_text(text), text->size + 1);
        weft_defer(&notification->call);
    }
    weft_bytes_free(text);
}

static void put_location(struct weft_bytes *text, const struct weft_site *site)
{
    if (site->file)
        weft_bytes_printf(text, "%s:%u:%u: ", site->file, site->line, site->column);
}

/* SPIR-V, and programs built with -g, name a file but do not hold it. The caller frees the result. */
static char *read_line(const struct weft_site *site)
{
    struct stat status;
    FILE *file = !stat(site->file, &status) && S_ISREG(status.st_mode) ? fopen(site->file, "re") : nullptr;
    char *line = nullptr;
    uint32_t number = 0;
    for (size_t capacity = 0; file && number < site->line && getline(&line, &capacity, file) >= 0;)
        number++;
    if (file)
        fclose(file);
    if (number == site->line)
        return line;
    free(line);
    return nullptr;
}

static void put_line(struct weft_bytes *text, const struct weft_site *site)
{
    enum { LONGEST = 200 };
    char *read = site->file && !site->text ? read_line(site) : nullptr;
    const char *line = site->text ? site->text : read;
    if (!line)
        return;
    size_t length = strcspn(line, "\r\n"), before = site->column - site->text_column;
    length = length < LONGEST ? length : LONGEST;
    weft_bytes_printf(text, "\n%6u | %.*s", site->line, (int)length, line);
    if (site->column && before < length) {
        weft_bytes_printf(text, "\n%6s | ", "");
        for (size_t i = 0; i < before; i++)
            if ((line[i] & 0xc0) != 0x80) /* UTF-8 continues a character with these. */
                weft_bytes_append(text, line[i] == '\t' ? "\t" : " ", 1);
        weft_bytes_append(text, "^", 1);
    }
    free(read);
}

static void put_source(struct weft_bytes *text, const struct weft_site *site)
{
    put_line(text, site);
    if (site->callers)
        weft_bytes_printf(text, "\n  called from %s", site->callers);
}

static void put_ids(struct weft_bytes *text, const char *label, const uint64_t ids[3], uint64_t dimensions)
{
    weft_bytes_printf(text, "%s(%" PRIu64, label, ids[0]);
    for (uint64_t d = 1; d < dimensions; d++)
        weft_bytes_printf(text, ", %" PRIu64, ids[d]);
    weft_bytes_printf(text, ")");
}

static void put_work_item(struct weft_bytes *text, const struct weft_launch *launch, const uint64_t global[3])
{
    uint64_t local[3], group[3];
    for (int d = 0; d < 3; d++) {
        local[d] = (global[d] - launch->global_offset[d]) % launch->enqueued_local_size[d];
        group[d] = (global[d] - launch->global_offset[d]) / launch->enqueued_local_size[d];
    }
    put_ids(text, "\n  work-item ", global, launch->work_dim);
    put_ids(text, ", local id ", local, launch->work_dim);
    put_ids(text, " in group ", group, launch->work_dim);
    weft_bytes_printf(text, ", ");
}

static void put_name(struct weft_bytes *text, const struct weft_launch_checks *checks, uint64_t name)
{
    if (name & WEFT_NAME_BY_ADDRESS) {
        name = weft_find_extent(checks, name & ~WEFT_NAME_BY_ADDRESS).name;
        checks = checks->first;
    }
    if (name >= WEFT_NAME_FIRST_TEXT) {
        weft_bytes_printf(text, "%s", (const char *)(uintptr_t)name);
    } else if (name < WEFT_NAME_FIRST_ARGUMENT) {
        weft_bytes_printf(text, name == WEFT_NAME_NULL ? "a null pointer" : "the allocation that the pointer is in");
    } else {
        const struct weft_argument_info *argument = &checks->work->info->arguments[name - WEFT_NAME_FIRST_ARGUMENT];
        weft_bytes_printf(text, *argument->name ? "%sargument %u '%s'" : "%sargument %u",
                          argument->kind == WEFT_ARGUMENT_VALUE ? "an allocation passed in " : "",
                          (unsigned)name - WEFT_NAME_FIRST_ARGUMENT, argument->name);
    }
}

static const char *verb_of(const struct weft_site *site)
{
    static const char *const verbs[] = {"reads", "writes", "atomically reads", "atomically writes"};
    return verbs[site->kind & (WEFT_SITE_WRITES | WEFT_SITE_ATOMIC)];
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void put_access(struct weft_bytes *text, const struct weft_launch_checks *checks,
                       const struct weft_checked_access *access)
{
    weft_bytes_printf(text, "%s %" PRIu64 " byte%s ", verb_of(access->site), access->length, plural(access->length));
    if (access->size == WEFT_UNBOUNDED) {
        weft_bytes_printf(text, "at address 0x%" PRIx64, access->offset);
        return;
    }
    weft_bytes_printf(text, "at offset %" PRId64 " of ", (int64_t)access->offset);
    size_t named_at = text->size;
    put_name(text, checks, access->name);
    if (access->size)
        weft_bytes_printf(text, ", whose size is %" PRIu64 " byte%s", access->size, plural(access->size));
    else if (!strstr(weft_bytes_text(text) + named_at, "null pointer"))
        weft_bytes_printf(text, ", which is null");
}

static void put_pixel(struct weft_bytes *text, const struct weft_launch_checks *checks,
                      const struct weft_checked_access *access)
{
    unsigned axis = access->site->kind & WEFT_SITE_AXIS_Z ? 2 : !!(access->site->kind & WEFT_SITE_AXIS_Y);
    static const char *const coordinates[] = {"x", "y", "z or layer"}, *const limits[] = {"width", "height", "depth"};
    weft_bytes_printf(text, "%s a pixel at %s = %" PRId64 " of ", verb_of(access->site), coordinates[axis],
                      (int64_t)access->offset);
    put_name(text, checks, access->name);
    weft_bytes_printf(text, ", whose %s is %" PRIu64, limits[axis], access->size);
}

static void put_heading(struct weft_bytes *text, const struct weft_launch_checks *checks, const struct weft_site *site,
                        const char *problem)
{
    put_location(text, site);
    weft_bytes_printf(text, "%s in kernel '%s'", problem, checks->work->info->name);
}

static void finish(const struct weft_launch_checks *checks, const struct weft_site *site, struct weft_bytes *text)
{
    if (!site->file)
        weft_bytes_printf(text, "\n  the program has no line numbers: build it from source with WEFT_CHECK set, or "
                                "compile it with -g");
    send(checks->context, text);
}

/* Variants of a kernel have their own copies of a site, so it is known by its place in the source. */
static void put_key(struct weft_bytes *key, const struct weft_site *site)
{
    put_location(key, site);
    weft_bytes_printf(key, "%u %u ", site->file ? 0 : site->number,
                      site->kind & ~(WEFT_SITE_AXIS_Y | WEFT_SITE_AXIS_Z | WEFT_SITE_COPIES));
}

void weft_report_fault(const struct weft_launch_checks *checks, const struct weft_fault *fault)
{
    const struct weft_site *site = fault->access.site;
    struct weft_bytes key = {}, text = {};
    put_key(&key, site);
    weft_bytes_printf(&key, "%s ", checks->work->info->name);
    put_name(&key, checks, fault->access.name);
    if (!is_first_time(checks->work->instance, &key))
        return;
    put_heading(&text, checks, site,
                site->kind & WEFT_SITE_BARRIER  ? "divergent barrier"
                : site->kind & WEFT_SITE_WRITES ? "out-of-bounds write"
                                                : "out-of-bounds read");
    put_source(&text, site);
    put_work_item(&text, &checks->work->launch, fault->global_id);
    if (site->kind & WEFT_SITE_BARRIER)
        weft_bytes_printf(&text, "reaches this barrier, but some of its group have returned or gone elsewhere");
    else
        (site->kind & WEFT_SITE_IMAGE ? put_pixel : put_access)(&text, checks, &fault->access);
    finish(checks, site, &text);
}

static void put_racer(struct weft_bytes *text, const struct weft_launch *launch, uint64_t group, uint64_t item)
{
    uint64_t global[3];
    for (int d = 0; d < 3; d++) {
        global[d] = launch->global_offset[d] + group % launch->group_count[d] * launch->enqueued_local_size[d] +
                    item % launch->local_size[d];
        group /= launch->group_count[d];
        item /= launch->local_size[d];
    }
    put_work_item(text, launch, global);
}

static bool comes_before(const struct weft_site *a, const struct weft_site *b)
{
    uint32_t first[] = {a->line, a->column, a->kind, a->number}, second[] = {b->line, b->column, b->kind, b->number};
    return memcmp(first, second, sizeof first) < 0;
}

void weft_report_race(const struct weft_launch_checks *checks, const struct weft_launch *launch,
                      const struct weft_race *race, struct weft_rival rival)
{
    const struct weft_site *site = race->access.site, *other = rival.site;
    struct weft_bytes key = {}, text = {};
    put_key(&key, comes_before(site, other) ? site : other);
    put_key(&key, comes_before(site, other) ? other : site);
    weft_bytes_printf(&key, "race %s", checks->work->info->name);
    if (!is_first_time(checks->work->instance, &key))
        return;
    put_heading(&text, checks, site, "data race");
    put_source(&text, site);
    put_racer(&text, launch, race->group, race->item);
    put_access(&text, checks, &race->access);
    weft_bytes_printf(&text, "\n  ");
    put_location(&text, other);
    weft_bytes_printf(&text, "the other access, with no barrier between the two");
    put_source(&text, other);
    put_racer(&text, launch, race->group, rival.item);
    weft_bytes_printf(&text, "%s there too", verb_of(other));
    finish(checks, site, &text);
}
