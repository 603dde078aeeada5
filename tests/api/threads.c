/* Eight threads build, launch, wait and release at once, in seeded orders, on shared and private queues. */
#include "support/fixture.h"
#include "support/scenario.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { THREADS = 8, STEPS = 400, ITEMS = 2048 };

/* Neither step commutes with the other, so any mistake in order shows. Only the first has a known bound. */
static const char source[] =
    "kernel void step(global uint *p, uint k) { p[get_global_id(0)] = p[get_global_id(0)] * 3 + k; }\n"
    "kernel void loop(global uint *p, uint k) {\n"
    "    for (uint i = 0; i < k; i++) p[get_global_id(0)] = (p[get_global_id(0)] ^ i) * 5;\n"
    "}\n";

static cl_command_queue shared_queues[2];
static cl_program shared_program;
static atomic_int callbacks_owed;

struct actor {
    unsigned seed;
    cl_command_queue queue;
    cl_kernel kernels[2];
    cl_mem buffer;
    cl_event last;
    cl_uint expected;
};

static unsigned pick(struct actor *actor, unsigned choices)
{
    return rand_r(&actor->seed) % choices;
}

static cl_command_queue any_queue(struct actor *actor)
{
    return pick(actor, 2) ? actor->queue : shared_queues[pick(actor, 2)];
}

static void follow_with(struct actor *actor, cl_event next)
{
    OK(clReleaseEvent(actor->last));
    actor->last = next;
}

static void launch(struct actor *actor)
{
    unsigned loops = pick(actor, 2);
    cl_uint k = pick(actor, 40);
    cl_event next;
    SET_ARGUMENT(actor->kernels[loops], 0, actor->buffer);
    SET_ARGUMENT(actor->kernels[loops], 1, k);
    OK(clEnqueueNDRangeKernel(any_queue(actor), actor->kernels[loops], 1, nullptr, &(size_t){ITEMS}, &(size_t){32}, 1,
                              &actor->last, &next));
    follow_with(actor, next);
    if (!loops)
        actor->expected = actor->expected * 3 + k;
    for (cl_uint i = 0; loops && i < k; i++)
        actor->expected = (actor->expected ^ i) * 5;
}

static void open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event;
    OK(clSetUserEventStatus(gate, status));
    OK(clReleaseEvent(gate));
    callbacks_owed--;
}

static void relay_through_callback(struct actor *actor)
{
    cl_event gate = make_user_event();
    OK(clRetainEvent(gate));
    callbacks_owed++;
    OK(clSetEventCallback(actor->last, CL_COMPLETE, open_gate, gate));
    follow_with(actor, gate);
}

static void replace_buffer(struct actor *actor)
{
    cl_mem fresh = make_buffer(0, ITEMS * sizeof(cl_uint), nullptr);
    cl_event next;
    OK(clEnqueueCopyBuffer(any_queue(actor), actor->buffer, fresh, 0, 0, ITEMS * sizeof(cl_uint), 1, &actor->last,
                           &next));
    RELEASE_MEMORY(actor->buffer);
    actor->buffer = fresh;
    follow_with(actor, next);
}

static void replace_queue_and_kernels(struct actor *actor)
{
    if (actor->queue) {
        OK(clReleaseCommandQueue(actor->queue));
        OK(clReleaseKernel(actor->kernels[0]));
        OK(clReleaseKernel(actor->kernels[1]));
    }
    actor->queue = make_queue(devices[pick(actor, device_count)], pick(actor, 4));
    actor->kernels[0] = build_kernel(source, "", "step");
    actor->kernels[1] = clCreateKernel(shared_program, "loop", nullptr);
}

static void pass_through_image(struct actor *actor)
{
    const size_t origin[3] = {}, region[] = {64, ITEMS / 64, 1};
    cl_mem image = clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT32}, region[0], region[1], 0,
                                   nullptr, nullptr);
    cl_event next;
    OK(clEnqueueCopyBufferToImage(any_queue(actor), actor->buffer, image, 0, origin, region, 1, &actor->last, &next));
    follow_with(actor, next);
    OK(clEnqueueCopyImageToBuffer(any_queue(actor), image, actor->buffer, origin, region, 0, 1, &actor->last, &next));
    follow_with(actor, next);
    RELEASE_MEMORY(image);
}

