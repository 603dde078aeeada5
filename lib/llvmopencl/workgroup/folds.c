/* Operations across lanes: sub-group functions, and atomics that many work-items aim at one address. */
#include "llvmopencl/workgroup/widener.h"

#include <math.h>
#include <string.h>

static bool is_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type) ==
           LLVMIntegerTypeKind;
}

LLVMValueRef build_fold(LLVMAtomicRMWBinOp fold, LLVMValueRef a, LLVMValueRef b)
{
    switch ((int)fold) {
    case LLVMAtomicRMWBinOpXchg: return b;
    case LLVMAtomicRMWBinOpAdd: return build_binary(LLVMAdd, a, b);
    case LLVMAtomicRMWBinOpSub: return build_binary(LLVMSub, a, b);
    case LLVMAtomicRMWBinOpAnd: return build_binary(LLVMAnd, a, b);
    case LLVMAtomicRMWBinOpOr: return build_binary(LLVMOr, a, b);
    case LLVMAtomicRMWBinOpXor: return build_binary(LLVMXor, a, b);
    case LLVMAtomicRMWBinOpMax: return build_simple_intrinsic("llvm.smax", a, b);
    case LLVMAtomicRMWBinOpMin: return build_simple_intrinsic("llvm.smin", a, b);
    case LLVMAtomicRMWBinOpUMax: return build_simple_intrinsic("llvm.umax", a, b);
    case LLVMAtomicRMWBinOpUMin: return build_simple_intrinsic("llvm.umin", a, b);
    case LLVMAtomicRMWBinOpFAdd: return build_binary(LLVMFAdd, a, b);
    case LLVMAtomicRMWBinOpFSub: return build_binary(LLVMFSub, a, b);
    case LLVMAtomicRMWBinOpFMax: return build_simple_intrinsic("llvm.maxnum", a, b);
    case LLVMAtomicRMWBinOpFMin: return build_simple_intrinsic("llvm.minnum", a, b);
    case FOLD_MULTIPLY: return build_binary(is_integer(LLVMTypeOf(a)) ? LLVMMul : LLVMFMul, a, b);
    default: return nullptr;
    }
}

LLVMValueRef fold_identity(LLVMAtomicRMWBinOp fold, LLVMTypeRef type)
{
    uint64_t sign = UINT64_C(1) << (LLVMSizeOfTypeInBits(ir.layout, type) - 1);
    switch ((int)fold) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpOr:
    case LLVMAtomicRMWBinOpXor:
    case LLVMAtomicRMWBinOpUMax: return constant(type, 0);
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin: return constant(type, -1);
    case LLVMAtomicRMWBinOpMax: return constant(type, (int64_t)sign);
    case LLVMAtomicRMWBinOpMin: return constant(type, (int64_t)(sign - 1));
    case LLVMAtomicRMWBinOpFAdd: return LLVMConstReal(type, -0.0);
    case LLVMAtomicRMWBinOpFMax:
    case LLVMAtomicRMWBinOpFMin: return LLVMConstReal(type, NAN);
    case FOLD_MULTIPLY: return is_integer(type) ? constant(type, 1) : LLVMConstReal(type, 1);
    default: return nullptr;
    }
}

static LLVMValueRef identity_vector(const struct weft_widener *w, LLVMAtomicRMWBinOp fold, LLVMValueRef vector)
{
    return build_splat(w, fold_identity(fold, LLVMGetElementType(LLVMTypeOf(vector))));
}

/* Each lane gets the fold of its aligned run of `cluster` lanes. */
static LLVMValueRef reduce_lanes(const struct weft_widener *w, LLVMAtomicRMWBinOp fold, LLVMValueRef vector,
                                 unsigned cluster)
{
    int *partners = TEMPORARY(int, w->tile.lanes);
    for (unsigned distance = 1; distance < cluster && distance < w->tile.lanes; distance *= 2) {
        for (unsigned lane = 0; lane < w->tile.lanes; lane++)
            partners[lane] = (int)(lane ^ distance);
        vector = build_fold(fold, vector, build_shuffle(vector, nullptr, partners, w->tile.lanes));
    }
    return vector;
}

static LLVMValueRef shift_lanes(const struct weft_widener *w, LLVMValueRef vector, unsigned distance,
                                LLVMValueRef filler)
{
    int *sources = TEMPORARY(int, w->tile.lanes);
    for (unsigned lane = 0; lane < w->tile.lanes; lane++)
        sources[lane] = (int)(lane < distance ? w->tile.lanes + lane : lane - distance);
    return build_shuffle(vector, filler, sources, w->tile.lanes);
}

static LLVMValueRef scan_lanes(const struct weft_widener *w, LLVMAtomicRMWBinOp fold, LLVMValueRef vector)
{
    for (unsigned distance = 1; distance < w->tile.lanes; distance *= 2)
        vector = build_fold(fold, shift_lanes(w, vector, distance, identity_vector(w, fold, vector)), vector);
    return vector;
}

static LLVMValueRef active_lanes(struct weft_widener *w, LLVMAtomicRMWBinOp fold, LLVMValueRef value, unsigned copy)
{
    LLVMValueRef vector = vector_of(w, value, copy);
    return build_blend(w, mask_of(w, copy, true), vector, identity_vector(w, fold, vector));
}

/* A sum of floats rounds otherwise when its terms are merged first. */
bool can_merge_atomic(LLVMValueRef atomic)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    bool may_reassociate = ir.unit->kernel && ir.unit->kernel->flags & WEFT_BUILD_UNSAFE_MATH;
    return fold_identity(operation, LLVMTypeOf(atomic)) && (operation != LLVMAtomicRMWBinOpFAdd || may_reassociate);
}

