#include "llvmopencl/passes.h"

#include "llvmopencl/check/check.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/gpu/gpu.h"
#include "llvmopencl/library/library.h"
#include "llvmopencl/lower/lower.h"
#include "llvmopencl/machine.h"
#include "llvmopencl/program/program.h"
#include "llvmopencl/workgroup/workgroup.h"

const struct weft_pass weft_program_passes[] = {
    {"lower-blocks", weft_lower_blocks},
    {"drop-unused", weft_drop_unused},
    {"lower-variables", weft_lower_variables},
    {"check-calls", weft_check_calls},
    {},
};

const struct weft_pass weft_lowering_passes[] = {
    {"select-kernel", weft_select_kernel}, {"mark-objects", weft_mark_objects},
    {"lower-atomics", weft_lower_atomics}, {"lower-printf", weft_lower_printf},
    {"lower-traps", weft_lower_traps},     {"prepare-gpu-builtins", weft_prepare_gpu_builtins},
    {"link-builtins", weft_link_builtins}, {},
};

static const struct weft_pass cpu_entry_passes[] = {
    {"retarget-cpu", weft_retarget},
    {"narrow-indices", weft_narrow_indices},
    {"unmerge-branches", weft_unmerge_branches},
    {"mark-variables", weft_mark_variables},
    {},
};

static const struct weft_pass cpu_final_passes[] = {
    {"lower-lanewise", weft_lower_lanewise},
    {"round-halves", weft_round_halves_as_floats},
    {"bound-code-generation", weft_bound_code_generation},
    {"finish-debug-information", weft_finish_debug_information},
    {},
};

const struct weft_stage weft_cpu_stages[] = {
    {"lower", weft_lowering_passes},
    {"enter-cpu", cpu_entry_passes},
    {"workgroup", weft_workgroup_passes},
    {"finish-cpu", cpu_final_passes},
    {},
};

const struct weft_stage weft_gpu_stages[] = {
    {"lower", weft_lowering_passes},
    {"grid", weft_gpu_passes},
    {},
};

bool weft_select_target(struct weft_unit *unit, const char *name)
{
    return weft_is_gpu_target(name) ? weft_select_gpu(unit, name) : weft_select_cpu(unit, name);
}

const struct weft_stage *weft_stages_of(const struct weft_unit *unit)
{
    return unit->for_gpu ? weft_gpu_stages : weft_cpu_stages;
}
