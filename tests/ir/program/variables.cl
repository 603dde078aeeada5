// RUN: weftc -cl-std=CL2.0 %s --verify --emit portable | FileCheck %s
// RUN: weftc -cl-std=CL2.0 %s --emit info | FileCheck %s --check-prefix=INFO

// INFO: variable table: offset 0, size 12
// INFO: variable third: offset 16, size 8
// INFO: variable fixed_pointer: offset 24, size 8
// INFO: variable flag: offset 32, size 1
// INFO-NOT: variable
global char flag;
global int table[3] = {1, 2, 3};
global int *global third = &table[2];
global int *constant fixed_pointer = table;
constant int plain[2] = {7, 8};

// CHECK-NOT: @table
// CHECK: @plain = internal addrspace(2) constant
// CHECK-LABEL: define internal {{.*}}kern_imp_use(
// CHECK: call spir_func ptr addrspace(1) @__weft_program_variables()
kernel void use(global int *out, int i)
{
    *out = *third + (&fixed_pointer)[i][0] + plain[i] + flag;
}

// CHECK-LABEL: define spir_kernel void @__weft_initialize_variables()
// CHECK: call void @llvm.memcpy{{.*}} i64 12
// CHECK: store ptr addrspace(1) %
// CHECK: store ptr addrspace(1) %
// CHECK-NEXT: ret void
