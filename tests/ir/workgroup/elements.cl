// RUN: compile() { weftc %s --target avx2 --verify --assume all --local-size 64 --global-size 65536 "$@"; }
// RUN: compile --kernel blend --stop-after widen | FileCheck %s --check-prefix BUNDLED
// RUN: compile --kernel blend -S | not grep vunpck
// RUN: compile --kernel smooth --stop-after narrow-integers | FileCheck %s --check-prefix NARROW
// RUN: compile --kernel square --stop-after narrow-integers | not grep 'mul i16'
// RUN: compile --kernel enlarge -S | grep -E 'vperm(d|ps)'
// RUN: compile --kernel count --stop-after use-tallies | FileCheck %s --check-prefix TALLIED
// RUN: compile --kernel count_and_look --stop-after use-tallies | not grep weft.after
// RUN: compile --kernel taps --stop-after mask-products | grep 'select.*float -0.0'

// BUNDLED: fadd <{{16|32}} x float>
kernel void blend(global const float4 *a, global const float4 *b, global float4 *out)
{
    size_t id = get_global_id(0);
    out[id] = a[id] + b[id];
}

// NARROW: @llvm.abs.i16
kernel void smooth(global const uchar *in, global uchar *out)
{
    size_t id = get_global_id(0);
    out[id] = min(abs(3 * in[id] - 2 * in[id + 1] - in[id + 2]), 255u);
}

// 255 * 255 is too large for a signed short.
kernel void square(global const uchar *in, global int *out)
{
    size_t id = get_global_id(0);
    out[id] = in[id] * in[id + 1] + in[id + 2] + in[id + 3];
}

kernel void enlarge(global const float *in, global float *out, float scale)
{
    size_t id = get_global_id(0);
    out[id] = in[(int)(id * scale)];
}

// TALLIED-LABEL: define {{.*}} @weft.after(
// TALLIED: atomicrmw add ptr addrspace(1)
kernel void count(global const uchar *in, global int *bins)
{
    atomic_inc(&bins[in[get_global_id(0)]]);
}

kernel void count_and_look(global uchar *in, global int *bins)
{
    atomic_inc(&bins[in[get_global_id(0)]]);
    in[get_global_id(0)] = bins[0];
}

kernel void taps(global const float *in, global const float *weights, global float2 *out, int count)
{
    size_t id = get_global_id(0);
    float2 sum = 0;
    for (int i = 0; i < count; i++)
        if (in[id + i] > 0)
            sum += in[id + i] * vload2(i, weights);
    out[id] = sum.x * sum.y;
}
