// RUN: weftc %s --verify --stop-after simplify-item | FileCheck %s
// CHECK-DAG: mul nuw i64 %{{.*}}, 3528531795
// CHECK-DAG: mul i32 %{{.*}}, -766435501
kernel void halves(global uint *low, global uint *high)
{
    ulong product = (ulong)low[get_global_id(0)] * 0xD2511F53u;
    low[get_global_id(0)] = product;
    high[get_global_id(0)] = product >> 32;
}
