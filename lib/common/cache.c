/* An entry is a file named after its key, in one of 16 folders: the contents, the key, and a digest of the contents.
 * It appears by a rename and never changes, so readers take no lock. */
#include "common/cache.h"

#include "common/log.h"
#include "common/settings.h"
#include "common/sync.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHARD_COUNT = 16,
    KEY_DIGITS = 32,
    TRAILER_SIZE = 32,
    /* Each store looks at its folder's size with a chance of its own size over this, so that looking costs little. */
    BYTES_PER_LOOK = 1 << 20,
    BLOCK_SIZE = 4096,
    CLAIM_PATIENCE_SECONDS = 20,
    FRESH_SECONDS = 3600, /* Reading an older entry marks it as used. */
};

static void close_if_open(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* What is in the cache gets run, so nobody else may be able to write it. */
static bool is_private(int descriptor, struct stat *status)
{
    return fstat(descriptor, status) == 0 && status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool put_root_path(struct weft_bytes *path)
{
    const char *chosen = weft_setting(WEFT_SETTING_CACHE_DIR);
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (chosen)
        weft_bytes_printf(path, "%s", chosen);
    else if (base && *base == '/')
        weft_bytes_printf(path, "%s/weft", base);
    else if (home && *home == '/')
        weft_bytes_printf(path, "%s/.cache/weft", home);
    return path->size && !path->failed;
}

static void make_folders(char *path)
{
    if (mkdir(path, S_IRWXU) == 0 || errno != ENOENT)
        return;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

/* Returns -1, and the reason in `fault`, if the folder cannot be used. */
static int open_root(struct weft_bytes *path, const char **fault)
{
    *fault = "none of WEFT_CACHE_DIR, XDG_CACHE_HOME and HOME is set";
    if (!put_root_path(path))
        return -1;
    int root = open(path->data, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0) {
        make_folders(path->data);
        root = open(path->data, O_PATH | O_DIRECTORY | O_CLOEXEC);
    }
    struct stat status;
    *fault = root < 0                     ? "the folder cannot be made"
             : !is_private(root, &status) ? "another user can write to the folder"
                                          : nullptr;
    if (*fault)
        close_if_open(&root);
    return root;
}

static int open_shard(unsigned index, bool creates)
{
    struct weft_bytes path = {};
    const char *fault;
    int root = open_root(&path, &fault), shard = -1;
    if (root >= 0) {
        const char name[] = {"0123456789abcdef"[index], 0};
        shard = openat(root, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (shard < 0 && creates) {
            mkdirat(root, name, S_IRWXU);
            shard = openat(root, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        }
        struct stat status;
        if (shard >= 0 && !is_private(shard, &status))
            close_if_open(&shard);
        close(root);
    } else {
        weft_log(WEFT_LOG_BUILDS, "the cache '%s' is not used: %s", weft_bytes_text(&path), fault);
    }
    weft_bytes_free(&path);
    return shard;
}

const char *weft_cache_locate(struct weft_bytes *path)
{
    const char *fault;
    int root = open_root(path, &fault);
    close_if_open(&root);
    return fault;
}

void weft_cache_open(struct weft_cache_entry *entry, struct weft_digest key)
{
    *entry = (struct weft_cache_entry){.key = key, .folder = open_shard(key.high >> 60, true), .lock = -1, .file = -1};
    snprintf(entry->name, sizeof entry->name, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

static int set_lock(const struct weft_cache_entry *entry, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(entry->key.low >> 2), .l_len = 1};
    return fcntl(entry->lock, F_OFD_SETLK, &range);
}

void weft_cache_close(struct weft_cache_entry *entry)
{
    /* Closing would not be enough if the application has forked meanwhile. */
    if (entry->lock >= 0)
        set_lock(entry, F_UNLCK);
    close_if_open(&entry->lock);
    close_if_open(&entry->file);
    close_if_open(&entry->folder);
}

bool weft_cache_claim(struct weft_cache_entry *entry)
{
    /* One byte of this file stands for the key. The kernel frees it if the holder is killed. */
    entry->lock = openat(entry->folder, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (entry->lock < 0)
        return false;
    uint64_t start = weft_now(), waited = 0;
    while (set_lock(entry, F_WRLCK) != 0 && errno == EAGAIN && waited < CLAIM_PATIENCE_SECONDS * UINT64_C(1000000000)) {
        uint64_t pause = 500000 + waited / 16;
        nanosleep(&(struct timespec){.tv_nsec = pause < 100000000 ? (long)pause : 100000000}, nullptr);
        waited = weft_now() - start;
    }
    return true;
}

static bool strip_trailer(const struct weft_cache_entry *entry, struct weft_bytes *contents)
{
    if (contents->size < TRAILER_SIZE)
        return false;
    contents->size -= TRAILER_SIZE;
    struct weft_reader trailer = {.rest = {contents->data + contents->size, TRAILER_SIZE}};
    return weft_digests_equal(weft_get_digest(&trailer), entry->key) &&
           weft_digests_equal(weft_get_digest(&trailer), weft_digest_of(weft_span_of_bytes(contents)));
}

bool weft_cache_read(struct weft_cache_entry *entry, struct weft_bytes *contents)
{
    weft_bytes_free(contents);
    close_if_open(&entry->file);
    entry->file = openat(entry->folder, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (entry->file < 0 || !is_private(entry->file, &status) ||
        !weft_bytes_read_file(contents, entry->file, (size_t)WEFT_CACHE_MIB << 20) || !strip_trailer(entry, contents)) {
        weft_bytes_free(contents);
        close_if_open(&entry->file);
        return false;
    }
    if (time(nullptr) - status.st_mtime > FRESH_SECONDS)
        futimens(entry->file, nullptr);
    return true;
}

struct listed_file {
    char name[KEY_DIGITS + 32];
    struct timespec used;
    uint64_t size;
};

static int newest_first(const void *first, const void *second)
{
    const struct timespec *a = &((const struct listed_file *)first)->used,
                          *b = &((const struct listed_file *)second)->used;
    return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec) - (a->tv_sec > b->tv_sec)
                                  : (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Only names that start with a key are Weft's: entries, sources, and what killed writers left behind. */
static void list_files(int shard, struct weft_bytes *list)
{
    int own = openat(shard, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fdopendir(own);
    if (!folder) {
        close_if_open(&own);
        return;
    }
    for (const struct dirent *item; (item = readdir(folder));) {
        struct listed_file file = {};
        struct stat status;
        size_t length = strlen(item->d_name);
        if (strspn(item->d_name, "0123456789abcdef") != KEY_DIGITS || length >= sizeof file.name ||
            fstatat(shard, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        memcpy(file.name, item->d_name, length + 1);
        file.used = status.st_mtim;
        file.size = (status.st_size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE + (status.st_size ? 0 : BLOCK_SIZE);
        weft_bytes_append(list, &file, sizeof file);
    }
    closedir(folder);
}

static void shrink_shard(int shard, uint64_t limit, struct weft_cache_usage *usage)
{
    struct weft_bytes list = {};
    list_files(shard, &list);
    struct listed_file *files = (struct listed_file *)list.data;
    size_t count = list.size / sizeof *files;
    if (count)
        qsort(files, count, sizeof *files, newest_first);
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (kept + files[i].size > limit && unlinkat(shard, files[i].name, 0) == 0)
            continue;
        kept += files[i].size;
        usage->entries++;
        usage->bytes += files[i].size;
    }
    weft_bytes_free(&list);
}

struct weft_cache_usage weft_cache_shrink(uint64_t limit)
{
    struct weft_cache_usage usage = {};
    for (unsigned i = 0; i < SHARD_COUNT; i++) {
        int shard = open_shard(i, false);
        if (shard >= 0)
            shrink_shard(shard, limit / SHARD_COUNT, &usage);
        close_if_open(&shard);
    }
    return usage;
}

static void store(struct weft_cache_entry *entry, struct weft_span contents, struct weft_span trailer)
{
    close_if_open(&entry->file);
    size_t size = contents.size + trailer.size;
    if (entry->folder < 0 || !weft_may_write_size(size))
        return;
    if (entry->key.low % BYTES_PER_LOOK < size + BLOCK_SIZE)
        shrink_shard(entry->folder, ((uint64_t)WEFT_CACHE_MIB << 20) / SHARD_COUNT, &(struct weft_cache_usage){});
    char temporary[sizeof entry->name + 24];
    snprintf(temporary, sizeof temporary, "%s.%x.%x", entry->name, (unsigned)gettid(), (unsigned)weft_now());
    entry->file = openat(entry->folder, temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (entry->file < 0)
        return;
    if (!weft_write_file(entry->file, contents) || !weft_write_file(entry->file, trailer) ||
        renameat(entry->folder, temporary, entry->folder, entry->name) != 0) {
        unlinkat(entry->folder, temporary, 0);
        close_if_open(&entry->file);
    }
}

void weft_cache_write(struct weft_cache_entry *entry, struct weft_span contents)
{
    struct weft_bytes trailer = {};
    weft_put_digest(&trailer, entry->key);
    weft_put_digest(&trailer, weft_digest_of(contents));
    if (!trailer.failed)
        store(entry, contents, weft_span_of_bytes(&trailer));
    weft_bytes_free(&trailer);
}

void weft_cache_keep_source(struct weft_span source, struct weft_bytes *path)
{
    struct weft_cache_entry entry;
    weft_cache_open(&entry, weft_digest_of(source));
    memcpy(entry.name + KEY_DIGITS, ".cl", sizeof ".cl");
    /* gdb warns of a source that is newer than its code, so one that is there stays as it is. */
    struct stat status;
    if (fstatat(entry.folder, entry.name, &status, 0) != 0 || (size_t)status.st_size != source.size)
        store(&entry, source, weft_span_of_text(nullptr));
    struct weft_bytes root = {};
    char *absolute = entry.folder >= 0 && put_root_path(&root) ? realpath(root.data, nullptr) : nullptr;
    if (absolute)
        weft_bytes_printf(path, "%s/%c/%s", absolute, entry.name[0], entry.name);
    free(absolute);
    weft_bytes_free(&root);
    weft_cache_close(&entry);
}
