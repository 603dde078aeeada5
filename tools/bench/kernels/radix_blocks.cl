// The block phase of a radix sort: four keys a work-item, split one bit at a time by a local scan.
#define GROUP 128

uint exclusive_scan(uint value, local uint *room, uint *total)
{
    int i = get_local_id(0);
    room[i] = 0;
    i += GROUP;
    room[i] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < GROUP; step *= 2) {
        uint left = room[i - step];
        barrier(CLK_LOCAL_MEM_FENCE);
        room[i] += left;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = room[2 * GROUP - 1];
    return room[i - 1];
}

kernel void sort_block(global uint4 *keys, int bits)
{
    local uint room[2 * GROUP], moved[4 * GROUP];
    uint tid = get_local_id(0);
    uint4 key = keys[get_global_id(0)];
    for (int bit = 0; bit < bits; bit++) {
        uint4 zero = ~key >> bit & 1;
        uint zeros, before = exclusive_scan(zero.x + zero.y + zero.z + zero.w, room, &zeros);
        uint4 rank = before + (uint4)(0, zero.x, zero.x + zero.y, zero.x + zero.y + zero.z);
        uint4 place = select(zeros + 4 * tid + (uint4)(0, 1, 2, 3) - rank, rank, zero != 0);
        moved[place.x] = key.x;
        moved[place.y] = key.y;
        moved[place.z] = key.z;
        moved[place.w] = key.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = vload4(tid, moved);
    }
    keys[get_global_id(0)] = key;
}
