/* Creating and querying images. Pixels lie in rows and slices, as in the application's memory. */
#include "CL/memory/image.h"

#include "CL/memory/format.h"
#include "CL/memory/mem_object.h"
#include "CL/properties.h"
#include "CL/reply.h"
#include "common/range.h"

static bool is_image_type(cl_mem_object_type type)
{
    return weft_has_slices(type) || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D ||
           type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

static bool has_rows(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

static bool is_array(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static cl_int read_format(const cl_image_format *format, const cl_image_desc *desc, struct weft_image *image)
{
    if (!format || !(image->pixel_size = weft_pixel_size(*format)))
        return weft_fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null or not a valid one");
    if (!desc || !is_image_type(desc->image_type) || desc->num_mip_levels || desc->num_samples)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor is null, of no image type, or has mip levels");
    if (!weft_format_is_supported(*format, desc->image_type))
        return weft_fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "order 0x%x with type 0x%x is not supported for this image",
                         format->image_channel_order, format->image_channel_data_type);
    image->channel_order = format->image_channel_order;
    image->channel_type = format->image_channel_data_type;
    return CL_SUCCESS;
}

static cl_int read_dimensions(const cl_image_desc *desc, struct weft_image *image)
{
    cl_mem_object_type type = desc->image_type;
    size_t size[3] = {desc->image_width, has_rows(type) ? desc->image_height : 1, 1};
    size_t limit[3] = {WEFT_MAX_IMAGE_2D, WEFT_MAX_IMAGE_2D, WEFT_MAX_IMAGE_ARRAY};
    if (is_array(type))
        size[2] = desc->image_array_size;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        limit[0] = WEFT_MAX_IMAGE_BUFFER;
    if (type == CL_MEM_OBJECT_IMAGE3D) {
        size[2] = desc->image_depth;
        limit[0] = limit[1] = limit[2] = WEFT_MAX_IMAGE_3D;
    }
    for (int i = 0; i < 3; i++)
        if (!size[i] || size[i] > limit[i])
            return weft_fail(CL_INVALID_IMAGE_SIZE, "dimension %d of the image is %zu, not from 1 to %zu", i, size[i],
                             limit[i]);
    image->width = size[0];
    image->height = size[1];
    image->depth = size[2];
    return CL_SUCCESS;
}

static cl_int read_pitches(const cl_image_desc *desc, bool has_memory, struct weft_image *image)
{
    size_t row_pitch = desc->image_row_pitch;
    size_t slice_pitch = weft_has_slices(desc->image_type) ? desc->image_slice_pitch : 0;
    if (!has_memory && (row_pitch || slice_pitch))
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "only an image over given memory can have pitches");
    size_t row = (size_t)image->width * image->pixel_size;
    image->row_pitch = row_pitch ? row_pitch : row;
    if (image->row_pitch < row || image->row_pitch % image->pixel_size)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "row pitch %zu is short of a row, or splits a pixel", row_pitch);
    /* Kernels count a slice's pixels in 32 bits. */
    if (image->row_pitch / image->pixel_size > INT32_MAX / image->height || slice_pitch > SIZE_MAX / image->depth)
        return weft_fail(CL_INVALID_IMAGE_SIZE, "the pitches make the image too large");
    size_t slice = image->row_pitch * image->height;
    image->slice_pitch = slice_pitch ? slice_pitch : slice;
    if (image->slice_pitch < slice || image->slice_pitch % image->row_pitch)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "slice pitch %zu is short of a slice, or splits a row",
                         slice_pitch);
    return CL_SUCCESS;
}

/* The application's memory may well end with the last pixel, so nothing past that is touched. */
static size_t used_size(const struct weft_image *image)
{
    struct weft_region whole = {.row_pitch = image->row_pitch, .slice_pitch = image->slice_pitch};
    return weft_region_span(&whole, (size_t[]){(size_t)image->width * image->pixel_size, image->height, image->depth});
}

