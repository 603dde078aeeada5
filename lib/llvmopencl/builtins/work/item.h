/* A work-item's place in its work-group and sub-group. */
#pragma once

#include "builtins.h"

HELPER uint linear_local_id(void)
{
    uint row = (uint)__weft_local_id(2) * (uint)__weft_local_size(1) + (uint)__weft_local_id(1);
    return row * (uint)__weft_local_size(0) + (uint)__weft_local_id(0);
}

HELPER uint linear_local_size(void)
{
    return (uint)__weft_local_size(0) * (uint)__weft_local_size(1) * (uint)__weft_local_size(2);
}

HELPER uint lane(void)
{
    return linear_local_id() % __weft_sub_group_size();
}

/* The last sub-group of a work-group may be short. */
HELPER uint lane_count(void)
{
    uint left = linear_local_size() - (linear_local_id() - lane());
    return left < __weft_sub_group_size() ? left : __weft_sub_group_size();
}
