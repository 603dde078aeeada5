/* Finds everything in the kernel that reads or writes memory. */
#include "llvmopencl/check/parts.h"

static void add_access(struct weft_list *accesses, LLVMValueRef instruction, unsigned pointer, LLVMValueRef length,
                       uint32_t kind)
{
    struct access *access = TEMPORARY(struct access, 1);
    *access = (struct access){instruction, length, pointer, kind};
    if (!LLVMIsNull(length))
        weft_list_add(accesses, access);
}

struct weft_list list_accesses(void)
{
    struct weft_list accesses = {};
    FOR_EACH_INSTRUCTION_IN (instruction, kernel_function()) {
        LLVMOpcode opcode = opcode_of(instruction);
        if (accessed_pointer(instruction) && !is_pure(instruction)) {
            uint64_t length = LLVMStoreSizeOfType(ir.layout, accessed_type(instruction));
            add_access(&accesses, instruction, opcode == LLVMStore, constant(ir.i64, (int64_t)length),
                       (opcode == LLVMLoad ? 0 : WEFT_SITE_WRITES) |
                           (LLVMIsAtomic(instruction) ? WEFT_SITE_ATOMIC : 0));
        } else if (LLVMIsAMemIntrinsic(instruction)) {
            bool copies = !LLVMIsAMemSetInst(instruction);
            build_before(instruction);
            LLVMValueRef length = build_number(operand(instruction, 2));
            if (copies)
                add_access(&accesses, instruction, 1, length, 0);
            add_access(&accesses, instruction, 0, length, WEFT_SITE_WRITES | (copies ? WEFT_SITE_COPIES : 0));
        }
    }
    return accesses;
}
