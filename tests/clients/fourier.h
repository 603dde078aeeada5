/* fourier.c is the program that checks an FFT library. Each library supplies these. */
#pragma once

#include "measure.h"

/* Plans `batch` forward transforms of `length` interleaved complex floats. */
void plan_transform(size_t length, size_t batch, cl_mem *input, cl_mem *output);
void enqueue_transform(void);
void drop_transform(void);
