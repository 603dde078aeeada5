/* Times six SYCL workloads on the default device, checks their results, and prints each one's median in ms. */
#include <chrono>
#include <sycl/sycl.hpp>

using namespace sycl;

template <class Work> static double median_ms(Work work)
{
    using clock = std::chrono::steady_clock;
    /* Runtimes compile at the first launch, and some again in the background. */
    for (auto start = clock::now(); clock::now() - start < std::chrono::milliseconds(700);)
        work();
    std::vector<double> times(11);
    for (double &time : times) {
        auto start = clock::now();
        work();
        time = std::chrono::duration<double, std::milli>(clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

static void require(bool holds)
{
    if (!holds)
        throw std::runtime_error("wrong result");
}

/* Small whole numbers, so that sums are exact in any order. */
static auto floats(queue &q, size_t count, int period)
{
    auto release = [&q](float *values) { free(values, q); };
    std::unique_ptr<float[], decltype(release)> values(malloc_shared<float>(count, q), release);
    for (size_t i = 0; i < count; i++)
        values[i] = i % period;
    return values;
}

constexpr size_t STREAM = 1 << 24;

static double triad(queue &q)
{
    auto a = floats(q, STREAM, 1), b = floats(q, STREAM, 7), c = floats(q, STREAM, 5);
    double ms = median_ms([&, a = a.get(), b = b.get(), c = c.get()] {
        q.parallel_for(range(STREAM), [=](id<1> i) { a[i] = b[i] + 3 * c[i]; }).wait();
    });
    for (size_t i = 0; i < STREAM; i++)
        require(a[i] == b[i] + 3 * c[i]);
    return ms;
}

static double dot_product(queue &q)
{
    auto a = floats(q, STREAM, 2), b = floats(q, STREAM, 3), sum = floats(q, 1, 1);
    double ms = median_ms([&, a = a.get(), b = b.get()] {
        sum[0] = 0;
        q.parallel_for(range(STREAM), reduction(sum.get(), plus<>()), [=](id<1> i, auto &total) {
             total += a[i] * b[i];
         }).wait();
    });
    size_t expected = 0;
    for (size_t i = 0; i < STREAM; i++)
        expected += i % 2 * (i % 3);
    require(sum[0] == expected);
    return ms;
}

static double matrix_product(queue &q)
{
    constexpr int TILE = 16;
    const int n = 512;
    auto a = floats(q, n * n, 7), b = floats(q, n * n, 5), c = floats(q, n * n, 1);
    double ms = median_ms([&, a = a.get(), b = b.get(), c = c.get()] {
        q.submit([&](handler &h) {
             local_accessor<float, 2> left(range(TILE, TILE), h), right(range(TILE, TILE), h);
             h.parallel_for(nd_range<2>(range(n, n), range(TILE, TILE)), [=](nd_item<2> item) {
                 int row = item.get_global_id(0), column = item.get_global_id(1);
                 int y = item.get_local_id(0), x = item.get_local_id(1);
                 float sum = 0;
                 for (int start = 0; start < n; start += TILE) {
                     left[y][x] = a[row * n + start + x];
                     right[y][x] = b[(start + y) * n + column];
                     group_barrier(item.get_group());
                     for (int k = 0; k < TILE; k++)
                         sum += left[y][k] * right[k][x];
                     group_barrier(item.get_group());
                 }
                 c[row * n + column] = sum;
             });
         }).wait();
    });
    for (int i = 0; i < n * n; i += 97) {
        float expected = 0;
        for (int k = 0; k < n; k++)
            expected += a[i / n * n + k] * b[k * n + i % n];
        require(c[i] == expected);
    }
    return ms;
}

static double stencil(queue &q)
{
    constexpr size_t n = 1026;
    auto initial = floats(q, n * n, 11);
    buffer<float, 2> source(initial.get(), range(n, n)), target{range(n, n)};
    double ms = median_ms([&] {
        for (int step = 0; step < 10; step++)
            q.submit([&](handler &h) {
                accessor in(source, h, read_only);
                accessor out(target, h, write_only);
                h.parallel_for(range(n - 2, n - 2), [=](id<2> at) {
                    size_t y = at[0] + 1, x = at[1] + 1;
                    out[y][x] = 0.25f * (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]);
                });
            });
        q.wait();
    });
    host_accessor in(source, read_only), out(target, read_only);
    for (size_t y = 1; y < n - 1; y++)
        for (size_t x = 1; x < n - 1; x++)
            require(out[y][x] == 0.25f * (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]));
    return ms;
}

static event count_up(queue &q, float *counts)
{
    return q.parallel_for(range(256), [=](id<1> i) { counts[i] += 1; });
}

static double small_launches(queue &q)
{
    auto counts = floats(q, 256, 1);
    return median_ms([&] {
        counts[255] = 0;
        for (int i = 0; i < 1000; i++)
            count_up(q, counts.get()).wait();
        require(counts[255] == 1000);
    });
}

static double graph_replay(queue &q)
{
    auto counts = floats(q, 256, 1);
    ext::oneapi::experimental::command_graph graph(q);
    graph.begin_recording(q);
    for (int i = 0; i < 100; i++)
        count_up(q, counts.get());
    graph.end_recording();
    auto executable = graph.finalize();
    return median_ms([&] {
        counts[255] = 0;
        for (int i = 0; i < 10; i++)
            q.ext_oneapi_graph(executable);
        q.wait();
        require(counts[255] == 1000);
    });
}

int main(int argc, char **argv)
{
    const std::pair<std::string, double (*)(queue &)> workloads[] = {
        {"triad", triad},     {"dot", dot_product},         {"matrix", matrix_product},
        {"stencil", stencil}, {"launches", small_launches}, {"graph", graph_replay},
    };
    queue q{property::queue::in_order()};
    std::cout << q.get_device().get_platform().get_info<info::platform::name>() << '\n';
    int status = 0;
    for (const auto &[name, run] : workloads) {
        if (argc > 1 && std::find(argv + 1, argv + argc, name) == argv + argc)
            continue;
        try {
            std::printf("%-9s %9.3f\n", name.c_str(), run(q));
        } catch (const std::exception &fault) {
            std::printf("%-9s failed: %s\n", name.c_str(), fault.what());
            status = 1;
        }
    }
    return status;
}
