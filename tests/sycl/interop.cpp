/* OpenCL handles passed into SYCL and out of it. */
#include "harness.h"

#include <sycl/backend/opencl.hpp>

constexpr backend OPENCL = backend::opencl;

template <class Handle, class Query> static cl_uint references(Query query, Handle handle, cl_uint name)
{
    cl_uint count = 0;
    CHECK(query(handle, name, sizeof count, &count, nullptr) == CL_SUCCESS);
    return count;
}

template <class Handle> static void CL_CALLBACK mark_destroyed(Handle, void *flag)
{
    *static_cast<std::atomic<bool> *>(flag) = true;
}

/* Destruction may finish on another thread. */
static bool becomes_set(const std::atomic<bool> &flag)
{
    for (int i = 0; i < 5000 && !flag; i++)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return flag;
}

static cl_context create_context(queue &q)
{
    cl_device_id device = get_native<OPENCL>(q.get_device());
    return clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
}

/* DPC++ borrows a context or a queue without a reference of its own, and get_native gives the caller one. */
CASE(interop_context)
{
    static std::atomic<bool> is_destroyed;
    cl_context native = create_context(q);
    clSetContextDestructorCallback(native, mark_destroyed, &is_destroyed);
    {
        context wrapped = make_context<OPENCL>(native);
        CHECK(references(clGetContextInfo, native, CL_CONTEXT_REFERENCE_COUNT) == 1);
        CHECK(get_native<OPENCL>(wrapped) == native);
        CHECK(references(clGetContextInfo, native, CL_CONTEXT_REFERENCE_COUNT) == 2);
        clReleaseContext(native);
    }
    CHECK(references(clGetContextInfo, native, CL_CONTEXT_REFERENCE_COUNT) == 1 && !is_destroyed);
    clReleaseContext(native);
    CHECK(becomes_set(is_destroyed));
}

CASE(interop_queue)
{
    cl_context native_context = get_native<OPENCL>(q.get_context());
    cl_command_queue native =
        clCreateCommandQueueWithProperties(native_context, get_native<OPENCL>(q.get_device()), nullptr, nullptr);
    int *values = shared<int>(q);
    {
        queue wrapped = make_queue<OPENCL>(native, q.get_context());
        CHECK(get_native<OPENCL>(wrapped) == native);
        CHECK(references(clGetCommandQueueInfo, native, CL_QUEUE_REFERENCE_COUNT) == 2);
        clReleaseCommandQueue(native);
        wrapped.fill(values, 9, N);
        CHECK(clFinish(native) == CL_SUCCESS && values[N - 1] == 9);
    }
    CHECK(references(clGetCommandQueueInfo, native, CL_QUEUE_REFERENCE_COUNT) == 1);
    clReleaseCommandQueue(native);
    clReleaseContext(native_context);
}

CASE(interop_buffer)
{
    static std::atomic<bool> is_destroyed;
    std::vector<int> values = counting();
    cl_context native_context = get_native<OPENCL>(q.get_context());
    cl_command_queue native_queue = get_native<OPENCL>(q);
    cl_mem native = clCreateBuffer(native_context, CL_MEM_COPY_HOST_PTR, N * sizeof(int), values.data(), nullptr);
    clSetMemObjectDestructorCallback(native, mark_destroyed, &is_destroyed);
    {
        buffer<int> wrapped = make_buffer<OPENCL, int>(native, q.get_context());
        CHECK(wrapped.size() == N && references(clGetMemObjectInfo, native, CL_MEM_REFERENCE_COUNT) == 2);
        add_one(q, wrapped).wait();
    }
    clEnqueueReadBuffer(native_queue, native, true, 0, N * sizeof(int), values.data(), 0, nullptr, nullptr);
    CHECK_EACH(N, values[i] == i + 1);
    CHECK(references(clGetMemObjectInfo, native, CL_MEM_REFERENCE_COUNT) == 1 && !is_destroyed);
    clReleaseMemObject(native);
    CHECK(becomes_set(is_destroyed));
    clReleaseCommandQueue(native_queue);
    clReleaseContext(native_context);
}

CASE(interop_host_task)
{
    buffer<int> data{range(N)};
    q.submit([&](handler &h) {
        accessor values(data, h, write_only);
        h.host_task([=](interop_handle handle) {
            int pattern = 6;
            cl_command_queue native = handle.get_native_queue<OPENCL>();
            clEnqueueFillBuffer(native, handle.get_native_mem<OPENCL>(values)[0], &pattern, sizeof pattern, 0,
                                N * sizeof(int), 0, nullptr, nullptr);
            clFinish(native);
        });
    });
    add_one(q, data);
    CHECK(host_accessor(data)[N - 1] == 7);
}

CASE(interop_kernel_and_event)
{
    const char *source = "kernel void square(global int *v) { int i = get_global_id(0); v[i] = i * i; }";
    cl_context native_context = get_native<OPENCL>(q.get_context());
    cl_program program = clCreateProgramWithSource(native_context, 1, &source, nullptr, nullptr);
    CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
    kernel square = make_kernel<OPENCL>(clCreateKernel(program, "square", nullptr), q.get_context());
    cl_event gate = clCreateUserEvent(native_context, nullptr);
    int *values = shared<int>(q);
    event done = q.submit([&](handler &h) {
        h.depends_on(make_event<OPENCL>({gate}, q.get_context()));
        h.set_args(values);
        h.parallel_for(range(N), square);
    });
    CHECK(done.get_info<info::event::command_execution_status>() != info::event_command_status::complete);
    clSetUserEventStatus(gate, CL_COMPLETE);
    done.wait();
    CHECK_EACH(N, values[i] == i * i);
    clReleaseEvent(gate);
    clReleaseProgram(program);
    clReleaseContext(native_context);
}

