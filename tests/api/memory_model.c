/* Random commands over overlapping sub-buffers on three memories, against a plain array of bytes. The model also knows
 * which memories hold each byte, so it checks that exactly the stale ones move. WEFT_MODEL_SEEDS asks for more seeds.
 */
#include "support/capture.h"
#include "support/fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEMORIES = 3, HOST = 0, ROOTS = 2, VIEWS = 6, SIZE = 4001, ALIGNMENT = 128, STEPS = 1500 };

static const char source[] = "kernel void add(global uchar *p, uchar n) { p[get_global_id(0)] += n; }\n"
                             "kernel void mix_in(global uchar *to, global const uchar *from) {\n"
                             "    to[get_global_id(0)] ^= from[get_global_id(0)];\n"
                             "}";

struct root {
    unsigned char bytes[SIZE], holders[SIZE];
    unsigned char storage[SIZE + 1]; /* For CL_MEM_USE_HOST_PTR, at an odd address. */
    cl_mem mem;
};

struct range {
    struct root *root;
    cl_mem mem;
    size_t origin;       /* Of `mem` in its root. */
    size_t offset, size; /* In `mem`. */
};

static struct root roots[ROOTS];
static struct range views[ROOTS][VIEWS];
static cl_command_queue queues[MEMORIES];
static cl_kernel add, mix_in;
static cl_event last;
static size_t expected_moves, logged_moves;
static uint64_t random_state;

static size_t below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (random_state >> 33) % limit;
}

static void randomize(unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = below(256);
}

static unsigned char *bytes_of(struct range range)
{
    return range.root->bytes + range.origin + range.offset;
}

/* Devices may share the host's memory, as with WEFT_DEVICES=cpu,cpu,gpu. */
static int bit_of(int memory)
{
    cl_bool is_host;
    OK(clGetDeviceInfo(devices[memory], CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_host, &is_host, nullptr));
    return 1 << (is_host ? HOST : memory);
}

static void model_read(struct range range, int memory)
{
    int bit = bit_of(memory);
    unsigned char *holders = range.root->holders + range.origin + range.offset;
    for (size_t i = 0; i < range.size; i++) {
        expected_moves += !(holders[i] & bit);
        holders[i] |= bit;
    }
}

static void model_write(struct range range, int memory)
{
    memset(range.root->holders + range.origin + range.offset, bit_of(memory), range.size);
}

static void model_update(struct range range, int memory)
{
    model_read(range, memory);
    model_write(range, memory);
}

/* Commands go to out-of-order queues, and only their events chain them. */
static cl_event next;
#define CHAINED 1, &last, &next

static void advance(cl_int status)
{
    OK(status);
    OK(clReleaseEvent(last));
    last = next;
}

/* For use when everything enqueued has ended. */
static void check_moves(void)
{
    static const char word[] = "migrated ";
    char *log = read_capture();
    for (const char *line = log; (line = strstr(line, word)); line++)
        logged_moves += strtoul(line + strlen(word), nullptr, 10);
    free(log);
    assert_int_equal(logged_moves, expected_moves);
}

static struct range make_view(struct root *root, size_t origin, size_t size)
{
    cl_int error;
    cl_mem mem =
        clCreateSubBuffer(root->mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &error);
    OK(error);
    return (struct range){root, mem, origin, 0, size};
}

static struct range make_random_view(struct root *root)
{
    size_t origin = below(SIZE / ALIGNMENT) * ALIGNMENT;
    return make_view(root, origin, 1 + below(SIZE - origin));
}

static struct range any_object(size_t root)
{
    size_t view = below(VIEWS + 1);
    return view < VIEWS ? views[root][view] : (struct range){&roots[root], roots[root].mem, 0, 0, SIZE};
}

static struct range part_of(struct range whole, size_t size)
{
    whole.offset = below(whole.size - size + 1);
    whole.size = size;
    return whole;
}

static struct range any_range(void)
{
    struct range whole = any_object(below(ROOTS));
    return part_of(whole, 1 + below(whole.size));
}

static void check_range(struct range range, int memory)
{
    unsigned char found[SIZE];
    advance(clEnqueueReadBuffer(queues[memory], range.mem, CL_TRUE, range.offset, range.size, found, CHAINED));
    model_read(range, memory);
    assert_memory_equal(found, bytes_of(range), range.size);
    check_moves();
}

static void step_read(int memory)
{
    check_range(any_range(), memory);
}

