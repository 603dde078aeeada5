#include "support/fixture.h"

#include <stdlib.h>

enum { MAX_DEVICES = 64 };

cl_platform_id platform;
cl_device_id devices[MAX_DEVICES], device;
cl_uint device_count;
cl_context context;
cl_command_queue queue;

void *look_up_extension(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function)
        fail_msg("the platform has no %s", name);
    return function;
}

int open_context(void **state)
{
    (void)state;
    OK(clGetPlatformIDs(1, &platform, nullptr));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &device_count));
    device = devices[0];
    cl_int error;
    context = clCreateContext(nullptr, device_count, devices, nullptr, nullptr, &error);
    OK(error);
    queue = make_queue(device, 0);
    return 0;
}

int close_context(void **state)
{
    (void)state;
    OK(clFinish(queue));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    /* So that a leak checker finds whatever still holds them. */
    queue = nullptr;
    context = nullptr;
    return 0;
}

cl_command_queue make_queue(cl_device_id on, cl_command_queue_properties flags)
{
    cl_int error;
    cl_command_queue made =
        clCreateCommandQueueWithProperties(context, on, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, flags, 0}, &error);
    OK(error);
    return made;
}

cl_mem make_buffer(cl_mem_flags flags, size_t size, void *host)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, flags, size, host, &error);
    OK(error);
    return buffer;
}

cl_event make_user_event(void)
{
    cl_int error;
    cl_event event = clCreateUserEvent(context, &error);
    OK(error);
    return event;
}

void read_buffer(cl_mem buffer, size_t size, void *host)
{
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host, 0, nullptr, nullptr));
}

static void print_build_log(cl_program program)
{
    size_t size = 0;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    char *log = malloc(size);
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, nullptr));
    print_error("%s\n", log);
    free(log);
}

cl_program build_program(const char *source, const char *options)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
    OK(error);
    error = clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
    if (error != CL_SUCCESS)
        print_build_log(program);
    OK(error);
    return program;
}

cl_kernel build_kernel(const char *source, const char *options, const char *name)
{
    cl_program program = build_program(source, options);
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    OK(error);
    OK(clReleaseProgram(program));
    return kernel;
}

void release_memory(const cl_mem *objects)
{
    for (; *objects; objects++)
        OK(clReleaseMemObject(*objects));
}
