/* Runs Clang on OpenCL C or C++ for OpenCL. */
#include "common/extensions.h"
#include "llvmopencl/frontend/files.h"

#include <stdlib.h>
#include <string.h>

#define PRELUDE WEFT_OWN_FOLDER "/prelude.h"
#define EXTENSIONS WEFT_OWN_FOLDER "/extensions.h"
#define UNNAMED_SOURCE "<source>"

/* Clang wants a zero byte after each file. */
static const char base_header[] = {
#embed WEFT_CLANG_BASE_HEADER suffix(, 0)
};
static const char extension_declarations[] = {
#embed WEFT_EXTENSION_DECLARATIONS suffix(, 0)
};

static const char *const fixed_arguments[] = {
    "-triple=spir64-unknown-unknown",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-internal-isystem",
    WEFT_OWN_FOLDER,
    "-include",
    (PRELUDE),
    "-cl-kernel-arg-info",
    /* No pass runs here. Below -O1, Clang would leave out the bodies of inline functions. */
    "-O2",
    /* Real kernels read memory through pointers of other types, and pass values that they never set. */
    "-relaxed-aliasing",
    "-no-enable-noundef-analysis",
    "-fno-threadsafe-statics",
    "-fno-rtti",
    "-ferror-limit",
    "100",
    /* Generated source may be one huge line, of which each message would hold a copy. */
    "-fmessage-length=400",
    /* Applications often count a string's terminator in its length. */
    "-Wno-null-character",
};

/* Clang took these as warnings until lately, and libraries still generate such code. */
static const char *const lenient_arguments[] = {
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=return-mismatch",
};

/* `arguments` holds strings one after another, each with its zero byte. */
[[gnu::format(printf, 2, 3)]] static void add(struct weft_bytes *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    weft_bytes_vprintf(arguments, format, values);
    va_end(values);
    weft_bytes_append(arguments, "", 1);
}

static bool is_in_language(const struct weft_extension *extension, unsigned family)
{
    return extension->flags & family && extension->flags & (WEFT_IN_LANGUAGE | WEFT_FEATURE);
}

static void add_extensions(struct weft_bytes *arguments, unsigned family, unsigned language_version)
{
    weft_bytes_printf(arguments, "-cl-ext=-all");
    for (const struct weft_extension *extension = weft_extensions; extension->name; extension++)
        if (is_in_language(extension, family))
            weft_bytes_printf(arguments, ",+%s", extension->name);
    weft_bytes_append(arguments, "", 1);
    /* Clang defines only the names that it knows, and some of them only from OpenCL C 2.0 on. */
    for (const struct weft_extension *extension = weft_extensions; extension->name; extension++)
        if (is_in_language(extension, family) && (!(extension->flags & WEFT_FEATURE) || language_version >= 200))
            add(arguments, "-D%s=1", extension->name);
}

static uint32_t kernel_flags(const struct weft_options *options)
{
    uint32_t flags = options->flags | (options->language_version < 200 ? WEFT_BUILD_UNIFORM_GROUPS : 0);
    /* A variable has no one value while work-items run in lanes. */
    return flags & WEFT_BUILD_DEBUG && !options->asks_for_optimisation ? flags | WEFT_BUILD_OPT_DISABLE : flags;
}

static void add_debug_information(struct weft_bytes *arguments, const struct weft_request *request, uint32_t flags)
{
    bool has_variables = flags & WEFT_BUILD_DEBUG && flags & WEFT_BUILD_OPT_DISABLE;
    add(arguments, "-debug-info-kind=%s", has_variables ? "limited" : "line-tables-only");
    add(arguments, "-dwarf-version=5");
    add(arguments, "-debugger-tuning=gdb");
    if (flags & WEFT_BUILD_DEBUG)
        add(arguments, "-fdebug-compilation-dir=%s", request->folder);
    if (request->keeps_source)
        add(arguments, "-gembed-source");
    if (*request->debug_path)
        add(arguments, "-fdebug-prefix-map=" UNNAMED_SOURCE "=%s", request->debug_path);
}

