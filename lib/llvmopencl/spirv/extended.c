/* Extended instruction sets. OpenCL.std maps onto the built-in functions. */
#include "llvmopencl/spirv/reader.h"

#include <ctype.h>
#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

/* The first letter of a signature gives the result in terms of the first argument:
 *   = the same    e its scalar    i as many ints    n floats of its size    w integers twice as wide
 *   m its scalar, as many times as the last argument has components
 * The others give the arguments. Those in lower case have the first one's type, or point to it.
 *   f floats    s signed    u unsigned    a any numbers    p a pointer    q a pointer to as many ints */
struct function {
    const char *name; /* In any case. */
    const char *signature;
};

#define SIGNED_1 "=s"
#define SIGNED_2 "=ss"
#define SIGNED_3 "=sss"
#define UNSIGNED_1 "=u"
#define UNSIGNED_2 "=uu"
#define UNSIGNED_3 "=uuu"
#define AS(instruction, name, signature) [OpenCLstd_##instruction] = {name, signature}
#define SAME(instruction, signature) AS(instruction, #instruction, signature)
#define BOTH_SIGNS(name, count) AS(S##name, #name, SIGNED_##count), AS(U##name, #name, UNSIGNED_##count)

static const struct function functions[] = {
    SAME(Acos, "=f"),
    SAME(Acosh, "=f"),
    SAME(Acospi, "=f"),
    SAME(Asin, "=f"),
    SAME(Asinh, "=f"),
    SAME(Asinpi, "=f"),
    SAME(Atan, "=f"),
    SAME(Atanh, "=f"),
    SAME(Atanpi, "=f"),
    SAME(Cbrt, "=f"),
    SAME(Ceil, "=f"),
    SAME(Cos, "=f"),
    SAME(Cosh, "=f"),
    SAME(Cospi, "=f"),
    SAME(Erfc, "=f"),
    SAME(Erf, "=f"),
    SAME(Exp, "=f"),
    SAME(Exp2, "=f"),
    SAME(Exp10, "=f"),
    SAME(Expm1, "=f"),
    SAME(Fabs, "=f"),
    SAME(Floor, "=f"),
    SAME(Lgamma, "=f"),
    SAME(Log, "=f"),
    SAME(Log2, "=f"),
    SAME(Log10, "=f"),
    SAME(Log1p, "=f"),
    SAME(Logb, "=f"),
    SAME(Rint, "=f"),
    SAME(Round, "=f"),
    SAME(Rsqrt, "=f"),
    SAME(Sin, "=f"),
    SAME(Sinh, "=f"),
    SAME(Sinpi, "=f"),
    SAME(Sqrt, "=f"),
    SAME(Tan, "=f"),
    SAME(Tanh, "=f"),
    SAME(Tanpi, "=f"),
    SAME(Tgamma, "=f"),
    SAME(Trunc, "=f"),
    SAME(Degrees, "=f"),
    SAME(Radians, "=f"),
    SAME(Sign, "=f"),
    SAME(Normalize, "=f"),
    SAME(Fast_normalize, "=f"),
    SAME(Half_cos, "=f"),
    SAME(Half_exp, "=f"),
    SAME(Half_exp2, "=f"),
    SAME(Half_exp10, "=f"),
    SAME(Half_log, "=f"),
    SAME(Half_log2, "=f"),
    SAME(Half_log10, "=f"),
    SAME(Half_recip, "=f"),
    SAME(Half_rsqrt, "=f"),
    SAME(Half_sin, "=f"),
    SAME(Half_sqrt, "=f"),
    SAME(Half_tan, "=f"),
    SAME(Native_cos, "=f"),
    SAME(Native_exp, "=f"),
    SAME(Native_exp2, "=f"),
    SAME(Native_exp10, "=f"),
    SAME(Native_log, "=f"),
    SAME(Native_log2, "=f"),
    SAME(Native_log10, "=f"),
    SAME(Native_recip, "=f"),
    SAME(Native_rsqrt, "=f"),
    SAME(Native_sin, "=f"),
    SAME(Native_sqrt, "=f"),
    SAME(Native_tan, "=f"),
    SAME(Atan2, "=ff"),
    SAME(Atan2pi, "=ff"),
    SAME(Copysign, "=ff"),
    SAME(Fdim, "=ff"),
    SAME(Fmax, "=ff"),
    SAME(Fmin, "=ff"),
    SAME(Fmod, "=ff"),
    SAME(Hypot, "=ff"),
    SAME(Maxmag, "=ff"),
    SAME(Minmag, "=ff"),
    SAME(Nextafter, "=ff"),
    SAME(Pow, "=ff"),
    SAME(Powr, "=ff"),
    SAME(Remainder, "=ff"),
    SAME(Step, "=ff"),
    SAME(Cross, "=ff"),
    SAME(Half_divide, "=ff"),
    SAME(Half_powr, "=ff"),
    SAME(Native_divide, "=ff"),
    SAME(Native_powr, "=ff"),
    SAME(Fma, "=fff"),
    SAME(Mad, "=fff"),
    SAME(Mix, "=fff"),
    SAME(Smoothstep, "=fff"),
    SAME(Ldexp, "=fS"),
    SAME(Pown, "=fS"),
    SAME(Rootn, "=fS"),
    SAME(Fract, "=fp"),
    SAME(Modf, "=fp"),
    SAME(Sincos, "=fp"),
    SAME(Frexp, "=fq"),
    SAME(Lgamma_r, "=fq"),
    SAME(Remquo, "=ffq"),
    SAME(Ilogb, "if"),
    SAME(Nan, "nu"),
    SAME(Length, "ef"),
    SAME(Fast_length, "ef"),
    SAME(Distance, "eff"),
    SAME(Fast_distance, "eff"),
    SAME(Clz, "=u"),
    SAME(Ctz, "=u"),
    SAME(Popcount, "=u"),
    SAME(Rotate, "=uu"),
    SAME(Bitselect, "=aaa"),
    SAME(Select, "=aaS"),
    SAME(Shuffle, "maU"),
    SAME(Shuffle2, "maaU"),
    AS(FClamp, "clamp", "=fff"),
    AS(FMax_common, "max", "=ff"),
    AS(FMin_common, "min", "=ff"),
    AS(S_Upsample, "upsample", "wsu"),
    AS(U_Upsample, "upsample", "wuu"),
    BOTH_SIGNS(Abs, 1),
    BOTH_SIGNS(Abs_diff, 2),
    BOTH_SIGNS(Add_sat, 2),
    BOTH_SIGNS(Sub_sat, 2),
    BOTH_SIGNS(Hadd, 2),
    BOTH_SIGNS(Rhadd, 2),
    BOTH_SIGNS(Clamp, 3),
    BOTH_SIGNS(Max, 2),
    BOTH_SIGNS(Min, 2),
    BOTH_SIGNS(Mul_hi, 2),
    BOTH_SIGNS(Mad_hi, 3),
    BOTH_SIGNS(Mad_sat, 3),
    BOTH_SIGNS(Mul24, 2),
    BOTH_SIGNS(Mad24, 3),
};

