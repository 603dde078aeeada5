/* The cache saves time, and never changes a result. Each test has a folder of its own, with the cache inside. */
#include "common/cache.h"
#include "support/capture.h"
#include "support/launch.h"
#include "support/programs.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ENTRIES "cache/?/????????????????????????????????"

static const char including[] = "#include \"x.h\"\n" KERNEL_GIVING("X");

static int set_up(void **state)
{
    char path[128];
    if (enter_scratch_folder(state) != 0)
        return -1;
    snprintf(path, sizeof path, "%s/cache", (const char *)*state);
    start_capture(STDERR_FILENO);
    return setenv("WEFT_CACHE_DIR", path, 1);
}

static int tear_down(void **state)
{
    stop_capture(state);
    return leave_scratch_folder(state);
}

static unsigned compilations_logged(void)
{
    char *log = read_capture();
    unsigned count = 0;
    for (const char *line = log; (line = strstr(line, "program compiled")); line++)
        count++;
    free(log);
    return count;
}

static void check(const char *source, const char *options, int expected, bool is_compiled)
{
    assert_int_equal(build_and_run(source, options), expected);
    assert_int_equal(compilations_logged(), is_compiled);
}

static size_t visit_entries(void (*visit)(const char *path))
{
    glob_t found;
    glob(ENTRIES, 0, nullptr, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; visit && i < count; i++)
        visit(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

TEST(a_warm_start_needs_no_compiler)
{
    check(KERNEL_GIVING("X"), "-DX=1", 1, true);
    check(KERNEL_GIVING("X"), "-DX=2", 2, true);
    /* A new compiler would hold descriptors, and the lowest free one would change. */
    OK(clUnloadPlatformCompiler(platform));
    int before = dup(STDIN_FILENO);
    close(before);
    check(KERNEL_GIVING("X"), "-DX=1", 1, false);
    int after = dup(STDIN_FILENO);
    close(after);
    assert_int_equal(before, after);
}

TEST(includes_are_never_stale)
{
    const char *options = "-I first -I second";
    mkdir("second", S_IRWXU);
    write_text_file("second/x.h", "#define X 1\n");
    check(including, options, 1, true);
    check(including, options, 1, false);

    struct stat old;
    stat("second/x.h", &old);
    write_text_file("second/x.h", "#define X 2\n");
    utimensat(AT_FDCWD, "second/x.h", (struct timespec[]){old.st_atim, old.st_mtim}, 0);
    check(including, options, 2, true);

    mkdir("first", S_IRWXU);
    write_text_file("first/x.h", "#define X 3\n");
    check(including, options, 3, true);
    write_text_file("x.h", "#define X 4\n");
    check(including, options, 4, true);

    assert_int_equal(chdir("first"), 0);
    check(including, options, 3, true);
    assert_int_equal(rename("x.h", "y.h"), 0);
    assert_build_fails(including, options, CL_BUILD_PROGRAM_FAILURE, "'x.h' file not found");
}

TEST(a_file_that_was_only_asked_about_counts)
{
    const char *source = "#if __has_include(\"x.h\")\n#define X 2\n#else\n#define X 1\n#endif\n" KERNEL_GIVING("X");
    check(source, nullptr, 1, true);
    write_text_file("x.h", "");
    check(source, nullptr, 2, true);
}

TEST(the_time_is_never_stale)
{
    const char *source = "#define JOIN(a, b) a##b\n" KERNEL_GIVING("sizeof JOIN(__TI, ME__)");
    check(source, nullptr, 9, true);
    check(source, nullptr, 9, true);
}

static void flip_a_bit(const char *path)
{
    int file = open(path, O_RDWR);
    off_t middle = lseek(file, 0, SEEK_END) / 2;
    char byte;
    assert_int_equal(pread(file, &byte, 1, middle), 1);
    byte ^= 4;
    assert_int_equal(pwrite(file, &byte, 1, middle), 1);
    close(file);
}

static void cut_short(const char *path)
{
    assert_int_equal(truncate(path, 600), 0);
}

static void open_to_all(const char *path)
{
    assert_int_equal(chmod(path, 0666), 0);
}

TEST(damaged_or_exposed_entries_are_made_again)
{
    check(KERNEL_GIVING("5"), nullptr, 5, true);
    void (*const damages[])(const char *) = {flip_a_bit, cut_short, open_to_all};
    for (size_t i = 0; i < COUNT(damages); i++) {
        assert_true(visit_entries(damages[i]) >= 2);
        check(KERNEL_GIVING("5"), nullptr, 5, true);
        check(KERNEL_GIVING("5"), nullptr, 5, false);
    }
}

static void empty(const char *path)
{
    assert_int_equal(truncate(path, 0), 0);
}

TEST(damage_does_not_reach_a_kernel_that_is_loaded)
{
    cl_program program = build_program(KERNEL_GIVING("4"), nullptr);
    OK(clRetainProgram(program));
    assert_int_equal(result_of(program), 4);
    assert_true(visit_entries(empty) >= 2);
    assert_int_equal(result_of(program), 4);
}

TEST(a_folder_that_others_can_write_is_not_used)
{
    check(KERNEL_GIVING("6"), nullptr, 6, true);
    size_t count = visit_entries(nullptr);
    chmod("cache", 0777);
    check(KERNEL_GIVING("6"), nullptr, 6, true);
    check(KERNEL_GIVING("7"), nullptr, 7, true);
    assert_int_equal(visit_entries(nullptr), count);
}

TEST(a_folder_of_another_user_is_not_used)
{
    check(KERNEL_GIVING("6"), nullptr, 6, true);
    if (chown("cache", geteuid() + 1, -1) != 0)
        skip(); /* Only root can give a folder away. */
    check(KERNEL_GIVING("6"), nullptr, 6, true);
    check(KERNEL_GIVING("6"), nullptr, 6, true);
}

TEST(a_missing_or_full_cache_only_costs_time)
{
    write_text_file("cache", "a file is in the way");
    check(KERNEL_GIVING("8"), nullptr, 8, true);
    unlink("cache");

    /* The program's entry passes the limit, and writing it would end the process. */
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 15, old.rlim_max});
    const char *source = "constant long unused[9000] = {[0 ... 8999] = -1};"
                         "kernel void other(global long *p) { *p = unused[*p]; }" KERNEL_GIVING("8");
    check(source, nullptr, 8, true);
    check(source, nullptr, 8, true);
    setrlimit(RLIMIT_FSIZE, &old);
}

