/* An ordinary OpenCL program, with nothing in it that is particular to Weft. It draws a Julia set on the first device
 * and again in plain C, compares every pixel, and writes the picture. */
#include <CL/cl.h>
#include <err.h>
#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1920, HEIGHT = 1080, PIXELS = WIDTH * HEIGHT, LIMIT = 1000 };
static const float pixel_size = 1.0f / 590, seed_re = -0.7269f, seed_im = 0.1889f;

static const char *source = "#pragma OPENCL FP_CONTRACT OFF\n"
                            "kernel void julia(global uint *pixels, constant uint *palette, float2 seed,\n"
                            "                  float pixel_size, int limit)\n"
                            "{\n"
                            "    int x = get_global_id(0), y = get_global_id(1);\n"
                            "    int width = get_global_size(0), height = get_global_size(1);\n"
                            "    float2 z = (float2)(x - width / 2, y - height / 2) * pixel_size;\n"
                            "    int steps = 0;\n"
                            "    for (; steps < limit && z.x * z.x + z.y * z.y < 16; steps++)\n"
                            "        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + seed;\n"
                            "    pixels[y * width + x] = palette[steps];\n"
                            "}\n";

static uint32_t palette[LIMIT + 1], expected[PIXELS], drawn[PIXELS];

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void check(cl_int error, const char *doing)
{
    if (error != CL_SUCCESS)
        errx(1, "OpenCL error %d while %s", error, doing);
}

static void fill_palette(void)
{
    static const float stops[][3] = {{6, 8, 28},      {24, 70, 150},  {120, 200, 230},
                                     {255, 240, 200}, {240, 140, 40}, {90, 10, 40}};
    for (int steps = 0; steps <= LIMIT; steps++) {
        float place = 4.999f * powf((float)steps / LIMIT, 0.6f), blend = place - floorf(place);
        const float *from = stops[(int)place], *to = stops[(int)place + 1];
        palette[steps] = 0xffu << 24;
        for (int channel = 0; channel < 3; channel++)
            palette[steps] |= (uint32_t)(from[channel] + blend * (to[channel] - from[channel])) << 8 * channel;
    }
}

static void draw_in_c(void)
{
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH - WIDTH / 2, y = i / WIDTH - HEIGHT / 2, steps = 0;
        for (float re = (float)x * pixel_size, im = (float)y * pixel_size; steps < LIMIT && re * re + im * im < 16;
             steps++) {
            float next = re * re - im * im + seed_re;
            im = 2 * re * im + seed_im;
            re = next;
        }
        expected[i] = palette[steps];
    }
}

static cl_device_id first_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char version[256], name[256];
    cl_uint units;
    check(clGetPlatformIDs(1, &platform, nullptr), "looking for a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr), "looking for a device");
    check(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, nullptr), "naming the platform");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr), "naming the device");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr),
          "counting compute units");
    printf("Platform     %s\nDevice       %s, %u compute units\n", version, name, units);
    return device;
}

static cl_kernel build_kernel(cl_context context, cl_device_id device)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
    check(error, "creating the program");
    if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
        errx(1, "the kernel did not build:\n%s", log);
    }
    cl_kernel kernel = clCreateKernel(program, "julia", &error);
    check(error, "creating the kernel");
    clReleaseProgram(program);
    return kernel;
}

/* Returns the time of the fastest frame in about a second of drawing. */
static double draw_on(cl_device_id device)
{
    cl_int error;
    double started = milliseconds(), fastest = INFINITY;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error, "creating a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &error);
    check(error, "creating a queue");
    cl_mem pixels = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof drawn, nullptr, &error);
    check(error, "creating the picture");
    cl_mem colours = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof palette, palette, &error);
    check(error, "creating the palette");
    cl_kernel kernel = build_kernel(context, device);
    check(clSetKernelArg(kernel, 0, sizeof pixels, &pixels), "passing the picture");
    check(clSetKernelArg(kernel, 1, sizeof colours, &colours), "passing the palette");
    check(clSetKernelArg(kernel, 2, sizeof(cl_float2), &(cl_float2){{seed_re, seed_im}}), "passing the seed");
    check(clSetKernelArg(kernel, 3, sizeof pixel_size, &pixel_size), "passing the scale");
    check(clSetKernelArg(kernel, 4, sizeof(cl_int), &(cl_int){LIMIT}), "passing the limit");

    for (int frame = 0; frame < 3 || milliseconds() < started + 1000; frame++) {
        double before = milliseconds();
        check(
            clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, (size_t[]){WIDTH, HEIGHT}, nullptr, 0, nullptr, nullptr),
            "launching");
        check(clFinish(queue), "running the kernel");
        fastest = fmin(fastest, milliseconds() - before);
        if (frame == 0)
            printf("First frame  %.1f ms, with building the kernel\n", milliseconds() - started);
    }
    check(clEnqueueReadBuffer(queue, pixels, CL_TRUE, 0, sizeof drawn, drawn, 0, nullptr, nullptr),
          "reading the picture");
    clReleaseKernel(kernel);
    clReleaseMemObject(colours);
    clReleaseMemObject(pixels);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return fastest;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-')
        errx(2, "usage: weft-demo PICTURE.png");
    fill_palette();
    double frame = draw_on(first_device()), started = milliseconds();
    draw_in_c();
    double plain = milliseconds() - started;
    printf("Best frame   %.1f ms for %dx%d pixels\n", frame, WIDTH, HEIGHT);
    printf("Plain C      %.1f ms on one core, %.1f times as long\n", plain, plain / frame);

    int wrong = 0;
    for (int i = 0; i < PIXELS; i++)
        wrong += drawn[i] != expected[i];
    if (wrong)
        errx(1, "%d of %d pixels differ from those drawn in C", wrong, PIXELS);
    printf("Check        all %d pixels equal those drawn in C\n", PIXELS);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&image, argv[1], 0, drawn, 0, nullptr))
        errx(1, "cannot write %s: %s", argv[1], image.message);
    printf("Picture      %s\n", argv[1]);
}
