/* WEFT_CHECK. Each kind of variant checks in its own way, so the scenarios run under each WEFT_EFFORT. */
#include "support/fixture.h"
#include "support/launch.h"
#include "support/programs.h"
#include "support/scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 256, GROUP = 64, MARGIN = 1024, SENTINEL = 0x5a5a5a5a, LONGEST = 8192 };

/* A body starts on line 5. */
static const char head[] = "constant int table[4] = {1, 2, 3, 4}; global int total[4], next_total[4];\n"
                           "__attribute__((noinline)) int fetch(const int *p, int at) { return p[at]; }\n"
                           "kernel void k(global int *out, global const int *in, local int *shared, int n)\n"
                           "{ int i = get_global_id(0), l = get_local_id(0);\n";

struct example {
    const char *body;
    unsigned reports; /* From a variant that goes on after the first. */
    const char *parts[4];
};

static const struct example bad_accesses[] = {
    {"out[i + 1] = in[i];",
     1,
     {"<source>:5:12: out-of-bounds write in kernel 'k'\n     5 | out[i + 1] = in[i];\n       |            ^\n  "
      "work-item",
      "work-item (255), local id (63) in group (3), writes 4 bytes at offset 1024 of argument 0 'out', whose size is "
      "1024 bytes"}},
    {"out[i] = in[i - 1];", 1, {"out-of-bounds read", "work-item (0),", "offset -4 of argument 1 'in'"}},
    {"out[i] = in[n - i];", 1, {"work-item (0),", "offset 1024 of argument 1"}},
    {"out[i] = in[n - 2 - i];", 1, {"work-item (255),", "offset -4 of argument 1"}},
    {"if (i == 77) out[in[i] * 100000000L] = 1;", 1, {"work-item (77),", "offset 30800000000 "}},
    {"if (in[i] & 1) out[in[i] + 1] = 1;", 1, {"work-item (255),", "offset 1024 "}},
    {"out[i + n] = 1;\nout[in[i] - n] = 2;", 2, {"out-of-bounds write"}},
    {"int sum = 0;\nfor (int j = 0; j <= n; j++) sum += in[j];\nout[i] = sum;", 1, {"<source>:6:", "offset 1024 "}},
    {"int sum = 0;\nfor (int j = 0; j < n; j++) sum += in[n] ^ j;\nout[i] = sum;", 1, {"<source>:6:", "offset 1024 "}},
    {"int j = 0; while (in[j] != -1) j++; out[i] = j;", 1, {"offset 1024 "}},
    {"global int *p = l & 1 ? out : total; p[i < 200 ? -1 + (l & 1) * (i + 1) : i * (l & 1)] = 1;",
     1,
     {"offset -4 of program-scope variable 'total', whose size is 16 bytes"}},
    {"total[4] = 1;", 1, {"offset 16 of program-scope variable 'total'"}},
    {"out[i] = table[l];", 1, {"of constant 'table', whose size is 16 bytes"}},
    {"shared[l + 1] = 1;", 1, {"offset 256 of argument 2 'shared', whose size is 256 bytes"}},
    {"local int tile[8][8]; tile[l / 8 + 1][l % 8] = 1;", 1, {"of local variable 'tile', whose size is 256 bytes"}},
    {"int own[4]; for (int j = 0; j <= 4; j++) own[j] = in[j]; out[i] = own[l & 3];",
     1,
     {"offset 16 of private variable 'own', whose size is 16 bytes"}},
    {"int own[4] = {0}, j = 4; own[j] = 1; out[i] = own[0];", 1, {"offset 16 of private variable 'own'"}},
    {"int own[2] = {i, l}; out[i] = fetch(own, n);",
     1,
     {"<source>:2:", "\n  called from <source>:5:31\n", "offset 1024 of private variable 'own'"}},
    {"out[i] = vload4(0, in + i).w;", 1, {"work-item (25", "of argument 1 'in'"}},
    {"if (i == 85) vstore3((int3)1, i, out);", 1, {"work-item (85),", "of argument 0 'out'"}},
    {"atomic_inc(out + n);", 1, {"atomically writes 4 bytes at offset 1024"}},
    {"struct big { int a[40]; }; if (i == 6) ((global struct big *)out)[i] = *(global struct big *)in;",
     1,
     {"writes 160 bytes at offset 960"}},
    {"event_t e = async_work_group_copy(shared, in + n - 63, 64, 0); wait_group_events(1, &e);",
     1,
     {"<source>:5:13:", "offset 1024 of argument 1"}},
    {"*(global int *)((ulong)out + 4 * i + 100000 * (i == 9)) = 1;", 1, {"work-item (9),", "of argument 0 'out'"}},
    {"global int *both[] = {out, total}; both[in[0]][i + 1] = 1;", 1, {"offset 1024 of argument 0 'out'"}},
    {"local int a[4], b[64]; local int *both[] = {a, b}; both[in[0]][l] = 1;", 1, {"of local variable 'a'"}},
    {"global int *p = n ? 0 : out; p[i] = 1;", 1, {"of a null pointer"}},
    {"if (l < 32) barrier(CLK_LOCAL_MEM_FENCE);",
     1,
     {"<source>:5:13: divergent barrier in kernel 'k'", "local id (0)"}},
    {"if (i >= n - 1) return;\nbarrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;", 1, {"<source>:6:", "in group (3)"}},
    {"for (int j = 0; j <= l % 2; j++) barrier(CLK_LOCAL_MEM_FENCE);", 1, {"divergent barrier", "local id (1)"}},
    {"if (l) out[i] = work_group_reduce_add(l);", 1, {"divergent barrier"}},
};

