/* Local memory, group algorithms, sub-groups, reductions and atomics. */
#include "harness.h"

constexpr int GROUP = 64;
static const nd_range<1> in_groups(N, GROUP);

CASE(local_accessor_transpose)
{
    int *result = shared<int>(q);
    q.submit([&](handler &h) {
         local_accessor<int, 2> tile(range(8, 8), h);
         h.parallel_for(nd_range<2>({32, 32}, {8, 8}), [=](nd_item<2> item) {
             size_t y = item.get_local_id(0), x = item.get_local_id(1);
             tile[y][x] = item.get_global_linear_id();
             group_barrier(item.get_group());
             result[(item.get_group(1) * 8 + y) * 32 + item.get_group(0) * 8 + x] = tile[x][y];
         });
     }).wait();
    CHECK_EACH(N, result[i] == i % 32 * 32 + i / 32);
}

CASE(group_local_memory)
{
    int *result = shared<int>(q);
    q.parallel_for(in_groups, [=](nd_item<1> item) {
         auto &table = *ext::oneapi::group_local_memory_for_overwrite<int[GROUP]>(item.get_group());
         table[item.get_local_id(0)] = item.get_global_id(0);
         group_barrier(item.get_group());
         result[item.get_global_id(0)] = table[GROUP - 1 - item.get_local_id(0)];
     }).wait();
    CHECK_EACH(N, result[i] == (i ^ (GROUP - 1)));
}

CASE(group_algorithms)
{
    struct results {
        int sum, product, parity, below, up_to, third, votes;
        float largest;
        short narrow;
    } *result = shared<results>(q);
    q.parallel_for(in_groups, [=](nd_item<1> item) {
         auto g = item.get_group();
         int lane = item.get_local_id(0);
         result[item.get_global_id(0)] = {
             reduce_over_group(g, lane, plus<>()),
             reduce_over_group(g, lane < 5 ? lane + 1 : 1, multiplies<>()),
             reduce_over_group(g, lane == 9 ? 0 : lane, bit_xor<>()),
             exclusive_scan_over_group(g, lane, plus<>()),
             inclusive_scan_over_group(g, lane % 7, maximum<>()),
             group_broadcast(g, int(item.get_global_id(0)), 3),
             any_of_group(g, lane == 5) + 2 * all_of_group(g, lane > 0) + 4 * none_of_group(g, lane < 0),
             reduce_over_group(g, lane * 0.5f, maximum<>()),
             reduce_over_group(g, short(-lane), minimum<>()),
         };
     }).wait();
    for (int i = 0; i < N; i++) {
        int lane = i % GROUP;
        const results &got = result[i];
        CHECK(got.sum == 2016 && got.product == 120 && got.parity == 9 && got.largest == 31.5f && got.narrow == -63);
        CHECK(got.below == lane * (lane - 1) / 2 && got.up_to == std::min(lane, 6));
        CHECK(got.third == i - lane + 3 && got.votes == 5);
    }
}

CASE(joint_algorithms)
{
    int *values = shared<int>(q), *sums = shared<int>(q), *totals = shared<int>(q, 2);
    std::iota(values, values + N, 0);
    q.parallel_for(nd_range<1>(GROUP, GROUP), [=](nd_item<1> item) {
         auto g = item.get_group();
         int total = joint_reduce(g, values, values + 1000, plus<>());
         bool has_999 = joint_any_of(g, values, values + N, [](int value) { return value == 999; });
         joint_inclusive_scan(g, values, values + 1000, sums, plus<>());
         if (g.leader())
             totals[0] = total, totals[1] = has_999;
     }).wait();
    CHECK(totals[0] == 499500 && totals[1] == 1);
    CHECK_EACH(1000, sums[i] == i * (i + 1) / 2);
}

template <int size> static void check_sub_groups(queue &q)
{
    struct results {
        int lanes, sum, parity, below, next, previous, partner, ballot;
        double chosen;
    } *result = shared<results>(q);
    q.parallel_for(in_groups, [=](nd_item<1> item) [[sycl::reqd_sub_group_size(size)]] {
         sub_group g = item.get_sub_group();
         int i = item.get_global_id(0), lane = g.get_local_linear_id();
         result[i] = {int(g.get_local_linear_range()),
                      reduce_over_group(g, lane, plus<>()),
                      reduce_over_group(g, 1 << lane, bit_or<>()),
                      exclusive_scan_over_group(g, 2, plus<>()),
                      shift_group_left(g, i, 1),
                      shift_group_right(g, i, 1),
                      permute_group_by_xor(g, i, 1),
                      int(ext::oneapi::group_ballot(g, lane % 2).count()),
                      select_from_group(g, i * 0.5, size - 1 - lane)};
     }).wait();
    for (int i = 0; i < N; i++) {
        int lane = i % size;
        const results &got = result[i];
        CHECK(got.lanes == size && got.sum == size * (size - 1) / 2 && got.parity == (1 << size) - 1);
        CHECK((lane == size - 1 || got.next == i + 1) && (lane == 0 || got.previous == i - 1));
        CHECK(got.below == 2 * lane && got.partner == (i ^ 1) && got.ballot == size / 2);
        CHECK(got.chosen == (i ^ (size - 1)) * 0.5);
    }
}

