// Molecular dynamics: Lennard-Jones forces over a neighbour list.
kernel void lennard_jones(global float4 *force, global const float4 *position, global const int *neighbours, int count,
                          int atoms, float cutoff2)
{
    uint i = get_global_id(0);
    float4 self = position[i], total = 0;
    for (int k = 0; k < count; k++) {
        float4 other = position[neighbours[k * atoms + i]];
        float dx = self.x - other.x, dy = self.y - other.y, dz = self.z - other.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            float scale = inverse2 * inverse6 * (1.5f * inverse6 - 2.0f);
            total.x += dx * scale;
            total.y += dy * scale;
            total.z += dz * scale;
        }
    }
    force[i] = total;
}
