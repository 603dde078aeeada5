/* Physics on grids and particles. */
#include "workload.h"

static void chip_heat(int n)
{
    float *heat[] = {random_floats(n * n, 320, 345), floats(n * n)}, *power = random_floats(n * n, 0, 20);
    FOR_INDEX (step, 4)
        launch("diffuse", RANGE(n, n), RANGE(16, 16), "bbbifff", heat[step % 2], power, heat[1 - step % 2], n, 0.1,
               0.01, 300.0);
    FOR_INDEX (step, 4) {
        const float *t = heat[step % 2];
        FOR_INDEX (y, n)
            FOR_INDEX (x, n) {
                float here = t[y * n + x], around = t[y * n + inside(x - 1, n)] + t[y * n + inside(x + 1, n)] +
                                                    t[inside(y - 1, n) * n + x] + t[inside(y + 1, n) * n + x];
                heat[1 - step % 2][y * n + x] =
                    here + 0.1f * (around - 4 * here + power[y * n + x]) + 0.01f * (300 - here);
            }
    }
    expect(heat[0], 1e-5);
}

static void wave_fields(int n)
{
    float *ex = random_floats(n * n, -1, 1), *ey = random_floats(n * n, -1, 1), *hz = random_floats(n * n, -1, 1);
    FOR_INDEX (step, 5) {
        launch("electric", RANGE(n, n), RANGE(32, 8), "bbbii", ex, ey, hz, n, step);
        launch("magnetic", RANGE(n, n), RANGE(32, 8), "bbbi", ex, ey, hz, n);
    }
    FOR_INDEX (step, 5) {
        FOR_INDEX (i, n * n) {
            ey[i] = i < n ? (float)step : ey[i] - 0.5f * (hz[i] - hz[i - n]);
            if (i % n)
                ex[i] -= 0.5f * (hz[i] - hz[i - 1]);
        }
        FOR_INDEX (y, n - 1)
            FOR_INDEX (x, n - 1)
                hz[y * n + x] -= 0.7f * (ex[y * n + x + 1] - ex[y * n + x] + ey[(y + 1) * n + x] - ey[y * n + x]);
    }
    restore(ex);
    restore(ey);
    expect(hz, 1e-4);
}

static void lattice_fluid(int n)
{
    static const int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1},
                     back[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    int cells = n * n;
    float *from = random_floats(9 * cells, 0.05f, 0.2f), *to = floats(9 * cells);
    uint8_t *solid = bytes(cells);
    FOR_INDEX (i, cells)
        solid[i] = (i % n / 12 + i / n / 20) % 7 == 0;
    launch("stream_and_collide", RANGE(n, n), RANGE(64, 1), "bbbiif", from, to, solid, n, n, 1.7);
    FOR_INDEX (i, cells) {
        float f[9], density = 0, ux = 0, uy = 0;
        FOR_INDEX (k, 9) {
            density += f[k] = from[k * cells + (i / n - cy[k] + n) % n * n + (i % n - cx[k] + n) % n];
            ux += f[k] * cx[k];
            uy += f[k] * cy[k];
        }
        ux /= density;
        uy /= density;
        FOR_INDEX (k, 9) {
            float along = 3 * (cx[k] * ux + cy[k] * uy), weight = (k == 0 ? 16 : k < 5 ? 4 : 1) / 36.0f;
            float settled = weight * density * (1 + along + along * along / 2 - 1.5f * (ux * ux + uy * uy));
            to[k * cells + i] = solid[i] ? f[back[k]] : f[k] + 1.7f * (settled - f[k]);
        }
    }
    expect(to, 1e-4);
}

