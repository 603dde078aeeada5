/* How the ICD loader and applications find the entry points. */
#pragma once

#include "CL/object.h"

#define WEFT_EXPORT __attribute__((visibility("default")))

typedef void weft_function(void);

/* The loader's table, which every object points to. */
extern weft_function *weft_dispatch[];

/* Fills the table. Called once, before the platform is handed out. */
void weft_dispatch_init(void);
