/* oneAPI graphs, which DPC++ records into command buffers. */
#include "harness.h"

using graph = experimental::command_graph<>;
using updatable = experimental::property::graph::updatable;
using depends_on = experimental::property::node::depends_on;

static auto affine(int *values, int scale, int offset)
{
    return [=](handler &h) { h.parallel_for(range(N), [=](id<1> i) { values[i] = values[i] * scale + offset; }); };
}

static void replay_chain(queue &q)
{
    int *values = shared<int>(q), *copy = shared<int>(q);
    graph recording(q);
    recording.begin_recording(q);
    event last = q.submit(affine(values, 2, 1));
    last = q.memcpy(copy, values, N * sizeof(int), last);
    q.fill(copy, -1, 8, last);
    recording.end_recording();
    auto executable = recording.finalize();
    CHECK(values[0] == 0);
    for (int i = 0; i < 10; i++)
        q.ext_oneapi_graph(executable);
    q.wait();
    CHECK_EACH(N, values[i] == 1023 && copy[i] == (i < 8 ? -1 : 1023));
}

CASE(graph_on_default_queue)
{
    CHECK(q.get_device().has(aspect::ext_oneapi_limited_graph));
    replay_chain(q);
}

CASE(graph_on_in_order_queue)
{
    queue in_order(q.get_context(), q.get_device(), property::queue::in_order());
    replay_chain(in_order);
}

CASE(graph_diamond)
{
    int *left = shared<int>(q), *right = shared<int>(q), *sums = shared<int>(q);
    graph diamond(q);
    auto top = diamond.add([=](handler &h) { h.parallel_for(range(N), [=](id<1> i) { left[i] = right[i] = i[0]; }); });
    auto doubled = diamond.add(affine(left, 2, 0), {depends_on(top)});
    auto raised = diamond.add(affine(right, 1, 5), {depends_on(top)});
    diamond.add([=](handler &h) { h.parallel_for(range(N), [=](id<1> i) { sums[i] += left[i] + right[i]; }); },
                {depends_on(doubled, raised)});
    auto executable = diamond.finalize();
    for (int i = 0; i < 2; i++)
        q.ext_oneapi_graph(executable).wait();
    CHECK_EACH(N, sums[i] == 2 * (3 * i + 5));
}

CASE(graph_with_buffers)
{
    buffer<int> data{range(N)};
    q.submit([&](handler &h) { h.fill(accessor(data, h, write_only, no_init), 0); }).wait();
    {
        graph recording(q, {experimental::property::graph::assume_buffer_outlives_graph()});
        recording.begin_recording(q);
        add_one(q, data);
        add_one(q, data);
        recording.end_recording();
        auto executable = recording.finalize();
        for (int i = 0; i < 3; i++)
            q.ext_oneapi_graph(executable).wait();
    }
    CHECK(host_accessor(data)[N - 1] == 6);
}

CASE(graph_with_host_task)
{
    int *values = shared<int>(q);
    graph mixed(q);
    auto first = mixed.add(affine(values, 1, 1));
    auto on_host = mixed.add([=](handler &h) { h.host_task([=] { values[0] *= 10; }); }, {depends_on(first)});
    mixed.add(affine(values, 2, 0), {depends_on(on_host)});
    auto executable = mixed.finalize();
    q.ext_oneapi_graph(executable).wait();
    CHECK(values[0] == 20 && values[1] == 2);
}

CASE(graph_of_nodes_in_a_line)
{
    int *values = shared<int>(q);
    graph line(q);
    auto last = line.add([=](handler &h) { h.memset(values, 0, N * sizeof(int)); });
    for (int i = 1; i <= 20; i++)
        last = line.add(affine(values, 1, i), {depends_on(last)});
    auto executable = line.finalize();
    q.ext_oneapi_graph(executable, q.ext_oneapi_graph(executable)).wait();
    CHECK_EACH(N, values[i] == 210);
}

CASE(graph_in_a_graph)
{
    int *values = shared<int>(q);
    graph inner(q), outer(q);
    inner.add(affine(values, 3, 0), {depends_on(inner.add(affine(values, 1, 1)))});
    auto part = inner.finalize();
    auto first = outer.add([&](handler &h) { h.ext_oneapi_graph(part); });
    outer.add(affine(values, 1, -1), {depends_on(first)});
    auto whole = outer.finalize();
    q.ext_oneapi_graph(whole).wait();
    q.ext_oneapi_graph(part).wait();
    CHECK_EACH(N, values[i] == 9);
}

/* The cases from here on need libweft-graph-update.so preloaded. */
CASE(graph_update_aspect)
{
    CHECK(q.get_device().has(aspect::ext_oneapi_graph));
}

CASE(graph_update_whole)
{
    int *first = shared<int>(q), *second = shared<int>(q);
    graph original(q), changed(q);
    original.add(affine(first, 1, 3));
    changed.add(affine(second, 1, 7));
    auto executable = original.finalize(updatable());
    q.ext_oneapi_graph(executable);
    executable.update(changed);
    q.ext_oneapi_graph(executable);
    q.wait();
    CHECK_EACH(N, first[i] == 3 && second[i] == 7);
}

CASE(graph_update_parameter_and_range)
{
    int *first = shared<int>(q), *second = shared<int>(q);
    graph changing(q);
#pragma clang diagnostic ignored "-Wdeprecated-declarations" // Its replacement is still a preview.
    experimental::dynamic_parameter target(changing, first);
    auto node = changing.add([&](handler &h) {
        h.set_arg(0, target);
        h.parallel_for(nd_range<1>(N, 32), [=](nd_item<1> item) { first[item.get_global_id(0)] += 1; });
    });
    auto executable = changing.finalize(updatable());
    q.ext_oneapi_graph(executable).wait();
    target.update(second);
    node.update_nd_range(nd_range<1>(N / 2, 16));
    executable.update(node);
    q.ext_oneapi_graph(executable).wait();
    CHECK_EACH(N, first[i] == 1 && second[i] == (i < N / 2));
}

CASE(graph_update_to_another_kernel_is_refused)
{
    int *values = shared<int>(q);
    graph changing(q);
    auto negate = [=](handler &h) { h.parallel_for(range(N), [=](id<1> i) { values[i] = -values[i]; }); };
    experimental::dynamic_command_group choices(changing, {affine(values, 1, 3), negate});
    auto node = changing.add(choices);
    auto executable = changing.finalize(updatable());
    q.ext_oneapi_graph(executable).wait();
    choices.set_active_index(1);
    bool is_refused = false;
    try {
        executable.update(node);
    } catch (const exception &) {
        is_refused = true;
    }
    CHECK(is_refused && values[0] == 3);
}
