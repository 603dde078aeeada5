/* Seats, and who sits in them. Each seat has its own word to spin or sleep on, so posting a task disturbs only as many
 * threads as it can use. A thread marks its seat idle and then looks at the board once more; a poster posts and then
 * looks at the seats; so no task is missed. */
#include "devices/cpu/executor.h"

#include "common/trace.h"
#include "devices/cpu/board.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SPIN_NS = 200 * 1000,      /* Several times what a sleep and a wake-up cost. */
    GUEST_SPIN_NS = 20 * 1000, /* For a thread without a seat, and before a spinning one starts to yield. */
    NAP_NS = 500 * 1000,       /* How long seat 0 is kept for an application thread that may come to wait. */
    ERRAND_DELAY_NS = 500,     /* From sending an errand to its start, and from its end to that being seen. */
    RELIEF_NAP_US = 100,
    MAX_ERRANDS = 15,
    WORKER_STACK = 64 << 20,
};

enum seat_state {
    VACANT, /* Seat 0: nobody holds it. The others: the worker has not been started. */
    BUSY,
    SPINNING,
    SLEEPING,  /* Not seat 0. */
    LENT_BUSY, /* Seat 0, held by an application thread. */
    LENT_IDLE,
    CLAIMED, /* An errand is being written. Not seat 0. */
    ERRAND,  /* And above: this plus part of the ticket of an errand that has not been accepted yet. */
};

/* What seat 0's worker is asked to do. */
enum alarm { DORMANT, NAPPING, NAP_AGAIN, COME_NOW };

enum task_state { RUNNING, AWAITED, ENDED };

struct seat {
    alignas(WEFT_CACHE_LINE) atomic_uint state;
    /* An errand is a fixed share of a short task. It comes and goes in this one cache line, where the board would take
     * a dozen transfers between cores, and so most of what a second core saves on a launch of a few microseconds. */
    uint64_t ticket;
    _Atomic uint64_t done_ticket;
    unsigned first, end;
    struct weft_task *task;
    const void *inputs[2];
};

static struct {
    struct seat *seats;
    unsigned seat_count;
    atomic_bool has_stand_in;
    atomic_int first_cpu; /* Where seat 0's share of the work was last done. */
    alignas(WEFT_CACHE_LINE) atomic_uint alarm;
    atomic_bool is_unattended; /* The last application thread to wait went to sleep. */
    atomic_bool has_lingerers;
    alignas(WEFT_CACHE_LINE) struct weft_lock lock;
    struct weft_task *overflow, *overflow_last; /* Tasks that found no slot. */
    atomic_bool has_overflow;
} executor;

static WEFT_THREAD_LOCAL struct {
    bool is_seated;
    bool is_free; /* It is finishing a task, and will look for another at once. */
    unsigned seat;
} self;

/* Spins while the word has this value and the wait, if any, is not over. Returns false if the time ran out. */
static bool spin(const atomic_uint *word, unsigned value, const struct weft_wait *wait, uint64_t limit)
{
    for (uint64_t began = 0;;) {
        for (int i = 0; i < 32; i++) {
            if (*word != value || (wait && wait->is_over(wait)))
                return true;
            weft_pause();
        }
        uint64_t now = weft_now();
        began = began ? began : now;
        if (now - began > limit)
            return false;
        if (now - began > GUEST_SPIN_NS)
            sched_yield();
    }
}

static bool change(atomic_uint *word, unsigned from, unsigned to)
{
    return atomic_compare_exchange_strong(word, &from, to);
}

/* Linux tends to wake a thread on its waker's CPU, and may leave the two there for good while another CPU idles. */
static void keep_apart(void)
{
    if (self.seat) {
        weft_thread_leave_cpu(atomic_load_explicit(&executor.first_cpu, memory_order_relaxed));
        return;
    }
    int cpu = sched_getcpu();
    if (atomic_load_explicit(&executor.first_cpu, memory_order_relaxed) != cpu)
        atomic_store_explicit(&executor.first_cpu, cpu, memory_order_relaxed);
}

static void *run_worker(void *seat);
static void *run_stand_in(void *unused);

