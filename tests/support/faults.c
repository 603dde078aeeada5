#include "support/faults.h"

#include "support/fixture.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

atomic_long requests, failing_request = -1;

static bool fails(void)
{
    if (requests++ != failing_request)
        return false;
    errno = ENOMEM;
    return true;
}

static void *try_malloc(size_t size)
{
    return fails() ? nullptr : malloc(size);
}

static void *try_calloc(size_t count, size_t size)
{
    return fails() ? nullptr : calloc(count, size);
}

static void *try_realloc(void *old, size_t size)
{
    return fails() ? nullptr : realloc(old, size);
}

static void *try_reallocarray(void *old, size_t count, size_t size)
{
    return fails() ? nullptr : reallocarray(old, count, size);
}

static void *try_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? nullptr : aligned_alloc(alignment, size);
}

static int try_posix_memalign(void **result, size_t alignment, size_t size)
{
    return fails() ? ENOMEM : posix_memalign(result, alignment, size);
}

static char *try_strdup(const char *text)
{
    return fails() ? nullptr : strdup(text);
}

static void *try_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return fails() ? MAP_FAILED : mmap(address, size, protection, flags, file, offset);
}

static ssize_t try_write(int file, const void *bytes, size_t size)
{
    return fails() ? -1 : write(file, bytes, size);
}

static int try_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data)
{
    return fails() ? EAGAIN : pthread_create(thread, attributes, run, data);
}

static void *try_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
    return !tfind(key, root, compare) && fails() ? nullptr : tsearch(key, root, compare);
}

static int try_pthread_setspecific(pthread_key_t key, const void *value)
{
    return fails() ? ENOMEM : pthread_setspecific(key, value);
}

static int try_mprotect(void *address, size_t size, int protection)
{
    return fails() ? -1 : mprotect(address, size, protection);
}

static ssize_t try_send(int socket, const void *bytes, size_t size, int flags)
{
    return fails() ? -1 : send(socket, bytes, size, flags);
}

static ssize_t try_recv(int socket, void *bytes, size_t size, int flags)
{
    return fails() ? -1 : recv(socket, bytes, size, flags);
}

static int try_posix_spawn(pid_t *id, const char *path, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment)
{
    return fails() ? EAGAIN : posix_spawn(id, path, actions, attributes, arguments, environment);
}

static int try_mkdirat(int folder, const char *path, mode_t mode)
{
    return fails() ? -1 : mkdirat(folder, path, mode);
}

static int try_open(const char *path, int flags, mode_t mode)
{
    return fails() ? -1 : open(path, flags, mode);
}

static int try_openat(int folder, const char *path, int flags, mode_t mode)
{
    return fails() ? -1 : openat(folder, path, flags, mode);
}

static ssize_t try_read(int file, void *bytes, size_t size)
{
    return fails() ? -1 : read(file, bytes, size);
}

static int try_renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return fails() ? -1 : renameat(from_folder, from, to_folder, to);
}

static int try_memfd_create(const char *name, unsigned flags)
{
    return fails() ? -1 : memfd_create(name, flags);
}

static int try_socketpair(int domain, int type, int protocol, int ends[2])
{
    return fails() ? -1 : socketpair(domain, type, protocol, ends);
}

static char *try_getcwd(char *path, size_t size)
{
    return fails() ? nullptr : getcwd(path, size);
}

static char *try_realpath(const char *path, char *resolved)
{
    return fails() ? nullptr : realpath(path, resolved);
}

static void *try_dlopen(const char *path, int flags)
{
    return fails() ? nullptr : dlopen(path, flags);
}

static void redirect(const char *name, void **link, bool with_files)
{
#define HOOK(name) {#name, (void *)try_##name, false}
#define FILE_HOOK(name)                 \
    {                                   \
        #name, (void *)try_##name, true \
    }
    static const struct {
        const char *name;
        void *function;
        bool is_for_files;
    } hooks[] = {HOOK(malloc),          HOOK(calloc),
                 HOOK(realloc),         HOOK(reallocarray),
                 HOOK(aligned_alloc),   HOOK(posix_memalign),
                 HOOK(strdup),          HOOK(mmap),
                 HOOK(write),           HOOK(pthread_create),
                 HOOK(tsearch),         HOOK(pthread_setspecific),
                 HOOK(mprotect),        FILE_HOOK(send),
                 FILE_HOOK(recv),       FILE_HOOK(posix_spawn),
                 FILE_HOOK(mkdirat),    FILE_HOOK(open),
                 FILE_HOOK(openat),     FILE_HOOK(read),
                 FILE_HOOK(renameat),   FILE_HOOK(memfd_create),
                 FILE_HOOK(socketpair), FILE_HOOK(getcwd),
                 FILE_HOOK(realpath),   FILE_HOOK(dlopen)};
    for (size_t i = 0; i < COUNT(hooks); i++) {
        if (!strcmp(name, hooks[i].name) && (with_files || !hooks[i].is_for_files)) {
            assert_int_equal(mprotect((void *)((uintptr_t)link & -(uintptr_t)getpagesize()), 1, PROT_READ | PROT_WRITE),
                             0);
            *link = hooks[i].function;
        }
    }
}

void install_faults(bool with_files)
{
    OK(clGetPlatformIDs(1, &platform, nullptr));
    Dl_info info;
    struct link_map *library;
    assert_true(dladdr1(*(void **)platform, &info, (void **)&library, RTLD_DL_LINKMAP));
    uintptr_t entries[DT_NUM] = {};
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            entries[entry->d_tag] = entry->d_un.d_ptr;
    const ElfW(Rela) *links = (const void *)entries[DT_JMPREL];
    const ElfW(Sym) *symbols = (const void *)entries[DT_SYMTAB];
    for (size_t i = 0; i < entries[DT_PLTRELSZ] / sizeof *links; i++)
        redirect((const char *)entries[DT_STRTAB] + symbols[ELF64_R_SYM(links[i].r_info)].st_name,
                 (void **)(library->l_addr + links[i].r_offset), with_files);
}
