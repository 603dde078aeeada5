/* Limits are found under both versions of control groups, on the process's own group or on an ancestor. */
#include "devices/cpu/cgroup.h"

#include "support/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-cgroup-XXXXXX";

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char *parent = strndup(path, slash - path);
        mkdir(parent, S_IRWXU);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(version_2_takes_the_tightest_ancestor)
{
    put("member", "0::/slice/service\n");
    put("v2/slice/cpu.max", "250000 100000\n");
    put("v2/slice/memory.max", "max\n");
    put("v2/slice/service/cpu.max", "max 100000\n");
    put("v2/slice/service/memory.max", "1073741824\n");
    struct weft_cgroup_limits limits = weft_read_cgroup_limits("member", "v2");
    assert_int_equal(limits.cpus, 3);
    assert_int_equal(limits.memory, 1 << 30);
}

/* A container sees its own group at the root, under a path that names it as the host does. */
TEST(version_1_in_a_container)
{
    put("member", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/\n");
    put("v1/cpu/cpu.cfs_quota_us", "50000\n");
    put("v1/cpu/cpu.cfs_period_us", "100000\n");
    put("v1/memory/memory.limit_in_bytes", "4096\n");
    struct weft_cgroup_limits limits = weft_read_cgroup_limits("member", "v1");
    assert_int_equal(limits.cpus, 1);
    assert_int_equal(limits.memory, 4096);

    put("v1/cpu/cpu.cfs_quota_us", "-1\n");
    assert_true(weft_read_cgroup_limits("member", "v1").cpus == UINT64_MAX);
    assert_true(weft_read_cgroup_limits("missing", "v1").memory == UINT64_MAX);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int main(void)
{
    if (!mkdtemp(folder) || chdir(folder))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(version_1_in_a_container),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || failures;
}
