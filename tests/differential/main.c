/* The differential tester's command line. */
#include "device.h"
#include "reference.h"
#include "shrink.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const verdict_names[] = {"passed",       "skipped",     "wrong result", "variants differ",
                                            "build failed", "call failed", "crashed",      "timed out"};

static const char usage[] =
    "usage: differential [OPTION...] [TRIAL.cl...]\n"
    "Runs generated kernels, or saved trials, on the first OpenCL device and compares them with a reference.\n\n"
    "  --first SEED      the first seed (1)\n"
    "  --count N         how many kernels (100)\n"
    "  --efforts LIST    of scalar, quick, full, rival and default (scalar,quick,full)\n"
    "  --with LIST       features that every kernel gets\n"
    "  --without LIST    features to leave out\n"
    "  --output FOLDER   where failing trials are saved (.)\n"
    "  --shrink SECONDS  the most time to spend shrinking each failure (120)\n"
    "  --timeout SECONDS for one kernel at one effort (120)\n"
    "  --print           print the trials instead of running them\n"
    "  --debug           run one trial at the first effort in this process, for a debugger\n\n"
    "Features:";

enum { MAX_EFFORTS = 5 };

static struct {
    uint64_t first, count;
    const char *efforts[MAX_EFFORTS], *output;
    size_t effort_count;
    unsigned shrink_seconds, timeout;
    bool print, debug;
    struct generator_options generator;
} options = {.first = 1,
             .count = 100,
             .efforts = {"scalar", "quick", "full"},
             .output = ".",
             .effort_count = 3,
             .shrink_seconds = 120,
             .timeout = 120};

static struct {
    struct outcome outcome;
    const char *effort;
} failure;

static uint64_t parse_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end || *text == '-')
        errx(2, "'%s' is not a whole number", text);
    return number;
}

static enum feature find_feature(const char *name)
{
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (strcmp(name, features[i].name) == 0)
            return i;
    errx(2, "there is no feature '%s'; see --help", name);
}

static uint64_t parse_features(char *list)
{
    uint64_t set = 0;
    while (list)
        set |= bit_of(find_feature(strsep(&list, ",")));
    return set;
}

static const char *find_effort(const char *name)
{
    static const char *const known[MAX_EFFORTS] = {"scalar", "quick", "full", "rival", "default"};
    for (int i = 0; i < MAX_EFFORTS; i++)
        if (strcmp(name, known[i]) == 0)
            return known[i];
    errx(2, "there is no effort '%s'; see --help", name);
}

static void parse_efforts(char *list)
{
    for (options.effort_count = 0; list && options.effort_count < MAX_EFFORTS;)
        options.efforts[options.effort_count++] = find_effort(strsep(&list, ","));
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"first", true, nullptr, 'f'},  {"count", true, nullptr, 'c'},   {"efforts", true, nullptr, 'e'},
        {"with", true, nullptr, 'i'},   {"without", true, nullptr, 'w'}, {"output", true, nullptr, 'o'},
        {"shrink", true, nullptr, 's'}, {"timeout", true, nullptr, 't'}, {"print", false, nullptr, 'p'},
        {"debug", false, nullptr, 'd'}, {"help", false, nullptr, 'h'},   {0},
    };
    for (int option; (option = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (option) {
        case 'f': options.first = parse_number(optarg); break;
        case 'c': options.count = parse_number(optarg); break;
        case 'e': parse_efforts(optarg); break;
        case 'i': options.generator.included |= parse_features(optarg); break;
        case 'w': options.generator.excluded |= parse_features(optarg); break;
        case 'o': options.output = optarg; break;
        case 's': options.shrink_seconds = parse_number(optarg); break;
        case 't': options.timeout = parse_number(optarg); break;
        case 'p': options.print = true; break;
        case 'd': options.debug = true; break;
        case 'h':
            fputs(usage, stdout);
            for (size_t i = 0; i < FEATURE_COUNT; i++)
                printf("%s%s", i % 9 ? " " : "\n  ", features[i].name);
            puts("");
            exit(0);
        default: exit(2);
        }
    }
}

