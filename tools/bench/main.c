/* The benchmark's command line and its table. */
#include "plan.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: weft-bench [OPTION...] [NAME=VENDORS...]\n"
    "Times the same kernels on each OpenCL runtime named, and checks all results against plain C.\n"
    "VENDORS is a folder of .icd files, or one such file. Without any, the loader's first runtime is used.\n"
    "A ratio is the best time of the other runtimes over that of the first.\n\n"
    "  --only A,B     these workloads\n"
    "  --size SIZE    small or large (both)\n"
    "  --seconds S    how long to repeat each measurement; the best time counts (0.25)\n"
    "  --gpu          use the first GPU instead of the first CPU device\n"
    "  --list         name the workloads\n";

static const struct workload *const fields[] = {simulation_workloads, graph_workloads,     algebra_workloads,
                                                imaging_workloads,    inference_workloads, nullptr};
static const char *const size_names[] = {"small", "large"};

enum { MAX_RUNTIMES = 8, MAX_WORKLOADS = 128 };

static struct {
    const struct workload *workloads[MAX_WORKLOADS];
    const char *names[MAX_RUNTIMES], *vendors[MAX_RUNTIMES], *size;
    int workload_count, runtime_count;
    double seconds;
    bool on_gpu, list;
} options = {.seconds = 0.25};

static struct {
    double log_sum, worst;
    int count, failures;
} ratios = {.worst = INFINITY};

/* With null, all of them. */
static void select_workloads(const char *name)
{
    int before = options.workload_count;
    for (const struct workload *const *field = fields; *field; field++)
        for (const struct workload *workload = *field; workload->name; workload++)
            if ((!name || strcmp(name, workload->name) == 0) && options.workload_count < MAX_WORKLOADS)
                options.workloads[options.workload_count++] = workload;
    if (options.workload_count == before)
        errx(2, "there is no workload '%s'; see --list", name);
}

static void add_runtime(char *argument)
{
    const char *name = strsep(&argument, "=");
    if (!argument || options.runtime_count == MAX_RUNTIMES)
        errx(2, "expected up to %d runtimes, each as NAME=VENDORS, at '%s'", MAX_RUNTIMES, name);
    options.names[options.runtime_count] = name;
    if (!(options.vendors[options.runtime_count++] = realpath(argument, nullptr)))
        err(2, "%s", argument);
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"only", true, nullptr, 'o'},
                                          {"size", true, nullptr, 'z'},
                                          {"seconds", true, nullptr, 's'},
                                          {"gpu", false, nullptr, 'g'},
                                          {"list", false, nullptr, 'l'},
                                          {"help", false, nullptr, 'h'},
                                          {0}};
    char *rest;
    for (int option; (option = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (option) {
        case 'o':
            for (rest = optarg; rest;)
                select_workloads(strsep(&rest, ","));
            break;
        case 'z':
            if (strcmp(options.size = optarg, size_names[0]) != 0 && strcmp(optarg, size_names[1]) != 0)
                errx(2, "--size takes small or large");
            break;
        case 's':
            options.seconds = strtod(optarg, &rest);
            if (rest == optarg || *rest || !(options.seconds >= 0 && options.seconds <= 3600))
                errx(2, "--seconds takes a number from 0 to 3600");
            break;
        case 'g': options.on_gpu = true; break;
        case 'l': options.list = true; break;
        case 'h': fputs(usage, stdout); exit(0);
        default: exit(2);
        }
    }
    while (optind < argc)
        add_runtime(argv[optind++]);
    if (!options.runtime_count)
        options.names[options.runtime_count++] = "time";
    if (!options.workload_count)
        select_workloads(nullptr);
}

static void print_row(const struct workload *workload, int size)
{
    const struct plan *plan = make_plan(workload, workload->sizes[size]);
    double times[MAX_RUNTIMES] = {}, best_other = NAN;
    for (int i = 0; i < options.runtime_count; i++)
        times[i] = measure(plan, options.vendors[i], options.on_gpu, options.seconds);
    printf("%-20s %-5s", workload->name, size_names[size]);
    for (int i = 0; i < options.runtime_count; i++) {
        printf(isnan(times[i]) ? "     failed" : " %10.3f", times[i]);
        if (i)
            best_other = fmin(best_other, times[i]);
    }
    double ratio = best_other / times[0];
    ratios.failures += isnan(times[0]) != 0;
    if (!isnan(ratio)) {
        printf(" %7.2fx", ratio);
        ratios.log_sum += log(ratio);
        ratios.worst = fmin(ratios.worst, ratio);
        ratios.count++;
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    if (options.list) {
        FOR_INDEX (i, options.workload_count)
            puts(options.workloads[i]->name);
        return 0;
    }
    printf("%-26s", "milliseconds");
    FOR_INDEX (i, options.runtime_count)
        printf(" %10s", options.names[i]);
    puts(options.runtime_count > 1 ? "    ratio" : "");
    FOR_INDEX (i, options.workload_count)
        FOR_INDEX (size, 2)
            if (!options.size || strcmp(options.size, size_names[size]) == 0)
                print_row(options.workloads[i], size);
    if (ratios.count)
        printf("geometric mean %.2fx over %d rows, lowest %.2fx\n", exp(ratios.log_sum / ratios.count), ratios.count,
               ratios.worst);
    if (ratios.failures)
        errx(1, "%d rows failed on the first runtime", ratios.failures);
}
