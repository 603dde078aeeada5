/* Edge cases of the exact built-ins. Each fact is checked twice: with arguments that the compiler can see, and with
 * those in H() hidden from it. */
#include "support/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const char preamble[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define H(...) ({ __auto_type v = (__VA_ARGS__); if (hidden) { volatile __auto_type w = v; v = w; } v; })\n"
    "#define SAME(a, ...) all((a) == (__VA_ARGS__))\n"
    "kernel void check(global int *holds) {\n"
    "    float floats[8] = {0, 1, 2, 3, 4, 5, 6, 7};\n"
    "    ushort halves[8] = {0, 0x3c00, 0x4000, 0x4200, 0x4400, 1, 0xfc00, 0};\n"
    "    half *p = (half *)halves;\n"
    "    float4 f4; double2 d2; half2 h2; int4 i4;\n";

static void check_facts(const char *options, const char *const *facts, size_t count)
{
    char *source;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    fputs(preamble, text);
    for (size_t i = 0; i < 2 * count; i++)
        fprintf(text, "    { const bool hidden = %zu; holds[%zu] = (%s); }\n", i % 2, i, facts[i / 2]);
    fputs("}\n", text);
    fclose(text);

    cl_kernel kernel = build_kernel(source, options, "check");
    int *holds = calloc(2 * count, sizeof *holds);
    cl_mem results = make_buffer(CL_MEM_COPY_HOST_PTR, 2 * count * sizeof *holds, holds);
    SET_ARGUMENT(kernel, 0, results);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    read_buffer(results, 2 * count * sizeof *holds, holds);
    unsigned failures = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        if (!holds[i])
            print_error("false with %s arguments: %s\n", i % 2 ? "hidden" : "constant", facts[i / 2]);
        failures += !holds[i];
    }
    RELEASE_MEMORY(results);
    OK(clReleaseKernel(kernel));
    free(holds);
    free(source);
    assert_int_equal(failures, 0);
}

#define CHECK_FACTS_UNDER(options, ...)               \
    static const char *const facts[] = {__VA_ARGS__}; \
    check_facts("-cl-std=CL3.0 " options, facts, COUNT(facts))
#define CHECK_FACTS(...) CHECK_FACTS_UNDER("", __VA_ARGS__)

TEST(integer_functions)
{
    CHECK_FACTS(
        "abs(H(INT_MIN)) == 0x80000000u", "abs(H((char)-128)) == 128", "abs(H(UINT_MAX)) == UINT_MAX",
        "abs_diff(H(LONG_MIN), LONG_MAX) == ULONG_MAX", "add_sat(H((char)100), (char)100) == 127",
        "sub_sat(H((ushort)1), (ushort)2) == 0", "hadd(H(INT_MAX), INT_MAX) == INT_MAX", "hadd(H(-1), 0) == -1",
        "rhadd(H(ULONG_MAX), 0ul) == 1ul << 63", "clz(H((short)0)) == 16", "clz(H((char)-1)) == 0", "ctz(H(0l)) == 64",
        "popcount(H((char)-1)) == 8", "rotate(H((uchar)0x81), (uchar)9) == 3", "rotate(H(1), -1) == INT_MIN",
        "mul_hi(H(ULONG_MAX), ULONG_MAX) == ULONG_MAX - 1", "mul_hi(H(LONG_MIN), 3l) == -2",
        "mul_hi(H((ushort)65535), (ushort)65535) == 65534", "mad_hi(H(1u << 31), 4u, 5u) == 7",
        "mad_sat(H(LONG_MIN), -1l, -1l) == LONG_MAX", "mad_sat(H(LONG_MIN), -1l, -2l) == LONG_MAX - 1",
        "mad_sat(H(LONG_MAX), -2l, 0l) == LONG_MIN", "mad_sat(H(1ul << 32), 1ul << 32, 0ul) == ULONG_MAX",
        "mad_sat(H((uchar)255), (uchar)255, (uchar)255) == 255", "mad24(H(-3), 5, 1) == -14",
        "upsample(H((char)-1), (uchar)2) == -254", "SAME(clamp(H((int4)(-9, 1, 2, 9)), 0, 2), (int4)(0, 1, 2, 2))");
}

