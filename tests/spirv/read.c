/* spirv-read print FILE      prints the module's IR, or why it is refused
 * spirv-read corrupt FILE    reads the module cut short at each word, and with each word changed in several ways */
#include "common/bytes.h"
#include "fuzz.h"
#include "llvmopencl/spirv/spirv.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print(const struct weft_bytes *binary)
{
    LLVMContextRef context = LLVMContextCreate();
    char *error;
    LLVMModuleRef module = weft_spirv_read(context, binary->data, binary->size, nullptr, 0, &error);
    char *ir = module ? LLVMPrintModuleToString(module) : nullptr;
    puts(module ? ir : error);
    LLVMDisposeMessage(ir);
    free(error);
    LLVMContextDispose(context);
}

static void corrupt(struct weft_bytes *binary)
{
    uint32_t *words = (uint32_t *)binary->data;
    for (size_t i = 0; i < binary->size / sizeof *words; i++) {
        LLVMFuzzerTestOneInput((uint8_t *)words, i * sizeof *words);
        uint32_t original = words[i];
        const uint32_t changes[] = {0, UINT32_MAX, original + 1, original - 1, original + 0x10000, original - 0x10000};
        for (size_t j = 0; j < sizeof changes / sizeof *changes; j++) {
            words[i] = changes[j];
            LLVMFuzzerTestOneInput((uint8_t *)words, binary->size);
        }
        words[i] = original;
    }
}

int main(int argc, char **argv)
{
    struct weft_bytes binary = {};
    if (argc != 3 || !weft_bytes_read_file(&binary, open(argv[2], O_RDONLY), SIZE_MAX))
        return EXIT_FAILURE;
    if (strcmp(argv[1], "corrupt") == 0)
        corrupt(&binary);
    else
        print(&binary);
    weft_bytes_free(&binary);
    return EXIT_SUCCESS;
}
