// Coulomb potential with a cutoff on a 3-D grid; atoms are staged through local memory.
#define BATCH 128

kernel void potential(global const float4 *atoms, int count, global float *grid, float spacing, float cutoff2)
{
    local float4 batch[BATCH];
    int tid = (get_local_id(2) * 8 + get_local_id(1)) * 8 + get_local_id(0);
    float3 point = spacing * (float3)(get_global_id(0), get_global_id(1), get_global_id(2));
    float energy = 0, inverse_cutoff2 = 1.0f / cutoff2;
    for (int first = 0; first < count; first += BATCH) {
        batch[tid] = atoms[first + tid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < BATCH; i++) {
            float3 d = batch[i].xyz - point;
            float r2 = dot(d, d);
            if (r2 >= cutoff2)
                continue;
            float fade = 1.0f - r2 * inverse_cutoff2;
            energy += batch[i].w * rsqrt(r2) * fade * fade;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    grid[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)] = energy;
}
