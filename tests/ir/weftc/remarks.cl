// Remarks name the line, the cause and the cure.
// RUN: weftc %s --remarks --target avx2 --effort quick 2>&1 | FileCheck %s
// RUN: weftc %s --remarks -g 2>&1 | FileCheck %s --check-prefix=DEBUG
// DEBUG: remark: k: kept scalar: optimisation is off; leave out -cl-opt-disable, and give -O2 with -g

__attribute__((noinline)) float triple(float x)
{
    return 3 * x;
}

kernel void k(global float *out, const global float *in, const global int *index, volatile global int *counts)
{
    // CHECK: remarks.cl:{{.*}} remark: k: vectorised: 8 lanes, 1 across by 1 down: 8 work-items at a time
    size_t i = get_global_id(0);
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} this load is a gather: its address does not rise evenly
    float value = in[index[i]];
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} this call runs for one work-item at a time, since triple is noinline
    value = triple(value);
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} this atomic runs for one work-item at a time
    atomic_inc(counts + index[i]);
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} drop volatile
    counts[i] = 0;
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} printf runs for one work-item at a time
    printf("%f\n", value);
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} this store is a scatter: neighbouring work-items are 36 bytes apart
    out[9 * i] = value;
}

struct block {
    int words[50];
};

kernel void copy(global struct block *to, const global struct block *from)
{
    // CHECK: remarks.cl:[[@LINE+1]]:{{.*}} this load is a gather: neighbouring work-items are 200 bytes apart
    to[get_global_id(0)] = from[get_global_id(0)];
}
