// Block matching by sums of absolute differences: a group tries every shift of one block.
#define BLOCK 8
#define REACH 16

kernel void best_match(global const uchar *frame, global const uchar *previous, global int *best, int width)
{
    int dx = get_local_id(0), dy = get_local_id(1), left = get_group_id(0) * BLOCK, top = get_group_id(1) * BLOCK;
    global const uchar *a = frame + top * width + left;
    global const uchar *b = previous + (top + dy) * (width + REACH) + left + dx;
    ushort sum = 0;
    for (int y = 0; y < BLOCK; y++, a += width, b += width + REACH)
        for (int x = 0; x < BLOCK; x++)
            sum += abs_diff(a[x], b[x]);
    atomic_min(&best[get_group_id(1) * get_num_groups(0) + get_group_id(0)], sum << 8 | (dy * REACH + dx));
}