static const struct example races[] = {
    {"shared[l] = i;\nout[i] = shared[63 - l];",
     1,
     {"data race in kernel 'k'", "     5 | shared[l] = i;", "     6 | out[i] = shared[63 - l];",
      "of argument 2 'shared', whose size is 256 bytes"}},
    {"local int last; last = l;", 1, {"writes 4 bytes at offset 0 of local variable 'last'", "writes there too"}},
    {"out[i / 2] = i;", 1, {"of argument 0 'out'"}},
    {"((global char *)out)[i] = i;\nif (l == 5) total[i / 64] = out[i / 4 + 2];", 1, {"<source>:5:", "<source>:6:"}},
    {"if (l == 0) shared[0] = 0;\natomic_inc(shared);", 1, {"atomically writes"}},
    {"shared[l] = i; mem_fence(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[l ^ 1];", 1, {"data race"}},
    {"shared[l] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE);\nout[i] = shared[l ^ 32];", 1, {"data race"}},
    {"for (int j = 0; j < n / 64; j++) {\nshared[l] = j; barrier(CLK_LOCAL_MEM_FENCE);\nout[i] += shared[l ^ 1]; }",
     1,
     {"<source>:6:", "<source>:7:"}},
};

static const struct example sound[] = {
    {.body = "out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);"},
    {.body = "global int *end = out + n; end[-1 - i] = (in - 1000)[1000 + i];"},
    {.body = "global int *ends[] = {out + n, total + 4, next_total}; if (!l) ends[in[1]][-1] = ends[in[2]][3];"},
    {.body = "int a[2] = {0}, b[2] = {0}, *both[] = {a, b + 2}; both[in[1]][-1] = i; out[i] = fetch(b, 1) + a[0];"},
    {.body = "((global char *)out)[i] = i; total[0] = 1; atomic_inc(total + 1);"},
    {.body = "shared[l] = i; barrier(CLK_LOCAL_MEM_FENCE);\n"
             "for (int step = 32; step; step /= 2) {\n"
             "if (l < step) shared[l] += shared[l + step]; barrier(CLK_LOCAL_MEM_FENCE); }\n"
             "out[i] = shared[0] + work_group_reduce_add(i);"},
    {.body = "if (i >= n) return; for (int j = 0; j < in[i] / 64; j++) barrier(CLK_LOCAL_MEM_FENCE);"},
    {.body = "shared[l] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[l ^ 1];"},
    {.body = "int old; do old = out[0]; while (atomic_cmpxchg(out, old, old + 1) != old);"},
    {.body = "global atomic_int *lock = (global atomic_int *)total + 2;\n"
             "while (atomic_exchange_explicit(lock, 1, memory_order_acquire)) {}\n"
             "out[0]++; atomic_store_explicit(lock, 0, memory_order_release);"},
    {.body = "while (atomic_cmpxchg(total + n / 128, 0, 1)) {}\nout[0]++; atomic_xchg(total + 2, 0);"},
    {.body = "event_t e = async_work_group_copy(shared, in + i - l, 64, 0); wait_group_events(1, &e);\n"
             "out[i] = shared[63 - l] + sin((float)i * n);"},
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t grew;
    char text[LONGEST];
    unsigned count;
} told = {.lock = PTHREAD_MUTEX_INITIALIZER, .grew = PTHREAD_COND_INITIALIZER};

