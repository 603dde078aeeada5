/* What a kernel may contain: ranges, numbers, constants, variables and output. */
#include "harness.h"

#include <cassert>
#include <complex>
#include <unistd.h>

CASE(ranges_of_odd_sizes)
{
    constexpr int prime = 100003; /* DPC++ rounds this up, and loops in the kernel. */
    int *line = shared<int>(q, prime + 1), *cube = shared<int>(q);
    q.parallel_for(range(prime), [=](id<1> i) { line[i] += i[0]; });
    q.parallel_for(range(3, 5, 7), [=](item<3> at) { cube[at.get_linear_id()] = at[0] * 100 + at[1] * 10 + at[2]; });
    q.wait();
    CHECK_EACH(prime + 1, line[i] == i % prime);
    CHECK_EACH(105, cube[i] == i / 35 * 100 + i / 7 % 5 * 10 + i % 7);
}

CASE(halves)
{
    CHECK(q.get_device().has(aspect::fp16));
    half *values = shared<half>(q);
    q.parallel_for(range(N), [=](id<1> i) {
         half2 pair(half(i[0] % 32), half(0.25f));
         values[i] = sycl::sqrt(pair.x() * pair.x()) + sycl::fma(pair.y(), half(2), half(1));
     }).wait();
    CHECK_EACH(N, std::abs(float(values[i]) - (i % 32 + 1.5f)) < 0.04f);
}

static float mixture(float x)
{
    float whole;
    std::complex<float> turned = std::complex<float>(x, 1) * std::complex<float>(0, x) / std::complex<float>(2, 1);
    return std::sin(x) + sycl::exp(x) + std::pow(x, 1.5f) + sycl::atan2(x, 2.0f) + std::modf(3 * x, &whole) + whole +
           std::abs(turned) + sycl::length(float3(x, 1, 2)) + sycl::clamp(x, 0.25f, 0.75f) + std::fmod(x, 0.375f);
}

CASE(maths)
{
    float *values = shared<float>(q);
    int *integers = shared<int>(q);
    q.parallel_for(range(N), [=](id<1> i) {
         int n = i[0];
         values[i] = mixture(n / float(N));
         int4 rounded = float4(n + 0.5f).convert<int, rounding_mode::rtp>();
         integers[i] = sycl::popcount(n) + sycl::clz(n | 1) + sycl::mul_hi(n << 20, 1 << 14) + rounded.w();
     }).wait();
    CHECK_EACH(N, std::abs(values[i] - mixture(i / float(N))) < 5e-3f);
    CHECK_EACH(N, integers[i] == __builtin_popcount(i) + __builtin_clz(i | 1) + 4 * i + i + 1);
}

CASE(unrolled_loops_and_private_arrays)
{
    int *result = shared<int>(q);
    q.parallel_for(range(N), [=](id<1> i) {
         int table[40] = {};
#pragma unroll 4
         for (size_t k = 0; k < i[0] % 40; k++)
             table[k * 7 % 40] = k;
         switch (i[0] % 4) {
         case 0: result[i] = table[7]; break;
         case 1:
         case 2: result[i] = table[14]; break;
         default: result[i] = -1;
         }
     }).wait();
    CHECK_EACH(N, result[i] == (i % 4 == 3 ? -1 : i % 4 == 0 ? i % 40 > 1 : 2 * (i % 40 > 2)));
}

struct weights {
    char bias;
    double scale;
    int taps[3];
};

constexpr specialization_id<int> repeats(3);
constexpr specialization_id<bool> negates(false);
constexpr specialization_id<weights> filter(weights{1, 2, {0, 0, 0}});

