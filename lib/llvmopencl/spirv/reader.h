/* What the parts of the SPIR-V reader share.
 *
 * Each supported instruction has a rule, whose function takes the operands in order through the accessors below. They
 * check count, id and type, so LLVM is never given operands that it would not accept. Any fault ends the whole read
 * through spirv_fail(); all memory belongs to the reader or to the module, so nothing needs unwinding. */
#pragma once

#include "common/spirv_environment.h"
#include "llvmopencl/spirv/spirv.h"
#include "llvmopencl/unit.h"

#include <llvm-c/Target.h>
#include <setjmp.h>

/* Bits, so that a rule can name the kinds it accepts. */
enum spirv_kind {
    SPIRV_VOID = 1 << 0,
    SPIRV_BOOL = 1 << 1,
    SPIRV_INTEGER = 1 << 2,
    SPIRV_FLOAT = 1 << 3,
    SPIRV_VECTOR = 1 << 4,
    SPIRV_ARRAY = 1 << 5,
    SPIRV_STRUCT = 1 << 6,
    SPIRV_OPAQUE = 1 << 7,
    SPIRV_POINTER = 1 << 8,
    SPIRV_FUNCTION = 1 << 9,
    SPIRV_IMAGE = 1 << 10,
    SPIRV_SAMPLED_IMAGE = 1 << 11,
    SPIRV_SAMPLER = 1 << 12,
    SPIRV_EVENT = 1 << 13,
    SPIRV_DEVICE_EVENT = 1 << 14,
    SPIRV_RESERVE_ID = 1 << 15,
    SPIRV_QUEUE = 1 << 16,
    SPIRV_PIPE = 1 << 17,

    SPIRV_OR_VECTOR = 1 << 18, /* Also a vector of one of the other kinds named. */
    SPIRV_BOOLS = SPIRV_BOOL | SPIRV_OR_VECTOR,
    SPIRV_INTEGERS = SPIRV_INTEGER | SPIRV_OR_VECTOR,
    SPIRV_FLOATS = SPIRV_FLOAT | SPIRV_OR_VECTOR,
    SPIRV_NUMBERS = SPIRV_INTEGERS | SPIRV_FLOATS,
    SPIRV_COMPOSITE = SPIRV_VECTOR | SPIRV_ARRAY | SPIRV_STRUCT,
    SPIRV_SIZED = (SPIRV_OR_VECTOR - 1) & ~(SPIRV_VOID | SPIRV_OPAQUE | SPIRV_FUNCTION),
    SPIRV_ANY = SPIRV_OR_VECTOR - 1,
};

#define SPIRV_MAX_LANES 16

struct spirv_type {
    enum spirv_kind kind;
    LLVMTypeRef llvm;
    const struct spirv_type *element;  /* Also a pointee, a function's result and a sampled image's image. */
    const struct spirv_type **members; /* Also a function's parameters. */
    uint64_t count;                    /* Of elements or members. */
    uint64_t size;
    uint32_t depth, parts; /* Of the tree that spells the type out. */
    const char *name;      /* In OpenCL C, for structs and handles. */
    SpvAccessQualifier access;
    struct {
        unsigned dimensions;
        bool is_arrayed, is_depth;
    } image;
};

struct spirv_value {
    LLVMValueRef llvm;
    const struct spirv_type *type;
    LLVMValueRef origin; /* The same pointer in the address space that it is known to be in. Accesses use this. */
    bool is_volatile;
};

enum spirv_mark {
    SPIRV_MARK_PACKED = 1 << 0,
    SPIRV_MARK_CONSTANT = 1 << 1,
    SPIRV_MARK_VOLATILE = 1 << 2,
    SPIRV_MARK_RESTRICT = 1 << 3,
    SPIRV_MARK_SATURATED = 1 << 4,
    SPIRV_MARK_NO_SIGNED_WRAP = 1 << 5,
    SPIRV_MARK_NO_UNSIGNED_WRAP = 1 << 6,
    SPIRV_MARK_ZERO_EXTEND = 1 << 7,
    SPIRV_MARK_SIGN_EXTEND = 1 << 8,
    SPIRV_MARK_BY_VALUE = 1 << 9,
    SPIRV_MARK_STRUCT_RETURN = 1 << 10,
    SPIRV_MARK_NO_WRITE = 1 << 11,
};