static void step_write(int memory)
{
    struct range range = any_range();
    unsigned char bytes[SIZE];
    randomize(bytes, range.size);
    advance(clEnqueueWriteBuffer(queues[memory], range.mem, CL_TRUE, range.offset, range.size, bytes, CHAINED));
    memcpy(bytes_of(range), bytes, range.size);
    model_write(range, memory);
}

static void step_write_rectangle(int memory)
{
    struct range span = any_range();
    if (span.size < 8)
        return;
    size_t pitch = 2 + below(span.size / 2 - 1), rows = span.size / pitch, width = 1 + below(pitch - 1);
    unsigned char bytes[SIZE];
    randomize(bytes, rows * width);
    advance(clEnqueueWriteBufferRect(queues[memory], span.mem, CL_TRUE, (size_t[]){span.offset, 0, 0},
                                     (size_t[]){0, 0, 0}, (size_t[]){width, rows, 1}, pitch, 0, 0, 0, bytes, CHAINED));
    for (size_t row = 0; row < rows; row++)
        memcpy(bytes_of(span) + row * pitch, bytes + row * width, width);
    span.size = (rows - 1) * pitch + width;
    model_update(span, memory);
}

static void step_fill(int memory)
{
    struct range range = any_range();
    unsigned char pattern[128];
    size_t size = (size_t)1 << below(8);
    randomize(pattern, size);
    range.offset -= range.offset % size;
    range.size -= range.size % size;
    advance(clEnqueueFillBuffer(queues[memory], range.mem, pattern, size, range.offset, range.size, CHAINED));
    for (size_t i = 0; i < range.size; i++)
        bytes_of(range)[i] = pattern[i % size];
    model_write(range, memory);
}

static void model_copy(struct range to, struct range from, int memory)
{
    memcpy(bytes_of(to), bytes_of(from), to.size);
    model_read(from, memory);
    model_write(to, memory);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void step_copy(int memory)
{
    struct range from = any_object(below(ROOTS)), to = any_object(below(ROOTS));
    size_t size = 1 + below(least(from.size, to.size));
    from = part_of(from, size);
    to = part_of(to, size);
    cl_int status = clEnqueueCopyBuffer(queues[memory], from.mem, to.mem, from.offset, to.offset, size, CHAINED);
    if (from.root == to.root && (size_t)labs(bytes_of(to) - bytes_of(from)) < size) {
        assert_int_equal(status, CL_MEM_COPY_OVERLAP);
        return;
    }
    advance(status);
    model_copy(to, from, memory);
}

static void step_map(int memory)
{
    static const cl_map_flags choices[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                           CL_MAP_WRITE_INVALIDATE_REGION};
    cl_map_flags flags = choices[below(4)];
    struct range range = any_range();
    cl_int error;
    unsigned char *mapped =
        clEnqueueMapBuffer(queues[memory], range.mem, CL_TRUE, flags, range.offset, range.size, CHAINED, &error);
    advance(error);
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) {
        model_read(range, HOST);
        assert_memory_equal(mapped, bytes_of(range), range.size);
    }
    check_moves();
    if (flags != CL_MAP_READ) {
        randomize(bytes_of(range), range.size);
        memcpy(mapped, bytes_of(range), range.size);
        model_write(range, HOST);
    }
    advance(clEnqueueUnmapMemObject(queues[memory], range.mem, mapped, CHAINED));
}

/* Sets the arguments, and does in the model what the launch will do. */
static void prepare_add(struct range range, int memory)
{
    cl_uchar amount = below(256);
    OK(clSetKernelArg(add, 0, sizeof range.mem, &range.mem));
    OK(clSetKernelArg(add, 1, sizeof amount, &amount));
    for (size_t i = 0; i < range.size; i++)
        bytes_of(range)[i] += amount;
    model_update(range, memory);
}

static void step_add(int memory)
{
    struct range range = any_object(below(ROOTS));
    prepare_add(range, memory);
    advance(clEnqueueNDRangeKernel(queues[memory], add, 1, nullptr, &range.size, nullptr, CHAINED));
}

