// Only a kernel that is sure to end gets a bound on its cost.
// RUN: weftc %s --kernel straight --stop-after estimate-cost | FileCheck %s --check-prefix BOUNDED
// RUN: weftc %s --kernel waits --stop-after estimate-cost | FileCheck %s --check-prefix UNBOUNDED
// RUN: weftc %s --kernel prints --stop-after estimate-cost | FileCheck %s --check-prefix UNBOUNDED

// BOUNDED: "weft-cost"="{{[1-9][0-9]?}}"
// UNBOUNDED: "weft-cost"="0"

kernel void straight(global int *p)
{
    if (p[get_global_id(0)] > 3)
        p[get_global_id(0)]++;
}

kernel void waits(global volatile int *p)
{
    while (!*p) {
    }
}

kernel void prints(int n)
{
    printf("%d", n);
}
