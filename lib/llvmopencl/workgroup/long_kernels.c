/* cut-long-kernels: LLVM's code generator takes more than linear time on a long function. Barriers that the kernel
 * does not need cut it into regions, and each of those stays a function of its own. */
#include "llvmopencl/workgroup/kernel.h"
#include "llvmopencl/workgroup/shapes.h"

enum { SHORTEST_PIECE = 1500, LONGEST_PIECE = 4000 };

static void build_barrier(void)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(ir.unit->module, BARRIER_FUNCTION);
    if (!barrier)
        barrier = LLVMAddFunction(ir.unit->module, BARRIER_FUNCTION,
                                  LLVMFunctionType(LLVMVoidTypeInContext(ir.unit->context), nullptr, 0, false));
    build_call(barrier, nullptr, 0);
}

bool cut_long_kernels(void)
{
    LLVMValueRef kernel = kernel_function();
    /* A cut could leave a work-item holding a lock that the next one spins on. */
    if (!is_long_kernel() || get_fact(FACT_ID_SPACE) == IDS_IN_RANGE || get_fact(FACT_SERIAL))
        return true;
    struct weft_flow *flow = read_flow(kernel);
    const struct weft_shapes *shapes = find_group_shapes(kernel, flow);
    unsigned length = 0, fewest_waiting = flow->count;
    for (unsigned i = 0; i < flow->count; i++)
        FOR_EACH_INSTRUCTION (instruction, flow->blocks[i]->ref) {
            /* The best place is one where the group is as whole as it has lately been. */
            unsigned waiting = shapes->turns[i].waiting.count;
            if (++length > SHORTEST_PIECE / 2 && waiting < fewest_waiting)
                fewest_waiting = waiting;
            bool is_due = length > LONGEST_PIECE || (length > SHORTEST_PIECE && waiting == fewest_waiting);
            if (is_due && !LLVMIsAPHINode(instruction) && opcode_of(instruction) != LLVMAlloca) {
                build_before(instruction);
                build_barrier();
            } else if (!is_barrier(instruction)) {
                continue;
            }
            length = 0;
            fewest_waiting = flow->count;
        }
    return true;
}
