#include "arithmetic.h"

#include <math.h>
#include <string.h>

typedef __int128 wide;

uint64_t normalise(enum scalar scalar, uint64_t bits)
{
    unsigned spare = 64 - 8 * scalar_size(scalar);
    return is_signed(scalar) ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

uint64_t from_real(enum scalar scalar, double number)
{
    float narrow = (float)number;
    return read_component(scalar, scalar == FLOAT ? (uint8_t *)&narrow : (uint8_t *)&number, 0);
}

uint64_t from_integer(enum scalar scalar, int64_t number)
{
    return is_real(scalar) ? from_real(scalar, (double)number) : normalise(scalar, number);
}

double to_real(enum scalar scalar, uint64_t bits)
{
    union {
        uint64_t bits;
        float narrow;
        double full;
    } view = {bits};
    return scalar == FLOAT ? view.narrow : view.full;
}

bool is_nan(enum scalar scalar, uint64_t bits)
{
    return is_real(scalar) && isnan(to_real(scalar, bits));
}

uint64_t highest(enum scalar scalar)
{
    return UINT64_MAX >> (64 - 8 * scalar_size(scalar) + is_signed(scalar));
}

uint64_t lowest(enum scalar scalar)
{
    return is_signed(scalar) ? ~highest(scalar) : 0;
}

uint64_t read_component(enum scalar scalar, const uint8_t *bytes, size_t index)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes + index * scalar_size(scalar), scalar_size(scalar));
    return normalise(scalar, bits);
}

void write_component(enum scalar scalar, uint8_t *bytes, size_t index, uint64_t bits)
{
    memcpy(bytes + index * scalar_size(scalar), &bits, scalar_size(scalar));
}

static wide widen(enum scalar scalar, uint64_t bits)
{
    return is_signed(scalar) ? (wide)(int64_t)bits : (wide)bits;
}

static wide saturated(enum scalar scalar, wide number)
{
    wide low = widen(scalar, lowest(scalar)), high = highest(scalar);
    return number < low ? low : number > high ? high : number;
}

static uint64_t compare(enum operation op, struct type type, bool less, bool equal, bool greater)
{
    const bool outcomes[] = {less, less || equal, greater, greater || equal, equal, !equal};
    uint64_t truth = outcomes[op - LESS];
    return type.width > 1 ? -truth : truth;
}

static bool compute_real(enum operation op, struct type type, const uint64_t operands[3], uint64_t *result)
{
    double a = to_real(type.scalar, operands[0]), b = to_real(type.scalar, operands[1]);
    double c = to_real(type.scalar, operands[2]), number;
    if ((op == FMIN || op == FMAX) && a == b && operands[0] != operands[1])
        return false;
    /* A double has enough digits that rounding these twice gives the correctly rounded float. */
    switch (op) {
    case ADD: number = a + b; break;
    case SUBTRACT: number = a - b; break;
    case MULTIPLY: number = a * b; break;
    case DIVIDE: number = a / b; break;
    case SQRT: number = sqrt(a); break;
    case NEGATE: number = -a; break;
    case FMIN: number = fmin(a, b); break;
    case FMAX: number = fmax(a, b); break;
    case FABS: number = fabs(a); break;
    case FLOOR: number = floor(a); break;
    case CEIL: number = ceil(a); break;
    case TRUNC: number = trunc(a); break;
    case RINT: number = rint(a); break;
    case FMA: number = type.scalar == FLOAT ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c); break;
    default: *result = compare(op, type, (a < b), a == b, (a > b)); return true;
    }
    *result = from_real(type.scalar, number);
    return true;
}

static bool fits_24_bits(enum scalar scalar, wide number)
{
    return is_signed(scalar) ? number >= -(1 << 23) && number < 1 << 23 : number < 1 << 24;
}