/* Each pointer is to the decoration's checked operands in the module, or null. */
struct spirv_decorations {
    unsigned marks;
    const uint32_t *alignment, *built_in, *spec_id, *rounding, *fast_math, *linkage;
    const char *link_name, *host_name;
};

struct spirv_edge {
    struct spirv_entry *from;
    struct spirv_edge *next;
};

/* What is known of one id. */
struct spirv_entry {
    uint32_t id;
    const uint32_t *words;     /* The instruction that defines it. */
    struct spirv_entry *owner; /* The function that it is local to. */
    const char *name;
    struct spirv_decorations decorations;
    const struct spirv_type *type; /* The type that it names, or a function's. */
    struct spirv_value value;
    const char *instruction_set;
    const char *file_name; /* Of a string or a debug source. */
    LLVMMetadataRef file;
    LLVMValueRef computed_in; /* For a module-level value that is no LLVM constant: the function that has it now. */

    /* A function. */
    LLVMValueRef function;
    struct spirv_entry **parameters;
    struct spirv_mode *modes;
    LLVMValueRef block_kernel;

    /* A label. */
    LLVMBasicBlockRef block;
    struct spirv_edge *edges_in;
    LLVMMetadataRef loop_hints;
    const struct spirv_entry *phi; /* The last phi that named this parent, and the value it gave. */
    LLVMValueRef phi_value;

    /* A phi, or a value used before its definition. */
    LLVMValueRef stand_in;
    struct spirv_entry *next_stand_in, *next_phi, *label;
};

struct spirv_instruction {
    const uint32_t *start, *at, *end;
    SpvOp opcode;
    const struct spirv_rule *rule;
    const struct spirv_type *type; /* Of the result. */
    struct spirv_entry *result;
};

struct spirv_reader {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef void_type, i1, i8, i32, i64;
    LLVMTypeRef handle; /* Images, samplers, events and the like are plain pointers. */

    const uint32_t *words, *words_end;
    struct weft_digest digest;
    uint32_t bound;
    struct spirv_entry **entries;
    const struct spirv_rule **rules; /* By opcode. */
    const struct weft_spirv_constant *constants;
    size_t constant_count;
    bool has_memory_model;
    struct spirv_entry_point *entry_points, **last_entry_point;

    struct spirv_instruction now;
    unsigned nesting;

    /* The function being read. Module-level instructions are built in a scratch function, with no `function`. */
    struct spirv_entry *function, *label;
    LLVMBasicBlockRef prologue; /* Variables and module-level values; left open until the function ends. */
    LLVMBasicBlockRef first_block;
    struct spirv_entry *stand_ins, *phis;
    LLVMMetadataRef branch_hints;

    LLVMDIBuilderRef debug_builder;
    LLVMMetadataRef first_file, location;

    struct spirv_allocation *allocations;
    char *error;
    jmp_buf failure;
};

enum spirv_place { SPIRV_IN_BLOCK, SPIRV_IN_MODULE, SPIRV_ANYWHERE };

struct spirv_rule {
    SpvOp opcode;
    /* Returns the result, or null if there is none or the function has defined it. */
    LLVMValueRef (*read)(struct spirv_reader *r);
    enum spirv_place place;
    int variant; /* These three are for `read` to interpret. */
    unsigned kinds;
    const char *name;
};

#define SPIRV_RULE(op, ...) {.opcode = (SpvOp)SpvOp##op, .read = __VA_ARGS__}

/* Each ends in a rule with no function. */
extern const struct spirv_rule spirv_annotation_rules[], spirv_type_rules[], spirv_constant_rules[],
    spirv_variable_rules[], spirv_kernel_rules[], spirv_flow_rules[], spirv_memory_rules[], spirv_arithmetic_rules[],
    spirv_conversion_rules[], spirv_composite_rules[], spirv_extended_rules[], spirv_atomic_rules[],
    spirv_group_rules[], spirv_image_rules[], spirv_pipe_rules[], spirv_enqueue_rules[], spirv_line_rules[];

