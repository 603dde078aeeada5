/* Sub-devices. Each is a run of its parent's compute units. */
#include "CL/context.h"

#include <stdlib.h>

/* From the widest to the narrowest. */
static const cl_device_affinity_domain domains[] = {
    CL_DEVICE_AFFINITY_DOMAIN_NUMA, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE};

struct plan {
    unsigned *units; /* Of each part. There is room for one part per compute unit. */
    unsigned part_count;
    cl_device_partition_property *properties; /* What each part reports. */
    size_t length;
};

static bool can_partition(const struct weft_device *driver)
{
    return driver->ops->carve && driver->compute_units > 1;
}

cl_device_affinity_domain weft_affinity_domains(cl_device_id device)
{
    struct weft_device *driver = device->driver;
    cl_device_affinity_domain found = 0;
    for (size_t i = 0; can_partition(driver) && i < sizeof domains / sizeof *domains; i++)
        if (driver->ops->affinity_groups(driver, domains[i], nullptr) > 1)
            found |= domains[i] | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    return found;
}

static cl_int plan_equally(struct plan *plan, unsigned available, cl_device_partition_property each)
{
    if (each <= 0)
        return weft_fail(CL_INVALID_VALUE, "a sub-device needs at least one compute unit");
    if (each > available)
        return weft_fail(CL_INVALID_DEVICE_PARTITION_COUNT, "the device has only %u compute units", available);
    if (each == available)
        return weft_fail(CL_DEVICE_PARTITION_FAILED, "that would leave the device whole");
    while (plan->part_count < available / each)
        plan->units[plan->part_count++] = each;
    return CL_SUCCESS;
}

static cl_int plan_by_counts(struct plan *plan, unsigned available, const cl_device_partition_property *counts)
{
    for (; *counts != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; counts++) {
        if (*counts < 0 || *counts > available)
            return weft_fail(CL_INVALID_DEVICE_PARTITION_COUNT, "a count is negative, or they add up to too many");
        available -= *counts;
        plan->units[plan->part_count++] = *counts;
    }
    plan->length += plan->part_count;
    return plan->part_count ? CL_SUCCESS : weft_fail(CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
}

static cl_int plan_by_domain(struct plan *plan, cl_device_id device, cl_device_affinity_domain *domain)
{
    cl_device_affinity_domain supported = weft_affinity_domains(device);
    if (*domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
        *domain = supported & -supported;
    if (!(*domain & supported) || *domain & (*domain - 1))
        return weft_fail(CL_INVALID_VALUE, "the device cannot be partitioned by that affinity domain");
    plan->part_count = device->driver->ops->affinity_groups(device->driver, *domain, plan->units);
    return CL_SUCCESS;
}

static cl_int make_plan(struct plan *plan, cl_device_id device, const cl_device_partition_property *properties)
{
    unsigned available = device->driver->compute_units;
    if (!(plan->units = calloc(available, sizeof *plan->units)))
        return weft_no_memory();
    plan->length = 3;
    cl_device_affinity_domain domain = 0;
    cl_int error;
    switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY: error = plan_equally(plan, available, properties[1]); break;
    case CL_DEVICE_PARTITION_BY_COUNTS: error = plan_by_counts(plan, available, properties + 1); break;
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        domain = properties[1];
        error = plan_by_domain(plan, device, &domain);
        break;
    default: return weft_fail(CL_INVALID_VALUE, "0x%lx is not a way to partition", (long)properties[0]);
    }
    if (error)
        return error;
    /* Programs often leave out the terminator after a list of counts, so it is not read. */
    if (!(plan->properties = calloc(plan->length, sizeof *properties)))
        return weft_no_memory();
    for (size_t i = 0; i + 1 < plan->length; i++)
        plan->properties[i] = i == 1 && domain ? (cl_device_partition_property)domain : properties[i];
    return CL_SUCCESS;
}

static void destroy_sub_device(void *object)
{
    cl_device_id device = object;
    if (device->driver)
        device->driver->ops->close(device->driver);
    weft_release(device->parent);
    free(device->partition);
    free(device);
}

static cl_int create_sub_device(cl_device_id parent, const struct plan *plan, unsigned first, unsigned count,
                                cl_device_id *result)
{
    cl_device_id device = weft_object_create(sizeof *device, WEFT_DEVICE, destroy_sub_device);
    if (!device)
        return weft_no_memory();
    device->parent = weft_retain(parent);
    device->partition_length = plan->length;
    device->partition = weft_duplicate(plan->properties, plan->length * sizeof *plan->properties);
    cl_int error = device->partition ? parent->driver->ops->carve(parent->driver, first, count, &device->driver)
                                     : weft_no_memory();
    *result = weft_created(device, error, nullptr);
    return error;
}

static cl_int create_sub_devices(cl_device_id parent, const struct plan *plan, cl_device_id *devices)
{
    for (unsigned i = 0, first = 0; i < plan->part_count; first += plan->units[i++]) {
        cl_int error = create_sub_device(parent, plan, first, plan->units[i], &devices[i]);
        if (error) {
            while (i--)
                weft_release(devices[i]);
            return error;
        }
    }
    return CL_SUCCESS;
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint capacity,
                          cl_device_id *devices, cl_uint *count)
{
    if (!weft_is(device, WEFT_DEVICE))
        return weft_invalid(WEFT_DEVICE);
    if (!properties || !can_partition(device->driver))
        return weft_fail(CL_INVALID_VALUE, "there are no properties, or the device cannot be partitioned");
    struct plan plan = {};
    cl_int error = make_plan(&plan, device, properties);
    if (!error && devices && capacity < plan.part_count)
        error = weft_fail(CL_INVALID_VALUE, "there are %u sub-devices, but room for %u", plan.part_count, capacity);
    if (!error && devices)
        error = create_sub_devices(device, &plan, devices);
    if (!error && count)
        *count = plan.part_count;
    free(plan.units);
    free(plan.properties);
    return error;
}
