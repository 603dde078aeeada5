/* Runs part of a test in a process of its own, for what depends on settings or on how a process ends. */
#pragma once

#include <stddef.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function) {#function, function}

/* Call it first in main. In a process that run_scenario() started, it runs that scenario and exits. */
void enter_scenario(int argc, char **argv, const struct scenario *scenarios, size_t count);

/* Runs this program again with the "NAME=value" settings, which end with null. Fails the test unless it exits with 0.
 * Returns what it wrote to stderr, for the caller to free. */
char *run_scenario(const char *name, const char *const *settings);

#define RUN_SCENARIO(function, ...) run_scenario(#function, (const char *[]){__VA_ARGS__, nullptr})

/* Within a scenario: whether this has been written to stderr yet. */
bool scenario_has_logged(const char *part);

/* Fails the test unless `text` holds `part`. */
void assert_contains(const char *text, const char *part);
size_t count_occurrences(const char *text, const char *part);

size_t count_open_files(void);