static void set_modes(const char *pattern, mode_t mode)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, nullptr, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(chmod(found.gl_pathv[i], mode), 0);
    globfree(&found);
}

/* Makes modes bind root too. */
static void set_privilege(bool is_wanted)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    assert_int_equal(syscall(SYS_capget, &header, sets), 0);
    sets[0].effective = is_wanted ? sets[0].permitted : sets[0].effective & ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
    assert_int_equal(syscall(SYS_capset, &header, sets), 0);
}

TEST(a_read_only_cache_is_still_read)
{
    check(KERNEL_GIVING("1"), nullptr, 1, true);
    size_t count = visit_entries(nullptr);
    set_modes("cache/?/*", S_IRUSR);
    set_modes("cache/?", S_IRUSR | S_IXUSR);
    set_modes("cache", S_IRUSR | S_IXUSR);
    set_privilege(false);
    check(KERNEL_GIVING("1"), nullptr, 1, false);
    check(KERNEL_GIVING("2"), "-g", 2, true);
    check(KERNEL_GIVING("2"), "-g", 2, true);
    set_privilege(true);
    assert_int_equal(visit_entries(nullptr), count);
    set_modes("cache", S_IRWXU);
    set_modes("cache/?", S_IRWXU);
}

/* It has no blocks, and so takes no real room. */
static void plant(int shard, const char *name, off_t mib, time_t age)
{
    char path[64];
    snprintf(path, sizeof path, "cache/%x", shard);
    mkdir(path, S_IRWXU);
    snprintf(path, sizeof path, "cache/%x/%s", shard, name);
    write_text_file(path, "");
    assert_int_equal(truncate(path, mib << 20), 0);
    const struct timespec used = {time(nullptr) - age, 0};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){used, used}, 0), 0);
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    glob(pattern, 0, nullptr, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void make_old(const char *path)
{
    const struct timespec used = {time(nullptr) - 1000000, 0};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){used, used}, 0), 0);
}

#define NEWER "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define OLDER "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"

