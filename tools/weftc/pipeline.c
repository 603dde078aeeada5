#include "pipeline.h"

#include "llvmopencl/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct weft_stage program_stages[] = {{"program", weft_program_passes}, {}};
static const struct weft_stage *const stage_lists[] = {program_stages, weft_cpu_stages, weft_gpu_stages, nullptr};

int weftc_list_passes(void)
{
    for (const struct weft_stage *const *list = stage_lists; *list; list++) {
        for (const struct weft_stage *stage = *list; stage->name; stage++) {
            printf("%s:", stage->name);
            for (const struct weft_pass *pass = stage->passes; pass->name; pass++)
                printf(" %s", pass->name);
            printf("\n");
        }
    }
    return EXIT_SUCCESS;
}

void weftc_put_ir(struct weft_unit *unit, struct weft_bytes *text)
{
    char *ir = LLVMPrintModuleToString(unit->module);
    weft_bytes_append(text, ir, strlen(ir));
    LLVMDisposeMessage(ir);
}

static bool run_pass(struct weft_unit *unit, const struct weftc_arguments *arguments, const struct weft_pass *pass)
{
    bool succeeded = weft_unit_run_pass(unit, pass);
    if (arguments->prints_after_all) {
        fprintf(stderr, "; *** after %s ***\n", pass->name);
        LLVMDumpModule(unit->module);
    }
    return succeeded;
}

/* A name that is not Weft's is LLVM's. */
static bool run_named(struct weft_unit *unit, const struct weftc_arguments *arguments, const char *name)
{
    for (const struct weft_stage *const *list = stage_lists; *list; list++) {
        for (const struct weft_stage *stage = *list; stage->name; stage++) {
            bool is_whole_stage = strcmp(name, stage->name) == 0;
            for (const struct weft_pass *pass = stage->passes; pass->name; pass++) {
                if (is_whole_stage && !run_pass(unit, arguments, pass))
                    return false;
                if (!is_whole_stage && strcmp(name, pass->name) == 0)
                    return run_pass(unit, arguments, pass);
            }
            if (is_whole_stage)
                return true;
        }
    }
    return weft_unit_run_llvm(unit, name);
}

static bool run_list(struct weft_unit *unit, const struct weftc_arguments *arguments)
{
    bool succeeded = true;
    for (const char *start = arguments->passes, *end = start; succeeded && *start; start = end += *end == ',') {
        for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
            depth += (*end == '(') - (*end == ')');
        char *name = weft_copy_text(start, end - start);
        succeeded = run_named(unit, arguments, name);
        free(name);
    }
    return succeeded;
}

bool weftc_run_pipeline(struct weft_unit *unit, const struct weftc_arguments *arguments)
{
    if (arguments->passes)
        return run_list(unit, arguments);
    const char *last = arguments->stop_after ? arguments->stop_after : "";
    for (const struct weft_stage *stage = weft_stages_of(unit); stage->name; stage++) {
        for (const struct weft_pass *pass = stage->passes; pass->name; pass++) {
            if (!run_pass(unit, arguments, pass))
                return false;
            if (strcmp(last, pass->name) == 0)
                return true;
        }
        if (strcmp(last, stage->name) == 0)
            return true;
    }
    return !*last || weft_unit_error(unit, "--stop-after names '%s', which is not a pass of a kernel", last);
}
