// RUN: compile() { weftc %s --target avx2 --verify --assume all --local-size 64 --global-size 6400 "$@"; }
// RUN: compile --kernel guarded --stop-after optimise-item | FileCheck %s --check-prefix CLIPPED
// RUN: compile --kernel busy_beyond --stop-after clip-range | grep '"weft-range-0"="6400"'
// RUN: compile --kernel flat --stop-after optimise-item | FileCheck %s --check-prefix RESHAPED
// RUN: compile --kernel flat --effort quick --stop-after reshape-range | not grep weft-range
// RUN: compile --kernel tree --stop-after widen | FileCheck %s --check-prefix BOUNDED
// RUN: compile --kernel task --local-size 1 --global-size 1 -S | grep 'vaddps.*ymm'
// RUN: compile --kernel spelled --stop-after optimise-item | FileCheck %s --check-prefix RESHAPED

// CLIPPED-NOT: icmp
// CLIPPED: "weft-range-0"="6000"
kernel void guarded(global int *out)
{
    int id = get_global_id(0);
    if (id < 6000)
        out[id] = 1;
}

kernel void busy_beyond(global int *out)
{
    int id = get_global_id(0);
    if (id < 6000)
        out[id] = 1;
    if (id == 6300)
        out[id] = 2;
}

// RESHAPED-NOT: {{[us](div|rem)}}
// RESHAPED: "weft-range-0"="20" "weft-range-1"="10" "weft-range-2"="32"
static void turn(global int *out, int id)
{
    out[id] = out[6400 + id % 20] + out[7000 + id / 20 % 10] + out[8000 + id / 200];
}

kernel void flat(global int *out)
{
    turn(out, get_global_id(0));
}

kernel void spelled(global int *out)
{
    turn(out, get_group_id(0) * get_local_size(0) + get_local_id(0));
}

// BOUNDED: @llvm.umin.i64({{.*}}, i64 64)
kernel void tree(global int *out, local int *sums, int first)
{
    int id = get_local_id(0);
    sums[id] = out[id];
    for (int step = first; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            sums[id] += sums[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = sums[0];
}

kernel void task(global const float *in, global float *out, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = in[i] + 1;
}
