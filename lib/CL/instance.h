/* An executable module on one device: its variants and its program-scope variables. */
#pragma once

#include "CL/context.h"

/* Cheap. The instance retains the module; the device must outlive it. */
cl_int weft_instance_create(cl_device_id device, struct weft_module *module, struct weft_instance **instance);

/* Accepts null. No kernel or command may still use it. */
void weft_instance_destroy(struct weft_instance *instance);

/* The block of program-scope variables in the device's memory, or null if there are none. The first call blocks while
 * they get their first values. */
cl_int weft_instance_variables(struct weft_instance *instance, char **variables);