TEST(bit_fields_and_dot_products)
{
    CHECK_FACTS("bit_reverse(H((short)1)) == SHRT_MIN", "bitfield_extract_signed(H(0xf0u), 4, 4) == -1",
                "bitfield_extract_unsigned(H(-1), 0, 32) == UINT_MAX",
                "bitfield_extract_unsigned(H(-1), 32, H(0)) == 0", "bitfield_extract_signed(H((char)0x70), 4, 4) == 7",
                "bitfield_insert(H(0xffffl), 0x12l, 4, 4) == 0xff2f", "bitfield_insert(H(1), 2, 0, H(32)) == 2",
                "bitfield_insert(H(1), 2, 0, H(0)) == 1", "dot(H((uchar4)255), (char4)-128) == -130560",
                "dot_acc_sat(H((uchar4)1), (uchar4)1, UINT_MAX) == UINT_MAX",
                "dot_4x8packed_su_int(H(0xffu), 0xffu) == -255");
}

TEST(conversions)
{
    CHECK_FACTS("convert_int_sat(H(NAN)) == 0", "convert_int_sat(H(0x1p31f)) == INT_MAX",
                "convert_int_sat(H(-INFINITY)) == INT_MIN", "convert_uint_sat(H(0x1.fffffep31f)) == 0xffffff00u",
                "convert_ulong_sat(H(0x1p64)) == ULONG_MAX", "convert_uchar_sat_rte(H(254.5f)) == 254",
                "convert_char_sat_rtn(H(-0.1h)) == -1", "convert_long_rtp(H(0x1p-1074)) == 1",
                "convert_uint_sat(H(-1l)) == 0", "convert_char_sat(H(ULONG_MAX)) == 127",
                "convert_long_sat(H(ULONG_MAX)) == LONG_MAX", "convert_float_rtz(H(INT_MAX)) == 0x1.fffffep30f",
                "convert_float_rtp(H(0x1000001)) == 0x1000002", "convert_float_rtn(H(-0x1000001l)) == -0x1000002",
                "convert_double_rtn(H(ULONG_MAX)) == 0x1.fffffffffffffp63", "convert_float_rtz(H(DBL_MAX)) == FLT_MAX",
                "convert_float_rtp(H(DBL_MIN)) == 0x1p-149f", "convert_half(H(1 + 0x1p-11 + 0x1p-40)) == 1 + 0x1p-10f",
                "convert_half_rtn(H(-0x1p-1000)) == -0x1p-24f", "convert_half_rtz(H(ULONG_MAX)) == HALF_MAX",
                "isinf(convert_half_rtp(H(65505)))",
                "SAME(convert_uchar3_sat(H((int3)(-1, 7, 256))), (uchar3)(0, 7, 255))");
}

TEST(relational_and_common_functions)
{
    CHECK_FACTS("isnan(H(NAN)) == 1", "SAME(isnan(H((double2)(NAN, 1))), (long2)(-1, 0))",
                "SAME(signbit(H((half2)(-0.0h, 0))), (short2)(-1, 0))", "!isnormal(H(0x1p-127f))",
                "!islessgreater(H(NAN), 1.0f)", "select(1, 2, H(1)) == 2",
                "SAME(select((float2)1, (float2)2, H((uint2)(1, 1u << 31))), (float2)(1, 2))",
                "bitselect(H(1.0f), -2.0f, -0.0f) == -1", "any(H((char3)(0, 1, -1)))",
                "!all(H((long8)(-1, -1, -1, 1, (long4)-1)))", "clamp(H(NAN), 1.0f, 2.0f) == 1", "sign(H(NAN)) == 0",
                "signbit(sign(H(-0.0)))", "mix(H(1.0f), 3.0f, 0.25f) == 1.5f",
                "SAME(step(1.0f, H((float2)(0.5f, 1))), (float2)(0, 1))", "smoothstep(0.0, 2.0, H(1.0)) == 0.5",
                "nextafter(H(-0.0f), 1.0f) == 0x1p-149f", "nextafter(H(-1.0h), 0.0h) == -0x1.ffcp-1f",
                "isnan(nan(H(0ul)))", "fract(H(-0x1p-60f), floats) == 0x1.fffffep-1f && floats[0] == -1");
}

TEST(exact_results_that_programs_count_on)
{
    CHECK_FACTS("exp(H(0.0f)) == 1", "cos(H(0.0f)) == 1", "sin(H(M_PI_2_F)) == 1", "log2(H(0x1p-140f)) == -140",
                "exp2(H(-149.0f)) == 0x1p-149f", "pow(H(-3.0f), H(2.0f)) == 9", "pow(H(2.0f), H(10.0f)) == 1024",
                "tgamma(H(6.0f)) == 120", "cbrt(H(27.0)) == 3", "tanh(H(50.0f)) == 1", "erf(H(9.0f)) == 1",
                "erf(H(-9.0)) == -1", "rsqrt(H(4.0f)) == 0.5f", "native_exp(H(0.0f)) == 1",
                "native_exp(H(-INFINITY)) == 0", "native_cos(H(0.0f)) == 1", "(int)log10(H(1000.0f)) == 3",
                "(int)log10(H(1000.0)) == 3");
}

