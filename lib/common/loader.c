#include "common/loader.h"

#include "common/client.h"
#include "common/sync.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

/* Variants of the same code share one. The C library would share it too, but would keep every path that it was ever
 * opened by for as long as it stayed loaded. */
struct weft_library {
    dev_t device;
    ino_t inode;
    unsigned users;
    void *handle;
    struct weft_library *prev, *next;
};

static struct weft_lock lock;
static struct weft_library *libraries;

static void take_lock(void)
{
    weft_lock(&lock);
}

static void drop_lock(void)
{
    weft_unlock(&lock);
}

static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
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
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static struct weft_library *open_library(int file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct stat status;
    if (fstat(file, &status))
        return NULL;
    take_lock();
    struct weft_library *library = libraries;
    while (library && (library->inode != status.st_ino || library->device != status.st_dev))
        library = library->next;
    if (library)
        library->users++;
    drop_lock();
    if (library || !(library = malloc(sizeof *library)))
        return library;
    *library = (struct weft_library){status.st_dev, status.st_ino, .users = 1, .handle = open_by_descriptor(file)};
    if (!library->handle) {
        free(library);
        return NULL;
    }
    take_lock();
    DL_PREPEND(libraries, library);
    drop_lock();
    return library;
}

static void close_library(struct weft_library *library)
{
    take_lock();
    bool is_last = !--library->users;
    if (is_last)
        DL_DELETE(libraries, library);
    drop_lock();
    if (is_last) {
        dlclose(library->handle);
        free(library);
    }
}

static bool load(struct weft_answer *answer, struct weft_loaded_variant *loaded, struct weft_bytes *log)
{
    loaded->file = answer->entry.file;
    answer->entry.file = -1;
    if (loaded->file >= 0 && (loaded->library = open_library(loaded->file)))
        return true;
    /* There is no cache, or its file system forbids running what is in it. */
    if (loaded->file >= 0)
        close(loaded->file);
    loaded->file = memfd_create("weft-kernel", MFD_CLOEXEC);
    if (loaded->file < 0 || !weft_may_write_size(answer->product.size) ||
        !weft_write_file(loaded->file, answer->product))
        weft_bytes_printf(log, "error: the kernel's code cannot be put in a file in memory\n");
    else if (!(loaded->library = open_library(loaded->file))) {
        const char *reason = dlerror();
        weft_bytes_printf(log, "error: the kernel's code cannot be loaded: %s\n", reason ? reason : "out of memory");
    }
    return loaded->library;
}

bool weft_load_cpu_variant(const struct weft_variant_request *request, const struct weft_cpu_target *target,
                           struct weft_loaded_variant *loaded, struct weft_bytes *log)
{
    *loaded = (struct weft_loaded_variant){.file = -1};
    struct weft_answer answer = {0};
    enum weft_outcome outcome =
        weft_ask_for_code(request, WEFT_PRODUCT_CPU_CODE, target->name, target->identity, &answer, log);
    if (outcome == WEFT_OUT_OF_MEMORY)
        weft_bytes_printf(log, "error: there is no memory for the kernel's code\n");
    if (outcome == WEFT_DONE && load(&answer, loaded, log)) {
        loaded->was_cached = answer.was_cached;
        loaded->variant = dlsym(loaded->library->handle, WEFT_CPU_VARIANT_SYMBOL);
        if (!loaded->variant)
            weft_bytes_printf(log, "error: the kernel's code lacks its entry point\n");
    }
    weft_answer_free(&answer);
    if (loaded->file >= 0 && !(loaded->variant && request->kernel->flags & WEFT_BUILD_DEBUG)) {
        close(loaded->file);
        loaded->file = -1;
    }
    if (!loaded->variant)
        weft_unload_cpu_variant(loaded);
    return loaded->variant;
}

void weft_unload_cpu_variant(struct weft_loaded_variant *loaded)
{
    if (loaded->library) {
        close_library(loaded->library);
        if (loaded->file >= 0)
            close(loaded->file);
    }
    *loaded = (struct weft_loaded_variant){0};
}
