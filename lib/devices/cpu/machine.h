/* The CPUs and the memory that this process may use. */
#pragma once

#include "devices/device.h"

/* Reads the affinity mask and the control group's limits. Called before the rest, and quick. */
void weft_machine_init(void);

unsigned weft_machine_units(void);
uint64_t weft_machine_memory(void);
void weft_machine_describe(struct weft_device_details *details);

/* Lets the calling thread run on all of the process's CPUs. */
void weft_machine_unbind(void);
/* Lets this thread run on any CPU but this one, unless there are too few for a thread each. */
void weft_machine_avoid(unsigned cpu);

/* The rest load the topology, which takes milliseconds. Units are numbered in its order. */

/* Binds the calling thread to the unit's CPU, unless there are more CPUs than units to choose from. */
void weft_machine_bind(unsigned unit);

/* As weft_device_ops.affinity_groups, for `count` units from `first` on. `counts` may be null. */
unsigned weft_machine_groups(unsigned first, unsigned count, cl_device_affinity_domain domain, unsigned *counts);
