#include "support/scenario.h"

#include "support/fixture.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 120 };

void enter_scenario(int argc, char **argv, const struct scenario *scenarios, size_t count)
{
    if (argc < 3 || strcmp(argv[1], "--scenario") != 0)
        return;
    /* Outside a test, cmocka would otherwise fail without a word. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    alarm(HANG_SECONDS);
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(argv[2], scenarios[i].name)) {
            scenarios[i].run();
            exit(0);
        }
    }
    exit(2);
}

static char *read_whole(int file)
{
    size_t size = lseek(file, 0, SEEK_END);
    char *text = calloc(size + 1, 1);
    assert_int_equal(pread(file, text, size, 0), size);
    return text;
}

bool scenario_has_logged(const char *part)
{
    char *text = read_whole(STDERR_FILENO);
    bool is_there = strstr(text, part);
    free(text);
    return is_there;
}

char *run_scenario(const char *name, const char *const *settings)
{
    FILE *errors = tmpfile();
    assert_non_null(errors);
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        dup2(fileno(errors), STDERR_FILENO);
        while (*settings)
            putenv((char *)*settings++);
        execl("/proc/self/exe", "test", "--scenario", name, nullptr);
        _exit(127);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    char *text = read_whole(fileno(errors));
    fclose(errors);
    if (status)
        fail_msg("%s ended with status 0x%x:\n%.900s", name, status, text);
    return text;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is missing from:\n%.800s", part, text);
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

size_t count_open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* ThreadSanitizer would otherwise sleep for a second as each scenario exits. */
[[gnu::visibility("default")]] const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=0";
}
