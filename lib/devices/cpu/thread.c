#include "devices/cpu/thread.h"

#include "common/sync.h"
#include "devices/cpu/machine.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

enum { DEEP_STACK = 4 << 20, SCRATCH_STEP = 256 << 10, LARGEST_KEPT_SCRATCH = 32 << 20 };

static WEFT_THREAD_LOCAL struct {
    char *scratch;
    size_t scratch_size;
    uintptr_t stack_low, stack_high;
    bool is_pinned;
} self;

void weft_thread_become_worker(void)
{
    /* The thread that started this one may have been bound to a single CPU. */
    weft_machine_unbind();
}

void weft_thread_pin(unsigned seat, bool pinned)
{
    if (pinned == self.is_pinned)
        return;
    self.is_pinned = pinned;
    if (pinned)
        weft_machine_bind(seat);
    else
        weft_machine_unbind();
}

void weft_thread_leave_cpu(int cpu)
{
    if (!self.is_pinned && cpu >= 0 && cpu == sched_getcpu())
        weft_machine_avoid(cpu);
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return;
    void *low;
    size_t size;
    if (!pthread_attr_getstack(&attributes, &low, &size)) {
        self.stack_low = (uintptr_t)low;
        self.stack_high = self.stack_low + size;
    }
    pthread_attr_destroy(&attributes);
}

bool weft_thread_has_deep_stack(void)
{
    if (!self.stack_high)
        find_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here > self.stack_low + DEEP_STACK && here < self.stack_high;
}

static void free_scratch(void *)
{
    if (self.scratch)
        munmap(self.scratch, self.scratch_size);
    self.scratch = nullptr;
    self.scratch_size = 0;
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void create_exit_key(void)
{
    has_exit_key = !pthread_key_create(&exit_key, free_scratch);
}

char *weft_thread_scratch(size_t size)
{
    if (size < self.scratch_size)
        return self.scratch;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    free_scratch(nullptr);
    size = (size / SCRATCH_STEP + 1) * SCRATCH_STEP;
    if (!has_exit_key || pthread_setspecific(exit_key, &self))
        return nullptr;
    char *scratch = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (scratch == MAP_FAILED)
        return nullptr;
    self.scratch_size = size;
    return self.scratch = scratch;
}

void weft_thread_trim_scratch(void)
{
    if (self.scratch_size > LARGEST_KEPT_SCRATCH)
        free_scratch(nullptr);
}
