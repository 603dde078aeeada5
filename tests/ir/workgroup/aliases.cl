// RUN: weftc %s --verify --assume all --stop-after mark-aliases | FileCheck %s --check-prefix APART
// RUN: weftc %s --verify --stop-after mark-aliases | FileCheck %s --check-prefix TOGETHER
// RUN: weftc %s --verify --stop-after place-locals | FileCheck %s --check-prefix PLACED

// APART: load i32, ptr addrspace(1) {{.*}}!alias.scope [[IN:![0-9]+]],
// APART-NOT: store i32 {{.*}}!alias.scope [[IN]],

// Two buffers may be one, but neither is local memory. The barrier is marked as touching everything.
// TOGETHER: load i32, ptr addrspace(1) {{.*}}!alias.scope [[BUFFERS:![0-9]+]],
// TOGETHER-NOT: ptr addrspace(3) {{.*}}!alias.scope [[BUFFERS]],
// TOGETHER: call void @__weft_barrier() #{{[0-9]+$}}
// TOGETHER: store i32 {{.*}}ptr addrspace(1) {{.*}}!alias.scope [[BUFFERS]],

// PLACED-LABEL: define {{.*}} @weft.kernel(
// PLACED: addrspacecast ptr %3 to ptr addrspace(3)
// PLACED-NOT: @reverse.tile
kernel void reverse(global const int *in, global int *out)
{
    local int tile[64];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}
