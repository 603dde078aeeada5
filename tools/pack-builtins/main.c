/* Builds the archive of built-ins.
 *
 *     pack-builtins cut LAYER MODULE ARCHIVE    cuts one module into pieces
 *     pack-builtins join ARCHIVE PART...        merges archives
 *
 * Opening a module costs time for each function in it, even if none is read. Small pieces keep linking quick. */
#include "llvmopencl/ir.h"
#include "llvmopencl/library/archive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS_PER_PIECE = 24 };

/* In the order of the bits of enum weft_layer. */
static const char *const layer_names[] = {"common", "cpu", "avx512", "nvptx"};

struct bytes {
    FILE *stream;
    char *start;
    size_t size;
};

struct writer {
    struct bytes entries, data;
};

/* Returns the offset of the copy, which is aligned as bitcode must be. */
static uint32_t append(struct bytes *bytes, const void *start, size_t size)
{
    if (!bytes->stream && !(bytes->stream = open_memstream(&bytes->start, &bytes->size)))
        err(EXIT_FAILURE, "cannot grow the archive");
    size_t offset = bytes->size, padding = -size % sizeof(uint32_t);
    if (fwrite(start, 1, size, bytes->stream) != size || fwrite("\0\0\0", 1, padding, bytes->stream) != padding ||
        fflush(bytes->stream))
        err(EXIT_FAILURE, "cannot grow the archive");
    return offset;
}

static int compare_entries(const void *left, const void *right, void *data)
{
    const struct weft_archive_entry *a = left, *b = right;
    int order = strcmp((char *)data + a->name, (char *)data + b->name);
    return order ? order : (int)a->layer - (int)b->layer;
}

static void write_archive(struct writer *writer, const char *path)
{
    append(&writer->entries, "", 0);
    append(&writer->data, "", 0);
    struct weft_archive_entry *entries = (struct weft_archive_entry *)writer->entries.start;
    struct weft_archive header = {.count = writer->entries.size / sizeof *entries};
    qsort_r(entries, header.count, sizeof *entries, compare_entries, writer->data.start);
    for (uint32_t i = 1; i < header.count; i++)
        if (compare_entries(&entries[i - 1], &entries[i], writer->data.start) == 0)
            errx(EXIT_FAILURE, "%s is defined twice", writer->data.start + entries[i].name);

    FILE *file = fopen(path, "wb");
    if (!file || fwrite(&header, sizeof header, 1, file) != 1 ||
        fwrite(entries, sizeof *entries, header.count, file) != header.count ||
        fwrite(writer->data.start, 1, writer->data.size, file) != writer->data.size || fclose(file))
        err(EXIT_FAILURE, "%s", path);
}

static LLVMMemoryBufferRef read_file(const char *path)
{
    LLVMMemoryBufferRef buffer;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        errx(EXIT_FAILURE, "%s: %s", path, message);
    return buffer;
}

