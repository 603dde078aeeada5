#include "common/turns.h"

#include "common/kernel_abi.h"

#include "common/sync.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <utlist.h>

enum {
    SPINS_PER_TURN = 256, /* A lock that another thread holds is usually free again by then. */
    MAPPING_SIZE = 1 << 20,
    GUARD_SIZE = 1 << 16,
};

/* One call of the region. All but the first lie at the top of their own stacks. */
struct fiber {
    struct fiber *prev, *next; /* In the ring of those that have not ended. */
    struct fiber *next_mapped;
    unsigned seen; /* Work-items that it has asked about. */
    ucontext_t state;
};

struct group {
    void (*region)(void *context);
    void *context;
    struct fiber *ring, *current;
    unsigned claimed, spins;
    bool is_all_claimed;
};

static WEFT_THREAD_LOCAL struct group *running;
static WEFT_THREAD_LOCAL struct fiber *mapped;

static void switch_to(struct group *group, struct fiber *next)
{
    struct fiber *self = group->current;
    group->current = next;
    if (next != self)
        swapcontext(&self->state, &next->state);
}

WEFT_CALLS_VARIANT static void run_fiber(void)
{
    struct group *group = running;
    group->region(group->context);
    group->is_all_claimed = true;
    struct fiber *self = group->current, *next = self->next;
    CDL_DELETE(group->ring, self);
    switch_to(group, next);
}

/* Puts a new fiber next in turn. Without memory, the others go on and it is tried again. */
static void add_fiber(struct group *group)
{
    char *mapping =
        mmap(nullptr, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return;
    mprotect(mapping, GUARD_SIZE, PROT_NONE);
    struct fiber *fiber = (struct fiber *)(mapping + MAPPING_SIZE) - 1;
    getcontext(&fiber->state);
    fiber->state.uc_stack = (stack_t){.ss_sp = mapping, .ss_size = (size_t)((char *)fiber - mapping)};
    makecontext(&fiber->state, run_fiber, 0);
    LL_PREPEND2(mapped, fiber, next_mapped);
    CDL_APPEND_ELEM(group->ring, group->current, fiber);
}

WEFT_CALLS_VARIANT void weft_turns_run(void (*region)(void *context), void *context)
{
    struct fiber first;
    first.prev = first.next = &first;
    first.seen = 0;
    struct group group = {region, context, .ring = &first, .current = &first};
    running = &group;
    region(context);
    group.is_all_claimed = true;
    while (first.next != &first)
        switch_to(&group, first.next);
    weft_turns_clean_up();
}

void weft_turns_clean_up(void)
{
    running = nullptr;
    for (struct fiber *fiber; (fiber = mapped);) {
        mapped = fiber->next_mapped;
        munmap((char *)(fiber + 1) - MAPPING_SIZE, MAPPING_SIZE);
    }
}

int weft_turns_claim(void)
{
    struct group *group = running;
    bool is_free = group->current->seen++ == group->claimed;
    group->claimed += is_free;
    return is_free;
}

void weft_turns_yield(void)
{
    struct group *group = running;
    if (++group->spins % SPINS_PER_TURN)
        return;
    /* The fiber that claimed last is the one that would get to the remaining work-items. */
    if (!group->is_all_claimed && group->current->seen == group->claimed)
        add_fiber(group);
    switch_to(group, group->current->next);
}
