// The source of the stored program binaries, one for each version of the format. A stored binary is never made again.
global int table[4] = {1, 2, 3, 4};

kernel void k(global int *out)
{
    local int shared[2];
    shared[get_local_id(0)] = table[2] * (int)sqrt(*out + 196.5f);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(out, shared[0]);
}
