// Atomics scoped to the work-group are plain on the CPU, so the group must not be split between threads.
// RUN: weftc %s -cl-std=CL3.0 --kernel in_group --stop-after estimate-cost | FileCheck %s --check-prefix WHOLE
// RUN: weftc %s -cl-std=CL3.0 --kernel on_device --stop-after estimate-cost | FileCheck %s --check-prefix SPLIT

// WHOLE: "weft-needs-groups"="1"
// SPLIT: "weft-needs-groups"="0"

kernel void in_group(global atomic_int *p)
{
    atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_work_group);
}

kernel void on_device(global atomic_int *p)
{
    atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_device);
}