/* reader.c */
[[noreturn, gnu::format(printf, 2, 3)]] void spirv_fail(struct spirv_reader *r, const char *format, ...);
/* `family` is an enumeration's name, such as "Capability". */
[[noreturn]] void spirv_unsupported(struct spirv_reader *r, const char *family, uint32_t value);
void *spirv_allocate(struct spirv_reader *r, size_t count, size_t size);
[[gnu::format(printf, 2, 3)]] const char *spirv_format(struct spirv_reader *r, const char *format, ...);
/* Makes the instruction at `words` the current one, and takes its result type and id. */
void spirv_open(struct spirv_reader *r, const uint32_t *words);
void spirv_select_rule(struct spirv_reader *r, uint32_t opcode);
/* Applies the current instruction's rule, and defines its result. */
void spirv_apply(struct spirv_reader *r);
bool spirv_has_result_type(uint32_t opcode);

/* names.c */
const char *spirv_name(const char *family, uint32_t value);

/* operands.c: each takes the next operand. */
size_t spirv_remaining(const struct spirv_reader *r);
bool spirv_more(struct spirv_reader *r);
uint32_t spirv_word(struct spirv_reader *r);
const char *spirv_string(struct spirv_reader *r);
struct spirv_entry *spirv_id(struct spirv_reader *r);
const struct spirv_type *spirv_type_operand(struct spirv_reader *r, unsigned kinds);
struct spirv_entry *spirv_function_operand(struct spirv_reader *r);
struct spirv_value spirv_operand(struct spirv_reader *r, unsigned kinds);
LLVMValueRef spirv_operand_of_type(struct spirv_reader *r, LLVMTypeRef type);
LLVMValueRef spirv_integer_operand(struct spirv_reader *r, LLVMTypeRef type); /* Zero-extended or truncated. */
LLVMValueRef spirv_pointer_operand(struct spirv_reader *r, enum weft_address_space space);
uint64_t spirv_constant_operand(struct spirv_reader *r);
LLVMValueRef spirv_skip(struct spirv_reader *r); /* Takes all the rest; also the rule for what has no effect. */
void spirv_expect(struct spirv_reader *r, const struct spirv_type *type, unsigned kinds, const char *what);
LLVMTypeRef spirv_result_type(struct spirv_reader *r, unsigned kinds);
void spirv_define(struct spirv_reader *r, LLVMValueRef value);
/* Defines a pointer from one in any address space. */
void spirv_define_pointer(struct spirv_reader *r, LLVMValueRef origin, bool is_volatile);

/* types.c */
const struct spirv_type *spirv_pointee(struct spirv_reader *r, const struct spirv_type *pointer, unsigned kinds);
const struct spirv_type *spirv_member(struct spirv_reader *r, const struct spirv_type *composite, uint64_t index);
enum weft_address_space spirv_address_space(struct spirv_reader *r, uint32_t storage_class);

/* build.c */
LLVMValueRef spirv_i32(struct spirv_reader *r, uint32_t value);
unsigned spirv_lanes(LLVMTypeRef type); /* 1 for a scalar. */
LLVMTypeRef spirv_scalar_of(LLVMTypeRef type);
LLVMTypeRef spirv_shaped_like(LLVMTypeRef scalar, LLVMTypeRef shape);
LLVMTypeRef spirv_integers_like(struct spirv_reader *r, LLVMTypeRef type);
bool spirv_is_integer(LLVMTypeRef type); /* Or a vector of them. */
unsigned spirv_scalar_bits(struct spirv_reader *r, LLVMTypeRef type);
const char *spirv_type_name(struct spirv_reader *r, LLVMTypeRef type, bool is_signed); /* Of numbers, in OpenCL C. */
const char *spirv_lane_suffix(struct spirv_reader *r, unsigned lanes);
const char *spirv_rounding_suffix(struct spirv_reader *r, uint32_t mode);
LLVMValueRef spirv_lane(struct spirv_reader *r, LLVMValueRef value, unsigned lane);
LLVMValueRef spirv_gather(struct spirv_reader *r, const LLVMValueRef *lanes, unsigned count);
LLVMValueRef spirv_splat(struct spirv_reader *r, LLVMValueRef scalar, LLVMTypeRef shape);
LLVMValueRef spirv_resize(struct spirv_reader *r, LLVMValueRef integers, LLVMTypeRef type, bool is_signed);
LLVMValueRef spirv_is_nonzero(struct spirv_reader *r, LLVMValueRef integer);
LLVMValueRef spirv_to_space(struct spirv_reader *r, LLVMValueRef pointer, enum weft_address_space space);
LLVMValueRef spirv_variable(struct spirv_reader *r, LLVMTypeRef type);
LLVMValueRef spirv_constant_data(struct spirv_reader *r, LLVMValueRef contents);
LLVMValueRef spirv_in_memory(struct spirv_reader *r, LLVMValueRef value);
LLVMAttributeRef spirv_attribute(struct spirv_reader *r, const char *name, uint64_t value);
LLVMAttributeRef spirv_type_attribute(struct spirv_reader *r, const char *name, LLVMTypeRef type);
LLVMValueRef spirv_text(struct spirv_reader *r, const char *text); /* As metadata. */
LLVMMetadataRef spirv_node(struct spirv_reader *r, const LLVMValueRef *items, size_t count);
void spirv_attach(struct spirv_reader *r, LLVMValueRef value, const char *kind, LLVMMetadataRef node);

