#include "devices/cpu/machine.h"

#include "common/settings.h"
#include "devices/cpu/cgroup.h"
#include "devices/cpu/executor.h"

#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    cpu_set_t mask[WEFT_MAX_SEATS / CPU_SETSIZE];
    unsigned cpus, units;
    uint64_t memory;
    hwloc_topology_t topology; /* Restricted to the mask. Null if it could not be read. */
} machine;

void weft_machine_init(void)
{
    if (machine.units)
        return;
    bool has_mask = !sched_getaffinity(getpid(), sizeof machine.mask, machine.mask);
    machine.cpus = has_mask ? CPU_COUNT_S(sizeof machine.mask, machine.mask) : 0;
    struct weft_cgroup_limits limits = weft_read_cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
    uint64_t units = machine.cpus < limits.cpus ? machine.cpus : limits.cpus;
    unsigned wanted = weft_setting_number(WEFT_SETTING_THREADS, WEFT_MAX_SEATS);
    machine.units = wanted ? wanted : units ? units : 1;
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    machine.memory = installed < limits.memory ? installed : limits.memory;
}

unsigned weft_machine_units(void)
{
    return machine.units;
}

uint64_t weft_machine_memory(void)
{
    return machine.memory;
}

/* Copies the value of a "key : value" line. */
static void read_field(const char *line, const char *key, char *value, size_t size)
{
    const char *colon = strchr(line, ':');
    if (!colon || strncmp(line, key, strlen(key)) != 0)
        return;
    const char *start = colon + 1 + strspn(colon + 1, " ");
    size_t length = strcspn(start, "\n");
    while (length && start[length - 1] == ' ')
        length--;
    snprintf(value, size, "%.*s", (int)length, start);
}

static unsigned highest_mhz(void)
{
    char khz[32] = "";
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "re");
    if (!file)
        return 0;
    bool was_read = fgets(khz, sizeof khz, file);
    fclose(file);
    return was_read ? strtoul(khz, nullptr, 10) / 1000 : 0;
}

void weft_machine_describe(struct weft_device_details *details)
{
    char line[512], mhz[32] = "", model[100] = "CPU";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && line[0] != '\n') {
        read_field(line, "model name", model, sizeof model);
        read_field(line, "cpu MHz", mhz, sizeof mhz);
    }
    if (file)
        fclose(file);
    snprintf(details->name, sizeof details->name, "%s", model);
    /* Programs take the vendor to be the runtime's, and switch on workarounds and extensions by it. */
    snprintf(details->vendor, sizeof details->vendor, "The Weft project");
    unsigned highest = highest_mhz();
    details->clock_mhz = highest ? highest : strtoul(mhz, nullptr, 10);
    long line_size = sysconf(_SC_LEVEL1_DCACHE_LINESIZE), l2 = sysconf(_SC_LEVEL2_CACHE_SIZE),
         l3 = sysconf(_SC_LEVEL3_CACHE_SIZE);
    details->cache_line_size = line_size > 0 ? line_size : 64;
    details->cache_size = l3 > 0 ? l3 : l2 > 0 ? l2 : 0;
}

void weft_machine_unbind(void)
{
    if (machine.cpus)
        sched_setaffinity(0, sizeof machine.mask, machine.mask);
}

void weft_machine_avoid(unsigned cpu)
{
    cpu_set_t others[WEFT_MAX_SEATS / CPU_SETSIZE];
    memcpy(others, machine.mask, sizeof others);
    CPU_CLR_S(cpu, sizeof others, others);
    if (machine.units <= machine.cpus)
        sched_setaffinity(0, sizeof others, others);
}

static bool restrict_to_mask(hwloc_topology_t topology)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    bool done = set;
    for (unsigned cpu = 0; done && cpu < WEFT_MAX_SEATS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof machine.mask, machine.mask))
            done = !hwloc_bitmap_set(set, cpu);
    done = done && !hwloc_topology_restrict(topology, set, 0);
    hwloc_bitmap_free(set);
    return done;
}

static void load_topology(void)
{
    hwloc_topology_t topology;
    if (machine.cpus != machine.units || hwloc_topology_init(&topology))
        return;
    /* I/O discovery stays off: its OpenCL plugin would call back into the loader. */
    if (!hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE) &&
        !hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) &&
        !hwloc_topology_load(topology) && restrict_to_mask(topology))
        machine.topology = topology;
    else
        hwloc_topology_destroy(topology);
}

/* Null unless units and CPUs match one to one. */
static hwloc_obj_t cpu_of(unsigned unit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_topology);
    return machine.topology ? hwloc_get_obj_by_type(machine.topology, HWLOC_OBJ_PU, unit) : nullptr;
}

void weft_machine_bind(unsigned unit)
{
    hwloc_obj_t cpu = cpu_of(unit);
    if (cpu)
        hwloc_set_cpubind(machine.topology, cpu->cpuset, HWLOC_CPUBIND_THREAD);
}

static hwloc_obj_type_t type_of(cl_device_affinity_domain domain)
{
    switch (domain) {
    case CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE: return HWLOC_OBJ_L1CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE: return HWLOC_OBJ_L2CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE: return HWLOC_OBJ_L3CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE: return HWLOC_OBJ_L4CACHE;
    default: return HWLOC_OBJ_NUMANODE;
    }
}

unsigned weft_machine_groups(unsigned first, unsigned count, cl_device_affinity_domain domain, unsigned *counts)
{
    unsigned groups = 0;
    hwloc_obj_t previous = nullptr;
    for (unsigned unit = first; unit < first + count; unit++) {
        hwloc_obj_t cpu = cpu_of(unit);
        hwloc_obj_t holder =
            cpu ? hwloc_get_next_obj_covering_cpuset_by_type(machine.topology, cpu->cpuset, type_of(domain), nullptr)
                : nullptr;
        if (!holder)
            return 0;
        groups += holder != previous;
        if (counts)
            counts[groups - 1] = holder == previous ? counts[groups - 1] + 1 : 1;
        previous = holder;
    }
    return groups;
}
