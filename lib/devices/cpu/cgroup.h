/* The limits that a container or a service manager puts on this process, under either version of control groups. */
#pragma once

#include <stdint.h>

/* UINT64_MAX where there is none. */
struct weft_cgroup_limits {
    uint64_t cpus; /* The quota, rounded up. */
    uint64_t memory;
};

/* `membership` is a file in the format of /proc/self/cgroup, and `root` is where the hierarchies are mounted. */
struct weft_cgroup_limits weft_read_cgroup_limits(const char *membership, const char *root);
