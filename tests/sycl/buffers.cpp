/* Buffers and the host data behind them. */
#include "harness.h"

#include <list>
#include <sys/mman.h>

static void add_one_in_place(queue &q, size_t offset, const property_list &properties = {})
{
    alignas(4096) static char storage[2 * N * sizeof(int)];
    std::vector<int> values = counting();
    std::memcpy(storage + offset, values.data(), N * sizeof(int));
    {
        buffer<char> bytes(storage + offset, range(N * sizeof(int)), properties);
        buffer<int> data = bytes.reinterpret<int>(range(N));
        add_one(q, data);
    }
    std::memcpy(values.data(), storage + offset, N * sizeof(int));
    CHECK_EACH(N, values[i] == i + 1);
}

CASE(buffer_aligned)
{
    add_one_in_place(q, 0);
}

CASE(buffer_misaligned)
{
    for (size_t offset : {1, 4, 16, 64})
        add_one_in_place(q, offset);
}

CASE(buffer_misaligned_as_wide_vectors)
{
    alignas(128) static int storage[N + 4];
    std::iota(storage + 4, storage + 4 + N, 0);
    {
        buffer<int> data(storage + 4, range(N));
        auto wide = data.reinterpret<int16>(range(N / 16));
        q.submit([&](handler &h) {
            accessor values(wide, h);
            h.single_task([=] { values[0] += values[1]; });
        });
        q.submit([&](handler &h) {
            accessor values(wide, h);
            h.parallel_for(wide.get_range(), [=](id<1> i) { values[i] *= 2; });
        });
    }
    CHECK_EACH(N, storage[4 + i] == 2 * (i < 16 ? 2 * i + 16 : i));
}

CASE(buffer_use_host_ptr)
{
    add_one_in_place(q, 4, property::buffer::use_host_ptr());
    std::vector<int> values = counting();
    buffer<int> data(values.data(), range(N), property::buffer::use_host_ptr());
    add_one(q, data);
    host_accessor result(data);
    CHECK(&result[0] == values.data() && values[7] == 8);
}

CASE(buffer_const_on_read_only_page)
{
    int *page = static_cast<int *>(mmap(nullptr, N * sizeof(int), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::iota(page, page + N, 0);
    mprotect(page, N * sizeof(int), PROT_READ);
    int *doubled = shared<int>(q);
    {
        buffer<int> data(static_cast<const int *>(page), range(N));
        q.submit([&](handler &h) {
             accessor values(data, h, read_only);
             h.parallel_for(range(N), [=](id<1> i) { doubled[i] = 2 * values[i]; });
         }).wait();
    }
    munmap(page, N * sizeof(int));
    CHECK_EACH(N, doubled[i] == 2 * i);
}

CASE(buffer_const_is_not_written)
{
    const std::vector<int> values = counting();
    {
        buffer<int> data(values.data(), range(N));
        add_one(q, data);
        CHECK(host_accessor(data, read_only)[5] == 6);
    }
    CHECK_EACH(N, values[i] == i);
}

/* DPC++ hands the pointer over for the read, and then writes to the same buffer. */
CASE(buffer_const_read_then_written)
{
    const std::vector<int> values = counting();
    int *copy = shared<int>(q);
    {
        buffer<int> data(values.data(), range(N));
        q.submit([&](handler &h) {
             accessor view(data, h, read_only);
             h.parallel_for(range(N), [=](id<1> i) { copy[i] = view[i]; });
         }).wait();
        add_one(q, data).wait();
    }
    CHECK_EACH(N, copy[i] == i && values[i] == i);
}

CASE(buffer_write_back_through_weak_ptr_and_iterator)
{
    std::shared_ptr<int> kept(new int[N](), std::default_delete<int[]>());
    std::list<int> listed(N);
    {
        std::vector<int> values = counting();
        buffer<int> first(values.begin(), values.end()), second(values.begin(), values.end());
        first.set_final_data(std::weak_ptr<int>(kept));
        second.set_final_data(listed.begin());
        add_one(q, first);
        add_one(q, second);
    }
    CHECK(kept.get()[N - 1] == N && listed.back() == N);
}

CASE(buffer_shared_ptr)
{
    std::shared_ptr<int[]> values(new int[N]());
    {
        buffer<int> data(values, range(N));
        add_one(q, data);
    }
    CHECK_EACH(N, values[i] == 1);
}

CASE(buffer_final_data)
{
    std::vector<int> values = counting(), result(N), unwanted(N, -1);
    for (bool is_wanted : {true, false}) {
        buffer<int> data(values.begin(), values.end());
        data.set_final_data(is_wanted ? result.data() : unwanted.data());
        data.set_write_back(is_wanted);
        add_one(q, data);
    }
    CHECK_EACH(N, values[i] == i && result[i] == i + 1 && unwanted[i] == -1);
}

CASE(buffer_from_iterators)
{
    std::list<int> values{3, 1, 4, 1, 5};
    buffer<int> data(values.begin(), values.end());
    add_one(q, data);
    CHECK(host_accessor(data)[4] == 6 && values.back() == 5);
}

CASE(buffer_sub_buffers)
{
    std::vector<int> values = counting();
    {
        buffer<int> data(values);
        buffer<int> low(data, id(0), range(N / 2)), high(data, id(N / 2), range(N / 2));
        add_one(q, high);
        add_one(q, data);
        add_one(q, low);
        add_one(q, high);
    }
    CHECK_EACH(N, values[i] == i + (i < N / 2 ? 2 : 3));
}

CASE(buffer_rectangles_and_fill)
{
    std::vector<int> values = counting(), corner(16);
    buffer<int, 2> data(values.data(), range(32, 32));
    q.submit([&](handler &h) { h.fill(accessor(data, h, range(2, 2), id(9, 9), write_only), -1); });
    q.submit([&](handler &h) { h.copy(accessor(data, h, range(4, 4), id(8, 8), read_only), corner.data()); }).wait();
    CHECK_EACH(16, corner[i] == (i == 5 || i == 6 || i == 9 || i == 10 ? -1 : (8 + i / 4) * 32 + 8 + i % 4));
}

/* With no host data to write back, a buffer's destructor returns while its kernels are still to run. */
CASE(buffer_deferred_release)
{
    int *result = shared<int>(q);
    std::atomic<bool> is_released{false};
    event gate = q.submit([&](handler &h) {
        h.host_task([&] {
            while (!is_released)
                std::this_thread::yield();
        });
    });
    {
        buffer<int> data{range(N)};
        q.submit([&](handler &h) {
            h.depends_on(gate);
            h.fill(accessor(data, h, write_only, no_init), 41);
        });
        add_one(q, data);
        q.submit([&](handler &h) { h.copy(accessor(data, h, read_only), result); });
    }
    is_released = true;
    q.wait();
    CHECK_EACH(N, result[i] == 42);
}

CASE(buffer_in_two_contexts)
{
    queue other(context(q.get_device()), q.get_device());
    std::vector<int> values = counting();
    {
        buffer<int> data(values);
        for (queue *next : {&q, &other, &q})
            add_one(*next, data);
    }
    CHECK_EACH(N, values[i] == i + 3);
}

CASE(host_task_between_kernels)
{
    std::vector<int> values = counting();
    {
        buffer<int> data(values);
        add_one(q, data);
        q.submit([&](handler &h) {
            accessor view(data, h, read_write_host_task);
            h.host_task([=] {
                for (int &value : view)
                    value *= 2;
            });
        });
        add_one(q, data);
    }
    CHECK_EACH(N, values[i] == 2 * (i + 1) + 1);
}
