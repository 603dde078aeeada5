// RUN: optimise() { weftc -cl-std=CL2.0 %s --target avx2 --verify --assume all --effort full "$@"; }
// RUN: optimise --kernel through_pointer --stop-after simplify-item | FileCheck %s --check-prefix GENERIC
// RUN: optimise --kernel over_array --stop-after optimise-item | FileCheck %s --check-prefix REGISTERS
// RUN: optimise --kernel small_table --stop-after optimise-item | FileCheck %s --check-prefix REGISTERS
// RUN: optimise --kernel row_each --stop-after optimise-item | FileCheck %s --check-prefix ROWS

void set(int *place)
{
    *place = 1;
}

// GENERIC: store i32 1, ptr addrspace(1)
kernel void through_pointer(global int *out)
{
    set(&out[get_global_id(0)]);
}

// REGISTERS-LABEL: define {{.*}} @weft.kernel(
// REGISTERS-NOT: alloca
// REGISTERS-NOT: phi
// REGISTERS: ret void
kernel void over_array(global uint *out)
{
    uint words[48] = {get_global_id(0), 1};
    for (int i = 2; i < 48; i++)
        words[i] = words[i - 1] * 3 ^ words[i - 2];
    out[get_global_id(0)] = words[47];
}

kernel void small_table(global int *out)
{
    int id = get_global_id(0), table[4] = {id, 2 * id, 5, id * id};
    table[id & 3] += 1;
    out[id] = table[out[id] & 3];
}

// ROWS-COUNT-4: load float
kernel void row_each(global const float *in, global float *out, int n)
{
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += in[get_global_id(0) * n + j];
    out[get_global_id(0)] = sum;
}
