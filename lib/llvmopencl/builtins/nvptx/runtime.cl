/* Barriers, address spaces, atomic sums, printf and traps on the GPU. */
#include "builtins.h"
#include "common/gpu_abi.h"

WEFT_CONVERGENT void await_group(uint barrier) __asm__("llvm.nvvm.barrier.cta.sync.aligned.all");
WEFT_PURE bool is_shared(private const void *pointer) __asm__("llvm.nvvm.isspacep.shared");
WEFT_PURE bool is_private(private const void *pointer) __asm__("llvm.nvvm.isspacep.local");
WEFT_CONVERGENT void end_thread(void) __asm__("llvm.nvvm.exit");

void __weft_barrier(void)
{
    await_group(0);
}

/* Private and generic pointers become one type on the GPU. */
uint __weft_space_of(generic const void *pointer)
{
  private
    const void *address = (private const void *)pointer;
    return is_shared(address) ? WEFT_IN_LOCAL : is_private(address) ? WEFT_IN_PRIVATE : WEFT_IN_GLOBAL;
}

/* Beside a value this large a subnormal number vanishes, and no sum is subnormal. */
float __weft_atomic_add_f32(generic float *sum, float value)
{
    if (__builtin_expect(__builtin_fabsf(value) >= 0x1p-100f, true))
        return __scoped_atomic_fetch_add(sum, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    generic uint *bits = (generic uint *)sum;
    uint old = __scoped_atomic_load_n(bits, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE), next;
    do
        next = as_uint(as_float(old) + value);
    while (next != old && !__scoped_atomic_compare_exchange_n(bits, &old, next, true, __ATOMIC_RELAXED,
                                                              __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE));
    return as_float(old);
}

__attribute__((noinline)) int __weft_add_record(global ulong *report, private const ulong *record)
{
    ulong length = record[0];
    ulong start =
        __scoped_atomic_fetch_add(&report[WEFT_REPORT_LENGTH], length, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    global ulong *place = report + WEFT_REPORT_RECORDS + start;
    if (start + length > WEFT_REPORT_CAPACITY) {
        if (start < WEFT_REPORT_CAPACITY)
            *place = 0;
        return -1;
    }
    for (ulong i = 0; i < length; i++)
        place[i] = record[i];
    return 0;
}

int __weft_printf(private const ulong *record)
{
    return __weft_add_record((global ulong *)__weft_services(), record);
}

/* The GPU's own trap would take the device from the whole process. Barriers do not wait for a thread that has ended. */
void __weft_trap(void)
{
    ((volatile global ulong *)__weft_services())[WEFT_REPORT_TRAPPED] = 1;
    end_thread();
}
