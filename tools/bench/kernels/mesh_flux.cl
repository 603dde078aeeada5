// Euler fluxes on an unstructured mesh, with helper functions and a struct.
typedef struct {
    float4 conserved;
    float2 velocity;
    float pressure, wave_speed;
} cell;

void load_cell(global const float *state, int i, int n, cell *c)
{
    c->conserved = (float4)(state[i], state[n + i], state[2 * n + i], state[3 * n + i]);
    c->velocity = c->conserved.yz / c->conserved.x;
    float speed2 = dot(c->velocity, c->velocity);
    c->pressure = 0.4f * (c->conserved.w - 0.5f * c->conserved.x * speed2);
    c->wave_speed = sqrt(speed2) + sqrt(1.4f * c->pressure / c->conserved.x);
}

float4 flux_through(const cell *c, float2 normal)
{
    float through = dot(c->velocity, normal);
    return c->conserved * through + c->pressure * (float4)(0, normal, through);
}

kernel void euler_flux(global const float *state, global const int *faces, global const float *normals,
                       global float *flux, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    cell self, other;
    load_cell(state, i, n, &self);
    float4 total = 0;
    for (int face = 0; face < 4; face++) {
        int j = faces[face * n + i];
        float2 normal = (float2)(normals[2 * face * n + i], normals[(2 * face + 1) * n + i]);
        if (j >= 0) {
            load_cell(state, j, n, &other);
            total += 0.5f * (flux_through(&self, normal) + flux_through(&other, normal));
            total += 0.1f * (self.wave_speed + other.wave_speed) * (self.conserved - other.conserved);
        } else {
            total.yz += self.pressure * normal;
        }
    }
    flux[i] = total.x;
    flux[n + i] = total.y;
    flux[2 * n + i] = total.z;
    flux[3 * n + i] = total.w;
}
