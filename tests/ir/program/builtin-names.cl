// A built-in that is used often stays declared. That changes nothing about what its name means.
// RUN: weftc %s -Werror --emit portable | FileCheck %s

// CHECK-LABEL: define internal {{.*}}kern_imp_often(
// CHECK-COUNT-5: call {{.*}} @_Z3maxii(
// CHECK: call {{.*}} @_Z3maxDv2_fS_(
// CHECK: call {{.*}} @_Z3maxjj(
kernel void often(global int *p, global float2 *q)
{
    *p = max(max(max(max(max(p[0], p[1]), p[2]), p[3]), p[4]), p[5]);
    *q = max(q[0], q[1]);
    {
        int max = 3;
        *p += max;
    }
    *p += max(1u, (uint)*p);
}

typedef struct {
    int max;
} Pair;

__attribute__((overloadable)) int max(Pair pair)
{
    return pair.max;
}

// CHECK-LABEL: define internal {{.*}}kern_imp_overloaded(
// CHECK: call {{.*}} @_Z3max4Pair(
kernel void overloaded(global int *p, Pair pair)
{
    *p = max(pair);
}

#define TWICE(x) x x
// CHECK-LABEL: define internal {{.*}}kern_imp_shadowed(
// CHECK-NOT: @_Z4step
kernel void shadowed(global int *p)
{
    TWICE(TWICE(TWICE({
        int step = *p;
        p[step] = step;
    })))
}
