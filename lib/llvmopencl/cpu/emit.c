/* Code generation and linking. No file is written, and no library is needed until the result is loaded. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/cpu/cpu.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/machine.h"
#include "llvmopencl/program/program.h"

#include <errno.h>
#include <llvm-c/Object.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory_file {
    int descriptor;
    char path[32];
};

/* A symbol that generated code leaves undefined comes from the first library whose prefix it has. The linker gets an
 * empty stand-in with the library's name, which it records for the loader. */
static struct library {
    const char *prefix, *name;
    struct memory_file stand_in;
} libraries[] = {
    {"Sleef_", "libsleef.so.3", {}},
    {"mem", "libc.so.6", {}},
    {"__", "libgcc_s.so.1", {}},
    {"", "libm.so.6", {}},
};

enum { LIBRARY_COUNT = sizeof libraries / sizeof *libraries };

static struct memory_file create_file(struct weft_span contents)
{
    struct memory_file file = {.descriptor = memfd_create("weft", MFD_CLOEXEC)};
    if (file.descriptor < 0 || !weft_write_file(file.descriptor, contents))
        weft_give_up("the compiler cannot make a file in memory: %s", strerror(errno));
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

/* `extra` holds the inputs and any further options. */
static bool run_linker(struct weft_unit *unit, const char *const *extra, size_t extra_count, struct weft_bytes *output)
{
    const char *arguments[16 + LIBRARY_COUNT] = {
        "ld.lld", "-shared", "--threads=1", "-Bsymbolic", "--hash-style=gnu", "--eh-frame-hdr", "-o", "-",
    };
    size_t count = 0;
    while (arguments[count])
        count++;
    memcpy(arguments + count, extra, extra_count * sizeof *extra);

    /* Given a path, lld would write beside it and rename. */
    struct memory_file linked = create_file(weft_span_of_text(nullptr));
    int standard_output = dup(STDOUT_FILENO);
    bool succeeded =
        dup2(linked.descriptor, STDOUT_FILENO) >= 0 && weft_lld_link(arguments, count + extra_count, &unit->log) &&
        lseek(linked.descriptor, 0, SEEK_SET) == 0 && weft_bytes_read_file(output, linked.descriptor, SIZE_MAX / 2);
    dup2(standard_output, STDOUT_FILENO);
    close(standard_output);
    close(linked.descriptor);
    return succeeded || weft_unit_error(unit, "linking failed");
}

static bool make_stand_in(struct weft_unit *unit, struct library *library)
{
    if (library->stand_in.path[0])
        return true;
    LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", unit->context);
    LLVMSetTarget(empty, LLVMGetTarget(unit->module));
    struct weft_bytes object = {}, linked = {};
    bool succeeded = weft_emit(unit, empty, LLVMObjectFile, &object);
    struct memory_file input = create_file(weft_span_of_bytes(&object));
    succeeded = succeeded && run_linker(unit, (const char *[]){"-soname", library->name, input.path}, 3, &linked);
    if (succeeded)
        library->stand_in = create_file(weft_span_of_bytes(&linked));
    close(input.descriptor);
    weft_bytes_free(&object);
    weft_bytes_free(&linked);
    LLVMDisposeModule(empty);
    return succeeded;
}

static void find_needed_libraries(struct weft_unit *unit, struct weft_span object, bool needed[LIBRARY_COUNT])
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(object.data, object.size, "", false);
    char *error = nullptr;
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, nullptr, &error);
    if (!binary)
        weft_give_up("the generated code cannot be read: %s", error);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
        const char *name = LLVMGetSymbolName(symbol);
        LLVMMoveToContainingSection(section, symbol);
        if (!LLVMObjectFileIsSectionIteratorAtEnd(binary, section) || !*name)
            continue;
        if (weft_has_prefix(name, "_Z") || weft_has_prefix(name, "__weft_"))
            weft_unit_error(unit, "the built-in function %s is not available on the CPU", name);
        size_t i = 0;
        while (!weft_has_prefix(name, libraries[i].prefix))
            i++;
        needed[i] = true;
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    LLVMDisposeMemoryBuffer(buffer);
}

static bool link_object(struct weft_unit *unit, struct weft_span object, struct weft_bytes *output)
{
    bool needed[LIBRARY_COUNT] = {};
    find_needed_libraries(unit, object, needed);
    struct memory_file input = create_file(object);
    const char *inputs[1 + LIBRARY_COUNT] = {input.path};
    size_t count = 1;
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        if (needed[i] && make_stand_in(unit, &libraries[i]))
            inputs[count++] = libraries[i].stand_in.path;
    bool succeeded = !unit->has_failed && run_linker(unit, inputs, count, output);
    close(input.descriptor);
    return succeeded;
}

/* A profiler should charge the kernel with the parts of it that were not inlined: "weft.tiles" becomes "KERNEL.tiles".
 */
static void name_parts_after_kernel(const struct weft_unit *unit)
{
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!weft_has_prefix(weft_name_of(function), "weft."))
            continue;
        struct weft_bytes name = {};
        weft_bytes_printf(&name, "%s%s", unit->kernel->name, strchr(weft_name_of(function), '.'));
        if (!name.failed)
            LLVMSetValueName2(function, name.data, name.size);
        weft_bytes_free(&name);
    }
}

bool weft_generate_shared_object(struct weft_unit *unit, struct weft_bytes *output)
{
    name_parts_after_kernel(unit);
    /* The object then has no symbol that names its source file, which would look like an undefined one. */
    LLVMSetSourceFileName(unit->module, "", 0);
    struct weft_bytes object = {};
    bool succeeded = weft_generate_code(unit, LLVMObjectFile, &object);
    double start = weft_unit_clock();
    succeeded = succeeded && link_object(unit, weft_span_of_bytes(&object), output);
    weft_unit_log_time(unit, "linking", start);
    weft_bytes_free(&object);
    return succeeded;
}
