#include "common/loader.h"

#include "common/client.h"
#include "common/sync.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Thousands of kernels built with -g must not use up the application's descriptors. */
enum { MAX_KEPT_DESCRIPTOR = 512 };

/* A child that is forked while a thread is inside the dynamic linker hangs at its own first dlopen(). So fork() waits
 * for Weft's threads, but not for ever: it may itself have been called from inside the linker, by a constructor. */
enum { FORK_PATIENCE_SECONDS = 10 };
static pthread_rwlock_t linking = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static WEFT_THREAD_LOCAL bool holds_off_linking;

static void hold_off_linking(void)
{
    holds_off_linking =
        !pthread_rwlock_timedwrlock(&linking, &(struct timespec){.tv_sec = time(nullptr) + FORK_PATIENCE_SECONDS});
}

static void resume_linking(void)
{
    if (holds_off_linking)
        pthread_rwlock_unlock(&linking);
}

static void reset_linking(void)
{
    linking = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

[[gnu::constructor]] static void watch_forks(void)
{
    pthread_atfork(hold_off_linking, resume_linking, reset_linking);
}

/* Loading by descriptor runs the very file that was checked. Profilers still see its real path. */
static void *open_by_descriptor(int file)
{
    /* A debugger reads this path too, so it names the process. */
    char process[16] = "", path[192];
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        strcpy(process, "self");
    char *end = path + snprintf(path, sizeof path, "/proc/%s/fd", process);
    /* Descriptors get reused, and dlopen() takes a path that it has seen for the same library. So the bits of a
     * serial number are spelt into the path, in ways that do not change where it leads. */
    static _Atomic uint64_t serial;
    for (uint64_t bits = serial++; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "/." : "/");
    snprintf(end, path + sizeof path - end, "/%d", file);
    pthread_rwlock_rdlock(&linking);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pthread_rwlock_unlock(&linking);
    return library;
}

static bool load_entry(struct weft_answer *answer, struct weft_loaded_variant *loaded)
{
    if (answer->entry.file < 0 || !(loaded->library = open_by_descriptor(answer->entry.file)))
        return false;
    loaded->file = answer->entry.file;
    answer->entry.file = -1;
    return true;
}

/* Sanitizers see neither mremap() nor the dynamic linker's mappings, so they would take a later library at the same
 * address for this one if they saw the call. */
static void *map_code(void *place, size_t size, int file, off_t offset)
{
    return (void *)syscall(SYS_mmap, place, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | (place ? MAP_FIXED : 0), file,
                           offset);
}

/* perf reads symbols once the process has gone, from the file that it last saw mapped at an address. So the cache's
 * file is mapped over the code for a moment, and the copy is put back by mremap(), which perf is not told of. */
static void show_entry_to_profilers(const struct weft_answer *answer, const struct weft_loaded_variant *loaded)
{
    struct link_map *map;
    if (answer->entry.file < 0 || dlinfo(loaded->library, RTLD_DI_LINKMAP, (void *)&map))
        return;
    const ElfW(Ehdr) *header = (const void *)answer->product.data;
    const ElfW(Phdr) *segments = (const void *)(answer->product.data + header->e_phoff);
    for (const ElfW(Phdr) *code = segments; code < segments + header->e_phnum; code++) {
        if (code->p_type != PT_LOAD || !(code->p_flags & PF_X))
            continue;
        size_t lead = code->p_vaddr % getpagesize(), size = lead + code->p_filesz;
        void *place = (void *)(map->l_addr + code->p_vaddr - lead);
        off_t offset = (off_t)(code->p_offset - lead);
        void *copy = map_code(nullptr, size, loaded->file, offset);
        if (copy == MAP_FAILED)
            continue;
        map_code(place, size, answer->entry.file, offset);
        if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED)
            munmap(copy, size);
    }
}

static bool load_copy(const struct weft_answer *answer, const char *kernel, struct weft_loaded_variant *loaded)
{
    char label[128];
    snprintf(label, sizeof label, "weft-%s", kernel);
    int file = memfd_create(label, MFD_CLOEXEC);
    if (file < 0)
        return false;
    if (weft_may_write_size(answer->product.size) && weft_write_file(file, answer->product))
        loaded->library = open_by_descriptor(file);
    if (!loaded->library) {
        close(file);
        return false;
    }
    loaded->file = file;
    show_entry_to_profilers(answer, loaded);
    return true;
}

/* Code runs from a copy, since a mapped file that is cut short, or removed by another machine that shares the cache,
 * would crash the application. With -g it runs from the file, for profilers that attach later. */
static bool load(struct weft_answer *answer, const struct weft_kernel_info *kernel, struct weft_loaded_variant *loaded,
                 struct weft_bytes *log)
{
    if ((kernel->flags & WEFT_BUILD_DEBUG && load_entry(answer, loaded)) || load_copy(answer, kernel->name, loaded) ||
        load_entry(answer, loaded))
        return true;
    const char *reason = dlerror();
    weft_bytes_printf(log, "error: the kernel's code cannot be loaded: %s\n",
                      reason ? reason : "no file can be made for it");
    return false;
}

bool weft_load_cpu_variant(const struct weft_variant_request *request, const struct weft_cpu_target *target,
                           struct weft_loaded_variant *loaded, struct weft_bytes *log)
{
    *loaded = (struct weft_loaded_variant){.file = -1};
    struct weft_answer answer = {};
    enum weft_outcome outcome =
        weft_ask_for_code(request, WEFT_PRODUCT_CPU_CODE, target->name, target->identity, &answer, log);
    if (outcome == WEFT_OUT_OF_MEMORY)
        weft_bytes_printf(log, "error: there is no memory for the kernel's code\n");
    if (outcome == WEFT_DONE && load(&answer, request->kernel, loaded, log)) {
        loaded->was_cached = answer.was_cached;
        loaded->variant = dlsym(loaded->library, WEFT_CPU_VARIANT_SYMBOL);
        if (!loaded->variant)
            weft_bytes_printf(log, "error: the kernel's code lacks its entry point\n");
    }
    weft_answer_free(&answer);
    bool stays_open =
        loaded->variant && request->kernel->flags & WEFT_BUILD_DEBUG && loaded->file < MAX_KEPT_DESCRIPTOR;
    if (loaded->file >= 0 && !stays_open) {
        close(loaded->file);
        loaded->file = -1;
    }
    if (!loaded->variant)
        weft_unload_cpu_variant(loaded);
    return loaded->variant;
}

void weft_unload_cpu_variant(struct weft_loaded_variant *loaded)
{
    WEFT_DEFER_CANCELLATION;
    if (loaded->library) {
        pthread_rwlock_rdlock(&linking);
        dlclose(loaded->library);
        pthread_rwlock_unlock(&linking);
        if (loaded->file >= 0)
            close(loaded->file);
    }
    *loaded = (struct weft_loaded_variant){};
}
