// RUN: weftc %s --target avx2 --effort quick --local-size 64 --assume all -S | FileCheck %s --implicit-check-not vroundss
// CHECK: vroundps
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void round_down(global half *values)
{
    values[get_global_id(0)] = floor(values[get_global_id(0)]);
}