/* calls.c */
struct spirv_argument {
    LLVMValueRef value;
    bool is_unsigned;
    LLVMTypeRef pointee;
    bool is_const, is_atomic; /* Of the pointee. */
    const char *type_name;    /* Of an enumeration or handle, or of the one pointed to. */
};

#define SPIRV_SIGNED(llvm) {.value = (llvm)}
#define SPIRV_UNSIGNED(llvm) {.value = (llvm), .is_unsigned = true}
#define SPIRV_NAMED(llvm, name) {.value = (llvm), .type_name = (name)}
#define SPIRV_LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define SPIRV_BUILT_IN(r, result, name, ...) \
    spirv_built_in(r, result, name, SPIRV_LIST(struct spirv_argument, __VA_ARGS__))
#define SPIRV_CALL(r, result, name, ...) spirv_call_named(r, result, name, SPIRV_LIST(LLVMValueRef, __VA_ARGS__))
#define SPIRV_INTRINSIC(r, name, ...) spirv_intrinsic(r, name, SPIRV_LIST(LLVMValueRef, __VA_ARGS__))

/* Calls the overload of an OpenCL C built-in function that these arguments select. */
LLVMValueRef spirv_built_in(struct spirv_reader *r, LLVMTypeRef result, const char *name,
                            const struct spirv_argument *arguments, size_t count);
/* Calls a function that is not overloaded. */
LLVMValueRef spirv_call_named(struct spirv_reader *r, LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                              size_t count);
/* The first argument's type selects the overload. */
LLVMValueRef spirv_intrinsic(struct spirv_reader *r, const char *name, LLVMValueRef *arguments, size_t count);
LLVMValueRef spirv_call(struct spirv_reader *r, LLVMValueRef function, LLVMValueRef *arguments, size_t count);
LLVMValueRef spirv_declare(struct spirv_reader *r, const char *name, LLVMTypeRef type);
LLVMValueRef spirv_add_function(struct spirv_reader *r, const char *name, LLVMTypeRef type);

/* annotations.c */
/* Gives a function or variable its name and linkage. */
void spirv_apply_linkage(struct spirv_reader *r, const struct spirv_entry *entry, LLVMValueRef global);
bool spirv_is_imported(const struct spirv_entry *entry);
void spirv_claim_name(struct spirv_reader *r, const char *name);

/* functions.c */
void spirv_declare_function(struct spirv_reader *r);
void spirv_read_function(struct spirv_reader *r);
LLVMValueRef spirv_read_call(struct spirv_reader *r);

/* asserts.c: returns false if the function is another. */
bool spirv_supply_assert_handler(struct spirv_reader *r, const struct spirv_entry *function);

/* flow.c */
void spirv_finish_phis(struct spirv_reader *r);

/* lines.c */
void spirv_set_location(struct spirv_reader *r, LLVMMetadataRef location);
LLVMValueRef spirv_read_debug_instruction(struct spirv_reader *r, uint32_t instruction);
void spirv_finish_lines(struct spirv_reader *r);

/* kernels.c */
void spirv_add_kernels(struct spirv_reader *r);

/* arithmetic.c */
LLVMValueRef spirv_with_fast_math(struct spirv_reader *r, LLVMValueRef value);

/* groups.c: takes an execution scope, and returns "work_group" or "sub_group". */
const char *spirv_group_operand(struct spirv_reader *r);

/* extended.c */
LLVMValueRef spirv_printf(struct spirv_reader *r, LLVMValueRef *arguments, size_t count);

/* images.c */
struct spirv_argument spirv_image_argument(struct spirv_reader *r, struct spirv_value image);
