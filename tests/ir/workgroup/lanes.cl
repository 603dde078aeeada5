// RUN: compile() { weftc %s --target avx2 --verify --assume all --local-size 16,16 --effort quick "$@"; }
// RUN: compile --kernel by_column --stop-after orient-lanes | FileCheck %s --check-prefix TURNED
// RUN: compile --kernel by_row --stop-after orient-lanes | not grep 'weft-dimension-0"="1"'
// RUN: compile --kernel last_only --stop-after pin-lone-items | FileCheck %s --check-prefix PINNED
// RUN: compile --kernel by_row --stop-after add-entry | FileCheck %s --check-prefix ENTRY
// RUN: compile --kernel by_row --stop-after optimise-group | FileCheck %s --check-prefix WHOLE

// TURNED: "weft-dimension-0"="1"
kernel void by_column(global int *data, int n)
{
    data[get_global_id(0) * n + get_global_id(1)] += 1;
}

// ENTRY: @weft_variant = constant {{.*}} { ptr @by_row.box, i64 {{[0-9]+}}, i64 0, i64 0, i64 8, i64 1, i64 1,
// WHOLE: define {{.*}} @by_row.box(
// WHOLE-NOT: alloca
// WHOLE-NOT: define
kernel void by_row(global int *data, int n)
{
    data[get_global_id(1) * n + get_global_id(0)] += 1;
}

// PINNED: icmp eq i32 %4, 15
// PINNED: {{(add|or)}} {{.*}}15
kernel void last_only(global int *data)
{
    size_t id = get_global_id(0);
    data[id] = 0;
    if (get_local_id(0) == 15)
        data[id + 4096] = 1;
}
