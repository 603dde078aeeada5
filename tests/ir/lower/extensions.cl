// Built-ins that Clang does not declare are found, in every language, and leave nothing in the log.
// RUN: weftc -cl-std=CL1.2 -Werror %s --emit portable 2>%t/log | FileCheck %s
// RUN: test ! -s %t/log
// RUN: weftc -cl-std=CLC++ -Werror %s --emit portable | FileCheck %s
// RUN: not weftc -DMISTAKE %s 2>&1 | FileCheck %s --check-prefix=MISTAKE

// CHECK-DAG: call {{.*}} @_Z23intel_sub_group_shuffleDv4_fj(
// CHECK-DAG: call {{.*}} @_Z21work_group_reduce_mulf(
// MISTAKE-NOT: error:
// MISTAKE: error: use of undeclared identifier 'mistake'
// MISTAKE-NOT: error:
kernel void both(global float4 *data)
{
    data[0] = intel_sub_group_shuffle(data[1], 1u) * work_group_reduce_mul(data[2].x);
#ifdef MISTAKE
    mistake();
#endif
}