static void CL_CALLBACK tell(const char *message, const void *detail, size_t size, void *data)
{
    (void)detail, (void)size, (void)data;
    pthread_mutex_lock(&told.lock);
    size_t used = strlen(told.text);
    snprintf(told.text + used, LONGEST - used, "%s\n", message);
    told.count++;
    pthread_cond_signal(&told.grew);
    pthread_mutex_unlock(&told.lock);
}

static void open_telling_context(void)
{
    open_context(nullptr);
    close_context(nullptr);
    context = clCreateContext(nullptr, 1, &device, tell, nullptr, nullptr);
    queue = make_queue(device, 0);
}

static bool stops_at_first_fault(void)
{
    const char *effort = getenv("WEFT_EFFORT");
    return effort && !strcmp(effort, "full");
}

static void expect_reports(const struct example *example)
{
    unsigned count = stops_at_first_fault() && example->reports ? 1 : example->reports;
    struct timespec deadline = {.tv_sec = time(nullptr) + 60};
    pthread_mutex_lock(&told.lock);
    while (told.count < count && !pthread_cond_timedwait(&told.grew, &told.lock, &deadline)) {
    }
    if (told.count != count)
        fail_msg("%u reports, not %u, for:\n%s\n%s", told.count, count, example->body, told.text);
    for (size_t i = 0; i < COUNT(example->parts) && example->parts[i]; i++) {
        assert_contains(told.text, example->parts[i]);
        assert_true(scenario_has_logged(example->parts[i]));
    }
    told.count = 0;
    *told.text = 0;
    pthread_mutex_unlock(&told.lock);
}

static void expect_status(cl_event event, const struct example *example)
{
    cl_int status = clWaitForEvents(1, &event);
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    if (status != (example->reports ? CL_OUT_OF_RESOURCES : CL_COMPLETE))
        fail_msg("the status is %d for:\n%s\n%s", status, example->body, told.text);
    OK(clReleaseEvent(event));
}

/* The second launch must fail in silence. */
static void launch_twice(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local,
                         const struct example *example)
{
    for (int round = 0; round < (stops_at_first_fault() && example->reports > 1 ? 1 : 2); round++) {
        cl_event event;
        OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, nullptr, global, local, 0, nullptr, &event));
        expect_status(event, example);
    }
    expect_reports(example);
}

static void launch_items(cl_kernel kernel, const struct example *example)
{
    launch_twice(kernel, 1, &(size_t){ITEMS}, &(size_t){GROUP}, example);
}

/* `out` is a sub-buffer, and what surrounds it must stay as it was. */
static void run_example(const struct example *example, const char *options)
{
    static cl_int numbers[ITEMS], whole[ITEMS + 2 * MARGIN];
    for (size_t i = 0; i < COUNT(whole); i++) {
        numbers[i % ITEMS] = (cl_int)i % ITEMS;
        whole[i] = SENTINEL;
    }
    cl_mem parent = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof whole, whole);
    cl_mem out = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                   &(cl_buffer_region){MARGIN * sizeof *whole, sizeof numbers}, nullptr);
    cl_mem in = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    char source[LONGEST];
    snprintf(source, sizeof source, "%s%s\n}\n", head, example->body);
    cl_kernel kernel = build_kernel(source, options, "k");
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    OK(clSetKernelArg(kernel, 2, GROUP * sizeof(cl_int), nullptr));
    SET_ARGUMENT(kernel, 3, ITEMS);
    launch_items(kernel, example);
    read_buffer(parent, sizeof whole, whole);
    for (size_t i = 0; i < MARGIN; i++)
        assert_true(whole[i] == SENTINEL && whole[MARGIN + ITEMS + i] == SENTINEL);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(out, in, parent);
}