static bool compute_integer(enum operation op, struct type type, bool wraps, const uint64_t operands[3],
                            uint64_t *result)
{
    enum scalar scalar = type.scalar;
    enum scalar promoted = type.width == 1 && scalar < INT ? INT : scalar;
    wide a = widen(scalar, operands[0]), b = widen(scalar, operands[1]), c = widen(scalar, operands[2]), number;
    wide product = (wide)((unsigned __int128)a * (unsigned __int128)b);
    uint64_t pattern = normalise(unsigned_like(scalar), operands[0]);
    unsigned bits = 8 * scalar_size(scalar), turn = operands[1] % bits;
    unsigned shift = operands[1] & (8 * scalar_size(promoted) - 1);
    if (((op == DIVIDE || op == REMAINDER) && (b == 0 || saturated(promoted, a / b) != a / b)) ||
        (op == CLAMP && b > c) || (op == MUL24 && !(fits_24_bits(scalar, a) && fits_24_bits(scalar, b))))
        return false;
    switch (op) {
    case ADD: number = a + b; break;
    case SUBTRACT: number = a - b; break;
    case MULTIPLY:
    case MUL24: number = product; break;
    case DIVIDE: number = a / b; break;
    case REMAINDER: number = a % b; break;
    case NEGATE: number = -a; break;
    case SHIFT_LEFT: number = operands[0] << shift; break;
    case SHIFT_RIGHT: number = a >> shift; break;
    case BIT_AND: number = a & b; break;
    case BIT_OR: number = a | b; break;
    case BIT_XOR: number = a ^ b; break;
    case BIT_NOT: number = ~a; break;
    case MIN: number = a < b ? a : b; break;
    case MAX: number = a > b ? a : b; break;
    case CLAMP: number = a < b ? b : a > c ? c : a; break;
    case ABS: number = a < 0 ? -a : a; break;
    case MUL_HI: number = product >> bits; break;
    case ROTATE: number = turn ? pattern << turn | pattern >> (bits - turn) : pattern; break;
    case POPCOUNT: number = __builtin_popcountll(pattern); break;
    case CLZ: number = pattern ? __builtin_clzll(pattern) - (64 - bits) : bits; break;
    case ADD_SAT: number = saturated(scalar, a + b); break;
    case SUB_SAT: number = saturated(scalar, a - b); break;
    case HADD: number = (a + b) >> 1; break;
    case BITSELECT: number = (a & ~c) | (b & c); break;
    default: *result = compare(op, type, (a < b), a == b, (a > b)); return true;
    }
    *result = normalise(scalar, (uint64_t)number);
    bool can_overflow = (op <= NEGATE || op == MUL24) && is_signed(promoted) && !wraps;
    return !can_overflow || saturated(promoted, number) == number;
}

bool compute(enum operation op, struct type type, bool wraps, const uint64_t operands[3], uint64_t *result)
{
    if (op == SELECT) {
        *result = operands[(int64_t)operands[2] < 0];
        return true;
    }
    return is_real(type.scalar) ? compute_real(op, type, operands, result)
                                : compute_integer(op, type, wraps, operands, result);
}

uint64_t combine(enum operation op, enum scalar scalar, uint64_t a, uint64_t b)
{
    uint64_t result = 0;
    compute_integer(op, scalar_of(scalar), true, (uint64_t[3]){a, b}, &result);
    return result;
}

bool compute_conversion(enum scalar to, enum scalar from, bool saturate, uint64_t operand, uint64_t *result)
{
    if (is_real(from) && is_real(to)) {
        *result = from_real(to, to_real(from, operand));
        return true;
    }
    wide number = widen(from, operand);
    if (is_real(to)) {
        *result = from_real(to, to == FLOAT ? (float)number : (double)number);
        return true;
    }
    if (is_real(from)) {
        double real = to_real(from, operand);
        number = isnan(real) ? 0 : (wide)fmin(fmax(real, -0x1p100), 0x1p100);
        if (!saturate && (isnan(real) || saturated(to, number) != number))
            return false;
    }
    *result = normalise(to, (uint64_t)(saturate ? saturated(to, number) : number));
    return true;
}