static bool is_exported(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void run_passes(LLVMModuleRef module, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, nullptr, options);
    if (error)
        errx(EXIT_FAILURE, "%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

/* Leaves definitions for the exported functions numbered from `first` up to `end`, and what only they can reach. */
static void keep_functions(LLVMModuleRef module, unsigned first, unsigned end)
{
    unsigned index = 0;
    FOR_EACH_FUNCTION (function, module) {
        if (!is_exported(function))
            continue;
        if (index < first || index >= end)
            LLVMSetLinkage(function, LLVMAvailableExternallyLinkage);
        index++;
    }
    run_passes(module, "elim-avail-extern,globaldce");
}

static void add_piece(struct writer *writer, LLVMModuleRef module, enum weft_layer layer)
{
    struct weft_archive_entry entries[FUNCTIONS_PER_PIECE];
    unsigned count = 0;
    FOR_EACH_FUNCTION (function, module) {
        if (!is_exported(function))
            continue;
        size_t length;
        const char *name = LLVMGetValueName2(function, &length);
        entries[count++] = (struct weft_archive_entry){.name = append(&writer->data, name, length + 1), .layer = layer};
        /* The linker then reads only the bodies that are called. */
        LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    uint32_t piece = append(&writer->data, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    for (unsigned i = 0; i < count; i++) {
        entries[i].piece = piece;
        entries[i].piece_size = LLVMGetBufferSize(bitcode);
    }
    append(&writer->entries, entries, count * sizeof *entries);
    LLVMDisposeMemoryBuffer(bitcode);
}

/* Halving copies each function a logarithmic number of times. */
static void cut(struct writer *writer, LLVMModuleRef module, enum weft_layer layer)
{
    unsigned count = 0;
    FOR_EACH_FUNCTION (function, module)
        count += is_exported(function);
    if (count <= FUNCTIONS_PER_PIECE) {
        add_piece(writer, module, layer);
        LLVMDisposeModule(module);
        return;
    }
    LLVMModuleRef second = LLVMCloneModule(module);
    keep_functions(module, 0, count / 2);
    keep_functions(second, count / 2, count);
    cut(writer, module, layer);
    cut(writer, second, layer);
}

/* Clang takes every function that it cannot see for convergent, which would pin pure ones in place. */
static void drop_convergence(LLVMValueRef function)
{
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("convergent"));
    FOR_EACH_USE (use, function)
        LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, attribute_kind("convergent"));
}

/* Clang gives code for other targets their conventions, and takes an intrinsic named by an asm label for a function. */
static void use_spir_convention(LLVMValueRef function)
{
    unsigned convention = LLVMGetIntrinsicID(function) ? LLVMCCallConv : LLVMSPIRFUNCCallConv;
    LLVMSetFunctionCallConv(function, convention);
    FOR_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)) && LLVMGetCalledValue(LLVMGetUser(use)) == function)
            LLVMSetInstructionCallConv(LLVMGetUser(use), convention);
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, "target-features",
                                     strlen("target-features"));
}

static void set_attributes(LLVMModuleRef module)
{
    LLVMAttributeRef always_inline =
        LLVMCreateEnumAttribute(LLVMGetModuleContext(module), attribute_kind("alwaysinline"), 0);
    FOR_EACH_FUNCTION (function, module) {
        size_t length;
        if (strstr(LLVMGetValueName2(function, &length), "__weft_lanewise_"))
            drop_convergence(function);
        use_spir_convention(function);
        if (!LLVMIsDeclaration(function) &&
            !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("noinline")))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, always_inline);
    }
}

static void cut_file(struct writer *writer, const char *layer_name, const char *path)
{
    unsigned bit = 0;
    while (strcmp(layer_names[bit], layer_name) != 0)
        if (++bit == sizeof layer_names / sizeof *layer_names)
            errx(EXIT_FAILURE, "there is no layer named %s", layer_name);
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(LLVMContextCreate(), read_file(path), &module))
        errx(EXIT_FAILURE, "%s is not LLVM bitcode", path);
    LLVMSetSourceFileName(module, "", 0);
    set_attributes(module);
    cut(writer, module, 1 << bit);
}

static void add_archive(struct writer *writer, const char *path)
{
    LLVMMemoryBufferRef file = read_file(path);
    const struct weft_archive *archive = (const struct weft_archive *)LLVMGetBufferStart(file);
    const char *data = weft_archive_data(archive);
    uint32_t base = append(&writer->data, data, LLVMGetBufferStart(file) + LLVMGetBufferSize(file) - data);
    for (uint32_t i = 0; i < archive->count; i++) {
        struct weft_archive_entry entry = archive->entries[i];
        entry.name += base;
        entry.piece += base;
        append(&writer->entries, &entry, sizeof entry);
    }
    LLVMDisposeMemoryBuffer(file);
}

int main(int argc, char **argv)
{
    struct writer writer = {};
    if (argc == 5 && strcmp(argv[1], "cut") == 0) {
        cut_file(&writer, argv[2], argv[3]);
        write_archive(&writer, argv[4]);
    } else if (argc >= 3 && strcmp(argv[1], "join") == 0) {
        for (int i = 3; i < argc; i++)
            add_archive(&writer, argv[i]);
        write_archive(&writer, argv[2]);
    } else {
        errx(EXIT_FAILURE, "usage: pack-builtins cut LAYER MODULE ARCHIVE | join ARCHIVE PART...");
    }
    return EXIT_SUCCESS;
}
