/* Graphs, dynamic programming, sorting and searching. */
#include "workload.h"

#include <stdlib.h>

static void breadth_first(int n)
{
    enum { LEVELS = 10, MOST_EDGES = 12 };
    int32_t *first = ints(n + 1), *edges = random_ints(n * MOST_EDGES, n), *depth = ints(n);
    uint8_t *frontier = bytes(n), *next = bytes(n);
    FOR_INDEX (i, n) {
        first[i + 1] = first[i] + 1 + random_below(MOST_EDGES);
        depth[i] = i ? -1 : 0;
    }
    frontier[0] = 1;
    FOR_INDEX (level, LEVELS) {
        launch("expand", RANGE(n), RANGE(256), "bbbbbi", first, edges, frontier, next, depth, n);
        launch("advance", RANGE(n), RANGE(256), "bbbii", frontier, next, depth, level + 1, n);
    }
    FOR_INDEX (level, LEVELS)
        FOR_INDEX (i, n)
            for (int edge = first[i]; depth[i] == level && edge < first[i + 1]; edge++)
                if (depth[edges[edge]] < 0)
                    depth[edges[edge]] = level + 1;
    restore(frontier);
    expect(depth, 0);
}

static void page_rank(int n)
{
    enum { MOST_LINKS = 16 };
    int32_t *links = ints(MOST_LINKS * n), *counts = random_ints(n, MOST_LINKS + 1);
    float *weights = random_floats(MOST_LINKS * n, 0, 0.2f), *rank[] = {random_floats(n, 0, 1), floats(n)};
    FOR_INDEX (i, MOST_LINKS * n)
        links[i] = (i % n + random_below(4000)) % n;
    FOR_INDEX (step, 2)
        launch("spread", RANGE(n), RANGE(128), "bbbbbi", links, weights, counts, rank[step], rank[1 - step], n);
    FOR_INDEX (step, 2)
        FOR_INDEX (i, n) {
            float sum = 0;
            FOR_INDEX (k, counts[i])
                sum += weights[k * n + i] * rank[step][links[k * n + i]];
            rank[1 - step][i] = 0.15f + 0.85f * sum;
        }
    expect(rank[0], 1e-5);
}

static void all_paths(int n)
{
    int32_t *distance = random_ints(n * n, 1000), *via = ints(n * n);
    FOR_INDEX (k, n)
        launch("relax", RANGE(n, n), RANGE(16, 16), "bbii", distance, via, n, k);
    FOR_INDEX (k, n)
        FOR_INDEX (y, n)
            FOR_INDEX (x, n) {
                if (distance[y * n + k] + distance[k * n + x] < distance[y * n + x]) {
                    distance[y * n + x] = distance[y * n + k] + distance[k * n + x];
                    via[y * n + x] = k;
                }
            }
    expect(distance, 0);
    expect(via, 0);
}

static void cheapest_descent(int n)
{
    enum { ROWS = 64, PER_LAUNCH = 16, GROUP = 256, USEFUL = GROUP - 2 * PER_LAUNCH };
    int32_t *wall = random_ints(ROWS * n, 10), *cost[] = {random_ints(n, 10), ints(n)};
    FOR_INDEX (pass, ROWS / PER_LAUNCH)
        launch("descend", RANGE((n + USEFUL - 1) / USEFUL * GROUP), RANGE(GROUP), "bbbiiill", wall, cost[pass % 2],
               cost[1 - pass % 2], n, pass * PER_LAUNCH, PER_LAUNCH, 4 * GROUP, 4 * GROUP);
    FOR_INDEX (row, ROWS)
        FOR_INDEX (x, n) {
            const int32_t *above = cost[row % 2];
            cost[1 - row % 2][x] =
                wall[row * n + x] + min(above[x], min(above[inside(x - 1, n)], above[inside(x + 1, n)]));
        }
    expect(cost[0], 0);
}