TEST(what_was_used_longest_ago_makes_room)
{
    enum { SHARDS = 16, SHARD_MIB = WEFT_CACHE_MIB / SHARDS };
    check(KERNEL_GIVING("3"), nullptr, 3, true);
    visit_entries(make_old);
    check(KERNEL_GIVING("3"), nullptr, 3, false);
    for (int shard = 0; shard < SHARDS; shard++) {
        plant(shard, NEWER, SHARD_MIB * 3 / 4, 10000);
        plant(shard, OLDER, SHARD_MIB * 3 / 4, 20000);
        plant(shard, "not-an-entry", SHARD_MIB, 30000);
    }
    /* Storing an entry this large is sure to look at the size of its folder. */
    OK(clReleaseProgram(build_program("constant char all_set[1500000] = {[0 ... 1499999] = 1};"
                                      "kernel void k(global int *p) { *p = all_set[*p]; }",
                                      nullptr)));
    assert_int_equal(compilations_logged(), 1);
    assert_int_equal(count_files("cache/?/" OLDER), SHARDS - 1);
    assert_int_equal(count_files("cache/?/" NEWER), SHARDS);
    assert_int_equal(count_files("cache/?/not-an-entry"), SHARDS);
    check(KERNEL_GIVING("3"), nullptr, 3, false);
}

TEST(names_and_options_never_become_paths_or_commands)
{
    cl_program program = build_program("#line 1 \"../made\"\nkernel void $HOME(global int *out) { *out = 1; }",
                                       "-g -D X=`>made` -I ../../made;>made");
    cl_kernel kernel;
    OK(clCreateKernelsInProgram(program, 1, &kernel, nullptr));
    int result = 0;
    launch_on(kernel, 1, 1, &result, sizeof result);
    assert_int_equal(result, 1);
    OK(clReleaseKernel(kernel) | clReleaseProgram(program));
    assert_int_equal(count_files("*"), 1);
    assert_int_equal(count_files("cache/??*"), 0);
}

enum { PROCESSES = 32, SHARED_PROGRAMS = 3 };

/* What each of the processes below does. */
static int build_shared_programs(void)
{
    open_context(nullptr);
    for (int i = 0; i < SHARED_PROGRAMS; i++) {
        char options[16];
        snprintf(options, sizeof options, "-DX=%d", i);
        if (build_and_run(KERNEL_GIVING("X * X"), options) != i * i)
            return EXIT_FAILURE;
    }
    return close_context(nullptr);
}

static void run_processes(bool kills)
{
    pid_t processes[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        assert_int_equal(posix_spawn(&processes[i], "/proc/self/exe", nullptr, nullptr,
                                     (char *[]){"test_cache", "share", nullptr}, environ),
                         0);
        /* Half are killed, at ages that spread over a whole build. */
        if (kills && i % 2) {
            usleep(i * 500);
            kill(processes[i / 2], SIGKILL);
        }
    }
    for (int i = 0; i < PROCESSES; i++) {
        int status;
        assert_int_equal(waitpid(processes[i], &status, 0), processes[i]);
        assert_true(status == 0 || (kills && i < PROCESSES / 2 && WTERMSIG(status) == SIGKILL));
    }
}

TEST(many_processes_compile_a_program_once)
{
    run_processes(false);
    assert_int_equal(compilations_logged(), SHARED_PROGRAMS);
}

TEST(killed_processes_leave_the_cache_sound)
{
    run_processes(true);
    compilations_logged();
    check(KERNEL_GIVING("X * X"), "-DX=2", 4, false);
}

#define CACHE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "share") == 0)
        return build_shared_programs();
    setenv("WEFT_LOG", "builds", 1);
    const struct CMUnitTest tests[] = {
        CACHE_TEST(a_warm_start_needs_no_compiler),
        CACHE_TEST(includes_are_never_stale),
        CACHE_TEST(a_file_that_was_only_asked_about_counts),
        CACHE_TEST(the_time_is_never_stale),
        CACHE_TEST(damaged_or_exposed_entries_are_made_again),
        CACHE_TEST(damage_does_not_reach_a_kernel_that_is_loaded),
        CACHE_TEST(a_folder_that_others_can_write_is_not_used),
        CACHE_TEST(a_folder_of_another_user_is_not_used),
        CACHE_TEST(a_missing_or_full_cache_only_costs_time),
        CACHE_TEST(a_read_only_cache_is_still_read),
        CACHE_TEST(what_was_used_longest_ago_makes_room),
        CACHE_TEST(names_and_options_never_become_paths_or_commands),
        CACHE_TEST(many_processes_compile_a_program_once),
        CACHE_TEST(killed_processes_leave_the_cache_sound),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
