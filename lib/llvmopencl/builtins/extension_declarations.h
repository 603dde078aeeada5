/* The built-ins that Clang does not declare by itself. The front end adds this file only to source that needs it.
 * It is read after the user's own macros are defined, so it uses no name that they could have taken. */
#pragma clang system_header
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define __WEFT_FUNCTION __attribute__((overloadable, convergent))

#define __WEFT_FOLDS(__group, __name, __T)                      \
    __WEFT_FUNCTION __T __group##_reduce_##__name(__T);         \
    __WEFT_FUNCTION __T __group##_scan_inclusive_##__name(__T); \
    __WEFT_FUNCTION __T __group##_scan_exclusive_##__name(__T);

/* cl_khr_work_group_uniform_arithmetic */

#define __WEFT_INTEGER_FOLDS(__T)      \
    __WEFT_FOLDS(work_group, mul, __T) \
    __WEFT_FOLDS(work_group, and, __T) \
    __WEFT_FOLDS(work_group, or, __T)  \
    __WEFT_FOLDS(work_group, xor, __T)

__WEFT_INTEGER_FOLDS(int)
__WEFT_INTEGER_FOLDS(uint)
__WEFT_INTEGER_FOLDS(long)
__WEFT_INTEGER_FOLDS(ulong)
__WEFT_FOLDS(work_group, mul, half)
__WEFT_FOLDS(work_group, mul, float)
__WEFT_FOLDS(work_group, mul, double)
__WEFT_FOLDS(work_group, logical_and, int)
__WEFT_FOLDS(work_group, logical_or, int)
__WEFT_FOLDS(work_group, logical_xor, int)

/* cl_khr_extended_async_copies and cl_khr_async_work_group_copy_fence */

#define __WEFT_COPIES(__to, __from)                                                                              \
    __WEFT_FUNCTION event_t async_work_group_copy_2D2D(__to void *, size_t, const __from void *, size_t, size_t, \
                                                       size_t, size_t, size_t, size_t, event_t);                 \
    __WEFT_FUNCTION event_t async_work_group_copy_3D3D(__to void *, size_t, const __from void *, size_t, size_t, \
                                                       size_t, size_t, size_t, size_t, size_t, size_t, size_t,   \
                                                       event_t);

__WEFT_COPIES(__local, __global)
__WEFT_COPIES(__global, __local)
__WEFT_FUNCTION void async_work_group_copy_fence(cl_mem_fence_flags);

/* cl_intel_subgroups, with its extensions for char, short and long */

#define __WEFT_SHUFFLES(__T)                                          \
    __WEFT_FUNCTION __T intel_sub_group_shuffle(__T, uint);           \
    __WEFT_FUNCTION __T intel_sub_group_shuffle_xor(__T, uint);       \
    __WEFT_FUNCTION __T intel_sub_group_shuffle_down(__T, __T, uint); \
    __WEFT_FUNCTION __T intel_sub_group_shuffle_up(__T, __T, uint);

#define __WEFT_BROADCAST(__T) __WEFT_FUNCTION __T intel_sub_group_broadcast(__T, uint);

#define __WEFT_WIDTHS(__F, __T) __F(__T) __F(__T##2) __F(__T##3) __F(__T##4) __F(__T##8) __F(__T##16)

#define __WEFT_NARROW(__T)                  \
    __WEFT_WIDTHS(__WEFT_SHUFFLES, __T)     \
    __WEFT_WIDTHS(__WEFT_BROADCAST, __T)    \
    __WEFT_FOLDS(intel_sub_group, add, __T) \
    __WEFT_FOLDS(intel_sub_group, min, __T) \
    __WEFT_FOLDS(intel_sub_group, max, __T)

__WEFT_NARROW(char)
__WEFT_NARROW(uchar)
__WEFT_NARROW(short)
__WEFT_NARROW(ushort)
__WEFT_WIDTHS(__WEFT_SHUFFLES, int)
__WEFT_WIDTHS(__WEFT_SHUFFLES, uint)
__WEFT_WIDTHS(__WEFT_SHUFFLES, float)
__WEFT_SHUFFLES(long)
__WEFT_SHUFFLES(ulong)
__WEFT_SHUFFLES(half)
__WEFT_SHUFFLES(double)

#define __WEFT_IMAGE_BLOCK(__suffix, __V, __reading, __writing)                          \
    __WEFT_FUNCTION __V intel_sub_group_block_read##__suffix(__reading image2d_t, int2); \
    __WEFT_FUNCTION void intel_sub_group_block_write##__suffix(__writing image2d_t, int2, __V);

#if __OPENCL_C_VERSION__ >= 200 || defined(__OPENCL_CPP_VERSION__)
#define __WEFT_READ_WRITE_BLOCK(__suffix, __V) __WEFT_IMAGE_BLOCK(__suffix, __V, __read_write, __read_write)
#else
#define __WEFT_READ_WRITE_BLOCK(__suffix, __V)
#endif

#define __WEFT_BLOCK(__suffix, __T, __V)                                             \
    __WEFT_FUNCTION __V intel_sub_group_block_read##__suffix(const __global __T *);  \
    __WEFT_FUNCTION void intel_sub_group_block_write##__suffix(__global __T *, __V); \
    __WEFT_IMAGE_BLOCK(__suffix, __V, __read_only, __write_only)                     \
    __WEFT_READ_WRITE_BLOCK(__suffix, __V)

#define __WEFT_BLOCKS(__suffix, __T)       \
    __WEFT_BLOCK(__suffix, __T, __T)       \
    __WEFT_BLOCK(__suffix##2, __T, __T##2) \
    __WEFT_BLOCK(__suffix##4, __T, __T##4) \
    __WEFT_BLOCK(__suffix##8, __T, __T##8)

__WEFT_BLOCKS(, uint)
__WEFT_BLOCKS(_uc, uchar)
__WEFT_BLOCKS(_us, ushort)
__WEFT_BLOCKS(_ui, uint)
__WEFT_BLOCKS(_ul, ulong)
__WEFT_BLOCK(_uc16, uchar, uchar16)
__WEFT_BLOCK(_us16, ushort, ushort16)

#pragma OPENCL EXTENSION all : disable