static void align_sequences(int n)
{
    enum { TILE = 16, GAP = 4 };
    int pitch = n + 1, tiles = n / TILE;
    int32_t *score = ints(pitch * pitch), *similarity = random_ints(24 * 24, 13), *a = random_ints(n, 24),
            *b = random_ints(n, 24);
    FOR_INDEX (i, pitch)
        score[i] = score[i * pitch] = -GAP * i;
    FOR_INDEX (i, 24 * 24)
        similarity[i] -= 7;
    FOR_INDEX (diagonal, 2 * tiles - 1)
        launch("fill_tiles", RANGE(TILE * min(diagonal + 1, 2 * tiles - 1 - diagonal)), RANGE(TILE), "bbbbiii", score,
               similarity, a, b, n, diagonal, GAP);
    FOR_INDEX (y, n)
        FOR_INDEX (x, n) {
            int32_t *corner = score + y * pitch + x;
            corner[pitch + 1] = max(*corner + similarity[a[y] * 24 + b[x]], max(corner[1], corner[pitch]) - GAP);
        }
    expect(score, 0);
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void radix_blocks(int n)
{
    enum { BLOCK = 512 };
    int32_t *keys = random_ints(n, 256);
    launch("sort_block", RANGE(n / 4), RANGE(BLOCK / 4), "bi", keys, 8);
    FOR_INDEX (block, n / BLOCK)
        qsort(keys + block * BLOCK, BLOCK, sizeof *keys, compare_ints);
    expect(keys, 0);
}

static void sorted_lookup(int n)
{
    int32_t *table = ints(n), *places = ints(n), *queries = random_ints(n, 3 * n);
    FOR_INDEX (i, n)
        table[i] = 3 * i;
    launch("lower_bound", RANGE(n), ANY_LOCAL, "bibb", table, n, queries, places);
    FOR_INDEX (i, n)
        places[i] = (queries[i] + 2) / 3;
    expect(places, 0);
}

static void text_search(int n)
{
    enum { LENGTH = 6 };
    uint8_t *text = random_bytes(n), *pattern = bytes(LENGTH);
    int32_t *matches = ints(1);
    FOR_INDEX (i, n)
        text[i] = "acgt"[text[i] % 4];
    memcpy(pattern, text + 100, LENGTH);
    launch("count_matches", RANGE(n), RANGE(256), "bibib", text, n, pattern, LENGTH, matches);
    FOR_INDEX (i, n - LENGTH + 1)
        *matches += memcmp(text + i, pattern, LENGTH) == 0;
    expect(matches, 0);
}

static void packet_checksums(int n)
{
    enum { LENGTH = 256 };
    uint8_t *packets = random_bytes(n * LENGTH);
    int32_t *table = ints(256), *sums = ints(n);
    FOR_INDEX (i, 256) {
        uint32_t remainder = i;
        FOR_INDEX (bit, 8)
            remainder = remainder >> 1 ^ (remainder & 1 ? 0xedb88320 : 0);
        table[i] = (int32_t)remainder;
    }
    launch("crc32", RANGE(n), RANGE(64), "bibb", packets, LENGTH, table, sums);
    FOR_INDEX (i, n) {
        uint32_t sum = ~0u;
        FOR_INDEX (k, LENGTH)
            sum = sum >> 8 ^ table[(sum ^ packets[i * LENGTH + k]) & 255];
        sums[i] = (int32_t)~sum;
    }
    expect(sums, 0);
}

const struct workload graph_workloads[] = {
    {"breadth_first", breadth_first, {4096, 300000}},
    {"page_rank", page_rank, {4000, 200000}},
    {"all_paths", all_paths, {64, 320}},
    {"cheapest_descent", cheapest_descent, {2000, 60000}},
    {"align_sequences", align_sequences, {128, 1024}},
    {"radix_blocks", radix_blocks, {8192, 262144}},
    {"sorted_lookup", sorted_lookup, {5000, 300000}},
    {"text_search", text_search, {50000, 4000000}},
    {"packet_checksums", packet_checksums, {256, 16384}},
    {0},
};
