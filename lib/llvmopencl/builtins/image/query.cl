/* Image queries, and samplers that are named in the source. */
#include "image.h"

#define DEFINE_QUERY(R, function, access, type, answer) \
    BUILTIN R function(access type handle)              \
    {                                                   \
        image_info image = describe(handle);            \
        return answer;                                  \
    }

#define DEFINE_COMMON(access, type)                                                \
    DEFINE_QUERY(int, get_image_width, access, type, image->width)                 \
    DEFINE_QUERY(int, get_image_channel_order, access, type, image->channel_order) \
    DEFINE_QUERY(int, get_image_channel_data_type, access, type, image->channel_type)

#define DEFINE_PLANAR(access, type)                                  \
    DEFINE_QUERY(int, get_image_height, access, type, image->height) \
    DEFINE_QUERY(int2, get_image_dim, access, type, (int2)(image->width, image->height))

#define DEFINE_QUERIES(access)                                                              \
    FOR_EACH_IMAGE_TYPE(DEFINE_COMMON, access)                                              \
    DEFINE_PLANAR(access, image2d_t)                                                        \
    DEFINE_PLANAR(access, image2d_array_t)                                                  \
    DEFINE_PLANAR(access, image2d_depth_t)                                                  \
    DEFINE_PLANAR(access, image2d_array_depth_t)                                            \
    DEFINE_QUERY(size_t, get_image_array_size, access, image1d_array_t, image->depth)       \
    DEFINE_QUERY(size_t, get_image_array_size, access, image2d_array_t, image->depth)       \
    DEFINE_QUERY(size_t, get_image_array_size, access, image2d_array_depth_t, image->depth) \
    DEFINE_QUERY(int, get_image_height, access, image3d_t, image->height)                   \
    DEFINE_QUERY(int, get_image_depth, access, image3d_t, image->depth)                     \
    DEFINE_QUERY(int4, get_image_dim, access, image3d_t, (int4)(image->width, image->height, image->depth, 0))

DEFINE_QUERIES(read_only)
DEFINE_QUERIES(write_only)
DEFINE_QUERIES(read_write)

private
void *__translate_sampler_initializer(uint bits)
{
    return (private void *)(size_t)bits;
}
