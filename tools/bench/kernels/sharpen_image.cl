// An unsharp mask and a gamma curve, reading through a sampler.
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void unsharp(read_only image2d_t in, global float4 *out, float amount)
{
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = read_imagef(in, nearest, place), sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += read_imagef(in, nearest, place + (int2)(dx, dy));
    float4 sharp = clamp(centre + amount * (centre - sum / 9.0f), 0.01f, 1.0f);
    out[place.y * get_image_width(in) + place.x] = pow(sharp, (float4)(1.0f / 2.2f));
}
