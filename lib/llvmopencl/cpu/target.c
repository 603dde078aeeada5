#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/cpu/cpu.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static LLVMCodeGenOptLevel choose_level(const struct weft_unit *unit)
{
    if (unit->kernel && unit->kernel->flags & WEFT_BUILD_OPT_DISABLE)
        return LLVMCodeGenLevelNone;
    return unit->spec.effort == WEFT_EFFORT_FULL ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelLess;
}

static void create_machine(struct weft_unit *unit, LLVMTargetRef target, const char *triple, const char *cpu,
                           const char *features)
{
    /* The vectoriser has already weighed each gather against single loads. SSE4a has no AVX encoding, and switching
     * between the two is slow. */
    char *tuned;
    if (asprintf(&tuned, "%s%s", features, strncmp(triple, "x86", 3) ? "" : ",+fast-gather,-sse4a") < 0)
        weft_give_up("out of memory");
    unit->machine =
        LLVMCreateTargetMachine(target, triple, cpu, tuned, choose_level(unit), LLVMRelocPIC, LLVMCodeModelSmall);
    free(tuned);
}

static void select_host(struct weft_unit *unit, LLVMTargetRef target, const char *triple)
{
    /* Found once, because a virtual machine traps each of the many queries to the processor. */
    static char *cpu, *features;
    static struct weft_cpu_target host;
    if (!cpu) {
        cpu = LLVMGetHostCPUName();
        features = LLVMGetHostCPUFeatures();
        weft_select_cpu_target(nullptr, &host);
    }
    create_machine(unit, target, triple, cpu, features);
    unit->cpu = host.traits;
}

static bool select_named(struct weft_unit *unit, LLVMTargetRef target, const char *triple, const char *name)
{
    const struct weft_cpu_level *level;
    for (level = weft_cpu_levels; level->name; level++)
        if (strcasecmp(name, level->short_name) == 0)
            name = level->name;
    if (!weft_llvm_knows_cpu(target, triple, name))
        return weft_unit_error(unit, "'%s' is not a known CPU", name);
    create_machine(unit, target, triple, name, "");
    for (level = weft_cpu_levels; level[1].name && !weft_llvm_has_features(unit->machine, level->features);)
        level++;
    unit->cpu = level->traits;
    return true;
}

bool weft_select_cpu(struct weft_unit *unit, const char *name)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    char *triple = LLVMGetDefaultTargetTriple(), *error = nullptr;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        weft_unit_error(unit, "%s", error);
    else if (strcmp(name, "native") == 0)
        select_host(unit, target, triple);
    else
        select_named(unit, target, triple, name);
    LLVMDisposeMessage(error);
    LLVMDisposeMessage(triple);
    return unit->machine;
}