static void map_a_part(struct actor *actor)
{
    cl_mem part =
        clCreateSubBuffer(actor->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, 1024}, nullptr);
    cl_command_queue on = any_queue(actor);
    cl_uint *words =
        clEnqueueMapBuffer(on, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 1024, 1, &actor->last, nullptr, nullptr);
    assert_int_equal(words[pick(actor, 256)], actor->expected);
    cl_event next;
    OK(clEnqueueUnmapMemObject(on, part, words, 0, nullptr, &next));
    follow_with(actor, next);
    RELEASE_MEMORY(part);
}

/* On a queue of its own, since a failure takes with it the commands behind. */
static void cancel_a_fill(struct actor *actor)
{
    cl_command_queue own = make_queue(device, 0);
    cl_event gate = make_user_event(), doomed;
    OK(clEnqueueFillBuffer(own, actor->buffer, "x", 1, 0, ITEMS, 2, (cl_event[]){actor->last, gate}, &doomed));
    OK(clReleaseCommandQueue(own) | clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    OK(clReleaseEvent(gate) | clReleaseEvent(doomed));
}

static void replay_a_step(struct actor *actor)
{
    cl_command_queue on = any_queue(actor);
    cl_command_buffer_khr recording = EXTENSION(clCreateCommandBufferKHR)(1, &on, nullptr, nullptr);
    SET_ARGUMENT(actor->kernels[0], 0, actor->buffer);
    SET_ARGUMENT(actor->kernels[0], 1, 1u);
    OK(EXTENSION(clCommandNDRangeKernelKHR)(recording, nullptr, nullptr, actor->kernels[0], 1, nullptr,
                                            &(size_t){ITEMS}, &(size_t){32}, 0, nullptr, nullptr, nullptr));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(recording));
    cl_event next;
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, recording, 1, &actor->last, &next));
    OK(EXTENSION(clReleaseCommandBufferKHR)(recording));
    follow_with(actor, next);
    actor->expected = actor->expected * 3 + 1;
}

static void verify(struct actor *actor)
{
    cl_uint words[ITEMS];
    OK(clEnqueueReadBuffer(any_queue(actor), actor->buffer, CL_TRUE, 0, sizeof words, words, 1, &actor->last, nullptr));
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(words[i], actor->expected);
}

static void *act(void *seed)
{
    struct actor actor = {.seed = (uintptr_t)seed, .buffer = make_buffer(0, ITEMS * sizeof(cl_uint), nullptr)};
    replace_queue_and_kernels(&actor);
    OK(clEnqueueFillBuffer(actor.queue, actor.buffer, "", 1, 0, ITEMS * sizeof(cl_uint), 0, nullptr, &actor.last));
    for (int step = 0; step < STEPS; step++) {
        switch (pick(&actor, 20)) {
        case 0: relay_through_callback(&actor); break;
        case 1: replace_buffer(&actor); break;
        case 2: replace_queue_and_kernels(&actor); break;
        case 3: verify(&actor); break;
        case 4: OK(clFinish(any_queue(&actor))); break;
        case 5: OK(clWaitForEvents(1, &actor.last)); break;
        case 6: OK(clEnqueueBarrierWithWaitList(any_queue(&actor), NO_EVENTS)); break;
        case 7: pass_through_image(&actor); break;
        case 8: map_a_part(&actor); break;
        case 9: cancel_a_fill(&actor); break;
        case 10: replay_a_step(&actor); break;
        default: launch(&actor);
        }
    }
    verify(&actor);
    follow_with(&actor, nullptr);
    RELEASE_MEMORY(actor.buffer);
    OK(clReleaseCommandQueue(actor.queue));
    OK(clReleaseKernel(actor.kernels[0]));
    OK(clReleaseKernel(actor.kernels[1]));
    return nullptr;
}

