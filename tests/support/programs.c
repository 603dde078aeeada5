#include "programs.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cl_program make_program(const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    OK(status);
    return program;
}

int result_of(cl_program program)
{
    cl_int status, result = 0;
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    OK(status);
    cl_mem out = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof result, &result);
    SET_ARGUMENT(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, (size_t[]){1}, nullptr, NO_EVENTS));
    read_buffer(out, sizeof result, &result);
    RELEASE_MEMORY(out);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    return result;
}

int build_and_run(const char *source, const char *options)
{
    return result_of(build_program(source, options));
}

void assert_log_holds(cl_program program, const char *text)
{
    size_t size;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    char *log = test_malloc(size);
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, nullptr));
    if (!strstr(log, text))
        fail_msg("the log lacks \"%s\":\n%.2000s", text, log);
    test_free(log);
}

void assert_build_fails(const char *source, const char *options, cl_int code, const char *text)
{
    cl_program program = make_program(source);
    assert_int_equal(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), code);
    assert_log_holds(program, text);
    OK(clReleaseProgram(program));
}

int enter_scratch_folder(void **state)
{
    char *path = strdup("/tmp/weft-test-XXXXXX");
    *state = path;
    return path && mkdtemp(path) ? chdir(path) : -1;
}

static int remove_item(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

int leave_scratch_folder(void **state)
{
    int result = chdir("/") == 0 ? nftw(*state, remove_item, 8, FTW_DEPTH | FTW_PHYS) : -1;
    free(*state);
    return result;
}

void write_text_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}
