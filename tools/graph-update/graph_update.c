/* A library to preload into SYCL programs that update graphs.
 *
 * DPC++ allows any update only where a node's kernel can also be replaced. OpenCL has no call for that, so Unified
 * Runtime's adapter never reports it. This adds it to the answer for a device that can update everything else. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

/* Values from Unified Runtime's ur_api.h. */
enum {
    SUCCESS = 0,
    UPDATE_CAPABILITIES = 0x1001,
    ARGUMENTS_AND_RANGES = 0xf,
    KERNEL_HANDLE = 0x10,
};

[[gnu::visibility("default")]] int urDeviceGetInfo(void *device, int name, size_t size, void *value, size_t *written)
{
    /* By name, since a program may have opened SYCL's libraries outside the global scope. */
    void *loader = dlopen("libur_loader.so.0", RTLD_LAZY | RTLD_NOLOAD);
    typeof(urDeviceGetInfo) *ask = dlsym(loader ? loader : RTLD_NEXT, "urDeviceGetInfo");
    int result = ask(device, name, size, value, written);
    if (loader)
        dlclose(loader);
    uint32_t *flags = value;
    if (result == SUCCESS && name == UPDATE_CAPABILITIES && flags &&
        (*flags & ARGUMENTS_AND_RANGES) == ARGUMENTS_AND_RANGES)
        *flags |= KERNEL_HANDLE;
    return result;
}