CASE(specialization_constants)
{
    double *result = shared<double>(q, 1);
    for (bool is_set : {false, true, false}) {
        q.submit([&](handler &h) {
             if (is_set) {
                 h.set_specialization_constant<repeats>(5);
                 h.set_specialization_constant<negates>(true);
                 h.set_specialization_constant<filter>({4, 0.5, {1, 2, 3}});
             }
             h.single_task([=](kernel_handler constants) {
                 weights w = constants.get_specialization_constant<filter>();
                 double value = (constants.get_specialization_constant<repeats>() + w.bias + w.taps[2]) * w.scale;
                 *result = constants.get_specialization_constant<negates>() ? -value : value;
             });
         }).wait();
        CHECK(*result == (is_set ? -6 : 8));
    }
}

CASE(kernel_bundle_compiled_and_linked)
{
    auto input = get_kernel_bundle<bundle_state::input>(q.get_context(), {get_kernel_id<class bundled>()});
    input.set_specialization_constant<repeats>(11);
    auto executable = link(compile(input));
    int *result = shared<int>(q, 1);
    q.submit([&](handler &h) {
         h.use_kernel_bundle(executable);
         h.single_task<class bundled>(
             [=](kernel_handler constants) { *result = constants.get_specialization_constant<repeats>(); });
     }).wait();
    CHECK(*result == 11);
}

experimental::device_global<int[4]> by_pointer;
static experimental::device_global<long, decltype(experimental::properties(experimental::device_image_scope))> in_image;

CASE(device_global_by_pointer)
{
    int values[4] = {1, 2, 3, 4};
    q.copy(values, by_pointer).wait();
    q.parallel_for(range(4), [=](id<1> i) { by_pointer[i[0]] *= 10; }).wait();
    q.copy(by_pointer, values).wait();
    CHECK_EACH(4, values[i] == 10 * (i + 1));
}

/* The required size gives the kernel an image of its own. DPC++ builds an image with specialisation constants twice,
 * once for the copies and once for the kernel. */
CASE(device_global_in_image)
{
    long value = 40;
    event copied = q.copy(&value, in_image);
    for (int i = 0; i < 2; i++)
        copied = q.parallel_for(nd_range<1>(1, 1), copied,
                                [=](nd_item<1>) [[sycl::reqd_work_group_size(1)]] { in_image.get()++; });
    q.copy(in_image, &value, 1, 0, copied).wait();
    CHECK(value == 42);
}

template <class Work> static std::string output_of(Work work)
{
    FILE *file = tmpfile();
    int original = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    work();
    fflush(stdout);
    dup2(original, STDOUT_FILENO);
    close(original);
    std::string text(4096, 0);
    rewind(file);
    text.resize(fread(text.data(), 1, text.size(), file));
    fclose(file);
    return text;
}

CASE(printing)
{
    std::string text = output_of([&] {
        q.single_task([=] { experimental::printf("%d %.2f %s\n", 7, 1.5f, "text"); }).wait();
        q.submit([&](handler &h) {
             stream out(256, 64, h);
             h.single_task([=] { out << "stream " << 12 << ' ' << int2(3, 4) << sycl::endl; });
         }).wait();
    });
    CHECK(text == "7 1.50 text\nstream 12 3, 4\n");
}

static event require_below(queue &q, int *reached, size_t limit)
{
    return q.parallel_for(range(N), [=](id<1> i) {
        assert(i[0] < limit);
        reached[i] = 1;
    });
}

CASE(assert_that_holds)
{
    int *reached = shared<int>(q);
    require_below(q, reached, N).wait();
    CHECK_EACH(N, reached[i]);
}

CASE(assert_that_fails)
{
    queue doomed(q.get_context(), q.get_device());
    int *reached = shared<int>(q);
    bool is_reported = false;
    std::string text = output_of([&] {
        try {
            require_below(doomed, reached, N - 1).wait();
        } catch (const exception &) {
            is_reported = true;
        }
    });
    CHECK(text.find("global id: [1023,0,0]") != text.npos && text.find("Assertion `i[0] < limit` failed") != text.npos);
    CHECK(is_reported && !reached[N - 1]);
}
