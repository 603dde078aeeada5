/* A case is a function that gets a new default queue, which is out of order, and throws if a check fails. */
#pragma once

#include <map>
#include <numeric>
#include <sycl/sycl.hpp>
#include <thread>

using namespace sycl;
namespace experimental = ext::oneapi::experimental;

inline std::map<std::string, void (*)(queue &)> cases;

#define CASE(name)                                                          \
    static void name(queue &q);                                             \
    static const bool name##_is_listed = cases.emplace(#name, name).second; \
    static void name(queue &q)

#define CHECK(...)      \
    if (!(__VA_ARGS__)) \
    throw std::runtime_error(std::string(__FILE__ ":") + std::to_string(__LINE__) + ": " #__VA_ARGS__)

/* Checks `condition` for each i below `count`. */
#define CHECK_EACH(count, ...)           \
    for (int i = 0; i < int(count); i++) \
    CHECK(__VA_ARGS__)

constexpr int N = 1024;

inline std::vector<int> counting(size_t count = N)
{
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

/* Shared memory, zeroed, that lasts until the case ends. */
inline std::vector<void *> allocations;

template <class T> T *shared(queue &q, size_t count = N)
{
    void *memory = malloc_shared<T>(count, q);
    allocations.push_back(memory);
    return static_cast<T *>(std::memset(memory, 0, count * sizeof(T)));
}

inline event add_one(queue &q, buffer<int> &data)
{
    return q.submit([&](handler &h) {
        accessor values(data, h);
        h.parallel_for(data.get_range(), [=](id<1> i) { values[i] += 1; });
    });
}
