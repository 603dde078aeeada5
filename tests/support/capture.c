#include "support/capture.h"

#include "support/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int captured = -1, original;
static off_t consumed;

void start_capture(int descriptor)
{
    fflush(nullptr);
    int file = memfd_create("capture", MFD_CLOEXEC);
    original = dup(descriptor);
    assert_true(file >= 0 && original >= 0 && dup2(file, descriptor) >= 0);
    close(file);
    captured = descriptor;
    consumed = 0;
}

char *read_capture(void)
{
    fflush(nullptr);
    struct stat file;
    assert_int_equal(fstat(captured, &file), 0);
    size_t size = file.st_size - consumed;
    char *text = calloc(size + 1, 1);
    assert_int_equal(pread(captured, text, size, consumed), size);
    consumed = file.st_size;
    return text;
}

int stop_capture(void **state)
{
    (void)state;
    if (captured < 0)
        return 0;
    fflush(nullptr);
    dup2(original, captured);
    close(original);
    captured = -1;
    return 0;
}