static struct spirv_argument take_argument(struct spirv_reader *r, char letter, LLVMTypeRef first)
{
    if (letter == 'p' || letter == 'q')
        return (struct spirv_argument){.value = spirv_operand(r, SPIRV_POINTER).origin,
                                       .pointee = letter == 'p' ? first : spirv_shaped_like(r->i32, first)};
    struct spirv_value value = spirv_operand(r, letter == 'f'   ? SPIRV_FLOATS
                                                : letter == 'a' ? SPIRV_NUMBERS
                                                                : SPIRV_INTEGERS);
    if (first && islower(letter) && value.type->llvm != first)
        spirv_fail(r, "%%%u has the wrong type", r->now.at[-1]);
    return (struct spirv_argument){.value = value.llvm, .is_unsigned = tolower(letter) == 'u'};
}

static LLVMTypeRef result_of(struct spirv_reader *r, char letter, LLVMTypeRef first, LLVMTypeRef last)
{
    unsigned bits = spirv_scalar_bits(r, first);
    switch (letter) {
    case 'e': return spirv_scalar_of(first);
    case 'i': return spirv_shaped_like(r->i32, first);
    case 'w': return spirv_shaped_like(LLVMIntTypeInContext(r->context, 2 * bits), first);
    case 'm': return spirv_shaped_like(spirv_scalar_of(first), last);
    case 'n':
        return spirv_shaped_like(bits == 16   ? LLVMHalfTypeInContext(r->context)
                                 : bits == 32 ? LLVMFloatTypeInContext(r->context)
                                              : LLVMDoubleTypeInContext(r->context),
                                 first);
    default: return first;
    }
}