CASE(interop_platform_and_device)
{
    cl_device_id native = get_native<OPENCL>(q.get_device());
    cl_platform_id owner;
    CHECK(clGetDeviceInfo(native, CL_DEVICE_PLATFORM, sizeof owner, &owner, nullptr) == CL_SUCCESS);
    CHECK(make_platform<OPENCL>(owner) == q.get_device().get_platform());
    CHECK(get_native<OPENCL>(make_device<OPENCL>(native)) == native);
}

/* Unified Runtime takes a count of 1 to mean that its own reference is the last. */
CASE(interop_context_outlived_by_its_buffer)
{
    static std::atomic<bool> is_destroyed;
    cl_context native = create_context(q);
    clSetContextDestructorCallback(native, mark_destroyed, &is_destroyed);
    cl_mem memory = clCreateBuffer(native, 0, N * sizeof(int), nullptr, nullptr);
    {
        queue own(make_context<OPENCL>(native), q.get_device());
        buffer<int> wrapped = make_buffer<OPENCL, int>(memory, own.get_context());
        add_one(own, wrapped).wait();
    }
    CHECK(references(clGetContextInfo, native, CL_CONTEXT_REFERENCE_COUNT) == 1);
    clReleaseContext(native);
    CHECK(!is_destroyed);
    clReleaseMemObject(memory);
    CHECK(becomes_set(is_destroyed));
}

CASE(interop_out_of_order_queue)
{
    cl_context native_context = get_native<OPENCL>(q.get_context());
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue native =
        clCreateCommandQueueWithProperties(native_context, get_native<OPENCL>(q.get_device()), properties, nullptr);
    std::vector<int> values = counting();
    {
        queue wrapped = make_queue<OPENCL>(native, q.get_context());
        buffer<int> data(values);
        for (queue *next : {&wrapped, &q, &wrapped})
            add_one(*next, data);
    }
    CHECK_EACH(N, values[i] == i + 3);
    CHECK(references(clGetCommandQueueInfo, native, CL_QUEUE_REFERENCE_COUNT) == 1);
    clReleaseCommandQueue(native);
    clReleaseContext(native_context);
}

CASE(interop_buffer_over_host_memory_after_an_event)
{
    static std::atomic<bool> is_destroyed;
    std::vector<int> values(N + 1);
    cl_context native_context = get_native<OPENCL>(q.get_context());
    cl_command_queue native_queue = get_native<OPENCL>(q);
    cl_mem native = clCreateBuffer(native_context, CL_MEM_USE_HOST_PTR, N * sizeof(int), &values[1], nullptr);
    clSetMemObjectDestructorCallback(native, mark_destroyed, &is_destroyed);
    int pattern = 4;
    cl_event filled;
    clEnqueueFillBuffer(native_queue, native, &pattern, sizeof pattern, 0, N * sizeof(int), 0, nullptr, &filled);
    {
        buffer<int> wrapped =
            make_buffer<OPENCL, int>(native, q.get_context(), make_event<OPENCL>({filled}, q.get_context()));
        clReleaseMemObject(native);
        add_one(q, wrapped);
        CHECK(host_accessor(wrapped, read_only)[N - 1] == 5 && !is_destroyed);
    }
    CHECK(becomes_set(is_destroyed));
    CHECK_EACH(N + 1, values[i] == (i ? 5 : 0));
    clReleaseEvent(filled);
    clReleaseCommandQueue(native_queue);
    clReleaseContext(native_context);
}

CASE(interop_native_command_after_a_kernel)
{
    int *values = shared<int>(q);
    event done = q.parallel_for(range(N), [=](id<1> i) { values[i] = i[0]; });
    std::vector<cl_event> events = get_native<OPENCL>(done);
    cl_command_queue native = get_native<OPENCL>(q);
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(native, events.size(), events.data(), &marker) == CL_SUCCESS);
    CHECK(clWaitForEvents(1, &marker) == CL_SUCCESS);
    CHECK_EACH(N, values[i] == i);
    clReleaseEvent(marker);
    for (cl_event own : events)
        clReleaseEvent(own);
    clReleaseCommandQueue(native);
}

CASE(interop_program_of_a_bundle)
{
    int *values = shared<int>(q);
    auto bundle = get_kernel_bundle<bundle_state::executable>(q.get_context(), {get_kernel_id<class exported>()});
    q.submit([&](handler &h) {
         h.use_kernel_bundle(bundle);
         h.single_task<class exported>([=] { *values = 8; });
     }).wait();
    cl_kernel native = get_native<OPENCL>(bundle.get_kernel(get_kernel_id<class exported>()));
    cl_program program;
    CHECK(clGetKernelInfo(native, CL_KERNEL_PROGRAM, sizeof program, &program, nullptr) == CL_SUCCESS);
    std::vector<cl_program> programs = get_native<OPENCL>(bundle);
    CHECK(*values == 8 && std::count(programs.begin(), programs.end(), program) == 1);
    for (cl_program own : programs)
        clReleaseProgram(own);
    clReleaseKernel(native);
}
