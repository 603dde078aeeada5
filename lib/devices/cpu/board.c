#include "devices/cpu/board.h"

#include "common/trace.h"
#include "devices/cpu/thread.h"

#include <stdlib.h>
#include <string.h>

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define SET_RELAXED(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

enum { GROW_AFTER_NS = 40 * 1000 };

/* The generation changes with each task, so a claim fails if the slot was reused since it was examined. */
struct lane_state {
    alignas(8) uint16_t next;
    uint16_t end;
    uint32_t generation : 31, is_adopted : 1;
};

struct lane {
    alignas(WEFT_CACHE_LINE) _Atomic(struct lane_state) state;
};

struct slot {
    alignas(WEFT_CACHE_LINE) _Atomic(struct weft_task *) task;
    _Atomic(const struct weft_stream *) stream;
    _Atomic uint64_t order;
    _Atomic uint32_t seats;
    atomic_uint width;
    uint32_t generation;
    const void *inputs[2];
    /* Busy nanoseconds above the low 16 bits, which count the units that have not been reported done. */
    _Atomic uint64_t tally;
};

static struct {
    alignas(WEFT_CACHE_LINE) _Atomic uint64_t taken;
    alignas(WEFT_CACHE_LINE) void *allocation;
    struct lane *lanes;
    unsigned seat_count;
    struct slot slots[WEFT_SLOT_COUNT];
} board;

bool weft_board_init(unsigned seat_count)
{
    board.seat_count = seat_count;
    board.allocation = calloc((size_t)WEFT_SLOT_COUNT * seat_count + 1, sizeof(struct lane));
    board.lanes = (struct lane *)(((uintptr_t)board.allocation + WEFT_CACHE_LINE - 1) & -(uintptr_t)WEFT_CACHE_LINE);
    return board.allocation;
}

static struct lane *lanes_of(int slot)
{
    return board.lanes + (size_t)slot * board.seat_count;
}

void weft_board_clear(void)
{
    for (uint64_t taken = atomic_exchange(&board.taken, 0); taken; taken &= taken - 1)
        for (unsigned i = 0; i < board.seat_count; i++)
            lanes_of(__builtin_ctzll(taken))[i].state = (struct lane_state){};
}

uint64_t weft_board_taken(void)
{
    return board.taken;
}

void weft_board_prefetch(unsigned seat)
{
    __builtin_prefetch(&board.taken);
    __builtin_prefetch(&board.slots[0]);
    __builtin_prefetch(&lanes_of(0)[seat], 1);
}

int weft_board_take_slot(void)
{
    for (uint64_t taken = board.taken; ~taken;)
        if (atomic_compare_exchange_weak(&board.taken, &taken, taken | (taken + 1)))
            return __builtin_ctzll(~taken);
    return WEFT_NO_SLOT;
}

static struct weft_seats seats_of(struct slot *slot)
{
    uint32_t packed = RELAXED(slot->seats);
    return (struct weft_seats){packed >> 16, packed & 0xffff};
}

void weft_board_post(int index, struct weft_task *task)
{
    struct slot *slot = &board.slots[index];
    unsigned units = task->units, width = task->width, generation = ++slot->generation;
    memcpy(slot->inputs, task->inputs, sizeof slot->inputs);
    SET_RELAXED(slot->task, task);
    SET_RELAXED(slot->stream, task->job ? task->job->stream : nullptr);
    SET_RELAXED(slot->order, task->job ? task->job->order : 0);
    SET_RELAXED(slot->seats, (uint32_t)task->seats.first << 16 | task->seats.count);
    SET_RELAXED(slot->width, width);
    SET_RELAXED(slot->tally, units);
    struct lane *lanes = lanes_of(index);
    for (unsigned i = width; i--;) {
        struct lane_state state = {i * units / width, (i + 1) * units / width, generation, false};
        /* The last store also orders the post before the caller's look at the seats. */
        if (i)
            atomic_store_explicit(&lanes[i].state, state, memory_order_release);
        else
            lanes[i].state = state;
    }
}

bool weft_board_has_units(int index, struct weft_seats *seats)
{
    struct slot *slot = &board.slots[index];
    unsigned i = 0;
    do {
        struct lane_state state = lanes_of(index)[i].state;
        if (state.next < state.end) {
            *seats = seats_of(slot);
            return true;
        }
    } while (++i < RELAXED(slot->width));
    return false;
}

static bool is_allowed(struct slot *slot, const struct weft_hand *hand)
{
    if (hand->only)
        return RELAXED(slot->task) == hand->only;
    if (!weft_seats_hold(seats_of(slot), hand->seat))
        return false;
    const struct weft_stream *stream = RELAXED(slot->stream);
    uint64_t order = RELAXED(slot->order);
    const struct weft_wait *wait = hand->wait;
    return !wait || !stream || (stream == wait->stream && order >= wait->first && order <= wait->last);
}

/* One thread's part in one task. */
struct shift {
    struct slot *slot;
    const struct weft_hand *hand;
    void (*grow)(const struct weft_task *task);
    struct weft_task *task; /* Known from the first claim on. */
    unsigned done, largest_piece;
    uint64_t began;
};

enum claim { ADOPT, CONTINUE, STEAL };

static bool claim(struct shift *shift, struct lane *lane, enum claim how, unsigned *first, unsigned *end)
{
    struct lane_state seen = lane->state, changed;
    do {
        if (seen.next >= seen.end || (how == ADOPT && seen.is_adopted) ||
            (!shift->task && !is_allowed(shift->slot, shift->hand)))
            return false;
        /* Pieces shrink towards the end, so that threads finish together. */
        unsigned size = (seen.end - seen.next + 2) / 3;
        size = size < shift->largest_piece ? size : shift->largest_piece;
        changed = seen;
        if (how == STEAL) {
            changed.end = *first = seen.end - size;
        } else {
            *first = seen.next;
            changed.next += size;
            changed.is_adopted = true;
        }
        *end = *first + size;
    } while (!atomic_compare_exchange_weak(&lane->state, &seen, changed));
    return true;
}

static void work_lane(struct shift *shift, struct lane *lane, enum claim how)
{
    for (unsigned first, end; claim(shift, lane, how, &first, &end); how = how == ADOPT ? CONTINUE : how) {
        if (!shift->task) {
            shift->task = RELAXED(shift->slot->task);
            weft_task_prefetch(shift->task, shift->slot->inputs);
            if (!shift->hand->wait && !shift->hand->only)
                weft_thread_pin(shift->hand->seat, shift->task->seats.count < board.seat_count);
            shift->began = weft_now();
            if (shift->task->is_timed && !RELAXED(shift->task->began))
                SET_RELAXED(shift->task->began, shift->began);
        }
        struct weft_task *task = shift->task;
        task->run(task, first, end);
        shift->done += end - first;
        /* Small pieces come first while there is reason to look at the clock. */
        bool watches = task->may_grow && task->width < task->seats.count && shift->grow;
        shift->largest_piece =
            watches && shift->largest_piece < WEFT_MAX_UNITS ? shift->largest_piece * 4 : WEFT_MAX_UNITS;
        if (watches && weft_now() - shift->began > GROW_AFTER_NS) {
            shift->grow(task);
            shift->grow = nullptr;
        }
    }
}

bool weft_board_work(int index, const struct weft_hand *hand, void (*grow)(const struct weft_task *task),
                     struct weft_task **ended)
{
    struct slot *slot = &board.slots[index];
    struct lane *lanes = lanes_of(index);
    struct shift shift = {.slot = slot, .hand = hand, .grow = grow, .largest_piece = 1};
    *ended = nullptr;
    /* Adopting comes before stealing, so that every lane advances from its front: some kernels wait for the group
     * before their own. */
    for (enum claim how = ADOPT;; how = STEAL) {
        unsigned width = RELAXED(slot->width), lane = width > 1 ? (hand->seat - seats_of(slot).first) % width : 0;
        for (unsigned left = width; left--; lane = lane + 1 < width ? lane + 1 : 0)
            work_lane(&shift, &lanes[lane], how);
        if (how == STEAL)
            break;
    }
    if (!shift.task)
        return false;
    uint64_t now = weft_now(), change = ((now - shift.began) << 16) - shift.done;
    if (weft_tracing)
        weft_trace_slice(0, "work", shift.task->name, shift.began, now, "\"units\":%u,\"of\":%u", shift.done,
                         shift.task->units);
    uint64_t tally = atomic_fetch_add(&slot->tally, change) + change;
    if (!(tally & 0xffff)) {
        shift.task->busy_ns = tally >> 16;
        *ended = shift.task;
        board.taken &= ~(UINT64_C(1) << index);
    }
    return true;
}
