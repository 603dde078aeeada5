/* Reading and writing images in kernels. */
#include "support/launch.h"

#include <math.h>
#include <string.h>

static cl_mem make_image(cl_image_format format, cl_image_desc shape, void *pixels)
{
    cl_int error;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &error);
    OK(error);
    return image;
}

static cl_image_desc plane(size_t width, size_t height)
{
    return (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

/* A pixel's bytes, lowest first, and the colour that they stand for. */
static const struct example {
    cl_image_format format;
    cl_ulong bits;
    cl_float colour[4];
} examples[] = {
    {{CL_BGRA, CL_UNORM_INT8}, 0x3300ff66, {0, 1, 0.4f, 0.2f}},
    {{CL_ARGB, CL_SNORM_INT8}, 0x00817f00, {1, -1, 0, 0}},
    {{CL_RG, CL_UNORM_INT16}, 0xffff3333, {0.2f, 1, 0, 1}},
    {{CL_A, CL_UNORM_INT8}, 0x33, {0, 0, 0, 0.2f}},
    {{CL_LUMINANCE, CL_HALF_FLOAT}, 0xc100, {-2.5f, -2.5f, -2.5f, 1}},
    {{CL_RGBA, CL_HALF_FLOAT}, 0x4400420040003c00, {1, 2, 3, 4}},
    {{CL_RA, CL_FLOAT}, 0x400000003f000000, {0.5f, 0, 0, 2}},
    {{CL_RGB, CL_UNORM_SHORT_565}, 0xf801, {1, 0, 1 / 31.0f, 1}},
    {{CL_RGBA, CL_UNORM_INT_101010_2}, 0x003ff001, {0, 1, 0, 1 / 3.0f}},
    {{CL_sRGBA, CL_UNORM_INT8}, 0x33ff8005, {0.001517635f, 0.2158605f, 1, 0.2f}},
};

TEST(formats_decode_and_encode)
{
    cl_kernel kernel =
        build_kernel(SOURCE(kernel void test(global float4 * colour, image2d_t from, write_only image2d_t to) {
                         *colour = read_imagef(from, (int2)0);
                         write_imagef(to, (int2)0, *colour);
                     }),
                     "", "test");
    for (size_t i = 0; i < COUNT(examples); i++) {
        cl_ulong bits = examples[i].bits, written = 0;
        cl_mem from = make_image(examples[i].format, plane(1, 1), &bits);
        cl_mem to = make_image(examples[i].format, plane(1, 1), &written);
        SET_ARGUMENT(kernel, 1, from);
        SET_ARGUMENT(kernel, 2, to);
        cl_float colour[4] = {};
        launch_on(kernel, 1, 1, colour, sizeof colour);
        for (int c = 0; c < 4; c++)
            assert_float_equal(colour[c], examples[i].colour[c], 1e-7);
        OK(clEnqueueReadImage(queue, to, CL_TRUE, (size_t[3]){}, (size_t[3]){1, 1, 1}, 0, 0, &written, NO_EVENTS));
        assert_int_equal(written, bits);
        RELEASE_MEMORY(from, to);
    }
    OK(clReleaseKernel(kernel));
}

enum { WIDTH = 5, HEIGHT = 3, POINTS = 500 };

static double pixel(int x, int y)
{
    return 1 + x * x + 30 * y;
}

/* Returns -1 for the border. */
static int address(cl_addressing_mode mode, int index, int size)
{
    int cycle = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case CL_ADDRESS_CLAMP: return index >= 0 && index < size ? index : -1;
    case CL_ADDRESS_REPEAT: return cycle % size;
    case CL_ADDRESS_MIRRORED_REPEAT: return cycle < size ? cycle : 2 * size - 1 - cycle;
    default: return index < 0 ? 0 : index < size ? index : size - 1;
    }
}

static double texel(cl_addressing_mode mode, int x, int y)
{
    x = address(mode, x, WIDTH);
    y = address(mode, y, HEIGHT);
    return x < 0 || y < 0 ? 0 : pixel(x, y);
}

static double sample(cl_addressing_mode mode, cl_filter_mode filter, double u, double v)
{
    if (filter == CL_FILTER_NEAREST)
        return texel(mode, floor(u), floor(v));
    int x = floor(u - 0.5), y = floor(v - 0.5);
    double a = u - 0.5 - x, b = v - 0.5 - y;
    return (1 - b) * ((1 - a) * texel(mode, x, y) + a * texel(mode, x + 1, y)) +
           b * ((1 - a) * texel(mode, x, y + 1) + a * texel(mode, x + 1, y + 1));
}

/* No such coordinate is close enough to a pixel's edge for rounding to matter. */
static cl_float coordinate(size_t i)
{
    return ((cl_float)(i * 7919 % 512) + 0.5f) / 128 - 2;
}

TEST(samplers_address_and_filter)
{
    cl_float pixels[HEIGHT][WIDTH];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        pixels[i / WIDTH][i % WIDTH] = pixel(i % WIDTH, i / WIDTH);
    cl_mem image = make_image((cl_image_format){CL_R, CL_FLOAT}, plane(WIDTH, HEIGHT), pixels);
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global float2 * at, image2d_t image, sampler_t sampler) {
                                        at[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).xw;
                                    }),
                                    "", "test");
    SET_ARGUMENT(kernel, 1, image);
    for (cl_addressing_mode mode = CL_ADDRESS_CLAMP_TO_EDGE; mode <= CL_ADDRESS_MIRRORED_REPEAT; mode++) {
        for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++) {
            cl_sampler sampler = clCreateSampler(context, CL_TRUE, mode, filter, nullptr);
            SET_ARGUMENT(kernel, 2, sampler);
            cl_float at[POINTS][2];
            for (size_t i = 0; i < POINTS; i++)
                memcpy(at[i], (cl_float[]){coordinate(i), coordinate(i * i)}, sizeof at[i]);
            /* These need only be survived. */
            memcpy(at, (cl_float[]){NAN, INFINITY, -1e30f, NAN}, 2 * sizeof *at);
            launch_on(kernel, POINTS, 0, at, sizeof at);
            for (size_t i = 2; i < POINTS; i++) {
                assert_float_equal(at[i][0], sample(mode, filter, coordinate(i) * WIDTH, coordinate(i * i) * HEIGHT),
                                   1e-3);
                assert_true(at[i][1] == 1);
            }
            OK(clReleaseSampler(sampler));
        }
    }
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(image);
}

