// Bilinear scaling of RGBA bytes.
kernel void bilinear(global const uchar4 *in, int width, int height, global uchar4 *out, float scale)
{
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    float2 source = convert_float2(place) * scale, blend = source - floor(source);
    int2 low = convert_int2(source), high = min(low + 1, (int2)(width - 1, height - 1));
    float4 top = mix(convert_float4(in[low.y * width + low.x]), convert_float4(in[low.y * width + high.x]), blend.x);
    float4 bottom =
        mix(convert_float4(in[high.y * width + low.x]), convert_float4(in[high.y * width + high.x]), blend.x);
    out[place.y * get_global_size(0) + place.x] = convert_uchar4_sat_rte(mix(top, bottom, blend.y));
}