bool is_foldable_atomic(const struct weft_shapes *shapes, LLVMValueRef instruction)
{
    if (opcode_of(instruction) != LLVMAtomicRMW || !is_uniform(shape_of(shapes, operand(instruction, 0))))
        return false;
    return can_merge_atomic(instruction) && (is_integer(LLVMTypeOf(instruction)) || !LLVMGetFirstUse(instruction));
}

void widen_atomic(struct weft_widener *w, LLVMValueRef instruction)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    LLVMAtomicRMWBinOp fold = operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation;
    bool is_used = LLVMGetFirstUse(instruction);
    struct weft_wide *wide = define_wide(w, instruction);
    LLVMValueRef total = build_splat(w, fold_identity(fold, LLVMTypeOf(instruction)));
    FOR_EACH_VECTOR (copy, w, true) {
        LLVMValueRef lanes = active_lanes(w, fold, operand(instruction, 1), copy);
        if (!is_used) {
            total = copy ? build_fold(fold, total, lanes) : lanes;
            continue;
        }
        lanes = build_fold(fold, total, scan_lanes(w, fold, lanes));
        wide->vectors[copy] = shift_lanes(w, lanes, 1, total);
        total = build_splat(w, build_lane(lanes, w->tile.lanes - 1));
    }
    total = build_lane(is_used ? total : reduce_lanes(w, fold, total, w->tile.lanes), 0);
    LLVMValueRef address = base_of(w, operand(instruction, 0), 0), old = build_clone(instruction);
    LLVMSetOperand(old, 0, address);
    LLVMSetOperand(old, 1, total);
    FOR_EACH_VECTOR (copy, w, true)
        if (is_used)
            wide->vectors[copy] = build_fold(operation, build_splat(w, old), wide->vectors[copy]);
}

static int64_t constant_argument(LLVMValueRef call, unsigned index)
{
    int64_t value;
    if (!is_constant_int(operand(call, index), &value))
        weft_give_up("a sub-group's cluster size must be a constant");
    return value;
}

/* In the order of the WEFT_FOLD_ numbers. */
static LLVMAtomicRMWBinOp read_fold(LLVMValueRef call)
{
    static const LLVMAtomicRMWBinOp on_integers[] = {
        LLVMAtomicRMWBinOpAdd, FOLD_MULTIPLY,          LLVMAtomicRMWBinOpMin,
        LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpUMin, LLVMAtomicRMWBinOpUMax,
        LLVMAtomicRMWBinOpAnd, LLVMAtomicRMWBinOpOr,   LLVMAtomicRMWBinOpXor};
    static const LLVMAtomicRMWBinOp on_floats[] = {LLVMAtomicRMWBinOpFAdd, FOLD_MULTIPLY, LLVMAtomicRMWBinOpFMin,
                                                   LLVMAtomicRMWBinOpFMax};
    return (is_integer(LLVMTypeOf(call)) ? on_integers : on_floats)[constant_argument(call, 1)];
}

static LLVMValueRef build_exclusive_scan(struct weft_widener *w, LLVMAtomicRMWBinOp fold, LLVMValueRef lanes)
{
    LLVMValueRef result = shift_lanes(w, scan_lanes(w, fold, lanes), 1, identity_vector(w, fold, lanes));
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(lanes));
    if (is_integer(type) || fold == FOLD_MULTIPLY)
        return result;
    /* OpenCL's identities are 0 and the infinities. */
    double identity = fold == LLVMAtomicRMWBinOpFAdd ? 0 : fold == LLVMAtomicRMWBinOpFMin ? INFINITY : -INFINITY;
    return build_fold(fold, result, build_splat(w, LLVMConstReal(type, identity)));
}

static LLVMValueRef build_lane_exchange(struct weft_widener *w, LLVMValueRef call)
{

    LLVMValueRef last = build_splat(w, constant(ir.i32, w->tile.lanes - 1));
    LLVMValueRef sources =
        build_binary(LLVMAnd, LLVMBuildFreeze(ir.builder, vector_of(w, operand(call, 1), 0), ""), last);
    return build_permutation(w, vector_of(w, operand(call, 0), 0), sources);
}

static LLVMValueRef build_sub_group_result(struct weft_widener *w, LLVMValueRef call)
{
    const char *name = callee_name(call) + strlen("__weft_");
    if (starts_with(name, "shuffle"))
        return build_lane_exchange(w, call);
    if (starts_with(name, "ballot")) {
        LLVMValueRef votes = active_lanes(w, LLVMAtomicRMWBinOpOr, operand(call, 0), 0);
        return build_splat(w, build_resize(build_mask_bits(LLVMBuildIsNotNull(ir.builder, votes, "")), ir.i32, false));
    }
    LLVMAtomicRMWBinOp fold = read_fold(call);
    LLVMValueRef lanes = active_lanes(w, fold, operand(call, 0), 0);
    if (starts_with(name, "reduce"))
        return reduce_lanes(w, fold, lanes, constant_argument(call, 2) ? constant_argument(call, 2) : w->tile.lanes);
    return starts_with(name, "scan_inclusive") ? scan_lanes(w, fold, lanes) : build_exclusive_scan(w, fold, lanes);
}

/* The tile is one vector, and that is the sub-group. Its barrier needs only to keep LLVM from moving accesses. */
void widen_sub_group_operation(struct weft_widener *w, LLVMValueRef call)
{
    if (kind_of(call) == LLVMVoidTypeKind)
        LLVMBuildFence(ir.builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
    else
        define_wide(w, call)->vectors[0] = build_sub_group_result(w, call);
}
