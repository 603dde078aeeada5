// One binary search for each work-item.
kernel void lower_bound(global const int *table, int n, global const int *queries, global int *places)
{
    size_t i = get_global_id(0);
    int wanted = queries[i], low = 0, high = n;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (table[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    places[i] = low;
}
