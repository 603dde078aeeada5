/* Runs trials on the first OpenCL device. Each run has a process of its own, so that it can pin the compiler's effort
 * and so that a crash or a hang is one more verdict. */
#pragma once

#include "generate.h"
#include "trial.h"

enum verdict { PASSED, SKIPPED, WRONG_RESULT, VARIANTS_DIFFER, BUILD_FAILED, CALL_FAILED, CRASHED, TIMED_OUT };

struct outcome {
    enum verdict verdict;
    uint64_t inexact_digest; /* Of the results that the reference cannot give. */
    char detail[2000];
};

void probe_device(struct generator_options *options);
/* `effort` is a value of WEFT_EFFORT, or "default". */
struct outcome run_trial(const struct trial *trial, const char *effort, unsigned seconds);
/* In this process, for a debugger. */
[[noreturn]] void debug_trial(const struct trial *trial, const char *effort);
