#include "launch.h"

void launch_on(cl_kernel kernel, size_t global_size, size_t local_size, void *data, size_t size)
{
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, size, data);
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global_size, local_size ? &local_size : nullptr, NO_EVENTS));
    read_buffer(buffer, size, data);
    RELEASE_MEMORY(buffer);
}

void run_source(const char *source, size_t global_size, size_t local_size, void *data, size_t size)
{
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", "test");
    launch_on(kernel, global_size, local_size, data, size);
    OK(clReleaseKernel(kernel));
}
