#include "llvmopencl/frontend/files.h"

#include "common/dependencies.h"

#include <fcntl.h>
#include <unistd.h>
#include <uthash.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define IN_MEMORY UINT64_MAX /* As a device number. */

struct weft_known_file {
    char *path;
    bool exists;
    struct weft_bytes contents;
    struct weft_clang_file file;
    UT_hash_handle hh;
};

/* Drops "." and doubled slashes. Among real files ".." depends on symbolic links, so it is resolved only on request. */
static char *tidy_path(const char *path, bool resolves_parents)
{
    char *tidy = weft_allocate(strlen(path) + 2, 1), *end = tidy;
    if (*path == '/')
        *end++ = '/';
    for (size_t length, depth = 0; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        bool is_parent = length == 2 && weft_has_prefix(path, "..");
        if (is_parent && depth && resolves_parents) {
            char *slash = memrchr(tidy, '/', end - tidy);
            end = !slash ? tidy : slash + (slash == tidy);
            depth--;
        } else if (length != 1 || *path != '.') {
            if (end > tidy && end[-1] != '/')
                *end++ = '/';
            end = mempcpy(end, path, length);
            depth += !is_parent;
        }
    }
    if (end == tidy)
        *end++ = '.';
    *end = 0;
    return tidy;
}

/* Returns the entry for `path`, and tells whether it had to be made. */
static struct weft_known_file *enter(struct weft_files *files, const char *path, bool *is_new)
{
    char *tidy = tidy_path(path, false);
    struct weft_known_file *known;
    HASH_FIND_STR(files->known, tidy, known);
    *is_new = !known;
    if (known) {
        free(tidy);
        return known;
    }
    known = weft_allocate(1, sizeof *known);
    known->path = tidy;
    HASH_ADD_KEYPTR(hh, files->known, tidy, strlen(tidy), known);
    return known;
}

/* Clang takes a byte-order mark only at the very start, but applications join files and put lines before them. */
static void copy_text(struct weft_bytes *copy, struct weft_span text)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    const char *rest = text.data, *end = text.data + text.size;
    for (const char *mark = rest; (mark = memmem(mark, end - mark, BYTE_ORDER_MARK, mark_size)); mark += mark_size) {
        if (mark == rest || strchr("\n\r;}", mark[-1])) {
            weft_bytes_append(copy, rest, mark - rest);
            rest = mark + mark_size;
        }
    }
    weft_bytes_append(copy, rest, end - rest);
    if (copy->failed)
        weft_give_up("the compiler ran out of memory");
}

static void add_in_memory(struct weft_files *files, const char *path, const struct weft_clang_file *file)
{
    bool is_new;
    struct weft_known_file *known = enter(files, path, &is_new);
    if (!is_new)
        return;
    known->exists = true;
    known->file = *file;
    known->file.device = IN_MEMORY;
    known->file.inode = file->inode ? file->inode : HASH_COUNT(files->known);
    copy_text(&known->contents, file->is_folder ? weft_span_of_text(nullptr) : file->contents);
    known->file.contents = weft_span_of_bytes(&known->contents);

    char *parent = tidy_path(path, false), *slash = strrchr(parent, '/');
    if (slash && slash > parent) {
        *slash = 0;
        add_in_memory(files, parent, &(struct weft_clang_file){.is_folder = true});
    }
    free(parent);
}

void weft_files_add(struct weft_files *files, const char *path, struct weft_span contents)
{
    add_in_memory(files, path, &(struct weft_clang_file){.contents = contents});
}

void weft_files_add_header(struct weft_files *files, const char *name, struct weft_span contents)
{
    /* With one inode, #pragma once sees that the two paths are one file. */
    struct weft_clang_file file = {.contents = contents, .inode = HASH_COUNT(files->known) + 1};
    struct weft_bytes path = {};
    weft_bytes_printf(&path, WEFT_HEADER_FOLDER "/%s", name);
    add_in_memory(files, weft_bytes_text(&path), &file);
    add_in_memory(files, name, &file);
    weft_bytes_free(&path);
}

