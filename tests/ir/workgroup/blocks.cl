// RUN: compile() { weftc %s --target avx2 --verify --assume all --local-size 16,16 --global-size 512,512 "$@"; }
// RUN: compile --kernel turn -S | grep vunpck
// RUN: compile --kernel turn -S | not grep -E 'vextractps|vpextrd'
// RUN: compile --kernel many_sums --stop-after sort-chains | grep 'asm sideeffect'
// RUN: compile --kernel turn --stop-after sort-chains | not grep 'asm sideeffect'

kernel void turn(global const float *in, global float *out)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * 520 + y] = in[y * 512 + x];
}

kernel void many_sums(global const float *in, global const float *weights, global float *out)
{
    int x = get_global_id(0);
    float sums[24] = {};
    for (int k = 0; k < 8; k++)
        for (int i = 0; i < 24; i++)
            sums[i] += in[k * 512 + x] * weights[k * 24 + i];
    for (int i = 0; i < 24; i++)
        out[i * 512 + x] = sums[i];
}