static void run_examples(const struct example *examples, size_t count)
{
    open_telling_context();
    for (size_t i = 0; i < count; i++)
        run_example(&examples[i], "-cl-std=CL3.0 -w");
}

static void find_bad_accesses(void)
{
    run_examples(bad_accesses, COUNT(bad_accesses));
}

static void find_races(void)
{
    run_examples(races, COUNT(races));
}

static void pass_sound_kernels(void)
{
    run_examples(sound, COUNT(sound));
}

static void check_images(void)
{
    static const struct example examples[] = {
        {"write_imagef(to, at + (int2)(1, 0), 0);",
         1,
         {"work-item (15, ", "writes a pixel at x = 16 of argument 1 'to', whose width is 16"}},
        {"write_imagef(to, at, read_imagef(from, at - (int2)(0, 1)));", 1, {"reads a pixel at y = -1 of argument 0"}},
        {"write_imagef(to, at, read_imagef(from, bare, (float2)(at.x, at.y + 1.5f)));", 1, {"whose height is 8"}},
        {.body = "write_imagef(to, at, read_imagef(from, clamping, at + 100) + read_imagef(from, bare, at));"},
    };
    open_telling_context();
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
    cl_mem images[2];
    for (int i = 0; i < 2; i++)
        images[i] = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, nullptr, nullptr);
    for (size_t i = 0; i < COUNT(examples); i++) {
        char source[LONGEST];
        snprintf(source, sizeof source,
                 "constant sampler_t bare = CLK_FILTER_NEAREST, clamping = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;\n"
                 "kernel void k(read_only image2d_t from, write_only image2d_t to)\n"
                 "{ int2 at = (int2)(get_global_id(0), get_global_id(1));\n%s }",
                 examples[i].body);
        cl_kernel kernel = build_kernel(source, "", "k");
        SET_ARGUMENT(kernel, 0, images[0]);
        SET_ARGUMENT(kernel, 1, images[1]);
        launch_twice(kernel, 2, (size_t[]){16, 8}, nullptr, &examples[i]);
        OK(clReleaseKernel(kernel));
    }
    RELEASE_MEMORY(images[0], images[1]);
}

static void check_shared_memory(void)
{
    static const struct example examples[] = {
        {.body = "middle[i - 128] = given.values[i] + held->values[i] + given.system[i] + held->system[i];"},
        {"middle[i] = 1;", 1, {"of argument 0 'middle', whose size is 1024 bytes"}},
        {"given.values[i + 1] = 1;", 1, {"offset 1024 of an allocation passed in argument 1 'given'"}},
        {"held->values[i - 1] = 1;", 1, {"offset -4 of the allocation that the pointer is in, whose size is 1024"}},
        {"held->absent[i] = 1;", 1, {"of a null pointer"}},
    };
    open_telling_context();
    static cl_int system[ITEMS];
    cl_int *numbers = clSVMAlloc(context, 0, sizeof system, 0);
    struct pointers {
        cl_int *values, *system, *absent;
    } *held = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *held, 0);
    *held = (struct pointers){EXTENSION(clSharedMemAllocINTEL)(context, nullptr, nullptr, sizeof system, 0, nullptr),
                              system, nullptr};
    for (size_t i = 0; i < COUNT(examples); i++) {
        char source[LONGEST];
        snprintf(source, sizeof source,
                 "struct pointers { global int *values, *system, *absent; };\n"
                 "kernel void k(global int *middle, struct pointers given, global struct pointers *held)\n"
                 "{ int i = get_global_id(0); %s }",
                 examples[i].body);
        cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0", "k");
        OK(clSetKernelArgSVMPointer(kernel, 0, numbers + ITEMS / 2));
        OK(clSetKernelArg(kernel, 1, sizeof *held, held));
        OK(clSetKernelArgSVMPointer(kernel, 2, held));
        launch_items(kernel, &examples[i]);
        OK(clReleaseKernel(kernel));
    }
    OK(EXTENSION(clMemBlockingFreeINTEL)(context, held->values));
    clSVMFree(context, held);
    clSVMFree(context, numbers);
}