static void step_mix(int memory)
{
    size_t root = below(ROOTS);
    struct range to = any_object(root), from = any_object((root + 1) % ROOTS);
    size_t size = least(to.size, from.size);
    OK(clSetKernelArg(mix_in, 0, sizeof to.mem, &to.mem));
    OK(clSetKernelArg(mix_in, 1, sizeof from.mem, &from.mem));
    advance(clEnqueueNDRangeKernel(queues[memory], mix_in, 1, nullptr, &size, nullptr, CHAINED));
    for (size_t i = 0; i < size; i++)
        bytes_of(to)[i] ^= bytes_of(from)[i];
    model_read(from, memory);
    model_update(to, memory);
}

/* Every device at once, on sub-buffers with ragged ends that are released while in use. */
static void step_side_by_side(int memory)
{
    enum { SHARE = SIZE / MEMORIES / ALIGNMENT * ALIGNMENT };
    struct root *root = &roots[below(ROOTS)];
    cl_event events[MEMORIES];
    for (int i = 0; i < MEMORIES; i++) {
        struct range piece = make_view(root, (i + memory) % MEMORIES * SHARE, 1 + below(SHARE));
        prepare_add(piece, i);
        OK(clEnqueueNDRangeKernel(queues[i], add, 1, nullptr, &piece.size, nullptr, 1, &last, &events[i]));
        OK(clReleaseMemObject(piece.mem));
    }
    advance(clEnqueueMarkerWithWaitList(queues[memory], MEMORIES, events, &next));
    for (int i = 0; i < MEMORIES; i++)
        OK(clReleaseEvent(events[i]));
}

static void step_migrate(int memory)
{
    struct range range = any_object(below(ROOTS));
    bool to_host = below(2), discard = !below(4);
    cl_mem_migration_flags flags =
        (to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0) | (discard ? CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED : 0);
    advance(clEnqueueMigrateMemObjects(queues[memory], 1, &range.mem, flags, CHAINED));
    if (!discard) {
        model_read(range, to_host ? HOST : memory);
        return;
    }
    advance(clEnqueueFillBuffer(queues[memory], range.mem, &(char){}, 1, 0, range.size, CHAINED));
    memset(bytes_of(range), 0, range.size);
    model_write(range, memory);
}

static void step_replace_view(int memory)
{
    (void)memory;
    size_t root = below(ROOTS);
    struct range *view = &views[root][below(VIEWS)];
    OK(clReleaseMemObject(view->mem));
    *view = make_random_view(&roots[root]);
}

/* A chain of launches and copies that hops between the devices, released while pending. */
static void step_replay(int memory)
{
    cl_int error;
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(MEMORIES, queues, nullptr, &error);
    OK(error);
    cl_sync_point_khr point;
    for (size_t i = 0, count = 1 + below(8); i < count; i++, memory = below(2) ? memory : (int)below(MEMORIES)) {
        cl_sync_point_khr before = i ? point : 0, *waits = i ? &before : nullptr;
        struct range to = any_object(0), from = any_object(1);
        if (below(2)) {
            prepare_add(from, memory);
            OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, queues[memory], nullptr, add, 1, nullptr, &from.size,
                                                    nullptr, i > 0, waits, &point, nullptr));
        } else {
            to.size = from.size = least(to.size, from.size);
            model_copy(to, from, memory);
            OK(EXTENSION(clCommandCopyBufferKHR)(commands, queues[memory], nullptr, from.mem, to.mem, 0, 0, to.size,
                                                 i > 0, waits, &point, nullptr));
        }
    }
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    advance(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands, CHAINED));
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

static void create_roots(void)
{
    for (size_t i = 0; i < ROOTS; i++) {
        struct root *root = &roots[i];
        randomize(root->bytes, SIZE);
        memcpy(root->storage + 1, root->bytes, SIZE);
        memset(root->holders, 1 << HOST, SIZE);
        root->mem = make_buffer(i ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, SIZE, root->storage + 1);
        for (size_t view = 0; view < VIEWS; view++)
            views[i][view] = make_random_view(root);
    }
}

static void run_seed(uint64_t seed)
{
    static void (*const steps[])(int memory) = {
        step_read, step_write, step_write_rectangle, step_fill,    step_copy,         step_map,
        step_add,  step_mix,   step_side_by_side,    step_migrate, step_replace_view, step_replay};
    random_state = seed;
    create_roots();
    for (int i = 0; i < STEPS; i++) {
        size_t step = below(COUNT(steps));
        steps[step]((int)below(MEMORIES));
    }
    for (size_t i = 0; i < ROOTS; i++) {
        check_range((struct range){&roots[i], roots[i].mem, 0, 0, SIZE}, HOST);
        OK(clReleaseMemObject(roots[i].mem));
        for (size_t view = 0; view < VIEWS; view++)
            OK(clReleaseMemObject(views[i][view].mem));
    }
}

