/* Buffers and sub-buffers: their rules, their transfers and their lifetimes. */
#include "support/fixture.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_int creation_error(cl_mem_flags flags, size_t size, void *host)
{
    cl_int error;
    assert_null(clCreateBuffer(context, flags, size, host, &error));
    return error;
}

static cl_mem try_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size, cl_int *error)
{
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, error);
}

static cl_mem make_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    cl_int error;
    cl_mem buffer = try_sub_buffer(parent, flags, origin, size, &error);
    OK(error);
    return buffer;
}

static cl_int sub_buffer_error(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    cl_int error;
    assert_null(try_sub_buffer(parent, flags, origin, size, &error));
    return error;
}

static uint64_t query(cl_mem mem, cl_mem_info name)
{
    uint64_t value = 0;
    OK(clGetMemObjectInfo(mem, name, sizeof value, &value, nullptr));
    return value;
}

TEST(refuses_bad_flags_and_sizes)
{
    char host[4];
    assert_int_equal(creation_error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
    assert_int_equal(creation_error(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
    assert_int_equal(creation_error(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, host), CL_INVALID_VALUE);
    assert_int_equal(creation_error(CL_MEM_IMMUTABLE_EXT, 4, nullptr), CL_INVALID_VALUE);
    assert_int_equal(creation_error((cl_mem_flags)1 << 40, 4, nullptr), CL_INVALID_VALUE);
    assert_int_equal(creation_error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
    assert_int_equal(creation_error(0, 4, host), CL_INVALID_HOST_PTR);
    assert_int_equal(creation_error(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    assert_int_equal(creation_error(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
}

TEST(sub_buffers_follow_every_rule)
{
    char host[1024];
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
    cl_mem parent = make_buffer(flags, sizeof host, host), child = make_sub_buffer(parent, 0, 256, 100);
    assert_int_equal(query(child, CL_MEM_FLAGS), flags);
    assert_int_equal(query(child, CL_MEM_OFFSET), 256);
    assert_int_equal(query(child, CL_MEM_HOST_PTR), (uintptr_t)(host + 256));
    assert_int_equal(query(parent, CL_MEM_REFERENCE_COUNT), 1);
    assert_int_equal(clEnqueueWriteBuffer(queue, child, CL_TRUE, 0, 1, host, NO_EVENTS), CL_INVALID_OPERATION);

    assert_int_equal(sub_buffer_error(child, 0, 0, 1), CL_INVALID_MEM_OBJECT);
    assert_int_equal(sub_buffer_error(parent, CL_MEM_READ_WRITE, 0, 1), CL_INVALID_VALUE);
    assert_int_equal(sub_buffer_error(parent, CL_MEM_HOST_WRITE_ONLY, 0, 1), CL_INVALID_VALUE);
    assert_int_equal(sub_buffer_error(parent, CL_MEM_USE_HOST_PTR, 0, 1), CL_INVALID_VALUE);
    assert_int_equal(sub_buffer_error(parent, 0, 0, 0), CL_INVALID_BUFFER_SIZE);
    assert_int_equal(sub_buffer_error(parent, 0, 64, 1), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_int_equal(sub_buffer_error(parent, 0, 896, 129), CL_INVALID_VALUE);
    assert_int_equal(sub_buffer_error(parent, 0, 128, SIZE_MAX - 64), CL_INVALID_VALUE);
    RELEASE_MEMORY(child, parent);
}

TEST(ranges_cannot_wrap)
{
    char host[256];
    cl_mem buffer = make_buffer(0, sizeof host, nullptr);
    const size_t zero[3] = {}, half = SIZE_MAX / 2 + 1;
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host, NO_EVENTS), CL_INVALID_VALUE);
    assert_int_equal(clEnqueueFillBuffer(queue, buffer, host, 1, 2, SIZE_MAX, NO_EVENTS), CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){0, half, 0}, zero, (size_t[]){2, 1, 1},
                                             2, 0, 0, 0, host, NO_EVENTS),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, (size_t[]){1, 3, 1}, half, 0, 0, 0,
                                             host, NO_EVENTS),
                     CL_INVALID_VALUE);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, sizeof host, 0, host, NO_EVENTS));
    OK(clReleaseMemObject(buffer));
}

struct box {
    size_t origin[3], row_pitch, slice_pitch;
};

static size_t byte_of(const struct box *box, const size_t extent[3], size_t index)
{
    return box->origin[0] + index % extent[0] + index / extent[0] % extent[1] * box->row_pitch +
           index / extent[0] / extent[1] * box->slice_pitch;
}

TEST(rectangle_copies_overlap_only_where_bytes_do)
{
    enum { SIZE = 512 };
    unsigned char expected[SIZE], found[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        expected[i] = i * 7;
    cl_mem parent = make_buffer(CL_MEM_COPY_HOST_PTR, SIZE, expected), view = make_sub_buffer(parent, 0, 0, SIZE);
    unsigned seed = 1, refused = 0, rounds = 3000;
    for (unsigned round = 0; round < rounds; round++) {
        size_t extent[3] = {1 + rand_r(&seed) % 5, 1 + rand_r(&seed) % 4, 1 + rand_r(&seed) % 3};
        struct box boxes[2] = {}, *from = &boxes[0], *to = &boxes[1];
        for (struct box *box = boxes; box < boxes + 2; box++) {
            box->origin[0] = rand_r(&seed) % 60;
            box->row_pitch = extent[0] + rand_r(&seed) % 12;
            box->slice_pitch = box->row_pitch * (extent[1] + rand_r(&seed) % 3);
        }
        size_t bytes = extent[0] * extent[1] * extent[2];
        bool is_source[SIZE] = {}, overlaps = false;
        for (size_t i = 0; i < bytes; i++)
            is_source[byte_of(from, extent, i)] = true;
        for (size_t i = 0; i < bytes; i++)
            overlaps |= is_source[byte_of(to, extent, i)];
        assert_int_equal(clEnqueueCopyBufferRect(queue, parent, view, from->origin, to->origin, extent, from->row_pitch,
                                                 from->slice_pitch, to->row_pitch, to->slice_pitch, NO_EVENTS),
                         overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
        refused += overlaps;
        for (size_t i = 0; i < bytes && !overlaps; i++)
            expected[byte_of(to, extent, i)] = expected[byte_of(from, extent, i)];
        read_buffer(parent, SIZE, found);
        assert_memory_equal(found, expected, SIZE);
    }
    assert_in_range(refused, rounds / 10, rounds - rounds / 10);
    RELEASE_MEMORY(view, parent);
}

/* Large enough to be shared among threads and to bypass the cache, at addresses that suit neither. */
TEST(large_transfers_keep_every_byte)
{
    enum { SIZE = (49 << 20) + 384, PATTERN = 128, ROW = 4099, PITCH = 4111, ROWS = 7000 };
    unsigned char *host = calloc(SIZE + 3, 1), *bytes = host + 3, *found = malloc(SIZE), pattern[PATTERN];
    for (size_t i = 0; i < PATTERN; i++)
        pattern[i] = i + 1;
    cl_mem from = make_buffer(CL_MEM_USE_HOST_PTR, SIZE, bytes), to = make_buffer(0, SIZE, nullptr);
    OK(clEnqueueFillBuffer(queue, from, pattern, PATTERN, PATTERN, SIZE - 2 * PATTERN, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, to, &(char){9}, 1, 0, SIZE, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, from, to, 0, 5, SIZE - 6, NO_EVENTS));
    read_buffer(to, SIZE, found);
    assert_true(!bytes[PATTERN - 1] && !bytes[SIZE - PATTERN] && found[4] == 9 && found[SIZE - 1] == 9);
    assert_true(!memcmp(bytes + PATTERN, pattern, PATTERN));
    assert_true(!memcmp(bytes + PATTERN, bytes + 2 * PATTERN, SIZE - 3 * PATTERN));
    assert_true(!memcmp(found + 5, bytes, SIZE - 6));

    const size_t zero[3] = {};
    OK(clEnqueueReadBufferRect(queue, from, CL_TRUE, zero, zero, (size_t[]){ROW, ROWS / 2, 2}, PITCH, 0, 0, 0, found,
                               NO_EVENTS));
    for (size_t row = 0; row < ROWS; row++)
        assert_true(!memcmp(found + row * ROW, bytes + row * PITCH, ROW));
    RELEASE_MEMORY(from, to);
    free(found);
    free(host);
}

TEST(fills_keep_their_phase_at_any_address)
{
    enum { SIZE = 2560 };
    static alignas(64) unsigned char host[SIZE + 128];
    unsigned char pattern[128];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = i + 1;
    for (size_t shift = 1; shift < 64; shift += 7)
        for (size_t size = 1; size <= sizeof pattern; size *= 2) {
            memset(host, 0, sizeof host);
            cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, SIZE, host + shift);
            OK(clEnqueueFillBuffer(queue, buffer, pattern, size, 0, SIZE - size, NO_EVENTS));
            OK(clFinish(queue));
            OK(clReleaseMemObject(buffer));
            for (size_t i = 0; i < sizeof host; i++)
                assert_int_equal(host[i], i - shift < SIZE - size ? pattern[(i - shift) % size] : 0);
        }
}

static void *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size, cl_int expected)
{
    cl_int error;
    void *pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, &error);
    assert_int_equal(error, expected);
    return pointer;
}

TEST(maps_for_writing_cannot_overlap)
{
    cl_mem parent = make_buffer(0, 512, nullptr), child = make_sub_buffer(parent, 0, 128, 128);
    void *first = map(parent, CL_MAP_WRITE, 0, 130, CL_SUCCESS);
    assert_null(map(child, CL_MAP_WRITE_INVALIDATE_REGION, 1, 8, CL_INVALID_OPERATION));
    assert_null(map(child, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 2, 8, CL_INVALID_VALUE));
    map(child, CL_MAP_WRITE, 2, 8, CL_SUCCESS);
    assert_int_equal(query(parent, CL_MEM_MAP_COUNT), 1);
    assert_int_equal(clEnqueueUnmapMemObject(queue, child, first, NO_EVENTS), CL_INVALID_VALUE);
    assert_int_equal(clEnqueueUnmapMemObject(queue, parent, first, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    OK(clEnqueueUnmapMemObject(queue, parent, first, NO_EVENTS));
    assert_int_equal(query(parent, CL_MEM_MAP_COUNT), 0);
    OK(clReleaseMemObject(child));
    OK(clFinish(queue));
    map(parent, CL_MAP_WRITE, 0, 512, CL_SUCCESS);
    OK(clReleaseMemObject(parent));
}

TEST(host_pointers_are_used_in_place_at_any_alignment)
{
    enum { VECTORS = 64, FLOATS = 16 * VECTORS };
    cl_kernel twice = build_kernel("kernel void twice(global float16 *p) { p[get_global_id(0)] *= 2; }", "", "twice");
    static alignas(128) char host[FLOATS * sizeof(float) + 128];
    for (size_t shift = 1; shift <= 64; shift *= 4) {
        float values[FLOATS];
        for (int i = 0; i < FLOATS; i++)
            values[i] = (float)i;
        memcpy(host + shift, values, sizeof values);
        cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, sizeof values, host + shift);
        SET_ARGUMENT(twice, 0, buffer);
        OK(clEnqueueNDRangeKernel(queue, twice, 1, nullptr, &(size_t){VECTORS}, nullptr, NO_EVENTS));
        OK(clFinish(queue));
        memcpy(values, host + shift, sizeof values);
        for (int i = 0; i < FLOATS; i++)
            assert_true(values[i] == 2 * i);
        OK(clReleaseMemObject(buffer));
    }
    OK(clReleaseKernel(twice));
}

TEST(read_only_pages_are_never_written)
{
    size_t size = sysconf(_SC_PAGESIZE), count = size / sizeof(int);
    int *page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), first;
    page[0] = 42;
    OK(mprotect(page, size, PROT_READ));
    cl_kernel copy = build_kernel("kernel void copy(global int *to, global int *from) {\n"
                                  "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                                  "}",
                                  "", "copy");
    cl_mem from = make_buffer(CL_MEM_USE_HOST_PTR, size, page), to = make_buffer(0, size, nullptr);
    SET_ARGUMENT(copy, 0, to);
    SET_ARGUMENT(copy, 1, from);
    for (cl_uint i = 0; i < device_count; i++) {
        cl_command_queue other = make_queue(devices[i], 0);
        OK(clEnqueueNDRangeKernel(other, copy, 1, nullptr, &count, nullptr, NO_EVENTS));
        OK(clFinish(other));
        OK(clReleaseCommandQueue(other));
        assert_ptr_equal(map(from, CL_MAP_READ, 0, size, CL_SUCCESS), page);
        OK(clEnqueueUnmapMemObject(queue, from, page, NO_EVENTS));
        read_buffer(from, size, page);
        read_buffer(to, sizeof first, &first);
        assert_int_equal(first, 42);
    }
    RELEASE_MEMORY(from, to);
    OK(clReleaseKernel(copy));
    munmap(page, size);
}