static void stress(void)
{
    open_context(nullptr);
    shared_program = build_program(source, "");
    shared_queues[0] = queue;
    shared_queues[1] = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    pthread_t threads[THREADS];
    const char *seed = getenv("STRESS_SEED");
    for (uintptr_t i = 0, first = seed ? strtoul(seed, nullptr, 10) * THREADS : 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, act, (void *)(first + i)), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
    while (callbacks_owed)
        sched_yield();
    OK(clFinish(shared_queues[1]));
    OK(clReleaseCommandQueue(shared_queues[1]));
    OK(clReleaseProgram(shared_program));
    close_context(nullptr);
}

TEST(on_one_core)
{
    free(RUN_SCENARIO(stress, "WEFT_THREADS=1"));
}

TEST(on_several_cores)
{
    free(RUN_SCENARIO(stress, "WEFT_THREADS=4"));
}

TEST(on_two_memories)
{
    free(RUN_SCENARIO(stress, "WEFT_THREADS=2", "WEFT_DEVICES=cpu,cpu:own-memory"));
}

/* Launches of a few microseconds, which are split among whichever workers are spinning. */
static void *launch_back_to_back(void *items)
{
    enum { LAUNCHES = 1500 };
    size_t count = (size_t)items;
    cl_command_queue own = make_queue(device, 0);
    cl_kernel kernel = build_kernel(source, "", "step");
    cl_uint *words = calloc(count, sizeof *words), expected = 0;
    OK(clSetKernelArgSVMPointer(kernel, 0, words));
    for (cl_uint k = 0; k < LAUNCHES; k++) {
        SET_ARGUMENT(kernel, 1, k);
        OK(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &count, nullptr, NO_EVENTS));
        expected = expected * 3 + k;
    }
    OK(clFinish(own));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(words[i], expected);
    free(words);
    OK(clReleaseKernel(kernel) | clReleaseCommandQueue(own));
    return nullptr;
}

static void compete_for_workers(void)
{
    open_context(nullptr);
    pthread_t rival;
    assert_int_equal(pthread_create(&rival, nullptr, launch_back_to_back, (void *)50021), 0);
    launch_back_to_back((void *)131072);
    pthread_join(rival, nullptr);
    close_context(nullptr);
}

TEST(short_launches_share_workers)
{
    free(RUN_SCENARIO(compete_for_workers, "WEFT_THREADS=2"));
    free(RUN_SCENARIO(compete_for_workers, "WEFT_THREADS=5"));
}

static void *keep_kernel_hot(void *)
{
    enum { WORDS = 16384, ROUNDS = 300, LAUNCHES_WITH_RIVAL = 60 };
    cl_command_queue own = make_queue(device, 0);
    cl_kernel kernel = clCreateKernel(shared_program, "loop", nullptr);
    cl_uint *words = calloc(WORDS, sizeof *words), expected = 0;
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, WORDS * sizeof *words, words);
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, (cl_uint)ROUNDS);
    for (int left = LAUNCHES_WITH_RIVAL; left; left -= scenario_has_logged("as a rival")) {
        OK(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &(size_t){WORDS}, nullptr, NO_EVENTS) | clFinish(own));
        for (cl_uint i = 0; i < ROUNDS; i++)
            expected = (expected ^ i) * 5;
    }
    OK(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, WORDS * sizeof *words, words, NO_EVENTS));
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], expected);
    free(words);
    OK(clReleaseMemObject(buffer) | clReleaseKernel(kernel) | clReleaseCommandQueue(own));
    return nullptr;
}

static void share_a_contest(void)
{
    open_context(nullptr);
    shared_program = build_program(source, "");
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, keep_kernel_hot, nullptr), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], nullptr);
    OK(clReleaseProgram(shared_program));
    close_context(nullptr);
}

TEST(rival_variants_compete_while_several_threads_launch)
{
    free(RUN_SCENARIO(share_a_contest, "WEFT_THREADS=3", "WEFT_LOG=builds", "WEFT_EFFORT="));
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(stress), SCENARIO(compete_for_workers), SCENARIO(share_a_contest)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_one_core),
        cmocka_unit_test(on_several_cores),
        cmocka_unit_test(on_two_memories),
        cmocka_unit_test(short_launches_share_workers),
        cmocka_unit_test(rival_variants_compete_while_several_threads_launch),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