static LLVMValueRef call_function(struct spirv_reader *r, const struct function *function)
{
    struct spirv_argument arguments[3] = {take_argument(r, function->signature[1], nullptr)};
    LLVMTypeRef first = LLVMTypeOf(arguments[0].value);
    size_t count = strlen(function->signature) - 1;
    for (size_t i = 1; i < count; i++)
        arguments[i] = take_argument(r, function->signature[i + 1], first);

    char name[32] = "";
    for (size_t i = 0; function->name[i]; i++)
        name[i] = (char)tolower(function->name[i]);
    LLVMTypeRef result = result_of(r, function->signature[0], first, LLVMTypeOf(arguments[count - 1].value));
    return spirv_with_fast_math(r, spirv_built_in(r, result, name, arguments, count));
}

/* `kind` is what follows "vload" or "vstore" in the function's name, before any length. */
static LLVMValueRef load_vector(struct spirv_reader *r, const char *kind, bool has_length)
{
    LLVMTypeRef type = spirv_result_type(r, *kind ? SPIRV_FLOATS : SPIRV_NUMBERS);
    LLVMValueRef offset = spirv_integer_operand(r, r->i64), pointer = spirv_operand(r, SPIRV_POINTER).origin;
    unsigned lanes = spirv_lanes(type);
    if ((has_length ? spirv_word(r) : 1) != lanes || (*kind && spirv_scalar_bits(r, type) != 32))
        spirv_fail(r, "the result has the wrong type");
    const char *name = spirv_format(r, "vload%s%s", *kind && lanes == 1 ? "_half" : kind, spirv_lane_suffix(r, lanes));
    LLVMTypeRef stored = *kind ? LLVMHalfTypeInContext(r->context) : spirv_scalar_of(type);
    return SPIRV_BUILT_IN(r, type, name, SPIRV_UNSIGNED(offset),
                          {.value = pointer, .pointee = stored, .is_const = true});
}

static LLVMValueRef store_vector(struct spirv_reader *r, const char *kind, bool has_rounding)
{
    struct spirv_value data = spirv_operand(r, *kind ? SPIRV_FLOATS : SPIRV_NUMBERS);
    LLVMValueRef offset = spirv_integer_operand(r, r->i64), pointer = spirv_operand(r, SPIRV_POINTER).origin;
    unsigned lanes = spirv_lanes(data.type->llvm);
    const char *rounding = has_rounding ? spirv_rounding_suffix(r, spirv_word(r)) : "";
    const char *name =
        spirv_format(r, "vstore%s%s%s", *kind && lanes == 1 ? "_half" : kind, spirv_lane_suffix(r, lanes), rounding);
    LLVMTypeRef stored = *kind ? LLVMHalfTypeInContext(r->context) : spirv_scalar_of(data.type->llvm);
    return SPIRV_BUILT_IN(r, r->void_type, name, SPIRV_SIGNED(data.llvm), SPIRV_UNSIGNED(offset),
                          {.value = pointer, .pointee = stored});
}

