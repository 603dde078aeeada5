/* The lives of objects. */
#include "CL/observe/observe.h"

#include "common/trace.h"

#include <stdlib.h>
#include <utlist.h>

struct weft_living {
    const struct weft_object *object;
    struct weft_living *prev, *next;
};

bool weft_observes_objects;

static struct weft_lock lock;
static struct weft_living *living;

void weft_observe_creation(struct weft_object *object)
{
    static atomic_uint last_id;
    object->id = ++last_id;
    /* Root devices live as long as the process. */
    if (!object->destroy)
        return;
    if (weft_tracing)
        weft_trace_life(weft_kind_name(object->kind), object->id, true);
    if (!weft_logs(WEFT_LOG_OBJECTS))
        return;
    weft_log_line("%s %u created", weft_kind_name(object->kind), object->id);
    if (!(object->living = malloc(sizeof *object->living)))
        return;
    object->living->object = object;
    weft_lock(&lock);
    DL_APPEND(living, object->living);
    weft_unlock(&lock);
}

void weft_observe_count(const struct weft_object *object, const char *change, unsigned api_refs)
{
    weft_log(WEFT_LOG_OBJECTS, "%s %u %s, count %u", weft_kind_name(object->kind), object->id, change, api_refs);
}

void weft_observe_destruction(struct weft_object *object)
{
    if (weft_tracing)
        weft_trace_life(weft_kind_name(object->kind), object->id, false);
    weft_log(WEFT_LOG_OBJECTS, "%s %u destroyed", weft_kind_name(object->kind), object->id);
    if (!object->living)
        return;
    weft_lock(&lock);
    DL_DELETE(living, object->living);
    weft_unlock(&lock);
    free(object->living);
}

/* What only Weft still holds is not the application's to release. */
[[gnu::destructor]] static void list_the_living(void)
{
    if (!weft_observes_objects)
        return;
    const struct weft_living *entry;
    weft_lock(&lock);
    DL_FOREACH (living, entry)
        if (entry->object->api_refs)
            weft_observe_count(entry->object, "is alive at exit", entry->object->api_refs);
    weft_unlock(&lock);
}