/* These are finite, but pass through an infinity or a NaN inside the library. */
TEST(finite_results_survive_relaxed_maths)
{
    CHECK_FACTS_UNDER("-cl-fast-relaxed-math", "pow(H(0.0f), H(0.0f)) == 1", "pow(H(0.0), H(0.0)) == 1",
                      "pow(H(0.0f), H(1.5f)) == 0", "pow(H(0.0), H(1.5)) == 0", "pow(H(-2.0f), H(5.0f)) == -32",
                      "cbrt(H(0.0f)) == 0", "atan(H(0.0f)) == 0", "atan2(H(0.0f), H(0.0f)) == 0",
                      "exp(H(-1000.0f)) == 0", "rootn(H(0.0f), H(5)) == 0", "SAME(normalize(H((float2)0)), (float2)0)",
                      "length(H((float2)(0x3p120f, 0x4p120f))) == 0x5p120f", "asinh(H(FLT_MAX)) < 90",
                      "fabs(log(H(10.0)) - M_LN10) < 1e-15", "fabs(exp(H(1.0)) - M_E) < 2e-15");
}

TEST(geometric_functions)
{
    CHECK_FACTS("length(H((float2)(0x3p120f, 0x4p120f))) == 0x5p120f",
                "length(H((double3)(0x3p-1074, 0, 0x4p-1074))) == 0x5p-1074", "length(H((half2)(3072, 4096))) == 5120",
                "distance(H((float4)1), (float4)2) == 2", "SAME(normalize(H((float3)0)), (float3)0)",
                "SAME(normalize(H((float2)(0, 0x1p-149f))), (float2)(0, 1))",
                "SAME(normalize(H((float2)(-INFINITY, FLT_MAX))), (float2)(-1, 0))",
                "SAME(normalize(H((float2)(0x1p70f, 0x3p-70f))), (float2)(1, 0x3p-140f))",
                "all(isnan(normalize(H((double2)(NAN, INFINITY)))))", "SAME(fast_normalize(H((float2)0)), (float2)0)",
                "SAME(cross(H((float4)(1, 0, 0, 9)), (float4)(0, 1, 0, 9)), (float4)(0, 0, 1, 0))");
}

TEST(vectors_and_memory)
{
    CHECK_FACTS("SAME(vload3(H(1), floats + 1), (float3)(4, 5, 6))",
                "vstore3((float3)9, H(1), floats), floats[2] == 2 && floats[5] == 9 && floats[6] == 6",
                "vload_half(H(5), p) == 0x1p-24f", "SAME(vloada_half3(H(1), p), (float3)(4, 0x1p-24f, -INFINITY))",
                "vstore_half3_rtp(H((double3)0x1p-99), 0, p), halves[2] == 1 && halves[3] == 0x4200",
                "SAME(shuffle((int2)(7, 8), H((uint4)(1, 2, 3, 0))), (int4)(8, 7, 8, 7))",
                "SAME(shuffle2((char4)(0, 1, 2, 3), (char4)(4, 5, 6, 7), H((uchar2)(6, 9))), (char2)(6, 1))",
                "frexp(H((float4)(1, 2, 4, 8)), &i4), SAME(i4, (int4)(1, 2, 3, 4))",
                "modf(H((float4)(1.5f, 2, 3, 4)), &f4), SAME(f4, (float4)(1, 2, 3, 4))",
                "fract(H((double2)(1.5, -2.5)), &d2), SAME(d2, (double2)(1, -3))",
                "fract(H((half2)(1.5h, -2.5h)), &h2), SAME(h2, (half2)(1, -3))",
                "SAME(ldexp(H((double2)(1, 3)), 2), (double2)(4, 12))");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_functions),
        cmocka_unit_test(bit_fields_and_dot_products),
        cmocka_unit_test(conversions),
        cmocka_unit_test(relational_and_common_functions),
        cmocka_unit_test(exact_results_that_programs_count_on),
        cmocka_unit_test(finite_results_survive_relaxed_maths),
        cmocka_unit_test(geometric_functions),
        cmocka_unit_test(vectors_and_memory),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