static char deaths[8];
static atomic_size_t death_count;
static cl_event context_died;

static void note_death(cl_mem mem, void *letter)
{
    (void)mem;
    /* This would hang if a lock were held. */
    clReleaseMemObject(clCreateBuffer(context, 0, 4, nullptr, nullptr));
    deaths[death_count] = *(const char *)letter;
    death_count++;
}

static void note_context_death(cl_context dead, void *letter)
{
    (void)dead;
    note_death(nullptr, letter);
    clSetUserEventStatus(context_died, CL_COMPLETE);
}

TEST(objects_die_once_nothing_needs_them)
{
    cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue own_queue = clCreateCommandQueue(own, device, 0, nullptr);
    cl_event gate = clCreateUserEvent(own, nullptr);
    int host[64] = {};
    cl_mem parent = clCreateBuffer(own, CL_MEM_USE_HOST_PTR, sizeof host, host, nullptr);
    cl_mem child = make_sub_buffer(parent, 0, 128, 128);
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 32, .buffer = child};
    cl_mem image = clCreateImage(own, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, &desc, nullptr, nullptr);
    context_died = make_user_event();
    OK(clSetContextDestructorCallback(own, note_context_death, "e"));
    OK(clSetMemObjectDestructorCallback(parent, note_death, "d"));
    OK(clSetMemObjectDestructorCallback(parent, note_death, "c"));
    OK(clSetMemObjectDestructorCallback(child, note_death, "b"));
    OK(clSetMemObjectDestructorCallback(image, note_death, "a"));
    OK(clEnqueueFillImage(own_queue, image, (int[4]){5}, (size_t[]){0, 0, 0}, (size_t[]){32, 1, 1}, 1, &gate, nullptr));

    size_t count = 0;
    OK(clGetContextInfo(own, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr));
    assert_int_equal(count, 1);
    OK(clReleaseContext(own));
    RELEASE_MEMORY(parent, child, image);
    OK(clReleaseCommandQueue(own_queue));
    assert_int_equal(death_count, 0);

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    OK(clWaitForEvents(1, &context_died));
    assert_string_equal(deaths, "abcde");
    assert_true(host[31] == 0 && host[32] == 5 && host[63] == 5);
    OK(clReleaseEvent(context_died));
}

int main(void)
{
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_flags_and_sizes),
        cmocka_unit_test(sub_buffers_follow_every_rule),
        cmocka_unit_test(ranges_cannot_wrap),
        cmocka_unit_test(rectangle_copies_overlap_only_where_bytes_do),
        cmocka_unit_test(large_transfers_keep_every_byte),
        cmocka_unit_test(fills_keep_their_phase_at_any_address),
        cmocka_unit_test(maps_for_writing_cannot_overlap),
        cmocka_unit_test(host_pointers_are_used_in_place_at_any_alignment),
        cmocka_unit_test(read_only_pages_are_never_written),
        cmocka_unit_test(objects_die_once_nothing_needs_them),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
