/* OpenCL C's arithmetic on one component. An integer is held extended to 64 bits, a real as its own bits. */
#pragma once

#include "tree.h"

uint64_t normalise(enum scalar scalar, uint64_t bits);
uint64_t from_integer(enum scalar scalar, int64_t number);
uint64_t from_real(enum scalar scalar, double number);
double to_real(enum scalar scalar, uint64_t bits);
bool is_nan(enum scalar scalar, uint64_t bits);
uint64_t lowest(enum scalar scalar);
uint64_t highest(enum scalar scalar);

uint64_t read_component(enum scalar scalar, const uint8_t *bytes, size_t index);
void write_component(enum scalar scalar, uint8_t *bytes, size_t index, uint64_t bits);

/* These fail where the language leaves the result undefined or lets it vary. `type` is that of the operands. */
bool compute(enum operation op, struct type type, bool wraps, const uint64_t operands[3], uint64_t *result);
bool compute_conversion(enum scalar to, enum scalar from, bool saturate, uint64_t operand, uint64_t *result);
/* For the operations that atomics and collectives use, none of which can fail. */
uint64_t combine(enum operation op, enum scalar scalar, uint64_t a, uint64_t b);