static const char overrun[] = {
#embed "../data/overrun.cl" suffix(, 0)
};

static void launch_and_release(cl_kernel kernel, cl_mem out, const struct example *example)
{
    SET_ARGUMENT(kernel, 0, out);
    launch_items(kernel, example);
    OK(clReleaseKernel(kernel));
}

static cl_kernel kernel_from(cl_program program, const char *name)
{
    OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, name, nullptr);
    OK(clReleaseProgram(program));
    return kernel;
}

static size_t read_file(const char *path, unsigned char *contents)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(contents, 1, LONGEST, file);
    fclose(file);
    return size;
}

static cl_kernel kernel_from_binary(const char *path)
{
    static unsigned char contents[LONGEST];
    size_t size = read_file(path, contents);
    return kernel_from(
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char *[]){contents}, nullptr, nullptr),
        "k");
}

static void check_other_routes(void)
{
    open_telling_context();
    const struct example found = {overrun, 1, {"     3 |     out[get_global_id(0) + 1] = 7;"}};
    cl_mem out = make_buffer(0, ITEMS * sizeof(cl_int), nullptr);
    launch_and_release(build_kernel(overrun, "-g", "k"), out, &found);

    cl_kernel recorded = build_kernel(overrun, "", "k");
    SET_ARGUMENT(recorded, 0, out);
    cl_command_buffer_khr recording = EXTENSION(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
    OK(EXTENSION(clCommandNDRangeKernelKHR)(recording, nullptr, nullptr, recorded, 1, nullptr, &(size_t){ITEMS},
                                            nullptr, 0, nullptr, nullptr, nullptr));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(recording));
    cl_event event;
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, recording, 0, nullptr, &event));
    expect_status(event, &found);
    expect_reports(&found);
    OK(EXTENSION(clReleaseCommandBufferKHR)(recording));
    OK(clReleaseKernel(recorded));

    launch_and_release(kernel_from_binary(OFFLINE_BINARY), out, &found);
    cl_kernel stored = kernel_from_binary(WEFT_TEST_DATA "/stored-format-1.bin");
    SET_ARGUMENT(stored, 0, (cl_mem) nullptr);
    launch_twice(stored, 1, &(size_t){1}, nullptr,
                 &(struct example){"a stored binary", 2, {"of argument 0 'out', which is null", "no line numbers"}});
    OK(clReleaseKernel(stored));

    static unsigned char contents[LONGEST];
    size_t size = read_file(SPIRV_FOLDER "/overrun.spv", contents);
    launch_and_release(
        kernel_from(clCreateProgramWithIL(context, contents, size, nullptr), "overrun"), out,
        &(struct example){"SPIR-V", 1, {"overrun.cpp:12:5: out-of-bounds write", "offset 1024 of argument 0"}});

    cl_command_queue_properties on_device =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_command_queue device_queue = make_queue(device, on_device);
    const struct example child = {"kernel void k(global int *out) { if (!get_global_id(0))\n"
                                  "enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ out[256] = 1; }); }",
                                  1,
                                  {"<source>:2:", "offset 1024 of argument 0 'out'"}};
    launch_and_release(build_kernel(child.body, "-cl-std=CL3.0", "k"), out, &child);
    OK(clReleaseCommandQueue(device_queue));
    RELEASE_MEMORY(out);
}

