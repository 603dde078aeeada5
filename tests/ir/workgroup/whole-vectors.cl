// RUN: weftc %s --verify --assume all --target avx2 --remarks -DT=uint8 2>&1 | FileCheck %s --check-prefix WHOLE
// RUN: weftc %s --verify --assume all --target avx2 --remarks -DT=uint4 2>&1 | FileCheck %s --check-prefix SPLIT

// WHOLE: its own vectors fill the registers
// SPLIT: vectorised: 8 lanes
#define FOUR(x) x x x x

kernel void rounds(global T *data)
{
    T a = data[get_global_id(0)], b = 1;
    FOUR(FOUR(FOUR(FOUR(a += b * b; b ^= a; a -= b >> 3; b += a;))))
    data[get_global_id(0)] = b;
}
