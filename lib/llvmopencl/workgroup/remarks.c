/* Tells a kernel's author what stayed scalar, and what would change that. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/workgroup/tiling.h"
#include "llvmopencl/workgroup/widener.h"

#include <string.h>

void remark_on_tile(LLVMValueRef region, struct weft_tile tile)
{
    LLVMValueRef place = nullptr;
    FOR_EACH_INSTRUCTION_IN (instruction, region)
        if (!place && accessed_pointer(instruction) && LLVMGetDebugLocLine(instruction))
            place = instruction;
    if (tile.lanes > 1)
        weft_unit_remark(ir.unit, place, "vectorised: %u lanes, %u across by %u down: %u work-items at a time",
                         tile.lanes, tile.parts, tile.rows, tile_width(tile) * tile.rows);
    else if (ir.unit->kernel && ir.unit->kernel->flags & WEFT_BUILD_OPT_DISABLE)
        weft_unit_remark(ir.unit, place,
                         "kept scalar: optimisation is off; leave out -cl-opt-disable, and give -O2 with -g");
    else if (get_fact(FACT_SERIAL) || effort() == WEFT_EFFORT_SCALAR)
        return;
    else if (single_vector().lanes == 1)
        weft_unit_remark(ir.unit, place, "kept scalar: a row has one work-item; launch more along dimension 0");
    else
        weft_unit_remark(ir.unit, place,
                         "kept scalar: gathers, scatters or atomics would cost more than vectors save; let "
                         "neighbouring work-items use neighbouring elements");
}

static void remark_on_call(LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (!strcmp(name, "__weft_call_print")) {
        weft_unit_remark(ir.unit, call, "printf runs for one work-item at a time; keep it out of hot code");
    } else if (LLVMIsAMemIntrinsic(call)) {
        weft_unit_remark(ir.unit, call, "this copy runs for one work-item at a time; give it a constant size");
    } else if (*name && !starts_with(name, "__weft_") && !starts_with(name, "llvm.")) {
        struct weft_bytes readable = {};
        weft_llvm_demangle(name, &readable);
        weft_unit_remark(ir.unit, call,
                         "this call runs for one work-item at a time, since %s is noinline or too large to inline "
                         "everywhere; drop the attribute, or call it from fewer places",
                         weft_bytes_text(&readable));
        weft_bytes_free(&readable);
    }
}

void remark_on_repetition(const struct weft_widener *w, LLVMValueRef instruction)
{
    if (!w->remarks || !ir.unit->wants_remarks)
        return;
    if (opcode_of(instruction) == LLVMCall)
        remark_on_call(instruction);
    else if (LLVMIsAtomic(instruction))
        weft_unit_remark(ir.unit, instruction,
                         "this atomic runs for one work-item at a time; it is fastest when it adds to one address, "
                         "or is in local memory");
    else if (accessed_pointer(instruction) && LLVMGetVolatile(instruction))
        weft_unit_remark(ir.unit, instruction,
                         "this volatile access runs for one work-item at a time; drop volatile where a barrier "
                         "orders the access");
}
