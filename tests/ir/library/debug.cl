// RUN: weftc -g --verify --emit ir %s | FileCheck %s
// A vector overload that is made at link time leaves the debug information valid.

// CHECK: @llvm.smax
kernel void larger(global int4 *values)
{
    values[0] = max(values[1], values[2]);
}
