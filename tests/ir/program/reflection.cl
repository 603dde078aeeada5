// RUN: weftc -cl-std=CL2.0 %s --emit info | FileCheck %s --match-full-lines

typedef struct {
    char tag;
    double4 wide;
} Aligned;
typedef sampler_t Sampler;

// CHECK: kernel layout reqd_work_group_size(8,4,1) vec_type_hint(uint4)
// CHECK-NEXT: char a: value, offset 0, size 1
// CHECK-NEXT: short b: value, offset 4, size 2
// CHECK-NEXT: float3 c: value, offset 16, size 16
// CHECK-NEXT: Aligned d: value, offset 32, size 64
// CHECK-NEXT: int* e: local, offset 96, size 8, may be written
// CHECK-NEXT: int* f: constant, offset 104, size 8
// CHECK-NEXT: Sampler g: sampler, offset 112, size 8
// CHECK-NEXT: int h: pipe, offset 120, size 8, may be written
// CHECK-NEXT: image2d_t i: image, offset 128, size {{[0-9]+}}, may be written
__attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(uint4))) kernel void
layout(char a, short b, float3 c, Aligned d, local int *e, constant int *f, Sampler g, read_only pipe int h,
       write_only image2d_t i)
{
}

int read(const int *p)
{
    return p[1];
}

void write(int *p)
{
    *p = 1;
}

// CHECK: kernel writes
// CHECK-NEXT: int* loaded: global, offset 0, size 8
// CHECK-NEXT: int* passed: global, offset 8, size 8
// CHECK-NEXT: int* cast_away: global, offset 16, size 8, may be written
// CHECK-NEXT: int* chosen: global, offset 24, size 8, may be written
// CHECK-NEXT: int* hidden: global, offset 32, size 8, may be written
// CHECK-NEXT: int* counted: global, offset 40, size 8, may be written
// CHECK-NEXT: int* as_number: global, offset 48, size 8, may be written
// CHECK-NEXT: local variables: 40 bytes
// CHECK-NEXT: uses sub-groups
kernel void writes(global int *loaded, global int *passed, const global int *cast_away, global int *chosen,
                   global int *hidden, global int *counted, global int *as_number)
{
    local int shared[10];
    shared[get_sub_group_id()] = vload2(0, loaded + 1).y + read(passed);
    write((global int *)cast_away);
    *(*loaded ? chosen : counted) = 0;
    global int *array[] = {hidden};
    *array[0] = atomic_inc(counted);
    *(global int *)(ulong)as_number = 0;
}
