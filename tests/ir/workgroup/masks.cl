// RUN: compile() { weftc %s --verify --assume all --stop-after widen-masks "$@"; }
// RUN: compile --target avx2 | FileCheck %s --check-prefix LANES --implicit-check-not 'phi <8 x i1>'
// RUN: compile --target avx512 | FileCheck %s --check-prefix BITS

// A divergent loop goes round while any lane does.
// LANES: phi <8 x i32>
// LANES: fmul <8 x float>
// LANES: bitcast <8 x i1> %{{.*}} to i8
// BITS: phi <16 x i1>
kernel void escapes(global float *data)
{
    float x = data[get_global_id(0)];
    while (x < 100)
        x = x * x * 3;
    data[get_global_id(0)] = x;
}