CASE(sub_groups)
{
    check_sub_groups<8>(q);
    check_sub_groups<16>(q);
}

CASE(hierarchical)
{
    int *result = shared<int>(q);
    q.submit([&](handler &h) {
         h.parallel_for_work_group(range(N / GROUP), range(GROUP), [=](group<1> g) {
             int table[GROUP], base = g.get_group_id(0) * 1000;
             g.parallel_for_work_item([&](h_item<1> item) { table[item.get_local_id(0)] = item.get_local_id(0); });
             g.parallel_for_work_item(
                 [&](h_item<1> item) { result[item.get_global_id(0)] = base + table[item.get_local_id(0) ^ 1]; });
         });
     }).wait();
    CHECK_EACH(N, result[i] == i / GROUP * 1000 + (i % GROUP ^ 1));
}

CASE(reductions)
{
    constexpr long count = 1000003;
    long *sum = shared<long>(q, 1);
    float *largest = shared<float>(q, 1);
    double *halves = shared<double>(q, 1);
    int *bins = shared<int>(q, 4);
    q.parallel_for(range(count), reduction(sum, plus<>()), [=](id<1> i, auto &total) { total += i[0]; });
    q.parallel_for(in_groups, reduction(largest, maximum<>()), reduction(halves, plus<>()),
                   [=](nd_item<1> item, auto &most, auto &total) {
                       most.combine(item.get_global_id(0) % 300);
                       total += 0.5;
                   });
    q.parallel_for(range(N), reduction(span<int, 4>(bins, 4), 0, plus<>()),
                   [=](id<1> i, auto &counts) { counts[i[0] % 4] += 1; });
    q.wait();
    CHECK(*sum == count * (count - 1) / 2 && *largest == 299 && *halves == N / 2);
    CHECK_EACH(4, bins[i] == N / 4);
}

CASE(reduction_with_own_operation)
{
    struct interval {
        int low, high;
    } *found = shared<interval>(q, 1);
    *found = {500, 500};
    auto join = [](interval a, interval b) { return interval{min(a.low, b.low), max(a.high, b.high)}; };
    q.parallel_for(range(5000), reduction(found, interval{INT_MAX, INT_MIN}, join), [=](id<1> i, auto &all) {
         all.combine({int(i[0]) - 7, int(i[0])});
     }).wait();
    CHECK(found->low == -7 && found->high == 4999);
}

template <class T, memory_scope scope = memory_scope::device>
using relaxed = atomic_ref<T, memory_order::relaxed, scope>;

CASE(atomics)
{
    struct counters {
        int sum, swapped, by_group;
        unsigned bits;
        long largest;
        float halves, least;
        double quarters;
    } *all = shared<counters>(q, 1);
    q.submit([&](handler &h) {
         local_accessor<int> in_group(1, h);
         h.parallel_for(in_groups, [=](nd_item<1> item) {
             int i = item.get_global_id(0);
             relaxed<int>(all->sum) += i;
             relaxed<unsigned>(all->bits) |= 1u << i % 32;
             relaxed<long>(all->largest).fetch_max(long(i) << 32);
             relaxed<float>(all->halves) += 0.5f;
             relaxed<float>(all->least).fetch_min(-i);
             relaxed<double>(all->quarters) -= 0.25;
             atomic_ref<int, memory_order::acq_rel, memory_scope::device> swapped(all->swapped);
             for (int seen = swapped.load(); !swapped.compare_exchange_weak(seen, seen + 2);)
                 ;
             in_group[0] = 0;
             group_barrier(item.get_group());
             relaxed<int, memory_scope::work_group>(in_group[0])++;
             group_barrier(item.get_group());
             if (item.get_group().leader())
                 relaxed<int>(all->by_group) += in_group[0];
         });
     }).wait();
    CHECK(all->sum == N * (N - 1) / 2 && all->bits == UINT_MAX && all->largest == long(N - 1) << 32);
    CHECK(all->halves == N / 2 && all->least == 1 - N && all->quarters == -N / 4);
    CHECK(all->swapped == 2 * N && all->by_group == N);
}
