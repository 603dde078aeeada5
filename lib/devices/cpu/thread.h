/* What a thread needs in order to run kernels, whether it is a worker or the application's. */
#pragma once

#include <stddef.h>

#ifdef __x86_64__
#include <xmmintrin.h>

typedef unsigned weft_fp_state;

/* Switches to the default floating-point mode, and returns what weft_fp_leave() needs to undo it, flags included. */
static inline weft_fp_state weft_fp_enter(void)
{
    const unsigned saved = _mm_getcsr(), default_mode = _MM_MASK_MASK;
    if ((saved & ~_MM_EXCEPT_MASK) != default_mode)
        _mm_setcsr(default_mode);
    return saved;
}

static inline void weft_fp_leave(const weft_fp_state *saved)
{
    if (_mm_getcsr() != *saved)
        _mm_setcsr(*saved);
}
#else
#include <fenv.h>

typedef fenv_t weft_fp_state;

static inline weft_fp_state weft_fp_enter(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void weft_fp_leave(const weft_fp_state *saved)
{
    fesetenv(saved);
}
#endif

void weft_thread_become_worker(void);

/* Keeps a worker on its seat's own CPU, or lets it move again. */
void weft_thread_pin(unsigned seat, bool pinned);
/* Moves a worker that is on this CPU to another. */
void weft_thread_leave_cpu(int cpu);

/* Whether there is room below the caller for a kernel's frames. Coroutines and small threads have none. */
bool weft_thread_has_deep_stack(void);

/* At least `size` page-aligned bytes that this thread keeps until its next call, or null. */
char *weft_thread_scratch(size_t size);

/* Gives back scratch memory that is too large to keep. */
void weft_thread_trim_scratch(void);
