/* reshape-range: a kernel that takes one flat id apart, as in x = id % width and y = id / width, gets a range with
 * those dimensions instead. Its coordinates are then ids, which are strided, and tiles can have rows. */
#include "llvmopencl/workgroup/kernel.h"

enum { SHORTEST_ROW = 6, FEWEST_SLICES = 4, MAX_DIGITS = 64 };

/* id % end / start, where `start` divides `end`. An end of 0 stands for none. */
struct digit {
    LLVMValueRef value;
    uint64_t start, end;
};

/* Returns false unless `user` is a digit of `of`, or the same in another type. */
static bool read_digit(const struct digit *of, LLVMValueRef user, uint64_t total, struct digit *digit)
{
    *digit = (struct digit){user, of->start, of->end};
    LLVMOpcode opcode = opcode_of(user);
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc || opcode == LLVMFreeze)
        return kind_of(user) == LLVMIntegerTypeKind && bits_of(user) >= 32;
    int64_t amount;
    if (!LLVMIsABinaryOperator(user) || operand(user, 0) != of->value || !is_constant_int(operand(user, 1), &amount) ||
        amount <= 0 || (uint64_t)amount >= total)
        return false;
    bool shifts = opcode == LLVMLShr || opcode == LLVMAShr;
    if (shifts ? amount > 30 : opcode == LLVMAnd ? !is_power_of_two(amount + 1) : !is_division(user))
        return false;
    uint64_t cut = of->start * (shifts ? INT64_C(1) << amount : amount + (opcode == LLVMAnd));
    *(shifts || opcode == LLVMUDiv || opcode == LLVMSDiv ? &digit->start : &digit->end) = cut;
    return cut < total && of->end % cut == 0;
}

/* Each comes after the one that it is made from. */
static struct weft_list find_digits(LLVMValueRef id, uint64_t total)
{
    struct weft_list digits = {};
    struct digit *digit = TEMPORARY(struct digit, 1);
    *digit = (struct digit){id, 1, 0};
    weft_list_add(&digits, digit);
    FOR_EACH (struct digit *, known, digits)
        FOR_EACH_USE (use, known->value) {
            digit = TEMPORARY(struct digit, 1);
            if (digits.count < MAX_DIGITS && read_digit(known, LLVMGetUser(use), total, digit))
                weft_list_add(&digits, digit);
        }
    return digits;
}

/* The smallest place where the id is cut that is a larger multiple of `step`, or 0. The last slice may be partly
 * empty, so there must be several. */
static uint64_t next_cut(const struct weft_list *digits, uint64_t step, uint64_t total)
{
    uint64_t best = 0;
    FOR_EACH (struct digit *, digit, *digits)
        for (unsigned i = 0; i < 2; i++) {
            uint64_t cut = i ? digit->end : digit->start;
            if (cut > step && cut >= SHORTEST_ROW && cut % step == 0 && (!best || cut < best) &&
                (total % cut == 0 || total / cut >= FEWEST_SLICES))
                best = cut;
        }
    return best;
}

/* id = the sum of ids[i] * steps[i]. */
struct layout {
    uint64_t steps[4]; /* Then zeros. */
    unsigned count;
};

static bool fits_layout(const struct layout *layout, uint64_t cut)
{
    for (unsigned i = 0; cut && i < layout->count; i++)
        if (cut % layout->steps[i] && layout->steps[i] % cut)
            return false;
    return true;
}

static LLVMValueRef build_digit(const struct layout *layout, uint64_t start, uint64_t end)
{
    LLVMValueRef sum = constant(ir.i32, 0);
    for (unsigned i = 0; i < layout->count; i++) {
        uint64_t step = layout->steps[i], next = layout->steps[i + 1];
        if ((next && next <= start) || (end && step >= end))
            continue;
        LLVMValueRef part = parameter(PARAMETER_ID + i);
        if (end && (!next || end < next))
            part = build_binary(LLVMURem, part, constant(ir.i32, (int64_t)(end / step)));
        part = step < start ? build_binary(LLVMUDiv, part, constant(ir.i32, (int64_t)(start / step)))
                            : build_exact_multiply(part, constant(ir.i32, (int64_t)(step / start)));
        sum = build_exact_add(sum, part);
    }
    return sum;
}

static LLVMValueRef first_statement(LLVMValueRef kernel)
{
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel));
    while (opcode_of(first) == LLVMAlloca)
        first = LLVMGetNextInstruction(first);
    return first;
}

static void return_unless(LLVMValueRef condition, LLVMValueRef statement)
{
    LLVMBasicBlockRef head = split_before(statement), outside = new_block("");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(head);
    LLVMBuildCondBr(ir.builder, condition, LLVMGetInstructionParent(statement), outside);
    build_at_end(outside);
    LLVMBuildRetVoid(ir.builder);
}

static void apply_layout(const struct layout *layout, const struct weft_list *digits, uint64_t total)
{
    LLVMValueRef kernel = kernel_function(), statement = first_statement(kernel);
    LLVMValueRef id = LLVMGetParam(kernel, PARAMETER_ID);
    struct weft_list users = users_of(id);
    build_before(statement);
    LLVMValueRef flat = build_digit(layout, 1, 0);
    FOR_EACH (LLVMValueRef, user, users)
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (operand(user, i) == id)
                LLVMSetOperand(user, i, flat);
    FOR_EACH (struct digit *, digit, *digits)
        if (digit->value != id && fits_layout(layout, digit->start) && fits_layout(layout, digit->end))
            LLVMReplaceAllUsesWith(digit->value, build_resize(build_digit(layout, digit->start, digit->end),
                                                              LLVMTypeOf(digit->value), false));
    for (unsigned i = 0; i < layout->count; i++) {
        uint64_t extent = ((layout->steps[i + 1] ? layout->steps[i + 1] : total) - 1) / layout->steps[i] + 1;
        set_range_extent(i, extent);
        limit_parameter(PARAMETER_ID + i, extent);
    }
    if (total % layout->steps[layout->count - 1])
        return_unless(build_compare(LLVMIntULT, flat, constant(ir.i32, (int64_t)total)), statement);
}

bool reshape_range(void)
{
    uint64_t total = range_extent(0);
    if (!may_change_range() || total > INT32_MAX / 2 || range_extent(1) > 1 || range_extent(2) > 1)
        return true;
    struct weft_list digits = find_digits(LLVMGetParam(kernel_function(), PARAMETER_ID), total);
    struct layout layout = {{1}, 1};
    while (layout.count < 3 && (layout.steps[layout.count] = next_cut(&digits, layout.steps[layout.count - 1], total)))
        layout.count++;
    if (layout.count > 1) {
        apply_layout(&layout, &digits, total);
        weft_unit_remark(ir.unit, nullptr, "the range is run as %u by %u by %u, as the kernel divides its id",
                         range_extent(0), range_extent(1), range_extent(2));
    }
    return true;
}
