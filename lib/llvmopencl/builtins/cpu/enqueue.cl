/* Device-side enqueue: each function is one call to the runtime. The names with underscores are Clang's, and their
 * `kernel_name` is a string by the time they are linked. */
#include "common/services.h"
#include "handle.h"

typedef private void *handle;

DECLARE_HANDLE(queue_t);
DECLARE_HANDLE(clk_event_t);
WEFT_PURE queue_t wrap_queue(handle queue) __asm__("__weft_handle");
WEFT_PURE clk_event_t wrap_event(handle event) __asm__("__weft_handle");

__attribute__((noinline)) ulong __weft_call_serve(global const struct weft_kernel_services *services,
                                                  const struct weft_call *call)
{
    return services->serve(services, call);
}

#define SERVE(...) __weft_call_serve(__weft_services(), &(struct weft_call){__VA_ARGS__})

int __enqueue_kernel_events_varargs(handle queue, int flags, private ndrange_t *range, uint wait_count,
                                    generic void *waits, generic void *event, generic char *kernel_name,
                                    generic void *block, uint local_count, private size_t *local_sizes)
{
    return SERVE(WEFT_ENQUEUE_KERNEL, (ulong)queue, (ulong)range, (ulong)kernel_name, (ulong)block, local_count,
                 (ulong)local_sizes, wait_count, (ulong)waits, .result = (ulong)event);
}

int __enqueue_kernel_varargs(handle queue, int flags, private ndrange_t *range, generic char *kernel_name,
                             generic void *block, uint local_count, private size_t *local_sizes)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, kernel_name, block, local_count, local_sizes);
}

int __enqueue_kernel_basic_events(handle queue, int flags, private ndrange_t *range, uint wait_count,
                                  generic void *waits, generic void *event, generic char *kernel_name,
                                  generic void *block)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, waits, event, kernel_name, block, 0, 0);
}

int __enqueue_kernel_basic(handle queue, int flags, private ndrange_t *range, generic char *kernel_name,
                           generic void *block)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, kernel_name, block, 0, 0);
}

BUILTIN int enqueue_marker(queue_t queue, uint wait_count, generic const clk_event_t *waits, generic clk_event_t *event)
{
    return SERVE(WEFT_ENQUEUE_MARKER, (ulong)unwrap(queue), .wait_count = wait_count, .waits = (ulong)waits,
                 .result = (ulong)event);
}

BUILTIN queue_t get_default_queue(void)
{
    return wrap_queue((handle)SERVE(WEFT_GET_DEFAULT_QUEUE));
}

uint __get_kernel_work_group_size_impl(generic char *kernel_name, generic void *block)
{
    return SERVE(WEFT_GET_KERNEL_WORK_GROUP_SIZE, .kernel_name = (ulong)kernel_name);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(generic char *kernel_name, generic void *block)
{
    return SERVE(WEFT_GET_KERNEL_PREFERRED_MULTIPLE, .kernel_name = (ulong)kernel_name);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(private ndrange_t *range, generic char *kernel_name,
                                                      generic void *block)
{
    return SERVE(WEFT_GET_KERNEL_SUB_GROUP_SIZE, .kernel_name = (ulong)kernel_name);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(private ndrange_t *range, generic char *kernel_name,
                                                   generic void *block)
{
    return SERVE(WEFT_GET_KERNEL_SUB_GROUP_COUNT, .range = (ulong)range, .kernel_name = (ulong)kernel_name);
}

BUILTIN clk_event_t create_user_event(void)
{
    return wrap_event((handle)SERVE(WEFT_CREATE_USER_EVENT));
}

BUILTIN bool is_valid_event(clk_event_t event)
{
    return unwrap(event) && (ulong)unwrap(event) != WEFT_NULL_EVENT;
}

BUILTIN void retain_event(clk_event_t event)
{
    SERVE(WEFT_RETAIN_EVENT, .event = (ulong)unwrap(event));
}

BUILTIN void release_event(clk_event_t event)
{
    SERVE(WEFT_RELEASE_EVENT, .event = (ulong)unwrap(event));
}

BUILTIN void set_user_event_status(clk_event_t event, int status)
{
    SERVE(WEFT_SET_USER_EVENT_STATUS, .event = (ulong)unwrap(event), .status = status);
}

BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *times)
{
    SERVE(WEFT_CAPTURE_EVENT_PROFILING_INFO, .event = (ulong)unwrap(event), .result = (ulong)times);
}

/* A local size of 0 leaves the choice to the runtime. */
HELPER ndrange_t make_range(uint dimensions, private const size_t *offset, private const size_t *global_size,
                            private const size_t *local_size)
{
    ndrange_t range = {dimensions};
    for (uint i = 0; i < dimensions; i++) {
        range.globalWorkOffset[i] = offset[i];
        range.globalWorkSize[i] = global_size[i];
        range.localWorkSize[i] = local_size[i];
    }
    return range;
}

#define DEFINE_RANGES(n, T, address)                                                   \
    BUILTIN ndrange_t ndrange_##n##D(T offset, T global_size, T local_size)            \
    {                                                                                  \
        return make_range(n, address offset, address global_size, address local_size); \
    }                                                                                  \
    BUILTIN ndrange_t ndrange_##n##D(T global_size, T local_size)                      \
    {                                                                                  \
        size_t zeros[3] = {0};                                                         \
        return make_range(n, zeros, address global_size, address local_size);          \
    }                                                                                  \
    BUILTIN ndrange_t ndrange_##n##D(T global_size)                                    \
    {                                                                                  \
        size_t zeros[3] = {0};                                                         \
        return make_range(n, zeros, address global_size, zeros);                       \
    }

DEFINE_RANGES(1, size_t, &)
DEFINE_RANGES(2, private const size_t *, )
DEFINE_RANGES(3, private const size_t *, )
