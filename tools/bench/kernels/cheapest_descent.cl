// Dynamic programming down a grid, several rows a launch: the valid part of each group narrows as it goes.
kernel void descend(global const int *wall, global const int *src, global int *dst, int columns, int first_row,
                    int rows, local int *above, local int *result)
{
    int size = get_local_size(0), tx = get_local_id(0);
    int start = (size - 2 * rows) * get_group_id(0) - rows, x = start + tx;
    int first_valid = start < 0 ? -start : 0, last_valid = min(size - 1, columns - 1 - start);
    int west = max(tx - 1, first_valid), east = min(tx + 1, last_valid);
    bool is_valid = tx >= first_valid && tx <= last_valid, computed = false;
    if (is_valid)
        above[tx] = src[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < rows; i++) {
        computed = false;
        if (tx > i && tx < size - 1 - i && is_valid) {
            computed = true;
            result[tx] = min(above[west], min(above[tx], above[east])) + wall[(first_row + i) * columns + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == rows - 1)
            break;
        if (computed)
            above[tx] = result[tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (computed)
        dst[x] = result[tx];
}