static void read_real_file(struct weft_files *files, struct weft_known_file *known)
{
    struct stat status;
    enum weft_path_kind kind = weft_inspect_path(files->folder, known->path, &known->contents, &status);
    if (known->contents.failed)
        weft_give_up("the compiler ran out of memory");
    if (kind == WEFT_PATH_TOO_LARGE)
        weft_unit_error(files->unit, "'%s' is larger than the limit of %d MiB", known->path, WEFT_MAX_SOURCE_MIB);
    struct weft_span contents = weft_span_of_bytes(&known->contents);
    weft_put_dependency(&files->influences->dependencies, known->path, kind, contents);
    known->exists = kind == WEFT_PATH_FILE || kind == WEFT_PATH_FOLDER;
    if (known->exists)
        known->file = (struct weft_clang_file){kind == WEFT_PATH_FOLDER, contents, status.st_dev, status.st_ino};
}

static const struct weft_clang_file *find_file(struct weft_clang_host *host, const char *path)
{
    struct weft_files *files = (struct weft_files *)host;
    char *resolved = tidy_path(path, true);
    struct weft_known_file *known;
    HASH_FIND_STR(files->known, resolved, known);
    free(resolved);
    if (known && known->file.device == IN_MEMORY)
        return &known->file;
    bool is_new;
    known = enter(files, path, &is_new);
    if (is_new && !weft_has_prefix(known->path, "/<"))
        read_real_file(files, known);
    return known->exists ? &known->file : nullptr;
}

static void note_macro_step(struct weft_files *files)
{
    if (++files->macro_steps > WEFT_MAX_MACRO_STEPS)
        weft_give_up("one use of a macro leads to more than the limit of %d tokens and expansions",
                     WEFT_MAX_MACRO_STEPS);
}

static void note_expansion(struct weft_clang_host *host, const char *builtin, bool is_from_macro)
{
    struct weft_files *files = (struct weft_files *)host;
    if (is_from_macro)
        note_macro_step(files);
    else
        files->macro_steps = 0;
    if (++files->expansion_count > WEFT_MAX_MACRO_EXPANSIONS)
        weft_give_up("the source expands more than the limit of %d macros", WEFT_MAX_MACRO_EXPANSIONS);
    if (builtin && (weft_has_prefix(builtin, "__TIME") || strcmp(builtin, "__DATE__") == 0))
        files->influences->reads_clock = true;
}

static void note_inclusion(struct weft_clang_host *host)
{
    if (++((struct weft_files *)host)->inclusion_count > WEFT_MAX_INCLUSIONS)
        weft_give_up("the source includes files more than the limit of %d times", WEFT_MAX_INCLUSIONS);
}

static void note_token(struct weft_clang_host *host, bool is_from_macro, size_t made_size)
{
    struct weft_files *files = (struct weft_files *)host;
    if (is_from_macro)
        note_macro_step(files);
    if (made_size > WEFT_MAX_MADE_TOKEN_KIB << 10)
        weft_give_up("# or ## makes a token longer than the limit of %d KiB", WEFT_MAX_MADE_TOKEN_KIB);
    if (++files->token_count > WEFT_MAX_TOKENS)
        weft_give_up("the source and its macros come to more than the limit of %d tokens", WEFT_MAX_TOKENS);
}

void weft_files_open(struct weft_files *files, struct weft_unit *unit, const char *folder,
                     struct weft_influences *influences)
{
    *files = (struct weft_files){
        .host = {find_file, note_expansion, note_token, note_inclusion},
        .unit = unit,
        .influences = influences,
        .folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC),
    };
    /* Clang needs the source's folder to exist, even if the application's has been removed. */
    add_in_memory(files, ".", &(struct weft_clang_file){.is_folder = true});
}

void weft_files_close(struct weft_files *files)
{
    struct weft_known_file *known = files->known;
    HASH_CLEAR(hh, files->known);
    while (known) {
        struct weft_known_file *next = known->hh.next;
        weft_bytes_free(&known->contents);
        free(known->path);
        free(known);
        known = next;
    }
    if (files->folder >= 0)
        close(files->folder);
}
