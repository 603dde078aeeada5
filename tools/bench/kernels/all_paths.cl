// Floyd-Warshall: one launch for each intermediate node.
kernel void relax(global uint *distances, global uint *via, uint n, uint k)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint through = distances[y * n + k] + distances[k * n + x];
    if (through < distances[y * n + x]) {
        distances[y * n + x] = through;
        via[y * n + x] = k;
    }
}