static struct outcome run_against_first(const struct trial *trial, const char *effort, uint64_t first_digest)
{
    struct outcome outcome = run_trial(trial, effort, options.timeout);
    if (outcome.verdict == PASSED && outcome.inexact_digest != first_digest) {
        outcome.verdict = VARIANTS_DIFFER;
        snprintf(outcome.detail, sizeof outcome.detail, "an inexact result is not that of effort %s",
                 options.efforts[0]);
    }
    return outcome;
}

/* Leaves the first outcome that is not a pass in `failure`. */
static enum verdict judge(const struct trial *trial)
{
    if (options.debug)
        debug_trial(trial, options.efforts[0]);
    failure.outcome = run_trial(trial, failure.effort = options.efforts[0], options.timeout);
    for (size_t i = 1; i < options.effort_count && failure.outcome.verdict == PASSED; i++)
        failure.outcome = run_against_first(trial, failure.effort = options.efforts[i], failure.outcome.inexact_digest);
    return failure.outcome.verdict;
}

static bool fails_alike(const struct trial *trial)
{
    struct outcome outcome =
        failure.outcome.verdict == VARIANTS_DIFFER
            ? run_against_first(trial, failure.effort,
                                run_trial(trial, options.efforts[0], options.timeout).inexact_digest)
            : run_trial(trial, failure.effort, options.timeout);
    if (outcome.verdict != failure.outcome.verdict)
        return false;
    failure.outcome = outcome;
    return true;
}

static void report(const char *subject)
{
    printf("%s: %s at effort %s: %s\n", subject, verdict_names[failure.outcome.verdict], failure.effort,
           failure.outcome.detail);
}

static void save_failure(uint64_t seed, struct trial *trial)
{
    if (options.shrink_seconds) {
        shrink_program(fails_alike, options.shrink_seconds);
        free_trial(trial);
        if (!make_trial(trial))
            errx(2, "shrinking seed %" PRIu64 " left an invalid program", seed);
    }
    char *path;
    FILE *file = asprintf(&path, "%s/seed-%" PRIu64 ".cl", options.output, seed) < 0 ? nullptr : fopen(path, "w");
    if (!file)
        err(2, "cannot save a trial in %s", options.output);
    write_trial(trial, file);
    fclose(file);
    report(path);
    free(path);
}

static enum verdict try_seed(uint64_t seed, struct trial *trial)
{
    generate_program(seed, &options.generator);
    /* Dropping dead code, the generator's last step, very seldom leaves a program that is judged too slow. */
    if (!make_trial(trial) && !(repair_program() && make_trial(trial)))
        errx(2, "seed %" PRIu64 " gave an invalid program", seed);
    if (options.print) {
        write_trial(trial, stdout);
        return SKIPPED;
    }
    if (judge(trial) > SKIPPED)
        save_failure(seed, trial);
    return failure.outcome.verdict;
}

static enum verdict try_file(const char *path, struct trial *trial)
{
    read_trial(trial, path);
    if (judge(trial) != PASSED)
        report(path);
    return failure.outcome.verdict;
}

int main(int argc, char **argv)
{
    static struct trial trial;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    parse_options(argc, argv);
    uint64_t file_count = argc - optind, count = file_count ? file_count : options.count, passed = 0, skipped = 0;
    if (!file_count)
        probe_device(&options.generator);
    for (uint64_t i = 0; i < count; i++) {
        enum verdict verdict = file_count ? try_file(argv[optind + i], &trial) : try_seed(options.first + i, &trial);
        free_trial(&trial);
        passed += verdict == PASSED;
        skipped += verdict == SKIPPED;
        if (!options.print && ((i + 1) % 100 == 0 || i + 1 == count))
            printf("%" PRIu64 " kernels: %" PRIu64 " passed, %" PRIu64 " skipped, %" PRIu64 " failed\n", i + 1, passed,
                   skipped, i + 1 - passed - skipped);
    }
    return passed + skipped != count || (!passed && !options.print);
}