static cl_int create_root_image(cl_context context, cl_mem_flags flags, const cl_image_desc *desc, void *host_ptr,
                                struct weft_image *image, cl_mem *mem)
{
    if (desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "a 1D image buffer needs a buffer");
    cl_int err = weft_check_root_flags(flags, host_ptr);
    if (err == CL_SUCCESS)
        err = read_pitches(desc, host_ptr, image);
    if (err != CL_SUCCESS)
        return err;
    if (used_size(image) > weft_largest_allocation(context))
        return weft_fail(CL_INVALID_IMAGE_SIZE, "the image takes %zu bytes, more than a device can allocate",
                         used_size(image));
    return weft_create_root(context, desc->image_type, flags, used_size(image), host_ptr, mem);
}

static cl_int lay_over_buffer(cl_mem buffer, const cl_image_desc *desc, struct weft_image *image)
{
    if (desc->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER && desc->image_type != CL_MEM_OBJECT_IMAGE2D)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "only a 1D image buffer or a 2D image can lie over a buffer");
    if (desc->image_row_pitch % image->pixel_size)
        return weft_fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "row pitch %zu splits a pixel", desc->image_row_pitch);
    cl_int err = read_pitches(desc, true, image);
    if (err == CL_SUCCESS && used_size(image) > buffer->size)
        return weft_fail(CL_INVALID_IMAGE_SIZE, "the image takes %zu bytes and its buffer has %zu", used_size(image),
                         buffer->size);
    return err;
}

static cl_int lay_over_image(cl_mem parent, const cl_image_desc *desc, struct weft_image *image)
{
    if (desc->image_type != CL_MEM_OBJECT_IMAGE2D || parent->type != CL_MEM_OBJECT_IMAGE2D ||
        image->width != parent->image.width || image->height != parent->image.height ||
        (desc->image_row_pitch && desc->image_row_pitch != parent->image.row_pitch))
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "only a 2D image can lie over another, of the same shape");
    if (image->channel_type != parent->image.channel_type ||
        !weft_order_can_view(image->channel_order, parent->image.channel_order))
        return weft_fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not suit that of the image beneath");
    image->row_pitch = parent->image.row_pitch;
    image->slice_pitch = parent->image.slice_pitch;
    return CL_SUCCESS;
}