static bool start_worker(unsigned seat)
{
    atomic_uint *state = &executor.seats[seat].state;
    weft_lock(&executor.lock);
    bool exists = seat ? *state != VACANT : executor.has_stand_in;
    if (!exists && seat) {
        *state = BUSY;
        if (!(exists = weft_start_thread("weft-worker", WORKER_STACK, run_worker, (void *)(uintptr_t)seat)))
            *state = VACANT;
    } else if (!exists) {
        executor.has_stand_in = exists = weft_start_thread("weft-worker", WORKER_STACK, run_stand_in, nullptr);
    }
    weft_unlock(&executor.lock);
    return exists;
}

static void raise_alarm(enum alarm level)
{
    unsigned seen = executor.alarm;
    while (seen < level && !atomic_compare_exchange_weak(&executor.alarm, &seen, level))
        continue;
    if (seen == DORMANT || (level == COME_NOW && seen < level))
        weft_wake_all(&executor.alarm);
}

/* Returns true if this gave an idle thread something to do. */
static bool ring(unsigned seat)
{
    atomic_uint *state = &executor.seats[seat].state;
    for (;;) {
        unsigned seen = *state;
        if (seen == VACANT)
            return seat && start_worker(seat);
        if (seen == BUSY || seen == LENT_BUSY || seen >= CLAIMED)
            return false;
        if (!change(state, seen, seen == LENT_IDLE ? LENT_BUSY : BUSY))
            continue;
        if (seen == SLEEPING)
            weft_wake_all(state);
        return true;
    }
}

/* Rings up to `wanted` idle seats. Busy ones look at the board before they rest. */
static void recruit(struct weft_seats seats, unsigned wanted, bool is_urgent)
{
    for (unsigned i = 0; i < seats.count && wanted; i++)
        wanted -= ring(seats.first + i);
    if (wanted && !seats.first && executor.seats[0].state == VACANT)
        raise_alarm(is_urgent || seats.count == 1 ? COME_NOW : NAP_AGAIN);
}

static void grow(const struct weft_task *task)
{
    struct weft_seats seats = task->seats;
    if (!self.is_seated)
        seats = (struct weft_seats){seats.first + 1, seats.count - 1};
    recruit(seats, seats.count, executor.is_unattended);
}

static void post(int slot, struct weft_task *task)
{
    struct weft_seats seats = task->seats;
    bool joins = self.is_free && weft_seats_hold(seats, self.seat);
    unsigned wanted = task->width - joins;
    self.is_free &= !joins;
    bool may_come_to_wait = !self.is_seated && !seats.first && seats.count > 1;
    bool lingers = may_come_to_wait && task->may_linger;
    if (may_come_to_wait) {
        if (executor.is_unattended)
            executor.is_unattended = false;
        if (executor.seats[0].state == SPINNING)
            change(&executor.seats[0].state, SPINNING, VACANT);
    }
    weft_board_post(slot, task);
    if (lingers && executor.seats[0].state == VACANT) {
        if (!executor.has_lingerers)
            executor.has_lingerers = true;
        raise_alarm(NAP_AGAIN);
    } else if (wanted) {
        recruit(seats, wanted, executor.is_unattended);
    }
}

static void post_overflow(void)
{
    while (executor.has_overflow) {
        weft_lock(&executor.lock);
        struct weft_task *task = executor.overflow;
        int slot = task ? weft_board_take_slot() : WEFT_NO_SLOT;
        if (slot != WEFT_NO_SLOT)
            executor.has_overflow = (executor.overflow = task->next) != nullptr;
        weft_unlock(&executor.lock);
        if (slot == WEFT_NO_SLOT)
            return;
        post(slot, task);
    }
}

