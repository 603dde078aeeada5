// Long blocks are cut up, and a first launch does not wait for the best register allocator.
// RUN: weftc %s --effort quick --remarks --passes bound-code-generation -o %t/quick.ll 2>&1 | FileCheck %s
// RUN: awk '/^[^ ]/ { run = 0 } /^ / && ++run > 1100 { exit 1 }' %t/quick.ll
// CHECK: gets the simplest code generator

#define TEN(x) x x x x x x x x x x

kernel void mix_bits(global uint *p)
{
    uint a = p[get_global_id(0)], b = ~a;
    TEN(TEN(
        TEN(a += b >> 3; b ^= a << 5; a -= b >> 7; b ^= a << 2; a += b >> 1; b ^= a << 9; a -= b >> 4; b ^= a << 6;)))
    p[get_global_id(0)] = a + b;
}
