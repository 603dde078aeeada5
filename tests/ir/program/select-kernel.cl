// A kernel's code is made from what it reaches, and nothing else.
// RUN: weftc %s --kernel wanted --stop-after select-kernel | FileCheck %s --implicit-check-not=other

constant int table[2] = {1, 2}, other_table[2] = {3, 4};

int other_helper(int i)
{
    return other_table[i];
}

kernel void other(global int *p)
{
    *p = other_helper(*p);
}

kernel void called(global int *p)
{
    *p = table[*p];
}

// CHECK: @table = internal
// CHECK: define internal {{.*}}kern_imp_called(
// CHECK: define dso_local spir_kernel void @wanted(
kernel void wanted(global int *p)
{
    called(p);
}