bool weft_executor_start(struct weft_task *task)
{
    /* With this one thread the task is sure to end, whatever becomes of the others. */
    unsigned first = task->seats.first;
    if ((first || !executor.has_stand_in) && !start_worker(first))
        return false;
    int slot = executor.has_overflow ? WEFT_NO_SLOT : weft_board_take_slot();
    if (slot != WEFT_NO_SLOT) {
        post(slot, task);
        return true;
    }
    task->next = nullptr;
    weft_lock(&executor.lock);
    *(executor.overflow ? &executor.overflow_last->next : &executor.overflow) = task;
    executor.overflow_last = task;
    executor.has_overflow = true;
    weft_unlock(&executor.lock);
    post_overflow();
    return true;
}

static bool work_on(int slot, const struct weft_hand *hand)
{
    struct weft_task *ended;
    if (!weft_board_work(slot, hand, grow, &ended))
        return false;
    if (!ended)
        return true;
    self.is_free = !hand->only;
    post_overflow();
    if (ended->finish)
        ended->finish(ended);
    else if (atomic_exchange(&ended->state, ENDED) == AWAITED)
        weft_wake_all(&ended->state);
    self.is_free = false;
    return true;
}

static bool work_once(const struct weft_hand *hand)
{
    bool worked = false;
    for (uint64_t taken = weft_board_taken(); taken; taken &= taken - 1)
        worked |= work_on(__builtin_ctzll(taken), hand);
    return worked;
}

static bool has_units_for(unsigned seat)
{
    struct weft_seats seats;
    for (uint64_t taken = weft_board_taken(); taken; taken &= taken - 1)
        if (weft_board_has_units(__builtin_ctzll(taken), &seats) && weft_seats_hold(seats, seat))
            return true;
    return false;
}

static unsigned errand_state(uint64_t ticket)
{
    return ERRAND + (ticket & INT32_MAX);
}

/* Returns the errand's ticket, or 0 if the seat's worker is not spinning. */
static uint64_t send_errand(struct seat *seat, struct weft_task *task, unsigned first, unsigned end)
{
    if (!change(&seat->state, SPINNING, CLAIMED))
        return 0;
    uint64_t ticket = ++seat->ticket;
    seat->task = task;
    seat->first = first;
    seat->end = end;
    memcpy(seat->inputs, task->inputs, sizeof seat->inputs);
    atomic_store_explicit(&seat->state, errand_state(ticket), memory_order_release);
    return ticket;
}

/* Returns false if the worker never came, and the errand was taken back. */
static bool await_errand(struct seat *seat, uint64_t ticket)
{
    for (unsigned spins = 0; seat->done_ticket < ticket; spins++) {
        if (seat->state == errand_state(ticket) && change(&seat->state, errand_state(ticket), BUSY))
            return false;
        if (spins < 1000)
            weft_pause();
        else
            sched_yield();
    }
    return true;
}

/* Returns false, having done nothing, unless the task suits errands and the first worker is ready for one. */
static bool run_by_errands(struct weft_task *task)
{
    unsigned helpers = task->width - 1, units = task->units;
    if (!task->even_ns || !helpers || helpers > MAX_ERRANDS || weft_tracing)
        return false;
    /* This thread's head start is a power of two, so that the shares stay the same while the estimate wavers. */
    unsigned lead = units * ERRAND_DELAY_NS / task->even_ns;
    lead = lead && lead < units / 2 ? 1u << (31 - __builtin_clz(lead)) : 0;
    unsigned share = (units - lead) / task->width, own = units - share * helpers;
    struct seat *seats = &executor.seats[task->seats.first + 1];
    uint64_t tickets[MAX_ERRANDS];
    for (unsigned i = 1; i < helpers; i++)
        __builtin_prefetch(&seats[i], 1);
    for (unsigned i = 0; i < helpers; i++) {
        if ((tickets[i] = send_errand(&seats[i], task, own + i * share, own + (i + 1) * share)))
            continue;
        if (!i)
            return false;
        ring(task->seats.first + 1 + i); /* For the next time. */
    }
    uint64_t began = weft_now();
    task->run(task, 0, own);
    uint64_t busy_ns = (weft_now() - began) * units / own;
    for (unsigned i = 0; i < helpers; i++)
        if (!tickets[i] || !await_errand(&seats[i], tickets[i]))
            task->run(task, own + i * share, own + (i + 1) * share);
    task->busy_ns = busy_ns;
    return true;
}

