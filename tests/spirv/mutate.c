/* Mutations for libFuzzer that keep a module's instructions whole, so that they get past the first pass. */
#include "common/spirv_environment.h"

#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

/* Returns the start of a whole instruction, each as likely as another, or 0. */
static size_t pick_instruction(const uint32_t *words, size_t count, unsigned *seed)
{
    size_t chosen = 0, seen = 0;
    for (size_t at = WEFT_SPIRV_HEADER_WORDS; at < count;) {
        size_t length = words[at] >> SpvWordCountShift;
        if (length == 0 || length > count - at)
            break;
        if (rand_r(seed) % ++seen == 0)
            chosen = at;
        at += length;
    }
    return chosen;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    enum { BYTES, OPCODE, OPERAND, TYPE, LONGER, SHORTER, MUTATION_COUNT };
    enum { CORE_OPCODES = 410, ONE_WORD = 1 << SpvWordCountShift };
    uint32_t *words = (uint32_t *)data;
    size_t count = size / sizeof *words, at = pick_instruction(words, count, &seed);
    size_t length = at ? words[at] >> SpvWordCountShift : 0, end = at + length;
    if (length < 2 || size + sizeof *words > limit)
        return LLVMFuzzerMutate(data, size, limit);

    uint32_t id = rand_r(&seed) % (words[3] | 1);
    switch (rand_r(&seed) % MUTATION_COUNT) {
    case OPCODE: words[at] = length * ONE_WORD + rand_r(&seed) % CORE_OPCODES; return size;
    case OPERAND: words[at + 1 + rand_r(&seed) % (length - 1)] = id; return size;
    case TYPE: words[at + 1] = id; return size;
    case LONGER:
        memmove(&words[end + 1], &words[end], (count - end) * sizeof *words);
        words[end] = id;
        words[at] += ONE_WORD;
        return size + sizeof *words;
    case SHORTER:
        memmove(&words[end - 1], &words[end], (count - end) * sizeof *words);
        words[at] -= ONE_WORD;
        return size - sizeof *words;
    default: return LLVMFuzzerMutate(data, size, limit);
    }
}
