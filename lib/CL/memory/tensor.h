/* Tensor descriptors. A tensor is an ordinary buffer or sub-buffer whose size follows from one. */
#pragma once

#include <CL/cl_exp_tensor.h>

/* Checks a descriptor and gives the bytes that it takes, with all padding. */
cl_int weft_tensor_size(const cl_tensor_desc_exp *tensor, size_t *size);