static cl_int create_image_view(cl_context context, cl_mem_flags flags, const cl_image_desc *desc, void *host_ptr,
                                struct weft_image *image, cl_mem *mem)
{
    cl_mem parent = desc->buffer;
    if (!weft_is(parent, WEFT_MEM) || parent->context != context)
        return weft_fail(CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor names no memory object of this context");
    if (parent->flags & ~flags & CL_MEM_IMMUTABLE_EXT)
        return weft_fail(CL_INVALID_VALUE, "an image over an immutable object must be immutable");
    cl_int err = weft_inherit_flags(parent, &flags);
    if (err != CL_SUCCESS)
        return err;
    if (host_ptr)
        return weft_fail(CL_INVALID_HOST_PTR, "an image over a memory object takes no host pointer");
    err = weft_mem_is_buffer(parent) ? lay_over_buffer(parent, desc, image) : lay_over_image(parent, desc, image);
    return err != CL_SUCCESS ? err : weft_create_view(parent, desc->image_type, flags, 0, used_size(image), mem);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *desc, void *host_ptr,
                                   cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    cl_mem mem = nullptr;
    struct weft_image image = {};
    cl_int err = weft_check_properties(properties, (const cl_properties[]){0}, CL_INVALID_PROPERTY);
    if (err == CL_SUCCESS)
        err = read_format(format, desc, &image);
    if (err == CL_SUCCESS)
        err = read_dimensions(desc, &image);
    if (err == CL_SUCCESS)
        err = (desc->buffer ? create_image_view : create_root_image)(context, flags, desc, host_ptr, &image, &mem);
    if (err == CL_SUCCESS) {
        mem->image = image;
        err = weft_copy_properties(properties, &mem->properties, &mem->property_count);
    }
    return weft_created(mem, err, error);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *desc,
                     void *host_ptr, cl_int *error)
{
    return clCreateImageWithProperties(context, nullptr, flags, format, desc, host_ptr, error);
}

/* OpenCL 1.1 has no descriptors, and calls a bad pitch a bad size. */
static cl_mem create_without_descriptor(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                        const cl_image_desc *desc, void *host_ptr, cl_int *error)
{
    cl_mem image = clCreateImage(context, flags, format, desc, host_ptr, error);
    if (error && *error == CL_INVALID_IMAGE_DESCRIPTOR)
        *error = CL_INVALID_IMAGE_SIZE;
    return image;
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host_ptr, cl_int *error)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                          .image_width = width,
                          .image_height = height,
                          .image_row_pitch = row_pitch};
    return create_without_descriptor(context, flags, format, &desc, host_ptr, error);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr, cl_int *error)
{
    if (depth == 1)
        return weft_fail_null(error, CL_INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth above 1");
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                          .image_width = width,
                          .image_height = height,
                          .image_depth = depth,
                          .image_row_pitch = row_pitch,
                          .image_slice_pitch = slice_pitch};
    return create_without_descriptor(context, flags, format, &desc, host_ptr, error);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format *formats, cl_uint *count)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    cl_int err = weft_check_mem_flags(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE);
    if (err != CL_SUCCESS)
        return err;
    if (!is_image_type(type))
        return weft_fail(CL_INVALID_VALUE, "0x%x is no type of image", type);
    if (formats && !capacity)
        return weft_fail(CL_INVALID_VALUE, "the list of formats has no room");
    cl_uint total = weft_list_formats(type, formats, formats ? capacity : 0);
    if (count)
        *count = total;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem mem, cl_image_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is_image(mem))
        return weft_not_an_image();
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    const struct weft_image *image = &mem->image;
    switch (name) {
    case CL_IMAGE_FORMAT: return WEFT_REPLY(out, cl_image_format, weft_image_format(mem));
    case CL_IMAGE_ELEMENT_SIZE: return WEFT_REPLY(out, size_t, image->pixel_size);
    case CL_IMAGE_ROW_PITCH: return WEFT_REPLY(out, size_t, image->row_pitch);
    case CL_IMAGE_SLICE_PITCH: return WEFT_REPLY(out, size_t, weft_has_slices(mem->type) ? image->slice_pitch : 0);
    case CL_IMAGE_WIDTH: return WEFT_REPLY(out, size_t, image->width);
    case CL_IMAGE_HEIGHT: return WEFT_REPLY(out, size_t, has_rows(mem->type) ? image->height : 0);
    case CL_IMAGE_DEPTH: return WEFT_REPLY(out, size_t, mem->type == CL_MEM_OBJECT_IMAGE3D ? image->depth : 0);
    case CL_IMAGE_ARRAY_SIZE: return WEFT_REPLY(out, size_t, is_array(mem->type) ? image->depth : 0);
    case CL_IMAGE_BUFFER: return WEFT_REPLY(out, cl_mem, weft_is_buffer(mem->parent) ? mem->parent : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return WEFT_REPLY(out, cl_uint, 0);
    default: return weft_unknown_query(name);
    }
}

cl_int weft_place_pixels(struct weft_region *region, size_t extent[3], cl_mem mem, const size_t *origin,
                         const size_t *pixels)
{
    if (!weft_is_image(mem))
        return weft_not_an_image();
    if (!origin || !pixels)
        return weft_fail(CL_INVALID_VALUE, "the origin or the region is null");
    const struct weft_image *image = &mem->image;
    bool layers_are_rows = mem->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t limit[3] = {image->width, layers_are_rows ? image->depth : image->height,
                       layers_are_rows ? 1 : image->depth};
    for (int i = 0; i < 3; i++)
        if (!pixels[i] || !weft_range_fits(origin[i], pixels[i], limit[i]))
            return weft_fail(CL_INVALID_VALUE, "%zu pixels from %zu are none, or outside the %zu of dimension %d",
                             pixels[i], origin[i], limit[i], i);
    *region = (struct weft_region){.mem = mem,
                                   .row_pitch = layers_are_rows ? image->slice_pitch : image->row_pitch,
                                   .slice_pitch = image->slice_pitch};
    region->offset = origin[0] * image->pixel_size + origin[1] * region->row_pitch + origin[2] * region->slice_pitch;
    extent[0] = pixels[0] * image->pixel_size;
    extent[1] = pixels[1];
    extent[2] = pixels[2];
    return CL_SUCCESS;
}
