/* What the checker's files share. Offsets, sizes and names (common/checks.h) are all i64 values. */
#pragma once

#include "common/checks.h"
#include "llvmopencl/check/check.h"

/* ---- calls.c: the calls that stand for checks until finish-checks ---- */

/* It fails unless the LENGTH bytes from WHERE, a pointer or a number, lie in the SIZE bytes from ORIGIN. */
enum check_operand { CHECK_WHERE, CHECK_ORIGIN, CHECK_SIZE, CHECK_LENGTH, CHECK_NAME, CHECK_SITE, CHECK_OPERANDS };
enum mark_operand { MARK_POINTER, MARK_OFFSET, MARK_SIZE, MARK_NAME };

#define EXTENT_FUNCTION "__weft_check_extent"
#define FIND_FUNCTION "__weft_check_find"
#define NOTE_FUNCTION "__weft_check_note"
#define RACE_FUNCTION "__weft_check_race"
#define SYNCHRONISE_FUNCTION "__weft_check_synchronise"

struct place {
    LLVMValueRef offset, size, name;
};

bool skips_bad_accesses(void);
LLVMValueRef build_number(LLVMValueRef pointer_or_number);
/* Declares the function as the arguments need it. `result` is null for none. */
LLVMValueRef build_named_call(const char *name, LLVMTypeRef result, bool is_pure, LLVMValueRef *arguments,
                              unsigned count);
struct weft_list calls_of(const char *name);
LLVMValueRef build_object_mark(LLVMValueRef pointer, struct place place);
void build_after(LLVMValueRef instruction);
/* `origin` is null if `place.offset` is the distance from it. */
void build_check(LLVMValueRef origin, struct place place, LLVMValueRef length, LLVMValueRef site);
/* How many offsets in an object leave room for `length` bytes, which is not 0. */
LLVMValueRef build_room(LLVMValueRef size, LLVMValueRef length);
/* Makes an instruction run only if `condition` holds, and give zero otherwise. The builder is left in that case. */
void run_only_if(LLVMValueRef instruction, LLVMValueRef condition);

/* ---- sites.c ---- */

struct sites {
    struct weft_map files, callers;
    unsigned count;
};

struct site {
    LLVMValueRef instruction;
    uint32_t kind, offset, length;
};

/* The address of a struct weft_site for each of `count` sites. */
LLVMValueRef make_sites(struct sites *sites, const struct site *members, unsigned count);
/* A name such as "local variable 'tile'". */
LLVMValueRef make_name(const char *kind, const char *identifier, size_t length);

/* ---- objects.c ---- */

/* Removes the calls that kept private variables whole, and returns the variables' names. */
struct weft_map release_private_variables(void);
bool is_users_constant(LLVMValueRef value);

/* ---- accesses.c ---- */

/* A copy makes two. */
struct access {
    LLVMValueRef instruction, length;
    unsigned pointer; /* Which operand that is. */
    uint32_t kind;    /* enum weft_site_kind */
};

struct weft_list list_accesses(void);

static inline LLVMValueRef pointer_of(const struct access *access)
{
    return operand(access->instruction, access->pointer);
}

/* ---- roots.c and places.c: where pointers come from ---- */

struct tracer {
    struct weft_map private_names, origins, places;
    bool is_late; /* Only marks count as objects. */
};

struct origin {
    bool has_marks;
    bool has_variables; /* Private and constant ones have no mark, which would keep them from being optimised. */
    bool may_be_shared; /* Another work-item could write to it. */
};

#define UNSHARED_METADATA "weft.unshared"

/* The pointer that this one is derived from by an offset or a cast, or null. */
LLVMValueRef step_back(LLVMValueRef pointer);
/* Goes back over casts and constant offsets, and adds those to *offset. */
LLVMValueRef strip_constant_offsets(LLVMValueRef pointer, int64_t *offset);
/* The index of the argument that holds this address in the argument block, or -1. */
int argument_at(LLVMValueRef address, int64_t *offset);
/* Marks the arguments and the pointers of unknown origin that the accesses start from. */
void mark_roots(struct tracer *tracer, struct weft_list accesses);
struct origin origin_of(struct tracer *tracer, LLVMValueRef pointer);
/* Moves the builder. In a late tracer, `offset` is instead the address at which the object starts. */
struct place place_of(struct tracer *tracer, LLVMValueRef pointer);
struct place build_chosen_place(LLVMValueRef condition, struct place a, struct place b);

/* ---- finish.c ---- */

/* With a stride, the ids and the offset are those of a row's first work-item. */
enum { FAULT_SITE, FAULT_OFFSET, FAULT_SIZE, FAULT_NAME, FAULT_LENGTH, FAULT_STRIDE, FAULT_PARAMETERS };

/* Reports a failed check. Leaves the builder at `after`. */
void build_fault(const LLVMValueRef ids[3], const LLVMValueRef details[FAULT_PARAMETERS], LLVMBasicBlockRef after);

/* ---- One kind of check each ---- */

void check_pixels(struct sites *sites);
void check_barriers(struct sites *sites);
void check_races(struct tracer *tracer, struct sites *sites, struct weft_list accesses);
void check_bounds_as_written(struct tracer *tracer, struct sites *sites, struct weft_list accesses);
void check_bounds_as_optimised(struct sites *sites);
