/* Unified shared memory. */
#include "harness.h"

constexpr usm::alloc usm_kinds[] = {usm::alloc::device, usm::alloc::host, usm::alloc::shared};

CASE(usm_of_each_kind)
{
    for (usm::alloc kind : usm_kinds) {
        std::vector<int> values = counting();
        int *memory = malloc<int>(N, q, kind);
        CHECK(get_pointer_type(memory + 9, q.get_context()) == kind);
        event copied = q.copy(values.data(), memory, N);
        event done = q.parallel_for(range(N), copied, [=](id<1> i) { memory[i] *= 3; });
        q.copy(memory, values.data(), N, done).wait();
        CHECK_EACH(N, values[i] == 3 * i);
        free(memory, q);
    }
    CHECK(get_pointer_type(&q, q.get_context()) == usm::alloc::unknown);
}

CASE(usm_alignment)
{
    for (usm::alloc kind : usm_kinds)
        for (size_t alignment : {8, 64, 128, 4096, 65536}) {
            void *memory = aligned_alloc(alignment, 100, q, kind);
            CHECK(memory && reinterpret_cast<uintptr_t>(memory) % alignment == 0);
            free(memory, q);
        }
}

CASE(usm_fill_and_hints)
{
    struct triple {
        int a, b, c;
    } *triples = shared<triple>(q);
    char *bytes = shared<char>(q);
    q.fill(triples, triple{1, 2, 3}, N);
    q.memset(bytes + 1, 7, N - 2);
    q.prefetch(bytes, N);
    q.mem_advise(bytes, N, 0);
    q.wait();
    CHECK_EACH(N, triples[i].a == 1 && triples[i].c == 3 && bytes[i] == (i == 0 || i == N - 1 ? 0 : 7));
}

CASE(usm_indirect)
{
    struct node {
        node *next;
        int value;
    } *head = nullptr;
    for (int i = 1; i <= 30; i++) {
        node *added = malloc<node>(1, q, usm_kinds[i % 3]), contents{head, i};
        allocations.push_back(head = added);
        q.copy(&contents, added, 1).wait();
    }
    int *sum = shared<int>(q, 1);
    q.single_task([=] {
         for (const node *at = head; at; at = at->next)
             *sum += at->value;
     }).wait();
    CHECK(*sum == 465);
}

CASE(usm_null_interior_and_end_pointers)
{
    int *values = shared<int>(q), *middle = values + N / 2, *end = values + N, *none = nullptr;
    q.single_task([=] { *middle = none ? -1 : int(end - middle); }).wait();
    CHECK(values[N / 2] == N / 2);
}

/* The first pointer is an argument of the kernel, and the second comes inside a struct. */
CASE(usm_two_ways_to_one_place)
{
    int *values = shared<int>(q);
    struct {
        int *values;
    } other{values};
    q.parallel_for(range(N), [=](id<1> i) {
         values[i] = 1;
         other.values[i] += 2;
         values[i] *= 5;
     }).wait();
    CHECK_EACH(N, values[i] == 15);
}

CASE(usm_profiling)
{
    queue timed(q.get_context(), q.get_device(), property::queue::enable_profiling());
    int *values = shared<int>(q);
    event done = timed.parallel_for(range(N), [=](id<1> i) { values[i] = 1; });
    uint64_t submitted = done.get_profiling_info<info::event_profiling::command_submit>();
    uint64_t start = done.get_profiling_info<info::event_profiling::command_start>();
    CHECK(submitted > 0 && start >= submitted);
    CHECK(done.get_profiling_info<info::event_profiling::command_end>() >= start);
}
