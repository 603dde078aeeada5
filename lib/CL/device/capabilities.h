/* What the platform and its devices say of themselves alike. */
#pragma once

#include "CL/reply.h"
#include "common/extensions.h"

#define WEFT_NUMERIC_VERSION CL_MAKE_VERSION(3, WEFT_OPENCL_VERSION / 10 % 10, 0)
#define WEFT_OPENCL_VERSION_TEXT "OpenCL 3.1 Weft " WEFT_VERSION

enum { WEFT_TIMER_RESOLUTION_NS = 1 };

/* The rows of the extension table that have all of the flags `wanted` and none of `unwanted`. */
cl_int weft_reply_extension_names(const struct weft_reply *out, unsigned wanted, unsigned unwanted);
cl_int weft_reply_extension_versions(const struct weft_reply *out, unsigned wanted, unsigned unwanted);

/* For the queries about intermediate languages, and those of cl_khr_spirv_queries. */
cl_int weft_reply_spirv(const struct weft_reply *out, unsigned family, cl_device_info name);