LLVMValueRef spirv_printf(struct spirv_reader *r, LLVMValueRef *arguments, size_t count)
{
    LLVMTypeRef format = LLVMPointerTypeInContext(r->context, WEFT_SPACE_CONSTANT);
    return spirv_call(r, spirv_declare(r, "printf", LLVMFunctionType(r->i32, &format, 1, true)), arguments, count);
}

static LLVMValueRef read_printf(struct spirv_reader *r)
{
    size_t count = spirv_remaining(r);
    LLVMValueRef *arguments = spirv_allocate(r, count + 1, sizeof *arguments);
    arguments[0] = spirv_pointer_operand(r, WEFT_SPACE_CONSTANT);
    for (size_t i = 1; i < count; i++) {
        /* C's default promotions. */
        struct spirv_value value = spirv_operand(r, SPIRV_NUMBERS | SPIRV_BOOL | SPIRV_POINTER);
        if (value.type->kind == SPIRV_FLOAT)
            value.llvm = LLVMBuildFPCast(r->builder, value.llvm, LLVMDoubleTypeInContext(r->context), "");
        else if ((value.type->kind & (SPIRV_INTEGER | SPIRV_BOOL)) && value.type->size < sizeof(int32_t))
            value.llvm = spirv_resize(r, value.llvm, r->i32, false);
        arguments[i] = value.llvm;
    }
    return spirv_printf(r, arguments, count);
}

static LLVMValueRef read_standard_instruction(struct spirv_reader *r, uint32_t instruction)
{
    switch (instruction) {
    case OpenCLstd_Vloadn: return load_vector(r, "", true);
    case OpenCLstd_Vload_half: return load_vector(r, "_half", false);
    case OpenCLstd_Vload_halfn: return load_vector(r, "_half", true);
    case OpenCLstd_Vloada_halfn: return load_vector(r, "a_half", true);
    case OpenCLstd_Vstoren: return store_vector(r, "", false);
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_halfn: return store_vector(r, "_half", false);
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn_r: return store_vector(r, "_half", true);
    case OpenCLstd_Vstorea_halfn: return store_vector(r, "a_half", false);
    case OpenCLstd_Vstorea_halfn_r: return store_vector(r, "a_half", true);
    case OpenCLstd_Printf: return read_printf(r);
    case OpenCLstd_Prefetch: return spirv_skip(r);
    default: break;
    }
    if (instruction >= sizeof functions / sizeof *functions || !functions[instruction].name)
        spirv_fail(r, "OpenCL.std has no instruction %u", instruction);
    return call_function(r, &functions[instruction]);
}

static LLVMValueRef read_import(struct spirv_reader *r)
{
    const char *name = r->now.result->instruction_set = spirv_string(r);
    for (size_t i = 0; i < weft_spirv_instruction_set_count; i++)
        if (strcmp(name, weft_spirv_instruction_sets[i]) == 0)
            return nullptr;
    if (!weft_has_prefix(name, "NonSemantic."))
        spirv_fail(r, "instruction set %s is not supported", name);
    return nullptr;
}

static LLVMValueRef read_instruction(struct spirv_reader *r)
{
    const struct spirv_entry *set = spirv_id(r);
    uint32_t instruction = spirv_word(r);
    if (!set->instruction_set)
        spirv_fail(r, "%%%u is not an instruction set", set->id);
    if (weft_has_prefix(set->instruction_set, "NonSemantic.Shader.DebugInfo."))
        return spirv_read_debug_instruction(r, instruction);
    if (strcmp(set->instruction_set, "OpenCL.std") != 0)
        return spirv_skip(r);
    if (!r->label)
        spirv_fail(r, "it stands outside a block");
    return read_standard_instruction(r, instruction);
}

const struct spirv_rule spirv_extended_rules[] = {
    SPIRV_RULE(ExtInstImport, read_import, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(ExtInst, read_instruction, .place = SPIRV_ANYWHERE),
    {},
};
