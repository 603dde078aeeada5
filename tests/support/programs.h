/* For tests of building: programs whose kernel `k(global int *out)` gives one number, and files for them to include. */
#pragma once

#include "fixture.h"

#define KERNEL_GIVING(expression) "kernel void k(global int *out) { *out = " expression "; }\n"

cl_program make_program(const char *source);

/* Runs `k` as one work-item, and releases the program. */
int result_of(cl_program program);
int build_and_run(const char *source, const char *options);

/* Asserts that a build gives `code`, and that its log holds `text`. */
void assert_build_fails(const char *source, const char *options, cl_int code, const char *text);
void assert_log_holds(cl_program program, const char *text);

/* A cmocka set-up that moves into a new, empty folder, and the tear-down that removes it. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

void write_text_file(const char *path, const char *text);