TEST(matches_a_plain_array)
{
    start_capture(STDERR_FILENO);
    OK(clEnqueueMarkerWithWaitList(queues[HOST], 0, nullptr, &last));
    const char *seeds = getenv("WEFT_MODEL_SEEDS");
    for (uint64_t seed = seeds ? strtoul(seeds, nullptr, 10) : 4; seed; seed--)
        run_seed(seed);
    assert_true(logged_moves > (size_t)STEPS * SIZE / 10);
    OK(clReleaseEvent(last));
}

enum { SHARERS = 4, SHARE_SIZE = 1 << 20, SHARE_ROUNDS = 24 };

struct sharer {
    pthread_t thread;
    cl_kernel kernel;
    cl_mem share;
    cl_int error;
};

static void *pass_share_around(void *data)
{
    struct sharer *sharer = data;
    const size_t size = SHARE_SIZE - 1;
    for (int round = 0; round < SHARE_ROUNDS; round++) {
        cl_event done;
        sharer->error = clEnqueueNDRangeKernel(queues[round % MEMORIES], sharer->kernel, 1, nullptr, &size, nullptr, 0,
                                               nullptr, &done);
        if (sharer->error)
            break;
        clWaitForEvents(1, &done);
        clReleaseEvent(done);
    }
    return nullptr;
}

/* Shares are large enough for their migrations to need the threads that also run the kernels. */
TEST(threads_migrate_parts_of_one_buffer_at_once)
{
    start_capture(STDERR_FILENO);
    static unsigned char bytes[SHARERS * SHARE_SIZE];
    cl_mem whole = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof bytes, bytes);
    struct sharer sharers[SHARERS];
    for (size_t i = 0; i < SHARERS; i++) {
        struct sharer *sharer = &sharers[i];
        sharer->kernel = clCloneKernel(add, nullptr);
        sharer->share = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                          &(cl_buffer_region){i * SHARE_SIZE, SHARE_SIZE - 1}, nullptr);
        SET_ARGUMENT(sharer->kernel, 0, sharer->share);
        SET_ARGUMENT(sharer->kernel, 1, (cl_uchar)(i + 1));
        OK(pthread_create(&sharer->thread, nullptr, pass_share_around, sharer));
    }
    for (size_t i = 0; i < SHARERS; i++) {
        OK(pthread_join(sharers[i].thread, nullptr));
        OK(sharers[i].error);
        OK(clReleaseKernel(sharers[i].kernel));
        OK(clReleaseMemObject(sharers[i].share));
    }
    read_buffer(whole, sizeof bytes, bytes);
    size_t wrong = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        wrong += bytes[i] != ((i + 1) % SHARE_SIZE ? (i / SHARE_SIZE + 1) * SHARE_ROUNDS : 0);
    assert_int_equal(wrong, 0);
    for (int round = 0; round < SHARE_ROUNDS; round++)
        if (bit_of(round % MEMORIES) != bit_of((round + 1) % MEMORIES))
            expected_moves += (size_t)SHARERS * (SHARE_SIZE - 1);
    check_moves();
    OK(clReleaseMemObject(whole));
}

static int set_up(void **state)
{
    open_context(state);
    assert_int_equal(device_count, MEMORIES);
    for (int i = 0; i < MEMORIES; i++)
        queues[i] = make_queue(devices[i], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    add = build_kernel(source, "", "add");
    mix_in = build_kernel(source, "", "mix_in");
    return 0;
}

static int tear_down(void **state)
{
    OK(clReleaseKernel(add));
    OK(clReleaseKernel(mix_in));
    for (int i = 0; i < MEMORIES; i++)
        OK(clReleaseCommandQueue(queues[i]));
    return close_context(state);
}

int main(void)
{
    /* The first device must use the host's memory, and the others their own. "cpu,cpu:own-memory,gpu" tries a real one.
     */
    setenv("WEFT_DEVICES", "cpu,cpu:own-memory,cpu:own-memory", 0);
    setenv("WEFT_LOG", "memory", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(matches_a_plain_array, stop_capture),
        cmocka_unit_test_teardown(threads_migrate_parts_of_one_buffer_at_once, stop_capture),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
