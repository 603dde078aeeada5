// Substring search: byte comparisons with an early exit, and a rare global atomic.
kernel void count_matches(global const uchar *text, int length, constant uchar *pattern, int pattern_length,
                          global int *matches)
{
    int start = get_global_id(0);
    if (start + pattern_length > length)
        return;
    for (int i = 0; i < pattern_length; i++)
        if (text[start + i] != pattern[i])
            return;
    atomic_inc(matches);
}
