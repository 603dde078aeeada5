// Needleman-Wunsch: each group sweeps the anti-diagonals of one tile.
#define TILE 16

kernel void fill_tiles(global int *score, constant int *similarity, global const int *a, global const int *b, int n,
                       int diagonal, int gap)
{
    local int tile[TILE + 1][TILE + 1], match[TILE][TILE];
    int tx = get_local_id(0), pitch = n + 1;
    int column = max(0, diagonal - n / TILE + 1) + get_group_id(0), row = diagonal - column;
    global int *corner = score + row * TILE * pitch + column * TILE;
    for (int y = 0; y < TILE; y++)
        match[y][tx] = similarity[a[row * TILE + y] * 24 + b[column * TILE + tx]];
    if (tx == 0)
        tile[0][0] = corner[0];
    tile[0][tx + 1] = corner[tx + 1];
    tile[tx + 1][0] = corner[(tx + 1) * pitch];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int sweep = 0; sweep < 2 * TILE - 1; sweep++) {
        int y = sweep - tx;
        if (y >= 0 && y < TILE)
            tile[y + 1][tx + 1] = max(tile[y][tx] + match[y][tx], max(tile[y + 1][tx], tile[y][tx + 1]) - gap);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int y = 1; y <= TILE; y++)
        corner[y * pitch + tx + 1] = tile[y][tx + 1];
}
