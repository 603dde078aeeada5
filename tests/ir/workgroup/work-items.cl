// RUN: lower() { weftc -cl-std=CL3.0 %s --target avx2 --verify --assume all --stop-after lower-work-items "$@"; }
// RUN: lower --kernel alone --local-size 64 | FileCheck %s --check-prefix RANGE
// RUN: lower --kernel grouped --local-size 64 | FileCheck %s --check-prefix GROUP
// RUN: lower --kernel grouped --local-size 2 | FileCheck %s --check-prefix PACKED
// RUN: lower --kernel votes --local-size 5,3 | FileCheck %s --check-prefix FLAT

// RANGE: "weft-id-space"="0" "weft-needs-groups"="0"
kernel void alone(global int *out)
{
    out[get_global_id(0)] = 1;
}

// GROUP: mul nuw nsw i32 %7, 64
// GROUP: "weft-id-space"="1" "weft-needs-groups"="1"
// PACKED: urem i32 %4, 2
// PACKED: "weft-id-space"="0" "weft-needs-groups"="1"
kernel void grouped(global int *out)
{
    out[get_global_id(0)] = get_local_id(0);
}

// FLAT: "weft-id-space"="2"
// FLAT-SAME: "weft-sub-group-size"="8"
kernel void votes(global int *out)
{
    out[get_global_id(0)] = sub_group_reduce_add(out[get_global_id(1)]);
}
