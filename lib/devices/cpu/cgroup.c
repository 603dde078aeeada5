#include "devices/cpu/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = 0;
    return length > 0;
}

/* The file's first number, and its second if asked for. "max" and -1, which mean no limit, read as 0. */
static uint64_t read_number(const char *folder, const char *name, uint64_t *second)
{
    char path[PATH_MAX], text[64], *rest;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path || !read_text(path, text, sizeof text))
        return 0;
    long long first = strtoll(text, &rest, 10);
    if (second)
        *second = strtoull(rest, nullptr, 10);
    return first > 0 ? first : 0;
}

static void lower(uint64_t *limit, uint64_t value)
{
    if (value && value < *limit)
        *limit = value;
}

/* `controller` is empty for the unified hierarchy. */
static void read_group(struct weft_cgroup_limits *limits, const char *folder, const char *controller)
{
    uint64_t quota = 0, period = 0;
    if (!*controller) {
        quota = read_number(folder, "cpu.max", &period);
        lower(&limits->memory, read_number(folder, "memory.max", nullptr));
    } else if (!strcmp(controller, "memory")) {
        lower(&limits->memory, read_number(folder, "memory.limit_in_bytes", nullptr));
    } else if ((quota = read_number(folder, "cpu.cfs_quota_us", nullptr))) {
        period = read_number(folder, "cpu.cfs_period_us", nullptr);
    }
    if (period)
        lower(&limits->cpus, (quota + period - 1) / period);
}

/* A limit on any ancestor holds too. */
static void read_ancestry(struct weft_cgroup_limits *limits, const char *root, const char *controller,
                          const char *group)
{
    char folder[PATH_MAX];
    int base = snprintf(folder, sizeof folder, "%s/%s", root, controller);
    if (base >= (int)sizeof folder)
        return;
    snprintf(folder + base, sizeof folder - base, "%s", strcmp(group, "/") ? group : "");
    for (char *end = strchr(folder, 0); end; end = strrchr(folder + base, '/')) {
        *end = 0;
        read_group(limits, folder, controller);
    }
}

struct weft_cgroup_limits weft_read_cgroup_limits(const char *membership, const char *root)
{
    struct weft_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    char text[4096], *rest = text;
    read_text(membership, text, sizeof text);
    /* Each line is "number:controller,controller:group". */
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (char *controller; line && (controller = strsep(&controllers, ","));)
            if (!*controller || !strcmp(controller, "cpu") || !strcmp(controller, "memory"))
                read_ancestry(&limits, root, controller, line);
    }
    return limits;
}
