/* Files built into the executable. */
#pragma once

/* Defines `name`, the file's bytes and then a zero byte, and `name`_end, which points at that byte. */
#define WEFT_EMBED(name, path)                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n" #name "_end:\n" \
            ".byte 0\n.popsection");                                                   \
    extern const char name[], name##_end[]
