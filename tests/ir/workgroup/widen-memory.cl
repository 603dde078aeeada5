// RUN: widen() { weftc %s --target avx2 --verify --assume all --effort full --global-size 1024 --stop-after widen "$@"; }
// RUN: widen --kernel reversed | FileCheck %s --check-prefix REVERSED
// RUN: widen --kernel every_other | FileCheck %s --check-prefix STRIDED
// RUN: widen --kernel components | FileCheck %s --check-prefix COMPONENTS
// RUN: widen --kernel clamped | FileCheck %s --check-prefix CLAMPED
// RUN: widen --kernel exchanged | FileCheck %s --check-prefix EXCHANGED
// RUN: widen --kernel leaping | FileCheck %s --check-prefix LEAPING
// RUN: widen --kernel reversed --global-size 16777216 | FileCheck %s --check-prefix STREAMED
// RUN: widen --kernel indirect --target avx512 | FileCheck %s --check-prefix INDIRECT

// REVERSED: load <8 x float>
// REVERSED-NEXT: shufflevector {{.*}} <i32 7, i32 6, i32 5,
// REVERSED-NOT: nontemporal
// STREAMED: !nontemporal
kernel void reversed(global const float *in, global float *out, int n)
{
    int i = get_global_id(0);
    out[i] = in[n - i];
}

// The load ends at the last lane's element: the next may be on an unmapped page.
// STRIDED: load <15 x float>
kernel void every_other(global const float *in, global float *out)
{
    out[get_global_id(0)] = in[2 * get_global_id(0)];
}

// COMPONENTS-COUNT-8: load <4 x float>
// COMPONENTS: fmul <8 x float>
kernel void components(global const float4 *in, global float *out)
{
    float4 v = in[get_global_id(0)];
    out[get_global_id(0)] = v.x * v.y * v.z * v.w;
}

// CLAMPED-LABEL: define {{.*}} @weft.tiles(
// CLAMPED: load <8 x float>
// CLAMPED-LABEL: define {{.*}} @weft.fallback(
// CLAMPED: @llvm.smin.v8i32
kernel void clamped(global const float *in, global float *out, int n)
{
    int i = get_global_id(0);
    out[i] = in[clamp(i - 3, 0, n)];
}

// EXCHANGED: load <8 x float>
// EXCHANGED: @llvm.x86.avx2.permd
kernel void exchanged(global const float *in, global float *out, int gap)
{
    int i = get_global_id(0);
    out[i] = in[i ^ gap];
}

// A grid-stride loop has a copy without a mask.
// LEAPING: @llvm.prefetch
// LEAPING: = load <8 x float>
// LEAPING: @llvm.masked.load
kernel void leaping(global const float *in, global float *out, int n)
{
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
    out[get_global_id(0)] = sum;
}

// INDIRECT: getelementptr i32, ptr addrspace(1) %{{.*}}, <16 x i32>
// INDIRECT: @llvm.masked.gather.v16f32
kernel void indirect(global const float *in, global const int *places, global float *out)
{
    out[get_global_id(0)] = sqrt(in[places[get_global_id(0)]]);
}