static void pair_forces(int n)
{
    enum { NEIGHBOURS = 64 };
    float *position = random_floats(4 * n, 0, 0.3f), *force = floats(4 * n);
    int32_t *neighbours = ints(NEIGHBOURS * n);
    FOR_INDEX (i, n)
        FOR_INDEX (axis, 3)
            position[4 * i + axis] += (float)(i >> 3 * axis & (axis < 2 ? 7 : -1));
    FOR_INDEX (i, NEIGHBOURS * n)
        neighbours[i] = (i % n + 1 + random_below(200)) % n;
    launch("lennard_jones", RANGE(n), RANGE(128), "bbbiif", force, position, neighbours, NEIGHBOURS, n, 16.0);
    FOR_INDEX (i, n)
        FOR_INDEX (k, NEIGHBOURS) {
            const float *a = position + 4 * i, *b = position + 4 * neighbours[k * n + i];
            float square =
                (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
            float sixth = 1 / (square * square * square);
            FOR_INDEX (axis, square < 16 ? 3 : 0)
                force[4 * i + axis] += (a[axis] - b[axis]) * sixth * (1.5f * sixth - 2) / square;
        }
    expect(force, 2e-3);
}

static void charge_grid(int n)
{
    enum { ATOMS = 256 };
    float *atoms = random_floats(4 * ATOMS, 0.01f, 1), *grid = floats(n * n * n), spacing = 1.0f / n;
    launch("potential", RANGE(n, n, n), RANGE(8, 8, 2), "bibff", atoms, ATOMS, grid, spacing, 0.16);
    FOR_INDEX (i, n * n * n) {
        int x = i % n, y = i / n % n, z = i / n / n;
        for (const float *atom = atoms; atom < atoms + 4 * ATOMS; atom += 4) {
            float dx = atom[0] - x * spacing, dy = atom[1] - y * spacing, dz = atom[2] - z * spacing;
            float square = dx * dx + dy * dy + dz * dz, fade = 1 - square / 0.16f;
            if (square < 0.16f)
                grid[i] += atom[3] / sqrtf(square) * fade * fade;
        }
    }
    expect(grid, 1e-4);
}

static void scanner_phases(int n)
{
    enum { SAMPLES = 256 };
    float *samples = random_floats(4 * SAMPLES, -1, 1), *place[3], *re = floats(n), *im = floats(n);
    FOR_INDEX (axis, 3)
        place[axis] = random_floats(n, -2, 2);
    launch("accumulate", RANGE(n), RANGE(256), "bibbbbb", samples, SAMPLES, place[0], place[1], place[2], re, im);
    FOR_INDEX (i, n) {
        for (const float *sample = samples; sample < samples + 4 * SAMPLES; sample += 4) {
            float angle =
                2 * (float)M_PI * (sample[0] * place[0][i] + sample[1] * place[1][i] + sample[2] * place[2][i]);
            re[i] += sample[3] * cosf(angle);
            im[i] += sample[3] * sinf(angle);
        }
    }
    expect(re, 1e-4);
    expect(im, 1e-4);
}

static void mesh_flux(int n)
{
    float *state = random_floats(4 * n, 1, 2), *normals = random_floats(8 * n, -1, 1), *flux = floats(4 * n);
    int32_t *faces = ints(4 * n);
    FOR_INDEX (i, 4 * n)
        faces[i] = random_below(30) ? inside(i % n + random_below(400) - 200, n) : -1;
    FOR_INDEX (i, n)
        state[3 * n + i] += 5;
    launch("euler_flux", RANGE(n), RANGE(192), "bbbbi", state, faces, normals, flux, n);
    FOR_INDEX (i, n)
        FOR_INDEX (face, 4) {
            int other = faces[face * n + i];
            float nx = normals[2 * face * n + i], ny = normals[(2 * face + 1) * n + i];
            FOR_INDEX (side, other < 0 ? 1 : 2) {
                const float *s = state + (side ? other : i);
                float u = s[n] / s[0], v = s[2 * n] / s[0], pressure = 0.4f * (s[3 * n] - s[0] * (u * u + v * v) / 2);
                float through = u * nx + v * ny, speed = hypotf(u, v) + sqrtf(1.4f * pressure / s[0]);
                const float pushes[] = {0, pressure * nx, pressure * ny, pressure * through};
                FOR_INDEX (k, 4)
                    flux[k * n + i] += other < 0 ? (k < 3) * pushes[k]
                                                 : (s[k * n] * through + pushes[k]) / 2 +
                                                       0.1f * speed * (state[k * n + i] - state[k * n + other]);
            }
        }
    expect(flux, 1e-4);
}

static void pair_distances(int n)
{
    enum { BINS = 20 };
    float *points = floats(2 * n), *edges = floats(BINS + 1);
    int32_t *counts = ints(BINS);
    FOR_INDEX (i, 2 * n)
        points[i] = (float)random_below(1024);
    FOR_INDEX (i, BINS + 1)
        edges[i] = i ? floorf(powf(2.1f, (float)i)) : 0;
    launch("count_pairs", RANGE(n), RANGE(128), "bibb", points, n, edges, counts);
    FOR_INDEX (i, n)
        FOR_INDEX (j, i) {
            float dx = points[2 * i] - points[2 * j], dy = points[2 * i + 1] - points[2 * j + 1];
            int bin = BINS - 1;
            while (dx * dx + dy * dy < edges[bin])
                bin--;
            counts[bin]++;
        }
    expect(counts, 0);
}

const struct workload simulation_workloads[] = {
    {"chip_heat", chip_heat, {128, 1024}},
    {"wave_fields", wave_fields, {100, 1000}},
    {"lattice_fluid", lattice_fluid, {64, 768}},
    {"pair_forces", pair_forces, {1024, 32768}},
    {"charge_grid", charge_grid, {16, 48}},
    {"scanner_phases", scanner_phases, {512, 16384}},
    {"mesh_flux", mesh_flux, {5000, 250000}},
    {"pair_distances", pair_distances, {384, 2560}},
    {0},
};