static void list_arguments(struct weft_bytes *arguments, const struct weft_request *request,
                           const struct weft_options *options, bool keeps_names)
{
    for (size_t i = 0; i < sizeof fixed_arguments / sizeof *fixed_arguments; i++)
        add(arguments, "%s", fixed_arguments[i]);
    for (size_t i = 0; !options->warnings_are_errors && i < sizeof lenient_arguments / sizeof *lenient_arguments; i++)
        add(arguments, "%s", lenient_arguments[i]);
    add(arguments, "-x%s", options->language == WEFT_LANGUAGE_CXX ? "clcpp" : "cl");
    add(arguments, "-cl-std=%s", options->standard);
    add(arguments, "-ffp-contract=%s", options->flags & WEFT_BUILD_UNSAFE_MATH ? "fast" : "on");
    add(arguments, "-D__OPENCL_VERSION__=%d", WEFT_OPENCL_VERSION);
    add_extensions(arguments, request->family, options->language_version);
    if (!keeps_names)
        add(arguments, "-discard-value-names");
    if (options->flags & WEFT_BUILD_DEBUG || request->wants_remarks || request->keeps_source)
        add_debug_information(arguments, request, kernel_flags(options));
    if (weft_find_input(request, WEFT_INPUT_HEADER))
        add(arguments, "-I" WEFT_HEADER_FOLDER);
    weft_bytes_append(arguments, options->clang_arguments.data, options->clang_arguments.size);
}

/* What is read between Clang's own header and the source. */
static void write_prelude(struct weft_bytes *prelude, const struct weft_options *options)
{
    weft_bytes_printf(prelude, "#pragma clang system_header\n"
                               /* Kernels take these to mean that a SPIR consumer is what runs them. */
                               "#undef __SPIR__\n#undef __SPIR64__\n#undef __SPIR\n#undef __SPIR64\n"
                               "#define CL_VERSION_3_1 310\n");
    /* Clang stops at 3.0, from which 3.1 differs only in the features that it requires. */
    if (options->language_version == 310)
        weft_bytes_printf(prelude, "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 310\n");
}

static LLVMModuleRef run_clang(struct weft_unit *unit, const struct weft_bytes *arguments, struct weft_files *files)
{
    const char **list = weft_allocate(arguments->size, sizeof *list);
    size_t count = 0;
    for (size_t at = 0; at < arguments->size; at += strlen(arguments->data + at) + 1)
        list[count++] = arguments->data + at;
    LLVMModuleRef module = weft_clang_compile(unit->context, list, count, &files->host, &unit->log);
    free(list);
    return module;
}

/* Reading the declarations that Clang lacks would take longer than most programs do, so a program gets them only once
 * it has failed for want of one. */
static LLVMModuleRef run_clang_with_extensions(struct weft_unit *unit, struct weft_bytes *arguments,
                                               struct weft_files *files)
{
    size_t log_start = unit->log.size;
    LLVMModuleRef module = run_clang(unit, arguments, files);
    static const char *const signs[] = {"identifier 'intel_sub_group_", "identifier 'work_group_",
                                        "identifier 'async_work_group_"};
    for (size_t i = 0; !module && unit->log.size > log_start && i < sizeof signs / sizeof *signs; i++) {
        if (!memmem(unit->log.data + log_start, unit->log.size - log_start, signs[i], strlen(signs[i])))
            continue;
        unit->log.data[unit->log.size = log_start] = 0;
        weft_files_add(files, EXTENSIONS,
                       (struct weft_span){extension_declarations, sizeof extension_declarations - 1});
        add(arguments, "-include");
        add(arguments, EXTENSIONS);
        return arguments->failed ? nullptr : run_clang(unit, arguments, files);
    }
    return module;
}

LLVMModuleRef weft_compile_opencl_c(struct weft_unit *unit, const struct weft_request *request,
                                    const struct weft_input *source, const struct weft_options *options,
                                    struct weft_influences *influences)
{
    const char *name = *source->name ? source->name : UNNAMED_SOURCE;
    struct weft_bytes arguments = {}, prelude = {};
    list_arguments(&arguments, request, options, !LLVMContextShouldDiscardValueNames(unit->context));
    add(&arguments, "-main-file-name");
    add(&arguments, "%s", basename(name));
    add(&arguments, "%s%s", *name == '-' ? "./" : "", name);
    write_prelude(&prelude, options);
    if (arguments.failed || prelude.failed)
        weft_give_up("the compiler ran out of memory");

    struct weft_files files;
    weft_files_open(&files, unit, request->folder, influences);
    weft_files_add(&files, name, source->data);
    weft_files_add(&files, PRELUDE, weft_span_of_bytes(&prelude));
    weft_files_add(&files, WEFT_OWN_FOLDER "/opencl-c-base.h", (struct weft_span){base_header, sizeof base_header - 1});
    for (uint32_t i = 0; i < request->input_count; i++)
        if (request->inputs[i].kind == WEFT_INPUT_HEADER)
            weft_files_add_header(&files, request->inputs[i].name, request->inputs[i].data);

    LLVMModuleRef module = run_clang_with_extensions(unit, &arguments, &files);
    if (module)
        weft_make_portable(module, kernel_flags(options));
    weft_files_close(&files);
    weft_bytes_free(&arguments);
    weft_bytes_free(&prelude);
    return module;
}