static void go_on_after_a_fault(void)
{
    open_context(nullptr);
    cl_int numbers[4] = {1, 2, 3, 4};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_kernel kernel = build_kernel("kernel void k(global int *p) { p[0] = 10 + p[4]; p[1] = 20; }", "", "k");
    SET_ARGUMENT(kernel, 0, buffer);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    assert_int_equal(clFinish(queue), CL_OUT_OF_RESOURCES);
    read_buffer(buffer, sizeof numbers, numbers);
    assert_memory_equal(numbers, ((cl_int[]){10, 20, 3, 4}), sizeof numbers);
    OK(clReleaseKernel(kernel));
    RELEASE_MEMORY(buffer);
}

static void ignore_races(void)
{
    open_telling_context();
    run_example(&(struct example){.body = races[0].body}, "-cl-std=CL3.0");
}

static char *const efforts[] = {"WEFT_EFFORT=quick", "WEFT_EFFORT=full", "WEFT_EFFORT=scalar"};

#define FOR_EACH_EFFORT(scenario, check)        \
    for (size_t i = 0; i < COUNT(efforts); i++) \
    free(RUN_SCENARIO(scenario, check, efforts[i]))

TEST(bad_accesses_are_reported_once_and_do_not_happen)
{
    FOR_EACH_EFFORT(find_bad_accesses, "WEFT_CHECK=bounds");
}

TEST(races_are_reported_with_both_lines)
{
    FOR_EACH_EFFORT(find_races, i % 2 ? "WEFT_CHECK=races" : "WEFT_CHECK=all");
}

TEST(sound_kernels_draw_no_report)
{
    FOR_EACH_EFFORT(pass_sound_kernels, "WEFT_CHECK=all");
}

TEST(images_and_shared_memory_are_checked)
{
    FOR_EACH_EFFORT(check_images, "WEFT_CHECK=all");
    FOR_EACH_EFFORT(check_shared_memory, "WEFT_CHECK=all");
}

TEST(every_route_to_a_launch_is_checked)
{
    free(RUN_SCENARIO(check_other_routes, "WEFT_CHECK=all"));
}

TEST(a_bad_read_gives_zero_and_the_queue_goes_on)
{
    char *log = RUN_SCENARIO(go_on_after_a_fault, "WEFT_CHECK=bounds", "WEFT_EFFORT=quick");
    assert_contains(log, "weft: <source>:1:44: out-of-bounds read");
    free(log);
}

TEST(a_binary_from_weftc_runs_as_usual_without_checks)
{
    open_context(nullptr);
    cl_int numbers[3] = {};
    cl_kernel kernel = kernel_from_binary(OFFLINE_BINARY);
    launch_on(kernel, 2, 0, numbers, sizeof numbers);
    assert_memory_equal(numbers, ((cl_int[]){0, 7, 7}), sizeof numbers);
    OK(clReleaseKernel(kernel));
    close_context(nullptr);
}

TEST(only_what_is_asked_for_is_checked)
{
    char *log = RUN_SCENARIO(ignore_races, "WEFT_CHECK=bounds,leaks");
    assert_string_equal(log,
                        "weft: WEFT_CHECK is 'bounds,leaks', but should be made of these words: bounds races all\n");
    free(log);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(find_bad_accesses),   SCENARIO(find_races),          SCENARIO(pass_sound_kernels),
        SCENARIO(check_images),        SCENARIO(check_shared_memory), SCENARIO(check_other_routes),
        SCENARIO(go_on_after_a_fault), SCENARIO(ignore_races),
    };
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_accesses_are_reported_once_and_do_not_happen),
        cmocka_unit_test(races_are_reported_with_both_lines),
        cmocka_unit_test(sound_kernels_draw_no_report),
        cmocka_unit_test(images_and_shared_memory_are_checked),
        cmocka_unit_test(every_route_to_a_launch_is_checked),
        cmocka_unit_test(a_bad_read_gives_zero_and_the_queue_goes_on),
        cmocka_unit_test(a_binary_from_weftc_runs_as_usual_without_checks),
        cmocka_unit_test(only_what_is_asked_for_is_checked),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