TEST(a_volume_is_updated_in_place_and_never_overrun)
{
    cl_char voxels[2][3][4];
    for (int i = 0; i < 24; i++)
        voxels[i / 12][i / 4 % 3][i % 4] = (cl_char)(i - 12);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 4, .image_height = 3, .image_depth = 2};
    cl_mem image = make_image((cl_image_format){CL_R, CL_SIGNED_INT8}, shape, voxels);
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global int4 * size, read_write image3d_t image) {
                                        int id = get_global_id(0);
                                        int4 at = (int4)(id % 6, id / 6 % 5, id / 30, 0) - 1;
                                        write_imagei(image, at, read_imagei(image, at) * 20);
                                        if (id == 0)
                                            *size = get_image_dim(image);
                                    }),
                                    "-cl-std=CL3.0", "test");
    SET_ARGUMENT(kernel, 1, image);
    cl_int size[4] = {};
    launch_on(kernel, 120, 0, size, sizeof size);
    assert_memory_equal(size, ((cl_int[]){4, 3, 2, 0}), sizeof size);
    OK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[3]){}, (size_t[3]){4, 3, 2}, 0, 0, voxels, NO_EVENTS));
    for (int i = 0; i < 24; i++)
        assert_int_equal(voxels[i / 12][i / 4 % 3][i % 4], (int)fmin(fmax((i - 12) * 20, -128), 127));
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(image);
}

TEST(an_array_takes_the_nearest_layer)
{
    cl_uint layers[3][2] = {{1, 2}, {3, 4}, {5, 0xffffffff}};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 2, .image_array_size = 3};
    cl_mem image = make_image((cl_image_format){CL_R, CL_UNSIGNED_INT32}, shape, layers);
    cl_kernel kernel = build_kernel(SOURCE(kernel void test(global uint * out, image1d_array_t image) {
                                        sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                                        int id = get_global_id(0);
                                        out[id] = read_imageui(image, border, (float2)(1.5f, id - 1.4f)).x;
                                    }),
                                    "", "test");
    SET_ARGUMENT(kernel, 1, image);
    cl_uint out[5] = {};
    launch_on(kernel, COUNT(out), 0, out, sizeof out);
    assert_memory_equal(out, ((cl_uint[]){2, 2, 4, 0xffffffff, 0xffffffff}), sizeof out);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_decode_and_encode),
        cmocka_unit_test(samplers_address_and_filter),
        cmocka_unit_test(a_volume_is_updated_in_place_and_never_overrun),
        cmocka_unit_test(an_array_takes_the_nearest_layer),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