/* Runs the errand that the seat was sent, if any, and leaves it SPINNING. Returns false if there was none to run. */
static bool run_errand(struct seat *seat)
{
    unsigned seen;
    while ((seen = seat->state) == CLAIMED)
        spin(&seat->state, CLAIMED, nullptr, SPIN_NS);
    if (seen < ERRAND || !change(&seat->state, seen, BUSY))
        return false;
    struct weft_task *task = seat->task;
    uint64_t ticket = seat->ticket;
    weft_task_prefetch(task, seat->inputs);
    task->run(task, seat->first, seat->end);
    /* In this order, so that the sender's next launch finds the seat ready. */
    seat->state = SPINNING;
    atomic_store_explicit(&seat->done_ticket, ticket, memory_order_release);
    return true;
}

void weft_executor_run(struct weft_task *task)
{
    if (task->width > 1)
        keep_apart();
    if (run_by_errands(task))
        return;
    int slot = task->width > 1 || task->may_grow ? weft_board_take_slot() : WEFT_NO_SLOT;
    if (slot == WEFT_NO_SLOT) {
        uint64_t began = weft_now();
        task->run(task, 0, task->units);
        task->busy_ns = weft_now() - began;
        return;
    }
    task->finish = nullptr;
    atomic_init(&task->state, RUNNING);
    weft_board_post(slot, task);
    /* A thread without a seat takes the place of the first. */
    struct weft_seats others = {task->seats.first + !self.is_seated, task->seats.count - !self.is_seated};
    recruit(others, task->width - 1, executor.is_unattended);
    work_on(slot, &(struct weft_hand){.seat = self.is_seated ? self.seat : task->seats.first, .only = task});
    if (!spin(&task->state, RUNNING, nullptr, SPIN_NS) && change(&task->state, RUNNING, AWAITED))
        while (task->state == AWAITED)
            weft_sleep_on(&task->state, AWAITED, 0);
}

/* Works from a seat in state BUSY until it has spun in vain and moved to `resting`, or has lost the seat. */
static void serve(enum seat_state resting)
{
    atomic_uint *state = &executor.seats[self.seat].state;
    do {
        keep_apart();
        while (work_once(&(struct weft_hand){.seat = self.seat}))
            continue;
        *state = SPINNING;
        do {
            if (has_units_for(self.seat))
                change(state, SPINNING, BUSY);
            else if (!spin(state, SPINNING, nullptr, SPIN_NS))
                change(state, SPINNING, resting);
        } while (run_errand(&executor.seats[self.seat]));
        weft_board_prefetch(self.seat);
    } while (*state == BUSY);
    weft_thread_trim_scratch();
}

static void take_seat(unsigned seat)
{
    self.is_seated = true;
    self.seat = seat;
}

static void *run_worker(void *seat)
{
    weft_thread_become_worker();
    take_seat((uintptr_t)seat);
    for (atomic_uint *state = &executor.seats[self.seat].state;;) {
        serve(SLEEPING);
        while (*state == SLEEPING)
            weft_sleep_on(state, SLEEPING, 0);
    }
    return nullptr;
}

static void *run_stand_in(void *unused)
{
    weft_thread_become_worker();
    take_seat(0);
    for (bool has_napped = false;;) {
        unsigned alarm = executor.alarm;
        if ((alarm == COME_NOW || has_napped) && has_units_for(0) && change(&executor.seats[0].state, VACANT, BUSY)) {
            executor.alarm = NAP_AGAIN;
            serve(VACANT);
            has_napped = false;
            continue;
        }
        unsigned next = alarm > NAPPING ? NAPPING : DORMANT;
        if (!change(&executor.alarm, alarm, next))
            continue;
        /* A call to come may have been made after the look above, and seen the alarm still raised. */
        if (alarm == COME_NOW && has_units_for(0) && executor.seats[0].state == VACANT)
            executor.alarm = COME_NOW;
        weft_sleep_on(&executor.alarm, next, next == NAPPING ? NAP_NS : 0);
        has_napped = next == NAPPING;
    }
    return unused;
}

