/* Images, samplers and pipes as the host sees them. */
#include "support/fixture.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const cl_image_format bytes_format = {CL_R, CL_UNSIGNED_INT8};
static const size_t zero[3];

static cl_mem make_image(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, void *host)
{
    cl_int error;
    cl_mem image = clCreateImage(context, flags, &format, &desc, host, &error);
    OK(error);
    return image;
}

static cl_int creation_error(cl_image_format format, cl_image_desc desc, void *host)
{
    cl_int error;
    assert_null(clCreateImage(context, host ? CL_MEM_USE_HOST_PTR : 0, &format, &desc, host, &error));
    return error;
}

static cl_image_desc flat(size_t width, size_t height, size_t row_pitch, cl_mem over)
{
    return (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width,
                           .image_height = height,
                           .image_row_pitch = row_pitch,
                           .buffer = over};
}

TEST(refuses_bad_formats_and_shapes)
{
    char host[64];
    cl_image_format floats = {CL_R, CL_FLOAT};
    cl_mem buffer = make_buffer(0, 63, nullptr);
    assert_int_equal(creation_error((cl_image_format){CL_RGBA, CL_UNORM_SHORT_565}, flat(1, 1, 0, nullptr), nullptr),
                     CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    assert_int_equal(creation_error((cl_image_format){CL_RGB, CL_FLOAT}, flat(1, 1, 0, nullptr), nullptr),
                     CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_int_equal(creation_error(floats, flat(0, 1, 0, nullptr), nullptr), CL_INVALID_IMAGE_SIZE);
    assert_int_equal(creation_error(floats, flat(1, SIZE_MAX, 0, nullptr), nullptr), CL_INVALID_IMAGE_SIZE);
    assert_int_equal(creation_error(floats, flat(2, 2, 8, nullptr), nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
    assert_int_equal(creation_error(floats, flat(2, 2, 4, nullptr), host), CL_INVALID_IMAGE_DESCRIPTOR);
    assert_int_equal(creation_error(floats, flat(2, 2, 10, nullptr), host), CL_INVALID_IMAGE_DESCRIPTOR);
    assert_int_equal(creation_error(floats, flat(2, 4, SIZE_MAX / 2 + 1, nullptr), host), CL_INVALID_IMAGE_SIZE);
    assert_int_equal(creation_error(floats, flat(4, 4, 0, buffer), nullptr), CL_INVALID_IMAGE_SIZE);
    OK(clReleaseMemObject(buffer));
}

TEST(fill_colours_are_stored_as_specified)
{
    static const struct {
        cl_image_format format;
        union {
            float real[4];
            int integer[4];
        } colour;
        uint64_t pixel;
    } cases[] = {
        {{CL_RGBA, CL_UNORM_INT8}, {.real = {0.5F, -1, 2, NAN}}, 0x00ff0080},
        {{CL_BGRA, CL_UNORM_INT8}, {.real = {1, 0.1F, 0, 0.2F}}, 0x33ff1a00},
        {{CL_ARGB, CL_SNORM_INT8}, {.real = {-2, 1, 0, 0.5F}}, 0x007f8140},
        {{CL_sRGBA, CL_UNORM_INT8}, {.real = {0.5F, 0.001F, 1, 0.5F}}, 0x80ff03bc},
        {{CL_RA, CL_SIGNED_INT16}, {.integer = {-70000, 1, 2, 70000}}, 0x7fff8000},
        {{CL_RG, CL_UNSIGNED_INT8}, {.integer = {300, 7}}, 0x07ff},
        {{CL_RGBA, CL_HALF_FLOAT}, {.real = {1, -2, 1e9F, 0}}, 0x00007c00c0003c00},
        {{CL_A, CL_FLOAT}, {.real = {0, 0, 0, 1}}, 0x3f800000},
        {{CL_DEPTH, CL_UNORM_INT16}, {.real = {1}}, 0xffff},
        {{CL_RGB, CL_UNORM_SHORT_565}, {.real = {1, 0, 1}}, 0xf81f},
        {{CL_RGB, CL_UNORM_SHORT_555}, {.real = {1, 0, 1}}, 0x7c1f},
        {{CL_RGB, CL_UNORM_INT_101010}, {.real = {1, 0, 1}}, 0x3ff003ff},
        {{CL_RGBA, CL_UNORM_INT_101010_2}, {.real = {1, 0, 0, 1}}, 0xffc00003},
    };
    fesetround(FE_TOWARDZERO);
    for (size_t i = 0; i < COUNT(cases); i++) {
        cl_mem image = make_image(0, cases[i].format, flat(3, 2, 0, nullptr), nullptr);
        OK(clEnqueueFillImage(queue, image, &cases[i].colour, zero, (size_t[]){3, 2, 1}, NO_EVENTS));
        uint64_t pixel = 0;
        OK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){2, 1, 0}, (size_t[]){1, 1, 1}, 0, 0, &pixel,
                              NO_EVENTS));
        assert_int_equal(pixel, cases[i].pixel);
        OK(clReleaseMemObject(image));
    }
    fesetround(FE_TONEAREST);
}

TEST(copies_between_types_honour_each_ones_pitches)
{
    unsigned char layers[3][2][4], found[2][5] = {};
    for (size_t i = 0; i < sizeof layers; i++)
        ((unsigned char *)layers)[i] = i;
    cl_image_desc array_desc = {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                .image_width = 3,
                                .image_array_size = 3,
                                .image_row_pitch = 4,
                                .image_slice_pitch = 8};
    cl_image_desc volume_desc = {
        .image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 4, .image_height = 4, .image_depth = 4};
    cl_mem array = make_image(CL_MEM_COPY_HOST_PTR, bytes_format, array_desc, layers);
    cl_mem volume = make_image(0, bytes_format, volume_desc, nullptr), buffer = make_buffer(0, 5, nullptr);
    const size_t region[3] = {2, 2, 1}, in_array[3] = {1, 1, 0}, in_volume[3] = {2, 1, 3};
    OK(clEnqueueCopyImage(queue, array, volume, in_array, in_volume, region, NO_EVENTS));
    assert_int_equal(clEnqueueCopyImage(queue, array, array, zero, in_array, region, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    assert_int_equal(clEnqueueCopyImageToBuffer(queue, volume, buffer, in_volume, region, 2, NO_EVENTS),
                     CL_INVALID_VALUE);
    OK(clEnqueueCopyImageToBuffer(queue, volume, buffer, in_volume, region, 1, NO_EVENTS));
    OK(clEnqueueCopyBufferToImage(queue, buffer, array, 1, zero, region, NO_EVENTS));
    OK(clEnqueueReadImage(queue, array, CL_TRUE, zero, region, 0, 5, found, NO_EVENTS));
    assert_memory_equal(found, ((unsigned char[]){9, 10, 0, 0, 0, 17, 18, 0, 0, 0}), sizeof found);
    RELEASE_MEMORY(array, volume, buffer);
}

TEST(an_image_over_a_buffer_shares_its_bytes_across_memories)
{
    cl_command_queue other = make_queue(devices[device_count - 1], 0);
    char text[] = "abcdefgh";
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof text, text);
    cl_mem image = make_image(0, bytes_format, flat(2, 3, 3, buffer), nullptr);
    OK(clEnqueueFillImage(other, image, (int[4]){'-'}, zero, (size_t[]){2, 2, 1}, NO_EVENTS));
    OK(clFinish(other));

    size_t pitch;
    cl_int error;
    char *left = clEnqueueMapImage(other, image, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, zero, (size_t[]){1, 3, 1},
                                   &pitch, nullptr, NO_EVENTS, &error);
    OK(error);
    char *right = clEnqueueMapImage(other, image, CL_TRUE, CL_MAP_WRITE, (size_t[]){1, 0, 0}, (size_t[]){1, 3, 1},
                                    &pitch, nullptr, NO_EVENTS, &error);
    OK(error);
    assert_null(clEnqueueMapImage(other, image, CL_TRUE, CL_MAP_WRITE, zero, (size_t[]){2, 1, 1}, &pitch, nullptr,
                                  NO_EVENTS, &error));
    assert_int_equal(error, CL_INVALID_OPERATION);
    left[0] = left[pitch] = left[2 * pitch] = '<';
    right[pitch] = '>';
    OK(clEnqueueUnmapMemObject(other, image, left, NO_EVENTS));
    OK(clEnqueueUnmapMemObject(other, image, right, NO_EVENTS));
    OK(clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, sizeof text, text, NO_EVENTS));
    assert_string_equal(text, "<-c<>f<h");
    RELEASE_MEMORY(image, buffer);
    OK(clReleaseCommandQueue(other));
}

TEST(samplers_report_what_they_were_given)
{
    for (cl_addressing_mode mode = CL_ADDRESS_NONE, found; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
        cl_sampler sampler = clCreateSamplerWithProperties(
            context, (cl_sampler_properties[]){CL_SAMPLER_ADDRESSING_MODE, mode, 0}, nullptr);
        OK(clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof found, &found, nullptr));
        assert_int_equal(found, mode);
        OK(clReleaseSampler(sampler));
    }
    cl_int error;
    cl_sampler_properties repeated[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE,
                                        CL_FILTER_LINEAR, 0};
    assert_null(clCreateSamplerWithProperties(context, repeated, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

TEST(pipes_are_closed_to_the_host)
{
    cl_int error;
    assert_null(clCreatePipe(context, 0, 0, 8, nullptr, &error));
    assert_int_equal(error, CL_INVALID_PIPE_SIZE);
    assert_null(clCreatePipe(context, 0, 1024, UINT32_MAX, nullptr, &error));
    assert_int_equal(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl_mem pipe = clCreatePipe(context, 0, 12, 5, nullptr, &error);
    cl_uint packets;
    OK(clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS, sizeof packets, &packets, nullptr));
    assert_int_equal(packets, 5);
    assert_int_equal(clEnqueueReadBuffer(queue, pipe, CL_TRUE, 0, 4, &packets, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    OK(clReleaseMemObject(pipe));
}

int main(void)
{
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_formats_and_shapes),
        cmocka_unit_test(fill_colours_are_stored_as_specified),
        cmocka_unit_test(copies_between_types_honour_each_ones_pitches),
        cmocka_unit_test(an_image_over_a_buffer_shares_its_bytes_across_memories),
        cmocka_unit_test(samplers_report_what_they_were_given),
        cmocka_unit_test(pipes_are_closed_to_the_host),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
