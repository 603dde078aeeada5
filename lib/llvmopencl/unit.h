/* One module on its way through the compiler, and the passes that work on it. */
#pragma once

#include "common/cpu_target.h"
#include "common/reflection.h"
#include "common/variant.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* Address spaces, numbered as Clang does for spir64. CPU code keeps them to the end. */
enum weft_address_space {
    WEFT_SPACE_PRIVATE,
    WEFT_SPACE_GLOBAL,
    WEFT_SPACE_CONSTANT,
    WEFT_SPACE_LOCAL,
    WEFT_SPACE_GENERIC,
};

struct weft_unit {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    bool for_gpu;
    struct weft_cpu_traits cpu;            /* For a GPU, only the sub-group size and has_fma. */
    const struct weft_kernel_info *kernel; /* The kernel being compiled: the module's function of this name. */
    struct weft_variant_spec spec;
    struct weft_bytes log; /* Errors, warnings and remarks. */
    bool has_failed;       /* An error was logged, by Weft or by LLVM. */
    bool wants_remarks;
    bool wants_timing; /* The log gets the time that each pass took. */
    bool verifies;     /* The IR is verified after each pass. */
};

/* Returns false, after weft_unit_error(), if the unit cannot be compiled. */
struct weft_pass {
    const char *name;
    bool (*run)(struct weft_unit *unit);
};

/* Adds a line to the build log and returns false. */
[[gnu::format(printf, 2, 3)]] bool weft_unit_error(struct weft_unit *unit, const char *format, ...);

/* Tells a kernel's author what became of the source line of `instruction`, which may be null. Free unless asked for. */
[[gnu::format(printf, 3, 4)]] void weft_unit_remark(struct weft_unit *unit, LLVMValueRef instruction,
                                                    const char *format, ...);

/* Runs a pipeline in the syntax of LLVM's opt on the module. */
bool weft_unit_run_llvm(struct weft_unit *unit, const char *pipeline);
/* The same for a pipeline of function passes, on one function. */
bool weft_unit_run_llvm_on(struct weft_unit *unit, LLVMValueRef function, const char *pipeline);

/* Runs a table of passes, which a null name ends, until one fails. */
bool weft_unit_run_passes(struct weft_unit *unit, const struct weft_pass *passes);
bool weft_unit_run_pass(struct weft_unit *unit, const struct weft_pass *pass);
bool weft_unit_verify(struct weft_unit *unit, const char *after);

/* Logs the time since `start`, a result of weft_unit_clock(), if timing is asked for. */
double weft_unit_clock(void);
void weft_unit_log_time(struct weft_unit *unit, const char *step, double start);

/* Gives a zeroed unit its context. The unit must not move until it is destroyed. */
void weft_unit_create(struct weft_unit *unit);
void weft_unit_destroy(struct weft_unit *unit);

/* Ends the compiler process, with a message that reaches the build log. */
[[gnu::format(printf, 1, 2), noreturn]] void weft_give_up(const char *format, ...);

/* Zeroed memory, for free(). These give up in place of returning null. */
void *weft_allocate(size_t count, size_t size);
char *weft_copy_text(const char *text, size_t length);
