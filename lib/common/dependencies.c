#include "common/dependencies.h"

#include "common/protocol.h"

#include <fcntl.h>
#include <unistd.h>

enum weft_path_kind weft_inspect_path(int folder, const char *path, struct weft_bytes *contents, struct stat *status)
{
    const size_t limit = (size_t)WEFT_MAX_SOURCE_MIB << 20;
    if (fstatat(folder, path, status, 0) != 0)
        return WEFT_PATH_ABSENT;
    if (S_ISDIR(status->st_mode))
        return WEFT_PATH_FOLDER;
    if (!S_ISREG(status->st_mode))
        return WEFT_PATH_ABSENT;
    if ((size_t)status->st_size > limit)
        return WEFT_PATH_TOO_LARGE;
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return WEFT_PATH_ABSENT;
    bool was_read = weft_bytes_read_file(contents, file, limit);
    close(file);
    return was_read ? WEFT_PATH_FILE : WEFT_PATH_ABSENT;
}

void weft_put_dependency(struct weft_bytes *dependencies, const char *path, enum weft_path_kind kind,
                         struct weft_span contents)
{
    weft_put_text(dependencies, path);
    weft_put_u32(dependencies, kind);
    weft_put_digest(dependencies, weft_digest_of(contents));
}

bool weft_dependencies_hold(struct weft_span dependencies)
{
    struct weft_reader reader = {.rest = dependencies};
    bool hold = true;
    while (hold && reader.rest.size) {
        struct weft_bytes contents = {};
        struct stat status;
        enum weft_path_kind kind = weft_inspect_path(AT_FDCWD, weft_get_text(&reader), &contents, &status);
        hold = weft_get_u32(&reader) == kind &&
               weft_digests_equal(weft_get_digest(&reader), weft_digest_of(weft_span_of_bytes(&contents))) &&
               !reader.failed && !contents.failed;
        weft_bytes_free(&contents);
    }
    return hold;
}
