// A table-driven CRC-32 of one packet for each work-item.
kernel void crc32(global const uchar *packets, int length, global const uint *table, global uint *sums)
{
    local uint cached[256];
    for (int i = get_local_id(0); i < 256; i += get_local_size(0))
        cached[i] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    global const uchar *byte = packets + get_global_id(0) * length;
    uint sum = 0xffffffff;
    for (int left = length; left > 0; left--)
        sum = (sum >> 8) ^ cached[(sum ^ *byte++) & 0xff];
    sums[get_global_id(0)] = ~sum;
}