static void help_from_seat(const struct weft_wait *wait)
{
    atomic_uint *state = &executor.seats[0].state;
    const struct weft_hand hand = {.wait = wait};
    while (!wait->is_over(wait)) {
        weft_board_prefetch(0);
        if (work_once(&hand))
            continue;
        *state = LENT_IDLE;
        if (has_units_for(0)) {
            *state = LENT_BUSY;
            if (!work_once(&hand) && has_units_for(0) && !work_once(&hand))
                return; /* Those units are not this thread's to wait for. */
        } else if (!spin(state, LENT_IDLE, wait, SPIN_NS)) {
            return;
        }
    }
}

/* Finds others for the work that this thread was counted on for. */
static void hand_over(bool will_sleep)
{
    if (executor.is_unattended != will_sleep)
        executor.is_unattended = will_sleep;
    struct weft_seats seats;
    for (uint64_t taken = weft_board_taken(); taken; taken &= taken - 1)
        if (weft_board_has_units(__builtin_ctzll(taken), &seats) && !seats.first)
            recruit(seats, 1, will_sleep);
}

void weft_executor_flush(void)
{
    if (executor.has_lingerers && atomic_exchange(&executor.has_lingerers, false))
        hand_over(false);
}

struct relief {
    unsigned seat;
    atomic_bool is_dismissed;
};

static void *run_relief(void *data)
{
    struct relief *relief = data;
    weft_thread_become_worker();
    take_seat(relief->seat);
    for (; !relief->is_dismissed; usleep(RELIEF_NAP_US))
        while (work_once(&(struct weft_hand){.seat = self.seat}))
            continue;
    free(relief);
    return nullptr;
}

/* A native kernel or other host function that waits holds its seat, and all the seats may be held so. Another thread
 * does the seat's work meanwhile: this one might take up something that waits for the function to go on. */
static void wait_with_relief(const struct weft_wait *wait)
{
    WEFT_DEFER_CANCELLATION;
    struct relief *relief = nullptr;
    for (; !wait->is_over(wait); usleep(RELIEF_NAP_US)) {
        if (relief || !has_units_for(self.seat) || !(relief = malloc(sizeof *relief)))
            continue;
        *relief = (struct relief){.seat = self.seat};
        if (!weft_start_thread("weft-worker", WORKER_STACK, run_relief, relief)) {
            free(relief);
            relief = nullptr;
        }
    }
    if (relief)
        relief->is_dismissed = true;
}

void weft_executor_help(const struct weft_wait *wait, struct weft_seats seats)
{
    atomic_uint *state = &executor.seats[0].state;
    if (!seats.first && !self.is_seated && weft_thread_has_deep_stack() &&
        (change(state, VACANT, LENT_BUSY) || change(state, SPINNING, LENT_BUSY))) {
        take_seat(0);
        keep_apart();
        help_from_seat(wait);
        self.is_seated = false;
        *state = VACANT;
        weft_thread_trim_scratch();
    } else {
        static const atomic_uint never_changes;
        weft_executor_flush();
        spin(&never_changes, 0, wait, GUEST_SPIN_NS);
    }
    hand_over(!wait->is_over(wait));
    if (self.is_seated)
        wait_with_relief(wait);
}

/* The child has none of the threads, and the tasks are the parent's. */
static void reset_in_child(void)
{
    weft_board_clear();
    memset(executor.seats, 0, executor.seat_count * sizeof *executor.seats);
    executor.lock.state = 0;
    executor.overflow = nullptr;
    executor.has_overflow = executor.has_stand_in = false;
    executor.alarm = DORMANT;
}

bool weft_executor_init(void)
{
    if (executor.seats)
        return true;
    executor.seat_count = weft_machine_units();
    size_t size = executor.seat_count * sizeof *executor.seats;
    struct seat *seats = aligned_alloc(WEFT_CACHE_LINE, size);
    if (!seats || !weft_board_init(executor.seat_count)) {
        free(seats);
        return false;
    }
    executor.seats = memset(seats, 0, size);
    pthread_atfork(nullptr, nullptr, reset_in_child);
    return true;
}
