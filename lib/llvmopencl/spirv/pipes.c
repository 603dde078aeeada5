/* Pipes. Clang's functions for them take the instructions' operands in the same order. */
#include "llvmopencl/spirv/reader.h"

enum {
    WRITES = 1 << 0,
    BY_GROUP = 1 << 1,
    TAKES_RESERVATION = 1 << 2,
    TAKES_NUMBER = 1 << 3, /* Of packets, or an index. */
    TAKES_PACKET = 1 << 4,
    RESERVES = 1 << 5,
    QUERIES = 1 << 6,
};

static LLVMValueRef read_pipe_operation(struct spirv_reader *r)
{
    int variant = r->now.rule->variant;
    const char *group = variant & BY_GROUP ? spirv_format(r, "%s_", spirv_group_operand(r)) : "";
    struct spirv_value pipe = spirv_operand(r, SPIRV_PIPE);
    bool is_writable = pipe.type->access == SpvAccessQualifierWriteOnly;
    if (pipe.type->access == SpvAccessQualifierReadWrite || (!(variant & QUERIES) && is_writable != (variant & WRITES)))
        spirv_fail(r, "the pipe has the wrong access qualifier");

    LLVMValueRef arguments[6] = {pipe.llvm};
    size_t count = 1;
    if (variant & TAKES_RESERVATION)
        arguments[count++] = spirv_operand(r, SPIRV_RESERVE_ID).llvm;
    if (variant & TAKES_NUMBER)
        arguments[count++] = spirv_integer_operand(r, r->i32);
    if (variant & TAKES_PACKET)
        arguments[count++] = spirv_pointer_operand(r, WEFT_SPACE_GENERIC);
    arguments[count++] = spirv_integer_operand(r, r->i32); /* The packet's size and alignment. */
    arguments[count++] = spirv_integer_operand(r, r->i32);

    const char *access = !(variant & QUERIES) ? "" : is_writable ? "_wo" : "_ro";
    LLVMTypeRef result = !r->now.type ? r->void_type : variant & RESERVES ? r->handle : r->i32;
    return spirv_call_named(r, result, spirv_format(r, "__%s%s%s", group, r->now.rule->name, access), arguments, count);
}

static LLVMValueRef read_is_valid(struct spirv_reader *r)
{
    LLVMValueRef reservation = spirv_operand(r, SPIRV_RESERVE_ID).llvm;
    return SPIRV_BUILT_IN(r, r->i1, "is_valid_reserve_id", SPIRV_NAMED(reservation, "ocl_reserveid"));
}

#define PIPE(op, function, flags) SPIRV_RULE(op, read_pipe_operation, .name = (function), .variant = (flags))

const struct spirv_rule spirv_pipe_rules[] = {
    PIPE(ReadPipe, "read_pipe_2", TAKES_PACKET),
    PIPE(WritePipe, "write_pipe_2", TAKES_PACKET | WRITES),
    PIPE(ReservedReadPipe, "read_pipe_4", TAKES_RESERVATION | TAKES_NUMBER | TAKES_PACKET),
    PIPE(ReservedWritePipe, "write_pipe_4", TAKES_RESERVATION | TAKES_NUMBER | TAKES_PACKET | WRITES),
    PIPE(ReserveReadPipePackets, "reserve_read_pipe", RESERVES | TAKES_NUMBER),
    PIPE(ReserveWritePipePackets, "reserve_write_pipe", RESERVES | TAKES_NUMBER | WRITES),
    PIPE(CommitReadPipe, "commit_read_pipe", TAKES_RESERVATION),
    PIPE(CommitWritePipe, "commit_write_pipe", TAKES_RESERVATION | WRITES),
    PIPE(GroupReserveReadPipePackets, "reserve_read_pipe", BY_GROUP | RESERVES | TAKES_NUMBER),
    PIPE(GroupReserveWritePipePackets, "reserve_write_pipe", BY_GROUP | RESERVES | TAKES_NUMBER | WRITES),
    PIPE(GroupCommitReadPipe, "commit_read_pipe", BY_GROUP | TAKES_RESERVATION),
    PIPE(GroupCommitWritePipe, "commit_write_pipe", BY_GROUP | TAKES_RESERVATION | WRITES),
    PIPE(GetNumPipePackets, "get_pipe_num_packets", QUERIES),
    PIPE(GetMaxPipePackets, "get_pipe_max_packets", QUERIES),
    SPIRV_RULE(IsValidReserveId, read_is_valid),
    {},
};
