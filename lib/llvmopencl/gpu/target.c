#include "common/gpu_abi.h"
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/gpu/gpu.h"
#include "llvmopencl/gpu/passes.h"
#include "llvmopencl/machine.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"

/* PTX 8.1 is the first that allows more than 4 KiB of parameters, which it does from sm_70 on. */
enum { OLDEST_ARCHITECTURE = 70, NEWEST_IN_PTX_81 = 90 };

bool weft_is_gpu_target(const char *name)
{
    return weft_has_prefix(name, "sm_");
}

bool weft_select_gpu(struct weft_unit *unit, const char *name)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMTargetRef target = LLVMGetTargetFromName("nvptx64");
    long architecture = strtol(name + strlen("sm_"), nullptr, 10);
    if (architecture < OLDEST_ARCHITECTURE || !weft_llvm_knows_cpu(target, TRIPLE, name))
        return weft_unit_error(unit, "'%s' is not a known GPU from sm_%d on", name, OLDEST_ARCHITECTURE);
    unsigned required = unit->kernel ? unit->kernel->required_sub_group_size : 0;
    if (required && required != WEFT_WARP_SIZE)
        return weft_unit_error(unit, "%s requires sub-groups of %u, and a GPU's have %d work-items", unit->kernel->name,
                               required, WEFT_WARP_SIZE);
    unit->machine = LLVMCreateTargetMachine(target, TRIPLE, name, architecture <= NEWEST_IN_PTX_81 ? "+ptx81" : "",
                                            LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
    unit->for_gpu = true;
    unit->cpu = (struct weft_cpu_traits){.sub_group_size = WEFT_WARP_SIZE, .has_fma = true};
    LLVMSetTarget(unit->module, TRIPLE);
    return true;
}

/* Constant memory is global memory, since a pointer argument can be no other. Private objects have generic addresses
 * until the back end finds them. Debug information would make the driver's assembler stop optimising. */
static bool retarget(struct weft_unit *unit)
{
    enum { GENERIC = 0, GLOBAL = 1, SHARED = 3 };
    static const unsigned spaces[] = {[WEFT_SPACE_PRIVATE] = GENERIC,
                                      [WEFT_SPACE_GLOBAL] = GLOBAL,
                                      [WEFT_SPACE_CONSTANT] = GLOBAL,
                                      [WEFT_SPACE_LOCAL] = SHARED,
                                      [WEFT_SPACE_GENERIC] = GENERIC};
    LLVMStripModuleDebugInfo(unit->module);
    weft_llvm_remap_spaces(unit->module, spaces);
    return weft_retarget(unit);
}

static bool add_builtin_calls(void)
{
    converge_warps();
    keep_subnormal_sums();
    return true;
}

bool weft_prepare_gpu_builtins(struct weft_unit *unit)
{
    return !unit->for_gpu || weft_run_on_workbench(unit, add_builtin_calls);
}

#define PASSES(PASS)                               \
    PASS("unpack-for-gpu", unpack_for_gpu)         \
    PASS("guard-arithmetic", guard_arithmetic)     \
    PASS("relax-division", relax_division)         \
    PASS("inline-all", inline_everything)          \
    PASS("lower-work-items", lower_work_items)     \
    PASS("keep-null-pointers", keep_null_pointers) \
    PASS("simplify-item", simplify_work_item)      \
    PASS("fence-atomics", fence_atomics)           \
    PASS("mark-aliases", mark_aliases)             \
    PASS("mark-read-only", mark_read_only)         \
    PASS("place-locals", place_local_variables)    \
    PASS("add-grid-entry", add_grid_entry)         \
    PASS("optimise-grid", optimise_grid)

PASSES(DEFINE_WORKBENCH_PASS)

const struct weft_pass weft_gpu_passes[] = {{"retarget-gpu", retarget}, PASSES(LIST_WORKBENCH_PASS){}};

bool weft_generate_ptx(struct weft_unit *unit, struct weft_bytes *product)
{
    struct weft_bytes name = {}, text = {};
    weft_put_entry_name(&name, unit->kernel->name);
    LLVMValueRef entry = LLVMGetNamedFunction(unit->module, weft_bytes_text(&name));
    struct weft_ptx ptx = {.entry = weft_bytes_text(&name),
                           .shared_bytes = get_fact_of(entry, FACT_SHARED_BYTES),
                           .reports = get_fact_of(entry, FACT_REPORTS)};
    bool succeeded = weft_generate_code(unit, LLVMAssemblyFile, &text);
    ptx.text = weft_bytes_text(&text);
    if (succeeded)
        weft_put_ptx(product, &ptx);
    weft_bytes_free(&name);
    weft_bytes_free(&text);
    return succeeded && !product->failed;
}
