// A region that may spin is run by the runtime, and asks before it runs each work-item. Other regions are not.
// RUN: weftc -cl-std=CL3.0 %s --verify --stop-after take-turns | FileCheck %s

// CHECK-LABEL: define {{.*}} @weft.kernel(
// CHECK: call void @weft.region
// CHECK: call void %{{.*}}(ptr @weft.turn, ptr %
// CHECK: call i32 @weft.claim(
// CHECK: load atomic
// CHECK: call void @weft.yield(
// CHECK-LABEL: define {{.*}} @weft.turn(
// CHECK: call void @weft.region
kernel void relay(global atomic_uint *turn)
{
    while (atomic_load(turn) != get_sub_group_id())
        continue;
    atomic_fetch_add(turn + 1, 1);
}
