/* Weft among other things: another ICD, another LLVM, another CPU that shares its cache, and its own next version. */
#include "support/programs.h"
#include "support/scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes a second installation in the scratch folder, and registers both. */
static int install_copy(void **state)
{
    Dl_info library;
    OK(clGetPlatformIDs(1, &platform, nullptr));
    assert_true(dladdr(*(void **)platform, &library));
    char *path = realpath(library.dli_fname, nullptr), text[4096];
    assert_int_equal(enter_scratch_folder(state), 0);
    assert_int_equal(mkdir("lib", S_IRWXU) | mkdir("bin", S_IRWXU) | mkdir("both", S_IRWXU), 0);
    int from = open(path, O_RDONLY), to = creat("lib/libweft.so", S_IRWXU);
    assert_true(sendfile(to, from, nullptr, INT32_MAX) > 0);
    close(from);
    close(to);
    write_text_file("both/first.icd", path);
    snprintf(text, sizeof text, "%s/lib/libweft.so", (const char *)*state);
    write_text_file("both/second.icd", text);
    *strrchr(path, '/') = 0;
    snprintf(text, sizeof text, "%s/../bin/weftc", path);
    free(path);
    return symlink(text, "bin/weftc");
}

static void use_both_platforms(void)
{
    /* Whatever of theirs Weft used would bind to these, as would its calls to itself to the other copy. */
    assert_non_null(dlopen("libLLVM-22.so", RTLD_LAZY | RTLD_GLOBAL));
    assert_non_null(dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL));
    assert_non_null(dlopen("lib/libweft.so", RTLD_NOW | RTLD_GLOBAL));
    cl_platform_id both[2];
    cl_uint count;
    OK(clGetPlatformIDs(COUNT(both), both, &count));
    assert_int_equal(count, COUNT(both));
    for (int i = 0; i < 4; i++) {
        OK(clGetDeviceIDs(both[i % 2], CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = make_queue(device, 0);
        assert_int_equal(build_and_run(KERNEL_GIVING("X"), i % 2 ? "-DX=1" : "-DX=0"), i % 2);
        OK(clReleaseCommandQueue(queue) | clReleaseContext(context));
    }
}

TEST(it_works_beside_another_icd_and_another_llvm)
{
    free(RUN_SCENARIO(use_both_platforms, "OCL_ICD_VENDORS=both/", "WEFT_CACHE_DIR=cache"));
}

static void upgrade(void)
{
    open_context(nullptr);
    assert_int_equal(build_and_run(KERNEL_GIVING("1"), nullptr), 1);
    OK(clUnloadPlatformCompiler(platform));
    assert_int_equal(unlink("bin/weftc"), 0);
    assert_build_fails(KERNEL_GIVING("2"), nullptr, CL_BUILD_PROGRAM_FAILURE, "cannot start");
    write_text_file("bin/weftc", "another version");
    assert_build_fails(KERNEL_GIVING("2"), nullptr, CL_BUILD_PROGRAM_FAILURE,
                       "has changed since the application started");
    assert_int_equal(build_and_run(KERNEL_GIVING("1"), nullptr), 1);
    close_context(nullptr);
}

TEST(an_upgrade_under_a_running_application_gives_a_clear_error)
{
    free(RUN_SCENARIO(upgrade, "OCL_ICD_VENDORS=lib/libweft.so", "WEFT_CACHE_DIR=cache"));
}

static void compute(void)
{
    open_context(nullptr);
    assert_int_equal(build_and_run(KERNEL_GIVING("3"), nullptr), 3);
    close_context(nullptr);
}

static void assert_variant_is(const char *cpu, const char *expected)
{
    char *log = RUN_SCENARIO(compute, cpu, "WEFT_CACHE_DIR=cache", "WEFT_LOG=builds");
    assert_contains(log, expected);
    free(log);
}

TEST(code_for_one_cpu_is_never_served_to_another)
{
#ifndef __x86_64__
    skip();
#endif
    assert_variant_is("WEFT_CPU=", "variant compiled");
    assert_variant_is("WEFT_CPU=sse2", "variant compiled");
    assert_variant_is("WEFT_CPU=sse2", "variant loaded");
    assert_variant_is("WEFT_CPU=", "variant loaded");
}

#define WITH_COPY(name) cmocka_unit_test_setup_teardown(name, install_copy, leave_scratch_folder)

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(use_both_platforms), SCENARIO(upgrade), SCENARIO(compute)};
    enter_scenario(argc, argv, scenarios, COUNT(scenarios));
    const struct CMUnitTest tests[] = {
        WITH_COPY(it_works_beside_another_icd_and_another_llvm),
        WITH_COPY(an_upgrade_under_a_running_application_gives_a_clear_error),
        WITH_COPY(code_for_one_cpu_is_never_served_to_another),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
