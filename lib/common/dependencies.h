/* The paths that a compilation looked at, with what it found there. Paths where it found nothing count too: a file
 * that appears there later would shadow the one that was included. */
#pragma once

#include "common/bytes.h"

#include <sys/stat.h>

enum weft_path_kind { WEFT_PATH_ABSENT, WEFT_PATH_FOLDER, WEFT_PATH_FILE, WEFT_PATH_TOO_LARGE };

/* Looks at `path`, relative to the open `folder`, and appends a file's contents. Pipes, devices and whatever
 * cannot be read count as absent. */
enum weft_path_kind weft_inspect_path(int folder, const char *path, struct weft_bytes *contents, struct stat *status);

void weft_put_dependency(struct weft_bytes *dependencies, const char *path, enum weft_path_kind kind,
                         struct weft_span contents);

/* Whether each path, relative to the working folder, still holds what it did. */
bool weft_dependencies_hold(struct weft_span dependencies);
