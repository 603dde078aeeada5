// Breadth-first search by frontier flags: mostly idle work-items and ragged loops.
kernel void expand(global const int *first, global const int *edges, global char *frontier, global char *next,
                   global const int *depth, int n)
{
    int node = get_global_id(0);
    if (node < n && frontier[node]) {
        frontier[node] = 0;
        for (int e = first[node]; e < first[node + 1]; e++) {
            int other = edges[e];
            if (depth[other] < 0)
                next[other] = 1;
        }
    }
}

kernel void advance(global char *frontier, global char *next, global int *depth, int level, int n)
{
    int node = get_global_id(0);
    if (node < n && next[node]) {
        frontier[node] = 1;
        next[node] = 0;
        depth[node] = level;
    }
}
