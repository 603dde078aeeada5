/* Mapping: the application gets the host's copy of a storage, brought up to date. */
#pragma once

#include "CL/mem.h"

/* Gives the application's intent as access modes. */
cl_int weft_read_map_flags(cl_map_flags flags, unsigned *mode);

cl_uint weft_map_count(cl_mem mem);

/* Forgets what a dying object still has mapped. */
void weft_drop_mappings(cl_mem mem);
