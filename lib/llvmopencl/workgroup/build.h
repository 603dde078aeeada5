/* Shorthands for reading and building IR in the unit that a work-group pass is running on. */
#pragma once

#include "llvmopencl/ir.h"
#include "llvmopencl/unit.h"
#include "llvmopencl/workgroup/collections.h"

#include <llvm-c/Target.h>

/* Set for the length of each pass. */
extern struct weft_workbench {
    struct weft_unit *unit;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef i1, i8, i32, i64, pointer;
} ir;

bool weft_run_on_workbench(struct weft_unit *unit, bool (*pass)(void));

/* For making a table of struct weft_pass from a list of such passes. */
#define DEFINE_WORKBENCH_PASS(name, function)          \
    static bool run_##function(struct weft_unit *unit) \
    {                                                  \
        return weft_run_on_workbench(unit, function);  \
    }
#define LIST_WORKBENCH_PASS(name, function) {name, run_##function},

/* ---- Reading ---- */

static inline LLVMValueRef operand(LLVMValueRef user, unsigned index)
{
    return LLVMGetOperand(user, index);
}

/* 0 for anything but an instruction. */
static inline LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

static inline LLVMTypeKind kind_of(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value));
}

static inline uint64_t size_of(LLVMTypeRef type)
{
    return LLVMABISizeOfType(ir.layout, type);
}

static inline unsigned bits_of(LLVMValueRef value)
{
    return LLVMSizeOfTypeInBits(ir.layout, LLVMTypeOf(value));
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* A number or a pointer: what a vector can hold. */
bool is_scalar_type(LLVMTypeRef type);
bool is_constant_int(LLVMValueRef value, int64_t *result);
const char *name_of(LLVMValueRef value);
bool starts_with(const char *text, const char *prefix);
/* The name of the function that `value` calls, or "". */
const char *callee_name(LLVMValueRef value);
bool is_conditional_branch(LLVMValueRef instruction);
/* For loads, stores and atomics; null for the rest. */
LLVMValueRef accessed_pointer(LLVMValueRef instruction);
LLVMTypeRef accessed_type(LLVMValueRef instruction);
unsigned space_of(LLVMValueRef pointer);
/* A load or store that is neither atomic nor volatile. */
bool is_plain_access(LLVMValueRef instruction);
/* Whether the result depends on the operands alone, and nothing else happens. It may still trap. */
bool is_pure(LLVMValueRef instruction);
bool is_division(LLVMValueRef instruction);
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
struct weft_list users_of(LLVMValueRef value);
unsigned count_instructions(LLVMValueRef function);

/* One step of a getelementptr: `index` times `scale` bytes. */
struct weft_term {
    LLVMValueRef index;
    int64_t scale;
};
/* Returns the number of steps that are not constant, and adds the others to *offset. */
unsigned read_terms(LLVMValueRef gep, struct weft_term **terms, int64_t *offset);

bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMValueRef get_metadata(LLVMValueRef instruction, const char *kind);
/* `node` null: an empty node. */
void set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node);

/* ---- Building ---- */

static inline LLVMValueRef constant(LLVMTypeRef type, int64_t value)
{
    unsigned bits = LLVMGetIntTypeWidth(type);
    return LLVMConstInt(type, bits < 64 ? (uint64_t)value & ((UINT64_C(1) << bits) - 1) : (uint64_t)value, true);
}

static inline LLVMValueRef constant_like(LLVMValueRef model, int64_t value)
{
    return constant(LLVMTypeOf(model), value);
}

static inline LLVMValueRef build_binary(LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(ir.builder, opcode, a, b, "");
}

static inline LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(ir.builder, predicate, a, b, "");
}

static inline LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildSelect(ir.builder, condition, a, b, "");
}

static inline LLVMValueRef build_resize(LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    return LLVMBuildIntCast2(ir.builder, value, type, is_signed, "");
}

static inline LLVMValueRef build_load(LLVMTypeRef type, LLVMValueRef pointer)
{
    return LLVMBuildLoad2(ir.builder, type, pointer, "");
}

static inline LLVMValueRef build_store(LLVMValueRef value, LLVMValueRef pointer)
{
    return LLVMBuildStore(ir.builder, value, pointer);
}

/* These promise that nothing overflows, signed or unsigned. */
LLVMValueRef build_exact_add(LLVMValueRef a, LLVMValueRef b);
LLVMValueRef build_exact_multiply(LLVMValueRef a, LLVMValueRef b);

LLVMValueRef build_offset(LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef build_constant_offset(LLVMValueRef pointer, int64_t bytes);
/* A load of something that stays the same for the whole launch. */
LLVMValueRef build_invariant_load(LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments, unsigned count);
LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef *overloads, unsigned overload_count, LLVMValueRef *arguments,
                             unsigned count);
/* For intrinsics overloaded on the one type of their arguments. `b` may be null. */
LLVMValueRef build_simple_intrinsic(const char *name, LLVMValueRef a, LLVMValueRef b);
/* A stack slot in the function being built, for mem2reg to remove. */
LLVMValueRef build_variable(LLVMTypeRef type);
LLVMValueRef read_variable(LLVMValueRef variable);
LLVMValueRef build_phi(LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b, LLVMBasicBlockRef from_b);
/* A branch that nearly always goes to `usual`. */
void build_likely_branch(LLVMValueRef condition, LLVMBasicBlockRef usual, LLVMBasicBlockRef rare);
/* Inserts a copy of an instruction, with the same operands. */
LLVMValueRef build_clone(LLVMValueRef instruction);

LLVMValueRef current_function(void);
LLVMBasicBlockRef current_block(void);
LLVMBasicBlockRef new_block(const char *name);
void build_at_end(LLVMBasicBlockRef block);
void build_before(LLVMValueRef instruction);
void build_at_start(LLVMValueRef function);
/* Makes `instruction` the first of its block. What came before goes to a new block, which is returned. */
LLVMBasicBlockRef split_before(LLVMValueRef instruction);
void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement);

/* for (index = first; index < end; index += step), where first < end, with the builder inside between the calls. */
struct weft_counted_loop {
    LLVMValueRef index, end, step;
};
struct weft_counted_loop begin_loop(LLVMValueRef first, LLVMValueRef end, LLVMValueRef step);
void end_loop(struct weft_counted_loop loop);
