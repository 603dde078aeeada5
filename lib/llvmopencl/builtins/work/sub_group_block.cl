/* Intel's sub-group block reads and writes, of buffers and of the raw bytes of images. */
#include "image/image.h"
#include "item.h"

/* Element n of a work-item's vector is in row n of the block. */
#define READ(T, row, read) read(T, row)
#define READ2(T, row, read) (T##2)(read(T, row), read(T, row + 1))
#define READ4(T, row, read) (T##4)(READ2(T, row, read), READ2(T, row + 2, read))
#define READ8(T, row, read) (T##8)(READ4(T, row, read), READ4(T, row + 4, read))
#define READ16(T, row, read) (T##16)(READ8(T, row, read), READ8(T, row + 8, read))
#define WRITE(T, row, data, write) write(T, row, data);
#define WRITE2(T, row, data, write) WRITE(T, row, data.lo, write) WRITE(T, row + 1, data.hi, write)
#define WRITE4(T, row, data, write) WRITE2(T, row, data.lo, write) WRITE2(T, row + 2, data.hi, write)
#define WRITE8(T, row, data, write) WRITE4(T, row, data.lo, write) WRITE4(T, row + 4, data.hi, write)
#define WRITE16(T, row, data, write) WRITE8(T, row, data.lo, write) WRITE8(T, row + 8, data.hi, write)

#define BUFFER_READ(T, row) pointer[(size_t)lane() + (row) * __weft_sub_group_size()]
#define BUFFER_WRITE(T, row, value) BUFFER_READ(T, row) = value
#define IMAGE_READ(T, row) read_##T(describe(image), corner.x + lane() * sizeof(T), corner.y + row)
#define IMAGE_WRITE(T, row, value) write_##T(describe(image), corner.x + lane() * sizeof(T), corner.y + row, value)

HELPER global uchar *byte_at(image_info image, int x, int y)
{
    return (global uchar *)image->data + y * image->row_pitch + x;
}

/* Past the edge of a row, a read repeats its first or last four bytes. */
HELPER uchar clamped_byte(image_info image, int x, int y)
{
    int length = image->width * image->pixel_size;
    x = x < 0 ? x & 3 : x >= length ? length - 4 + (x - length & 3) : x;
    return *byte_at(image, clamp_index(x, length), y);
}

#define DEFINE_IMAGE_ACCESS(T)                                                                                 \
    typedef T __attribute__((aligned(1))) unaligned_##T;                                                       \
    HELPER bool holds_##T(image_info image, int x)                                                             \
    {                                                                                                          \
        return x >= 0 && x <= (int)(image->width * image->pixel_size - sizeof(T));                             \
    }                                                                                                          \
    HELPER T read_##T(image_info image, int x, int y)                                                          \
    {                                                                                                          \
        y = clamp_index(y, image->height);                                                                     \
        if (holds_##T(image, x))                                                                               \
            return *(global unaligned_##T *)byte_at(image, x, y);                                              \
        T value = 0;                                                                                           \
        _Pragma("nounroll") for (int i = 0; i < (int)sizeof(T); i++) value |= (T)clamped_byte(image, x + i, y) \
                                                                              << 8 * i;                        \
        return value;                                                                                          \
    }                                                                                                          \
    HELPER void write_##T(image_info image, int x, int y, T value)                                             \
    {                                                                                                          \
        if (holds_##T(image, x) && (uint)y < image->height)                                                    \
            *(global unaligned_##T *)byte_at(image, x, y) = value;                                             \
    }

DEFINE_IMAGE_ACCESS(uchar)
DEFINE_IMAGE_ACCESS(ushort)
DEFINE_IMAGE_ACCESS(uint)
DEFINE_IMAGE_ACCESS(ulong)

#define DEFINE_IMAGE_READ(suffix, T, n, access)                                             \
    BUILTIN T##n intel_sub_group_block_read##suffix##n(access image2d_t image, int2 corner) \
    {                                                                                       \
        return READ##n(T, 0, IMAGE_READ);                                                   \
    }

#define DEFINE_IMAGE_WRITE(suffix, T, n, access)                                                        \
    BUILTIN void intel_sub_group_block_write##suffix##n(access image2d_t image, int2 corner, T##n data) \
    {                                                                                                   \
        WRITE##n(T, 0, data, IMAGE_WRITE)                                                               \
    }

#define DEFINE_BLOCK(suffix, T, n)                                                               \
    BUILTIN T##n intel_sub_group_block_read##suffix##n(const global T *pointer)                  \
    {                                                                                            \
        return READ##n(T, 0, BUFFER_READ);                                                       \
    }                                                                                            \
    BUILTIN void intel_sub_group_block_write##suffix##n(global T *pointer, T##n data){           \
        WRITE##n(T, 0, data, BUFFER_WRITE)} DEFINE_IMAGE_READ(suffix, T, n, read_only)           \
        DEFINE_IMAGE_READ(suffix, T, n, read_write) DEFINE_IMAGE_WRITE(suffix, T, n, write_only) \
            DEFINE_IMAGE_WRITE(suffix, T, n, read_write)

#define DEFINE_BLOCKS(suffix, T) \
    DEFINE_BLOCK(suffix, T, )    \
    DEFINE_BLOCK(suffix, T, 2)   \
    DEFINE_BLOCK(suffix, T, 4)   \
    DEFINE_BLOCK(suffix, T, 8)

DEFINE_BLOCKS(, uint)
DEFINE_BLOCKS(_uc, uchar)
DEFINE_BLOCKS(_us, ushort)
DEFINE_BLOCKS(_ui, uint)
DEFINE_BLOCKS(_ul, ulong)
DEFINE_BLOCK(_uc, uchar, 16)
DEFINE_BLOCK(_us, ushort, 16)
