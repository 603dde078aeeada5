// A full variant's bounds checks leave its accesses unmasked, and without --check there is no trace of them.
// RUN: weftc %s --emit ir --verify --target avx2 --assume all --local-size 64 --global-size 4096 --check bounds \
// RUN:   | FileCheck %s --implicit-check-not=llvm.masked
// RUN: weftc %s --emit ir --target avx2 | FileCheck %s --check-prefix=OFF --implicit-check-not=weft.fault
// CHECK-DAG: load <8 x float>
// CHECK-DAG: store <8 x float>
// CHECK-DAG: call void @weft.fault
// OFF: @weft_variant

kernel void k(global float *out, const global float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i] + in[i + 1];
}
